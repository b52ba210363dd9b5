"""The plans that a base client is given. Each holds the current stage, or its run would end."""

from collections.abc import Sequence

from nbpilot_protocols.plan import Stage, Step, StepsUpdate, Workflow, WorkflowUpdate
from nbpilot_protocols.planning import ContextUpdate
from nbpilot_protocols.request import Request
from nbpilot_server.engines.foreign.memory import Memory

# The reference client starts in this stage, whose one step is to get a plan from the server.
_PLACEHOLDER = "chapter_0_planning"


def is_the_clients_own(request: Request) -> bool:
    position = request.observation.location.current
    return position.step_id is not None and position.stage_id != _PLACEHOLDER


def update(request: Request, memory: Memory, title: str) -> ContextUpdate:
    """`title` is that of the step in which the work begins."""
    progress = request.observation.location.progress
    if memory.owns_plan and memory.task == "profile":
        work = _step("nbpilot-work", title)
        return _replacing(workflow(request, "Load and profile the data", steps=[work]))
    if memory.owns_plan and not (memory.profile or memory.plan):
        return _replacing(workflow(request, title))
    stage = progress.stages.current
    if stage and not (progress.steps.current or progress.steps.remaining):
        step = Step(id=stage.id, title=stage.title, description=stage.description)
        return ContextUpdate(stage_steps_update=StepsUpdate(stage_id=stage.id, steps=[step]))
    return ContextUpdate()


def ending_here(request: Request) -> ContextUpdate:
    return _replacing(workflow(request, "Say why the problem is not answered"))


def workflow(
    request: Request, title: str, steps: Sequence[Step] = (), stages: Sequence[Stage] = ()
) -> WorkflowUpdate:
    """The current step under this title, then `steps` in its stage, then `stages`."""
    position = request.observation.location.current
    current = _step(position.step_id or "nbpilot-start", title)
    first = Stage(
        id=position.stage_id or "nbpilot-analysis",
        title="Analysis",
        description="Answer the problem.",
        steps=[current, *(step for step in steps if step.id != current.id)],
    )
    return WorkflowUpdate(workflow=Workflow(name="Analysis", stages=[first, *stages]))


def _step(id: str, title: str) -> Step:
    return Step(id=id, title=title, description=f"{title}.")


def _replacing(update: WorkflowUpdate) -> ContextUpdate:
    return ContextUpdate(workflow_update=update)
