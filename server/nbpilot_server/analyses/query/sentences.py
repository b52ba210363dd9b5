"""The answer in words. A short result is named in full, and a long one by its size and ends."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from nbpilot_protocols.markdown import code
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.presenting import capital
from nbpilot_server.analyses.query.describe import (
    end_word,
    every,
    group_words,
    having_words,
    threshold_words,
    top_words,
    within_words,
)
from nbpilot_server.analyses.query.figures import figure_words
from nbpilot_server.analyses.query.layout import Layout
from nbpilot_server.analyses.query.quoting import FEW, MOST_NAMED, MOST_OUTER, Row, quoted_rows
from nbpilot_server.analyses.step import value

_MOST_IN_BRIEF = 6


class Sentences:
    """With no `path` to refer to, they are brief, since a table will follow."""

    def __init__(self, facts: Facts[Any], layout: Layout, path: str = "") -> None:
        self.facts, self.layout, self.spec, self.is_brief = facts, layout, layout.spec, not path
        self.sizes, self.first = facts["sizes"], self._quoted("first")
        self.most_named = _MOST_IN_BRIEF if self.is_brief and layout.drawn else MOST_NAMED
        self.saved = f"The whole answer is in {code(path)}." * bool(path)
        self.words = [figure_words(layout, figure.measure) for figure in layout.figures]
        if self.is_brief and layout.keys and self.sizes["answer"] > 1:
            self.words[1:] = []
        self.verb = "is" if len(self.words) == 1 else "are"
        further = f"each bracket goes on with {every(self.words[1:])}."
        self.further = further * (len(self.words) > 1)
        self.each = group_words([layout.keys[key] for key in layout.inner])
        self.groups = group_words(list(layout.keys.values()))
        self.where = f" where {conditions.describe(self.spec.where)}" * bool(self.spec.where)

    def answer(self) -> str:
        layout = self.layout
        if not layout.table.rows:
            is_zero = layout.figures and not layout.keys and set(layout.columns) <= {*layout.zeros}
            ending = f", so {every(self.words)} {self.verb} 0" if is_zero else ""
            return f"There is no row{self.where}{ending}."
        if not layout.keys and self.words == ["the number of rows"]:
            return self._there_are(self.first[0].figure())
        if not layout.figures:
            sentences = self._rows()
        else:
            sentences = self._groups() if layout.keys else [self._single()]
            sentences[0] = f"in the rows{self.where}, " * bool(self.where) + sentences[0]
        return " ".join(capital(each) for each in sentences if each)

    def _there_are(self, number: str) -> str:
        verb, noun = ("is", "row") if self.layout.table.rows == 1 else ("are", "rows")
        return f"There {verb} **{number}** {noun}{self.where}."

    def _single(self) -> str:
        [row], parts = self.first, []
        for words, figure in zip(self.words, self.layout.figures, strict=True):
            basis = row.basis(figure)
            parts.append(f"{words} is **{row.figure(figure)}**" + f" ({basis})" * bool(basis))
        return f"{every(parts)}."

    def _groups(self) -> list[str]:
        spec = self.spec
        opening = [self._threshold()] if having_words(spec) else []
        if opening and not self.sizes["passing"]:
            return opening
        ranks = bool(spec.order and not spec.across)
        if not ranks and self.sizes["answer"] <= self.most_named:
            lead = f"{every(self.words)} for each {self.each}{within_words(spec)} {self.verb}"
            if opening and len(self.layout.figures) == 1:
                lead = "that is" if self.sizes["answer"] == 1 else "they are"
            return [*opening, f"{lead}: {self._listing(self.first)}.", self._empty_cells]
        if not self._quoted("highest"):
            nothing = f"no {self.each} has a figure for {self.words[0]}{self._why_none}."
            return [*opening, nothing, self._unlabelled()]
        return [*opening, *(self._ranking() if ranks else self._outline()), self._unlabelled()]

    def _threshold(self) -> str:
        tests = [
            f"{figure_words(self.layout, figure.measure)} is {passing}"
            for figure in self.layout.figures
            if (passing := threshold_words(figure.measure))
        ]
        passing, total = _size("passing"), _size("all")
        return f"{every(tests)} for **{passing}** of the {total} groups by {self.groups}."

    def _ranking(self) -> list[str]:
        spec, end, words = self.spec, end_word(self.spec), self.words[0]
        rows = [row for row in self.first if row.can_win]
        best = f"the {end} {words.removeprefix('the ')}"
        if spec.limit == 1 and not spec.within and len(rows) > 1:
            names = _cut([row.label() for row in rows], self.sizes["answer"])
            return [f"by {self.each}, {names} tie for {best}: {rows[0].figure()} each."]
        winner = f"the {self.each} with {best}"
        if spec.limit == 1 and not spec.within:
            row, [first, *others] = rows[0], self.layout.figures
            shown = ", ".join(filter(None, [row.figure(), row.basis(first)]))
            also = every(
                [f"{figure_words(self.layout, f.measure)} is {row.figure(f)}" for f in others]
            )
            return [f"{winner} is **{row.label()}**: {shown}.", also and f"there, {also}."]
        within = within_words(spec)
        if not spec.limit:
            lead = f"{words} for each {self.each}{within}, {end} first, is"
        elif spec.limit == 1:
            lead = f"{winner}{within} is"
        else:
            lead = f"the {top_words(spec)} of {self.each} by {words}{within} are"
        if self._is_short:
            return [f"{lead}: {self._listing(rows)}.", self.further, self._ties()]
        if not spec.limit:
            return self._outline()
        start = f"{lead}, in part: {self._listing(self._start(rows))}."
        return [start, self.further, self._ties(), self._rest]

    def _outline(self) -> list[str]:
        layout, words = self.layout, self.words[0]
        if self._quoted("highest")[0].score == self._quoted("lowest")[0].score:
            same = self._quoted("highest")[0].figure()
            return [f"{words} is {same} for every {self.groups} that has one.", self.saved]
        first, second = ("lowest", "highest")[:: 1 if self.spec.order == "ascending" else -1]
        ends = f"{first} for {self._leaders(first)}, and {second} for {self._extreme(second)}"
        if layout.is_timeline and not layout.series:
            start, stop = (self._quoted(end)[0].item() for end in ("earliest", "latest"))
            lead = f"for each {self.groups}, {words} goes from {start} to {stop}."
            counted = "periods" if "periods" in self.sizes else "answer"
            is_running = self.spec.measures[0].show == "cumulative"
            peaks = f"of the {_size(counted)} periods, it is {ends}." * (not is_running)
            return [lead, peaks, self.further, self.saved]
        if self.spec.within and self.spec.measures[0].show == "share":
            words += within_words(self.spec)
        among = f"of the {_size('answer')} groups by {self.groups}"
        among = "among those" if having_words(self.spec) else among
        return [f"{among}, {words} is {ends}.", self.further, self._empty_cells, self.saved]

    @property
    def _empty_cells(self) -> str:
        rows, columns = self.sizes.get("cross", (0, 0))
        has_any = rows * columns > self.sizes["answer"] * len(self.layout.shown)
        return "other combinations have no rows." * (has_any and not having_words(self.spec))

    def _leaders(self, end: str) -> str:
        """The first few, unless that would split a tie."""
        rows, keys = self._quoted(end), list(self.layout.keys)
        if len(rows) <= FEW or len({row.score for row in rows}) < len(rows):
            return self._extreme(end)
        return f"{rows[0].item(keys)}, then {every([row.item(keys) for row in rows[1:FEW]])}"

    def _extreme(self, end: str) -> str:
        rows, keys = self._quoted(end), list(self.layout.keys)
        tied = [row for row in rows if row.score == rows[0].score]
        if len(tied) == 1:
            return rows[0].item(keys)
        names = [row.label(keys) for row in tied[:FEW]] + ["others"] * (len(tied) > FEW)
        return f"{every(names)} ({rows[0].figure()} each)"

    @property
    def _why_none(self) -> str:
        needs = {"change": "", "growth": " above zero"}.get(self.spec.measures[0].show or "")
        return "" if needs is None else f", as none has an earlier one{needs} in these rows"

    def _unlabelled(self) -> str:
        """Rows without a label cannot win, but the reader should know if they would have."""
        if not (rows := self._quoted("unlabelled")):
            return ""
        row, rising = rows[0], self.spec.order == "ascending"
        scores = [each.score for each in self.first if each.can_win]
        if (
            self.spec.limit
            and scores
            and (row.score > max(scores) if rising else row.score < min(scores))
        ):
            return ""
        keys = list(self.layout.keys)
        which = f", of which the {'lowest' if rising else 'highest'} is" if len(keys) > 1 else ":"
        return f"groups that lack a label are not ranked{which} {row.item(keys)}."

    def _ties(self) -> str:
        limit, within = self.spec.limit, self.spec.within
        longest = max(map(len, self._outer(self.first))) if within else self.sizes["answer"]
        return "ties for the last place are kept." if limit and longest > limit else ""

    def _rows(self) -> list[str]:
        spec, size = self.spec, self.sizes["answer"]
        found = self._there_are(_size("all"))
        if spec.sort is None:
            names = _cut([row.name() for row in self.first], size)
            which = "it is" if size == 1 else "they are"
            which = f"the answer keeps the first {size:,}:" if size < self.sizes["all"] else which
            return [found, f"{which} {names}.", self.saved]
        rows = [row for row in self.first if row.can_win]
        if not rows:
            return [found, "" if size else f"none has a value of {code(spec.sort)}.", self.saved]
        shown = rows if self._is_short else self._start(rows)
        subject = "the row with" if len(shown) == 1 else "the rows with"
        end = end_word(spec)
        if self.layout.loaded.columns[spec.sort].kind == "datetime":
            end = "latest" if spec.order == "descending" else "earliest"
        lead = f"{subject} the {end} {code(spec.sort)}{within_words(spec)}"
        listed = f"{lead} {'is' if len(shown) == 1 else 'are'}: {self._listing(shown)}."
        rest = "" if self._is_short else self._rest
        return [found * bool(self.where), listed, self._ties(), rest]

    @property
    def _is_short(self) -> bool:
        outer = self._outer(self.first)
        fits = len(outer) <= MOST_OUTER and all(len(part) <= self.most_named for part in outer)
        return fits and self.sizes["answer"] == len(self.first)

    @property
    def _rest(self) -> str:
        return f"That is the start of {_size('answer')} in all. {self.saved}".strip()

    def _start(self, rows: Sequence[Row]) -> list[Row]:
        each = FEW if self.spec.within or self.is_brief else MOST_OUTER
        return [row for part in self._outer(rows)[:FEW] for row in part[:each]]

    def _quoted(self, table: str) -> list[Row]:
        return quoted_rows(self.facts, self.layout, table, self.is_brief)

    def _outer(self, rows: Sequence[Row]) -> list[list[Row]]:
        within = self.layout.within
        parts = groupby(rows, lambda row: [row.values[key] for key in within])
        return [list(part) for _, part in parts]

    def _listing(self, rows: Sequence[Row]) -> str:
        within = self.layout.within
        return "; ".join(
            (f"for {part[0].label(within)}, " if within else "") + every([r.item() for r in part])
            for part in self._outer(rows)
        )


def _size(name: str) -> str:
    return value(f'sizes["{name}"]')


def _cut(names: Sequence[str], total: int) -> str:
    """A listing of which `names` may hold only the start."""
    return every(names if total <= MOST_NAMED else [*names[:FEW], f"{total - FEW:,} more"])
