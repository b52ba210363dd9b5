"""A second look, in time or within a category, where the table plainly calls for one.

It only adds findings, so nothing that the plain search finds is lost.
"""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.outliers import controls
from nbpilot_server.analyses.outliers.columns import FEWEST_PEERS
from nbpilot_server.analyses.outliers.regular import FEWEST_DATES
from nbpilot_server.analyses.outliers.search import SearchStep
from nbpilot_server.analyses.outliers.timing import Clock
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Work, cell, say
from nbpilot_server.analyses.wording import names


class AlsoInTime(Clock):
    id = "also_in_time"
    is_essential = False

    def is_needed(self) -> bool:
        dates = self.search.time_series[:1]
        return any(self.facts.table.columns[name].distinct >= FEWEST_DATES for name in dates)

    def work(self) -> Iterator[Action]:
        search, series = self.search, self.search.time_series[1:]
        spellings = search.spellings_of(series)
        yield say("The table is a time series, so a value can also be unusual for its date.")
        yield from cell(
            "outliers/dated",
            "grouped" if series else "whole",
            spellings and "respelt",
            moments=search.moments,
            series=series,
            spellings=spellings,
        )
        yield from cell("outliers/clock", "dates", groups=Source("peers"))

    def follow_ups(self) -> list[Work]:
        return [self._follow, self._judge]

    def _judge(self) -> Iterator[Action]:
        yield from cell("outliers/again", "timed")


class AlsoInGroups(SearchStep):
    id = "also_in_groups"
    title = "Judge within the category that sets a number's level"
    why = "A value can be ordinary in the table, and far from all others of its kind."
    keeps = ("set_by",)
    is_essential = False

    def is_needed(self) -> bool:
        return bool(self.search.categories)

    def work(self) -> Iterator[Action]:
        categories = self.search.categories
        spellings = self.search.spellings_of(categories)
        yield from cell(
            "outliers/levels",
            spellings and "respelt",
            categories=categories,
            spellings=spellings,
            fewest=FEWEST_PEERS,
        )

    def follow_ups(self) -> list[Work]:
        return [self._judge]

    def acceptance(self) -> list[str]:
        return [controls.OF_CATEGORIES]

    def _judge(self) -> Iterator[Action]:
        if not (set_by := self.facts["set_by"]):
            yield say("No category sets the level of a number, so none is judged within groups.")
            return
        yield say(
            f"A category explains most of the spread of {names(set_by, 5)}. Each such column is",
            f"judged again within the groups that have {FEWEST_PEERS} values or more.",
        )
        yield from cell("outliers/again", "grouped")
