"""Whether one hazard ratio holds for the whole time, and what is said if it does not."""

import math
from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.inference.figures import Interval, Number, places_for
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, at, p_value
from nbpilot_server.analyses.render import render
from nbpilot_server.analyses.step import Work, cell, check, say, warn
from nbpilot_server.analyses.survival import phrases
from nbpilot_server.analyses.survival.hazards import by_statsmodels
from nbpilot_server.analyses.survival.phrases import moment
from nbpilot_server.analyses.survival.study import EVERYONE, StudyStep
from nbpilot_server.analyses.wording import names

_FEWEST_EVENTS = 10
_HALVES = ("early", "late")
_SLIGHT = 0.1
"""A change of the log ratio that matters little, and that a long table finds all the same."""


class Proportional(StudyStep):
    id = "proportional"
    title = "Check that the hazards are proportional"
    why = "One ratio tells the whole story only if it stays the same over time."
    keeps = ("drifts", "periods")

    def is_needed(self) -> bool:
        overview, group = self.facts["overview"], self.study.group
        is_enough = overview["events"] >= _FEWEST_EVENTS and overview["event times"] > 2
        return is_enough and (group in self._tested if group else bool(self._tested))

    def work(self) -> Iterator[Action]:
        is_new = by_statsmodels(self.study) and not self.study.is_clustered
        if is_new:
            yield from cell("survival/risk_sets")
        yield from cell("survival/proportional", everyone=EVERYONE, tested=self._tested)

    def follow_ups(self) -> list[Work]:
        return [self._split, self._conclude]

    def acceptance(self) -> list[str]:
        """The residuals sum to nothing, as the fit's do, and each is set against its own time."""
        return [
            check(
                "risks.residuals.sum(axis=0) @ inverse @ risks.residuals.sum(axis=0) < 0.001",
                "The residuals that test for a change over time add up to nothing, as they must.",
            ),
            check(
                "np.array_equal(stats.rankdata(when), np.sort(event_times.rank()))",
                "The test for a change over time takes the events in their order in time.",
            ),
        ]

    @property
    def fails(self) -> bool:
        """Whether the group's ratio changes by enough to matter."""
        return self.drifts and self._change(self.column) > _SLIGHT

    @property
    def column(self) -> str:
        """Of the group's, the one that changes most. One that is known in both halves is first."""
        columns = self._tested[self.study.group]
        known = [name for name in columns if _SLIGHT < self._change(name) < math.inf]
        return max(known or columns, key=self._change)

    def _finding(self) -> str:
        """A sentence, unless a warning says it."""
        study = self.study
        if not study.group:
            return (
                ""
                if self._others
                else "There is no evidence that a hazard ratio changes over time."
            )
        subject = f"hazard ratio of {markdown.code(study.group)}"
        if not self.drifts:
            return f"There is no evidence that the {subject} changes over time {self._test}."
        return "" if self.fails else f"The {subject} changes only slightly over time {self._test}."

    def drift(self) -> str:
        """A sentence, or nothing if the ratio holds."""
        if not self.fails:
            return ""
        periods = self._periods()
        return f"The ratio changes over time{f': {periods}' * bool(periods)}."

    def _periods(self) -> str:
        """A clause, or nothing if a half has no finite ratio."""
        study, column = self.study, self.column
        if self._change(column) == math.inf:
            return ""
        early, late = (
            phrases.stepped(
                study,
                column,
                at("periods", row, "hazard ratio"),
                self.facts.frame("periods")[row]["hazard ratio"],
            ).ratio()
            for row in ((key, column) for key in _HALVES)
        )
        whose = f"for {markdown.code(study.curve_of(column))} " * (len(study.own) > 1)
        return f"{whose}it is {early} up to {moment(study, 'middle')}, and {late} after"

    @property
    def drifts(self) -> bool:
        row = self.facts.frame("drifts").get(self.study.group)
        return bool(row and row["p"] < SIGNIFICANT)

    @property
    def _others(self) -> list[str]:
        """The other terms that drift, allowing for their number."""
        others = {n: r for n, r in self.facts.frame("drifts").items() if n != self.study.group}
        return [name for name, row in others.items() if row["p"] < SIGNIFICANT / len(others)]

    @property
    def _test(self) -> str:
        group = self.study.group
        p = p_value(at("drifts", group, "p"), self.facts.frame("drifts")[group]["p"])
        rough = ", taking the rows as independent" * self.study.is_clustered
        return f"(test of proportional hazards{rough}: {p})"

    @property
    def _tested(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, row in self.facts.frame("ratios").items():
            if row["error"]:
                found.setdefault(self.study.contrasts[name].term, []).append(name)
        return found

    def _change(self, column: str) -> float:
        found = self.facts.frame("periods")
        early, late = (found[key, column]["hazard ratio"] for key in _HALVES)
        if not (early and late):
            return math.inf
        size = self.facts.frame("usable")[column]["spread"] if self.study.is_banded else 1
        return float(abs(math.log(early) - math.log(late)) * size)

    def _split(self) -> Iterator[Action]:
        if not self.drifts:
            return
        yield say("The test finds a drift, so the model is fitted to each half of the events.")
        if by_statsmodels(self.study):
            yield from cell("survival/newton")
        yield from cell(
            "survival/periods",
            columns=self._tested[self.study.group],
            shown=["hazard ratio"] + ["low", "high"] * (not self.study.is_clustered),
        )

    def _conclude(self) -> Iterator[Action]:
        if self.fails:
            yield say(self.drift(), part="findings")
            yield from warn(
                f"The hazard ratio of {markdown.code(self.study.group)} changes over time "
                f"{self._test}. The single ratio is an average over this follow-up, and a longer "
                "one would change it. The curves do not rest on it."
            )
        elif finding := self._finding():
            yield say(finding)
        if self._others:
            yield from warn(
                f"The hazard ratio changes over time for {names(self._others)}: read it as an "
                "average over this follow-up."
            )


class Restricted(StudyStep):
    id = "restricted"
    title = "Compare the average times without the event"
    why = "A restricted mean is in units of time, and needs no proportional hazards."
    keeps = ("restricted",)
    part = "findings"

    def is_needed(self) -> bool:
        return Proportional(self.study).fails and bool(self._others)

    def work(self) -> Iterator[Action]:
        study = self.study
        yield from cell(
            "survival/restricted",
            not study.is_clustered and "independent",
            influence=render("survival/influence", "independent"),
            reference=study.reference,
            others=self._others,
        )

    def follow_ups(self) -> list[Work]:
        return [lambda: [say(gap)] if (gap := self.gap()) else []]

    def gap(self) -> str:
        """The restricted mean of the group whose ratio changes, against the reference's."""
        study = self.study
        group = study.curve_of(Proportional(study).column)
        if not (row := self.facts.frame("restricted").get(group)):
            return ""
        gap, low, high = (
            Number(at("restricted", group, key), row[key]) for key in ("difference", "low", "high")
        )
        unit = phrases.unit(study).strip()
        if row["low"] is None:
            stated = gap.shown(places_for(abs(gap.known)), unit, sign="+")
        else:
            stated = Interval(gap, low, high, unit).stated(sign="+")
        return (
            f"Up to {moment(study)}, the {'unadjusted ' * bool(study.spec.adjust)}average time "
            f"without the event (the restricted mean) differs by {stated} for "
            f"{markdown.code(group)} against {markdown.code(study.reference)}."
        )

    def acceptance(self) -> list[str]:
        """The mean of the times, capped, with the weights that the curve's drops give them."""
        drops = '-np.diff(np.r_[1, c["share"], 0])'
        mean = f"{drops} @ np.minimum(np.r_[c.index, horizon], horizon)"
        each = 'for n, m in restricted["mean"].items() for c in [curves[n]]'
        gaps = 'restricted["mean"] - restricted["mean"].iloc[0]'
        return [
            check(
                f"all(np.isclose(m, {mean}) {each})",
                "Each group's average time without the event is the same by a second formula.",
            ),
            check(
                f'np.allclose(restricted["difference"].fillna(0), {gaps})',
                "The differences in those averages are taken from the reference group's.",
            ),
        ]

    @property
    def _others(self) -> list[str]:
        """The groups that were followed to the horizon, if the reference was."""
        medians, reference = self.facts.frame("medians"), self.study.reference
        known = [name for name in self.study.groups if medians[name]["event-free"] is not None]
        return [name for name in known if name != reference and reference in known]
