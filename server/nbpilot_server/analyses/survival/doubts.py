"""What may make one hazard ratio mislead: a drift over time, or a reversal within groups."""

import math
from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, p_value
from nbpilot_server.analyses.inference.reversal import Reversal
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Work, cell, say, value, warn
from nbpilot_server.analyses.survival.study import EVERYONE, Study, StudyStep, at
from nbpilot_server.analyses.wording import names

_FEWEST_EVENTS = 10
_SLIGHT = 0.1
"""A change of the log ratio, as a share of itself, that a very large table finds all the same."""


class Proportional(StudyStep):
    id = "proportional"
    title = "Check that the hazards are proportional"
    why = "One ratio tells the whole story only if it stays the same over time."
    keeps = ("drifts", "periods")

    def is_needed(self) -> bool:
        overview = self.facts["overview"]
        is_enough = overview["events"] >= _FEWEST_EVENTS and overview["event times"] > 2
        return is_enough and self.study.lead in self._tested

    def work(self) -> Iterator[Action]:
        yield from cell("survival/proportional", everyone=EVERYONE, tested=self._tested)

    def follow_ups(self) -> list[Work]:
        return [self._split, self._conclude]

    def acceptance(self) -> list[str]:
        """The residuals are those of the reported fit, and each is set against its own time."""
        times = 'followed.loc[followed["event"], "time"]'
        return [
            f"np.array_equal(stats.rankdata(when, 'dense'), np.sort({times}.rank(method='dense')))",
            'not (fit.beta - ratios["coefficient"]).abs().max() > 0',
        ]

    @property
    def drifts(self) -> bool:
        """Whether the lead's ratio is found to change."""
        row = self.facts.frame("drifts").get(self.study.lead)
        return bool(row and row["p"] is not None and row["p"] < SIGNIFICANT)

    @property
    def fails(self) -> bool:
        """Whether it changes by enough to matter."""
        return self.drifts and self._change(self._column) > _SLIGHT

    def finding(self) -> str:
        """A sentence for the summary."""
        study = self.study
        if not (row := self.facts.frame("drifts").get(study.lead)):
            return "There are too few events to check that the ratio stays the same over time."
        p = p_value(at("drifts", study.lead, "p"), row["p"])
        rough = ", taking the rows as independent" * study.is_clustered
        test = f"(test of proportional hazards{rough}: {p})"
        subject = f"ratio of {markdown.code(study.lead)}"
        if not self.drifts:
            return f"There is no evidence that the {subject} changes over time {test}."
        slight = "" if self.fails else ", though only slightly"
        return f"The {subject} changes over time {test}{slight}. {self.periods()}".strip()

    def periods(self) -> str:
        column, found = self._column, self.facts.frame("periods")
        if any(found[key, column]["hazard ratio"] is None for key in ("early", "late")):
            return ""
        power = self.study.power
        early, late = (
            value(f"{at('periods', (key, column), 'hazard ratio')}{power}", ".3g")
            for key in ("early", "late")
        )
        group = self.study.contrasts[column]
        whose = f"For {markdown.code(group)} it" if len(self.study.contrasts) > 1 else "It"
        return f"{whose} is {early} up to {self.study.moment('middle')}, and {late} after."

    @property
    def _tested(self) -> dict[str, list[str]]:
        ratios, design = self.facts.frame("ratios"), self.study.design
        found = {
            term: [name for name in design.names(term) if ratios.get(name, {}).get("error")]
            for term in self.study.terms
        }
        return {term: columns for term, columns in found.items() if columns}

    @property
    def _column(self) -> str:
        """Of the lead's, the one that changes most."""
        columns = self._tested[self.study.lead]
        known = [name for name in columns if _SLIGHT < self._change(name) < math.inf]
        return max(known or columns, key=self._change)

    def _change(self, column: str) -> float:
        found = self.facts.frame("periods")
        early, late = (found[key, column]["hazard ratio"] for key in ("early", "late"))
        if not (early and late):
            return math.inf
        size = abs(self.facts.frame("ratios")[column]["coefficient"])
        return abs(math.log(early / late)) / size if size else math.inf

    def _split(self) -> Iterator[Action]:
        if self.drifts:
            yield say("The test finds a drift, so the model is fitted to each half of the events.")
            yield from cell("survival/periods", columns=self._tested[self.study.lead])

    def _conclude(self) -> Iterator[Action]:
        if self.fails:
            yield from warn(
                f"{self.finding()} The single ratio is an average over this follow-up, and would "
                "change with a longer one. The curves and the restricted means still hold."
            )
        else:
            yield say(self.finding())
        others = self.facts.frame("drifts")
        del others[self.study.lead]
        if found := [name for name, row in others.items() if row["p"] < SIGNIFICANT / len(others)]:
            yield from warn(
                f"The hazards are not proportional in {names(found)}: read the ratio of each as "
                "an average over time."
            )


class Reverses(Reversal):
    """Screens on `excess`, which is quick, and has the Cox regression confirm what that finds."""

    keeps = ("slopes", "reversal")  # type: ignore[assignment]

    def __init__(self, study: Study) -> None:
        sample, self.study = study.sample, study
        super().__init__(study.facts, sample.selection.variable, sample.strata, "", "excess", "")

    def is_needed(self) -> bool:
        return super().is_needed() and bool(self.facts.frame("ratios")[self._term]["error"])

    def work(self) -> Iterator[Action]:
        study = self.study
        self.x = f"X[{literal(self._term)}]"
        if len(study.contrasts) > 1:
            pair = [study.reference, study.contrasts[self._term]]
            self.x += f'.where(followed["group"].isin({literal(pair)}))'
        yield from super().work()

    def follow_ups(self) -> list[Work]:
        return [self._confirm, self._conclude]

    @property
    def _term(self) -> str:
        return next(iter(self.study.contrasts))

    def _confirm(self) -> Iterator[Action]:
        if self.column:
            yield from cell(
                "survival/reversed",
                columns=list(self.study.contrasts),
                column=self._term,
                stratum=self.study.sample.other(self.column),
            )

    def _conclude(self) -> Iterator[Action]:
        term, found = markdown.code(self._term), self.facts.frame("reversal") if self.column else {}
        raw, held = [row["coefficient"] or 0 for row in found.values()] or [0, 0]
        if raw * held >= 0:
            yield say(
                f"These are slopes of the excess events on {term}. Its link to the event does not",
                f"clearly reverse within {names(self.strata, 12)}.",
            )
            return
        overall, within = (
            value(at("reversal", key, "hazard ratio") + self.study.power, ".3g") for key in found
        )
        stratum = markdown.code(self.column)
        yield from warn(
            f"The hazard ratio of {term} reverses within {stratum} (Simpson's paradox): it is "
            f"{overall} in all rows, and {within} with {stratum} held equal. If that column was "
            "settled at the start, adjust for it."
        )
