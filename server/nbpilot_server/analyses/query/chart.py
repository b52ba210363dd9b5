"""The picture that suits an answer: a heat map, lines over time, or bars."""

import textwrap
from collections.abc import Iterator
from typing import Any

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.query.figures import figure_words, number_format
from nbpilot_server.analyses.query.layout import Figure
from nbpilot_server.analyses.query.quoting import quoted_rows
from nbpilot_server.analyses.query.resolve import OVER_TIME
from nbpilot_server.analyses.query.steps import QueryStep
from nbpilot_server.analyses.render import Source, literal, render
from nbpilot_server.analyses.step import cell, say
from nbpilot_server.analyses.wording import unmarked

MOST_BARS, MOST_LINES, MOST_PANELS, MOST_COLUMNS = 30, 8, 4, 12


class Chart(QueryStep):
    id = "chart"
    title = "Draw the answer"
    why = "Sizes and trends are quicker to see than to read."
    is_essential = False

    def is_needed(self) -> bool:
        sizes = self.facts.kept.get("sizes", {})
        return bool(self._figures and sizes.get("answer") and self._available > 1)

    def work(self) -> Iterator[Action]:
        if self.spec.across:
            return self._heat_map()
        return self._lines() if self.layout.is_timeline else self._bars()

    def acceptance(self) -> list[str]:
        return []

    @property
    def _figures(self) -> list[Figure]:
        named = {each.name: each for each in self.layout.figures}
        return [named[name] for name in self.layout.drawn[:MOST_PANELS]]

    @property
    def _shows_rivals(self) -> bool:
        """One bar says nothing, so a lone winner is drawn with those that it beat."""
        return self.spec.limit == 1 and not self.spec.within

    @property
    def _available(self) -> int:
        sizes = self.facts["sizes"]
        return int(sizes.get("passing", sizes["all"]) if self._shows_rivals else sizes["answer"])

    def _slots(self, field: str = "") -> dict[str, Any]:
        first = self._figures[0]
        title = unmarked(figure_words(self.layout, first.measure)).removeprefix("the ")
        forms = {each.name: f"{{{field}:{self._format(each)}}}" for each in self._figures}
        return {
            "labels": render("query/labels"),
            "column": first.name,
            "title": textwrap.shorten(title[:1].upper() + title[1:], 90, placeholder="…"),
            "format": forms[first.name],
            "panels": forms,
        }

    def _format(self, figure: Figure) -> str:
        """The largest figure decides how all are written."""
        tables = [quoted_rows(self.facts, self.layout, name) for name in self.facts["quoted"]]
        largest = max(abs(row.values[figure.name] or 0) for table in tables for row in table)
        return number_format(self.layout, figure, largest, cents=0)

    def _bars(self) -> Iterator[Action]:
        layout, shown = self.layout, "answer"
        if self._shows_rivals:
            way = self.spec.order == "ascending"
            shown = f"{layout.passing}.sort_values({literal(layout.ranked_by)}, ascending={way})"
        is_cut = self._available > MOST_BARS
        yield from cell(
            "query/bars",
            "several" if len(self._figures) > 1 else "single",
            shown=Source(shown + f".head({MOST_BARS})" * is_cut),
            keys=list(layout.keys),
            height=round(0.8 + 0.28 * min(self._available, MOST_BARS), 1),
            **self._slots(),
        )
        if is_cut:
            yield say(f"The chart shows the first {MOST_BARS} of {self._available:,} groups.")

    def _lines(self) -> Iterator[Action]:
        layout, first = self.layout, self._figures[0]
        series, is_single = self.facts["sizes"].get("series", 0), len(self._figures) == 1
        yield from cell(
            "query/lines",
            "periods" if layout.keys[layout.time or ""].period else "numbers",
            layout.series and "series",
            series > MOST_LINES and "largest",
            "single" if is_single else "several",
            is_single and ("many" if layout.series else "one"),
            time=layout.time,
            series=layout.series,
            size=first.beside[-1] if first.measure.show in OVER_TIME else first.name,
            most=MOST_LINES,
            parts=Source("series" if layout.series else "[dated]"),
            **self._slots("x") | ({} if layout.series else {"labels": Source("")}),
        )
        if series > MOST_LINES:
            yield say(f"The chart shows the {MOST_LINES} largest of {series:,} series.")

    def _heat_map(self) -> Iterator[Action]:
        rows, columns = self.facts["sizes"]["cross"]
        yield from cell(
            "query/heat",
            table=self.layout.cross_table(self._figures[0].name),
            window=Source(f":{MOST_BARS}, :{MOST_COLUMNS}"),
            form=self._format(self._figures[0]),
            height=round(1.4 + 0.3 * min(rows, MOST_BARS), 1),
            **self._slots(),
        )
        if rows > MOST_BARS or columns > MOST_COLUMNS * len(self.layout.shown):
            yield say(f"The chart shows at most {MOST_BARS} rows and {MOST_COLUMNS} columns.")
