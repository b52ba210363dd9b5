"""Keeps the notebook as it is, with all that the run needs to go on from there again."""

from dataclasses import replace

import nbpilot_fsm as fsm
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.work import Checkpoint, Version
from nbpilot_protocols.actions import Action


def keep(ledger: Ledger, label: str) -> int | None:
    """The number of the new version, or None if the notebook is as in the last one."""
    if ledger.versions and is_current(ledger, ledger.versions[-1]):
        return None
    points = [replace(p, behavior=p.behavior and p.behavior.copy()) for p in ledger.checkpoints]
    now = ledger.checkpoint()
    if not ledger.is_finished and points:
        # Feedback that has yet to shape any code is what the user is now going back for.
        written = next((point for point in reversed(points) if point.behavior), points[-1])
        now = replace(now, choices=written.choices, guidance=written.guidance)
    ledger.versions.append(Version(label, now, ledger.is_finished, points, list(ledger.skipped)))
    ledger.verdict = None
    return len(ledger.versions)


def is_current(ledger: Ledger, version: Version) -> bool:
    """Edits of cells that are yet to run count too."""

    def waiting_edits(points: list[Checkpoint]) -> list[Action]:
        behavior = points[-1].behavior if points else None
        return (
            [behavior.actions[at] for at in behavior.edits if at >= behavior.done]
            if behavior
            else []
        )

    has_its_edits = waiting_edits(version.checkpoints) == waiting_edits(ledger.checkpoints)
    return has_its_edits and version.draft.cells == ledger.draft.cells


def keep_before(ledger: Ledger, deed: str) -> None:
    """`deed` is such as "going back to X". It also names the version that the run ends with."""
    if ledger.draft.cells or ledger.behavior.edits:
        steps = [step for stage in fsm.plan_of(ledger.state) for step in stage.steps]
        done = sum(bool(step.completion_status) for step in steps)
        keep(ledger, f"At step {min(done + 1, len(steps))}, before {deed}")
    ledger.last_deed = deed


def restore(ledger: Ledger, number: int) -> None:
    """A version that was unfinished waits again with the cells that it was about to run."""
    version, deed = ledger.versions[number - 1], f"restoring version {number}"
    if not any(is_current(ledger, kept) for kept in ledger.versions):
        keep_before(ledger, deed)
    take_history(ledger, version)
    ledger.stale, ledger.last_deed, ledger.is_just_restored = [], deed, True
    if version.is_complete or not ledger.checkpoints:
        ledger.draft, ledger.ended = version.draft.renewed(), None
        ledger.reply, ledger.looks = None, []
    else:
        propose_again(ledger, ledger.checkpoints[-1])
        ledger.setup = ledger.setup.replace(interactive=True)
    ledger.first_scores = dict(ledger.draft.findings.metrics)


def take_history(ledger: Ledger, version: Version) -> None:
    """Going back, or an edit, then starts from that version's own steps."""
    point = version.point
    ledger.checkpoints = [
        replace(p, behavior=p.behavior and p.behavior.copy()) for p in version.checkpoints
    ]
    ledger.state, ledger.skipped = point.state, list(version.skipped)
    ledger.run = ledger.run.replace(
        engine_state=point.engine_state, choices=point.choices, guidance=point.guidance
    )


def propose_again(ledger: Ledger, point: Checkpoint) -> None:
    """Goes back to where a behavior began, and keeps its actions, with the user's edits."""
    ledger.go_back(point)
    if (was := point.behavior) and was.whole and was.void is None:
        behavior = ledger.behavior
        behavior.actions, behavior.edits, behavior.whole = list(was.actions), dict(was.edits), True


def revisit(ledger: Ledger, point: Checkpoint, deed: str | None = None) -> None:
    """Goes back. What is gone back over is kept as a version, and shown until it is redone."""
    keep_before(ledger, deed or f"going back to “{point.step_title}”")
    undone = [cell for cell in ledger.draft.cells.values() if cell.id not in point.draft.cells]
    ledger.stale = [cell.replace(status="stale") for cell in undone] + ledger.stale
    ledger.go_back(point)
    still_behind = ledger.step_starts().keys() - {point.state.location.current.step_id}
    ledger.skipped = [step_id for step_id in ledger.skipped if step_id in still_behind]
    ledger.first_scores = dict(ledger.draft.findings.metrics)
