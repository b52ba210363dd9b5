"""A regression's answer, its table in brief, and how far it can be trusted."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_server.analyses import conditions, summary
from nbpilot_server.analyses.inference.phrases import joined
from nbpilot_server.analyses.regress.doubts import Signs
from nbpilot_server.analyses.regress.model import Model
from nbpilot_server.analyses.regress.sentences import Sentences
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.wording import as_markdown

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
        ]
        first, *rest = filter(None, sentences)
        answer = joined(first, *rest, model.units.rests_on() * bool(model.units.column))
        trust = [
            *map(as_markdown, self.facts.warnings),
            "These are associations. A column that is not in the model may lie behind any of them.",
            "An odds ratio is further from 1 than the ratio of the chances, unless the outcome is "
            "rare." * (model.family == "logistic"),
            model.units.rests_on(),
        ]
        report = self.report(model.spec.outcome, "len(X)", self.save.paths, self._estimates(1))
        return summary.Conclusion(answer, report, [first, joined(*rest)], trust)

    def _estimates(self, start: int) -> str:
        measure = self.model.measure
        rows = f"coefficients.loc[X.columns[{start}:{start + _REPORTED_AT_ONCE}]].iterrows()"
        fields = f'value=row[{literal(measure)}], low=row["lower_95"], high=row["upper_95"]'
        fields = f'name=name, measure={literal(measure)}, {fields}, p=row["p"]'
        return f"[dict({fields}) for name, row in {rows}]"
