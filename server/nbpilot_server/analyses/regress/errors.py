"""Chooses the standard errors, and makes the table of coefficients."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.inference.figures import Number
from nbpilot_server.analyses.inference.phrases import at, p_value
from nbpilot_server.analyses.regress.model import Model, ModelStep
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Work, cell, check, say, value, warn
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable

# Limits on the exact small-sample methods, in multiplications. Past them the samples are large.
_SATTERTHWAITE = 2e9
_PROFILE = 5e6
_CR2_UNITS = 20_000
_CR2_CELLS = 2e7

_FEW_DF = 3


class Spread(ModelStep):
    id = "spread"
    title = "Check the residuals' variance"
    why = "The usual errors are right only if the variance is what the model assumes."
    is_essential = True

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.keeps = ["spread"] * (model.family != "logistic")  # another section may have left one

    def work(self) -> Iterator[Action]:
        yield from cell("regress/residuals", "linear" if self.model.is_linear else "weighted")
        if self.model.family != "logistic":
            yield from cell("regress/spread", self.model.family)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        said = "The rows' leverages add up to the number of coefficients, as they must."
        return [check("np.isclose(leverage.sum(), X.shape[1])", said)]

    def _conclude(self) -> Iterator[Action]:
        model = self.model
        if model.family == "logistic":
            return
        spread = self.facts["spread"]
        if model.is_linear:
            p = p_value("min(spread.values())", min(spread.values()))
            fine = f"There is no clear sign of unequal variances (Breusch-Pagan, {p})."
            found = f"Some rows stray further from the fit than others: unequal variances ({p})."
        else:
            times = Number('spread["dispersion"]', spread["dispersion"]).ratio()
            stated = f"their variance is {times} times what a Poisson model assumes"
            fine = f"The counts show no clear overdispersion: {stated}."
            side = "over" if spread["dispersion"] > 1 else "under"
            found = f"The counts show {side}dispersion: {stated}."
        if not model.is_spread_uneven:
            yield say(fine)
        elif model.errors == "classical":
            yield from warn(f"{found} The classical errors, which were asked for, ignore that.")
        else:
            yield from warn(f"{found} The intervals allow for that.")


class Errors(ModelStep):
    id = "errors"
    title = "Work out the intervals"
    why = "An estimate means little without its error, which is checked by a second route."
    keeps = ("estimates",)
    is_essential = True

    def work(self) -> Iterator[Action]:
        model = self.model
        yield from cell(
            "regress/tabulate",
            model.errors == "classical" and "final",
            df=Source("len(X) - X.shape[1]" if model.is_linear else "np.inf"),
        )
        if profiled := _profiled(model):
            is_spread = model.family == "poisson" and model.errors != "classical"
            dispersion = Source('max(1, spread["dispersion"])') if is_spread else 1
            yield from cell("regress/profile", profiled=profiled, dispersion=dispersion)
        if model.errors != "classical":
            yield from self._sandwich()

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        model, first = self.model, "estimates.iloc[1]"
        same = "The estimates that get intervals are the fitted coefficients."
        criteria = [check('estimates["value"].equals(fit.params)', same)]
        if not model.has("fit_summary"):
            return criteria
        if model.is_separated:
            inside = 'estimates["value"].between(estimates["low"], estimates["high"])'
            said = "Every estimate that has an interval lies within it."
            return [*criteria, check(f'({inside} | estimates["error"].isna()).all()', said)]
        tail = f'stats.t.sf(({first}["high"] - {first}["value"]) / {first}["error"], {first}["df"])'
        criteria.append(self._error_agrees())
        said = (
            "The first coefficient's upper limit, if any, is that of a 95% interval for its error."
        )
        reaches = check(f"not abs({tail} - 0.025) > 1e-6", said)
        return criteria if model.is_quasi else [*criteria, reaches]

    def _error_agrees(self) -> str:
        """The first coefficient is a weighted sum of the outcomes, whose variance is plain."""
        model, error = self.model, 'estimates["error"].iloc[1]'
        mean, whose = "fit.fittedvalues", "The first coefficient's standard error"
        scaled = "X" if model.is_linear else "X.mul(fit.family.variance(fit.mu) ** 0.5, axis=0)"
        inverse = f'np.linalg.inv(np.linalg.qr({scaled}, mode="r"))'
        if model.errors == "classical":
            scale = f" * (((y - {mean}) ** 2).sum() / (len(X) - X.shape[1])) ** 0.5"
            found = f"np.linalg.norm({inverse}[1]){scale * model.is_linear}"
            said = f"{whose} is within 1% of a second calculation."
            return check(f"np.isclose({error}, {found}, rtol=0.01, atol=0)", said)
        scores = f"(X @ (lambda A: A @ A[1])({inverse}) * (y - {mean}))"
        if model.errors == "robust":
            found = f"np.linalg.norm({scores} / np.sqrt(spare))"
            if model.is_quasi:
                quasi = "(fit.pearson_chi2 / (len(X) - X.shape[1])) ** 0.5 * fit.bse.iloc[1]"
                found = f"max({found}, {quasi})"
            alone = "abs(pulls[~is_free, 1]).sum() > 1e-4 * abs(pulls[:, 1]).max()"
            said = f"{whose} is within 1% of a second calculation, unless it rests on a lone row."
            return check(f"not abs({error} / {found} - 1) > 0.01 or {alone}", said)
        units = model.sample.other(model.units.column or "")
        if self.facts.loaded.columns[model.units.column or ""].missing:
            units = Source("units")
        found = f"np.linalg.norm({scores}.groupby({units}).sum())"
        is_rough = 'not estimates["df"].iloc[1] > 10'
        said = f"{whose} is at least three quarters of a plain clustered one, unless units are few."
        return check(f"{is_rough} or not {error} < 0.75 * {found}", said)

    def _sandwich(self) -> Iterator[Action]:
        model, categories = self.model, {}
        if model.errors == "robust":
            is_small = model.sample.size * model.width**3 <= _SATTERTHWAITE
            parts = ["robust", "few_rows" if is_small else "many_rows", "tabulated"]
        else:
            parts = ["few_units"] if _is_cr2(model) else ["many_units", "tabulated"]
            for term in model.columns_of:
                if not model.is_amount(term):
                    reference, own = model.levels(term)
                    categories[term] = (reference, {level: name for name, level in own.items()})
        if "few_units" in parts:
            yield from cell("inference/clustered")
        yield from cell(
            "regress/sandwich",
            *parts,
            "separated" if model.is_separated else model.is_quasi and "quasi",
            (model.is_separated or model.is_quasi) and "wider",
            categories and "levels",
            categories=categories,
        )

    def _conclude(self) -> Iterator[Action]:
        model = self.model
        if not model.shown:
            unit, remedy = model.units.column, "Classical `errors` would give one."
            cause = "the rows that bear on it are fitted exactly"
            if unit:
                cause = f"a level has rows from only one {unit!r}, or all those show the same"
                remedy = "Choose another `reference`, or take the rows as independent."
            raise Unanswerable(f"{model.lead!r} can get no interval: {cause}. {remedy}")
        kept = "The saved table has classical errors too." * (model.errors != "classical")
        yield say(_method(model), kept)
        if unknown := [name for name, row in model.estimates.items() if row["error"] is None]:
            yield from warn(
                f"There is no interval for {names(unknown, 3)}. The errors come from how much the "
                f"{'units' if model.units.column else 'rows'} that bear on a coefficient disagree, "
                "and there is only one of them, or all agree."
            )
        df = model.estimates[model.shown[0]]["df"]
        if model.errors != "classical" and df and df < _FEW_DF:
            freedom = value(at("estimates", model.shown[0], "df"), ".1f")
            yield from warn(
                f"Very few {'units' if model.units.column else 'rows'} carry the estimate for "
                f"{markdown.code(model.shown[0])} ({freedom} degrees of freedom), so its interval "
                "is wide and rough."
            )


def _method(model: Model) -> str:
    """A sentence that names the errors and the intervals."""
    if model.errors == "clustered":
        kind = "CR2, with Satterthwaite's degrees of freedom" if _is_cr2(model) else "CR1"
        said = f"The standard errors are clustered by {markdown.code(model.units.column)} ({kind})."
    elif model.is_quasi and not model.is_separated:
        said = "Each term has the wider of its quasi-Poisson and its robust (HC2) interval."
    elif model.errors == "robust":
        said = "The standard errors are robust (HC2, with Satterthwaite's degrees of freedom)."
    else:
        said = "The standard errors are the classical ones."
    if profiled := _profiled(model):
        which = "" if len(profiled) == model.width else " of the terms that separate"
        wider = " where those are wider" * (model.errors != "classical")
        return f"{said} The intervals{which} come from the profile of Firth's likelihood{wider}."
    is_wald = not model.is_linear and model.errors == "classical"
    return said + " The intervals are Wald's." * is_wald


def _is_cr2(model: Model) -> bool:
    units = model.units.count
    if not model.spec.cluster:  # a row with no unit is a unit of its own
        units += model.facts.loaded.columns[model.units.column or ""].missing
    return units <= _CR2_UNITS and units * model.width**2 <= _CR2_CELLS


def _profiled(model: Model) -> list[str]:
    """The columns whose likelihood is profiled: all, if that takes no more than seconds."""
    if not model.is_separated:
        return []
    everything = [model.constant, *(name for name in model.planned if name not in model.aliased)]
    separating = [name for term in model.facts["separators"] for name in model.columns_of[term]]
    cost = (model.sample.size + 200) * (model.width + 5) ** 2
    return next((own for own in (everything, separating) if len(own) * cost <= _PROFILE), [])
