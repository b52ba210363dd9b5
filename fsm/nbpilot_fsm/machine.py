"""Events. A state is an immutable `Observation`, so one that is refused changes nothing."""

from collections.abc import Callable
from typing import Any

from nbpilot_fsm import hierarchy
from nbpilot_fsm.replanning import replan
from nbpilot_fsm.table import TABLE, Event, IllegalTransition, Target, target
from nbpilot_protocols.observation import (
    Context,
    Location,
    Machine,
    Observation,
    Position,
    Progress,
)
from nbpilot_protocols.plan import Stage, Step, StepsUpdate, WorkflowUpdate
from nbpilot_protocols.states import State

_SUSPENDING = {Event.PROPOSE_WORKFLOW, Event.PROPOSE_STEPS, Event.FAIL, Event.CANCEL}
_CONFIRMING = {Event.ACCEPT_PROPOSAL, Event.UPDATE_WORKFLOW_CONFIRMED, Event.UPDATE_STEP_CONFIRMED}
_PENDING = {State.WORKFLOW_UPDATE_PENDING, State.STEP_UPDATE_PENDING}

_MOVES: dict[Event, Callable[[Progress], Progress]] = {
    Event.NEXT_STAGE: hierarchy.start_stage,
    Event.FOLLOW_UP: hierarchy.start_stage,
    Event.START_STEP: hierarchy.start_first_step,
    Event.NEXT_STEP: hierarchy.start_step,
    Event.NEXT_BEHAVIOR: hierarchy.start_behavior,
    Event.COMPLETE_STEP: hierarchy.finish_step,
    Event.RESET: lambda _: Progress(),
}


def initial(variables: dict[str, Any]) -> Observation:
    return Observation(
        location=Location(current=Position()),
        context=Context(variables=variables, machine=Machine()),
    )


def fire(observation: Observation, event: Event) -> Observation:
    """The state after `event`. Raises IllegalTransition if the table or the plan forbids it."""
    if event is Event.GO_BACK:
        raise IllegalTransition("GO_BACK needs the step to go back to")
    moved = _with_state(observation, event)
    progress = _progress_after(observation, event)
    return moved if progress is observation.location.progress else with_progress(moved, progress)


def allows(observation: Observation, event: Event) -> bool:
    return event in TABLE[observation.state]


def propose(observation: Observation, update: WorkflowUpdate | StepsUpdate) -> Observation:
    """Holds a change of plan in a pending state, until it is accepted or declined."""
    if observation.state is State.ACTION_RUNNING:
        event = Event.UPDATE_WORKFLOW if isinstance(update, WorkflowUpdate) else Event.UPDATE_STEP
    else:
        event = (
            Event.PROPOSE_WORKFLOW if isinstance(update, WorkflowUpdate) else Event.PROPOSE_STEPS
        )
    pending = fire(observation, event)
    return with_context(pending, machine=_machine(pending).replace(proposal=update))


def go_back(observation: Observation, earlier: Observation) -> Observation:
    """Returns to the start of a step or behavior, with the plan and the variables of that time."""
    target(observation.state, Event.GO_BACK)
    if earlier.state not in (State.STEP_RUNNING, State.BEHAVIOR_RUNNING):
        raise IllegalTransition(f"GO_BACK cannot lead to {earlier.state}")
    move = {"last_transition": Event.GO_BACK.value, "previous_state": observation.state.value}
    return with_context(earlier, machine=_machine(earlier).replace(**move))


def follow_up(observation: Observation, step: Step) -> Observation:
    """Starts one more step after a completed workflow, in a stage of its own."""
    progress = observation.location.progress
    stages = progress.stages.replace(remaining=[Stage(id=step.id, title=step.title, steps=[step])])
    extended = with_progress(observation, progress.replace(stages=stages))
    return fire(fire(extended, Event.FOLLOW_UP), Event.START_STEP)


def without_steps(observation: Observation) -> Observation:
    """A workflow with nothing to plan, from its start to its end."""
    stages = observation.location.progress.stages.replace(remaining=[Stage(id="notebook")])
    state = with_progress(observation, Progress(stages=stages))
    for event in (Event.START_WORKFLOW, Event.COMPLETE_STAGE, Event.COMPLETE_WORKFLOW):
        state = fire(state, event)
    return state


def plan_of(observation: Observation) -> list[Stage]:
    """Every stage with its steps: finished, current and remaining."""
    progress = observation.location.progress
    return hierarchy.stages_of(progress, steps_began=_steps_began(observation))


def with_context(observation: Observation, **changes: Any) -> Observation:
    return observation.replace(context=observation.context.replace(**changes))


def with_progress(observation: Observation, progress: Progress) -> Observation:
    """Also sets `current` and `goals`, which follow from the progress."""
    stage, step = progress.stages.current, progress.steps.current
    behavior = progress.behaviors.current
    location = observation.location
    before, goals = location.progress, location.goals
    position = location.current.replace(
        stage_id=stage and stage.id,
        step_id=step and step.id,
        behavior_id=behavior and behavior.id,
        behavior_iteration=progress.behaviors.iteration,
    )
    # A goal that the state already gave stays for as long as its entry does.
    if stage != before.stages.current:
        goals = goals.replace(stage=stage and stage.description)
    if step != before.steps.current:
        goals = goals.replace(step=step and step.description)
    if behavior != before.behaviors.current:
        goals = goals.replace(behavior=behavior and behavior.task)
    return observation.replace(
        location=location.replace(current=position, progress=progress, goals=goals)
    )


def _with_state(observation: Observation, event: Event) -> Observation:
    machine = _machine(observation)
    state, suspended = target(machine.state, event), machine.suspended
    if isinstance(state, Target):
        if not suspended:
            raise IllegalTransition(f"{event} has no interrupted state to return to")
        *suspended, state = suspended
    elif event in _SUSPENDING:
        suspended = [*suspended, machine.state]
    elif state is not machine.state:
        if machine.state in _PENDING and not _steps_began(observation):
            raise IllegalTransition(f"{event} ends an action, and the stage has begun no step")
        suspended = []
    moved = machine.replace(
        state=state,
        last_transition=event.value,
        previous_state=machine.state.value,
        suspended=suspended,
        proposal=machine.proposal if _PENDING & {state, *suspended} else None,
    )
    return with_context(observation, machine=moved)


def _progress_after(observation: Observation, event: Event) -> Progress:
    progress, proposal = observation.location.progress, _machine(observation).proposal
    if event in _CONFIRMING and proposal:
        return replan(progress, proposal, steps_began=_steps_began(observation))
    match event, observation.state:
        case Event.START_WORKFLOW, State.ERROR if progress.stages.current:
            return hierarchy.restart_stage(progress, steps_began=_steps_began(observation))
        case Event.START_WORKFLOW, _:
            return hierarchy.start_stage(progress)
        case Event.START_BEHAVIOR, State.ERROR if progress.behaviors.current:
            return hierarchy.start_behavior(progress)
        case Event.START_BEHAVIOR, _:
            return hierarchy.start_first_behavior(progress)
        case Event.COMPLETE_STAGE, _:
            return hierarchy.finish_stage(progress, steps_began=_steps_began(observation))
    return _MOVES[event](progress) if event in _MOVES else progress


def _steps_began(observation: Observation) -> bool:
    """False until the stage's first step starts: `steps.completed` is then the last stage's."""
    machine = _machine(observation)
    return [*machine.suspended, machine.state][0] is not State.STAGE_RUNNING


def _machine(observation: Observation) -> Machine:
    return observation.context.machine or Machine(state=observation.state)
