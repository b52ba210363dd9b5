"""Whether the groups moved in parallel before the treatment began."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.differences import Layout
from nbpilot_server.analyses.effect.figures import Figure
from nbpilot_server.analyses.effect.study import Part
from nbpilot_server.analyses.inference.figures import Number
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, at
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Work, caption, cell, say, section, value, warn

OWN_TRENDS = "with own trends"
_WINDOW = 12
_WINDOW_CELLS = 100_000_000
_ANY_PERIOD = 0.01


class OwnTrends(Part):
    id = "own_trends"
    title = "Let the adjusted columns have trends of their own"
    why = "Large stores may grow faster than small ones, and a level for each does not hold that."
    keeps = ("found",)

    def is_needed(self) -> bool:
        return bool(self.study.covariates)

    def work(self) -> Iterator[Action]:
        yield say("A second estimate lets the outcome change over time by the adjusted columns.")
        part = "staggered" if Layout(self.study).is_staggered else "common"
        yield from cell("effect/own_trends", part, method=OWN_TRENDS)


class Trends(Part):
    id = "trends"
    title = "Look at the trends before"
    why = "Groups that were drifting apart before would have shown a difference with no treatment."
    keeps = ("trends", "drift")
    part = "findings"

    def is_needed(self) -> bool:
        return bool(Layout(self.study).periods > 2)

    def work(self) -> Iterator[Action]:
        layout, rows = Layout(self.study), self.study.sample.size
        window = _WINDOW
        if layout.is_staggered:  # each period's estimate passes over all the rows
            window = max(2, min(window, _WINDOW_CELLS // (2 * rows * layout.periods)))
        yield section("The trends before")
        yield say(
            "This is how far the treated units lie from the trend of the untreated, by period."
            if layout.is_staggered
            else "This is the gap between the groups in each period, less the last one before.",
            "Before the start it should be near zero.",
            part="notebook",
        )
        yield from cell(
            "effect/trends",
            "staggered" if layout.is_staggered else "common",
            layout.spans_before > 1 and ("placebo" if layout.is_staggered else "drift"),
            window=window,
            lead=layout.spans_before // 2,
        )

    def follow_ups(self) -> list[Work]:
        return [lambda: warn(self.verdict()) if self.is_doubtful else [say(self.verdict())]]

    @property
    def drift(self) -> Figure | None:
        if "trends" not in self.facts.kept or Layout(self.study).spans_before < 2:
            return None
        return self.study.figure_in("drift", self.facts["drift"])

    @property
    def is_doubtful(self) -> bool:
        before = [row["p"] for span, row in self.facts.frame("trends").items() if span < 0]
        is_uneven = min(before, default=1) * len(before) < _ANY_PERIOD and bool(before)
        return is_uneven or bool(self.drift and self.drift.is_clear)

    @property
    def is_weak(self) -> bool:
        """Whether the periods before leave it open that a drift explains the estimate."""
        headline, drift = self.study.headline(), self.drift
        return not drift or (headline.is_clear and drift.low <= headline.value <= drift.high)

    def verdict(self) -> str:
        if not (drift := self.drift):
            return (
                "There are too few periods before the treatment to check that the groups were "
                "moving in parallel."
            )
        figure = (
            f"had it begun earlier in name only, the estimate would be {drift.stated()}"
            if Layout(self.study).is_staggered
            else f"their steady drift, carried on, would alone give {drift.stated()}"
        )
        if drift.is_clear:
            return f"The groups were not moving in parallel before the treatment: {figure}."
        if self.is_doubtful:
            return "The gap between the groups moved in some periods before the treatment began."
        weak = " That does not rule out a drift as large as the estimate." * self.is_weak
        if any(
            span < 0 and row["p"] < SIGNIFICANT for span, row in self.facts.frame("trends").items()
        ):
            weak += " Some single period does stand out, as one among several may by chance."
        return f"The groups show no clear sign of parting before the treatment: {figure}.{weak}"


class TrendsChart(Part):
    id = "chart"
    title = "Draw the groups over time"
    why = "Parallel trends are judged by eye as much as by a test."
    keeps = ("means",)
    part = "findings"

    def is_needed(self) -> bool:
        return not Layout(self.study).is_staggered or bool(self.facts.frame("trends"))

    def work(self) -> Iterator[Action]:
        study = self.study
        if Layout(study).is_staggered:
            yield from self._gaps()
            return
        yield from cell(
            "effect/trends_chart",
            "means",
            outcome=Source("(100 * y)" if study.is_rate else "y"),
            rotation=30 * (len(self.facts["timing"]["start"]) > len("Q1 2020")),
            period=self.spec.period,
            label=f"{'mean ' * (not study.is_rate)}{study.axis_label}",
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def _conclude(self) -> Iterator[Action]:
        study, means = self.study, self.facts.frame("means")
        if Layout(study).is_staggered:
            return
        places = study.headline().interval.places
        treated, untreated = (
            " to ".join(
                study.level(Number(at("means", group, side), means[group][side]), places)
                for side in ("before", "after")
            )
            for group in ("treated", "untreated")
        )
        yield caption(
            f"From before the start to after it, {study.subject} goes from {treated} in the",
            f"treated group, and from {untreated} in the untreated.\n\n",
            "The dotted line is the start. The dashed one is where the treated group would have",
            "been, had it moved in parallel.",
            of="chart",
            part="answer",
        )
        if self.facts.frame("trends"):
            yield from self._gaps()

    def _gaps(self) -> Iterator[Action]:
        study, layout = self.study, Layout(self.study)
        spans = "spans" if layout.width > 1 else "periods"
        yield from cell(
            "effect/trends_chart",
            "gaps",
            not layout.is_staggered and "base",
            shown=Source("100 * " * study.is_rate + "trends"),
            label=study.difference_label,
            since=f"{spans} since the start",
        )
        sides = {"<": "before the start", ">=": "from the start on"}
        counts = [
            f"{count} {words}" for side, words in sides.items() if (count := self._clear(side))
        ]
        base = (
            "the trend of the untreated" if layout.is_staggered else "the gap just before the start"
        )
        yield caption(
            f"Of the {spans} shown, the interval excludes zero in {', and in '.join(counts)}.\n\n",
            f"Each dot is how far the treated lie from {base}, with its 95% interval. Before the",
            "start they should be near zero.",
            of="chart",
            part="answer" if layout.is_staggered else None,
        )

    def _clear(self, side: str) -> str:
        """How many of the periods on that side of the start have an interval that excludes zero."""
        rows = self.facts.frame("trends").items()
        if not (tests := [row["p"] for span, row in rows if (span < 0) == (side == "<")]):
            return ""
        own = f'trends[trends.index {side} 0]["p"]'
        count = value(f"{own}.lt(0.05).sum()") if min(tests) < SIGNIFICANT else "none"
        return f"{count} of the {value(f'len({own})')}"
