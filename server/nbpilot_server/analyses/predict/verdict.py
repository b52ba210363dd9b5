"""Whether the model beats the baseline, and the figures that show it.

Two tests count: the interval of the metric that the user reads, and that of the skill, which
compares the two row by row and so is usually the sharper. Where they differ, both are told.
"""

from nbpilot_protocols.goals import METRICS
from nbpilot_server.analyses.predict.step import score_of
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import value

_WEAK_SKILL = 0.1


def score(study: Study, metric: str, column: str = "model") -> str:
    return score_of(study, _source(metric, column), metric)


def headline(study: Study) -> str:
    model, low, high, baseline = (
        score(study, study.metric, column) for column in ("model", "95% from", "95% to", "baseline")
    )
    return (
        f"On {value('len(holdout)')} rows that it never saw, the model's {study.metric_label} is "
        f"{model} (95% interval {low} to {high}), against {baseline} for a baseline that ignores "
        "the columns."
    )


def refusal(study: Study) -> str:
    """Of a model that is not shown to beat the baseline. It starts in lower case."""
    if not study.holdout_varies:
        return (
            f"the holdout has only one value of {study.target_name}, so its scores cannot show "
            "whether a model beats the baseline."
        )
    return f"no model predicted {study.target_name} clearly better than the baseline."


def qualification(study: Study) -> str:
    """What the headline's figures alone would not show, or would seem to deny."""
    if not study.beats_baseline:
        return ""
    share, low, high = (value(_source("skill", c), ".0%") for c in ("model", "95% from", "95% to"))
    loss = f"the baseline's {study.loss_label}"
    skill = study.facts.frame("scores")["skill"]
    if not study.is_ahead:
        return (
            f"That interval does not put it ahead of the baseline, but compared row by row it "
            f"removes {share} of {loss} (95% interval {low} to {high})."
        )
    if (skill["95% from"] or 0) <= 0:
        what = "gain is" if study.is_regression else "probabilities are"
        return f"Its {what} less sure: the share of {loss} that it removes may be {low} to {high}."
    is_weak = skill["model"] < _WEAK_SKILL
    return f"It is a weak model: it removes {share} of {loss}." if is_weak else ""


def others(study: Study, metrics: list[str]) -> list[str]:
    return [f"{METRICS[name].label} {score(study, name)}" for name in metrics]


def _source(metric: str, column: str) -> str:
    return f"scores.loc[{literal(metric)}, {literal(column)}]"
