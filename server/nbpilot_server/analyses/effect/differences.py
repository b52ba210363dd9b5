"""Difference-in-differences."""

import math
from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.regression import AGAIN, Regression
from nbpilot_server.analyses.effect.study import DIFFERENCES, Part, Study
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, check, say, warn
from nbpilot_server.analyses.wording import listing
from nbpilot_server.errors import Unanswerable

_MOST_SPANS = 120
_MOST_CELLS = 12_000_000
_MOST_STAGGERED_CELLS = 25_000_000
_MOSTLY = 0.5


class Layout:
    """What `Timing` found, as the choices that follow from it."""

    def __init__(self, study: Study) -> None:
        timing, rows = study.facts["timing"], study.sample.size
        self.is_staggered = bool(timing.get("staggered"))
        self.is_absorbed = bool(study.units.column) and timing.get("followed", 0) >= _MOSTLY
        self.is_lone = not self.is_staggered and min(timing.get("units", [2])) == 1
        self.periods = timing["periods before"] + timing["periods after"]
        cells = _MOST_STAGGERED_CELLS if self.is_staggered else _MOST_CELLS
        self.most_spans = max(4, min(_MOST_SPANS, cells // rows))
        self.width = math.ceil(self.periods / self.most_spans)
        self.spans_before = math.ceil(timing["periods before"] / self.width)


def _fixed_within(study: Study) -> str:
    said = (
        f"An adjusted column that is fixed within a {markdown.code(study.panel.key)} adds nothing."
    )
    return said * bool(study.covariates)


class Differences(Regression):
    """For a treatment that starts at one time."""

    id = "differences"
    title = "Take the difference of the differences"
    why = "The untreated group's change stands for what would have happened anyway."
    columns = "*contrast(group & after)"
    raw_columns = "*contrast(group & after, covariates=Z.iloc[:, :1])"

    def is_needed(self) -> bool:
        return not Layout(self.study).is_staggered

    def work(self) -> Iterator[Action]:
        layout = Layout(self.study)
        held = [
            f"each {markdown.code(self.study.panel.key)}" if layout.is_absorbed else "each group",
            "each period",
        ]
        held += ["the adjusted columns"] * bool(self.study.covariates)
        yield say(
            "The estimate is from least squares, of the outcome on being in the treated group "
            f"after the start, with terms for {listing(held)}.",
            f"The periods are many, so they are taken in spans of {layout.width}."
            * (layout.width > 1),
            _fixed_within(self.study) * layout.is_absorbed,
        )
        yield from cell(
            "effect/differences",
            "binned" if layout.width > 1 else "single",
            layout.is_absorbed and "absorbed",
            width=layout.width,
            name=next(iter(self.study.terms)),
        )
        yield from cell("effect/fit", columns=Source(self.columns))

    def second_route(self, values: str) -> list[str]:
        table = "pd.concat([group & after, group, pd.get_dummies(spans), Z, y], axis=1)"
        table += ".astype(float)" + Layout(self.study).is_absorbed * (
            '.pipe(lambda t: t - t.groupby(members).transform("mean").to_numpy())'
        )
        second = f"{table}.pipe(lambda t: np.linalg.lstsq(t.iloc[:, :-1], t.iloc[:, -1], 1e-7))"
        return [check(f"np.allclose({values}, {second}[0][0], atol=1e-5 * y.std())", AGAIN)]

    @property
    def is_sandwich(self) -> bool:
        return super().is_sandwich and not Layout(self.study).is_lone

    @property
    def fewest(self) -> str:
        return 'min(timing["units"])'

    def define_errors(self) -> Iterator[Action]:
        if Layout(self.study).is_lone:
            is_treated = self.facts["timing"]["units"][1] == 1
            yield from cell("effect/errors", "lone", lone=Source("~" * (not is_treated) + "group"))
        else:
            yield from super().define_errors()

    def conclude(self) -> Iterator[Action]:
        yield from super().conclude()
        if Layout(self.study).is_lone:
            yield from warn(
                f"One group is a single {markdown.code(self.study.units.column)}. The interval "
                "takes it to stray from the common trend no more than the others do, which the "
                "data cannot show."
            )
        elif not self.study.units.column and not self.spec.independent:
            yield from warn(
                "The interval does not allow for shocks that hit a whole group at once. If the "
                "rows belong to units, such as stores or states, give those as the cluster."
            )


class Staggered(Part):
    """For a treatment that starts at different times."""

    id = "staggered"
    title = "Set each treated row against untreated ones alone"
    why = "Units that were treated earlier are no comparison, as their effect may still be growing."
    keeps = ("found", "unused")
    is_essential = True

    def is_needed(self) -> bool:
        return Layout(self.study).is_staggered

    def work(self) -> Iterator[Action]:
        study, layout = self.study, Layout(self.study)
        if not study.units.column:
            raise Unanswerable(
                "The treatment starts at different times, and its error then needs three or more "
                "units whose rows are not taken as independent."
            )
        if layout.width > 1:
            raise Unanswerable(
                f"The treatment starts at different times over {layout.periods:,} periods, and a "
                f"table of this size may then have {layout.most_spans}. Use longer periods."
            )
        yield say(
            "A regression with one treatment term would compare the newly treated with those "
            "treated earlier, and could even get the sign wrong. So the levels of units and "
            "periods are fitted on untreated rows alone, and the estimate is the average over all "
            "treated rows.",
            _fixed_within(study),
        )
        yield from cell("effect/errors")
        yield from cell("effect/staggered", study.covariates and "raw", method=DIFFERENCES)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def criteria(self) -> list[str]:
        table = "pd.concat([pd.get_dummies(time), Z, y], axis=1, ignore_index=True).astype(float)"
        centred = "t - t.mask(is_treated, axis=0).groupby(members).transform('mean')"
        slopes = "np.linalg.lstsq(t[arms == 0].iloc[:, :-1], t[arms == 0].iloc[:, -1], 1e-7)[0]"
        gap = f"t[is_treated & is_used].mean() @ np.append(-{slopes}, 1)"
        second = f"{table}.pipe(lambda t: {centred}).pipe(lambda t: {gap})"
        found = f'found[{literal(DIFFERENCES)}]["value"]'
        return [check(f"np.allclose({found}, {second}, atol=1e-5 * y.std())", AGAIN)]

    def _conclude(self) -> Iterator[Action]:
        figure = self.study.figure(DIFFERENCES)
        spread = max(row["sd"] for row in self.facts.frame("groups").values())
        if not figure or figure.error < 1e-10 * spread:
            raise Unanswerable(
                "The effect cannot be given an interval: fewer than two treated units have "
                "untreated rows to stand against, or the outcome has no noise."
            )
        yield from ()
