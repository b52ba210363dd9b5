"""Reads what the user wants. Flags beat the problem's words; later steering beats both."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from nbpilot_protocols.goals import METRICS, metrics_named
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.request import Run
from nbpilot_server.engines.builtin import phrases, steering
from nbpilot_server.engines.builtin.mentions import mentions, stems
from nbpilot_server.engines.builtin.phrases import Split
from nbpilot_server.errors import Unanswerable, find_target
from nbpilot_server.table import Table, holds_numbers

Kind = Literal["regression", "classification", "exploration"]

MOST_CLASSES = 100

_CLASS_WORDS = frozenset(stems("class label type category group cluster segment species"))


@dataclass(frozen=True)
class Problem:
    kind: Kind
    mentioned: tuple[str, ...]
    """The columns that the problem names, in its order, less those that it leaves out."""
    excluded: tuple[str, ...]
    target: str = ""
    metric: str = ""
    split: Split | None = None
    """Only when the user chose one."""
    positive_class: object = None
    """For two classes: the one to detect, as the column spells it."""
    inputs: tuple[str, ...] = ()
    """The columns that the problem says to predict from."""
    missing: str = "flag"
    """What to do about gaps: `flag` them, `fill` them, or `drop` the emptiest columns."""


def read_problem(run: Run, table: Table) -> Problem:
    """Raises `Unclear` when the user must choose, and `Unanswerable` when nothing would help."""
    for name in run.options.exclude:
        _require_column(name, table, "--exclude")
    text, left_out = phrases.without_exclusions(run.problem, table)
    target = steering.target(run, table) or find_target(text, run, table)
    steered = steering.read(run, table, target or "")
    uses = dict.fromkeys(phrases.inputs_named(text, table), True)
    uses |= dict.fromkeys([*run.options.exclude, *left_out], False) | steered.uses
    excluded = tuple(name for name, is_used in uses.items() if not is_used and name != target)
    named = dict.fromkeys(mention.column for mention in mentions(text, table.columns))
    problem = Problem("exploration", tuple(n for n in named if n not in excluded), excluded)
    if target is None:
        return problem
    column = table.columns[target]
    asked = _metrics_asked(run, table)
    kind = _kind(column, asked, text, table.rows)
    metric = _metric(kind, column, asked, run)
    positive = _positive_class(column, run) if kind == "classification" else None
    return replace(
        problem,
        kind=kind,
        target=target,
        metric=next((name for name in steered.metrics if METRICS[name].task == kind), metric),
        split=steered.split or _split(text, run, table, target),
        positive_class=positive if steered.positive_class is None else steered.positive_class,
        inputs=tuple(name for name, is_used in uses.items() if is_used),
        missing=steered.missing or problem.missing,
    )


def _require_column(name: str, table: Table, flag: str) -> None:
    if name not in table.columns:
        raise Unanswerable(f"{flag} names {name!r}, which is not a column of the data.")


def _metrics_asked(run: Run, table: Table) -> list[str]:
    if flag := run.options.metric:
        if named := [flag] if flag in METRICS else metrics_named(flag):
            return named
        raise Unanswerable(f"--metric {flag!r} is not one of {', '.join(METRICS)}.")
    return phrases.metrics_asked(run.problem, table) or [goal.metric for goal in run.goals]


def _kind(target: ColumnProfile, metrics: list[str], text: str, rows: int) -> Kind:
    name, distinct = target.name, target.distinct
    if distinct < 2:
        held = "only one value" if distinct else "no values"
        raise Unanswerable(f"{name!r} holds {held}, so there is nothing to predict.")
    if target.kind == "datetime":
        raise Unanswerable(
            f"{name!r} holds dates. The built-in engine predicts numbers and classes: "
            "add a column with the duration to predict, or use --engine claude."
        )
    could_be_classes = distinct <= min(MOST_CLASSES, max(2, (rows - target.missing) // 2))
    if not holds_numbers(target):
        if could_be_classes:
            return "classification"
        raise Unanswerable(
            f"{name!r} has {distinct:,} different values in {rows:,} rows, too many to learn as "
            "classes. Choose another --target, group its values, or use --engine claude."
        )
    tasks = {METRICS[metric].task for metric in metrics}
    if not could_be_classes or tasks == {"regression"}:
        return "regression"
    if distinct == 2 or tasks == {"classification"} or re.search(r"(?i)classif|分类", text):
        return "classification"
    is_code = target.kind == "category" or _CLASS_WORDS.intersection(stems(name))
    if target.whole and (is_code or distinct == 3) and not re.search(r"(?i)regress", text):
        return "classification"
    return "regression"


def _metric(kind: Kind, target: ColumnProfile, asked: list[str], run: Run) -> str:
    if fitting := [metric for metric in asked if METRICS[metric].task == kind]:
        return fitting[0]
    if run.options.metric:
        raise Unanswerable(
            f"--metric {run.options.metric} does not suit {target.name!r}, which calls for {kind}."
        )
    return "rmse" if kind == "regression" else "roc_auc" if target.distinct == 2 else "log_loss"


def _split(text: str, run: Run, table: Table, target: str) -> Split | None:
    if not run.options.split:
        return phrases.split_asked(text, table, target)
    split = Split.parse(run.options.split)
    if split.column is not None:
        _require_column(split.column, table, "--split")
    if split.column == target:
        raise Unanswerable("--split cannot use the target: choose another column.")
    return split


def _positive_class(target: ColumnProfile, run: Run) -> object:
    """The one asked for, else the one that means yes, else the rarer."""
    labels = [label for label, _ in target.counts or []]
    if flag := run.options.positive_class:
        chosen = [label for label in labels if flag.casefold() in phrases.spellings(label)]
        if target.distinct != 2 or not chosen:
            raise Unanswerable(
                f"--positive-class {flag!r} must be one of two classes, but {target.name!r} "
                f"holds {', '.join(map(repr, labels[:10]))}."
            )
        return chosen[0]
    if len(labels) != 2:
        return None
    if (asked := phrases.class_asked(run.problem, labels)) is not None:
        return asked
    if set(labels) == {0, 1}:
        return max(labels)
    yes = [label for label in labels if phrases.spellings(label) & {"true", "yes", "y", "是"}]
    return yes[0] if yes else labels[1]
