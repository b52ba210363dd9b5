"""Whether the groups moved in parallel before the treatment began."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.differences import Layout
from nbpilot_server.analyses.effect.figures import Figure
from nbpilot_server.analyses.effect.study import Part
from nbpilot_server.analyses.step import Work, cell, say, section, warn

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
        yield say("Here the outcome may also change over time by the adjusted columns.")
        part = "staggered" if Layout(self.study).is_staggered else "common"
        yield from cell("effect/own_trends", part, method=OWN_TRENDS)


class Trends(Part):
    id = "trends"
    title = "Look at the trends before"
    why = "Groups that were drifting apart before would have shown a difference with no treatment."
    keeps = ("trends", "drift")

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
        return Figure.of("drift", self.facts["drift"], 0, self.study.is_rate)

    @property
    def is_doubtful(self) -> bool:
        before = [row["p"] for span, row in self.facts.frame("trends").items() if span < 0]
        is_uneven = min(before, default=1) * len(before) < _ANY_PERIOD and bool(before)
        return is_uneven or bool(self.drift and self.drift.is_clear)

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
        headline = self.study.headline()
        is_weak = headline.is_clear and drift.low <= headline.value <= drift.high
        weak = " That does not rule out a drift as large as the estimate." * is_weak
        return f"The groups show no clear sign of parting before the treatment: {figure}.{weak}"


class TrendsChart(Part):
    id = "chart"
    title = "Draw the groups over time"
    why = "Parallel trends are judged by eye as much as by a test."

    def is_needed(self) -> bool:
        return bool(self._parts)

    @property
    def _parts(self) -> list[str]:
        is_common = not Layout(self.study).is_staggered
        return ["means"] * is_common + ["gaps"] * bool(self.facts.frame("trends"))

    def work(self) -> Iterator[Action]:
        study, spec, layout = self.study, self.spec, Layout(self.study)
        is_long = len(self.facts["timing"]["start"]) > len("Q1 2020")
        base = "the untreated trend" if layout.is_staggered else "the gap just before the start"
        yield from cell(
            "effect/trends_chart",
            *self._parts,
            len(self._parts) > 1 and "base",
            panels=len(self._parts),
            rotation=30 * is_long,
            title=f"{'Mean ' * (not study.is_rate)}{study.share_label}",
            period=spec.period,
            scale=100 if study.is_rate else 1,
            gaps_title=f"{'Points' if study.is_rate else 'Difference'} from {base}",
            gaps_label=f"{'spans' if layout.width > 1 else 'periods'} since the start",
        )
