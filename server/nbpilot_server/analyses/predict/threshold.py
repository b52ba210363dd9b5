"""Sets the rule for acting on a row, before the holdout is scored."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_protocols.goals import METRICS
from nbpilot_server.analyses.predict import stakes
from nbpilot_server.analyses.predict.audience import Audience
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import cell, check, say, value

_CUT_METRICS = {"f1": "f1", "precision": "f1", "recall": "f1"}
_CUT_METRICS["balanced_accuracy"] = "balanced_accuracy"


class Threshold(ModelStep):
    id = "threshold"
    title = "Set the threshold"
    why = "A rule that is chosen without the holdout can be judged on it."
    part = "method"
    is_essential = True

    def is_needed(self) -> bool:
        study = self.study
        return study.is_binary and (stakes.is_stated(study.spec) or bool(tuned_for(study)))

    def work(self) -> Iterator[Action]:
        study, spec = self.study, self.study.spec
        rule = "capacity_too" if stakes.least(spec) else "capacity_alone"
        yield from cell(
            "predict/rule",
            spec.miss_cost and "costs",
            "stated" if spec.threshold else spec.miss_cost and "break_even",
            tuned_for(study) and "tuned",
            stakes.is_stated(spec) and "acts",
            *(["capacity", rule] if spec.capacity else [stakes.least(spec) and "by_threshold"]),
            miss=_plain(spec.miss_cost),
            action=_plain(spec.action_cost),
            false_alarm=_plain(spec.false_alarm_cost),
            threshold=spec.threshold,
            metric=tuned_for(study),
            share=spec.capacity and Audience(study).share,
        )
        yield say(
            f"The threshold is a probability of {value('THRESHOLD', '~2')}: {self._reason()}.",
            "The holdout had no part in choosing it, and the saved model uses it.",
        )

    def acceptance(self) -> list[str]:
        spec, least = self.study.spec, stakes.least(self.study.spec)
        if not spec.capacity:
            sentence = "The threshold is the one that was stated, or that the costs give."
            return [check(f"np.isclose(THRESHOLD, {least!r})", sentence)] if least else []
        share, chance = literal(Audience(self.study).share), "blended[:, POSITIVE]"
        return [
            check(
                f"np.isclose(THRESHOLD, max({least or 0!r}, np.quantile({chance}, 1 - {share})))",
                "The threshold is where the capacity ends among the cross-validated predictions"
                + ", or higher if the costs or the stated threshold say so" * bool(least)
                + ".",
            ),
            check(
                f"acts_on({chance}).sum() == "
                f"min(round({share} * len(blended)), np.sum({chance} >= {least or 0!r}))",
                "The rule picks as many rows as it may, and no more.",
            ),
        ]

    def _reason(self) -> str:
        spec = self.study.spec
        if metric := tuned_for(self.study):
            return f"that gives the best cross-validated {METRICS[metric].label}"
        reasons = [
            "the one that was stated" if spec.threshold else "",
            f"the point from which acting is cheaper than not, if {stakes.costs(spec)}"
            * bool(spec.miss_cost and not spec.threshold),
            f"the point above which the top {value('100 * SHARE', '~3')}% of the cross-validated "
            "predictions lie" * bool(spec.capacity),
        ]
        given = list(filter(None, reasons))
        return "the higher of " * (len(given) > 1) + ", and ".join(given)


def tuned_for(study: Study) -> str:
    """The metric that sets the threshold, where the user has stated nothing else."""
    return "" if stakes.is_stated(study.spec) else _CUT_METRICS.get(study.metric, "")


def _plain(cost: float | None) -> float:
    return cost if cost and cost % 1 else int(cost or 0)
