"""The first term in the outcome's own units: its average marginal effect, and its plot."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.regress.model import Model, ModelStep
from nbpilot_server.analyses.regress.sentences import Sentences
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, say, section

_MOST_LINES = 6


class Margins(ModelStep):
    id = "margins"
    title = "Put the first term in the outcome's units"
    why = "A ratio does not say how much is at stake, and an interaction has no single slope."
    keeps = ("margins",)

    def is_needed(self) -> bool:
        """If an interaction of the first term lacks a column, some rows have no prediction."""
        model = self.model
        if not model.has("estimates"):
            return True
        lacking = [
            name
            for name, pair in model.design.products().items()
            if set(pair) & set(model.first) and {name, *pair} & set(model.aliased)
        ]
        return not lacking

    def work(self) -> Iterator[Action]:
        model = self.model
        yield section("The first term, in the outcome's units")
        kind = "amount" if model.is_amount(model.lead) else "levels"
        yield from cell(
            "regress/margins",
            model.family,
            self._products and "products",
            "pair" if model.is_pair(model.lead) else kind,
            (self._products or not model.is_linear) and "shown",
            first=model.first,
            products=self._products,
            offset=Source("offset[rows.index]") if self.spec.exposure else 0,
            shown=model.shown,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        """The cell changes the rows and predicts again, and this goes by the chain rule."""
        model = self.model
        if not model.has("estimates"):
            return ['margins["value"].notna().all()']
        name, link = model.shown[0], "X @ fit.params"
        slope = f"fit.params[{literal(name)}]"
        for product, pair in self._products.items():
            for other in (b for a, b in (pair, pair[::-1]) if a == name):
                slope += f" + fit.params[{literal(product)}] * X[{literal(other)}]"
        if model.is_linear:
            found = f"np.mean({slope})"
        elif model.is_amount(model.lead) and not model.is_pair(model.lead):
            found = f"np.mean(({slope}) * fit.family.variance({model.mean(link)}))"
        else:
            own = literal([*model.first, *self._products])
            to_reference = f"X[{own}] @ fit.params[{own}]"
            if len(model.first) == 1:
                to_reference = f"(X[first[0]] - X[first[0]].min()) * ({slope})"
            link += f" - {to_reference}"
            found = f"np.mean({model.mean(f'{link} + {slope}')} - {model.mean(link)})"
        margin = '(margins["high"] - margins["low"]).iloc[0] / 1e3'
        return [f'np.isclose(margins["value"].iloc[0], {found}, rtol=1e-3, atol={margin})']

    @property
    def _products(self) -> dict[str, tuple[str, str]]:
        first = set(self.model.first)
        return {name: pair for name, pair in self.model.products.items() if first & set(pair)}

    def _conclude(self) -> Iterator[Action]:
        if said := Sentences(self.model).on_average():
            yield say(said, "That is the average marginal effect.")


class Chart(ModelStep):
    id = "chart"
    title = "Draw the first term"
    why = "The fitted outcome along the first term shows its size and its shape."

    def is_needed(self) -> bool:
        return self.model.has("margins") or not self.model.has("estimates")

    def work(self) -> Iterator[Action]:
        model, split = self.model, self._split()
        slots: dict[str, Any] = {"term": model.lead, "outcome": outcome_label(model), **split}
        if model.is_amount(model.lead):
            days = ", in days from the earliest" * model.design.is_date(model.lead)
            parts = ["amount", *(["points"] if model.is_linear else ["bounded", "rug"])]
            bounds = (0, 1 if model.family == "logistic" else None)
            slots |= {"term": model.first[0] + days, "size": dot_size(model), "bounds": bounds}
        else:
            reference, own = model.levels(model.lead)
            labels = [str(level)[:40] for level in [reference, *own.values()]]
            height = round(1.4 + len(labels) * (0.4 if split else 0.22), 1)
            parts, slots = ["levels"], slots | {"labels": labels, "height": height}
        is_adjusted = len(model.columns_of) > 1 + bool(split)
        title = (
            "Fitted values, with 95% intervals" + ", averaged over the other terms" * is_adjusted
        )
        yield from cell(
            "regress/chart", *parts, "split" if split else "whole", title=title, **slots
        )
        if "points" in parts and len(model.columns_of) > 1:
            yield say("Each point is a row's residual, added to the line.")

    def acceptance(self) -> list[str]:
        return []

    def _split(self) -> dict[str, Any]:
        """One line for each level, or each third, of a term that the first interacts with."""
        model = self.model
        for partner in model.partners(model.lead):
            column, distinct = f"data[{literal(partner)}]", model.sample.distinct(partner)
            if partner == model.lead or model.design.is_date(partner):
                continue
            if distinct <= _MOST_LINES:
                return {"parts": Source(column), "moderator": partner}
            if model.is_amount(partner):
                thirds = Source(f'pd.qcut({column}, 3, duplicates="drop")')
                return {"parts": thirds, "moderator": partner}
        return {}


def outcome_label(model: Model) -> str:
    spec = model.spec
    if spec.positive_class is not None:
        return f"chance that {spec.outcome} is {spec.positive_class}"
    return f"log({spec.outcome})" if spec.outcome in spec.logs else spec.outcome


def dot_size(model: Model) -> int:
    return 20 if model.sample.size < 300 else 6
