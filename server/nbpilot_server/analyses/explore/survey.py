"""Which columns an exploration looks at, and how much of them fits the time budget."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from nbpilot_protocols.actions import Action, Shown
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Explore, Topic
from nbpilot_server import roles
from nbpilot_server.analyses import needs
from nbpilot_server.analyses.explore.finding import Finder, Finding
from nbpilot_server.analyses.explore.question import MOST_LEVELS
from nbpilot_server.analyses.explore.resolve import focus
from nbpilot_server.analyses.explore.units import suspects
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import candidates
from nbpilot_server.analyses.presenting import axis_label
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import caption
from nbpilot_server.analyses.wording import bullets, names

FEWEST_ROWS = 10
FEWEST_PERIODS = 5
SHORTLIST = 200

_SAMPLE_SIZES = (50_000, 20_000, 10_000, 5_000, 2_000, 1_000)
_MOST_SCREENED_IN_FULL = 30
_SECONDS_PER_COLUMN = 0.01
"""For its shape, its far values and its trend, however few rows it has."""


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
        each = (numbers + categories) * _SECONDS_PER_COLUMN
        if self.focus:
            return each + len(self.focus) * (numbers + categories) * self.seconds_per_pair
        pairs, matrix = numbers**2 / 2, 0.0
        if self.is_shortlisted:
            pairs, matrix = SHORTLIST, pairs * (self.rows + 100) * 5e-9
        pairs += categories * (categories / 2 + numbers)
        return each + matrix + pairs * self.seconds_per_pair


@dataclass(frozen=True)
class Survey:
    facts: Facts[Explore]
    frame: str
    """The selected rows, with all their columns. `data` has those that are explored."""

    @property
    def focus(self) -> list[str]:
        return focus(self.facts.spec)

    @property
    def is_for_one_column(self) -> bool:
        """Whether only its relationships with the others are wanted."""
        return bool(self.focus) and not self.facts.spec.focus

    @property
    def topics(self) -> list[Topic]:
        """What leads the summary."""
        implied: list[Topic] = []
        if any(name != self.clock for name in self.focus):
            implied.append("relation")
        if self.clock in self.focus:
            implied.append("trend")
        named = [] if self.is_for_one_column else self.facts.spec.topics
        return list(dict.fromkeys([*named, *implied]))

    @property
    def is_sample(self) -> bool:
        return self.facts.loaded.main.sample is not None

    @property
    def rows(self) -> int:
        return self.facts.table.rows

    @property
    def budget(self) -> float:
        return self.facts.run.options.time_budget

    @cached_property
    def columns(self) -> dict[str, ColumnProfile]:
        """Those that are explored, the focus first."""
        spec, everything = self.facts.spec, self.facts.table.columns
        chosen = everything if self.is_for_one_column else spec.columns or everything
        wanted = [
            name for name in dict.fromkeys([*self.focus, *chosen]) if name not in spec.exclude
        ]
        return {name: self._as_seen(everything[name]) for name in wanted}

    @property
    def left_out(self) -> dict[str, str]:
        columns = self.columns.values()
        return (
            dict.fromkeys(self.facts.spec.exclude, "requested")
            | {column.name: "identifier" for column in columns if column.kind == "identifier"}
            | {column.name: "constant" for column in columns if column.distinct < 2}
        )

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

    @property
    def has_sklearn(self) -> bool:
        return needs.has(self.facts.run.options, "scikit-learn")

    @property
    def has_trends(self) -> bool:
        has_time = self.clock and self.columns[self.clock].distinct >= FEWEST_PERIODS
        return self.has_patterns and bool(has_time and self.screen.numbers)

    @cached_property
    def clock(self) -> str:
        clocks = [name for name in roles.clocks(self.facts.loaded) if name in self.columns]
        return min(clocks, key=lambda name: name not in self.focus, default="")

    @cached_property
    def unit(self) -> str | None:
        """The column that says whose row it is, if several rows are one unit's."""
        return next(iter(suspects(self.facts, ())), None)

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
            and (name != self.unit or name in self.focus or not candidates.is_one_of_a_kind(name))
            and 2 <= column.distinct <= (self.rows - column.missing) / 2
            and (column.distinct <= MOST_LEVELS or name in self.focus)
        ]

    @property
    def too_varied(self) -> list[str]:
        varied = [n for n, c in self.columns.items() if c.kind == "category" and c.distinct > 1]
        used = {*self.categories, self.unit}
        return [name for name in varied if name not in used]

    @cached_property
    def screen(self) -> Screen:
        """Rows give way first, then the last columns."""
        allowance = max(3.0, self.budget / 3)
        numbers, categories = self.numbers, self.categories
        focus = [name for name in self.focus if name in numbers + categories]
        for rows in _SAMPLE_SIZES:
            screen = Screen(numbers, categories, min(rows, self.rows), focus)
            if screen.seconds <= allowance:
                break
        while screen.seconds > allowance and len(numbers) + len(categories) > 4:
            if len(categories) > max(3, len(numbers) / 2):
                categories = categories[: int(0.98 * len(categories))]
            else:
                numbers = numbers[: int(0.9 * len(numbers))]
            focus = [name for name in focus if name in numbers + categories]
            screen = Screen(numbers, categories, screen.rows, focus)
        return screen

    @cached_property
    def axes(self) -> dict[str, str]:
        """The labels of the numbers that have a unit which their name does not give."""
        labels = {name: axis_label(self.columns[name], name[:24]) for name in self.screen.numbers}
        return {name: label for name, label in labels.items() if label != name[:24]}

    def cuts(self) -> list[str]:
        """What the time budget, or the kernel's libraries, left out."""
        screened = {*self.screen.numbers, *self.screen.categories}
        cut = [name for name in self.numbers + self.categories if name not in screened]
        lacking = "The kernel lacks scikit-learn, so segments and common words were not sought."
        return [lacking] * (self.has_patterns and not self.has_sklearn) + [
            f"To fit the time budget, {names(cut, 3)} were examined only for gaps. A larger "
            "budget covers more."
        ] * bool(cut and self.has_patterns)

    def unrelated(self) -> list[Finding]:
        """Says so if a column in focus cannot be set against the others."""
        lost = [name for name in self.focus if name not in (*self.screen.focus, self.clock)]
        text = (
            f"Not compared with the others, for want of amounts or groups that vary: {names(lost)}."
        )
        return [Finding(text)] * bool(lost)


class Surveying(Finder):
    """A step of the open exploration. It works on `data`, `numbers` and `categories`."""

    def __init__(self, survey: Survey) -> None:
        super().__init__(survey.facts)
        self.survey = survey

    @property
    def is_asked(self) -> bool:
        return self.topic in self.survey.topics

    @property
    def shows(self) -> Shown | None:
        """The output of its last cell that its first finding speaks of."""
        return None

    @property
    def has_the_chart(self) -> bool:
        """Whether its chart is the one for the report's first screen."""
        return self.survey.topics[:1] == [self.topic]

    def label_of(self, name: str) -> Source:
        """Code for the label of an axis, from code for its column's name."""
        return Source(f"AXES.get({name}, {name}[:24])" if self.survey.axes else f"{name}[:24]")

    def _conclude(self) -> Iterator[Action]:
        if not self.shows:
            yield from super()._conclude()
            return
        first, *others = (finding.text for finding in self.findings())
        if self.has_the_chart:  # the findings stand above it, in the summary
            yield caption(self.legend, of=self.shows, part="answer")
            yield from super()._conclude()
        else:
            yield caption("\n\n".join(filter(None, [first, bullets(others)])), of=self.shows)

    @property
    def legend(self) -> str:
        """What its chart is of."""
        return ""
