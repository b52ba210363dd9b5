"""Fits the model: by least squares, by maximum likelihood, or by Firth's where that has no top."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.regress.model import ModelStep
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Work, cell, check, say, value, warn
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable

TOLERANCE = "1e-3 * y.std() * (X**2).sum() ** 0.5"
"""How far from zero the equations of a fit may be."""
_FEW_EVENTS = 5
"""For each coefficient."""
_FITS = {
    "linear": "The model is a linear regression, fitted by least squares.",
    "logistic": "The model is a logistic regression, in which each term multiplies the odds.",
    "poisson": "The model is a Poisson regression, in which each term multiplies the mean count.",
}


class Separation(ModelStep):
    id = "separation"
    title = "Look for separation"
    why = "If the terms predict some rows perfectly, the usual fit runs off to infinity."
    keeps = ("separated", "separators")
    is_essential = True

    def work(self) -> Iterator[Action]:
        yield from cell("regress/separation", self.model.family)

    def follow_ups(self) -> list[Work]:
        return [self._trace, self._conclude]

    def acceptance(self) -> list[str]:
        return []

    def _trace(self) -> Iterator[Action]:
        if (model := self.model).is_separated:
            yield from cell("regress/separators", columns=model.columns_of, constant=model.constant)

    def _conclude(self) -> Iterator[Action]:
        if not self.model.is_separated:
            yield say("No term, alone or with others, predicts any rows perfectly.")
            return
        terms = self.facts["separators"]
        subject = f"{names(terms)} {'each predict' if len(terms) > 1 else 'predicts'}"
        yield from warn(
            f"There is separation: {subject if terms else 'a combination of the terms predicts'} "
            f"{markdown.code(self.spec.outcome)} perfectly in some rows, so the usual estimates "
            "would be infinite. Firth's penalised likelihood is used instead. For such a term, "
            "trust the end of the interval that is nearer to 1, and not the size of the ratio."
        )


class Fit(ModelStep):
    id = "fit"
    title = "Fit the model"
    why = "The coefficients must solve the model's equations, which are checked afresh."
    keeps = ("fit_summary",)
    is_essential = True

    def work(self) -> Iterator[Action]:
        model = self.model
        yield say(_FITS[model.family])
        if model.is_separated:
            yield from cell(
                "regress/firth",
                model.family,
                offset=Source("offset.to_numpy()") if self.spec.exposure else 0,
                family=model.glm_family,
                glm_offset=Source("offset") if self.spec.exposure else None,
            )
        else:
            yield from cell(
                "regress/fit",
                *(
                    ["linear"]
                    if model.is_linear
                    else ["glm", model.family, model.is_large and "large"]
                ),
                fit=model.fitting(),
                family=model.glm_family,
                offset=Source("offset") if self.spec.exposure else 0,
            )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        model = self.model
        mean = model.mean("X @ fit.params")
        gap = f"y - {mean}"
        if model.is_separated:
            variance = mean if model.family == "poisson" else f"{mean} * (1 - {mean})"
            leverage = f"(np.linalg.qr(X.mul(({variance}) ** 0.5, axis=0))[0] ** 2).sum(axis=1)"
            gap += f" + {leverage} * {'0.5' if model.family == 'poisson' else f'(0.5 - {mean})'}"
        said = "The coefficients solve the equations that define this kind of model's best fit."
        return [check(f"(abs(({gap}) @ X) < {TOLERANCE}).all()", said)]

    def _conclude(self) -> Iterator[Action]:
        model, fit_summary = self.model, self.facts["fit_summary"]
        if model.is_linear and 1 - fit_summary["r_squared"] < 1e-13:
            raise Unanswerable(
                f"{self.spec.outcome!r} follows exactly from {names(model.columns_of)}, so there "
                "is no error to estimate, and no interval to give. If it was computed from one "
                "of them, leave that one out."
            )
        if model.is_linear:
            return
        rarer = fit_summary["events"]
        noun, expression = "events", 'fit_summary["events"]'
        if model.family == "logistic":
            rarer = min(rarer, fit_summary["rows"] - rarer)
            noun, expression = "rows with the rarer outcome", "int(y.value_counts().min())"
        if rarer < _FEW_EVENTS * max(2, model.width - 1):
            width = value("X.shape[1] - 1")
            yield from warn(
                f"There are few {noun}: {value(expression)}, for a model with {width} "
                f"coefficient{'s' * (model.width > 2)} besides the intercept. With so few, the "
                "ratios tend to be too extreme, and the intervals are rough."
            )
