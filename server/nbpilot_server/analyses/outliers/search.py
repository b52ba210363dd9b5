"""What all steps of a search for outliers share."""

from collections.abc import Collection
from functools import cached_property

from nbpilot_protocols.actions import Part
from nbpilot_protocols.specs import Outliers
from nbpilot_server import roles
from nbpilot_server.analyses import clock, transactions
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.omissions import APART, PARTLY, Need
from nbpilot_server.analyses.outliers import columns
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.analyses.step import Step
from nbpilot_server.language import meanings

FEWEST_VALUES = 5
UNJUDGED = "not judged"
_MOST_CATEGORIES = 12
_MOST_CARRIED = 20
"""Further columns of a file that is too large to hold are not read again."""


class Search:
    def __init__(self, facts: Facts[Outliers]) -> None:
        self.facts, self.spec = facts, facts.spec
        spec, table = facts.spec, facts.loaded
        self.keys = [*spec.series, *filter(None, [spec.time]), *spec.time_parts]
        self.left_out = columns.left_out(spec, table)
        self.identifiers = [n for n, why in self.left_out.items() if why == columns.IDENTIFIER]
        self.time_series = spec.time_series or []
        is_plain = not (spec.time or spec.series or self.time_series)
        self.categories = columns.categories(spec, table)[:_MOST_CATEGORIES] if is_plain else []
        """Those that are tried as groups, though the spec does not name them."""
        carried = {*self.keys, *spec.columns, *self.time_series, *self.categories}
        carried |= {*[*self.identifiers, *table.columns][:_MOST_CARRIED]}
        self.selection = Selection(
            facts, [name for name in table.columns if name in carried], needs=self._needs()
        )
        self.size = self.unused("rows")
        """The column of `periods` that counts the rows."""
        self.columns = spec.columns or [self.size]
        self.rows = Source("periods" if spec.interval else self.selection.variable)
        self.noun = spec.interval or "row"
        self.kind = "time" if spec.time else "group" if spec.series else "column"
        self.spellings = self.spellings_of(spec.series)
        times = [table.columns[n] for n in self.keys[len(spec.series) :] or self.time_series[:1]]
        self.clock = clock.clock(times[0], times[1:]) if times else None
        self.has_dates = bool(spec.interval or (self.clock and self.clock.is_dated))

    def _needs(self) -> list[Need]:
        spec = self.spec
        times, series = self.keys[len(spec.series) :], Need(spec.series, APART)
        if len(spec.columns) < 2:
            return [Need([*times, *spec.columns]), series]
        if spec.interval:
            return [Need(times), Need(spec.columns, PARTLY, is_vital=False), series]
        return [Need(times), Need(spec.columns, UNJUDGED, one_will_do=True), series]

    def spellings_of(self, names: list[str]) -> dict[str, dict[str, str]]:
        return {n: s for n in names if (s := roles.spellings(self.facts.loaded.columns[n]))}

    def second_look(self, kinds: Collection[str]) -> str:
        """The part of a template for the findings of `context`, if there are any."""
        parts = {"time": "also_timed", "group": "also_grouped"}
        return next((parts[kind] for kind in parts if kind in kinds and kind != self.kind), "")

    def unused(self, name: str) -> str:
        """A name for a column of ours. The user's own columns keep theirs."""
        return self.unused(f"outlier_{name}") if name in self.facts.loaded.columns else name

    @cached_property
    def aggregates(self) -> dict[str, str]:
        profiles = [self.facts.loaded.columns[name] for name in self.spec.columns]
        return {
            each.name: self.spec.aggregate
            or (
                "mean" if meanings.adds_up(each) is False or meanings.is_stock(each.name) else "sum"
            )
            for each in profiles
        }

    @property
    def moments(self) -> Source:
        """The times of the rows of `table`."""
        assert self.clock
        if self.spec.time and self.spec.interval and not self.clock.is_dated:
            return transactions.moments("table", self.facts.loaded.columns[self.spec.time])
        return (self.spec.interval == "hour" and self.clock.hours) or self.clock.read


class SearchStep(Step):
    is_essential = True
    part: Part | None = "method"

    def __init__(self, search: Search) -> None:
        super().__init__(search.facts)
        self.search, self.spec = search, search.spec
