"""Which columns an exploration looks at, and how much of them fits the time budget."""

from dataclasses import dataclass
from functools import cached_property

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server import roles
from nbpilot_server.analyses.explore.question import Reading, read_question
from nbpilot_server.analyses.step import Facts

FEWEST_ROWS = 10
MOST_LEVELS = 50
SHORTLIST = 200

_SAMPLE_SIZES = (50_000, 20_000, 10_000, 5_000, 2_000, 1_000)
_MOST_SCREENED_IN_FULL = 30


@dataclass(frozen=True)
class Screen:
    """The part of the table in which relationships are sought."""

    numbers: list[str]
    categories: list[str]
    rows: int
    focus: list[str]

    @property
    def is_shortlisted(self) -> bool:
        return len(self.numbers) > _MOST_SCREENED_IN_FULL and not self.focus

    @property
    def seconds_per_pair(self) -> float:
        return 0.002 + 3e-7 * self.rows

    @property
    def seconds(self) -> float:
        numbers, categories = len(self.numbers), len(self.categories)
        if self.focus:
            return len(self.focus) * (numbers + categories) * self.seconds_per_pair
        pairs, matrix = numbers**2 / 2, 0.0
        if self.is_shortlisted:
            pairs, matrix = SHORTLIST, pairs * self.rows * 5e-9
        return matrix + (pairs + categories * (categories / 2 + numbers)) * self.seconds_per_pair


@dataclass(frozen=True)
class Survey:
    facts: Facts

    @cached_property
    def reading(self) -> Reading:
        if self.facts.run.answers:  # asked which column to predict, the user chose to explore
            return Reading(explores=True)
        return read_question(self.facts.run.problem, self.facts.table, self.facts.problem.excluded)

    @property
    def rows(self) -> int:
        return self.facts.table.rows

    @property
    def budget(self) -> float:
        return self.facts.run.options.time_budget

    @cached_property
    def columns(self) -> dict[str, ColumnProfile]:
        """Those not left out: the ones that the problem names first, then the table's order."""
        everything, excluded = self.facts.table.columns, self.facts.problem.excluded
        names = dict.fromkeys([*self.reading.focus, *everything])
        return {name: self._as_seen(everything[name]) for name in names if name not in excluded}

    def _as_seen(self, column: ColumnProfile) -> ColumnProfile:
        """The kernel's counts, unlike intake's, allow for joins and for several files."""
        if seen := self._overview.get(column.name):
            return column.replace(missing=seen["missing"], distinct=seen["distinct"])
        return column

    @cached_property
    def _overview(self) -> dict[str, dict[str, int]]:
        return self.facts.frame("overview")

    @property
    def has_patterns(self) -> bool:
        """Whether there are rows enough to look for any, and the overview has listed columns."""
        return self.rows >= FEWEST_ROWS and bool(self._overview)

    @cached_property
    def clock(self) -> str:
        return next((name for name in roles.clocks(self.facts.table) if name in self.columns), "")

    @cached_property
    def numbers(self) -> list[str]:
        skipped = (self.clock, roles.entity_key(self.facts.table))
        return [n for n, c in self.columns.items() if roles.is_amount(c) and n not in skipped]

    @cached_property
    def categories(self) -> list[str]:
        """Columns whose values make groups of several rows."""
        return [
            name
            for name, column in self.columns.items()
            if column.kind in ("category", "boolean", "number")
            and not roles.is_amount(column)
            and 2 <= column.distinct <= min(MOST_LEVELS, (self.rows - column.missing) / 2)
        ]

    @cached_property
    def screen(self) -> Screen:
        """Rows give way first, then the last columns."""
        allowance = max(3.0, self.budget / 3)
        numbers, categories = self.numbers, self.categories
        is_focused = not self.reading.asks and len(self.reading.focus) <= 3
        focus = [n for n in self.reading.focus if is_focused and n in numbers + categories]
        for rows in _SAMPLE_SIZES:
            screen = Screen(numbers, categories, min(rows, self.rows), focus)
            if screen.seconds <= allowance:
                break
        while screen.seconds > allowance:
            if len(categories) > max(3, len(numbers) / 2):
                categories = categories[:-1]
            else:
                numbers = numbers[: int(0.9 * len(numbers))]
            screen = Screen(numbers, categories, screen.rows, focus)
        return screen
