"""The rows that a summary quotes, as prose whose labels and numbers come from the kernel."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nbpilot_protocols.actions import Action
from nbpilot_protocols.markdown import code
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.query.figures import number_format, plain_format
from nbpilot_server.analyses.query.layout import Figure, Layout
from nbpilot_server.analyses.query.resolve import is_clock
from nbpilot_server.analyses.query.steps import QueryStep, one_or_all
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, value

MOST_NAMED, MOST_OUTER, FEW = 16, 10, 3
_NAME = re.compile(r"(?i)(full[ _]?)?name|title|姓名|名称")


class Quote(QueryStep):
    id = "quote"
    title = "Pick out what to report"
    why = "A long answer is summed up by its ends, which have to be found among all its rows."
    keeps = ("quoted", "sizes")

    def work(self) -> Iterator[Action]:
        layout, spec, name = self.layout, self.spec, literal(self.layout.ranked_by)
        most = MOST_NAMED * (MOST_OUTER if layout.within else 1)
        tables, ranks = {"first": f"listed.head({most})"}, bool(layout.inner)
        columns = [*layout.columns, *filter(None, [layout.support])]
        if not layout.figures:
            columns = [
                *layout.within,
                *filter(None, [name_column(layout), spec.sort, layout.ranked_by]),
            ]
        if ranks:
            tables["highest"] = f"known.nlargest({FEW + 1}, {name})"
            tables["lowest"] = f"known.nsmallest({FEW + 1}, {name})"
        if layout.is_timeline and not layout.series:
            tables |= {"earliest": "known.head(1)", "latest": "known.tail(1)"}
        has_unlabelled = ranks and len(layout.needed_to_rank) > 1
        if has_unlabelled:
            end = "nsmallest" if spec.order == "ascending" else "nlargest"
            tables["unlabelled"] = f"unlabelled.dropna(subset={name}).{end}(1, {name})"
        texts = [each for each in layout.loaded.named("text") if each in columns]
        texts = [each for each in texts if each in layout.keys or not layout.figures]
        yield from cell(
            "query/quoted",
            texts and "shortened",
            ranks and "ranked",
            has_unlabelled and "unlabelled",
            pool=layout.pool,
            columns=list(dict.fromkeys(columns)),
            known=one_or_all(list(dict.fromkeys([*layout.inner, layout.ranked_by]))),
            passing=layout.passing,
            inner=layout.inner,
            texts=texts,
            sizes=self._sizes,
            quoted={key: Source(table) for key, table in tables.items()},
        )

    def acceptance(self) -> list[str]:
        return []

    @property
    def _sizes(self) -> dict[str, Source]:
        layout = self.layout
        sizes = {"all": f"len({layout.pool})", "answer": "len(answer)"}
        if layout.passing != layout.pool:
            sizes["passing"] = "len(passing)"
        if self.spec.across:
            sizes["cross"] = "cross_table.shape"
        elif layout.is_timeline and layout.series:
            sizes["series"] = f"len(answer[{literal(layout.series)}].drop_duplicates())"
        elif layout.is_timeline:
            sizes["periods"] = f"answer[{literal(layout.time)}].count()"
        return {name: Source(size) for name, size in sizes.items()}


@dataclass(frozen=True)
class Row:
    """A row of one of the tables in the kernel's `quoted`."""

    layout: Layout
    table: str
    number: int
    values: dict[str, Any]

    @property
    def score(self) -> Any:
        """What it is ranked by, less any rounding noise."""
        name = self.layout.ranked_by or ""
        score = self.values[name]
        return score if score is None or self.layout.is_exact(name) else float(f"{score:.12g}")

    @property
    def can_win(self) -> bool:
        return all(self.values[name] is not None for name in self.layout.needed_to_rank)

    def label(self, keys: Sequence[str] = ()) -> str:
        """A group's name, by default within its outer group."""
        return " / ".join(map(self._label, keys or self.layout.inner))

    def name(self) -> str:
        """A row's name, when the answer is rows."""
        column = name_column(self.layout)
        if column is None or self.values[column] is None:
            return "row " + value(f"quoted[{literal(self.table)}].index[{self.number}]", "d")
        return self._label(column)

    def item(self, keys: Sequence[str] = ()) -> str:
        """Such as "`North` (1,234)"."""
        if not self.layout.figures:
            return f"{self.name()} ({self.cell(self.layout.spec.sort or '')})"
        return f"{self.label(keys)} ({self.figures()})"

    def figures(self) -> str:
        first, *others = self.layout.figures
        shown = ", ".join(filter(None, [self.figure(first), self.basis(first)]))
        return "; ".join([shown, *map(self.figure, others)])

    def figure(self, figure: Figure | None = None) -> str:
        figure = figure or self.layout.figures[0]
        number = self.values[figure.name]
        if number is None or self.layout.is_date(figure.name):
            return "undefined" if number is None else self.cell(figure.name)
        return self._placeholder(figure.name, number_format(self.layout, figure, number))

    def basis(self, figure: Figure) -> str:
        """What a share is of, or what a change led to."""
        show, beside = figure.measure.show, figure.beside
        if show in (None, "cumulative") or any(self.values[name] is None for name in beside):
            return ""
        if show == "share":
            return " of ".join(map(self.cell, beside))
        return f"{'at' if self.values[figure.name] is None else 'to'} {self.cell(beside[-1])}"

    def cell(self, name: str) -> str:
        found, table = self.values[name], self.layout.loaded
        if type(found) in (int, float):
            is_year = name in table.columns and is_clock(name, table)
            return self._placeholder(name, ".15g" if is_year else plain_format(found))
        is_date = self.layout.is_date(name) or name in table.named("datetime")
        is_day = is_date and found.endswith(" 00:00:00")
        return self._placeholder(name, method=".date()" * is_day)

    def _label(self, name: str) -> str:
        found, group = self.values[name], self.layout.made_keys.get(name)
        if found is None:
            return f"{code(group.column if group else name)} missing"
        if group and group.part in ("hour", "day", "quarter"):
            return f"{group.part} {self._placeholder(name, 'd')}"
        form = ".15g" if type(found) is float else "" if group else "code"
        return self._placeholder(name, form)

    def _placeholder(self, name: str, form: str = "", method: str = "") -> str:
        position = f"{self.number}, {list(self.values).index(name)}"
        return value(f"quoted[{literal(self.table)}].iat[{position}]{method}", form)


def quoted_rows(facts: Facts[Any], layout: Layout, table: str) -> list[Row]:
    kept = facts["quoted"].get(table, {"data": []})
    rows = [dict(zip(kept["columns"], row, strict=True)) for row in kept["data"]]
    return [Row(layout, table, number, row) for number, row in enumerate(rows)]


def name_column(layout: Layout) -> str | None:
    """The column that says best which row is which."""
    added = {*layout.made_keys, *layout.loaded.companions}
    columns = [layout.loaded.columns[n] for n in layout.columns if n not in added]
    varied = [c for c in columns if c.dtype == "str" and c.distinct > layout.loaded.rows / 2]
    named = [column for column in varied if _NAME.fullmatch(column.name)]
    keys = [column for column in columns if column.kind == "identifier"]
    others = [column for column in varied if column.kind != "text"]
    return next((column.name for column in [*named, *keys, *others]), None)
