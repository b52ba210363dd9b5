"""Picks the answer out of the figures, or the rows: thresholds, limit and order."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_protocols.markdown import code
from nbpilot_server.analyses.query.describe import end_word
from nbpilot_server.analyses.query.expressions import column_of
from nbpilot_server.analyses.query.quoting import name_column
from nbpilot_server.analyses.query.steps import QueryStep, grouped, one_or_all
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import caption, cell, check
from nbpilot_server.table import holds_numbers

_MOST_SHOWN = 6


class Answer(QueryStep):
    id = "answer"
    title = "Pick out the answer"
    why = "A threshold, an order and a limit each decide what is reported."

    def work(self) -> Iterator[Action]:
        layout, spec = self.layout, self.spec
        ranks, test = self._ranks, self._test("rounded({})")
        compared = [each.name for each in layout.figures if each.measure.having]
        compared += [layout.ranked_by or ""] * ranks
        score = self._exact("ranked", layout.ranked_by or "", "rounded({})")
        are_zero = set(layout.shown) <= set(layout.zeros) and not test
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
            passing=layout.passing,
            known=one_or_all(layout.needed_to_rank),
            score=Source(grouped(score, [column_of("ranked", key) for key in layout.within])),
            ascending=spec.order == "ascending",
            answer=Source(self._picked + self._sorting),
            columns=layout.columns,
            keys=list(layout.keys),
            figures=one_or_all(layout.shown),
            arguments=Source("fill_value=0" * are_zero),
            shown=Source(self._shown),
        )
        if not layout.figures and layout.table.rows:
            order = f", {end_word(spec)} {code(spec.sort)} first" * bool(spec.sort)
            cut = f", in {_MOST_SHOWN} of their columns" * self._is_cut
            yield caption(f"The rows of the answer{cut}{order}.", of="table", part="answer")

    def acceptance(self) -> list[str]:
        layout, spec, pool = self.layout, self.spec, self.layout.pool
        criteria = [
            check(
                f"answer.equals({pool}.loc[answer.index, {literal(layout.columns)}])",
                "Picking out the answer changed none of its values.",
            ),
            check(
                f"sorted(answer.index) == sorted({self._expected})",
                "The answer leaves out nothing that was asked for, and has nothing else.",
            ),
        ]
        if spec.order and layout.ranked_by is not None:
            way = "increasing" if spec.order == "ascending" else "decreasing"
            parts = column_of(grouped("answer", layout.within), layout.ranked_by)
            test = f".dropna().is_monotonic_{way}"
            test = f"all(part{test} for _, part in {parts})" if layout.within else parts + test
            criteria.append(check(test, f"The answer is in order, the {end_word(spec)} first."))
        elif self._is_in_key_order and layout.keys:
            test = f"answer.equals(answer.sort_values({literal(list(layout.keys))}))"
            criteria.append(check(test, "The answer is in the order of its groups."))
        for name in layout.drawn[:1] if spec.across else []:
            across = f"sorted({layout.cross_table(name)}.sum(axis=1))"
            down = f"sorted({column_of(grouped('answer', list(layout.keys)[:-1]), name)}.sum())"
            sentence = "The rows of the cross-table add up to the same as the figures behind it."
            criteria.append(check(f"answer.empty or np.allclose({across}, {down})", sentence))
        return criteria

    @property
    def _shown(self) -> str:
        if not self.layout.figures:
            return self._listing
        keys = list(self.layout.keys)
        table = f"answer.set_index({literal(one_or_all(keys))})" if keys else "answer"
        return "cross_table" if self.spec.across else table

    @property
    def _is_cut(self) -> bool:
        """Columns that were asked for by name are all shown."""
        return not self.spec.columns and len(self.layout.columns) > _MOST_SHOWN

    @property
    def _listing(self) -> str:
        """With the rows' numbers. Of many columns, first those that the answer speaks of."""
        layout = self.layout
        told = filter(None, [*layout.within, name_column(layout), self.spec.sort])
        columns = list(dict.fromkeys([*told, *layout.columns]))[:_MOST_SHOWN]
        return "answer" + f"[{literal(columns)}]" * self._is_cut + '.rename_axis("row")'

    @property
    def _ranks(self) -> bool:
        return bool(self.spec.limit and self.layout.ranked_by is not None)

    @property
    def _pooled_columns(self) -> list[str]:
        layout = self.layout
        if layout.figures:
            return [*layout.keys, *layout.bases, *layout.derived]
        is_as_loaded = not (layout.selection.reads_whole or layout.loaded.companions)
        return [*layout.loaded.columns, *layout.made_keys] if is_as_loaded else []

    @property
    def _picked(self) -> str:
        limit = self.spec.limit
        if self._ranks:
            return f"ranked[place <= {limit}]"
        return self.layout.passing + f".head({limit})" * bool(limit)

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
        scores = score + f".groupby({grouped(pool, layout.within)}.ngroup())" * bool(layout.within)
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
