"""What going down the ranked list finds, and what the user's rule does, both on the holdout."""

import math
from collections.abc import Iterator

from nbpilot_protocols.actions import Action, Report
from nbpilot_server.analyses.predict import stakes
from nbpilot_server.analyses.predict.audience import Audience
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.predict.threshold import Threshold, tuned_for
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Work, caption, cell, check, say, value, warn

_FEWEST_ROWS = 20
_FEW_CASES = 10
_CHANCE = "predicted[:, POSITIVE]"

ASSUMPTION = (
    "The costs count a case that is acted on as not missed. Whether acting changes the outcome, "
    "this data cannot say."
)


class Gains(ModelStep):
    id = "gains"
    title = "Measure what the top of the list finds"
    why = "A score does not say how far down the list it is worth going."
    part = "findings"

    def is_needed(self) -> bool:
        study = self.study
        return study.is_binary and study.holdout_varies and study.rows_in("holdout") >= _FEWEST_ROWS

    def work(self) -> Iterator[Action]:
        table = f"gains{self.facts.place.suffix}"
        yield from cell("predict/gains", file=f"results/{table}.csv")
        yield caption(_top_of_the_list(self.study), of="chart", part="answer")
        yield caption(
            f"What going down the ranked list finds. Cases are {Audience(self.study).cases}.",
            of="table",
        )
        yield Report(tables={table: f"results/{table}.csv"})

    def acceptance(self) -> list[str]:
        cases = f"{_CHANCE}[{_is_case(self.study)}]"
        return [
            check(
                f"all(np.sum({cases} > cut) <= found <= np.sum({cases} >= cut) for cut, found in "
                f'zip(np.sort({_CHANCE})[-gains["rows"]], gains["cases"]))',
                "A second count of the cases at the top of the holdout gives the gains table.",
            )
        ]


class Judge(ModelStep):
    id = "decision"
    title = "Judge the rule on the holdout"
    why = "It was chosen on other rows, so these say what it will do."
    part = "findings"
    keeps = ("decision",)

    def is_needed(self) -> bool:
        is_set = Threshold.id in self.facts.done and stakes.is_stated(self.study.spec)
        return is_set and self.study.holdout_varies

    def work(self) -> Iterator[Action]:
        table = f"decision{self.facts.place.suffix}"
        yield from cell(
            "predict/judge",
            self.study.spec.miss_cost and "costs",
            size=Audience(self.study).size,
            file=f"results/{table}.csv",
        )
        yield Report(tables={table: f"results/{table}.csv"})

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        spec, is_case = self.study.spec, _is_case(self.study)
        acted, hits, cases = map(_figure, ("acted on", "cases found", "cases"))
        criteria = [
            check(
                f"{acted} == acts_on({_CHANCE}).sum() and {cases} == np.sum({is_case}) and {hits} "
                f"== np.sum({is_case}[mixed] & acts_on({_CHANCE}[mixed]))",
                "The rule was judged on the holdout's rows, and a second count agrees.",
            )
        ]
        if spec.miss_cost:
            cost = (
                f"{spec.miss_cost} * ({cases} - {hits}) + {spec.action_cost or 0} * {acted} + "
                f"{spec.false_alarm_cost or 0} * ({acted} - {hits})"
            )
            scaled = f"({cost}) * {Audience(self.study).size} / len(holdout)"
            sentence = "The rule's cost adds up from the stated costs and those counts."
            criteria.append(check(f"np.isclose({_figure('cost by the rule')}, {scaled})", sentence))
        return criteria

    def _conclude(self) -> Iterator[Action]:
        figures = self.facts.frame("decision")
        yield say(_judged(self.study), part="notebook")
        if figures["cases"]["holdout"] < _FEW_CASES or figures["acted on"]["holdout"] < _FEW_CASES:
            yield from warn(
                f"The rule is judged on {value(_figure('cases'), ',d')} cases, with "
                f"{value(_figure('acted on'), ',d')} rows picked: too few to rely on its figures."
            )


def summary(study: Study) -> str:
    """What the rule does or, with nothing stated, what the usual cut and the list each find."""
    if Judge.id in study.facts.done:
        return _judged(study)
    if Gains.id not in study.facts.done:
        return ""
    found = value(f"np.mean({_CHANCE}[y_holdout == POSITIVE] >= THRESHOLD)", ".0%")
    picked = value(f"np.mean({_CHANCE} >= THRESHOLD)", ".0%")
    return (
        f"{_top_of_the_list(study)} The {'' if tuned_for(study) else 'usual '}threshold of "
        f"{value('round(THRESHOLD, 2)')}, which the saved model's yes or no follows, picks "
        f"{picked} of the {Audience(study).noun} and finds {found} of those cases."
    )


def _top_of_the_list(study: Study) -> str:
    """As long a list as could hold all the cases, in tenths, up to half of the rows."""
    counts = study.class_counts
    tenths = min(5, math.ceil(10 * counts[study.shown_class] / sum(counts.values())))
    found, low, high = (
        value(f"gains[{literal(column)}][{tenths - 1}]", ".0f") + "%"
        for column in ("% of all cases", "95% from", "95% to")
    )
    return (
        f"{Audience(study).tested}, the top {10 * tenths}% of the list holds {found} of "
        f"{Audience(study).cases} (95% interval {low} to {high})."
    )


def _judged(study: Study) -> str:
    spec, audience = study.spec, Audience(study)
    rules = [
        audience.top if spec.capacity else "",
        f"those with a probability of {least:.3g} or more" if (least := stakes.least(spec)) else "",
    ]
    acted, hits, cases = (value(_figure(n), ",d") for n in ("acted on", "cases found", "cases"))
    sentences = [
        f"**The rule: act on {', but only '.join(filter(None, rules))}.** {audience.tested} it "
        f"picks {acted} of {value('len(holdout)')} {audience.noun}, and finds {hits} of the "
        f"{cases} {audience.being_cases}: {_with_interval('share found', '.0%')}."
    ]
    if study.facts.frame("decision")["acted on"]["holdout"]:
        right = value(f"{_figure('cases found')} / {_figure('acted on')}", ".0%")
        usual = value(f"{_figure('cases')} / len(holdout)", ".0%")
        sentences.append(f"That is {right} of those picked, against {usual} of all.")
    if spec.miss_cost:
        rule, everyone, nobody = (
            value(_figure(f"cost {name}"), "~3") for name in ("by the rule", "on all", "on none")
        )
        sentences += [
            f"For {audience.in_words} that would cost {rule}, against {everyone} for acting on all "
            f"and {nobody} for acting on none.",
            _saving(study),
        ]
    if spec.threshold and (even := stakes.break_even(spec)):
        sentences.append(f"The costs alone would put the threshold at {even:.3g}.")
    return " ".join(sentences)


def _saving(study: Study) -> str:
    figures = study.facts.frame("decision")
    other = min(("on all", "on none"), key=lambda name: figures[f"cost {name}"]["holdout"])
    saving = figures[f"saving {other}"]
    if saving["95% from"] > 0:
        return f"It is cheaper than acting {other} by {_with_interval(f'saving {other}', '~3')}."
    if saving["95% to"] < 0:
        is_short = study.spec.capacity and other == "on all"
        return f"Acting {other} would be cheaper{', if the capacity allowed it' * bool(is_short)}."
    low, high = (value(_figure(f"saving {other}", end), "~3") for end in ("95% from", "95% to"))
    return f"It is not clearly cheaper than acting {other}: the saving may be {low} to {high}."


def _with_interval(name: str, spec: str) -> str:
    figure, low, high = (value(_figure(name, c), spec) for c in ("holdout", "95% from", "95% to"))
    return f"{figure} (95% interval {low} to {high})"


def _figure(name: str, column: str = "holdout") -> str:
    return f"decision.loc[{literal(name)}, {literal(column)}]"


def _is_case(study: Study) -> str:
    return f"(holdout[TARGET] == {literal(study.shown_class)}).to_numpy(bool)"
