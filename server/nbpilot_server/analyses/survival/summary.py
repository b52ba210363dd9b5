"""The answer: in units of time, and as hazard ratios."""

from nbpilot_protocols import markdown
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, at, joined, p_value
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.summary import Conclusion, Summary
from nbpilot_server.analyses.survival.curves import LogRank
from nbpilot_server.analyses.survival.follow_up import FollowUp
from nbpilot_server.analyses.survival.hazards import Regression
from nbpilot_server.analyses.survival.phrases import (
    compares,
    median,
    moment,
    ratio,
    share,
    stepped,
    where,
)
from nbpilot_server.analyses.survival.proportional import Proportional, Restricted
from nbpilot_server.analyses.survival.study import EVERYONE, Study
from nbpilot_server.analyses.wording import as_markdown, listing, names

_MOST_NAMED = 3
_MEDIAN = "median time to the event"


class Answer(Summary):
    def __init__(self, study: Study, save: Save) -> None:
        super().__init__(study.facts)
        self.study, self.save, self.proportional = study, save, Proportional(study)
        self.medians, self.ratios = self.facts.frame("medians"), self.facts.frame("ratios")

    def conclusion(self) -> Conclusion:
        study, spec = self.study, self.study.spec
        scope = (
            f"This is for the rows where {conditions.describe(spec.where)}." if spec.where else ""
        )
        found, drift = self._compared() if study.group else self._alone(), self.proportional.drift()
        once = f"Each {markdown.code(study.history.unit)} counts once." * study.history.is_found
        gap = Restricted(study).gap() if self.proportional.fails else ""
        answer = joined(scope, *found, once, self._left_out(), drift, gap)
        if len(study.own) > 1 and not spec.adjust:  # the table of ratios says that better
            found = [each for each in found if each != self._several()]
            drift = ""
        warnings = self._flips()
        is_checked = bool(self.facts.frame("drifts"))
        trust = [
            *map(as_markdown, self.facts.warnings),
            *warnings,
            self._other_verdict(),
            "A hazard ratio shows a link. It shows a cause only if the groups were assigned at "
            "random, and it misleads if a term was not yet known at the start of a row's time."
            * bool(study.terms),
            FollowUp(study).last_day(),
            "Rows that were last seen without the event (censored) are taken to have the same "
            "prospects as those watched for longer. If they dropped out for a reason, they may not."
            * (self.facts["overview"]["events"] < study.sample.size),
            "It was not checked that the ratio stays the same over time: too few events."
            * (bool(study.terms) and not is_checked),
            "The p-values and intervals of single ratios do not allow for how many there are."
            * (len(study.own if study.group else study.contrasts) > 1),
            study.units.rests_on(),
        ]
        report = self.report(
            study.time, "len(followed)", self.save.paths, self._estimates, warnings
        )
        rests_on = self._left_out() or study.sample.rests_on()
        return Conclusion(
            answer,
            report,
            [joined(scope, found[0]), joined(*found[1:], drift, once, rests_on)],
            trust,
        )

    def _alone(self) -> list[str]:
        study = self.study
        free = f"{share(study, EVERYONE)} are still event-free at {moment(study)}"
        if self.medians[EVERYONE]["median"] is None:
            said = f"The {_MEDIAN} is not reached, as fewer than half have had it: {free}."
        else:
            said = f"The {_MEDIAN} is {median(study, EVERYONE)}, and {free}."
        if not study.terms:
            return [said]
        held = "With the other terms held equal, the" if study.terms[1:] else "The"
        named = sorted(self.ratios, key=self._p)[:_MOST_NAMED]
        each = [f"{ratio(study, c)} {compares(study, c)}" for c in self.ratios if c in named]
        rest = f"Of the {value('len(ratios)')} ratios, those have the smallest p-values."
        return [
            said,
            f"{held} hazard ratio is {listing(each)}.",
            rest * (len(named) < len(self.ratios)),
        ]

    def _p(self, column: str) -> float:
        return 1 if (p := self.ratios[column]["p"]) is None else float(p)

    def _compared(self) -> list[str]:
        study = self.study
        hazards = [self._hazards()] if len(study.own) == 1 else [self._several(), self._overall()]
        if study.spec.adjust:
            return [*hazards, f"Unadjusted, the {self._medians()}."]
        times = f"The {self._medians()}."
        return [*hazards, times] if study.is_banded else [times, *hazards]

    def _medians(self) -> str:
        study, (one, other) = self.study, self._pair
        unreached = [self.medians[name]["median"] for name in (one, other)].count(None)
        figure = share if unreached == 2 else median
        label = "" if "95%" in figure(study, one) else "95% interval "
        first = f"{figure(study, one)} {where(study, one)}"
        second = f"{figure(study, other, label)} {where(study, other, again=True)}"
        is_range = len(study.groups) > 2 and not study.is_banded
        if unreached == 1:
            return f"{_MEDIAN} is {'as short as ' * is_range}{first}, and is {second}"
        both = f"runs from {first} to {second}" if is_range else f"is {first}, and {second}"
        if unreached:
            free = f"the share that is event-free at {moment(study)}"
            return f"{_MEDIAN} is not reached, but {free} {both}"
        return f"{_MEDIAN} {both}"

    @property
    def _pair(self) -> tuple[str, str]:
        """The two groups, the outer bands, or the two sizeable groups that lie farthest apart."""
        study = self.study
        if len(study.groups) == 2 or study.is_banded:
            return study.curve_of(study.own[0]), study.reference
        rows = {name: self.medians[name] for name in study.sizeable}
        ranked = sorted(
            rows,
            key=lambda g: (
                rows[g]["median"] is None,
                rows[g]["median"],
                rows[g]["event-free"] or 0,
            ),
        )
        return ranked[0], ranked[-1]

    def _held(self) -> str:
        adjust = self.study.spec.adjust
        said = f"With {names(adjust)} held equal, the" if adjust else "The"
        return said + " average" * self.proportional.fails

    def _hazards(self) -> str:
        study, fails, [column] = self.study, self.proportional.fails, self.study.own
        row = self.ratios[column]
        said = f"{self._held()} hazard ratio is {ratio(study, column)}"
        said += f" {compares(study, column)}"
        if row["p"] is None or fails:
            return f"{said}."
        if self._is_borderline:
            return f"{said}: the evidence of a difference is borderline."
        if row["p"] >= SIGNIFICANT:
            return f"{said}: no evidence of a difference, though the interval leaves room for one."
        is_later = (row["hazard ratio"] == 0) if row["error"] is None else row["coefficient"] < 0
        whose = "as it rises" if study.is_banded else f"for {markdown.code(study.curve_of(column))}"
        return f"{said}, so the event tends to come {'later' if is_later else 'sooner'} {whose}."

    def _several(self) -> str:
        study, named = self.study, self.study.own[:_MOST_NAMED]
        each = [
            f"{ratio(study, c, '95% interval ' * (c == named[0]), with_p=False)} for "
            + markdown.code(study.curve_of(c))
            for c in named
        ]
        whose = f"of {markdown.code(study.group)} against {markdown.code(study.reference)}"
        rest = "; the table has the others" * (len(named) < len(study.own))
        return f"{self._held()} hazard ratio {whose} is {listing(each)}{rest}."

    def _overall(self) -> str:
        """Whether several groups differ at all."""
        study = self.study
        if Regression(study).has_joint_test:
            p = self.facts["wald"]["p"]
            test = "Wald's test, " + p_value('wald["p"]', p)
        elif "log_rank" in self.facts.kept and not study.spec.adjust:
            p, test = self.facts["log_rank"]["p"], f"log-rank {LogRank(study).finding()}"
        else:
            return ""
        if p < SIGNIFICANT:
            return f"The groups differ ({test})."
        if any(self._p(column) < SIGNIFICANT for column in study.own):
            return (
                f"One test of all the groups does not show a difference ({test}), so a single "
                "ratio may stand out by chance."
            )
        return f"There is no evidence that the groups differ ({test})."

    @property
    def _is_borderline(self) -> bool:
        """Whether two tests of the same question disagree."""
        study = self.study
        if "log_rank" not in self.facts.kept or study.spec.adjust or study.is_banded:
            return False
        return bool(self.facts["log_rank"]["p"] < SIGNIFICANT) != (
            self._p(study.own[0]) < SIGNIFICANT
        )

    def _other_verdict(self) -> str:
        """Where the curves, taken another way, do not bear out the one ratio."""
        study = self.study
        if len(study.own) != 1 or study.spec.adjust or study.is_banded:
            return ""
        [column] = study.own
        is_clear = self._p(column) < SIGNIFICANT
        if self._is_borderline:
            return (
                f"The log-rank test ({LogRank(study).finding()}) and the ratio's interval fall on "
                "either side of the line."
            )
        ours, theirs = (self.medians[name]["median"] for name in self._pair)
        slope = self.ratios[column]["coefficient"]
        if is_clear and None not in (ours, theirs, slope) and (ours - theirs) * slope >= 0:
            return (
                "The medians do not point the same way as the ratio. They compare the curves at "
                "one point, and the ratio compares them over the whole time."
            )
        return ""

    def _left_out(self) -> str:
        if not self.study.durations.set_aside():
            return ""
        lost = 'sample["selected"] - sample["used"] + sum(set_aside.values())'
        return f"This uses {value('len(followed)')} rows, and leaves out {value(lost)}."

    def _flips(self) -> list[str]:
        study = self.study
        return [
            f"Adjusting reverses the hazard ratio of {markdown.code(name)} (Simpson's paradox): "
            f"alone it is {alone.ratio()}. The curves and medians are not adjusted."
            for name in study.own
            if (row := self.ratios[name])["error"] and row.get("unadjusted")
            if (row["unadjusted"] > 1) != (row["coefficient"] > 0) and row["p"] < SIGNIFICANT
            for alone in [stepped(study, name, at("ratios", name, "unadjusted"), row["unadjusted"])]
        ]

    @property
    def _estimates(self) -> str:
        study = self.study
        groups = {f"{study.group}[{name}]": name for name in study.groups if study.group}
        medians = _listed("median", "medians", "median", groups | {study.time: EVERYONE})
        if not study.terms:
            return medians
        ratios = _listed("hazard_ratio", "ratios", "hazard ratio", {n: n for n in self.ratios})
        return f"{ratios} + {medians}" if study.group else f"{medians} + {ratios}"


def _listed(measure: str, table: str, column: str, rows: dict[str, str]) -> str:
    """The expression for the estimates in these rows of a table, which are given by name."""
    figures = f'"value": r["{column}"], "low": r["low"], "high": r["high"], "p": r.get("p")'
    each = f"for name, row in {literal(rows)}.items() for r in [{table}.loc[row]]"
    return f'[{{"name": name, "measure": "{measure}", {figures}}} {each}]'
