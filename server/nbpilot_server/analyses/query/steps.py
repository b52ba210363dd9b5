"""The steps that work a query's answer out, and save it."""

import re
from collections.abc import Iterator
from typing import Any

from nbpilot_protocols.actions import Action
from nbpilot_protocols.markdown import code
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.query import expressions, sql
from nbpilot_server.analyses.query.describe import having_words
from nbpilot_server.analyses.query.expressions import column_of
from nbpilot_server.analyses.query.layout import Derived, Layout
from nbpilot_server.analyses.render import Source, lines, literal, render
from nbpilot_server.analyses.step import Step, cell, say, warn
from nbpilot_server.analyses.wording import listing
from nbpilot_server.table import holds_numbers, labels

_FORMULA = re.compile(r"(?s)\s*([=@].|[+-].*[(|!])")


class QueryStep(Step):
    is_essential = True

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
            keys, shown = self._made_keys, Source("figures.head()")
            yield from cell(
                "query/measure", named, "keyed", rows=layout.source, inputs=keys, shown=shown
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
            shown=Source("measured.head()" if groups else "measured"),
        )
        if not self.facts.run.options.duckdb:
            yield from warn("DuckDB cannot be loaded, so the figures were not checked in SQL.")

    def acceptance(self) -> list[str]:
        layout = self.layout
        if not layout.figures:
            return [f"figures.equals({layout.source}.assign(**{literal(self._made_keys)}))"]
        if self.facts.run.options.duckdb:
            return [sql.measured_agrees(layout)]
        return [f"list(measured.columns) == {literal([*layout.keys, *layout.bases])}"]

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
            "query/figures", not layout.fills and "copied", statements=lines(statements)
        )

    def acceptance(self) -> list[str]:
        layout = self.layout
        criteria = ["figures[measured.columns].equals(measured)"]
        if layout.fills:
            times, zeros = column_of("figures", layout.time or ""), literal(layout.zeros)
            series = f"len(measured[{literal(layout.series)}].drop_duplicates())"
            periods = f"(({times}.max() - {times}.min()).n + 1)"
            criteria = [
                "len(figures.merge(measured)) == len(measured)",
                f"{times}.count() == {periods}" + f" * {series}" * bool(layout.series),
                f"figures[{zeros}].ne(0).sum().equals(measured[{zeros}].ne(0).sum())",
            ]
        if self.facts.run.options.duckdb:
            criteria += [sql.derived_agrees(layout, *each) for each in layout.derived.items()]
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
            series=Source(_grouped("dated", layout.series)),
        )


class Answer(QueryStep):
    id = "answer"
    title = "Pick out the answer"
    why = "A threshold, an order and a limit each decide what is reported."
    keeps = ("sizes",)

    def work(self) -> Iterator[Action]:
        layout, spec = self.layout, self.spec
        ranks, test = self._ranks, self._test("rounded({})")
        compared = [each.name for each in layout.figures if each.measure.having]
        compared += [layout.ranked_by or ""] * ranks
        score = self._exact("ranked", layout.ranked_by or "", "rounded({})")
        figures = list(dict.fromkeys(each.name for each in layout.figures))
        are_zero = set(figures) <= set(layout.zeros) and not test
        is_whole = layout.columns == self._pooled_columns
        yield from cell(
            "query/answer",
            not all(map(layout.is_exact, compared)) and "rounded",
            test and "having",
            ranks and "limit",
            not is_whole and "narrowed",
            spec.across and "cross",
            pool=layout.pool,
            test=Source(test),
            passing=passing(layout),
            known=one_or_all(layout.needed_to_rank),
            score=Source(_grouped(score, [column_of("ranked", key) for key in layout.within])),
            ascending=spec.order == "ascending",
            answer=Source(self._picked + self._sorting),
            columns=layout.columns,
            keys=list(layout.keys),
            figures=one_or_all(figures),
            arguments=Source("fill_value=0" * are_zero),
            sizes=self._sizes,
            shown=Source(self._shown),
        )

    def acceptance(self) -> list[str]:
        layout, spec, pool = self.layout, self.spec, self.layout.pool
        criteria = [
            f"answer.equals({pool}.loc[answer.index, {literal(layout.columns)}])",
            f"sorted(answer.index) == sorted({self._expected})",
        ]
        if spec.order and layout.ranked_by is not None:
            way = "increasing" if spec.order == "ascending" else "decreasing"
            parts = column_of(_grouped("answer", layout.within), layout.ranked_by)
            test = f".dropna().is_monotonic_{way}"
            criteria.append(
                f"all(part{test} for _, part in {parts})" if layout.within else parts + test
            )
        elif self._is_in_key_order and layout.keys:
            criteria.append(f"answer.equals(answer.sort_values({literal(list(layout.keys))}))")
        if spec.across:
            name = "" if len({each.name for each in layout.figures}) > 1 else layout.ranked_by
            cells = f"cross_table.stack().reset_index({f'name={literal(name)}' * bool(name)})"
            criteria.append(f"len(answer.merge({cells})) == len(answer)")
        return criteria

    @property
    def _shown(self) -> str:
        keys = list(self.layout.keys) if self.layout.figures else []
        table = f"answer.set_index({literal(one_or_all(keys))})" if keys else "answer"
        return "cross_table" if self.spec.across else table

    @property
    def _sizes(self) -> dict[str, Source]:
        layout = self.layout
        sizes = {"all": f"len({layout.pool})", "answer": "len(answer)"}
        if passing(layout) != layout.pool:
            sizes["passing"] = "len(passing)"
        if self.spec.across:
            sizes["cross"] = "cross_table.shape"
        elif layout.is_timeline and layout.series:
            sizes["series"] = f"len(answer[{literal(layout.series)}].drop_duplicates())"
        drawn = [each.name for each in layout.figures if not layout.is_date(each.name)]
        if drawn and layout.keys:
            sizes["largest"] = (
                f"answer[{literal(list(dict.fromkeys(drawn)))}].abs().max().to_dict()"
            )
        return {name: Source(size) for name, size in sizes.items()}

    @property
    def _ranks(self) -> bool:
        return bool(self.spec.limit and self.layout.ranked_by is not None)

    @property
    def _pooled_columns(self) -> list[str]:
        layout = self.layout
        if layout.figures:
            return [*layout.keys, *layout.bases, *layout.derived]
        return [] if layout.selection.reads_whole else [*layout.loaded.columns, *layout.made_keys]

    @property
    def _picked(self) -> str:
        limit = self.spec.limit
        if self._ranks:
            return f"ranked[place <= {limit}]"
        return passing(self.layout) + f".head({limit})" * bool(limit)

    @property
    def _is_in_key_order(self) -> bool:
        layout = self.layout
        return bool(self.spec.across or any(map(layout.has_own_order, layout.inner)))

    @property
    def _sorting(self) -> str:
        """Grouping has left the groups in the order of their keys."""
        layout, order = self.layout, self.spec.order
        if not (order or (layout.inner and not self._is_in_key_order)):
            return ""
        columns = [*layout.within, layout.ranked_by or ""]
        ascending = [*(True for _ in layout.within), order == "ascending"]
        by, way = literal(one_or_all(columns)), literal(one_or_all(ascending))
        return f'.sort_values({by}, ascending={way}, kind="stable")'

    @property
    def _expected(self) -> str:
        """The index of the answer, found without the cell's variables or its way of ranking."""
        layout, spec, pool = self.layout, self.spec, self.layout.pool
        rounding = '{}.map("{{:.12g}}".format).astype(float)'
        rows = f"{pool}[{test}]" if (test := self._test(rounding)) else pool
        if not self._ranks:
            return f"{rows}.index" + f"[:{spec.limit}]" * bool(spec.limit)
        name = layout.ranked_by or ""
        score = self._exact(
            f"{rows}.dropna(subset={literal(layout.needed_to_rank)})", name, rounding
        )
        score += ".rank()" * (not layout.figures and not holds_numbers(layout.loaded.columns[name]))
        scores = score + f".groupby({_grouped(pool, layout.within)}.ngroup())" * bool(layout.within)
        end = "nsmallest" if spec.order == "ascending" else "nlargest"
        index = f'{scores}.{end}({spec.limit}, keep="all").index'
        return index + ".get_level_values(-1)" * bool(layout.within)

    def _exact(self, frame: str, name: str, rounding: str) -> str:
        values = column_of(frame, name)
        return values if self.layout.is_exact(name) else rounding.format(values)

    def _test(self, rounding: str) -> str:
        tests = []
        for figure in self.layout.figures:
            values = self._exact(self.layout.pool, figure.name, rounding)
            for each in figure.measure.having:
                bound = int(each.value) if each.value.is_integer() else each.value
                tests.append(f"{values} {each.op} {literal(bound)}")
                tests += [f"{values}.notna()"] * (each.op == "!=")
        return tests[0] if len(tests) == 1 else " & ".join(f"({test})" for test in tests)


class Save(QueryStep):
    id = "save"
    title = "Save the answer"
    why = "A notebook shows the start of a long result, and a spreadsheet needs all of it."

    @property
    def tables(self) -> dict[str, str]:
        names = ["answer", *["cross_table"] * bool(self.spec.across)]
        suffix = self.facts.place.suffix
        return {f"{name}{suffix}": f"results/{name}{suffix}.csv" for name in names}

    def work(self) -> Iterator[Action]:
        paths = list(self.tables.values())
        guarded = self._is_guarded
        yield from cell(
            "query/save",
            guarded and "guarded",
            self.spec.across and "cross",
            texts=self._texts,
            saved=Source("saved.rename(columns=as_text)" if guarded else "answer"),
            path=paths[0],
            cross=Source("cross_table" + ".rename(index=as_text, columns=as_text)" * guarded),
            cross_path=paths[-1],
        )
        yield say(f"The whole answer is saved in {listing(map(code, paths))}.")

    def acceptance(self) -> list[str]:
        unguarded = """.replace("'", "")""" * self._is_guarded
        written = ["answer.to_csv(index=False)", "cross_table.to_csv()"]
        return [
            f"Path({literal(path)}).read_bytes().decode(){unguarded} == {text}{unguarded}"
            for path, text in zip(self.tables.values(), written, strict=False)
        ]

    @property
    def _texts(self) -> list[str]:
        """The answer's columns that may hold a formula, as far as the profile can tell."""
        layout = self.layout
        names = [*layout.keys] if layout.figures else layout.columns
        columns = [layout.loaded.columns[name] for name in names if name not in layout.made_keys]
        return [
            column.name
            for column in columns
            if column.dtype == "str"
            and (
                layout.selection.reads_whole
                or len(labels(column)) < column.distinct
                or any(_FORMULA.match(label) for label in labels(column))
            )
        ]

    @property
    def _is_guarded(self) -> bool:
        return bool(self._texts) or any(map(_FORMULA.match, self.layout.columns))


def passing(layout: Layout) -> Source:
    """The variable with the groups that pass the thresholds."""
    return Source("passing") if having_words(layout.spec) else layout.pool


def one_or_all(items: list[Any]) -> Any:
    return items[0] if len(items) == 1 else items


def _grouped(frame: str, keys: list[Any]) -> str:
    return f"{frame}.groupby({literal(one_or_all(keys))}, dropna=False)" if keys else frame
