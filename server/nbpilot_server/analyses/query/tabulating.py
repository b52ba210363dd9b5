"""The answer as a table for the reader, with headings in words and each figure in its unit."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.presenting import capital, rounding_note, table
from nbpilot_server.analyses.query.describe import every, group_words
from nbpilot_server.analyses.query.figures import figure_words, unit_of
from nbpilot_server.analyses.query.layout import Figure
from nbpilot_server.analyses.query.quoting import MOST_TABULATED, Quote, Row, quoted_rows
from nbpilot_server.analyses.step import Work, say, value

_MOST_ACROSS = 7
_SHOWS = {"share": "Share", "change": "Change", "growth": "Growth", "cumulative": "Running total"}


class Tabulate(Quote):
    def follow_ups(self) -> list[Work]:
        return [self._tabulate]

    def _tabulate(self) -> Iterator[Action]:
        layout, size = self.layout, self.facts["sizes"]["answer"]
        if not (layout.figures and layout.keys and size > 1):
            return
        rows = quoted_rows(self.facts, layout, "first", is_brief=True)
        if not (tops := self._tops(rows) if size == len(rows) else {}):
            rows = rows[: MOST_TABULATED if size <= MOST_TABULATED else 10]
        words = every([figure_words(layout, figure.measure) for figure in layout.figures])
        total = value('sizes["answer"]')
        cut = f": the first {len(rows)} of {total}" * (len(rows) < size)
        lead = f"{capital(words)} for each {group_words(list(layout.keys.values()))}{cut}."
        body = self._crossed(rows, tops) if tops else self._listed(rows)
        yield say("\n\n".join(filter(None, [lead, body, self._rounding(rows)])), part="findings")

    def _listed(self, rows: Sequence[Row]) -> str:
        layout, is_lone = self.layout, len(self.layout.figures) == 1
        columns = {
            key: (group_words([group]), [row.label([key]) for row in rows])
            for key, group in layout.keys.items()
        }
        for figure in layout.figures:
            measure = figure.measure
            words = figure_words(layout, measure)
            if is_lone and measure.show == "share" and len(figure.beside) == 2:
                for name, heading in zip(figure.beside, ("part", "out of"), strict=True):
                    columns[name] = heading, _cells(rows, name)
            elif is_lone and measure.show:
                base, name = figure_words(layout, measure.replace(show=None)), figure.beside[-1]
                columns[name], words = (base, _cells(rows, name)), _SHOWS[measure.show]
            columns[figure.name] = words, self._figures(rows, figure)
        headings = [capital(words.removeprefix("the ")) for words, _ in columns.values()]
        lines = zip(*(cells for _, cells in columns.values()), strict=True)
        return table(headings, lines, len(layout.keys))

    def _tops(self, rows: Sequence[Row]) -> dict[object, str]:
        """The labels across a cross-table, if they are few and one line shows their order."""
        if not self.spec.across or len(self.layout.figures) > 1:
            return {}
        *down, across = self.layout.keys
        lines = [list(line) for _, line in groupby(rows, lambda row: [row.values[k] for k in down])]
        longest = max(lines, key=len)
        is_whole = len(longest) == self.facts["sizes"]["cross"][1] <= _MOST_ACROSS
        return {row.values[across]: row.label([across]) for row in longest} if is_whole else {}

    def _crossed(self, rows: Sequence[Row], tops: dict[object, str]) -> str:
        *down, across = self.layout.keys
        lines: dict[tuple[object, ...], list[str]] = {}
        for row, shown in zip(rows, self._figures(rows, self.layout.figures[0]), strict=True):
            blank = [*(row.label([key]) for key in down), *[""] * len(tops)]
            line = lines.setdefault(tuple(row.values[key] for key in down), blank)
            line[len(down) + list(tops).index(row.values[across])] = shown
        sides = [capital(group_words([self.layout.keys[key]])) for key in down]
        return table([*sides, *tops.values()], lines.values(), len(down))

    def _figures(self, rows: Sequence[Row], figure: Figure) -> list[str]:
        if self.layout.is_date(figure.name):
            return [row.figure(figure) for row in rows]
        form = _common_format(rows, figure.name, lambda row: row.format(figure))
        return _written(rows, figure.name, form, unit_of(self.layout, figure.measure))

    def _rounding(self, rows: Sequence[Row]) -> str:
        figure = self.layout.figures[0]
        shares = [row.values[figure.name] or 0 for row in rows]
        if figure.measure.show != "share" or figure.measure.where or abs(sum(shares) - 1) > 1e-9:
            return ""
        form = _common_format(rows, figure.name, lambda row: row.format(figure))
        return rounding_note(shares, int(form[1:-1]))


def _cells(rows: Sequence[Row], name: str) -> list[str]:
    form = _common_format(rows, name, lambda row: row.cell_format(name))
    return _written(rows, name, form, rows[0].unit(name))


def _written(rows: Sequence[Row], name: str, form: str, unit: str) -> list[str]:
    return ["" if row.values[name] is None else row.written(name, form, unit) for row in rows]


def _common_format(rows: Sequence[Row], name: str, format_of: Callable[[Row], str]) -> str:
    """So that the decimals line up: the most that any row needs."""
    shown = {format(row.values[name] or 0, format_of(row)): format_of(row) for row in rows}
    if any("e" in text for text in shown):
        return ",.4g"
    longest = max(shown, key=lambda text: len(text.partition(".")[2]))
    return shown[longest].replace(".4g", f".{len(longest.partition('.')[2])}f")
