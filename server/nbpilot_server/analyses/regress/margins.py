"""The first term in the outcome's own units: its average marginal effect."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.regress.model import ModelStep
from nbpilot_server.analyses.regress.sentences import Sentences
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, check, say


class Margins(ModelStep):
    id = "margins"
    title = "Put the first term in the outcome's units"
    why = "A ratio does not say how much is at stake, and an interaction has no single slope."
    keeps = ("margins",)
    part = "notebook"  # the summary says it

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
        kind = "amount" if model.is_amount(model.lead) else "levels"
        yield from cell(
            "regress/margins",
            model.family,
            self._products and "products",
            "pair" if model.is_pair(model.lead) else kind,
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
            return [
                check('margins["value"].notna().all()', "The first term has an average effect.")
            ]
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
        return [
            check(
                f'np.isclose(margins["value"].iloc[0], {found}, rtol=1e-3, atol={margin})',
                f"The average difference in the outcome that goes with {markdown.code(name)} is "
                "the same by a second formula.",
            )
        ]

    @property
    def _products(self) -> dict[str, tuple[str, str]]:
        first = set(self.model.first)
        return {name: pair for name, pair in self.model.products.items() if first & set(pair)}

    def _conclude(self) -> Iterator[Action]:
        if said := Sentences(self.model).on_average():
            yield say(said, "That is the average marginal effect.")
