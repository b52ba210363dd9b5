"""Points out a hazard ratio that reverses within the groups of another column."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, at
from nbpilot_server.analyses.inference.reversal import Reversal
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Work, cell, say, warn
from nbpilot_server.analyses.survival.hazards import by_statsmodels
from nbpilot_server.analyses.survival.phrases import stepped
from nbpilot_server.analyses.survival.proportional import Proportional
from nbpilot_server.analyses.survival.study import Study
from nbpilot_server.analyses.wording import names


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
        if len(study.own) > 1:
            pair = [study.reference, study.curve_of(self._term)]
            self.x += f'.where(followed["group"].isin({literal(pair)}))'
        yield from super().work()

    def follow_ups(self) -> list[Work]:
        return [self._confirm, self._conclude]

    @property
    def _term(self) -> str:
        return self.study.own[0]

    def _confirm(self) -> Iterator[Action]:
        if not self.column:
            return
        yield say(
            f"It may reverse within {markdown.code(self.column)}, so that joins the terms.",
            part="notebook",
        )
        if by_statsmodels(self.study) and not Proportional(self.study).drifts:
            if "drifts" not in self.facts.kept:
                yield from cell("survival/risk_sets")
            yield from cell("survival/newton")
        stratum = self.study.sample.other(self.column)
        yield from cell("survival/reversed", stratum=stratum, column=self._term)

    def _conclude(self) -> Iterator[Action]:
        term = markdown.code(self._term)
        found = self.facts.frame("reversal") if self.column else {}
        known = [row for row in found.values() if row["hazard ratio"]]
        is_clear = any(row["p"] < SIGNIFICANT for row in known)
        if len({row["hazard ratio"] > 1 for row in known}) < 2 or not is_clear:
            yield say(
                f"The link between {term} and the event does not clearly reverse within",
                f"{names(self.strata, 12)}.",
            )
            return
        overall, within = (
            stepped(
                self.study, self._term, at("reversal", key, "hazard ratio"), row["hazard ratio"]
            ).ratio()
            for key, row in found.items()
        )
        stratum = markdown.code(self.column)
        yield from warn(
            f"The hazard ratio of {term} reverses within {stratum} (Simpson's paradox): it goes "
            f"from {overall} to {within} once {stratum} is held equal. If that column was settled "
            "at the start, adjust for it."
        )
