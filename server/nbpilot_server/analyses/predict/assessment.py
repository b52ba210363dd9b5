"""Scores the holdout once, and looks at what kind of errors the model makes there."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_server.analyses.predict.layout import score_format
from nbpilot_server.analyses.predict.study import Study, studied
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Recipe, cell, say, section, value, warn
from nbpilot_server.analyses.wording import count

_FEW_ROWS = 50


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


def _score(study: Study) -> Iterator[Action]:
    yield section("Scores")
    yield from cell(
        "predict/holdout",
        is_grouped=study.design.kind == "grouped",
        is_temporal=study.design.kind == "temporal",
        is_uniform=not study.holdout_varies,
        blocks=max(2, round(study.rows_in("holdout") ** (2 / 3))),
        resamples=study.sizes.resamples,
    )
    yield Report(metrics="holdout_metrics")


def _judge_scores(study: Study) -> Iterator[Action]:
    row = study.facts.frame("scores")[study.metric]
    is_expected = (row["95% from"] or 0) <= (row["cross-validated"] or 0) <= (row["95% to"] or 0)
    yield say(
        headline(study),
        f"That removes {loss_removed(study)} (`skill` above)." if study.beats_baseline else "",
        f"Cross-validation gave {score(study.metric, 'cross-validated')},",
        "within that interval."
        if is_expected
        else "outside that interval: the score depends on which rows are tested, so weigh both.",
    )
    if not study.beats_baseline:
        yield from warn(
            "The model is no better than the baseline on the holdout, within the noise. These "
            f"columns may say little about {study.target_name}, or there are too few rows to tell."
        )
    elif study.is_regression and study.facts.frame("scores")["r2"]["model"] < 0:
        yield from warn(
            "R² is below zero: the holdout's level differs from the training rows', and the model "
            "follows it less well than the holdout's own mean would."
        )
    if study.rows_in("holdout") < _FEW_ROWS:
        yield from warn(
            f"The holdout has only {value('len(holdout)')} rows, so its scores are rough."
        )


def _residuals(study: Study) -> Iterator[Action]:
    rows = study.rows_in("holdout")
    yield section("Residuals")
    yield from cell(
        "predict/residuals",
        worst=_worst_rows(study),
        dot=6 if rows > 2000 else 16,
        bins=min(50, rows // 3 + 3),
    )
    yield say(
        f"Half of the predictions are within {value('residuals.abs().median()')} of the truth, and",
        f"the mean residual is {value('residuals.mean()')}. The largest miss is",
        f"{value('residuals.abs().max()')}, in row {value('squares.index[0]', 'd')}.",
        concentration(study) if _worst_rows(study) > 1 else "",
    )


def _worst_rows(study: Study) -> int:
    return max(1, study.rows_in("holdout") // 100)


def concentration(study: Study) -> str:
    worst = count(_worst_rows(study), "row carries", "rows carry")
    return f"The worst {worst} {value('worst_share', '.0%')} of the holdout's squared error."


def _intervals(study: Study) -> Iterator[Action]:
    yield section("Prediction intervals")
    yield say("The cross-validated errors give margins meant to hold nine new rows in ten.")
    yield from cell("predict/intervals", bands=min(8, study.rows_in("train") // 250))


def coverage() -> str:
    return (
        f"The 90% prediction intervals hold {value('coverage.iloc[0]', '.0%')} of the holdout "
        f"rows, and are typically {value('coverage.iloc[1]')} wide."
    )


def _judge_intervals(study: Study) -> Iterator[Action]:
    noise = 2 * (0.9 * 0.1 / study.rows_in("holdout")) ** 0.5
    if study.facts.series("coverage")["covered"] < 0.9 - max(0.03, noise):
        yield from warn(coverage() + " They are too narrow to rely on.")
    else:
        yield say(coverage())


def calibration() -> str:
    return (
        f"The probabilities are on average {value('100 * calibration_gap', '.1f')} percentage "
        f"points from the observed shares. The class missed most is "
        f"{value('recall.idxmin()', 'code')}: {value('recall.min()', '.0%')} of its rows are found."
    )


def _calibration(study: Study) -> Iterator[Action]:
    shown = markdown.code(study.shown_class)
    yield section("Calibration and decisions")
    yield from cell(
        "predict/calibration",
        is_binary=study.is_binary,
        classes=len(study.class_counts),
        bins=min(10, max(2, study.rows_in("holdout") // 40)),
        label=f"probability of {study.shown_class if study.is_binary else 'the chosen class'}",
        tilt=30 if len("".join(map(str, study.class_counts))) > 30 else 0,
    )
    yield say(calibration())
    if study.is_binary and study.holdout_varies:
        yield from cell("predict/trade_off")
        yield say(
            f"The fifth of rows ranked most likely to be {shown} holds",
            f"{value('riskiest.sum() / came_true.sum()', '.0%')} of all such cases:",
            f"{value('riskiest.mean()', '.0%')} of those rows are {shown}, against",
            f"{value('came_true.mean()', '.0%')} overall.",
        )


SCORE = Recipe(
    "holdout",
    "Score the holdout",
    "This is the one honest estimate; nothing is tuned after it.",
    [studied(_score), studied(_judge_scores)],
    [
        "len(predicted) == len(holdout)",
        "np.isfinite(list(holdout_metrics.values())).all()",
    ],
    keeps=["scores"],
    is_essential=True,
)
RESIDUALS = Recipe(
    "residuals",
    "Inspect the residuals",
    "One score hides whether errors are even, biased or due to a few rows.",
    [studied(_residuals)],
    ["np.isfinite(residuals).all()"],
    keeps=["worst_share"],
)
INTERVALS = Recipe(
    "intervals",
    "Build prediction intervals and measure their coverage",
    "A prediction is of more use with its likely error.",
    [studied(_intervals), studied(_judge_intervals)],
    ["(low <= high).all()"],
    keeps=["coverage"],
)
CALIBRATION = Recipe(
    "calibration",
    "Check the probabilities and the decisions",
    "A probability should come true as often as it says.",
    [studied(_calibration)],
    ["np.allclose(predicted.sum(axis=1), 1)", "confusion.to_numpy().sum() == len(holdout)"],
)
