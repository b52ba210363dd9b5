"""Finds the units that a before-and-after design follows over time."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols.actions import Action
from nbpilot_protocols.specs import Effect
from nbpilot_server import naming
from nbpilot_server.analyses.effect import periods
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import candidates
from nbpilot_server.analyses.inference.sample import MOST_LEVELS, Sample
from nbpilot_server.analyses.inference.units import Units
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Step, cell, check
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, holds_numbers

_MOST_KEYS = 8
_ONE_ROW = 1.05
_REVISITED = 1.5


def unnamed_keys(spec: Effect, table: Table) -> list[str]:
    """Columns that, whatever their names, might tell the rows of one period apart."""
    if not spec.period:
        return []
    used, times = (spec.outcome, spec.treatment, spec.period), table.columns[spec.period].distinct
    named = candidates.units(table, used)
    found = [
        column
        for name, column in table.columns.items()
        if name not in (*used, *named, spec.cluster) and naming.is_label(column)
        if column.distinct * _REVISITED <= table.rows <= column.distinct * times * _ONE_ROW
    ]
    found.sort(key=lambda column: (not _is_named(column.name), holds_numbers(column)))
    return [column.name for column in found[:_MOST_KEYS]]


class Panel(Step):
    """Leaves each row's place among the `periods` in `time`."""

    id = "panel"
    title = "Put the periods in order, and look for units"
    why = "A unit that is seen before and after is its own best comparison."
    keeps = ("panels",)
    is_essential = True
    part = "notebook"

    def __init__(self, facts: Facts[Effect], sample: Sample) -> None:
        super().__init__(facts)
        spec, self.sample = facts.spec, sample
        named = candidates.units(facts.loaded, [spec.outcome, spec.treatment, spec.period or ""])
        self.named = [
            name
            for name in dict.fromkeys([*filter(None, [spec.cluster]), *named])
            if name in sample.selection.columns
        ]
        self.suspects = [*self.named, *unnamed_keys(spec, facts.loaded)]

    def work(self) -> Iterator[Action]:
        spec, rows = self.facts.spec, self.sample.selection.variable
        order = f"pd.Index(data[{literal(spec.period)}].unique()).sort_values()"
        if not periods.has_order(self.facts.loaded.columns[spec.period]):
            order = f"pd.Index({literal(self.labels)})"
        yield from cell(
            "effect/periods",
            self.suspects and "suspects",
            periods=Source(order),
            period=spec.period,
            suspects=Source(f"{rows}.loc[data.index, {literal(self.suspects)}]"),
        )

    def acceptance(self) -> list[str]:
        period = self.facts.spec.period
        checks = [
            check(
                f"time.min() == 0 and (periods[time] == data[{literal(period)}]).all()",
                f"Each row is placed in its own period of {names([period])}.",
            )
        ]
        if periods.has_order(self.facts.loaded.columns[period]):
            checks.append(
                check("periods.is_monotonic_increasing", "The periods are in rising order.")
            )
        return checks

    @property
    def labels(self) -> list[Any]:
        """Of periods that are text, in order."""
        spec = self.facts.spec
        if not (seen := self.sample.levels(spec.period)):
            raise Unanswerable(f"{spec.period!r} has over {MOST_LEVELS} labels. Give it as dates.")
        order = periods.ordered(self.facts.loaded.columns[spec.period], spec.after)
        return [label for label in order if seen.get(label)]

    @property
    def traits(self) -> dict[str, dict[str, Any]]:
        return self.facts.frame("panels") if self.suspects else {}

    @property
    def followed(self) -> list[str]:
        """The units that are seen in several periods, and are treated as a whole in each."""
        return [name for name, row in self.traits.items() if self._is_followed(name, row)]

    @property
    def key(self) -> str | None:
        """The finest of them."""
        return max(self.followed, key=lambda name: self.traits[name]["units"], default=None)

    @property
    def switches(self) -> bool:
        return bool(self.key and self.traits[self.key]["switches on"])

    def _is_followed(self, name: str, row: dict[str, Any]) -> bool:
        if row["mixed periods"] or row["periods each"] <= 1:
            return False
        if name == self.facts.spec.cluster or _is_named(name):
            return True
        is_code = name in self.named and not holds_numbers(self.facts.loaded.columns[name])
        is_key = is_code or row["rows a period"] <= _ONE_ROW
        # A measurement with many values also has one row a period, but seldom comes back.
        is_regular = row["periods each"] > self.sample.distinct(self.facts.spec.period) / 2
        is_steady = is_regular or not row["switches off"]
        return bool(is_key and is_steady and row["periods each"] >= _REVISITED)


class PanelUnits(Units):
    """Whatever is followed over time is clustered by, as its periods are never independent."""

    def __init__(self, facts: Facts[Effect], sample: Sample, panel: Panel) -> None:
        super().__init__(facts, sample, facts.spec.outcome, [facts.spec.treatment])
        self.followed = [name for name in panel.followed if panel.traits[name]["units"] > 2]
        if self.followed and not (self.named or facts.spec.independent):
            self.suspects = self.followed

    def _matters(self, name: str) -> bool:
        return name in self.followed or super()._matters(name)


def _is_named(name: str) -> bool:
    return candidates.is_a_setting(name) or candidates.is_one_of_a_kind(name)
