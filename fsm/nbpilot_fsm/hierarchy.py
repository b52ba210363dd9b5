"""What starting and finishing do to the stages, steps and behaviors.

A level keeps its `completed` list until the next entry of the level above begins its work, so
the state just after a move still shows what was finished.
"""

from collections.abc import Iterable
from typing import Any

from nbpilot_fsm.table import IllegalTransition
from nbpilot_protocols.observation import Artifact, Behaviors, Level, Outputs, Progress
from nbpilot_protocols.plan import Behavior, Stage, Step


def start_stage(progress: Progress) -> Progress:
    progress = finish_stage(progress)
    stages = progress.stages
    if not stages.remaining:
        raise IllegalTransition("no stage remains to be started")
    stage, *later = stages.remaining
    # While a stage is current, its steps live in the level below and nowhere else.
    return progress.replace(
        stages=stages.replace(
            current=stage.replace(steps=[]),
            remaining=later,
            current_outputs=expecting(stage.verified_artifacts),
        ),
        steps=progress.steps.replace(remaining=stage.steps, focus=""),
    )


def restart_stage(progress: Progress, *, steps_began: bool) -> Progress:
    done = progress.stages.completed
    ahead = _undone(stages_of(progress, steps_began=steps_began)[len(done) :])
    return start_stage(Progress(stages=Level[Stage](completed=done, remaining=ahead)))


def start_first_step(progress: Progress) -> Progress:
    # The reference client makes a stage's first step current before it starts it.
    steps = progress.steps
    ahead = [steps.current, *steps.remaining] if steps.current else steps.remaining
    steps = steps.replace(completed=[], current=None, remaining=ahead)
    return start_step(progress.replace(steps=steps))


def start_step(progress: Progress) -> Progress:
    progress = finish_step(progress)
    steps = progress.steps
    if not steps.remaining:
        raise IllegalTransition("no step remains to be started")
    step, *later = steps.remaining
    return progress.replace(
        steps=steps.replace(
            current=step, remaining=later, current_outputs=expecting(step.verified_artifacts)
        ),
        behaviors=progress.behaviors.replace(iteration=0),
    )


def start_first_behavior(progress: Progress) -> Progress:
    return start_behavior(progress.replace(behaviors=Behaviors(focus=progress.behaviors.focus)))


def start_behavior(progress: Progress) -> Progress:
    step = progress.steps.current
    if step is None:
        raise IllegalTransition("a behavior needs a current step, and there is none")
    progress = _finish_behavior(progress, "incomplete")
    iteration = (progress.behaviors.iteration or 0) + 1
    return progress.replace(
        behaviors=progress.behaviors.replace(
            current=Behavior(id=f"{step.id}_b{iteration}", step_id=step.id),
            iteration=iteration,
            current_outputs=Outputs(expected=progress.steps.current_outputs.expected),
        )
    )


def finish_step(progress: Progress) -> Progress:
    status = "all_acceptance_criteria_passed" if progress.behaviors.current else "skipped"
    progress = _finish_behavior(progress, "success")
    steps = progress.steps
    if steps.current is None:
        return progress
    return progress.replace(
        steps=_finished(steps, status),
        stages=_with_produced(progress.stages, steps.current_outputs.produced),
    )


def finish_stage(progress: Progress, *, steps_began: bool = True) -> Progress:
    stage = progress.stages.current
    if stage is None:
        return progress
    if not steps_began:
        progress = progress.replace(steps=Level[Step]())
    progress = finish_step(progress)
    stages = progress.stages.replace(current=stage.replace(steps=progress.steps.completed))
    return progress.replace(
        stages=_finished(stages, "completed"), steps=progress.steps.replace(remaining=[])
    )


def stages_of(progress: Progress, *, steps_began: bool) -> list[Stage]:
    """The whole plan, with the current stage's steps put back into it."""
    stages, steps = progress.stages, progress.steps
    if stages.current is None:
        return [*stages.completed, *stages.remaining]
    own = [
        *(steps.completed if steps_began else []),
        *([steps.current] if steps.current else []),
        *steps.remaining,
    ]
    return [*stages.completed, stages.current.replace(steps=own), *stages.remaining]


def expecting(artifacts: dict[str, str]) -> Outputs:
    return Outputs(
        expected=[Artifact(name=name, description=text) for name, text in artifacts.items()]
    )


def _undone(stages: list[Stage]) -> list[Stage]:
    blank: dict[str, Any] = {"completion_status": None, "artifacts_produced": []}
    return [
        stage.replace(**blank, steps=[step.replace(**blank) for step in stage.steps])
        for stage in stages
    ]


def _finish_behavior(progress: Progress, status: str) -> Progress:
    behaviors = progress.behaviors
    if behaviors.current is None:
        return progress
    return progress.replace(
        behaviors=_finished(behaviors, status),
        steps=_with_produced(progress.steps, behaviors.current_outputs.produced),
    )


def _finished(level: Level[Any], status: str) -> Level[Any]:
    """The level with its current entry moved to `completed`."""
    assert level.current is not None
    produced = [artifact.name for artifact in level.current_outputs.produced]
    entry = level.current.replace(
        completion_status=status, artifacts_produced=level.current.artifacts_produced or produced
    )
    return level.replace(
        completed=[*(done for done in level.completed if done.id != entry.id), entry],
        current=None,
        current_outputs=level.current_outputs.replace(in_progress=[]),
    )


def _with_produced(level: Level[Any], artifacts: Iterable[Artifact]) -> Level[Any]:
    outputs = level.current_outputs
    known = {artifact.name for artifact in outputs.produced}
    new = [
        artifact.replace(description=artifact.description or artifact.name)
        for artifact in artifacts
        if artifact.name not in known
    ]
    return level.replace(current_outputs=outputs.replace(produced=[*outputs.produced, *new]))
