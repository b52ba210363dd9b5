"""The regression-adjusted estimate, and which standard errors it gets."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.study import Part
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, check, say, warn
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable

AGAIN = "The estimate comes out the same by a second calculation."
_MANY_UNITS = 500
_WIDER = 1.1
_APART = 0.02
_ALIKE = 0.25
_BEYOND_CHANCE = 3.3
_WHY = {
    "textbook": "The errors are the textbook's, as a comparison with robust ones shows no need "
    "to leave them.",
    "robust": "The errors are robust (HC2), as the rows cannot be taken to vary alike.",
}


class Regression(Part):
    """Leaves `fit`, whose first coefficients are the treatment's, and the functions for errors."""

    id = "regression"
    title = "Fit the regression, and choose its errors"
    why = "Comparing like with like takes out what the groups would differ by in any case."
    keeps = ("unexplained", "plain_errors", "both", "unequal", "neighbours", "fewest")
    is_essential = True
    columns = "y, treated, Z"
    raw_columns = "y, treated, Z.iloc[:, :1]"

    def work(self) -> Iterator[Action]:
        held = " and the adjusted columns" * bool(self.study.covariates)
        yield say(f"The estimate is from least squares, of the outcome on the treatment{held}.")
        yield from cell("effect/fit", columns=Source(self.columns))

    def follow_ups(self) -> list[Work]:
        return [self._prepare, self.conclude]

    def criteria(self) -> list[str]:
        """Least squares leaves nothing in the residuals that goes with one of its columns."""
        design = self.study.design
        if not (adjust := [name for name in self.spec.adjust if not design.is_date(name)]):
            return []
        categories = literal(list(filter(design.is_category, adjust)))
        columns = f"pd.get_dummies(data[{literal(adjust)}], columns={categories}).astype(float)"
        varying = f"{columns}.loc[:, lambda table: table.max() > table.min()]"
        said = f"What the model leaves unexplained has no straight-line link with {names(adjust)}."
        return [check(f"{varying}.corrwith(fit.resid).abs().lt(1e-4).all()", said)]

    def second_route(self, values: str) -> list[str]:
        """Criteria for the headline's `values`: they are NumPy's too."""
        second = "np.linalg.lstsq(np.column_stack([treated, Z]), y, -1)[0][: treated.shape[1]]"
        checks = [
            check(f"(({values} - {second}) * treated.std()).abs().max() < 1e-6 * y.std()", AGAIN)
        ]
        if self.study.covariates and not self.study.is_dose:
            gaps = 'groups["mean"].iloc[1:] - groups["mean"].iloc[0]'
            same = f'np.allclose(found["raw"]["value"], {gaps}, atol=1e-6 * y.std())'
            checks.append(check(same, "The raw difference is that between the groups' means."))
        return checks

    @property
    def is_sandwich(self) -> bool:
        """Whether the errors come from the units' own residuals."""
        return bool(self.study.units.column)

    @property
    def errors(self) -> str:
        """The textbook's, unless the variances differ or the robust interval is plainly wider."""
        if self.study.units.column:
            return "by_unit"
        margins = {key: row["high"] - row["value"] for key, row in self.facts.frame("both").items()}
        ratios = [margins["robust", term] / margins["textbook", term] for _, term in margins]
        is_unequal = self.facts["unequal"] is not None and self.facts["unequal"] < SIGNIFICANT
        is_apart = any(abs(ratio - 1) > _APART for ratio in ratios)
        return "robust" if max(ratios) > _WIDER or (is_unequal and is_apart) else "textbook"

    def define_errors(self) -> Iterator[Action]:
        """For rows that belong to units."""
        is_many = self.study.units.count > _MANY_UNITS
        if not is_many:
            yield from cell("inference/clustered")
        yield from cell("effect/errors", "many" if is_many else "few", fewest=Source(self.fewest))

    @property
    def fewest(self) -> str:
        """An expression for the number of units in the smallest group."""
        return "units.nunique()" if self.study.is_dose else "units.groupby(arms).nunique().min()"

    def conclude(self) -> Iterator[Action]:
        if self.is_sandwich and self.facts["fewest"] < 2:
            raise Unanswerable(
                f"One group of {self.spec.treatment!r} lies wholly in one value of "
                f"{self.study.units.column!r}, so the treatment cannot be told from whatever else "
                "sets that one apart."
            )
        if column := self.study.units.column:
            yield from [say(f"The errors are clustered by {names([column])}.")] * self.is_sandwich
            return
        yield say(_WHY[self.errors])
        chance = _BEYOND_CHANCE / self.study.sample.size**0.5
        if (self.facts["neighbours"] or 0) > max(_ALIKE, chance):
            yield from warn(
                "Rows that follow each other in the file stray from the fit alike. If they are a "
                "series in time, or belong to units, the interval is too narrow."
            )

    def _prepare(self) -> Iterator[Action]:
        if (unexplained := self.facts["unexplained"]) is None:
            raise Unanswerable(
                "The effect cannot be estimated: the rows are too few, or the other columns of the "
                "model determine who was treated."
            )
        if unexplained < 1e-20:
            raise self.no_noise()
        if self.study.units.column:
            yield from self.define_errors()
        else:
            yield from cell("effect/errors", "independent")
            yield from cell("effect/spread")

    def no_noise(self) -> Unanswerable:
        return Unanswerable(
            f"{self.spec.outcome!r} is wholly determined by the columns of the model, or is the "
            "same in every unit, so there is no uncertainty to estimate."
        )


class Estimate(Part):
    """Starts `found`, which has a table of intervals for each method."""

    id = "estimate"
    title = "Estimate the effect"
    why = "Beside the raw difference, the estimate shows how much the adjustment did."
    keeps = ("found",)
    is_essential = True

    def __init__(self, model: Regression) -> None:
        super().__init__(model.study)
        self.model = model

    def is_needed(self) -> bool:
        return self.model.is_needed()

    def work(self) -> Iterator[Action]:
        yield from cell(
            "effect/regression",
            self.study.covariates and "raw",
            raw=Source(self.model.raw_columns),
            method=self.study.method,
            errors=Source(self.model.errors),
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def criteria(self) -> list[str]:
        table = f"found[{literal(self.study.method)}]"
        checks = self.model.second_route(f'{table}["value"]')
        reach = '((row["high"] - row["low"]) / 2 / row["error"], row["df"])'
        covers = f"{table}.pipe(lambda row: np.allclose(stats.t.sf{reach}, 0.025))"
        checks.append(check(covers, "The interval has the width of a 95% interval for its error."))
        if self.model.is_sandwich:  # the plain sandwich is about the least that the error can be
            weights = "fit.model.exog @ np.asarray(fit.normalized_cov_params)[0]"
            scores = f"({weights} * fit.resid).groupby(units).sum()"
            said = "The estimate's standard error is at least four fifths of a plain clustered one."
            checks.append(
                check(f'{table}["error"].iloc[0] >= 0.8 * np.linalg.norm({scores})', said)
            )
        return checks

    def _conclude(self) -> Iterator[Action]:
        for place, plain in enumerate(self.facts["plain_errors"]):
            figure = self.study.figure(self.study.method, place)
            if not figure or figure.error < 1e-10 * plain:
                raise self.model.no_noise()
        yield from ()
