"""What all steps of a search for outliers share."""

from functools import cached_property

from nbpilot_protocols.specs import Outliers
from nbpilot_server import roles
from nbpilot_server.analyses import clock, transactions
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.outliers import columns
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.analyses.step import Step
from nbpilot_server.language import meanings

FEWEST_VALUES = 5
_MOST_CARRIED = 20
"""Further columns of a file that is too large to hold are not read again."""


class Search:
    def __init__(self, facts: Facts[Outliers]) -> None:
        self.facts, self.spec = facts, facts.spec
        spec, table = facts.spec, facts.loaded
        self.keys = [*spec.series, *filter(None, [spec.time]), *spec.time_parts]
        self.left_out = columns.left_out(spec, table)
        self.identifiers = [n for n, why in self.left_out.items() if why == columns.IDENTIFIER]
        carried = {*self.keys, *spec.columns, *[*self.identifiers, *table.columns][:_MOST_CARRIED]}
        self.selection = Selection(facts, [name for name in table.columns if name in carried])
        self.size = self.unused("rows")
        """The column of `periods` that counts the rows."""
        self.columns = spec.columns or [self.size]
        self.rows = Source("periods" if spec.interval else self.selection.variable)
        self.noun = spec.interval or "row"
        self.kind = "time" if spec.time else "group" if spec.series else "column"
        self.spellings = {n: s for n in spec.series if (s := roles.spellings(table.columns[n]))}
        times = [table.columns[name] for name in self.keys[len(spec.series) :]]
        self.clock = clock.clock(times[0], times[1:]) if times else None
        self.has_dates = bool(spec.interval or (self.clock and self.clock.is_dated))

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
        assert self.clock and self.spec.time
        if self.spec.interval and not self.clock.is_dated:
            return transactions.moments("table", self.facts.loaded.columns[self.spec.time])
        return self.clock.read


class SearchStep(Step):
    is_essential = True

    def __init__(self, search: Search) -> None:
        super().__init__(search.facts)
        self.search, self.spec = search, search.spec
