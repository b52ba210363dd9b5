"""Works out `result.json` from the ledger."""

from pathlib import Path

from nbpilot_client.store import outdated
from nbpilot_client.store.changes import changes, kept_dates
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.criteria import quoted
from nbpilot_protocols.goals import METRICS, Goal
from nbpilot_protocols.markdown import number
from nbpilot_protocols.result import Criterion, GoalResult, Result


def result_of(ledger: Ledger, folder: Path) -> Result:
    assert ledger.ended
    findings, criteria = ledger.findings, criteria_of(ledger)
    waiting = ledger.reply if ledger.ended.status == "needs_input" else None
    if findings.answer and outdated.edited_cells(ledger):
        findings = findings.replace(answer=f"{findings.answer} {outdated.IN_ANSWER}")
    return Result(
        **dict(findings.replace(warnings=warnings_of(ledger))),
        status=ledger.ended.status,
        engine=ledger.started.engine,
        criteria=criteria,
        goals=goals_of(ledger),
        usage=ledger.run.spent,
        message=ledger.ended.message,
        changes=changes_of(ledger),
        clarification=waiting and waiting.clarification,
        folder=str(folder),
    )


def criteria_of(ledger: Ledger) -> list[Criterion]:
    finished = [criterion for cell in ledger.draft.cells.values() for criterion in cell.criteria]
    return finished + ledger.criteria()


def goals_of(ledger: Ledger) -> list[GoalResult]:
    metrics = ledger.draft.findings.metrics

    def measured(goal: Goal) -> GoalResult:
        if goal.metric not in metrics:
            return GoalResult(goal=goal.text, value=None, met=False)
        # A goal that the first look at the holdout missed cannot be tuned into being met.
        first = ledger.first_scores.get(goal.metric, metrics[goal.metric])
        value = metrics[goal.metric] if goal.is_met(first) else first
        return GoalResult(goal=goal.text, value=value, met=goal.is_met(value))

    return [measured(goal) for goal in ledger.run.goals]


def missed_goals(ledger: Ledger) -> list[GoalResult]:
    """In a run that fitted no model, words like "accuracy above 0.9" may be no goal at all."""
    task = ledger.draft.findings.task
    modelled = task is not None and task.kind in ("regression", "classification")
    return [g for g in goals_of(ledger) if not g.met and (modelled or g.value is not None)]


def warnings_of(ledger: Ledger) -> list[str]:
    warnings = [*kept_dates(ledger), *outdated.cautions(ledger)]
    warnings += [warning for file in ledger.files_as_read for warning in file.warnings]
    warnings += ledger.draft.findings.warnings
    warnings += [
        f"In the step {criterion.step}, the criterion {quoted(criterion.expression)} failed, "
        "and the planner then replaced it."
        for criterion in criteria_of(ledger)
        if criterion.superseded
    ]
    warnings += outdated.skips(ledger)
    if rescored := rescored_holdout(ledger):
        warnings.append(rescored)
    if ledger.is_finished or ledger.turn:
        warnings += [
            f"The goal {goal.goal} was not measured."
            for goal in goals_of(ledger)
            if goal.value is None
        ]
    return list(dict.fromkeys(warnings))


def changes_of(ledger: Ledger) -> list[str]:
    """Of the rerun as it finished: what a follow-up then changed is not the data's doing."""
    earlier, files = ledger.started.earlier, ledger.run.files
    finished = next((version for version in ledger.versions if version.is_complete), None)
    if not (earlier and finished):
        return []
    return list(changes(earlier, finished.draft, files)) or ["Nothing."]


def rescored_holdout(ledger: Ledger) -> str | None:
    for metric, values in ledger.scores.items():
        if len(values) > 1:
            label = METRICS[metric].label if metric in METRICS else metric
            return (
                f"The holdout was scored {len(values)} times ({label} "
                f"{', then '.join(map(number, values))}), so its last score may flatter the model."
            )
    return None
