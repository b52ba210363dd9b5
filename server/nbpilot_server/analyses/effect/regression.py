"""The regression-adjusted estimate, and which standard errors it gets."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.study import Part
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, say, warn
from nbpilot_server.errors import Unanswerable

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
    """Leaves `fit`, and starts `found`, which has a table of intervals for each method."""

    id = "regression"
    title = "Estimate the effect"
    why = "Comparing like with like takes out what the groups would differ by in any case."
    keeps = ("unexplained", "plain_errors", "both", "unequal", "neighbours", "fewest", "found")
    is_essential = True
    columns = "y, treated, Z"
    raw_columns = "y, treated, Z.iloc[:, :1]"

    def work(self) -> Iterator[Action]:
        yield from cell("effect/fit", columns=Source(self.columns))

    def follow_ups(self) -> list[Work]:
        return [self._prepare, self._estimate, self.conclude]

    def criteria(self) -> list[str]:
        """The estimate is a weighted sum of `y`."""
        study = self.study
        weights = "np.linalg.pinv(np.column_stack([treated, Z]))[: treated.shape[1]]"
        gap = f'(found[{literal(study.method)}]["value"] - {weights} @ y) * treated.std()'
        checks = [f"({gap}).abs().max() < 1e-6 * y.std()", *self.error_criteria()]
        if study.covariates and not study.is_dose:
            gaps = 'groups["mean"].iloc[1:] - groups["mean"].iloc[0]'
            checks.append(f'np.allclose(found["raw"]["value"], {gaps}, atol=1e-7 * y.std())')
        return checks

    def error_criteria(self) -> list[str]:
        """With units, the plain sandwich is about the least that the error can be."""
        table = f"found[{literal(self.study.method)}]"
        reach = f'({table}["high"] - {table}["low"]) / 2 / {table}["error"]'
        checks = [f'np.allclose(stats.t.sf({reach}, {table}["df"]), 0.025)']
        if self.study.units.column:
            scores = "(np.linalg.pinv(fit.model.exog)[0] * fit.resid).groupby(units).sum()"
            checks.append(f'{table}["error"].iloc[0] >= 0.8 * np.linalg.norm({scores})')
        return checks

    def errors(self) -> str:
        """The textbook's, unless the variances differ or the robust interval is plainly wider."""
        if self.study.units.column:
            return "by_unit"
        margins = {key: row["high"] - row["value"] for key, row in self.facts.frame("both").items()}
        ratios = [margins["robust", term] / margins["textbook", term] for _, term in margins]
        is_unequal = self.facts["unequal"] is not None and self.facts["unequal"] < SIGNIFICANT
        is_apart = any(abs(ratio - 1) > _APART for ratio in ratios)
        return "robust" if max(ratios) > _WIDER or (is_unequal and is_apart) else "textbook"

    def why_errors(self) -> str:
        return _WHY.get(self.errors(), "")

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
        study = self.study
        for place in range(len(study.terms)):
            figure = study.figure(study.method, place)
            if not figure or figure.error < 1e-10 * self.facts["plain_errors"][place]:
                raise self._no_noise()
        chance = _BEYOND_CHANCE / study.sample.size**0.5
        if not study.units.column and (self.facts["neighbours"] or 0) > max(_ALIKE, chance):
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
            raise self._no_noise()
        if self.study.units.column:
            yield from self.define_errors()
        else:
            yield from cell("effect/errors", "independent")
            yield from cell("effect/spread")

    def _estimate(self) -> Iterator[Action]:
        study = self.study
        if study.units.column and not self.spec.period and self.facts["fewest"] < 2:
            raise Unanswerable(
                f"One group of {self.spec.treatment!r} lies wholly in one value of "
                f"{study.units.column!r}, so the treatment cannot be told from whatever else sets "
                "that one apart."
            )
        if why := self.why_errors():
            yield say(why)
        yield from cell(
            "effect/regression",
            study.covariates and "raw",
            raw=Source(self.raw_columns),
            method=study.method,
            errors=Source(self.errors()),
        )

    def _no_noise(self) -> Unanswerable:
        return Unanswerable(
            f"{self.spec.outcome!r} is wholly determined by the columns of the model, so there is "
            "no uncertainty to estimate. It may have been worked out from them."
        )
