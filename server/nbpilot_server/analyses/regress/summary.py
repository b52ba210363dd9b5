"""A regression's answer, its table in brief, and how far it can be trusted."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_server.analyses import conditions, summary
from nbpilot_server.analyses.inference.phrases import at
from nbpilot_server.analyses.regress.doubts import Signs
from nbpilot_server.analyses.regress.errors import method
from nbpilot_server.analyses.regress.influence import Influence
from nbpilot_server.analyses.regress.model import Model
from nbpilot_server.analyses.regress.sentences import Sentences
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import as_markdown

_PARTS = (
    "Where terms are multiplied, the figure for each alone holds only where the other is 0, or at "
    "its reference level."
)
_MOST_ROWS = 20
_REPORTED_AT_ONCE = 50
"""The kernel hands over only so much for one expression."""


class Summary(summary.Summary):
    def __init__(self, model: Model, save: Save) -> None:
        super().__init__(model.facts)
        self.model, self.save = model, save

    def work(self) -> Iterator[Action]:
        yield from super().work()
        for start in range(1 + _REPORTED_AT_ONCE, self.model.width, _REPORTED_AT_ONCE):
            yield Report(estimates=self._estimates(start))

    def conclusion(self) -> summary.Conclusion:
        model, said = self.model, Sentences(self.model)
        where, counts = conditions.describe(model.spec.where), model.spec.frequency
        sentences = [
            said.on_average() * said.is_remote,
            said.headline(),
            said.rest_of_the_levels(),
            said.interactions() or said.doubt(),
            said.on_average() * (not said.is_remote),
            said.left_out(),
            said.collinear(),
            Signs(model).of_the_first(),
            "The terms separate the outcome, so these are Firth's estimates." * model.is_separated,
            f"Only rows where {where} are used." * bool(where),
            f"Each case that {markdown.code(counts)} counts is a row." * bool(counts),
            model.sample.rests_on(),
            model.units.rests_on() * bool(model.units.column),
        ]
        answer = " ".join(filter(None, sentences))
        trust = [
            *map(as_markdown, self.facts.warnings),
            f"{method(model)} {model.units.rests_on() * (not model.units.column)}".strip(),
            self._fit(),
            Influence(model).finding(),
            "These are associations. A column that is not in the model may lie behind any of them.",
        ]
        report = self.report(model.spec.outcome, "len(X)", self.save.paths, self._estimates(1))
        paragraphs = [answer, self._table(), self._notes()]
        return summary.Conclusion(answer, report, paragraphs, trust)

    def _estimates(self, start: int) -> str:
        measure = self.model.measure
        rows = f"coefficients.loc[X.columns[{start}:{start + _REPORTED_AT_ONCE}]].iterrows()"
        fields = f'value=row[{literal(measure)}], low=row["lower_95"], high=row["upper_95"]'
        fields = f'name=name, measure={literal(measure)}, {fields}, p=row["p"]'
        return f"[dict({fields}) for name, row in {rows}]"

    def _fit(self) -> str:
        model = self.model
        if model.is_linear:
            share = value('max(0, fit_summary["r_squared"])', ".1%")
            outcome = "the log of " * (model.spec.outcome in model.spec.logs)
            outcome += markdown.code(model.spec.outcome)
            return f"The terms account for {share} of the variance in {outcome} (R²)."
        if model.family == "poisson":
            return "The outcome is modelled as a count, so each term multiplies its mean."
        events = value('fit_summary["events"]')
        return (
            f"{model.event} in {events} of the {value('len(X)')} rows. An odds ratio is further "
            "from 1 than the ratio of the chances, unless the outcome is rare."
        )

    def _notes(self) -> str:
        spec = self.model.spec
        notes = [
            self.model.design.describe_references(),
            "The coefficients are on the scale of the outcome's natural log."
            * (spec.outcome in spec.logs),
            _PARTS * bool(spec.interactions),
        ]
        return " ".join(filter(None, notes))

    def _table(self) -> str:
        model = self.model
        rows = [f"| Term | {model.measure.replace('_', ' ').capitalize()} | 95% interval | p |"]
        rows.append("|:--|--:|--:|--:|")
        columns = [name for name in model.estimates if name != model.constant]
        for name in columns[:_MOST_ROWS]:
            row = model.estimates[name]
            figure = model.figure(name)
            ends = p = ""
            if row["error"]:
                p = "< 0.001" if row["p"] < 0.001 else value(at("estimates", name, "p"), ".3f")
                ends = figure.ends
            rows.append(f"| {markdown.code(name)} | {figure.point} | {ends} | {p} |")
        if more := columns[_MOST_ROWS:]:
            path = markdown.code(next(iter(self.save.paths.values())))
            rows.append(f"\nThe other {len(more)} are in {path}.")
        return "\n".join(rows)
