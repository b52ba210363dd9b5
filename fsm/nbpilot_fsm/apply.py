"""Applies a document or a planning reply, as a series of events from the table."""

from typing import TYPE_CHECKING, Any

from nbpilot_fsm import hierarchy
from nbpilot_fsm.machine import fire, propose, with_context, with_progress
from nbpilot_fsm.replanning import replan
from nbpilot_fsm.table import Event, IllegalTransition
from nbpilot_protocols.documents import (
    Document,
    OutputsTracked,
    Reflection,
    StageReflection,
    StagesDocument,
    StepsDocument,
)
from nbpilot_protocols.observation import Artifact, LevelName, Observation, Progress
from nbpilot_protocols.plan import Behavior, StepsUpdate, Workflow, WorkflowUpdate
from nbpilot_protocols.states import State
from nbpilot_protocols.xml_reader import read_reflection

if TYPE_CHECKING:  # `apply-transition` starts sooner without these
    from nbpilot_protocols.planning import ContextUpdate, PlanningReply

# The way up from each state: the event that completes the work under way there.
_COMPLETING = {
    State.ACTION_RUNNING: Event.COMPLETE_ACTION,
    State.ACTION_COMPLETED: Event.COMPLETE_BEHAVIOR,
    State.BEHAVIOR_RUNNING: Event.COMPLETE_BEHAVIOR,
    State.BEHAVIOR_COMPLETED: Event.COMPLETE_STEP,
    State.STEP_RUNNING: Event.COMPLETE_STEP,
    State.STEP_COMPLETED: Event.COMPLETE_STAGE,
    State.STAGE_RUNNING: Event.COMPLETE_STAGE,
    State.STAGE_COMPLETED: Event.COMPLETE_WORKFLOW,
}
_LEVEL_ACHIEVED = {
    State.STAGE_RUNNING: State.STAGE_COMPLETED,
    State.STEP_COMPLETED: State.STAGE_COMPLETED,
    State.STAGE_COMPLETED: State.WORKFLOW_COMPLETED,
}


def apply(state: Observation, document: "Document | PlanningReply") -> Observation:
    """The state after `document`. Raises ProtocolError if it does not fit."""
    after = _apply(state, document)
    machine = after.context.machine
    if machine is None or machine is state.context.machine:
        return after
    # One document is one move to its reader, however many events it took.
    return with_context(after, machine=machine.replace(previous_state=state.state.value))


def _apply(state: Observation, document: "Document | PlanningReply") -> Observation:
    match document:
        case Reflection():
            return _apply_reflection(state, document)
        case StageReflection():
            return _apply_stage_reflection(state, document)
        case StagesDocument():
            started = _start(state, WorkflowUpdate(workflow=Workflow(stages=document.stages)))
            return _with_level(started, "stages", focus=document.focus)
        case StepsDocument():
            return _apply_steps(state, document)
        case Behavior():
            return _apply_behavior(state, document)
        case reply:
            return _apply_reply(state, reply)


def _apply_reply(state: Observation, reply: "PlanningReply") -> Observation:
    before = state.state
    if reply.context_update:
        state = _update_context(state, reply.context_update)
    if reply.acceptance is not None and (step := state.location.progress.steps.current):
        state = _with_level(state, "steps", current=step.replace(acceptance=reply.acceptance))
    if reply.reflection:
        return _apply_reflection(state, read_reflection(reply.reflection))
    if before in (State.IDLE, State.WORKFLOW_COMPLETED):
        return state
    if reply.achieved:
        return _complete(state, _LEVEL_ACHIEVED.get(before, State.STEP_COMPLETED))
    acted = before in (State.ACTION_COMPLETED, State.BEHAVIOR_COMPLETED)
    if acted and reply.transition and reply.transition.continue_behaviors:
        return _another_behavior(state)
    return state


def _update_context(state: Observation, update: "ContextUpdate") -> Observation:
    if update.workflow_update and state.state is State.IDLE:
        state = _start(state, update.workflow_update)
    elif update.workflow_update:
        state = _adopt(state, update.workflow_update)
    if update.stage_steps_update:
        state = _adopt(state, update.stage_steps_update)
    if focus := update.progress_update:
        state = _with_level(state, focus.level, focus=focus.focus)
    if outputs := update.outputs_update:
        state = _with_level(state, outputs.level, current_outputs=outputs.outputs)
    if update.effects_update:
        state = with_context(state, effects=update.effects_update)
    return _with_variables(state, update.variables or {})


def _start(state: Observation, update: WorkflowUpdate) -> Observation:
    planned = with_progress(state, replan(Progress(), update, steps_began=False))
    return fire(planned, Event.START_WORKFLOW)


def _adopt(state: Observation, update: WorkflowUpdate | StepsUpdate) -> Observation:
    if state.state is State.ACTION_RUNNING:
        state = fire(state, Event.COMPLETE_ACTION)
    return fire(propose(state, update), Event.ACCEPT_PROPOSAL)


def _apply_steps(state: Observation, document: StepsDocument) -> Observation:
    if state.state is State.STAGE_COMPLETED:
        state = fire(state, Event.NEXT_STAGE)
    stage = state.location.progress.stages.current
    if stage is None:
        raise IllegalTransition(f"<steps> need a current stage, and {state.state} has none")
    state = _adopt(state, StepsUpdate(stage_id=stage.id, steps=document.steps))
    state = fire(
        state, Event.NEXT_STEP if state.state is State.STEP_COMPLETED else Event.START_STEP
    )
    state = _with_level(state, "steps", focus=document.focus)
    if not document.goals:
        return state
    goals = state.location.goals.replace(step=document.goals)
    return state.replace(location=state.location.replace(goals=goals))


def _apply_behavior(state: Observation, behavior: Behavior) -> Observation:
    step_id = state.location.current.step_id
    if step_id and behavior.step_id not in (None, step_id):
        raise IllegalTransition(
            f"the behavior belongs to the step {behavior.step_id!r}, not to the current {step_id!r}"
        )
    opened = state.location.progress.behaviors.current
    # A reflection may have opened a behavior, which this document now describes.
    if not (state.state is State.BEHAVIOR_RUNNING and opened and not opened.task):
        state = _another_behavior(state)
    return _with_level(
        state,
        "behaviors",
        current=behavior,
        focus=behavior.task or "",
        current_outputs=hierarchy.expecting(behavior.outputs),
    )


def _apply_reflection(state: Observation, reflection: Reflection) -> Observation:
    failed = [check.expression for check in reflection.criteria if not check.passed]
    if reflection.complete and failed:
        raise IllegalTransition(f"the step is called complete, but a criterion failed: {failed[0]}")
    state = _with_variables(state, reflection.variables)
    if behavior := state.location.progress.behaviors.current:
        names = [artifact.name for artifact in reflection.artifacts]
        state = _with_level(state, "behaviors", current=behavior.replace(artifacts_produced=names))
        state = _track(state, "behaviors", reflection.outputs)
    match reflection.complete, reflection.next_state:
        case True, None | State.STEP_COMPLETED:
            return _complete(state, State.STEP_COMPLETED)
        case True, State.STEP_RUNNING:
            return _next_step(state)
        case True, State.STAGE_COMPLETED | State.STAGE_RUNNING | State.WORKFLOW_COMPLETED as goal:
            return _end_stage(state, goal)
        case False, State.BEHAVIOR_RUNNING | State.STEP_RUNNING:
            return _another_behavior(state)
        case False, State.ERROR:
            return fire(state, Event.FAIL)
        case False, None:
            return state
    verdict = "complete" if reflection.complete else "not complete"
    raise IllegalTransition(f"a step that is {verdict} cannot lead to {reflection.next_state}")


def _apply_stage_reflection(state: Observation, reflection: StageReflection) -> Observation:
    state = _track(state, "stages", reflection.outputs)
    if reflection.proposed_goal and (stage := state.location.progress.stages.current):
        revised = stage.replace(description=reflection.proposed_goal)
        state = _with_level(state, "stages", current=revised)
    match reflection.complete, reflection.next_state:
        case True, None | State.STAGE_COMPLETED | State.STAGE_RUNNING as goal:
            return _end_stage(state, goal or State.STAGE_COMPLETED)
        case False, None | State.STEP_RUNNING:
            state = _continue_stage(state, reflection.next_step_id)
            focus = reflection.next_step_focus
            return _with_level(state, "steps", focus=focus) if focus else state
    verdict = "complete" if reflection.complete else "not complete"
    raise IllegalTransition(f"a stage that is {verdict} cannot lead to {reflection.next_state}")


def _continue_stage(state: Observation, step_id: str) -> Observation:
    if state.state is State.STEP_RUNNING and step_id in ("", state.location.current.step_id):
        return state  # the step's own reflection has already moved on
    remaining = state.location.progress.steps.remaining
    if not remaining or (step_id and all(step.id != step_id for step in remaining)):
        wanted = f"step {step_id!r}" if step_id else "step"
        raise IllegalTransition(f"the stage is to go on, but no {wanted} remains")
    ordered = sorted(remaining, key=lambda step: step.id != step_id)
    return _next_step(_with_level(state, "steps", remaining=ordered))


def _another_behavior(state: Observation) -> Observation:
    if state.state in (State.STEP_RUNNING, State.ERROR):
        return fire(state, Event.START_BEHAVIOR)
    return fire(_complete(state, State.BEHAVIOR_COMPLETED), Event.NEXT_BEHAVIOR)


def _next_step(state: Observation) -> Observation:
    state = _complete(state, State.STEP_COMPLETED)
    more = state.location.progress.steps.remaining
    return fire(state, Event.NEXT_STEP if more else Event.COMPLETE_STAGE)


def _end_stage(state: Observation, goal: State) -> Observation:
    state = _complete(state, State.STAGE_COMPLETED)
    more = state.location.progress.stages.remaining
    if goal is State.STAGE_COMPLETED:
        return state
    if goal is State.WORKFLOW_COMPLETED and more:
        raise IllegalTransition(f"the workflow is not complete: the stage {more[0].id!r} remains")
    return fire(state, Event.NEXT_STAGE if more else Event.COMPLETE_WORKFLOW)


def _complete(state: Observation, goal: State) -> Observation:
    """Completes one level after another, up to `goal`."""
    start = state.state
    while state.state is not goal:
        if state.state not in _COMPLETING:
            raise IllegalTransition(f"the state table has no forward path from {start} to {goal}")
        state = fire(state, _COMPLETING[state.state])
    return state


def _track(state: Observation, level: LevelName, tracked: OutputsTracked | None) -> Observation:
    lists = {
        key: [Artifact(name=name) for name in names]
        for key, names in (tracked.wire() if tracked else {}).items()
        if names or key != "produced"  # what was produced is not forgotten
    }
    outputs = getattr(state.location.progress, level).current_outputs
    return _with_level(state, level, current_outputs=outputs.replace(**lists))


def _with_level(state: Observation, name: LevelName, **changes: Any) -> Observation:
    progress = state.location.progress
    level = getattr(progress, name).replace(**changes)
    return with_progress(state, progress.replace(**{name: level}))


def _with_variables(state: Observation, variables: dict[str, Any]) -> Observation:
    return with_context(state, variables=state.context.variables | variables)
