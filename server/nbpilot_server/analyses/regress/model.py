"""What the steps of a regression know of it, from the spec and from the steps before."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

from nbpilot_protocols import markdown, units
from nbpilot_protocols.actions import Part
from nbpilot_protocols.specs import Regress
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference.design import Design
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT
from nbpilot_server.analyses.inference.sample import Sample
from nbpilot_server.analyses.inference.units import Units
from nbpilot_server.analyses.regress.cases import Cases
from nbpilot_server.analyses.regress.figures import Figure
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Step
from nbpilot_server.table import holds_numbers

_MEASURES = {"linear": "coefficient", "logistic": "odds_ratio", "poisson": "rate_ratio"}
MOST_CODES = 10
INFLATED = 10
LARGE = 3_000_000
"""In cells of `X`."""
_MOST_SHOWN = 3
_UNDERDISPERSED = 0.99


class Model:
    """A term is a column of the data. Its columns are those of `X` that stand for it."""

    def __init__(self, facts: Facts[Regress]) -> None:
        self.facts, spec = facts, facts.spec
        self.spec, self.family, self.lead = spec, spec.family or "linear", spec.terms[0]
        self.is_linear, self.measure = self.family == "linear", _MEASURES[self.family]
        needed = [spec.outcome, *spec.terms, *filter(None, [spec.exposure])]
        self.sample = Sample(facts, needed, [*filter(None, [spec.frequency])])
        self.cases = Cases(facts, self.sample.selection.variable)
        if spec.frequency:
            self.sample.selection.variable = Source("cases")
        unclustered = replace(facts, spec=spec.replace(independent=True))
        seeks_none = not spec.cluster and (spec.errors == "classical" or spec.frequency)
        self.units = Units(
            unclustered if seeks_none else facts, self.sample, spec.outcome, spec.terms
        )
        self.design = Design(
            self.sample, spec.terms, spec.categorical, spec.reference, spec.logs, spec.interactions
        )
        self.constant = "(Intercept)" if "Intercept" in spec.terms else "Intercept"

    def has(self, name: str) -> bool:
        """Whether that variable is kept yet. While the plan is made, none is."""
        return name in self.facts.kept

    @cached_property
    def planned(self) -> list[str]:
        """All the columns but the constant, aliased or not."""
        mains = [name for term in self.spec.terms for name in self.design.names(term)]
        return [*mains, *self.design.products()]

    @property
    def aliased(self) -> dict[str, list[str]]:
        """The columns that were dropped, each with those that add up to it."""
        return dict(self.facts.kept.get("aliased", {}))

    @cached_property
    def columns_of(self) -> dict[str, list[str]]:
        """Of each term that is left."""
        found = {term: self._left(self.design.names(term)) for term in self.spec.terms}
        return {term: own for term, own in found.items() if own}

    @cached_property
    def products(self) -> dict[str, tuple[str, str]]:
        return {n: pair for n, pair in self.design.products().items() if n not in self.aliased}

    @property
    def width(self) -> int:
        return 1 + len(self._left(self.planned))

    @property
    def first(self) -> list[str]:
        return self.columns_of[self.lead]

    @property
    def shown(self) -> list[str]:
        """The first term's columns that the answer speaks of."""
        own = [name for name in self.first if self.estimates[name]["error"]]
        return own if len(own) <= _MOST_SHOWN + 1 else own[:_MOST_SHOWN]

    def partners(self, term: str) -> list[str]:
        """The terms that it is multiplied with, and itself if it is squared."""
        pairs = [(a, b) for a, b in self.spec.interactions if self.products_of(a, b)]
        return [b if a == term else a for a, b in pairs if term in (a, b)]

    def products_of(self, one: str, other: str) -> list[str]:
        """The columns that are left of the interaction of two terms."""
        return self._left(list(replace(self.design, interactions=[(one, other)]).products()))

    def is_amount(self, term: str) -> bool:
        return not self.design.is_category(term) and not self.is_flag(term)

    def is_flag(self, term: str) -> bool:
        """Whether it holds 0 and 1, or false and true, and stands in `X` as it is."""
        return not self.design.is_category(term) and set(self.sample.levels(term)) == {0, 1}

    def is_pair(self, term: str) -> bool:
        """Whether it is an amount with two values a unit apart, as the codes 1 and 2 are."""
        levels = list(self.sample.levels(term))
        is_plain = self.is_amount(term) and term not in self.spec.logs
        return is_plain and len(levels) == 2 and levels[1] - levels[0] == 1

    def levels(self, term: str) -> tuple[Any, dict[str, Any]]:
        """Of a category or a flag: its reference, and the level of each of its columns."""
        levels = list(self.sample.levels(term))
        reference = levels[0] if self.is_flag(term) else self.design.reference(term)
        levels.remove(reference)
        return reference, dict(zip(self.design.names(term), levels, strict=True))

    @property
    def numbers(self) -> list[str]:
        """The columns of the data that are used as numbers."""
        spec, columns = self.spec, self.facts.loaded.columns
        terms = [term for term in spec.terms if not self.design.is_category(term)]
        used = [*[spec.outcome] * (spec.positive_class is None), *terms, spec.exposure]
        return [name for name in dict.fromkeys(used) if name and holds_numbers(columns[name])]

    @property
    def is_separated(self) -> bool:
        return bool(self.facts.kept.get("separated"))

    @property
    def errors(self) -> Literal["classical", "robust", "clustered"]:
        if self.units.column:
            return "clustered"
        return self.spec.errors or ("robust" if self.is_spread_uneven else "classical")

    @property
    def is_spread_uneven(self) -> bool:
        """Whether the residuals' variance is not what the family assumes."""
        spread = self.facts.kept.get("spread", {})
        if "dispersion" in spread:  # too little of it only makes the classical errors cautious
            is_under = spread["p"] > _UNDERDISPERSED and not self.is_separated
            return bool(spread["p"] < SIGNIFICANT or is_under)
        return any(p < SIGNIFICANT for p in spread.values())

    @property
    def is_quasi(self) -> bool:
        """Whether quasi-Poisson errors stand beside the robust ones. Each alone is too narrow."""
        return self.family == "poisson" and self.errors == "robust" and not self.spec.errors

    @cached_property
    def estimates(self) -> dict[str, dict[str, Any]]:
        """On the scale of the coefficients."""
        self.facts["estimates"]
        return self.facts.frame("estimates")

    def figure(self, name: str) -> Figure:
        """As the table has it."""
        return Figure(
            "estimates", name, self.estimates[name], "plain" if self.is_linear else "ratio"
        )

    def unit(self, column: str) -> str:
        """Empty for the log of a column, as it is for one whose unit the data does not give."""
        return "" if column in self.spec.logs else units.unit_of(self.facts.loaded.columns[column])

    @property
    def event(self) -> str:
        return f"{markdown.code(self.spec.outcome)} is {markdown.code(self.spec.positive_class)}"

    @property
    def is_large(self) -> bool:
        return self.sample.size * self.width > LARGE

    @property
    def glm_family(self) -> Source:
        return Source(f"sm.families.{'Poisson' if self.family == 'poisson' else 'Binomial'}()")

    def fitting(self, rows: str = "") -> Source:
        """The call that fits it, to all rows or to those of an index. QR minds no scale."""
        at = f".loc[{rows}]" if rows else ""
        if self.is_linear:
            return Source(f'sm.OLS(y{at}, X{at}).fit(method="qr")')
        offset = f", offset=offset{at}" if self.spec.exposure else ""
        start = "fit.params" if rows else "start"
        how = f'{start}, method="newton"' if self.is_large else 'wls_method="qr"'
        return Source(f"sm.GLM(y{at}, X{at}, {self.glm_family}{offset}).fit({how})")

    def mean(self, link: str) -> str:
        """An expression for the fitted outcome, whatever family the cell gave."""
        if self.family == "poisson":
            return f"np.exp({link}{' + offset' * bool(self.spec.exposure)})"
        return f"({link})" if self.is_linear else f"sm.families.links.Logit().inverse({link})"

    def _left(self, columns: Sequence[str]) -> list[str]:
        return [name for name in columns if name not in self.aliased]


class ModelStep(Step):
    part: Part = "method"

    def __init__(self, model: Model) -> None:
        super().__init__(model.facts)
        self.model, self.spec = model, model.spec
