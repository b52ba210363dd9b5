"""Writes the model card and the summary."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_protocols.result import MODEL_FILE
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.predict import (
    assessment,
    decision,
    effects,
    explanation,
    history,
    verdict,
)
from nbpilot_server.analyses.predict.integrity import latest_rows
from nbpilot_server.analyses.predict.saving import Save, model_file
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.presenting import capital
from nbpilot_server.analyses.step import check, say, value
from nbpilot_server.analyses.summary import Conclusion, Summary
from nbpilot_server.analyses.wording import as_markdown, bullets, count, listing, names
from nbpilot_server.table import file_name


class ModelSummary(ModelStep, Summary):
    title = "Write the model card and the summary"
    why = "Say what was found, how far to trust it and what to do next."
    part = "method"

    def work(self) -> Iterator[Action]:
        card = bullets(f"**{label}:** {text}." for label, text in self._card().items() if text)
        yield say(f"### Model card\n\n{card}")
        yield from super().work()

    def acceptance(self) -> list[str]:
        sentence = "The summary's scores are still those of the holdout's predictions."
        return [check("measure(y_holdout, predicted) == holdout_metrics", sentence)]

    def conclusion(self) -> Conclusion:
        study, finding, rest = self.study, self._finding(), self._rest()
        model, (*acting, notes) = [finding, rest], decision.paragraphs(study)
        answer, paragraphs = [*model, decision.answer(study)], [*model, *acting]
        if decision.comes_first(study):
            answer, paragraphs = [decision.answer(study), *model], [*acting, *model]
        return Conclusion(
            " ".join(filter(None, answer)),
            Report(rows_used="len(data)" if self.facts.place.leads else None),
            [*paragraphs, notes, effects.summary(study)],
            self._trust(),
            self._advice(),
            verdict.headline(study),
        )

    @property
    def reads_every_column(self) -> bool:
        return not self.study.spec.features

    def _card(self) -> dict[str, str]:
        study, output = self.study, "a number"
        if "intervals" in self.facts.done:
            output += ", with `predict_interval` for a 90% range"
        if not study.is_regression:
            output = f"one of {names(sorted(study.class_counts))}, with probabilities"
        if study.is_binary:
            output += f"; {markdown.code(study.shown_class)} from {value('THRESHOLD', '.2f')} up"
        ranked, where = dict.fromkeys(study.drivers + study.features), study.spec.where
        command = "`nbpilot predict FOLDER new.csv --output predictions.csv`, or "
        return {
            "Predicts": f"{study.target_name}: {output}",
            "For": f"rows where {conditions.describe(where)}. It does not refuse others"
            * bool(where),
            "From": f"{count(len(study.features), 'column')}: {names(ranked, 6)}",
            "Left out": names([*study.excluded, *study.too_weak]) or "nothing",
            "Method": f"{value('list(weights.index)')}, weighted by cross-validation",
            "Learned from": f"{value('len(data)')} rows, those of the holdout included",
            "Tested on": f"{_validation(study)} ({value('len(holdout)')} rows)",
            "Scores": listing(verdict.others(study, study.metrics), len(study.metrics)),
            "Not for": "rows unlike these, or claims about cause. Fairness was not assessed",
            "To use it": f"{'' if self.facts.place.suffix else command}unpickle "
            f"`{model_file(study)}` and call `predict` on a DataFrame"
            + (
                f". {usage.removesuffix('.')}" if (usage := Save(self.facts).inputs.usage()) else ""
            ),
        }

    def _finding(self) -> str:
        study, where = self.study, self.study.spec.where
        lead = f"For rows where {conditions.describe(where)}, " if where else ""
        if not study.beats_baseline:
            return f"{capital(lead + verdict.refusal(study))} {verdict.headline(study)}"
        inputs = count(len(study.features), "column")
        if len(study.features) == 1:
            inputs = f"{names(study.features)} alone"
        elif study.drivers:
            how = "most" if study.drivers_lead else "clearly"
            inputs += f", relying {how} on {names(study.drivers[:3])}"
        return (
            f"{lead}{'the' if lead else 'The'} model predicts {study.target_name} from {inputs}. "
            f"{verdict.headline(study)}"
        )

    def _rest(self) -> str:
        study = self.study
        if not study.beats_baseline:
            return ""
        others = listing(verdict.others(study, study.metrics[1:3]))
        return f"{verdict.qualification(study)} It also scores {others}.".lstrip()

    def _trust(self) -> list[str]:
        study, facts = self.study, self.facts
        is_concentrated = facts.kept.get("worst_share", 0) > 0.4 and study.rows_in("holdout") >= 100
        return [
            *map(as_markdown, facts.warnings),
            *decision.trust(study),
            *(past.trust if (past := history.of(facts)) else []),
            *self._close_goals(),
            f"It was tested once, on {_validation(study)}, and may do worse on rows unlike those.",
            explanation.weakest_segment(study),
            assessment.concentration(study) if is_concentrated else "",
            explanation.instability(study),
        ]

    def _close_goals(self) -> Iterator[str]:
        for goal in self.facts.run.goals if self.facts.place.leads else []:
            row = self.facts.frame("scores").get(goal.metric, {})
            low, high = row.get("95% from"), row.get("95% to")
            if low is not None and high is not None and low < goal.threshold < high:
                yield (
                    f"The goal {markdown.text(goal.text)} lies inside the holdout's 95% interval, "
                    "so on other rows the verdict could go the other way."
                )

    def _advice(self) -> list[str]:
        study, steps = self.study, []
        if not study.beats_baseline:
            return ["Do not use this model. Look for columns closer to the outcome, or more rows."]
        suspects = [name for name in study.verdicts.suspects if name in study.features]
        # A history's features are known on their date, as they are made from what came before.
        if leaders := suspects or ([] if study.spec.entity else study.drivers[:3]):
            steps.append(
                f"Confirm that {names(leaders)} will be known when a prediction is needed."
            )
        steps.append(decision.advice(study))
        if study.design.kind == "temporal":
            steps.append("Refit as new rows arrive: the model does not project a trend far ahead.")
        key = study.design.column
        if study.design.kind == "grouped" and not study.spec.split and key not in study.features:
            steps.append(
                f"The model is for new values of {markdown.code(key)}. To predict further rows of "
                "those that it has met, pass `--split random`, which lets it use that column."
            )
        file = model_file(study)
        return [
            *steps,
            f"Score new rows with `{file}` from Python; `nbpilot predict` uses `{MODEL_FILE}`."
            if file != MODEL_FILE
            else f"Score new rows with `nbpilot predict`, or with `{file}` from Python.",
        ]


def _validation(study: Study) -> str:
    column = markdown.code(study.design.column)
    if study.holdout_file:
        return f"your test file, {markdown.code(file_name(study.holdout_file))}"
    if study.holds_out_last_date:
        return latest_rows(study)
    return {
        "random": "a random sample of the rows",
        "grouped": f"values of {column} that it never learned from",
        "temporal": f"the latest rows by {column}",
    }[study.design.kind]
