"""Scores the holdout once, and looks at what kind of errors the model makes there."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report, never_saw_holdout
from nbpilot_protocols.goals import METRICS
from nbpilot_server.analyses.predict import verdict
from nbpilot_server.analyses.predict.gains import Gains
from nbpilot_server.analyses.predict.step import ModelStep, in_units
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Work, caption, cell, check, say, value, warn
from nbpilot_server.analyses.wording import count

_FEW_ROWS = 50
_FEW_OF_A_CLASS = 30
# From their definitions, and so not through the notebook's own `METRICS`.
_RMSE = "np.sqrt(np.mean((holdout[TARGET] - predicted) ** 2))"
_LOG_LOSS = (
    "-np.log(predicted[np.equal.outer(holdout[TARGET].to_numpy(), np.array(CLASSES))]"
    ".clip(1e-4)).mean()"
)
_ROC_AUC = (
    "(pd.Series(predicted[:, POSITIVE]).rank()[y_holdout == POSITIVE].mean()"
    " - (np.sum(y_holdout == POSITIVE) + 1) / 2) / np.sum(y_holdout != POSITIVE)"
)
# How many independent trials a score is worth, of n rows with m in the rarest class. ROC AUC's
# gives the variance of the Mann-Whitney statistic under chance.
_WORTH = {
    "accuracy": "n",
    "roc_auc": "3 * m * (n - m) / (n + 1)",
    "balanced_accuracy": "4 * m * (n - m) / n",
}


class Score(ModelStep):
    id = "holdout"
    title = "Score the holdout"
    why = "This is the one honest estimate; nothing is tuned after it."
    keeps = ("scores",)
    is_essential = True
    part = "findings"

    def work(self) -> Iterator[Action]:
        study, table, rows = self.study, f"scores{self.facts.place.suffix}", self._rows
        worth = self._worth()
        yield from cell(
            "predict/holdout",
            study.kind,
            rows,
            rows != "random" and "in_blocks",
            "varied" if study.holdout_varies else "uniform",
            worth and "few_of_a_class",
            worth=worth,
            blocks=max(2, round(study.rows_in("holdout") ** (2 / 3))),
            resamples=study.sizes.resamples,
            file=f"results/{table}.csv",
        )
        unseen = check(
            never_saw_holdout(study.target, *["THRESHOLD"] * study.is_binary),
            "Nothing was learned from the holdout: with other values in it, the model is the same.",
        )
        yield Report(
            metrics="holdout_metrics" if self.facts.place.leads else None,
            tables={table: f"results/{table}.csv"},
            requires=[unseen],
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        study = self.study
        definitions = {"rmse": _RMSE} if study.is_regression else {"log_loss": _LOG_LOSS}
        if study.is_binary and study.holdout_varies:
            definitions["roc_auc"] = _ROC_AUC
        return [
            check(
                "train.index.intersection(holdout.index).empty",
                "No row that was scored is a training row.",
            ),
            check(
                f"np.allclose(predicted[:100], blend.{study.predict}"
                "(holdout.drop(columns=TARGET)[:100]))",
                "The predictions are the model's, and are the same with the target taken away.",
            ),
            check(
                "measure(answers(holdout), predicted) == holdout_metrics == "
                'dict(scores["model"][:-1])',
                "The reported scores are those of the holdout's predictions.",
            ),
            *(
                check(
                    f'np.isclose(holdout_metrics["{name}"], {way})',
                    f"The {METRICS[name].label} is the same when worked out from its definition.",
                )
                for name, way in definitions.items()
            ),
        ]

    @property
    def _rows(self) -> str:
        """How they depend on each other. A history's holdout has one date, and each entity once."""
        return "random" if self.study.holds_out_last_date else self.study.design.kind

    def _worth(self) -> dict[str, Source]:
        study, counts = self.study, list(self.study.class_counts.values())
        if not counts or not study.holdout_varies:
            return {}
        if min(counts) * study.rows_in("holdout") / sum(counts) >= _FEW_OF_A_CLASS:
            return {}
        shares = [name for name in study.metrics if name != "log_loss"]
        # Among many classes, one rare one says little of a mean over them all.
        ways = _WORTH if study.is_binary else dict.fromkeys(shares, "n")
        return {name: Source(ways.get(name, "m")) for name in shares}

    def _conclude(self) -> Iterator[Action]:
        study, scores = self.study, self.facts.frame("scores")
        ends = ("95% from", "cross-validated", "95% to")
        low, expected, high = (float(f"{scores[study.metric][end] or 0:.3g}") for end in ends)
        yield caption(
            verdict.headline(study),
            "\n\n" + verdict.qualification(study),
            f"Cross-validation gave {verdict.score(study, study.metric, 'cross-validated')},",
            "within the holdout's interval."
            if low <= expected <= high
            else "outside the holdout's interval: the score depends on the rows, so weigh both.",
            of="table",
        )
        if not study.holdout_varies:
            yield from warn(f"The model is untested: {verdict.refusal(study)}")
        elif not study.beats_baseline:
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
    part = "findings"

    def work(self) -> Iterator[Action]:
        study, worst = self.study, _worst_rows(self.study)
        yield from cell(
            "predict/residuals",
            worst=worst,
            dot=2 if study.rows_in("holdout") > 2000 else 8,
            across=self.axis_label("predicted"),
            up=self.axis_label(f"actual {study.target}"),
        )
        typical, largest = (
            in_units(study, f"residuals.abs().{size}()", is_change=True)
            for size in ("median", "max")
        )
        yield caption(
            f"Half of the holdout's predictions are within {typical} of the truth, and the largest",
            f"miss is {largest}.\n\nEach dot is a row; on the grey line the prediction is exact.",
            of="chart",
            part="answer",
        )

    def acceptance(self) -> list[str]:
        return [
            check(
                "np.allclose(residuals + predicted, y_holdout)",
                "Each error is the actual value less the prediction.",
            )
        ]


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
    part = "findings"

    @property
    def _bands(self) -> int:
        return min(8, self.study.rows_in("train") // 250)

    def work(self) -> Iterator[Action]:
        bands = self._bands
        yield from cell("predict/intervals", "banded" if bands > 1 else "even", bands=bands)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return [
            check("(low <= high).all()", "No interval ends below its start."),
            check(
                'np.array_equal(errors["error"], y_checked - blended)',
                "The intervals come from the errors in cross-validation, not from the holdout's.",
            ),
        ]

    def _conclude(self) -> Iterator[Action]:
        study = self.study
        width = in_units(study, "np.median(high - low)", is_change=True)
        coverage = (
            f"The 90% prediction intervals hold {value('coverage.iloc[0]', '.0%')} of the holdout "
            f"rows, and are typically {width} wide."
        )
        noise = 2 * (0.9 * 0.1 / study.rows_in("holdout")) ** 0.5
        if self.facts.series("coverage")["covered"] < 0.9 - max(0.03, noise):
            yield from warn(f"{coverage} They are too narrow to rely on.")
        else:
            by_size = ", among predictions of a like size" * (self._bands > 1)
            yield say(coverage, f"Their margins are the errors in cross-validation{by_size}.")


class Calibration(ModelStep):
    id = "calibration"
    title = "Check the probabilities and the decisions"
    why = "A probability should come true as often as it says."
    part = "findings"

    def work(self) -> Iterator[Action]:
        study = self.study
        whose = "The probabilities" if study.is_binary else "The chosen classes' probabilities"
        what = study.shown_class if study.is_binary else "the chosen class"
        yield from cell(
            "predict/calibration",
            study.outcome,
            bins=min(10, max(2, study.rows_in("holdout") // 40)),
            across=f"predicted chance of {what} (%)",
            up="came true (% of rows)",
        )
        yield caption(
            f"{whose} are on average {value('100 * calibration_gap', '.1f')} percentage points",
            "from how often they came true.\n\nEach dot is a group of holdout rows; on the grey",
            "line the two agree.",
            of="chart",
            part=None if Gains(self.facts).is_needed() else "answer",
        )
        is_many = len(study.class_counts) > 6
        yield from cell("predict/confusion", "many_classes" if is_many else "few_classes")
        rule = "Taking the likeliest class"
        if study.is_binary:
            rule = f"Calling a row {markdown.code(what)} from {value('THRESHOLD', '~2')} up"
        yield caption(
            f"{rule} finds {value('recall.min()', '.0%')} of the holdout's rows of",
            f"{value('recall.idxmin()', 'code')}, and no smaller share of any other class.",
            of="table",
        )

    def acceptance(self) -> list[str]:
        return [
            check(
                "np.allclose(predicted.sum(axis=1), 1)", "Each row's probabilities add up to one."
            ),
            check(
                "confusion.sum(axis=1).to_dict() == "
                "holdout[TARGET].value_counts().loc[lambda rows: rows > 0].to_dict()",
                "The table of decisions counts every holdout row once, under its own class.",
            ),
        ]
