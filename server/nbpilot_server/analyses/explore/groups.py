"""Sets the means or shares of groups side by side."""

from collections.abc import Iterator
from functools import cached_property
from statistics import median
from typing import Any

from nbpilot_protocols import markdown, units
from nbpilot_protocols.actions import Action
from nbpilot_server import roles
from nbpilot_server.analyses.explore.answer import Answer
from nbpilot_server.analyses.explore.finding import (
    Finding,
    group_label,
    is_year,
)
from nbpilot_server.analyses.explore.units import Repeats
from nbpilot_server.analyses.inference.figures import places_for
from nbpilot_server.analyses.presenting import axis_label, capital, rounded, share_format, table
from nbpilot_server.analyses.step import caption, cell, check, say, value
from nbpilot_server.analyses.wording import listing

_LISTED = 6
_MOST_UNBANDED = 24  # the hours of a day
_MOST_TESTED = 200
FEWEST_TESTED = 3
_SMALL_GROUP = 10


def varies(group: dict[str, float]) -> bool:
    return group["std"] > 1e-9 * abs(group["mean"])


class Groups(Answer):
    id, title, table = "groups", "Compare the groups", "groups"
    why = "A difference between groups means little without its size and its uncertainty."
    keeps = ("groups",)

    @property
    def statistic(self) -> str:
        return "mean" if self.yes is None else "share"

    @cached_property
    def repeats(self) -> Repeats:
        return Repeats(self.rows, self.question)

    @cached_property
    def known(self) -> list[dict[str, Any]]:
        """From the highest down. A very long table arrives cut."""
        return list(self.facts.frame("groups").values())

    @property
    def count(self) -> int:
        return int(self.facts["groups"]["shape"][0])

    @property
    def is_banded(self) -> bool:
        by = self.facts.table.columns[self.question.by]
        return roles.is_amount(by) and by.distinct > _MOST_UNBANDED

    @property
    def labels(self) -> str:
        return "x" if self.is_banded else self.x

    def work(self) -> Iterator[Action]:
        by = self.facts.table.columns[self.question.by]
        if self.is_banded:
            yield say(
                f"{markdown.code(by.name)} has many values, so it is cut at its fifths.",
                part="method",
            )
        yield from cell(
            "explore/groups",
            self.statistic,
            self.is_banded and "banded",
            self.repeats.unit and "clustered",
            self.repeats.unit and self.statistic == "share" and "clipped",
            "ordered" if by.kind == "number" else "ranked",
            x=self.x,
            y=self.y,
            statistic=self.statistic,
            shown=_MOST_UNBANDED,
            quantity=self.axis_label
            if self.yes is not None
            else axis_label(self.subject, self.axis_label),
            label=by.name[:28],
        )
        yield caption(
            f"Each point is the {self.quantity} for one {markdown.code(by.name)}, and its line is",
            "the 95% interval: the longer the line, the less sure the figure.",
            of="chart",
            part="answer",
        )
        yield from self.save("groups", [by.name])

    def further_work(self) -> Iterator[Action]:
        by = markdown.code(self.question.by)
        order = self._order if self.count <= min(_MOST_UNBANDED, len(self.known)) else range(10)
        rows = [
            [
                value(f"groups.index[{place}]", "code"),
                value(f'groups["rows"].iloc[{place}]'),
                figure,
                f"{low} to {high}" * (self.known[place]["low"] is not None),
            ]
            for place in order
            for figure, low, high in [self._figures(place)]
        ]
        which = f"each {by}" if len(rows) == self.count else f"the ten highest groups by {by}"
        headings = [by, "Rows", capital(self.statistic), "95% interval"]
        yield say(f"The {self.quantity} for {which}.\n\n{table(headings, rows)}", part="findings")

    def acceptance(self) -> list[str]:
        figure, parts = (
            f'groups["{self.statistic}"]',
            f"{self.y}.groupby({self.labels}, observed=True)",
        )
        return [
            check(
                f'groups["rows"].to_dict() == {parts}.size().to_dict()',
                "The size of each group matches a second count.",
            ),
            check(
                f'groups["rows"].sum() == len({self.rows.variable})',
                "The groups' sizes add up to the rows used.",
            ),
            check(
                f"np.allclose({figure}.sort_index(), {parts}.agg(math.fsum) / {parts}.size())",
                f"Each group's {self.statistic} matches a second computation.",
            ),
            check(f"{figure}.is_monotonic_decreasing", "The groups are ranked from the highest."),
            self.is_saved("groups"),
        ]

    def findings(self) -> Iterator[Finding]:
        lead = f"The {self.quantity} by {markdown.code(self.question.by)}, with 95% intervals,"
        if self.count <= _LISTED:
            text = f"{lead} is {listing(map(self._group, self._order))}."
        else:
            text = (
                f"{lead} runs from {self._group(0)} and {self._group(1)} down to "
                f"{self._group(-1)}, over {value('len(groups)')} groups."
            )
        trust = []
        if self.count > len(self.known) or any(g["rows"] < _SMALL_GROUP for g in self.known):
            smallest = value('groups["rows"].min()')
            trust.append(f"Small groups give rough figures, and the smallest here has {smallest}.")
        if not self.is_testable:
            why = "too many" if self._are_too_many else "too few, too small or too alike"
            trust.append(f"No test was made, as the groups are {why}.")
        yield Finding(text, 1, " ".join(trust))

    @property
    def _order(self) -> list[int]:
        """Numbers are told from the least up, and labels from the highest figure down."""
        labels = list(self.facts.frame("groups"))
        if self.is_banded:
            labels = [float(band[1:].partition(",")[0]) for band in labels]
        is_ordered = self.facts.loaded.columns[self.question.by].kind == "number"
        return sorted(range(self.count), key=labels.__getitem__ if is_ordered else None)

    def label(self, expression: str) -> str:
        return group_label(self.facts.loaded.columns[self.question.by], expression)

    @property
    def tested(self) -> list[dict[str, Any]]:
        return [group for group in self.known if group["rows"] >= FEWEST_TESTED]

    @property
    def is_testable(self) -> bool:
        if not self.has_run or self.count < 2 or self._are_too_many:
            return False
        if self.repeats.unit and sum(group["low"] is not None for group in self.known) < 2:
            return False
        if self.statistic == "share":
            return 0 < sum(group["hits"] for group in self.known) < self.rows.size
        medians = {group["median"] for group in self.tested}
        return len(self.tested) > 1 and (len(medians) > 1 or any(map(varies, self.tested)))

    @property
    def _are_too_many(self) -> bool:
        return self.count > min(_MOST_TESTED, len(self.known))

    def _figures(self, place: int) -> list[str]:
        """A group's figure and the ends of its interval."""
        row, keys = f"groups.iloc[{place}]", (self.statistic, "low", "high")
        if self.yes is not None:
            form = share_format(self.known[place]["share"])
            return [value(f'{row}["{key}"]', form) for key in keys]
        margins = [
            (g["high"] - g["low"]) / 2 for g in self.known if g["low"] is not None and varies(g)
        ]
        unit = units.unit_of(self.subject)
        if not margins or is_year(self.subject):
            return [self.figure(f'{row}["{key}"]') for key in keys]
        return [
            rounded(f'{row}["{key}"]', max(places_for(median(margins)), 0), unit) for key in keys
        ]

    def _group(self, place: int) -> str:
        figure, low, high = self._figures(place)
        text = f"**{figure}** for {self.label(f'groups.index[{place}]')}"
        if place < 0 and self.count > len(self.known):
            return text
        if self.known[place]["low"] is None:
            return f"{text} (one {'unit' if self.repeats.unit else 'row'})"
        return f"{text} ({low} to {high})"
