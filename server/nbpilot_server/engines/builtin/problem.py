"""Reads what the user wants from the problem's words, the flags and their answers."""

import re
from dataclasses import dataclass
from typing import Literal

from nbpilot_protocols.goals import METRICS, metrics_named
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.request import Run
from nbpilot_server.engines.builtin.mentions import mentions, stems
from nbpilot_server.engines.builtin.table import Table, holds_numbers
from nbpilot_server.engines.builtin.target import Unanswerable, find_target

Kind = Literal["regression", "classification", "exploration"]
Validation = Literal["random", "grouped", "temporal"]

MOST_CLASSES = 100

_CLAUSE = r"(?P<columns>(?:(?![.;!?](?:\s|$)|\b(?:but|to predict|predict|split)\b)[^\n。；])+)"
_EXCLUSION = re.compile(
    r"(?:\b(?:without(?: using)?|exclud(?:e|ing)|ignor(?:e|ing)|drop(?:ping)?|omit(?:ting)?|except"
    r"|leav(?:e|ing) out|(?:do not|don['’]t|never|not) (?:use|using|include))\b|不要?使?用|排除)"
    + _CLAUSE
    + r"|\bleav(?:e|ing) (?P<between>[^.;]+?) out\b",
    re.IGNORECASE,
)
_INPUTS = re.compile(rf"(?i)\b(?:from|using|based on|keep(?:ing)?)\b{_CLAUSE}")
_LIST_GAP = re.compile(r"(?i)(?:\W|\b(?:and|or|nor|the|columns?|features?|variables?)\b|[和与或])*")
_SPLITS: dict[Validation, str] = {
    "random": r"\brandom(?:ly)? (?:\S+ )?(?:split|holdout|validation)|\bsplit (?:at )?random",
    "temporal": r"\b(?:temporal|chronological|time[- ](?:based|ordered|series)|out[- ]of[- ]time)"
    r"|\b(?:split|validat\w+) (?:\w+ )?(?:by|in|over) time|\bforecast|\bthe future\b"
    r"|\b(?:validat\w+|test\w*|evaluat\w+) on the (?:most recent|latest|last)\b",
    "grouped": r"\b(?:group(?:ed|ing)?|split(?:ting)?|validat\w+)(?: \w+){0,3}? by\b"
    r"|\b(?:for|on|to) (?:new|unseen)\b",
}
_POSITIVE = re.compile(
    r"(?i)\bpositive(?: class| label)?(?: is\b|\s*[:=])\s*(?P<after>[^\n,;]+)"
    r"|(?P<before>[^\n,;]+?) (?:as|is) (?:the )?positive"
)
_CLASS_WORDS = frozenset(stems("class label type category group cluster segment species"))


@dataclass(frozen=True)
class Split:
    kind: Validation
    column: str | None = None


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


def read_problem(run: Run, table: Table) -> Problem:
    """Raises `Unclear` when the user must choose, and `Unanswerable` when nothing would help."""
    for name in run.options.exclude:
        _require_column(name, table, "--exclude")
    text, left_out = _without_exclusions(run.problem, table)
    target = find_target(text, run, table)
    excluded = tuple(n for n in dict.fromkeys([*run.options.exclude, *left_out]) if n != target)
    named = dict.fromkeys(mention.column for mention in mentions(text, table.columns))
    mentioned = tuple(name for name in named if name not in excluded)
    if target is None:
        return Problem("exploration", mentioned, excluded)
    column = table.columns[target]
    asked = _metrics_asked(run, table)
    kind = _kind(column, asked, text, table.rows)
    return Problem(
        kind,
        mentioned,
        excluded,
        target,
        _metric(kind, column, asked, run),
        _split(text, run, table, target),
        _positive_class(column, run) if kind == "classification" else None,
        tuple(name for match in _INPUTS.finditer(text) for name, _ in _listed(match[1], table)),
    )


def _require_column(name: str, table: Table, flag: str) -> None:
    if name not in table.columns:
        raise Unanswerable(f"{flag} names {name!r}, which is not a column of the data.")


def _without_exclusions(problem: str, table: Table) -> tuple[str, list[str]]:
    """The problem with its "without a, b or c" blanked out, and those columns."""
    left_out = []
    for match in _EXCLUSION.finditer(problem):
        group = "columns" if match["columns"] else "between"
        if listed := _listed(match[group], table):
            left_out += [name for name, _ in listed]
            start, end = match.start(), match.start(group) + listed[-1][1]
            problem = problem[:start] + ";".ljust(end - start) + problem[end:]
    return problem, left_out


def _listed(text: str, table: Table) -> list[tuple[str, int]]:
    """The list of columns that the text starts with, and where each name ends."""
    listed, end = [], 0
    for mention in mentions(text, table.columns):
        if not _LIST_GAP.fullmatch(text[end : mention.start]):
            break
        end = mention.end
        listed.append((mention.column, end))
    return listed


def _metrics_asked(run: Run, table: Table) -> list[str]:
    if flag := run.options.metric:
        if named := [flag] if flag in METRICS else metrics_named(flag):
            return named
        raise Unanswerable(f"--metric {flag!r} is not one of {', '.join(METRICS)}.")
    columns = {name.casefold() for name in table.columns}  # a column may be called "accuracy"
    named = [name for name in metrics_named(run.problem) if name not in columns]
    return named or [goal.metric for goal in run.goals]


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
    if run.options.split == "random":
        return Split("random")
    if run.options.split:
        kind, _, column = run.options.split.partition(":")
        _require_column(column, table, "--split")
        if column == target:
            raise Unanswerable("--split cannot use the target: choose another column.")
        return Split("grouped" if kind == "grouped" else "temporal", column)
    if re.search(_SPLITS["random"], text, re.IGNORECASE):
        return Split("random")
    named = [m for m in mentions(text, table.columns) if m.column != target]
    dates = [name for name in table.named("datetime") if table.columns[name].distinct > 2]
    if re.search(_SPLITS["temporal"], text, re.IGNORECASE):
        clocks = [name for name in table.columns if name != target and is_clock(name, table)]
        after_by = [m.column for m in named if re.search(r"\b(by|on)\W+$", text[: m.start])]
        choices = [m.column for m in named if m.column in dates + clocks] + dates + clocks
        if choices := choices + [name for name in after_by if holds_numbers(table.columns[name])]:
            return Split("temporal", choices[0])
    for match in re.finditer(_SPLITS["grouped"], text, re.IGNORECASE):
        if key := _column_at(text[match.end() :], table, target):
            in_time = key in dates or is_clock(key, table)
            return Split("temporal" if in_time and "group" not in match[0] else "grouped", key)
    return None


def is_clock(name: str, table: Table) -> bool:
    """Whether a column of numbers tells the time, as `year` does."""
    column = table.columns[name]
    is_named_so = re.fullmatch(r"(?i)year|yr|date|period|timestamp|年份?", name)
    return bool(is_named_so) and holds_numbers(column) and column.distinct > 2


def _column_at(text: str, table: Table, target: str) -> str | None:
    """The column that the text starts with; "patients" also finds `patient_id`."""
    words = stems(text)
    for mention in mentions(text, table.columns):
        if mention.column != target and _LIST_GAP.fullmatch(text[: mention.start]):
            return mention.column
    return next((name for name in table.columns if stems(name) == [*words[:1], "id"]), None)


def _positive_class(target: ColumnProfile, run: Run) -> object:
    """The one asked for, else the one that means yes, else the rarer."""
    labels = [label for label, _ in target.counts or []]
    if flag := run.options.positive_class:
        chosen = [label for label in labels if flag.casefold() in _spellings(label)]
        if target.distinct != 2 or not chosen:
            raise Unanswerable(
                f"--positive-class {flag!r} must be one of two classes, but {target.name!r} "
                f"holds {', '.join(map(repr, labels[:10]))}."
            )
        return chosen[0]
    if len(labels) != 2:
        return None
    if match := _POSITIVE.search(run.problem):
        spelled = {spelling: label for label in labels for spelling in _spellings(label)}
        if found := mentions((match["after"] or match["before"]).casefold(), spelled):
            return spelled[found[0 if match["after"] else -1].column]
    if set(labels) == {0, 1}:
        return max(labels)
    yes = [label for label in labels if _spellings(label) & {"true", "yes", "y", "是"}]
    return yes[0] if yes else labels[1]


def _spellings(label: object) -> set[str]:
    return {str(label).casefold(), str(label).casefold().removesuffix(".0")}
