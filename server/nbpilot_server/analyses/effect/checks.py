"""The ways in which a regression's straight lines, or a column that it lacks, may mislead."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.study import Part
from nbpilot_server.analyses.step import Work, cell, say, section, warn
from nbpilot_server.analyses.wording import names

CURVED = "regression with curves"
DOUBLY_ROBUST = "doubly robust"
OTHER_WAYS = "Other ways to adjust"
REVERSES = "The estimate reverses within"
_ROWS_PER_TERM = 5
_MOST_CURVED_CELLS = 6_000_000
_MOST_REVERSAL_ROWS = 50_000
_PLAINLY = 0.01


class Curves(Part):
    """For a dose, this is the doubly robust estimate."""

    id = "curves"
    title = "Let the adjusted columns bend"
    why = "Holding a column equal along a straight line leaves in whatever part of it is curved."
    keeps = ("found",)

    @property
    def amounts(self) -> list[str]:
        study = self.study
        return [
            name
            for name in study.covariates
            if not study.design.is_category(name) and study.sample.distinct(name) > 2
        ]

    @property
    def method(self) -> str:
        return DOUBLY_ROBUST if self.study.is_dose else CURVED

    def is_needed(self) -> bool:
        return bool(self.amounts) and _ROWS_PER_TERM * self._terms <= self.study.sample.size

    def work(self) -> Iterator[Action]:
        most = _MOST_CURVED_CELLS // self._terms
        is_sampled = self.study.sample.size > most
        if "weighting" not in self.facts.done:
            yield section(OTHER_WAYS)
        yield say(
            f"The main regression is fitted again with the squares of {names(self.amounts)} added.",
            "For a dose, it is right if either the dose or the outcome follows such curves, which "
            "makes it doubly robust." * self.study.is_dose,
            "To save memory, it uses a random part of the rows." * is_sampled,
        )
        yield from cell(
            "effect/curves",
            "sampled" if is_sampled else "whole",
            amounts=self.amounts,
            method=self.method,
            most=most,
        )

    @property
    def _terms(self) -> int:
        return self.study.width + len(self.amounts)


class Bend(Part):
    id = "bend"
    title = "Check that each unit of the dose does the same"
    why = "One slope sums up a dose only if its effect neither levels off nor gathers pace."
    keeps = ("bend",)

    def is_needed(self) -> bool:
        return self.study.is_dose

    def work(self) -> Iterator[Action]:
        yield section("The shape of the dose")
        yield from cell("effect/bend")

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def _conclude(self) -> Iterator[Action]:
        p, dose = self.facts.frame("bend")["square"]["p"], markdown.code(self.spec.treatment)
        if p is not None and p < _PLAINLY:
            yield from warn(
                f"The outcome does not follow {dose} in a straight line, so the estimate is an "
                "average slope, and does not hold at every dose."
            )
        elif p is not None:
            yield say(f"There is no strong sign that the outcome follows {dose} in a curve.")


class Reversal(Part):
    """Of the adjusted estimate, within the groups of a column that was not adjusted for."""

    id = "reversal"
    title = "Look for a reversal within groups"
    why = "A difference in the whole can point the other way in every part of it."
    keeps = ("within",)

    def is_needed(self) -> bool:
        return bool(self.study.sample.strata) and not self.spec.randomised

    def work(self) -> Iterator[Action]:
        sample = self.study.sample
        yield from cell(
            "effect/reversal",
            sample.size > _MOST_REVERSAL_ROWS and "sampled",
            source=sample.selection.variable,
            strata=sample.strata,
            most=_MOST_REVERSAL_ROWS,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def finding(self) -> str:
        """A sentence on the clearest reversal, or nothing."""
        study, headline, reversed_ = self.study, self.study.headline(), {}
        for place, name in enumerate(self.facts.series("within")):
            figure = study.figure_in("within", self.facts["within"], place)
            if figure and figure.opposes(headline) and (figure.is_clear or headline.is_clear):
                reversed_[name] = figure
        if not reversed_:
            return ""
        name = min(reversed_, key=lambda name: reversed_[name].p)
        figure = reversed_[name]
        return (
            f"{REVERSES} {markdown.code(name)}{', or at least vanishes' * (not figure.is_clear)} "
            f"(Simpson's paradox): with that held equal too, it is {figure.stated(with_p=False)}. "
            "If that column was fixed before the treatment, adjust for it."
        )

    def _conclude(self) -> Iterator[Action]:
        strata = names(self.study.sample.strata, 12)
        if finding := self.finding():
            yield from warn(finding)
        else:
            yield say(f"The estimate does not clearly reverse within {strata}.")
