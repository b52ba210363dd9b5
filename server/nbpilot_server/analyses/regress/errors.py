"""Chooses the standard errors, and makes the table of coefficients."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.inference.phrases import at, p_value
from nbpilot_server.analyses.regress.model import Model, ModelStep
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, say, value, warn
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
        return ["np.isclose(leverage.sum(), X.shape[1])"]

    def _conclude(self) -> Iterator[Action]:
        model = self.model
        if model.family == "logistic":
            return
        spread = self.facts["spread"]
        if model.is_linear:
            p = p_value("min(spread.values())", min(spread.values()))
            fine = f"There is no clear sign of unequal variances (Breusch-Pagan, {p})."
            found = f"The residuals have unequal variances (Breusch-Pagan, {p})."
        else:
            times = value('spread["dispersion"]', ".2f" if spread["dispersion"] < 10 else ",.0f")
            stated = f"their variance is {times} times what a Poisson model assumes"
            fine = f"The counts show no clear overdispersion: {stated}."
            side = "over" if spread["dispersion"] > 1 else "under"
            found = f"The counts show {side}dispersion: {stated}."
        if not model.is_spread_uneven:
            yield say(fine)
        elif model.errors == "classical":
            yield from warn(f"{found} The classical errors, which were asked for, ignore that.")
        else:
            yield from warn(
                f"{found} The intervals allow for that. The saved table has classical errors too."
            )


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
        criteria = ['estimates["value"].equals(fit.params)']
        if not model.has("fit_summary"):
            return criteria
        if model.is_separated:
            inside = 'estimates["value"].between(estimates["low"], estimates["high"])'
            return [*criteria, f'({inside} | estimates["error"].isna()).all()']
        tail = f'stats.t.sf(({first}["high"] - {first}["value"]) / {first}["error"], {first}["df"])'
        criteria.append(self._error_agrees())
        return criteria if model.is_quasi else [*criteria, f"not abs({tail} - 0.025) > 1e-6"]

    def _error_agrees(self) -> str:
        """The first coefficient is a weighted sum of the outcomes, whose variance is plain."""
        model, error = self.model, 'estimates["error"].iloc[1]'
        mean = "fit.fittedvalues"
        scaled = "X" if model.is_linear else "X.mul(fit.family.variance(fit.mu) ** 0.5, axis=0)"
        inverse = f'np.linalg.inv(np.linalg.qr({scaled}, mode="r"))'
        if model.errors == "classical":
            scale = f" * (((y - {mean}) ** 2).sum() / (len(X) - X.shape[1])) ** 0.5"
            found = f"np.linalg.norm({inverse}[1]){scale * model.is_linear}"
            return f"np.isclose({error}, {found}, rtol=0.01, atol=0)"
        scores = f"(X @ (lambda A: A @ A[1])({inverse}) * (y - {mean}))"
        if model.errors == "robust":
            found = f"np.linalg.norm({scores} / np.sqrt(spare))"
            if model.is_quasi:
                quasi = "(fit.pearson_chi2 / (len(X) - X.shape[1])) ** 0.5 * fit.bse.iloc[1]"
                found = f"max({found}, {quasi})"
            alone = "abs(pulls[~is_free, 1]).sum() > 1e-4 * abs(pulls[:, 1]).max()"
            return f"not abs({error} / {found} - 1) > 0.01 or {alone}"
        units = model.sample.other(model.units.column or "")
        if self.facts.loaded.columns[model.units.column or ""].missing:
            units = Source("units")
        found = f"np.linalg.norm({scores}.groupby({units}).sum())"
        is_rough = 'not estimates["df"].iloc[1] > 10'
        return f"{is_rough} or not {error} < 0.75 * {found}"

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
        yield say(method(model))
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


class Coefficients(ModelStep):
    id = "coefficients"
    title = "Lay out the table"
    why = "A reader needs each estimate with its interval, and what each level is set against."
    is_essential = True

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.keeps = ["joint"] * bool(model.has("estimates") and self.groups)

    def work(self) -> Iterator[Action]:
        model = self.model
        references: dict[str, str] = {}
        for term in self.spec.terms:
            if not model.is_amount(term):
                reference, own = model.levels(term)
                references |= dict.fromkeys(own, str(reference))
        yield from cell(
            "regress/table",
            not model.is_linear and "ratios",
            model.errors != "classical" and "compared",
            model.aliased and "aliased",
            references and "references",
            measure=model.measure,
            order=[model.constant, *model.planned],
            references=references,
        )
        if not model.is_linear:
            ratio = model.measure.replace("_", " ")
            base = ratio.removesuffix(" ratio")
            yield say(
                f"The interval is that of the {ratio}. For the intercept, that column has the",
                f"{base} where all the other columns are zero.",
            )
        if groups := self.groups:
            exact = "exact" if model.is_linear else "large_sample"
            test = exact if model.errors == "classical" else "hotelling"
            yield say("A term that has several coefficients is also tested as a whole.")
            yield from cell("regress/joint", test, groups=groups)

    def acceptance(self) -> list[str]:
        model = self.model
        shown = f"coefficients.loc[X.columns, {literal([model.measure, 'lower_95', 'upper_95'])}]"
        known = 'estimates[["value", "low", "high"]]'
        known = known if model.is_linear else f"np.exp({known})"
        return [f"np.allclose({shown}, {known}, atol=0, equal_nan=True)"]

    @property
    def groups(self) -> dict[str, list[str]]:
        """The categories and interactions that can be tested jointly. Firth's have no Wald test."""
        model = self.model
        groups = {t: own for t, own in model.columns_of.items() if not model.partners(t)}
        for a, b in self.spec.interactions:
            if a != b:
                groups[f"{a}:{b}"] = model.products_of(a, b)
        return {
            name: own
            for name, own in groups.items()
            if len(own) > 1 and not model.is_separated
            if all(model.estimates[each]["error"] for each in own)
        }


def method(model: Model) -> str:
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
