"""Saves the model, and writes the model card and the summary."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.result import MODEL_FILE
from nbpilot_server.analyses import conditions, needs
from nbpilot_server.analyses.predict import assessment, explanation
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.spreadsheets import FORMULA, has_formula
from nbpilot_server.analyses.step import cell, say, section, value, warn
from nbpilot_server.analyses.summary import Conclusion, Summary
from nbpilot_server.analyses.wording import as_markdown, bullets, count, listing, names, plain
from nbpilot_server.table import file_name

_WEAK_SKILL = 0.1


class Save(ModelStep):
    id = "save"
    title = "Refit on all rows and save the model"
    why = "The holdout has done its job, and more rows make a better model."
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, table, where = self.study, self.facts.table, self.study.spec.where
        joins = [file.join for file in table.having("lookup") if file.join]
        keys = [key for j in joins if not j.through for key in (j.main_column, *j.also)]
        inputs = [c.name for c in table.main.columns if c.name in {*study.features, *keys}]
        yield section("The saved model")
        yield say(
            f"With the score settled, the blend is fitted again on all {value('len(data)')} rows"
            + (" of the sample." if study.sample or table.main.sample else "."),
            f"The holdout's scores are the estimate for it. `{_model_file(study)}` needs only the",
            "libraries that this notebook imports.",
        )
        yield from cell(
            "predict/save",
            needs.pickler(self.facts.run.options),
            study.kind,
            where and "filtered",
            "intervals" in self.facts.done and "intervals",
            inputs=inputs if keys else Source("FEATURES"),
            scope=markdown.fill(plain(f"rows where {conditions.describe(where)}"), {}, plain=True),
            table=Source("add_lookups(table[self.feature_names_in_])" if keys else "table"),
            file=_model_file(study),
        )

    def acceptance(self) -> list[str]:
        method = "predict" if self.study.is_regression else "predict_proba"
        return [
            "type(model.blend) is type(blend) and model.blend is not blend",
            f'np.allclose(pd.read_pickle("{_model_file(self.study)}").{method}'
            "(data[model.feature_names_in_][:20]), model.blend.predict(data[:20]))",
        ]


class TestFile(ModelStep):
    id = "predict"
    title = "Predict the test file"
    why = "It has no target, so it cannot be scored."

    def work(self) -> Iterator[Action]:
        study, file = self.study, self.study.unlabelled_file
        assert file
        identifier = next((name for name in study.identifiers if file.column(name)), None)
        may_be_formula = has_formula(study.class_counts) or (
            identifier and study.is_text(identifier)
        )
        yield section("Predictions for the test file")
        yield from cell(
            "predict/unlabelled",
            not study.is_regression and study.kind,
            identifier and "identifier",
            may_be_formula and "formulas",
            reading=Source(file.load_code.strip()),
            variable=Source(file.variable),
            identifier=identifier,
            formula=FORMULA,
            file=_predictions_file(study),
        )
        yield say(_test_file_note(study))
        if study.spec.where:
            yield from warn(
                f"Every row of the test file has a prediction, but the model is only for "
                f"those where {conditions.describe(study.spec.where)}."
            )

    def acceptance(self) -> list[str]:
        file = self.study.unlabelled_file
        assert file
        return [f'len(pd.read_csv("{_predictions_file(self.study)}")) == {file.rows}']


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
        shows_effects = "effects" in self.facts.done and study.beats_baseline
        return Conclusion(
            finding,
            Report(rows_used="len(data)" if self.facts.place.leads else None),
            [finding, explanation.effects(study, 3) if shows_effects else ""],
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
            f"`{_model_file(study)}` and call `predict` on a DataFrame",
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
        file = _model_file(study)
        return [
            *steps,
            _test_file_note(study) if "predict" in self.facts.done else "",
            f"Score new rows with `{file}` from Python; `nbpilot predict` uses `{MODEL_FILE}`."
            if file != MODEL_FILE
            else f"Score new rows with `nbpilot predict`, or with `{file}` from Python.",
        ]


def _model_file(study: Study) -> str:
    return MODEL_FILE.replace(".", f"{study.facts.place.suffix}.")


def _predictions_file(study: Study) -> str:
    return f"predictions{study.facts.place.suffix}.csv"


def _test_file_note(study: Study) -> str:
    assert study.unlabelled_file
    return (
        f"Predictions for the {value('len(predictions)')} rows of "
        f"{markdown.code(file_name(study.unlabelled_file))} are in `{_predictions_file(study)}`."
    )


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
