"""Writes the model card and the summary."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.result import MODEL_FILE
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.predict import assessment, effects, explanation
from nbpilot_server.analyses.predict.saving import model_file
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.predict.unlabelled import test_file_note
from nbpilot_server.analyses.step import say, section, value
from nbpilot_server.analyses.summary import Conclusion, Summary
from nbpilot_server.analyses.wording import as_markdown, bullets, count, listing, names
from nbpilot_server.table import file_name

_WEAK_SKILL = 0.1


class ModelSummary(ModelStep, Summary):
    title = "Write the model card and the summary"
    why = "Say what was found, how far to trust it and what to do next."

    def work(self) -> Iterator[Action]:
        yield section("Model card")
        yield say(bullets(f"**{label}:** {text}." for label, text in self._card().items() if text))
        yield from super().work()

    def acceptance(self) -> list[str]:
        return ["measure(y_holdout, predicted) == holdout_metrics"]

    def conclusion(self) -> Conclusion:
        study, finding = self.study, self._finding()
        return Conclusion(
            finding,
            Report(rows_used="len(data)" if self.facts.place.leads else None),
            [finding, effects.summary(study)],
            self._trust(),
            self._advice(),
            assessment.headline(study),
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
            "Scores": _scores(study.metrics),
            "Not for": "rows unlike these, or claims about cause. Fairness was not assessed",
            "To use it": f"{'' if self.facts.place.suffix else command}unpickle "
            f"`{model_file(study)}` and call `predict` on a DataFrame",
        }

    def _finding(self) -> str:
        study, where = self.study, self.study.spec.where
        lead = f"For rows where {conditions.describe(where)}, " if where else ""
        if not study.beats_baseline:
            return (
                f"{lead}{'no' if lead else 'No'} model predicted {study.target_name} clearly "
                f"better than the baseline. {assessment.headline(study)}"
            )
        inputs = count(len(study.features), "column")
        if len(study.features) == 1:
            inputs = f"{names(study.features)} alone"
        elif study.drivers:
            inputs += f", relying most on {names(study.drivers[:3])}"
            if len(study.features) > explanation.SHORTLIST:
                inputs += f" of the {explanation.SHORTLIST} tested"
        finding = (
            f"{lead}{'the' if lead else 'The'} model predicts {study.target_name} from {inputs}. "
            f"{assessment.headline(study)} It also scores {_scores(study.metrics[1:3])}."
        )
        if self.facts.frame("scores")["skill"]["model"] >= _WEAK_SKILL:
            return finding
        return f"{finding} It is a weak model: it removes {assessment.loss_removed(study)}."

    def _trust(self) -> list[str]:
        study, facts = self.study, self.facts
        by_step = {
            "intervals": "" if assessment.are_too_narrow(study) else assessment.COVERAGE,
            "calibration": assessment.calibration(study),
            "segments": explanation.weakest_segment(study),
            "stability": explanation.stability(study),
        }
        is_concentrated = facts.kept.get("worst_share", 0) > 0.4 and study.rows_in("holdout") >= 100
        return [
            f"It was tested once, on {_validation(study)}.",
            *self._close_goals(),
            assessment.concentration(study) if is_concentrated else "",
            *(sentence for step, sentence in by_step.items() if step in facts.done),
            *map(as_markdown, facts.warnings),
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
        if leaders := suspects or study.drivers[:3]:
            steps.append(
                f"Confirm that {names(leaders)} will be known when a prediction is needed."
            )
        if study.is_binary:
            steps.append(
                f"Set the threshold, now {value('THRESHOLD', '.2f')}, from what a miss and a false "
                "alarm each cost."
            )
        if study.design.kind == "temporal":
            steps.append("Refit as new rows arrive: the model does not project a trend far ahead.")
        file = model_file(study)
        return [
            *steps,
            test_file_note(study) if "predict" in self.facts.done else "",
            f"Score new rows with `{file}` from Python; `nbpilot predict` uses `{MODEL_FILE}`."
            if file != MODEL_FILE
            else f"Score new rows with `nbpilot predict`, or with `{file}` from Python.",
        ]


def _scores(metrics: list[str]) -> str:
    scores = (f"{METRICS[name].label} {assessment.score(name)}" for name in metrics)
    return listing(scores, len(metrics))


def _validation(study: Study) -> str:
    column = markdown.code(study.design.column)
    if study.holdout_file:
        return f"your test file, {markdown.code(file_name(study.holdout_file))}"
    return {
        "random": "a random sample of the rows",
        "grouped": f"values of {column} that it never learned from",
        "temporal": f"the latest rows by {column}",
    }[study.design.kind]
