"""The other ways that each judgement call could go. `resolve.pick` reads the picked id."""

from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.planning import Candidate
from nbpilot_server.analyses.predict import leaks, splits
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.wording import listing

_METRIC_REASONS = {
    "rmse": "Counts large misses most; the model aims at the mean.",
    "mae": "Counts every unit of error alike, so outliers matter less.",
    "mape": "Judges errors relative to the true value.",
    "r2": "The share of variance explained; ranks models as RMSE does.",
    "roc_auc": "Judges the ranking of rows, whatever the threshold.",
    "log_loss": "Judges the probabilities themselves.",
    "accuracy": "The share of right answers; flatters when one class dominates.",
    "balanced_accuracy": "Gives each class the same weight, however rare.",
    "f1": "Balances misses against false alarms.",
    "precision": "The share of flagged rows that are right.",
    "recall": "The share of true cases that are flagged.",
}
_SPLIT_REASONS = {
    "random": "Right when new rows will be like these, and independent of them.",
    "grouped": "Tests on values of {} that the model has never seen.",
    "temporal": "Tests on the latest rows by {}, as in real use.",
}


def split(study: Study) -> list[Candidate]:
    if study.spec.entity:  # its dates settle the split
        return []
    facts, used = study.facts, study.design.as_spec
    best = facts.asked.split or splits.detect_design(facts).as_spec
    options = {}
    for each in [
        best,
        used,
        "random",
        *(f"temporal:{name}" for name in splits.candidate_clocks(facts)[:1]),
        *(f"grouped:{name}" for name in splits.candidate_keys(facts)[:1]),
    ]:
        kind, _, column = each.partition(":")
        title = f"{kind.capitalize()} split" + (f" by {column}" if column else "")
        options[each] = (title, _SPLIT_REASONS[kind].format(column))
    return _offer("split", options, best, used)


def leak(study: Study) -> list[Candidate]:
    """About the one column that is most in doubt; feedback can name others."""
    verdicts = leaks.weigh(study.facts, study.design, study.rows_in("train"))
    for name, evidence in (verdicts.leaks | verdicts.suspects).items():
        options = {
            f"drop:{name}": (f"Leave out {name}", f"It may give the target away: {evidence}."),
            f"keep:{name}": (f"Keep {name}", "Right if it is known before the target is."),
        }
        is_named = name in (*study.facts.asked.features, *study.facts.asked.keep)
        best = "drop" if name in verdicts.leaks and not is_named else "keep"
        used = "drop" if name in study.excluded else "keep"
        return _offer("leak", options, f"{best}:{name}", f"{used}:{name}")
    return []


def missing(study: Study) -> list[Candidate]:
    if not study.gappy and not study.sparse:
        return []
    options = {
        "flag": ("Tell the models where the gaps are", "That a value is missing is often a clue."),
        "fill": ("Fill gaps with the median or mode", "Right if new rows will have other gaps."),
    }
    if study.sparse:
        why = f"Simpler, at the price of {listing(study.sparse, 3)}."
        options["drop"] = ("Drop the columns that are mostly empty", why)
    return _offer(
        "missing", options, study.facts.asked.missing or "flag", study.spec.missing or "flag"
    )


def metric(study: Study) -> list[Candidate]:
    best = study.facts.asked.metric or study.metric
    usual = ["rmse", "mae"]
    if not study.is_regression:
        usual = ["roc_auc", "log_loss", "f1" if study.is_binary else "balanced_accuracy"]
    options = {
        name: (f"Rank models by {METRICS[name].label}", _METRIC_REASONS[name])
        for name in [best, study.metric, *usual]
        if METRICS[name].task == study.kind and (name != "roc_auc" or study.holdout_varies)
    }
    return _offer("metric", options, best if best in options else study.metric, study.metric)


def _offer(
    subject: str, options: dict[str, tuple[str, str]], best: str, used: str
) -> list[Candidate]:
    offered = [key for key in dict.fromkeys([best, used, *options]) if key in options][:3]
    return [
        Candidate(
            id=f"{subject}:{key}",
            title=options[key][0],
            rationale=options[key][1],
            recommended=key == best,
            selected=key == used,
        )
        for key in offered
        if len(offered) > 1
    ]
