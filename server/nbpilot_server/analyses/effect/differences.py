"""Difference-in-differences, and the trends before the treatment began."""

import math
from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect import errors
from nbpilot_server.analyses.effect.figures import Figure
from nbpilot_server.analyses.effect.study import Part, Study
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, say, warn
from nbpilot_server.errors import Unanswerable

_MOST_SPANS = 120
_MOST_CELLS = 25_000_000
_MOSTLY = 0.5
_WINDOW = 12
_WINDOW_CELLS = 100_000_000
_ANY_PERIOD = 0.01


class Layout:
    """What `Timing` found, as the choices that follow from it."""

    def __init__(self, study: Study) -> None:
        timing, rows = study.facts["timing"], study.sample.size
        self.is_staggered = bool(timing.get("staggered"))
        self.is_absorbed = bool(study.units.column) and timing.get("followed", 0) >= _MOSTLY
        self.is_lone = not self.is_staggered and min(timing.get("units", [2])) == 1
        self.periods = timing["periods before"] + timing["periods after"]
        self.most_spans = max(4, min(_MOST_SPANS, _MOST_CELLS // rows))
        self.width = math.ceil(self.periods / self.most_spans)
        self.spans_before = math.ceil(timing["periods before"] / self.width)


class Differences(Part):
    id = "differences"
    title = "Take the difference of the differences"
    why = "The untreated group's change stands for what would have happened anyway."
    keeps = ("found", "unused")
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, layout = self.study, Layout(self.study)
        raw = study.covariates and "raw"
        if layout.is_staggered:
            self._require_units(layout)
            yield say(
                "A regression with one treatment term would compare the newly treated with those "
                "treated earlier, and could even get the sign wrong. So the levels of units and "
                "periods are fitted on untreated rows alone."
            )
            yield from cell("effect/errors")
            yield from cell("effect/staggered", raw, method=study.method)
            return
        if layout.is_lone:
            is_treated = self.facts["timing"]["units"][1] == 1
            yield from cell("effect/errors", "lone", lone=Source("~" * (not is_treated) + "group"))
        elif study.units.column:
            yield from errors.define(study, 'min(timing["units"])')
        else:
            yield from cell("effect/errors", "robust")
        yield from errors.regression("by_unit" if study.units.column else "robust")
        yield from cell(
            "effect/differences",
            "binned" if layout.width > 1 else "single",
            layout.is_absorbed and "absorbed",
            raw,
            width=layout.width,
            name=next(iter(study.terms)),
            method=study.method,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def criteria(self) -> list[str]:
        study, layout = self.study, Layout(self.study)
        found = f'found[{literal(study.method)}]["value"].iloc[0]'
        times = "time" if layout.is_staggered else "spans"
        table = f"pd.concat([pd.get_dummies({times}), Z, y], axis=1, ignore_index=True)"
        if layout.is_staggered:
            centred = "t - t.mask(is_treated, axis=0).groupby(members).transform('mean')"
            slopes = (
                "np.linalg.lstsq(t[~is_treated].iloc[:, :-1], t[~is_treated].iloc[:, -1], 1e-7)"
            )
            second = f"t[is_treated & is_used].mean() @ np.append(-{slopes}[0], 1)"
        else:
            table = table.replace("[", "[group & after, group, ", 1)
            centred = "t - t.groupby(members).transform('mean')" if layout.is_absorbed else "t"
            second = "np.linalg.lstsq(t.iloc[:, :-1], t.iloc[:, -1], 1e-7)[0][0]"
        second = f"{table}.astype(float).pipe(lambda t: {centred}).pipe(lambda t: {second})"
        return [f"np.isclose({found}, {second}, atol=1e-5 * y.std())"]

    def _require_units(self, layout: Layout) -> None:
        if not self.study.units.column:
            raise Unanswerable(
                "The treatment starts at different times, and its error then needs three or more "
                "units whose rows are not taken as independent."
            )
        if layout.width > 1:
            raise Unanswerable(
                f"The treatment starts at different times over {layout.periods:,} periods, and a "
                f"table of this size may then have {layout.most_spans}. Use longer periods."
            )

    def _conclude(self) -> Iterator[Action]:
        study, layout = self.study, Layout(self.study)
        unit = markdown.code(study.units.column)
        if not study.figure(study.method):
            raise Unanswerable(
                "The effect cannot be given an interval: too few units are seen both before and "
                "after, or the adjusted columns determine who was treated."
            )
        if study.headline().error <= 1e-10 * abs(study.headline().value):
            raise Unanswerable(
                f"{self.spec.outcome!r} is wholly determined by the groups, the periods and the "
                "adjusted columns, so there is no uncertainty to estimate."
            )
        if layout.width > 1:
            yield say(f"The periods are many, so they are taken in spans of {layout.width}.")
        if layout.is_lone:
            yield from warn(
                f"One group is a single {unit}. The interval takes it to stray from the common "
                "trend no more than the others do, which the data cannot show."
            )
        elif not study.units.column:
            yield from warn(
                "The rows are taken as independent, so the interval does not allow for shocks that "
                "hit a whole group at once. If they belong to units, give those as the `cluster`."
            )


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
        yield from cell(
            "effect/trends",
            "staggered" if layout.is_staggered else "common",
            layout.spans_before > 1 and ("placebo" if layout.is_staggered else "drift"),
            window=window,
            lead=layout.spans_before // 2,
        )

    def follow_ups(self) -> list[Work]:
        return [lambda: [say(self.verdict())]]

    @property
    def drift(self) -> Figure | None:
        if not self.has_kept or Layout(self.study).spans_before < 2:
            return None
        return Figure.of("drift", self.facts["drift"], 0, self.study.is_rate)

    @property
    def has_kept(self) -> bool:
        return "trends" in self.facts.kept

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
        return f"The groups show no clear sign of parting before the treatment: {figure}."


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
            panels=len(self._parts),
            rotation=30 * is_long,
            title=f"{'Mean ' * (not study.is_rate)}{study.share_label}",
            period=spec.period,
            scale=100 if study.is_rate else 1,
            gaps_title=f"{'Points' if study.is_rate else 'Difference'} from {base}",
            gaps_label=f"{'spans' if layout.width > 1 else 'periods'} since the start",
        )
