"""The table of coefficients: in full for the notebook, and in words for the report."""

from collections.abc import Iterator
from dataclasses import replace

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.inference.figures import Number, unit_of_change
from nbpilot_server.analyses.inference.phrases import joined, p_value
from nbpilot_server.analyses.presenting import capital, table
from nbpilot_server.analyses.regress.model import Model, ModelStep
from nbpilot_server.analyses.regress.sentences import Sentences
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Work, cell, check, say, value
from nbpilot_server.analyses.wording import listing, names

_MOST_ROWS = 20
_PARTS = (
    "Where terms are multiplied, the figure for each alone holds only where the other is 0, or at "
    "its reference level."
)


class Coefficients(ModelStep):
    id = "coefficients"
    title = "Lay out the table"
    why = "A reader needs each estimate with its interval, and what each level is set against."
    is_essential = True
    part = "findings"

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
            yield say(
                f"The interval is that of the {ratio}. For the intercept, that column has the",
                f"{ratio.removesuffix(' ratio')} where all the other columns are zero.",
                part="notebook",
            )
        if groups := self.groups:
            exact = "exact" if model.is_linear else "large_sample"
            test = exact if model.errors == "classical" else "hotelling"
            yield from cell("regress/joint", test, groups=groups)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        model = self.model
        shown = f"coefficients.loc[X.columns, {literal([model.measure, 'lower_95', 'upper_95'])}]"
        known = 'estimates[["value", "low", "high"]]'
        known = known if model.is_linear else f"np.exp({known})"
        same = "The saved table has the model's own estimates and intervals."
        return [check(f"np.allclose({shown}, {known}, atol=0, equal_nan=True)", same)]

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

    def _conclude(self) -> Iterator[Action]:
        model, labels = self.model, self._labels
        columns = [name for name in model.estimates if name != model.constant]
        rows = [self._row(name, labels[name]) for name in columns[:_MOST_ROWS]]
        measure = model.measure.replace("_", " ").capitalize()
        if model.is_linear and (unit := unit_of_change(model.unit(self.spec.outcome))):
            measure += f" ({markdown.text(unit)})"
        more = f"The saved table has the other {len(columns) - _MOST_ROWS}."
        notes = joined(more * (len(columns) > _MOST_ROWS), self._reading(), self._as_a_whole())
        shown = table(["Term", measure, "95% interval", "p"], rows)
        yield say("\n\n".join([self._finding(columns), shown, notes, self._fit()]))

    def _row(self, name: str, label: str) -> list[str]:
        """An amount whose unit is tiny, or vast, is told for a handier step."""
        model, figure = self.model, self.model.figure(name)
        if name in model.columns_of and model.is_amount(name) and not model.partners(name):
            step, clause = Sentences(model).step(name, name)
            if step != 1 and name not in self.spec.logs:
                return [capital(clause), *replace(figure, step=step).cells]
        return [label, *figure.cells]

    @property
    def _labels(self) -> dict[str, str]:
        """Each column of `X` in words."""
        model, code, labels, brief = self.model, markdown.code, {}, {}
        for term in self.spec.terms:
            if model.is_amount(term):
                [name] = model.design.names(term)
                labels[name] = brief[name] = "log of " * (term in self.spec.logs) + code(term)
                continue
            reference, own = model.levels(term)
            for name, level in own.items():
                brief[name] = f"{code(term)}: {code(level)}"
                labels[name] = f"{brief[name]} against {code(reference)}"
        for name, (a, b) in model.products.items():
            labels[name] = f"square of {brief[a]}" if a == b else f"{brief[a]} × {brief[b]}"
        return labels

    def _finding(self, columns: list[str]) -> str:
        model = self.model
        known = [name for name in columns if model.estimates[name]["error"]]
        clear = {name for name in known if model.figure(name).interval.is_clear}
        none = 0 if model.is_linear else 1
        if not clear:
            return f"No interval excludes {none}, so no link is shown."
        groups = model.columns_of | {name: [name] for name in model.products}
        linked = [term for term, own in groups.items() if clear.intersection(own)]
        others = [term for term in groups if term not in linked]
        said = (
            f"There is evidence of a link (an interval that excludes {none}) for {names(linked, 6)}"
        )
        return said + f", and not for {names(others, 6)}" * bool(others) + "."

    def _reading(self) -> str:
        """How to read the table."""
        model, spec = self.model, self.spec
        outcome = "the natural log of " * (spec.outcome in spec.logs) + markdown.code(spec.outcome)
        what = {
            "linear": f"A coefficient is the difference in the mean of {outcome}",
            "logistic": f"A ratio multiplies the odds that {model.event}",
            "poisson": f"A ratio multiplies the {'rate' if spec.exposure else 'mean'} of {outcome}",
        }[model.family]
        if model.is_linear and spec.positive_class is not None:
            what = f"A coefficient is the difference in the probability that {model.event}"
        alike = ", among rows that are alike in the other terms" * (len(model.columns_of) > 1)
        step = "For a number, it is for each 1 more, unless another step is named." * any(
            map(model.is_amount, model.columns_of)
        )
        return joined(f"{what}{alike}.", step, _PARTS * bool(spec.interactions))

    def _as_a_whole(self) -> str:
        joint = self.facts.series("joint") if self.keeps else {}
        tests = [
            f"{markdown.code(name)} has {p_value(f'joint[{literal(name)}]', p)}"
            for name, p in joint.items()
            if p is not None
        ]
        return f"Tested as a whole, {listing(tests)}." * bool(tests)

    def _fit(self) -> str:
        model = self.model
        if model.is_linear:
            known = max(0, self.facts["fit_summary"]["r_squared"])
            share = Number('max(0, fit_summary["r_squared"])', known).percent()
            outcome = "the log of " * (model.spec.outcome in model.spec.logs)
            outcome += markdown.code(model.spec.outcome)
            return f"The terms account for {share} of the variance in {outcome} (R²)."
        if model.family == "poisson":
            return ""
        events = value('fit_summary["events"]')
        return f"{model.event} in {events} of the {value('len(X)')} rows."
