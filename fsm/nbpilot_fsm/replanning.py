"""Changes of plan. They rewrite what lies ahead: finished work stays, and so does the current
step, which a planner therefore cannot escape by dropping it."""

from nbpilot_fsm.table import IllegalTransition
from nbpilot_protocols.observation import Progress
from nbpilot_protocols.plan import Step, StepsUpdate, WorkflowUpdate


def replan(
    progress: Progress, update: WorkflowUpdate | StepsUpdate, *, steps_began: bool
) -> Progress:
    if isinstance(update, WorkflowUpdate):
        return _with_workflow(progress, update, steps_began)
    stages = progress.stages
    if stages.current and stages.current.id == update.stage_id:
        return _with_steps(progress, update.steps, steps_began)
    if all(stage.id != update.stage_id for stage in stages.remaining):
        raise IllegalTransition(f"no stage {update.stage_id!r} is current or remains to be updated")
    remaining = [
        stage.replace(steps=update.steps) if stage.id == update.stage_id else stage
        for stage in stages.remaining
    ]
    return progress.replace(stages=stages.replace(remaining=remaining))


def _with_workflow(progress: Progress, update: WorkflowUpdate, steps_began: bool) -> Progress:
    stages, current = progress.stages, progress.stages.current
    finished = {stage.id for stage in stages.completed}
    ahead = {stage.id: stage for stage in update.workflow.stages if stage.id not in finished}
    next_id = update.next_stage_id
    if next_id is not None and next_id not in ahead:
        raise IllegalTransition(f"nextStageId {next_id!r} is not a stage that lies ahead")
    skipped = list(ahead)[: list(ahead).index(next_id)] if next_id else []
    if current:
        revised = ahead.pop(current.id, None)
        goes_on = revised is not None and next_id in (None, current.id)
        progress = _with_steps(progress, revised.steps if revised and goes_on else [], steps_began)
        current = revised.replace(steps=[]) if revised else current
    remaining = [stage for stage in ahead.values() if stage.id not in skipped]
    return progress.replace(stages=stages.replace(current=current, remaining=remaining))


def _with_steps(progress: Progress, planned: list[Step], steps_began: bool) -> Progress:
    steps = progress.steps
    finished = {step.id for step in steps.completed} if steps_began else set()
    ahead = {step.id: step for step in planned if step.id not in finished}
    current = ahead.pop(steps.current.id, steps.current) if steps.current and steps_began else None
    return progress.replace(steps=steps.replace(current=current, remaining=list(ahead.values())))
