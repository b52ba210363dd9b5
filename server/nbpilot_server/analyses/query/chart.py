"""The picture that suits an answer: a heat map, lines over time, or bars."""

import re
import textwrap
from collections.abc import Iterable, Iterator

from nbpilot_protocols import units
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.presenting import capital
from nbpilot_server.analyses.query.caveats import Caveats
from nbpilot_server.analyses.query.describe import group_words
from nbpilot_server.analyses.query.figures import (
    figure_words,
    is_proportion,
    number_format,
    unit_of,
)
from nbpilot_server.analyses.query.layout import Figure
from nbpilot_server.analyses.query.quoting import Row, quoted_rows
from nbpilot_server.analyses.query.resolve import OVER_TIME
from nbpilot_server.analyses.query.steps import QueryStep
from nbpilot_server.analyses.render import Source, literal, render
from nbpilot_server.analyses.step import caption, cell, value
from nbpilot_server.analyses.wording import unmarked

MOST_BARS, MOST_LINES, MOST_PANELS, MOST_COLUMNS = 20, 6, 2, 12
_LEADING_BARS = 12
_NAMED_PERIODS = {"quarter": "Q", "year": "Y"}
_CHARACTERS_ACROSS = 54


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

    @property
    def _runner_up(self) -> list[Row]:
        """That of a lone winner, unless a group with no label stands among them."""
        is_plain = self._shows_rivals and self.facts["sizes"]["answer"] == 1
        return self._quoted("next")[1:] if is_plain and not self._quoted("unlabelled") else []

    def _words(self, figure: Figure) -> str:
        return figure_words(self.layout, figure.measure)

    def _label(self, figure: Figure, width: int) -> str:
        measure = figure.measure
        words = unmarked(self._words(figure)).removeprefix("the ")
        unit = unit_of(self.layout, measure) * (not units.unit_in_name(measure.column or ""))
        return textwrap.fill(words + f" ({unit})" * bool(unit), width, max_lines=3, placeholder="…")

    def _axis(self, keys: Iterable[str]) -> str:
        words = unmarked(group_words([self.layout.keys[key] for key in keys]))
        return textwrap.shorten(words, 40, placeholder="…")

    def _largest(self, figure: Figure) -> float:
        tables = [quoted_rows(self.facts, self.layout, name) for name in self.facts["quoted"]]
        return float(max(abs(row.values[figure.name] or 0) for table in tables for row in table))

    def _format(self, figure: Figure) -> str:
        """The largest figure decides how all are written, and the first two must look apart."""
        largest = self._largest(figure)
        end = "lowest" if self.spec.order == "ascending" else "highest"
        leaders = [
            row.values[figure.name] or 0 for row in self._quoted("next") or self._quoted(end)[:2]
        ]
        leaders *= figure.name == self.layout.ranked_by
        form = number_format(self.layout, figure, largest, leaders, is_brief=True)
        if largest >= 1000 and len({round(each) for each in leaders}) == len(set(leaders)):
            form = re.sub(r"\.\d+f", ".0f", form)
        return form

    def _quoted(self, table: str) -> list[Row]:
        return quoted_rows(self.facts, self.layout, table, is_brief=True)

    def _caption(self, values: str, among: str, *notes: str) -> Action:
        first = self._figures[0]
        form, unit = self._format(first), unit_of(self.layout, first.measure)
        low, high = (value(f"{values}.{end}(axis=None)", form, unit) for end in ("min", "max"))
        ends = {row.score for end in ("lowest", "highest") for row in self._quoted(end)}
        is_level = len(ends) == 1 and not self._shows_rivals
        span = f"is {low} throughout" if is_level else f"ranges from {low} to {high}"
        lead = f"{capital(among)}, {self._words(first)} {span}."
        below = " ".join(filter(None, notes))
        return caption(lead + f"\n\n{below}" * bool(below), of="chart", part="answer")

    def _bars(self) -> Iterator[Action]:
        layout, shown, figures = self.layout, "answer", self._figures
        if self._shows_rivals:
            way = self.spec.order == "ascending"
            shown = f"{layout.passing}.sort_values({literal(layout.ranked_by)}, ascending={way})"
        is_cut = self._available > MOST_BARS
        drawn, width = _LEADING_BARS if is_cut else self._available, 48 // len(figures)
        yield from cell(
            "query/bars",
            labels=render("query/labels"),
            shown=Source(shown + f".head({drawn})" * is_cut),
            keys=list(layout.keys),
            ylabel=self._axis(layout.keys),
            height=round(1.1 + 0.26 * drawn, 1),
            panels={f.name: (self._label(f, width), f"{{:{self._format(f)}}}") for f in figures},
        )
        among = f"the first {drawn} of " * is_cut + f"the {self._available:,} groups"
        for row in self._runner_up:
            lead = f"After it comes {row.item()}. The chart has {among}."
            yield caption(lead, of="chart", part="answer")
        if not self._runner_up:
            yield self._caption(f"shown[{literal(figures[0].name)}]", f"across {among}")

    def _lines(self) -> Iterator[Action]:
        layout, figures, first = self.layout, self._figures, self._figures[0]
        series, time = self.facts["sizes"].get("series", 0), layout.time or ""
        period = layout.keys[time].period
        is_partial = Caveats(self.facts, layout).has_partial_periods
        yield from cell(
            "query/lines",
            "periods" if period else "numbers",
            period and ("named" if period in _NAMED_PERIODS else "dated"),
            all(each.measure.show in ("change", "growth") for each in figures) and "changes",
            "series" if layout.series else "one",
            series > MOST_LINES and "largest",
            is_partial and "partial",
            labels=render("query/labels") if layout.series else Source(""),
            time=time,
            series=layout.series,
            size=first.beside[-1] if first.measure.show in OVER_TIME else first.name,
            most=MOST_LINES,
            frequency=_NAMED_PERIODS.get(period or ""),
            xlabel=self._axis([time]),
            height=round(1.2 + 2.3 * len(figures) + 0.4 * bool(series), 1),
            panels={f.name: (self._label(f, 28), f"{{x:{self._ticks(f)}}}") for f in figures},
        )
        cut = f" in the {MOST_LINES} largest of {series:,} series" * (series > MOST_LINES)
        yield self._caption(
            f"shown[{literal(first.name)}]",
            f"over time{cut}",
            "A hollow point marks a period that is only partly covered." * is_partial,
        )

    def _ticks(self, figure: Figure) -> str:
        """Ticks fall on round numbers, which need no decimals of their own."""
        form = self._format(figure)
        return (
            form if is_proportion(self.layout, figure.measure) else form.partition(".")[0] + ".10g"
        )

    def _heat_map(self) -> Iterator[Action]:
        (rows, columns), first = self.facts["sizes"]["cross"], self._figures[0]
        *down, across = self.layout.keys
        columns //= len(self.layout.shown)
        form = self._format(first)
        width = min(columns, MOST_COLUMNS) * (len(format(self._largest(first), form)) + 1)
        yield from cell(
            "query/heat",
            "numbered" if width <= _CHARACTERS_ACROSS else "barred",
            labels=render("query/labels"),
            table=self.layout.cross_table(first.name),
            window=Source(f":{MOST_BARS}, :{MOST_COLUMNS}"),
            form=form,
            height=round(1.8 + 0.28 * min(rows, MOST_BARS), 1),
            title=capital(self._label(first, 48)),
            xlabel=self._axis([across]),
            ylabel=self._axis(down),
        )
        is_cut = rows > MOST_BARS or columns > MOST_COLUMNS
        yield self._caption(
            "shown",
            "from the lightest cell to the darkest",
            f"The chart shows at most {MOST_BARS} rows and {MOST_COLUMNS} columns." * is_cut,
        )
