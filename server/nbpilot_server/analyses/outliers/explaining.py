"""The steps that turn findings into a table with reasons, and draw them."""

from collections.abc import Collection, Iterator

from nbpilot_protocols.actions import Action, code
from nbpilot_server.analyses.outliers import columns
from nbpilot_server.analyses.outliers.search import SearchStep
from nbpilot_server.analyses.presenting import axis_label, table
from nbpilot_server.analyses.render import Source, literal, render
from nbpilot_server.analyses.step import Work, caption, cell, check, say, value

_ADDED = ("score", "reason", "kind", "verdict")
_QUOTED = 10
_DATES = {
    "second": "at {:%Y-%m-%d %H:%M:%S}",
    "hour": "at {:%Y-%m-%d %H:%M}",
    "day": "on {:%a %Y-%m-%d}",
    "date": "on {:%Y-%m-%d}",
    "week": "in the week from {:%Y-%m-%d}",
    "month": "in {:%Y-%m}",
    "quarter": "in the quarter from {:%Y-%m}",
    "year": "in {:%Y}",
}
_SPACINGS = {"second": 0.0006, "hour": 0.9, "day": 25}
"""How to write a time, if the points are fewer than so many days apart."""


class Explain(SearchStep):
    id = "explain"
    title = "Give each flag a reason"
    why = "A flag is of use only if a person can check it against the table."
    keeps = ("kinds", "verdicts", "standing", "examples")
    part = "findings"

    def work(self) -> Iterator[Action]:
        yield from cell("outliers/gather", self.spec.time and "timed")

    def follow_ups(self) -> list[Work]:
        return [self._explain, self._quote]

    def acceptance(self) -> list[str]:
        search = self.search
        score, reason = (literal(search.unused(name)) for name in _ADDED[:2])
        return [
            check(
                "outliers.index.is_unique and set(outliers.index) == "
                "set().union(*(each.index for each in findings))",
                f"The list has every flagged {search.noun} once, and no other.",
            ),
            check(
                f"outliers[{score}].is_monotonic_decreasing"
                f" and outliers[{score}].gt(CUT - 0.01).all()",
                "The most unusual come first, and all reach the cut-off.",
            ),
            check(
                f"outliers[rows.columns].equals({search.rows}.loc[outliers.index])",
                f"The flagged {search.noun}s are listed unchanged.",
            ),
            check(
                'not (found["value"].between(found["low"], found["high"])'
                ' & (found["kind"] != "code")).any()',
                "Codes aside, no flagged value lies inside the range that is called usual for it.",
            ),
            check(
                "all(float(rows.at[each.Index, each.column]) == each.value"
                ' for each in found.head(1000).itertuples() if each.kind != "several")',
                "Each flag on a single value, up to the first 1,000, has the value in the data.",
            ),
            check(
                'all(each.kind == "several" or f"{each.column} is {exactly(each.value)}" in '
                f"outliers.at[each.Index, {reason}] for each in first.head(1000).itertuples())",
                "Each reason that is about a single value, up to the first 1,000, quotes it.",
            ),
        ]

    def _explain(self) -> Iterator[Action]:
        search, spec, kinds = self.search, self.spec, self.facts["kinds"]
        if kinds:
            yield from self._reasons(kinds)
        added = {name: search.unused(name) for name in _ADDED}
        yield from cell(
            "outliers/table",
            not spec.interval and "rows",
            "some" if kinds else "none",
            row=search.unused("row"),
            added=list(added.values()),
            **added,
        )

    def _quote(self) -> Iterator[Action]:
        search, flagged = self.search, sum(self.facts["verdicts"].values())
        if not flagged:
            yield say(f"No {search.noun} is flagged.", part="notebook")
            return
        shown = {"Reason": ("reason", ""), "Score": ("score", ".2f")}
        shown = shown if self.spec.interval else {"Row": ("row", "d")} | shown
        rows = [
            [
                value(f"outliers[{literal(search.unused(n))}].iloc[{place}]", form)
                for n, form in shown.values()
            ]
            for place in range(min(flagged, _QUOTED))
        ]
        which = f"The {_QUOTED} most unusual" if flagged > _QUOTED else "The flagged"
        yield say(
            f"{which} {search.noun}{'s' * (flagged > 1)}, and why. The higher a score, the more",
            f"unusual; a flag takes {value('CUT', '.2f')}.",
            "The first row of the data is row 0." * (not self.spec.interval),
            f"\n\n{table(list(shown), rows, labels=len(shown) - 1)}",
        )

    def _reasons(self, kinds: Collection[str]) -> Iterator[Action]:
        spec = self.spec
        yield from cell("outliers/digits")
        if not spec.interval:
            profiles = [self.facts.loaded.columns[name] for name in spec.columns]
            units = {each.name: found for each in profiles if (found := columns.conversions(each))}
            yield from cell("outliers/slips", units and "units", units=units)
        also, own_series = self.search.second_look(kinds), self.search.time_series[1:]
        has_heaps = bool(self.facts["screened"]["heaped"])
        yield from cell(
            "outliers/reasons",
            *(["timed"] if spec.time else ["untimed", "heaped" if has_heaps else "plain"]),
            (not spec.time or "code" in kinds) and "spanned",
            (spec.time or "combination" in kinds or also == "also_timed") and "estimated",
            also,
            also == "also_timed" and own_series and "also_named",
            "several" in kinds and "several",
            "several" in kinds and ("several_grouped" if spec.series else "several_whole"),
            "code" in kinds and "codes",
            "combination" in kinds and "related",
            spec.series and "grouped",
            spec.series and not spec.time and "there",
            ("periods" if spec.columns else None) if spec.interval else "slips",
            series=spec.series,
            size=self.search.size,
            own_series=own_series,
            at=self._at if spec.time or also == "also_timed" else None,
        )

    @property
    def _at(self) -> Source:
        """An expression for when the row happened."""
        clock, time = self.search.clock, literal(self.spec.time)
        if not self.search.has_dates:
            return Source(f'" at " + {time} + " " + str(rows.at[row, {time}])')
        days = self.facts["clock"]["wait"]
        spaced = next((form for form, most in _SPACINGS.items() if days < most), "date")
        unit = self.spec.interval or (clock and clock.unit) or spaced
        return Source('f" ' + _DATES[unit].replace("{", "{when[row]") + '"')


class Chart(SearchStep):
    id = "chart"
    title = "Show the flagged among the rest"
    why = "The eye judges best whether a value stands apart."
    is_essential = False

    def work(self) -> Iterator[Action]:
        search, spec, kinds = self.search, self.spec, self.facts["kinds"]
        has_panels = bool(set(kinds) - {"several"})
        also = search.second_look(kinds)
        labels = {name: axis_label(self.facts.loaded.columns[name]) for name in spec.columns}
        is_timed = bool(spec.time) or also == "also_timed"
        yield from cell(
            "outliers/draw",
            "group" in (search.kind, *kinds) and "groups",
            is_timed and "series",
            is_timed and search.has_dates and "dates",
            time=spec.time or "".join(search.time_series[:1]),
            labels={name: label for name, label in labels.items() if label != name[:40]},
        )
        split = {"also_timed": 'np.where(marked["kind"] == "time", peers[marked.index], 0)'}
        chart = render(
            "outliers/chart",
            "some" if has_panels else "none",
            "combination" in kinds and "related",
            {"column": "whole", "group": "grouped", "time": "timed"}[search.kind],
            also,
            kind=search.kind,
            series=spec.series,
            own_series=search.time_series[1:],
            split=Source("groups[marked.index].to_numpy()" if spec.time else split.get(also, "0")),
        )
        yield from code(chart)
        drawn = value("list(dict.fromkeys(key[0] for key, _ in panels))", "code")
        if has_panels:
            lead = f"Flagged values of {drawn} are marked among the ordinary ones."
        elif kinds:
            lead = f"No value stands out by itself, not even in {drawn}, which comes nearest."
        else:
            lead = f"No value of {drawn} stands far enough from the rest to be flagged."
            lead += " Of all the columns, it comes nearest." * (len(search.columns) > 1)
        yield caption(lead, of="chart", part="answer")

    def acceptance(self) -> list[str]:
        return []
