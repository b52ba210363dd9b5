"""Metrics, and the goals that a problem sets on them, such as "RMSE < 25000"."""

import operator
import re
from typing import Literal, NamedTuple

from nbpilot_protocols.wire import Wire


class Metric(NamedTuple):
    label: str
    task: Literal["regression", "classification"]
    higher_is_better: bool
    spellings: str
    is_share: bool = False  # so "accuracy above 90" can only mean 90%


METRICS = {
    "rmse": Metric("RMSE", "regression", False, r"rmse|root[ -]mean[ -]squared?[ -]error"),
    "mae": Metric("MAE", "regression", False, r"mae|mean absolute error"),
    "mape": Metric("MAPE", "regression", False, r"mape|mean absolute percentage error", True),
    "r2": Metric("R²", "regression", True, r"r\^?2|r²|r[ -]?squared?", True),
    "roc_auc": Metric(
        "ROC AUC", "classification", True, r"roc[ _-]?auc|auc[ _-]roc|auroc|(?<!pr[ _-])auc", True
    ),
    "log_loss": Metric("log loss", "classification", False, r"log[ _-]?loss|cross[ -]entropy"),
    "balanced_accuracy": Metric(
        "balanced accuracy", "classification", True, r"balanced[ _]accuracy", True
    ),
    "accuracy": Metric("accuracy", "classification", True, r"(?<!balanced[ _])accuracy", True),
    "f1": Metric("F1", "classification", True, r"f1(?:[ -]score)?", True),
    "precision": Metric("precision", "classification", True, r"(?<!average )precision", True),
    "recall": Metric("recall", "classification", True, r"recall", True),
}

Comparison = Literal["<", "<=", ">", ">="]
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_COMPARISON_WORDS: dict[Comparison, str] = {
    "<=": r"<=|≤|at most|no (?:more|higher|greater) than|not exceeding|within|不超过|不高于"
    r"|or (?:less|lower|below)",
    ">=": r">=|≥|at least|no (?:less|lower) than|不低于|or (?:more|higher|above)",
    "<": r"<|＜|below|under|(?:less|lower|smaller) than|小于|低于",
    ">": r">|＞|above|over|exceeding|exceeds?|(?:more|greater|higher) than|大于|高于",
}


class Goal(Wire):
    text: str
    metric: str
    comparison: Comparison
    threshold: float

    def is_met(self, value: float) -> bool:
        return bool(_COMPARE[self.comparison](value, self.threshold))


def _word(spellings: str) -> str:
    # Not \b: Chinese puts no space before a Latin word.
    return rf"(?<![a-z0-9_])(?:{spellings})(?![a-z0-9_])"


_ANY_METRIC = _word("|".join(metric.spellings for metric in METRICS.values()))
_ANY_COMPARISON = "|".join(_COMPARISON_WORDS.values()) + "|better than"
_FILLER = (
    r"(?:\s+(?:score|value|is|of|should|must|has|needs|to|be|stays?|on|the|holdout|test|set))*"
)
_AMOUNT = (
    r"[$€£]?\s?(?P<number>-?(?:\d{1,3}(?:[,_ ]\d{3})+(?!\d)|\d+)(?:[.,]\d+)?(?:e-?\d+)?|\.\d+)"
    r"(?P<unit>\s?%|\s?percent|k\b|\s?thousand|\s?million)?"
)
_GOAL_FORMS = [
    # "RMSE < 25000", "an AUC of at least 0.9"
    rf"(?P<metric>{_ANY_METRIC}){_FILLER}\s*(?P<comparison>{_ANY_COMPARISON})\s*{_AMOUNT}",
    # "accuracy of 90% or better"
    rf"(?P<metric>{_ANY_METRIC}){_FILLER}\s*{_AMOUNT} "
    r"(?P<comparison>or (?:better|more|higher|above|less|lower|below))",
    # "at least 90% accuracy"
    rf"(?P<comparison>{_ANY_COMPARISON})\s*{_AMOUNT}\s*(?P<metric>{_ANY_METRIC})",
]


def metrics_named(text: str) -> list[str]:
    """The metrics that `text` mentions, in its order."""
    return list(dict.fromkeys(map(_metric, re.findall(_ANY_METRIC, text, re.IGNORECASE))))


def read_goals(problem: str) -> list[Goal]:
    matches: list[re.Match[str]] = []
    for form in _GOAL_FORMS:
        matches += [
            match
            for match in re.finditer(form, problem, re.IGNORECASE)
            if all(match.end() <= seen.start() or seen.end() <= match.start() for seen in matches)
        ]
    return [_goal(match) for match in sorted(matches, key=re.Match.start)]


def _goal(match: re.Match[str]) -> Goal:
    name = _metric(match["metric"])
    return Goal(
        text=match[0].strip(),
        metric=name,
        comparison=_comparison(match["comparison"].lower(), METRICS[name]),
        threshold=_threshold(match["number"], (match["unit"] or "").strip().lower(), METRICS[name]),
    )


def _metric(word: str) -> str:
    return next(
        name
        for name, metric in METRICS.items()
        if re.fullmatch(metric.spellings, word, re.IGNORECASE)
    )


def _comparison(words: str, metric: Metric) -> Comparison:
    if words == "better than":
        return ">" if metric.higher_is_better else "<"
    if words == "or better":
        return ">=" if metric.higher_is_better else "<="
    return next(
        comparison
        for comparison, spellings in _COMPARISON_WORDS.items()
        if re.fullmatch(spellings, words, re.IGNORECASE)
    )


def _threshold(number: str, unit: str, metric: Metric) -> float:
    if not re.match(r"-?0,", number):  # "0,850" has a decimal comma; "25,000" does not
        number = re.sub(r"[,_ ](?=\d{3}(?!\d))", "", number)
    value = float(number.replace(",", "."))
    if unit in ("%", "percent") or (metric.is_share and value > 1):
        return value / 100
    return value * {"k": 1e3, "thousand": 1e3, "million": 1e6}.get(unit, 1)
