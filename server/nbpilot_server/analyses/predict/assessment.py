"""Scores the holdout once, and looks at what kind of errors the model makes there."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report, never_saw_holdout
from nbpilot_server.analyses.predict.layout import score_format
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Work, cell, say, section, value, warn
from nbpilot_server.analyses.wording import count

_FEW_ROWS = 50
# From their definitions, and so not through the notebook's own `METRICS`.
_RMSE = "np.sqrt(np.mean((holdout[TARGET] - predicted) ** 2))"
_LOG_LOSS = (
    "-np.log(predicted[np.equal.outer(holdout[TARGET].to_numpy(), np.array(CLASSES))]).mean()"
)
_ROC_AUC = (
    "(pd.Series(predicted[:, POSITIVE]).rank()[y_holdout == POSITIVE].mean()"
    " - (np.sum(y_holdout == POSITIVE) + 1) / 2) / np.sum(y_holdout != POSITIVE)"
)

COVERAGE = (
    f"The 90% prediction intervals hold {value('coverage.iloc[0]', '.0%')} of the holdout "
    f"rows, and are typically {value('coverage.iloc[1]')} wide."
)


def score_source(metric: str, column: str = "model") -> str:
    return f"scores.loc[{literal(metric)}, {literal(column)}]"


def score(metric: str, column: str = "model") -> str:
    return value(score_source(metric, column), score_format(metric))


def loss_removed(study: Study) -> str:
    skill = value(score_source("skill"), ".0%")
    return f"{skill} of the baseline's {study.loss_label}"


def headline(study: Study) -> str:
    metric = study.metric
    return (
        f"On {value('len(holdout)')} rows that it never saw, the model's {study.metric_label} is "
        f"{score(metric)} (95% interval {score(metric, '95% from')} to {score(metric, '95% to')}), "
        f"against {score(metric, 'baseline')} for a baseline that ignores the columns."
    )


class Score(ModelStep):
    id = "holdout"
    title = "Score the holdout"
    why = "This is the one honest estimate; nothing is tuned after it."
    keeps = ("scores",)
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, table = self.study, f"scores{self.facts.place.suffix}"
        yield section("Scores")
        yield say(
            "The check `never_saw_holdout` requires that nothing was learned from these rows: the",
            "code above must predict the same if their targets are changed.",
        )
        yield from cell(
            "predict/holdout",
            study.design.kind,
            "varied" if study.holdout_varies else "uniform",
            blocks=max(2, round(study.rows_in("holdout") ** (2 / 3))),
            resamples=study.sizes.resamples,
            file=f"results/{table}.csv",
        )
        yield Report(
            metrics="holdout_metrics" if self.facts.place.leads else None,
            tables={table: f"results/{table}.csv"},
            requires=[never_saw_holdout(study.target, *["THRESHOLD"] * study.is_binary)],
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        study = self.study
        definitions = {"rmse": _RMSE} if study.is_regression else {"log_loss": _LOG_LOSS}
        if study.is_binary and study.holdout_varies:
            definitions["roc_auc"] = _ROC_AUC
        return [
            "train.index.intersection(holdout.index).empty",
            "np.allclose(predicted[:100], blend.predict(holdout.drop(columns=TARGET)[:100]))",
            'measure(answers(holdout), predicted) == holdout_metrics == dict(scores["model"][:-1])',
            *(f'np.isclose(holdout_metrics["{name}"], {way})' for name, way in definitions.items()),
        ]

    def _conclude(self) -> Iterator[Action]:
        study, scores = self.study, self.facts.frame("scores")
        ends = ("95% from", "cross-validated", "95% to")
        low, expected, high = (scores[study.metric][column] or 0 for column in ends)
        yield say(
            headline(study),
            f"That removes {loss_removed(study)} (`skill` above)." if study.beats_baseline else "",
            f"Cross-validation gave {score(study.metric, 'cross-validated')},",
            "within that interval."
            if low <= expected <= high
            else "outside that interval: the score depends on the rows tested, so weigh both.",
        )
        if not study.beats_baseline:
            yield from warn(
                "The model is no better than the baseline on the holdout, within the noise. These "
                f"columns may say little about {study.target_name}, or there are too few rows to "
                "tell."
            )
        elif study.is_regression and scores["r2"]["model"] < 0:
            yield from warn(
                "R² is below zero: the holdout's level differs from the training rows', and the "
                "model follows it less well than the holdout's own mean would."
            )
        if study.rows_in("holdout") < _FEW_ROWS:
            yield from warn(
                f"The holdout has only {value('len(holdout)')} rows, so its scores are rough."
            )


class Residuals(ModelStep):
    id = "residuals"
    title = "Inspect the residuals"
    why = "One score hides whether errors are even, biased or due to a few rows."
    keeps = ("worst_share",)

    def work(self) -> Iterator[Action]:
        rows, worst = self.study.rows_in("holdout"), _worst_rows(self.study)
        yield section("Residuals")
        yield from cell(
            "predict/residuals",
            worst=worst,
            dot=6 if rows > 2000 else 16,
            bins=min(50, rows // 3 + 3),
        )
        yield say(
            f"Half of the predictions are within {value('residuals.abs().median()')} of the truth,",
            f"and the mean residual is {value('residuals.mean()')}. The largest miss is",
            f"{value('residuals.abs().max()')}, in row {value('squares.index[0]', 'd')} of `data`.",
            concentration(self.study) if worst > 1 else "",
        )

    def acceptance(self) -> list[str]:
        return ["np.allclose(residuals + predicted, y_holdout)"]


def concentration(study: Study) -> str:
    worst = count(_worst_rows(study), "row carries", "rows carry")
    return f"The worst {worst} {value('worst_share', '.0%')} of the holdout's squared error."


def _worst_rows(study: Study) -> int:
    return max(1, study.rows_in("holdout") // 100)


class Intervals(ModelStep):
    id = "intervals"
    title = "Build prediction intervals and measure their coverage"
    why = "A prediction is of more use with its likely error."
    keeps = ("coverage",)

    def work(self) -> Iterator[Action]:
        bands = min(8, self.study.rows_in("train") // 250)
        yield section("Prediction intervals")
        yield say("The cross-validated errors give margins meant to hold nine new rows in ten.")
        yield from cell("predict/intervals", "banded" if bands > 1 else "even", bands=bands)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return ["(low <= high).all()", 'np.array_equal(errors["error"], y_checked - blended)']

    def _conclude(self) -> Iterator[Action]:
        if are_too_narrow(self.study):
            yield from warn(f"{COVERAGE} They are too narrow to rely on.")
        else:
            yield say(COVERAGE)


def are_too_narrow(study: Study) -> bool:
    noise = 2 * (0.9 * 0.1 / study.rows_in("holdout")) ** 0.5
    return bool(study.facts.series("coverage").get("covered", 1) < 0.9 - max(0.03, noise))


class Calibration(ModelStep):
    id = "calibration"
    title = "Check the probabilities and the decisions"
    why = "A probability should come true as often as it says."

    def work(self) -> Iterator[Action]:
        study, shown = self.study, markdown.code(self.study.shown_class)
        yield section("Calibration and decisions")
        yield from cell(
            "predict/calibration",
            study.outcome,
            "many_classes" if len(study.class_counts) > 8 else "few_classes",
            bins=min(10, max(2, study.rows_in("holdout") // 40)),
            label=f"probability of {study.shown_class if study.is_binary else 'the chosen class'}",
            tilt=30 if len("".join(map(str, study.class_counts))) > 30 else 0,
        )
        yield say(calibration(study))
        if study.is_binary and study.holdout_varies:
            yield from cell("predict/trade_off")
            yield say(
                f"The fifth of the holdout ranked most likely to be {shown} holds",
                f"{value('riskiest.sum() / came_true.sum()', '.0%')} of those that are:",
                f"{value('riskiest.mean()', '.0%')} of those rows are {shown}, against",
                f"{value('came_true.mean()', '.0%')} overall.",
            )

    def acceptance(self) -> list[str]:
        return [
            "np.allclose(predicted.sum(axis=1), 1)",
            "confusion.sum(axis=1).loc[lambda n: n > 0].to_dict() == "
            "holdout[TARGET].value_counts().to_dict()",
        ]


def calibration(study: Study) -> str:
    whose = "The probabilities" if study.is_binary else "The chosen classes' probabilities"
    return (
        f"{whose} are on average {value('100 * calibration_gap', '.1f')} percentage points from "
        f"the observed shares. Of the holdout's classes, {value('recall.idxmin()', 'code')} is "
        f"missed most: {value('recall.min()', '.0%')} of its rows are found."
    )
