"""The steps that work out a query's figures."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols.actions import Action
from nbpilot_protocols.markdown import code
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.query import expressions, sql
from nbpilot_server.analyses.query.expressions import column_of
from nbpilot_server.analyses.query.layout import Derived, Layout
from nbpilot_server.analyses.render import Source, literal, render
from nbpilot_server.analyses.step import Step, cell, check, say, warn


class QueryStep(Step):
    is_essential = True
    part = "notebook"

    def __init__(self, facts: Facts[Any], layout: Layout) -> None:
        super().__init__(facts)
        self.layout, self.spec = layout, layout.spec


class Aggregate(QueryStep):
    id = "aggregate"
    title = "Work out the figures"
    why = "They are computed in pandas, and must match a second computation in SQL."

    def is_needed(self) -> bool:
        return self.layout.pool != self.layout.source

    def work(self) -> Iterator[Action]:
        layout, groups = self.layout, self.layout.keys.values()
        if any(group.bands for group in groups):
            yield from cell("query/bands")
        named = any(group.part in ("weekday", "month") for group in groups) and "calendar"
        if not layout.figures:
            yield from cell(
                "query/measure", named, "keyed", rows=layout.source, inputs=self._made_keys
            )
            return
        aggregation = expressions.Aggregation(layout)
        yield from cell(
            "query/measure",
            named,
            not aggregation.is_direct and "prepared",
            "grouped" if groups else "whole",
            inputs=aggregation.inputs,
            rows=layout.source if aggregation.is_direct else Source("rows"),
            keys=one_or_all(list(layout.keys)),
            statistics=aggregation.statistics,
        )
        if self.facts.run.options.duckdb:
            yield say(
                "The figures are worked out in pandas, and checked against a second computation in",
                "SQL.",
                part="method",
            )
        else:
            yield from warn("DuckDB cannot be loaded, so the figures were not checked in SQL.")

    def acceptance(self) -> list[str]:
        layout = self.layout
        if not layout.figures:
            same = f"figures.equals({layout.source}.assign(**{literal(self._made_keys)}))"
            return [check(same, "The rows gained their groups, and are otherwise unchanged.")]
        if self.facts.run.options.duckdb:
            sentence = "The figures were worked out twice, in pandas and in SQL, and agree."
            return [check(sql.measured_agrees(layout), sentence)]
        complete = f"list(measured.columns) == {literal([*layout.keys, *layout.bases])}"
        return [check(complete, "The result has a column for each group and figure asked for.")]

    @property
    def _made_keys(self) -> dict[str, Source]:
        return {key: expressions.key(self.layout, g) for key, g in self.layout.made_keys.items()}


class Derive(QueryStep):
    id = "derive"
    title = "Relate the figures"
    why = "A ratio, a share or a growth is only right against the right whole or period."

    def is_needed(self) -> bool:
        return bool(self.layout.derived or self.layout.fills)

    def work(self) -> Iterator[Action]:
        layout = self.layout
        statements = [self._derivation(name, each) for name, each in layout.derived.items()]
        if layout.fills:
            filling = render(
                "query/fill",
                layout.series and "series",
                time=layout.time,
                series=layout.series,
                zeros=layout.zeros,
                keys=one_or_all(list(layout.keys)),
            )
            statements.insert(0, filling)
        yield from cell(
            "query/figures",
            not layout.fills and "copied",
            statements=Source("\n\n".join(statements)),
        )

    def acceptance(self) -> list[str]:
        layout = self.layout
        unchanged = "Working out further figures left those from the rows unchanged."
        criteria = [check("figures[measured.columns].equals(measured)", unchanged)]
        if layout.fills:
            times, zeros = column_of("figures", layout.time or ""), literal(layout.zeros)
            series = f"len(measured[{literal(layout.series)}].drop_duplicates())"
            periods = f"(({times}.max() - {times}.min()).n + 1)"
            criteria = [
                check("len(figures.merge(measured)) == len(measured)", unchanged),
                check(
                    f"{times}.count() == {periods}" + f" * {series}" * bool(layout.series),
                    "There are as many figures as periods from the first to the last"
                    f"{', for each series' * bool(layout.series)}.",
                ),
                check(
                    f"figures[{zeros}].ne(0).sum().equals(measured[{zeros}].ne(0).sum())",
                    "Periods without rows were added with counts and totals of zero.",
                ),
            ]
        if self.facts.run.options.duckdb:
            criteria += [
                check(
                    sql.derived_agrees(layout, name, each),
                    f"The column {code(name)} matches a second computation in SQL.",
                )
                for name, each in layout.derived.items()
            ]
        return criteria

    def _derivation(self, name: str, derived: Derived) -> Source:
        layout = self.layout
        return render(
            "query/derive",
            derived.how in ("change", "growth") and "before",
            "share_within" if derived.how == "share" and layout.within else derived.how,
            name=name,
            of=derived.of,
            divisor=derived.divisor,
            lag=derived.lag,
            time=layout.time,
            keys=list(layout.keys),
            within=one_or_all(layout.within),
            series=Source(grouped("dated", layout.series)),
        )


def one_or_all(items: list[Any]) -> Any:
    return items[0] if len(items) == 1 else items


def grouped(frame: str, keys: list[Any]) -> str:
    grouping = f".groupby({literal(one_or_all(keys))}, dropna=False, observed=True)"
    return frame + grouping * bool(keys)
