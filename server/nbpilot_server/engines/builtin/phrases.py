"""Reads the instructions in a user's sentences: columns to use or not, a split, a class."""

import re
from dataclasses import dataclass
from typing import Literal

from nbpilot_protocols.goals import metrics_named
from nbpilot_server.engines.builtin.mentions import mentions, stems
from nbpilot_server.engines.builtin.table import Table, holds_numbers

Validation = Literal["random", "grouped", "temporal"]

_CLAUSE = r"(?P<columns>(?:(?![.;!?](?:\s|$)|\b(?:but|to predict|predict|split)\b)[^\n。；])+)"
_EXCLUSION = re.compile(
    r"(?:\b(?:without(?: using)?|exclud(?:e|ing)|ignor(?:e|ing)|drop(?:ping)?|omit(?:ting)?|except"
    r"|remov(?:e|ing)"
    r"|leav(?:e|ing) out|(?:do not|don['’]t|never|not) (?:use|using|include))\b|不要?使?用|排除)"
    + _CLAUSE
    + r"|\bleav(?:e|ing) (?P<between>[^.;]+?) out\b",
    re.IGNORECASE,
)
_INPUTS = re.compile(rf"(?i)\b(?:from|using|based on|keep(?:ing)?|use|include)\b{_CLAUSE}")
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


@dataclass(frozen=True)
class Split:
    kind: Validation
    column: str | None = None

    @classmethod
    def parse(cls, flag: str) -> "Split":
        """From `random`, `grouped:COLUMN` or `temporal:COLUMN`."""
        kind, _, column = flag.partition(":")
        return (
            cls("grouped" if kind == "grouped" else "temporal", column) if column else cls("random")
        )

    def __str__(self) -> str:
        return self.kind if self.column is None else f"{self.kind}:{self.column}"


def without_exclusions(problem: str, table: Table) -> tuple[str, list[str]]:
    """The problem with its "without a, b or c" blanked out, and those columns."""
    left_out = []
    for match in _EXCLUSION.finditer(problem):
        group = "columns" if match["columns"] else "between"
        if listed := _listed(match[group], table):
            left_out += [name for name, _ in listed]
            start, end = match.start(), match.start(group) + listed[-1][1]
            problem = problem[:start] + ";".ljust(end - start) + problem[end:]
    return problem, left_out


def inputs_named(text: str, table: Table) -> list[str]:
    return [name for match in _INPUTS.finditer(text) for name, _ in _listed(match[1], table)]


def metrics_asked(text: str, table: Table) -> list[str]:
    columns = {name.casefold() for name in table.columns}  # a column may be called "accuracy"
    return [name for name in metrics_named(text) if name not in columns]


def split_asked(text: str, table: Table, target: str) -> Split | None:
    if re.search(_SPLITS["random"], text, re.IGNORECASE):
        return Split("random")
    named = [m for m in mentions(text, table.columns) if m.column != target]
    dates = [name for name in table.named("datetime") if table.columns[name].distinct > 2]
    if re.search(_SPLITS["temporal"], text, re.IGNORECASE):
        clocks = [name for name in table.columns if name != target and table.is_clock(name)]
        after_by = [m.column for m in named if re.search(r"\b(by|on)\W+$", text[: m.start])]
        choices = [m.column for m in named if m.column in dates + clocks] + dates + clocks
        if choices := choices + [name for name in after_by if holds_numbers(table.columns[name])]:
            return Split("temporal", choices[0])
    for match in re.finditer(_SPLITS["grouped"], text, re.IGNORECASE):
        if key := _column_at(text[match.end() :], table, target):
            in_time = key in dates or table.is_clock(key)
            return Split("temporal" if in_time and "group" not in match[0] else "grouped", key)
    return None


def class_asked(text: str, labels: list[object]) -> object:
    """The label that the text calls positive, if any."""
    if match := _POSITIVE.search(text):
        spelled = {spelling: label for label in labels for spelling in spellings(label)}
        if found := mentions((match["after"] or match["before"]).casefold(), spelled):
            return spelled[found[0 if match["after"] else -1].column]
    return None


def spellings(label: object) -> set[str]:
    return {str(label).casefold(), str(label).casefold().removesuffix(".0")}


def _listed(text: str, table: Table) -> list[tuple[str, int]]:
    """The list of columns that the text starts with, and where each name ends."""
    listed, end = [], 0
    for mention in mentions(text, table.columns):
        if not _LIST_GAP.fullmatch(text[end : mention.start]):
            break
        end = mention.end
        listed.append((mention.column, end))
    return listed


def _column_at(text: str, table: Table, target: str) -> str | None:
    """The column that the text starts with; "patients" also finds `patient_id`."""
    words = stems(text)
    for mention in mentions(text, table.columns):
        if mention.column != target and _LIST_GAP.fullmatch(text[: mention.start]):
            return mention.column
    return next((name for name in table.columns if stems(name) == [*words[:1], "id"]), None)
