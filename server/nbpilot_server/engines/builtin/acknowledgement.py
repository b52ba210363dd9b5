"""Tells the user what came of their feedback on a step."""

from nbpilot_protocols.goals import METRICS
from nbpilot_server.engines.builtin import steering
from nbpilot_server.engines.builtin.problem import Problem, read_problem
from nbpilot_server.engines.builtin.recipe import Facts
from nbpilot_server.engines.builtin.wording import listing


def acknowledge(facts: Facts, step: str) -> str | None:
    """From the difference that the newest feedback makes, so it cannot claim too much."""
    run = facts.run
    if not run.guidance or run.guidance[-1].step != step:
        return None
    before = read_problem(run.replace(guidance=run.guidance[:-1]), facts.table)
    if changes := _changes(before, facts.problem):
        return f"Understood: {listing(changes)}."
    subjects = steering.open_subjects(run, step)
    return "That feedback changes nothing, so the code stays as it was. " + (
        f"At this step the built-in engine can act on {listing(subjects)}."
        if subjects
        else "The built-in engine acts on feedback about the target, the split, columns, missing "
        "values and the metric, all settled by now: go back to that step, or edit the cell."
    )


def _changes(before: Problem, after: Problem) -> list[str]:
    if before.target != after.target:
        return [f"predict {after.target}"]
    changes = [f"leave out {name}" for name in after.excluded if name not in before.excluded]
    changes += [f"keep {name}" for name in after.inputs if name not in before.inputs]
    if before.metric != after.metric:
        changes.append(f"rank models by {METRICS[after.metric].label}")
    if after.split and before.split != after.split:
        by = f" by {after.split.column}" if after.split.column else ""
        changes.append(f"use a {after.split.kind} split{by}")
    if before.positive_class != after.positive_class:
        changes.append(f"take {after.positive_class} as the positive class")
    if before.missing != after.missing:
        changes.append("fill the gaps" if after.missing == "fill" else "drop the emptiest columns")
    return changes
