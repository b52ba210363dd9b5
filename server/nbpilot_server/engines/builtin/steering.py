"""What the user asks for while the run goes on: a picked candidate, or feedback on a step."""

import re
from dataclasses import dataclass, field

from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.request import Guidance, Run
from nbpilot_server.engines.builtin import phrases
from nbpilot_server.engines.builtin.mentions import mentions
from nbpilot_server.engines.builtin.phrases import Split
from nbpilot_server.engines.builtin.table import Table

# By subject: the last step whose code it can still shape, and how to ask for it.
_SUBJECTS = {
    "target": ("load", 'another target ("predict weight")'),
    "class": ("classes", 'the positive class ("the positive class is no")'),
    "split": ("split", 'the split ("split by customer", "split by time", "random split")'),
    "columns": ("features", 'columns ("leave out age", "keep score")'),
    "missing": ("features", 'missing values ("fill the missing values")'),
    "metric": ("evaluation", 'the metric ("use MAE")'),
}
_MISSING = {
    "fill": r"\b(?:fill|imput)\w*",
    "drop": r"\b(?:drop|remove)\w* (?:\w+ ){0,2}(?:sparse|empty|columns with (?:\w+ )?missing)",
}


@dataclass
class Steering:
    uses: dict[str, bool] = field(default_factory=dict)
    """Columns to keep, and to leave out."""
    metrics: list[str] = field(default_factory=list)
    split: Split | None = None
    positive_class: object = None
    missing: str | None = None


def target(run: Run, table: Table) -> str | None:
    wanted = []
    for guidance in _in_time("target", run):
        if match := re.search(r"(?i)\b(?:predict|target)\b(.*)", guidance.text):
            wanted += [mention.column for mention in mentions(match[1], table.columns)[:1]]
    wanted += [name for name in _picked("target", run) if name in table.columns]
    return wanted[-1] if wanted else None


def read(run: Run, table: Table, target: str) -> Steering:
    """Later feedback beats earlier, and a picked candidate beats feedback."""
    steering = Steering()
    for guidance in _in_time("columns", run):
        rest, left_out = phrases.without_exclusions(guidance.text, table)
        steering.uses |= dict.fromkeys(phrases.inputs_named(rest, table), True)
        steering.uses |= dict.fromkeys(left_out, False)
    for guidance in _in_time("metric", run):
        steering.metrics[:0] = phrases.metrics_asked(guidance.text, table)
    for guidance in _in_time("split", run):
        steering.split = phrases.split_asked(guidance.text, table, target) or steering.split
    for guidance in _in_time("missing", run):
        asked = (way for way, words in _MISSING.items() if re.search(words, guidance.text, re.I))
        steering.missing = next(asked, steering.missing)
    labels = [label for label, _ in table.columns[target].counts or []] if target else []
    for guidance in _in_time("class", run):
        if len(labels) == 2 and (label := phrases.class_asked(guidance.text, labels)) is not None:
            steering.positive_class = label

    for choice in _picked("leak", run):
        action, _, name = choice.partition(":")
        if name in table.columns:
            steering.uses[name] = action == "keep"
    steering.metrics[:0] = [name for name in reversed(_picked("metric", run)) if name in METRICS]
    for split in map(Split.parse, _picked("split", run)):
        if split.column is None or split.column in table.columns:
            steering.split = split
    steering.missing = next(reversed(_picked("missing", run)), steering.missing)
    return steering


def open_subjects(run: Run, step: str) -> list[str]:
    """What feedback on this step can still change, each with an example."""
    steps = _steps(run)
    if "split" not in steps:  # an exploration
        return [_SUBJECTS["columns"][1]]
    return [
        example
        for last, example in _SUBJECTS.values()
        if last in steps and step in steps[: steps.index(last) + 1]
    ]


def _in_time(subject: str, run: Run) -> list[Guidance]:
    """Feedback on a later step cannot undo cells that have run."""
    steps, last = _steps(run), _SUBJECTS[subject][0]
    if last not in steps:
        return run.guidance if subject == "columns" else []
    return [said for said in run.guidance if said.step in steps[: steps.index(last) + 1]]


def _steps(run: Run) -> list[str]:
    return [step.id for stage in run.plan for step in stage.steps]


def _picked(subject: str, run: Run) -> list[str]:
    prefix = f"{subject}:"
    return [choice.removeprefix(prefix) for choice in run.choices if choice.startswith(prefix)]
