"""The regression-adjusted estimate, and the ways in which its straight lines may mislead."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect import errors
from nbpilot_server.analyses.effect.study import Part, Study
from nbpilot_server.analyses.inference import reversal
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, say, warn
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable

CURVED = "regression with curves"
DOUBLY_ROBUST = "doubly robust"
_ROWS_PER_TERM = 5
_MOST_CURVED_CELLS = 25_000_000
_PLAINLY = 0.01

_WHY = {
    "textbook": "The robust errors tell the same story, so the textbook's are used.",
    "robust": "The rows cannot be taken to vary alike, so the errors are robust (HC2).",
}


class Regression(Part):
    """Leaves `fit`, and starts `found`, which has a table of intervals for each method."""

    id = "regression"
    title = "Estimate the effect"
    why = "Comparing like with like takes out what the groups would differ by in any case."
    keeps = ("unexplained", "both", "unequal", "fewest", "found")
    is_essential = True

    def work(self) -> Iterator[Action]:
        fewest = "units.nunique()" if self.study.is_dose else "units.groupby(arms).nunique().min()"
        yield from cell("effect/fit")
        yield from errors.define(self.study, fewest)

    def follow_ups(self) -> list[Work]:
        return [self._compare_errors, self._estimate, self._conclude]

    def criteria(self) -> list[str]:
        """The estimate is a weighted sum of `y`, and its error one of the residuals."""
        study = self.study
        table = f"found[{literal(study.method)}]"
        weights = "np.linalg.pinv(np.column_stack([treated, Z]))[: treated.shape[1]]"
        checks = [
            f'np.allclose({table}["value"], {weights} @ y, atol=1e-7 * {table}["error"].min())',
            f'np.allclose({table}["high"] - {table}["low"], 2 * {table}["error"] * '
            f'stats.t.isf(0.025, {table}["df"]), atol=0)',
        ]
        scores = f"pd.Series({weights}[0] * fit.resid)"
        if study.units.column:
            plain = f"np.linalg.norm({scores}.groupby(units).sum())"
            checks.append(f'{table}["error"].iloc[0] > 0.8 * {plain}')
        if study.covariates and not study.is_dose:
            gaps = 'groups["mean"].iloc[1:] - groups["mean"].iloc[0]'
            checks.append(f'np.allclose(found["raw"]["value"], {gaps}, atol=1e-7 * y.std())')
        return checks

    def _compare_errors(self) -> Iterator[Action]:
        spec, unit = self.spec, self.study.units.column
        if self.facts["unexplained"] < 1e-20:
            others = " and the adjusted columns" * bool(spec.adjust)
            raise Unanswerable(
                f"{spec.outcome!r} is wholly determined by {spec.treatment!r}{others}, so there is "
                "no uncertainty to estimate. It may have been worked out from them."
            )
        if not unit:
            yield from cell("effect/spread")
        elif self.facts["fewest"] < 2:
            raise Unanswerable(
                f"One group of {spec.treatment!r} lies wholly in one value of {unit!r}, so the "
                "treatment cannot be told from whatever else sets that one apart."
            )

    def _estimate(self) -> Iterator[Action]:
        study, chosen = self.study, errors.chosen(self.study)
        if chosen in _WHY:
            yield say(_WHY[chosen])
        if study.covariates or study.is_dose:
            yield from errors.regression(chosen)
        yield from cell(
            "effect/adjusted",
            study.covariates and "raw",
            method=study.method,
            errors=Source(chosen),
        )

    def _conclude(self) -> Iterator[Action]:
        for place in range(len(self.study.terms)):
            self.study.headline(place)
        yield from ()


class Curves(Part):
    """For a dose, this is the doubly robust estimate."""

    id = "curves"
    title = "Let the adjusted columns bend"
    why = "Holding a column equal along a straight line leaves in whatever part of it is curved."
    keeps = ("found",)

    @property
    def amounts(self) -> list[str]:
        study = self.study
        return [
            name
            for name in study.covariates
            if not study.design.is_category(name) and study.sample.distinct(name) > 2
        ]

    @property
    def method(self) -> str:
        return DOUBLY_ROBUST if self.study.is_dose else CURVED

    def is_needed(self) -> bool:
        terms, rows = self.study.width + len(self.amounts), self.study.sample.size
        return bool(self.amounts) and _ROWS_PER_TERM * terms <= rows <= _MOST_CURVED_CELLS / terms

    def work(self) -> Iterator[Action]:
        yield say(
            f"The same regression, with the squares of {names(self.amounts)} as well.",
            "For a dose, it is right if either the dose or the outcome follows such curves, which "
            "makes it doubly robust." * self.study.is_dose,
        )
        yield from cell("effect/curves", amounts=self.amounts, method=self.method)


class Bend(Part):
    id = "bend"
    title = "Check that each unit of the dose does the same"
    why = "One slope sums up a dose only if its effect neither levels off nor gathers pace."
    keeps = ("bend",)

    def is_needed(self) -> bool:
        return self.study.is_dose

    def work(self) -> Iterator[Action]:
        yield from cell("effect/bend")

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def _conclude(self) -> Iterator[Action]:
        p, dose = self.facts.frame("bend")["square"]["p"], markdown.code(self.spec.treatment)
        if p is not None and p < _PLAINLY:
            yield from warn(
                f"The outcome does not follow {dose} in a straight line, so the estimate is an "
                "average slope, and does not hold at every dose."
            )
        elif p is not None:
            yield say(f"The square of {dose} shows no plain departure from a straight line.")


class Reversal(reversal.Reversal):
    """Of the adjusted estimate, within the groups of a column that was not adjusted for."""

    def __init__(self, study: Study) -> None:
        strata = [] if study.spec.randomised else study.sample.strata
        super().__init__(study.facts, "", strata, "", "", "The estimate")
        self.study = study

    def work(self) -> Iterator[Action]:
        rows = self.study.sample.selection.variable
        yield from cell(
            "effect/reversal", strata=Source(f"{rows}.loc[data.index, {literal(self.strata)}]")
        )

    def acceptance(self) -> list[str]:
        return []
