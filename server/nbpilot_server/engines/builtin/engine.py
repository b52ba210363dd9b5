"""Walks the steps of a notebook's sections. It knows the protocol, and nothing about analysis."""

from collections.abc import AsyncGenerator, Iterator

from nbpilot_protocols import criteria
from nbpilot_protocols.actions import Action, Heading, Line, Report, StreamError, UpdateTitle
from nbpilot_protocols.feedback import Feedback
from nbpilot_protocols.plan import Workflow, WorkflowUpdate
from nbpilot_protocols.planning import (
    ContextFilter,
    ContextUpdate,
    OutputsTracking,
    PlanningReply,
    Stop,
)
from nbpilot_protocols.request import Request, Run
from nbpilot_protocols.result import Clarification
from nbpilot_protocols.specs import Reading
from nbpilot_protocols.states import State
from nbpilot_protocols.wire import ProtocolError
from nbpilot_server.analyses import needs
from nbpilot_server.analyses.step import Step, Work
from nbpilot_server.analyses.summary import Summary
from nbpilot_server.engines.builtin import consent, follow_up, steering
from nbpilot_server.engines.builtin.memory import Memory
from nbpilot_server.engines.builtin.notebook import LOADING, Notebook, Placed, extended, in_words
from nbpilot_server.engines.builtin.reading import read_run
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table


class BuiltinEngine:
    async def plan(self, request: Request) -> PlanningReply:
        try:
            if follow_up.is_its_turn(request):
                return await follow_up.plan(request)
            return _plan(request)
        except Unanswerable as reason:
            stop = Stop(status="failed", message=str(reason))
            return PlanningReply(target_achieved=False, stop=stop)

    async def generate(self, request: Request) -> AsyncGenerator[Line]:
        try:
            write = follow_up.actions if follow_up.is_its_turn(request) else _actions
            lines: list[Line] = list(write(request))
        except Unanswerable as reason:
            lines = [StreamError(status="failed", message=str(reason))]
        for line in lines:
            yield line


def _plan(request: Request) -> PlanningReply:
    notebook, reading = _recall(request)
    if reading and reading.question:
        asking = Clarification(question=reading.question, options=reading.options)
        return PlanningReply(target_achieved=False, reading=reading, clarification=asking)
    match request.observation.state:
        case State.IDLE:
            return PlanningReply(
                target_achieved=False,
                reading=reading,
                context_update=ContextUpdate(workflow_update=_workflow(notebook)),
                engine_state=notebook.memory.model_dump(mode="json"),
            )
        case State.STAGE_RUNNING:  # ours all have steps, so this one has been emptied
            return PlanningReply(target_achieved=True)
    if reading and not _goes_on_as_it_was(notebook):
        return _going_back("load", "This run was planned by an earlier release, so it starts over.")
    step_id = request.observation.location.current.step_id
    if request.behavior_feedback:
        return _conclude(request, request.behavior_feedback, notebook, notebook.find(step_id)[0])
    return _steer(notebook, step_id or "", is_new=reading is not None)


def _recall(request: Request) -> tuple[Notebook, Reading | None]:
    """The problem is read only while the memory holds no sections."""
    if not (run := request.run) or not run.files:
        raise ProtocolError("the built-in engine needs `run` with at least one file profile")
    table, memory = Table.of(run), Memory.model_validate(run.engine_state or {})
    reading = None if memory.sections else read_run(run, table)
    if reading and not reading.question:
        memory.asked, memory.notes = extended([], reading.specs, run), reading.notes
        memory.sections = steering.steer(memory.asked, run, table).sections
    return Notebook(run, table, memory), reading


def _goes_on_as_it_was(notebook: Notebook) -> bool:
    """A run of the first release has no specs. Its steps still fit a prediction from everything."""
    [first, *others], memory = notebook.memory.sections, notebook.memory
    if set(memory.done) <= set(LOADING) and notebook.run.step and notebook.run.step.id == "load":
        return True
    planned, spec = _planned(notebook.run), first.spec
    is_plain = spec.kind == "predict" and not (others or spec.where or spec.features)
    return is_plain and set(planned) <= {placed.id for placed in notebook.steps(first)}


def _planned(run: Run) -> list[str]:
    return [step.id for stage in run.plan for step in stage.steps]


def _workflow(notebook: Notebook) -> WorkflowUpdate:
    name = "; ".join(in_words(section.spec) for section in notebook.memory.sections)
    return WorkflowUpdate(workflow=Workflow(name=name, stages=list(notebook.stages())))


def _going_back(step_id: str, message: str) -> PlanningReply:
    stop = Stop(status="paused", message=message, go_back=step_id)
    return PlanningReply(target_achieved=False, stop=stop)


def _steer(before: Notebook, step_id: str, is_new: bool) -> PlanningReply:
    """As a step starts, feedback and picks take effect, if need be by going back."""
    run, memory = before.run, before.memory
    steered = steering.steer(memory.asked, run, before.table)
    if outdated := steering.outdated(before, steered.sections, step_id):
        return _going_back(outdated.id, steered.said or "That changes what an earlier step did.")
    after = Notebook(run, before.table, memory.model_copy(update={"sections": steered.sections}))
    is_changed = after.memory != memory and _ids(after) != _ids(before)
    if is_changed or (is_new and step_id == "load"):
        return PlanningReply(
            target_achieved=False,
            context_update=ContextUpdate(workflow_update=_workflow(after)),
            engine_state=after.memory.model_dump(mode="json"),
        )
    is_fresh = bool(run.guidance) and run.guidance[-1].step == step_id
    return _start(after, step_id).replace(user_message=steered.said if is_fresh else None)


def _ids(notebook: Notebook) -> list[str]:
    return [placed.id for each in notebook.memory.sections for placed in notebook.steps(each)]


def _start(notebook: Notebook, step_id: str) -> PlanningReply:
    placed, earlier = notebook.find(step_id)
    step, memory = placed.step, notebook.memory.model_copy(update={"behavior": 0})
    for other in earlier:
        if other.step.is_essential and other.id not in memory.done and other.step.is_needed():
            raise Unanswerable(
                f"The step {other.step.title!r} was skipped, and the later ones build on it. "
                "Go back to that step to go on."
            )
    if memory.section != placed.section.number:
        reported = len(notebook.run.findings.warnings)
        memory.section, memory.kept = placed.section.number, {}
        memory.warnings = (memory.warnings[0], reported)
    state = memory.model_dump(mode="json")
    if not step.is_needed():
        explanation = "This data does not need it."
        return PlanningReply(
            target_achieved=True, acceptance=[], explanation=explanation, engine_state=state
        )
    prefix = steering.prefix(placed.section)
    return PlanningReply(
        target_achieved=False,
        acceptance=step.acceptance(),
        explanation=step.why,
        candidates=[each.replace(id=prefix + each.id) for each in step.candidates()] or None,
        context_filter=_filter(step),
        engine_state=state,
    )


def _actions(request: Request) -> Iterator[Action]:
    notebook, reading = _recall(request)
    if reading and (reading.question or not _goes_on_as_it_was(notebook)):
        return  # the planning request that follows deals with it
    placed, earlier = notebook.find(request.observation.location.current.step_id)
    memory, behaviors = notebook.memory, _behaviors(placed.step)
    actions = list(placed.step.placed(behaviors[min(memory.behavior, len(behaviors) - 1)]()))
    needs.require_imports(notebook.run.options, actions)
    if memory.chapter != placed.chapter_id:
        yield Heading(action="new_chapter", content=placed.chapter.title)
    is_summary = isinstance(placed.step, Summary)
    if placed.id == "load" or (is_summary and notebook.everything[0].place == 0):
        yield UpdateTitle(title=notebook.title)
    steps = [each.id for each in [*earlier, placed] if each.step.id not in LOADING]
    for action in actions:
        is_answer = is_summary and isinstance(action, Report) and action.answer is not None
        yield action.replace(section=placed.section.replace(steps=steps)) if is_answer else action


def _behaviors(step: Step) -> list[Work]:
    return [step.work, *step.follow_ups()]


def _conclude(
    request: Request, feedback: Feedback, notebook: Notebook, placed: Placed
) -> PlanningReply:
    step, memory = placed.step, notebook.memory.model_copy()
    is_last = memory.behavior + 1 >= len(_behaviors(step))
    if feedback.error or (is_last and not feedback.passed):
        raise Unanswerable(f"The step {step.title!r} failed, as {_cause(feedback)}")
    variables = request.observation.context.variables
    memory.kept = memory.kept | {name: variables[name] for name in step.keeps if name in variables}
    agreed = consent.sought(request, notebook, memory)
    if isinstance(agreed, Clarification):
        return PlanningReply(target_achieved=False, clarification=agreed)
    memory = agreed
    memory.done = [*memory.done, placed.id] if is_last else memory.done
    memory.chapter, memory.behavior = placed.chapter_id, 0 if is_last else memory.behavior + 1
    if placed.id in LOADING:
        memory.warnings = (len(notebook.run.findings.warnings),) * 2
    return PlanningReply(
        target_achieved=is_last,
        context_filter=None if is_last else _filter(step),
        engine_state=memory.model_dump(mode="json"),
    ).concluding(is_last)


def _filter(step: Step) -> ContextFilter:
    kept = list(step.keeps)
    return ContextFilter(
        variables_to_include=kept, outputs_tracking=OutputsTracking(expected_variables=kept)
    )


def _cause(feedback: Feedback) -> str:
    if error := feedback.error:
        return f"its cell raised {error.name}: {error.message}"
    failed = [
        criteria.in_words(check.expression) + (f" ({check.error})" if check.error else "")
        for check in feedback.criteria
        if not check.passed
    ]
    return f"this does not hold: {'; '.join(failed)}"
