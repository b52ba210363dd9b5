"""The rows that a summary quotes, as prose whose labels and numbers come from the kernel."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nbpilot_protocols import units
from nbpilot_protocols.actions import Action
from nbpilot_protocols.markdown import code
from nbpilot_protocols.specs import Measure
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.query.figures import EXACT, number_format, plain_format, unit_of
from nbpilot_server.analyses.query.layout import Figure, Layout
from nbpilot_server.analyses.query.resolve import is_clock
from nbpilot_server.analyses.query.steps import QueryStep, one_or_all
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, value

MOST_NAMED, MOST_OUTER, MOST_TABULATED, FEW = 16, 10, 24, 3
_NAME = re.compile(r"(?i)(full[ _]?)?name|title|姓名|名称")


class Quote(QueryStep):
    id = "quote"
    title = "Pick out what to report"
    why = "A long answer is summed up by its ends, which have to be found among all its rows."
    keeps = ("quoted", "sizes")

    def work(self) -> Iterator[Action]:
        layout, spec, name = self.layout, self.spec, literal(self.layout.ranked_by)
        most = MOST_NAMED * MOST_OUTER if layout.within else MOST_TABULATED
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
        end = "nsmallest" if spec.order == "ascending" else "nlargest"
        if ranks and layout.drawn[:1] == [layout.ranked_by] and spec.limit == 1 and not spec.within:
            rivals = f"{layout.passing}[listed.columns].dropna(subset={name})"
            tables["next"] = f"{rivals}.{end}(2, {name})"
        has_unlabelled = ranks and len(layout.needed_to_rank) > 1
        if has_unlabelled:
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
    rivals: Sequence[float] = ()
    """The first figures of the rows that it is said to be above or below."""
    is_brief: bool = False
    """For the report: a large mean has no decimals."""
    has_all: bool = True
    """Whether an item gives every figure, or only the first."""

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
        return "; ".join([shown, *map(self.figure, others if self.has_all else [])])

    def figure(self, figure: Figure | None = None) -> str:
        figure = figure or self.layout.figures[0]
        number = self.values[figure.name]
        if number is None or self.layout.is_date(figure.name):
            return "undefined" if number is None else self.cell(figure.name)
        return self.written(figure.name, self.format(figure), unit_of(self.layout, figure.measure))

    def format(self, figure: Figure) -> str:
        rivals = self.rivals if figure.name == self.layout.ranked_by else ()
        return number_format(self.layout, figure, self.values[figure.name], rivals, self.is_brief)

    def unit(self, name: str) -> str:
        """Of a column that is no figure: a statistic beside one, or the data's own."""
        layout = self.layout
        if not layout.figures:
            return units.unit_of(layout.loaded.columns[name])
        base = layout.bases.get(name)
        return unit_of(layout, Measure(**dict(base.statistic))) if base else ""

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
            return self.written(name, self.cell_format(name), self.unit(name))
        is_date = self.layout.is_date(name) or name in table.named("datetime")
        is_day = is_date and found.endswith(" 00:00:00")
        return self.written(name, method=".date()" * is_day)

    def cell_format(self, name: str) -> str:
        layout, base = self.layout, self.layout.bases.get(name)
        if name in layout.loaded.columns and is_clock(name, layout.loaded):
            return ".15g"
        is_exact = base.statistic.aggregate in EXACT if base else name not in layout.derived
        return plain_format(self.values[name], self.unit(name), is_exact)

    def _label(self, name: str) -> str:
        found, group = self.values[name], self.layout.made_keys.get(name)
        if found is None:
            return f"{code(group.column if group else name)} missing"
        if group and group.part in ("hour", "day", "quarter"):
            return f"{group.part} {self.written(name, 'd')}"
        form = ".15g" if type(found) is float else "" if group else "code"
        return self.written(name, form)

    def written(self, name: str, form: str = "", unit: str = "", method: str = "") -> str:
        position = f"{self.number}, {list(self.values).index(name)}"
        return value(f"quoted[{literal(self.table)}].iat[{position}]{method}", form, unit)


def quoted_rows(facts: Facts[Any], layout: Layout, table: str, is_brief: bool = False) -> list[Row]:
    def rows_of(name: str) -> list[dict[str, Any]]:
        kept = facts["quoted"].get(name, {"data": []})
        return [dict(zip(kept["columns"], row, strict=True)) for row in kept["data"]]

    ranked = [row for name in ("highest", "lowest", "next") for row in rows_of(name)]
    ranked += rows_of("first") * bool(layout.spec.order)
    scores = (row[layout.ranked_by or ""] for row in ranked if layout.figures)
    rivals = [score for score in scores if isinstance(score, int | float)]
    has_all = not is_brief or facts["sizes"]["answer"] == 1
    return [
        Row(layout, table, number, row, rivals, is_brief, has_all)
        for number, row in enumerate(rows_of(table))
    ]


def name_column(layout: Layout) -> str | None:
    """The column that says best which row is which."""
    added = {*layout.made_keys, *layout.loaded.companions}
    columns = [layout.loaded.columns[n] for n in layout.columns if n not in added]
    varied = [c for c in columns if c.dtype == "str" and c.distinct > layout.loaded.rows / 2]
    named = [column for column in varied if _NAME.fullmatch(column.name)]
    keys = [column for column in columns if column.kind == "identifier"]
    others = [column for column in varied if column.kind != "text"]
    return next((column.name for column in [*named, *keys, *others]), None)
