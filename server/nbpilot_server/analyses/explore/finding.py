"""The shape that every step of an exploration has: work, then findings."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Explore, Topic
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.spreadsheets import FORMULA, may_hold_formula
from nbpilot_server.analyses.step import Step, Work, cell, say, value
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


class Finder(Step):
    """Another section may have left a variable of a kept name, so only `has_run` tells of one."""

    facts: Facts[Explore]
    topic: Topic | None = None
    table = ""
    """The name of the CSV table that it writes."""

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
        return f"len(pd.read_csv({literal(self.file)})) == len({table})"


def estimate(name: str, measure: str, row: str, key: str, level: str = "") -> str:
    """From a `row` that holds `key`, `low`, `high` and `p`. `level` is an expression."""
    named = f'{literal(name + "[")} + str({level}) + "]"' if level else literal(name)
    figures = f'value={row}["{key}"], low={row}["low"], high={row}["high"], p={row}["p"]'
    return f'dict(name={named}, measure="{measure}", {figures})'


def degree(strength: float) -> str:
    """A word for a correlation, or a measure on the same scale."""
    limits = {"very strong": 0.8, "strong": 0.5, "moderate": 0.3, "weak": 0.1}
    return next((word for word, limit in limits.items() if abs(strength) >= limit), "negligible")


def amount(column: ColumnProfile, expression: str) -> str:
    """The placeholder for a value in the column's units. Years take no separator."""
    is_year = column.whole and 1000 <= float(column.min or 0) <= float(column.max or 0) < 2500
    return value(expression, ".5g" if is_year else "")


def group_label(column: ColumnProfile, expression: str) -> str:
    """A bare number or `True` would not say what it is a value of."""
    prefix = f"{markdown.code(column.name)} " if column.dtype != "str" else ""
    return prefix + value(expression, "code")


def grid(panels: int) -> dict[str, object]:
    """The slots for a figure with no empty place: up to three in a row, or four or six in two."""
    down, across = (1, panels) if panels <= 3 else (2, panels // 2)
    size = (9 if panels > 1 else 6, 3 if panels <= 3 else 5.4)
    return {"down": down, "across": across, "size": size}


def bins(rows: int) -> int:
    return max(5, min(40, round(2 * rows ** (1 / 3))))


def located(table: str, *labels: object) -> str:
    """By name, not by place: after an edit, the place may hold another column's figure."""
    return f"{table}.loc[{', '.join(map(literal, labels))}]"
