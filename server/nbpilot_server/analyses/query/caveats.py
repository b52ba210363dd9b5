"""What weakens a query's answer: a cell that measures it, and the warnings that follow."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols.actions import Action
from nbpilot_protocols.markdown import code
from nbpilot_protocols.specs import Group, Measure
from nbpilot_server.analyses.inference.figures import places_for
from nbpilot_server.analyses.presenting import rounded
from nbpilot_server.analyses.query import expressions
from nbpilot_server.analyses.query.figures import is_proportion, number_format, unit_of
from nbpilot_server.analyses.query.quoting import quoted_rows
from nbpilot_server.analyses.query.steps import QueryStep
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, value
from nbpilot_server.analyses.wording import count

FEW_ROWS = 10
_UNITS = {"hour": "min", "day": "h"}
_PARTIAL, _INTERVAL = "partly covered", "95% interval"


class Caveats(QueryStep):
    id = "caveats"
    title = "Look for what weakens the answer"
    why = "A period that has only begun, a zero and chance can each make a right figure mislead."
    keeps = ("caveats",)
    is_essential = False

    def is_needed(self) -> bool:
        return bool(self.layout.table.rows and self._entries())

    def work(self) -> Iterator[Action]:
        layout, entries, group = self.layout, self._entries(), self._period
        start, stop = layout.window(group.column) if group else (None, None)
        is_mean = _INTERVAL in entries and not self.spec.measures[0].show
        yield from cell(
            "query/caveats",
            _INTERVAL in entries and "interval",
            is_mean and "mean",
            group and "periods",
            start and "start",
            stop and "stop",
            values=is_mean and expressions.values_of(layout, self.spec.measures[0]),
            caveats={name: Source(entry) for name, entry in entries.items()},
            dates=group and expressions.local_time(layout, group.column, layout.selection.source),
            unit=group and _UNITS.get(group.period or "", "D"),
            time=layout.time,
            start=str(start),
            stop=str(stop),
        )

    def acceptance(self) -> list[str]:
        return []

    def warnings(self) -> list[str]:
        if not self.layout.table.rows:
            return []
        return [*self._left_out(), *self._partial(), *self._absent(), *self._few_rows()]

    def interval(self) -> str:
        if None in (ends := self._found.get(_INTERVAL, [None])):
            return ""
        layout, measure = self.layout, self.spec.measures[0]
        low, high = (
            value(end, number_format(layout, layout.figures[0], ends[at], ends))
            if is_proportion(layout, measure) or ends[0] == ends[1]
            else rounded(end, max(places_for((ends[1] - ends[0]) / 2), 0), unit_of(layout, measure))
            for at in (0, 1)
            for end in [f"caveats[{literal(_INTERVAL)}][{at}]"]
        )
        return f"If these rows are a random sample of more, the 95% interval is {low} to {high}."

    def rows_used(self) -> str:
        """An expression for the rows that pass the filter, less any that no measure can use."""
        layout, spec, rows = self.layout, self.spec, self.layout.source
        usable = [self._usable(measure) for measure in spec.measures]
        if spec.sort and spec.limit and layout.may_miss(spec.sort):
            usable = [f"{expressions.column_of(rows, spec.sort)}.notna()"]
        return f"int(({' | '.join(usable)}).sum())" if usable and all(usable) else f"len({rows})"

    def _usable(self, measure: Measure) -> str:
        layout = self.layout
        needed = list(filter(layout.may_miss, layout.inputs(measure) + layout.tested(measure)))
        tests = [f"{layout.source}[{literal(needed)}].notna().all(axis=1)"] * bool(needed)
        if measure.combine and measure.combine.op == "/":
            tests.append(f"{expressions.number(layout, measure.combine.column)}.ne(0)")
        return "" if measure.per else " & ".join(tests)

    @property
    def _found(self) -> dict[str, Any]:
        return dict(self.facts.kept.get("caveats", {}))

    @property
    def has_partial_periods(self) -> bool:
        return bool(self.has_run and self._found.get(_PARTIAL))

    def _entries(self) -> dict[str, str]:
        layout, entries = self.layout, {}
        for name in self._divisors:
            entries[f"zero {name}"] = f"int({expressions.number(layout, name)}.eq(0).sum())"
        if self._period:
            entries[_PARTIAL] = "sorted(partial)"
        if interval := self._interval:
            entries[_INTERVAL] = f"[float(end) for end in {interval}]"
        return entries

    @property
    def _divisors(self) -> list[str]:
        operands = [base.statistic.combine for base in self.layout.bases.values()]
        return list(dict.fromkeys(each.column for each in operands if each and each.op == "/"))

    @property
    def _period(self) -> Group | None:
        group = self.layout.keys.get(self.layout.time or "")
        has_dates = group and group.period and self.layout.table.columns[group.column].distinct
        return group if has_dates else None

    @property
    def _interval(self) -> str:
        """For one plain mean or share."""
        layout, measures = self.layout, self.spec.measures
        if len(measures) != 1 or layout.keys or (measure := measures[0]).per or measure.weight:
            return ""
        if measure.show == "share" and measure.aggregate == "count":
            part, whole = layout.figures[0].beside
            counts = ", ".join(f"answer.at[0, {literal(name)}]" for name in (part, whole))
            is_defined = quoted_rows(self.facts, layout, "first")[0].values[whole] > 0
            return f'stats.binomtest({counts}).proportion_ci(method="wilson")' if is_defined else ""
        if measure.aggregate != "mean" or is_proportion(layout, measure):
            return ""
        return "values.mean() + values.sem() * stats.t.ppf([0.025, 0.975], len(values) - 1)"

    def _rows(self, name: str) -> str:
        return f"{value(f'caveats[{literal(name)}]')} row{'s' * (self._found[name] != 1)}"

    def _left_out(self) -> Iterator[str]:
        for name in self._divisors:
            if self._found.get(f"zero {name}"):
                rows = self._rows(f"zero {name}")
                yield f"{code(name)} is zero in {rows}, left out as nothing can be divided by it."

    def _partial(self) -> Iterator[str]:
        if periods := self._found.get(_PARTIAL):
            verb, own = ("is", "its") if len(periods) == 1 else ("are", "their")
            yield (
                f"{value(f'caveats[{literal(_PARTIAL)}]')} {verb} only partly covered by the data "
                f"or the filter, so {own} figures do not compare with a whole period's."
            )

    def _absent(self) -> Iterator[str]:
        """Whoever asks for the lowest counts may be after the groups that have no rows at all."""
        layout, spec = self.layout, self.spec
        lows = [m for m in spec.measures if any(each.op in ("<", "<=", "==") for each in m.having)]
        lows += spec.measures[:1] if spec.order == "ascending" else []
        if not any(
            each.aggregate in ("count", "distinct", "sum") and not each.per for each in lows
        ):
            return
        filtered = [each.column for each in spec.where]
        for name in layout.inner:
            if name not in layout.made_keys and name not in filtered:
                before, after = (table.columns[name] for table in (layout.loaded, layout.table))
                if after.distinct < before.distinct:
                    yield f"Values of {code(name)} that the filter leaves no row of are not listed."

    def _few_rows(self) -> Iterator[str]:
        layout, end = self.layout, "lowest" if self.spec.order == "ascending" else "highest"
        if layout.support is None or self.facts["sizes"]["all"] == 1:
            return
        for row in quoted_rows(self.facts, layout, end)[:1]:
            if (rows := int(row.values[layout.support])) < FEW_ROWS:
                name = row.label(list(layout.keys))
                yield f"The {end} figure, that of {name}, rests on only {count(rows, 'row')}."
