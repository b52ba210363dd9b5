"""The shape that every step of an exploration has: work, then findings."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from nbpilot_protocols import markdown, units
from nbpilot_protocols.actions import Action, Part
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Explore, Topic
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference.figures import places_for
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT
from nbpilot_server.analyses.presenting import is_money, places_apart, rounded
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.spreadsheets import FORMULA, may_hold_formula
from nbpilot_server.analyses.step import Step, Work, cell, check, say, value
from nbpilot_server.analyses.wording import bullets


@dataclass(frozen=True)
class Finding:
    text: str
    weight: float = 0
    """From 0 to 1: its claim to a place in the summary. With 0 it stays in its section."""
    trust: str = ""
    advice: str = ""
    estimate: str = ""
    """A Python expression, from `estimate`."""
    is_detail: bool = False
    """Whether the summary may leave it to a table further down."""


class Finder(Step):
    """Another section may have left a variable of a kept name, so only `has_run` tells of one."""

    facts: Facts[Explore]
    topic: Topic | None = None
    table = ""
    """The name of the CSV table that it writes."""
    part: Part | None = "findings"

    @abstractmethod
    def findings(self) -> Iterable[Finding]: ...

    def further_work(self) -> Iterable[Action]:
        """Sees what `work` kept."""
        return []

    def follow_ups(self) -> list[Work]:
        return [self.further_work, self._conclude]

    def _conclude(self) -> Iterator[Action]:
        if texts := [finding.text for finding in self.findings()]:
            yield say(bullets(texts) if len(texts) > 1 else texts[0])

    @property
    def file(self) -> str:
        return f"results/{self.table}{self.facts.place.suffix}.csv"

    def save(self, table: str, columns: Iterable[str]) -> list[Action]:
        """Writes `table` with its index. Its text can only come from these columns."""
        is_risky = any(may_hold_formula(self.facts.loaded.columns[name]) for name in columns)
        part = "quoted" if is_risky else "plain"
        return cell("explore/save", part, formula=FORMULA, table=Source(table), file=self.file)

    def is_saved(self, table: str) -> str:
        return check(
            f"len(pd.read_csv({literal(self.file)})) == len({table})",
            f"Read back, {markdown.code(self.file)} has as many rows as the table that was saved.",
        )


def estimate(name: str, measure: str, row: str, key: str, level: str = "") -> str:
    """From a `row` that holds `key`, `low`, `high` and `p`. `level` is an expression."""
    named = f'{literal(name + "[")} + str({level}) + "]"' if level else literal(name)
    figures = f'value={row}["{key}"], low={row}["low"], high={row}["high"], p={row}["p"]'
    return f'dict(name={named}, measure="{measure}", {figures})'


def degree(strength: float) -> str:
    """A word for a correlation, or a measure on the same scale."""
    limits = {"very strong": 0.8, "strong": 0.5, "moderate": 0.3, "weak": 0.1}
    return next((word for word, limit in limits.items() if abs(strength) >= limit), "negligible")


def is_year(column: ColumnProfile) -> bool:
    is_bare = column.whole and not units.unit_of(column)
    return bool(is_bare and 1000 <= float(column.min or 0) <= float(column.max or 0) < 2500)


def amount(column: ColumnProfile, expression: str) -> str:
    """The placeholder for a value in the column's units. Years take no separator."""
    if is_year(column):
        return value(expression, ".5g")
    unit, size = (
        units.unit_of(column),
        max(abs(float(end or 0)) for end in (column.min, column.max)),
    )
    return value(expression, ",.2f" * (is_money(unit) and 1 <= size < 10_000), unit)


def with_interval(
    row: str, key: str, known: Mapping[str, Any], unit: str, scale: int = 1
) -> list[str]:
    """The placeholders for `key`, `low` and `high`, to the digits that the interval deserves."""
    margin = scale * ((known["high"] or 0) - (known["low"] or 0)) / 2
    expressions = [
        f'{scale} * {row}["{name}"]'.removeprefix("1 * ") for name in (key, "low", "high")
    ]
    if margin <= 1e-9 * abs(scale * known[key]):
        return [value(each, "", unit) for each in expressions]
    # An end that clears zero must be seen to.
    ends = [0, scale * known["low"], scale * known["high"]]
    return [
        rounded(each, places_apart(ends, max(places_for(margin), 0)), unit) for each in expressions
    ]


def is_borderline(known: Mapping[str, Any]) -> bool:
    """Whether a test and an interval, each by its own method, disagree about zero."""
    if any(known.get(key) is None for key in ("low", "high", "p")):
        return False
    return bool((known["low"] <= 0 <= known["high"]) == (known["p"] < SIGNIFICANT))


def change_unit(column: ColumnProfile) -> str:
    unit = units.unit_of(column)
    return units.POINTS if unit == "%" else unit


def group_label(column: ColumnProfile, expression: str) -> str:
    """A bare number or `True` would not say what it is a value of."""
    prefix = f"{markdown.code(column.name)} " if column.dtype != "str" else ""
    return prefix + value(expression, "code")


def grid(panels: int) -> dict[str, object]:
    """The slots for a figure with no empty place: two in a row, or three below each other."""
    down, across = (panels // 2, 2) if panels % 2 == 0 else (panels, 1)
    height = 3.3 if down == 1 else (2.7 if across == 2 else 2.2) * down
    return {"down": down, "across": across, "size": (6.5, round(height, 1))}


def bins(rows: int) -> int:
    return max(5, min(40, round(2 * rows ** (1 / 3))))


def located(table: str, *labels: object) -> str:
    """By name, not by place: after an edit, the place may hold another column's figure."""
    return f"{table}.loc[{', '.join(map(literal, labels))}]"
