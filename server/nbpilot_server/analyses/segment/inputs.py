"""What the segments may rest on, and why each other column is left out."""

from functools import cached_property

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Segment
from nbpilot_server import naming, roles
from nbpilot_server.analyses import transactions
from nbpilot_server.table import Table, holds_numbers

FEWEST_ROWS = 20
_MOST_LEVELS = 50
_GROUPINGS = ("segment", "cluster")


class Inputs:
    def __init__(self, spec: Segment, table: Table) -> None:
        self.spec, self.table = spec, table
        self.is_summed = bool(spec.entity and (spec.time or spec.value or not spec.features))
        self.order = transactions.order(table) if self.is_summed else None
        summed = (spec.entity, spec.time, spec.value, spec.quantity, self.order)
        self.roles = list(dict.fromkeys(filter(None, summed)))

    @cached_property
    def left_out(self) -> dict[str, str]:
        """With the reason. Those that the spec itself leaves out are not among them."""
        reasons = {name: self._objection(self.table.columns[name]) for name in self._offered}
        return {name: reason for name, reason in reasons.items() if reason}

    @cached_property
    def columns(self) -> list[str]:
        return [name for name in self._offered if name not in self.left_out]

    @cached_property
    def sums(self) -> dict[str, str]:
        """For recency, frequency and value, a name that no column in use has."""
        spec, found = self.spec, {}
        wanted = {"recency_days": spec.time, "frequency": self.is_summed, "value": spec.value}
        for name in (name for name, is_wanted in wanted.items() if is_wanted):
            found[name] = free(name, [str(spec.entity), *self.columns])
        return found

    @cached_property
    def kinds(self) -> dict[str, str]:
        """The dtype that each is measured in."""
        return dict.fromkeys(self.sums.values(), "float") | {
            name: "float" if self._is_number(self.table.columns[name]) else "string"
            for name in self.columns
        }

    @property
    def numbers(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind == "float"]

    @property
    def categories(self) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind != "float"]

    @property
    def needed(self) -> list[str]:
        return list(dict.fromkeys([*self.roles, *self.columns]))

    @property
    def join_keys(self) -> list[str]:
        """Those of the look-ups, if a needed column comes from one."""
        if all(self.table.main.column(name) for name in self.needed):
            return []
        joins = [file.join for file in self.table.having("lookup") if file.join]
        return [key for j in joins if not j.through for key in (j.main_column, *j.also)]

    @cached_property
    def _clocks(self) -> list[str]:
        return roles.clocks(self.table)

    @property
    def _offered(self) -> list[str]:
        spec = self.spec
        if spec.features:
            return [name for name in spec.features if name != spec.entity]
        return [name for name in self.table.columns if name not in (*spec.exclude, *self.roles)]

    def _is_number(self, column: ColumnProfile) -> bool:
        """A handful of values are codes more often than amounts, unless they are to be averaged."""
        fewest = 3 if self.spec.entity else 5
        is_amount = (
            holds_numbers(column) and column.kind != "category" and column.distinct >= fewest
        )
        return is_amount or column.kind == "datetime"

    def _objection(self, column: ColumnProfile) -> str | None:
        rows, name, is_named = self.table.rows, column.name, bool(self.spec.features)
        is_key = naming.is_named_as_id(name) or naming.is_named_as_individual(name)
        is_key |= naming.is_bare_id(name)
        if column.distinct < 2:
            return "never varies"
        if naming.identifier_evidence(column, rows) and (
            is_key or not is_named or not holds_numbers(column)
        ):
            return "identifier"
        if column.kind == "text":
            return "free text"
        if is_named:
            return None
        if is_key and naming.is_label(column) and column.distinct >= naming.FEWEST_ENTITIES:
            return "identifier"
        if self.spec.value:
            return "not part of recency, frequency or value"
        if name.strip().casefold() in _GROUPINGS:
            return "an earlier grouping"
        if column.kind == "datetime" or name in self._clocks:
            return "date"
        if column.missing > rows / 2:
            return "mostly missing"
        if not self._is_number(column) and column.distinct > min(_MOST_LEVELS, rows / 3):
            return "too many labels"
        return None


def free(name: str, taken: list[str]) -> str:
    while name in taken:
        name += "_"
    return name
