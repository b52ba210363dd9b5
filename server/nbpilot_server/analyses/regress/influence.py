"""Finds the rows that move the fit the most, and fits it again without them."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report, code
from nbpilot_server.analyses.inference.phrases import at
from nbpilot_server.analyses.regress.fitting import TOLERANCE
from nbpilot_server.analyses.regress.model import ModelStep
from nbpilot_server.analyses.step import Work, cell, check, say, value, warn
from nbpilot_server.analyses.wording import listing

_MOST_INFLUENTIAL = 5


class Influence(ModelStep):
    id = "influence"
    title = "Refit without the influential rows"
    why = "A finding that a few rows carry is a finding about those rows."
    keeps = ("influential", "pinned", "refit")

    def is_needed(self) -> bool:
        return not self.model.is_separated and not self.spec.frequency

    def work(self) -> Iterator[Action]:
        model = self.model
        yield from cell(
            "regress/influence",
            most=min(_MOST_INFLUENTIAL, max(1, model.sample.size // 10)),
        )

    def follow_ups(self) -> list[Work]:
        return [self._refit, self._conclude]

    def acceptance(self) -> list[str]:
        return []

    def _finding(self) -> str:
        """Nothing, if it calls for a warning."""
        if not self.facts["influential"]:
            own = f", except for {value('pinned')} that the model is bound to fit exactly"
            return f"No single row has much influence{own * bool(self.facts['pinned'])}."
        if not self._can_refit or self._moved:
            return ""
        return f"{self._rows} {self._shift(self.model.shown[0])}, within its standard error."

    @property
    def _rows(self) -> str:
        count = len(self.facts["influential"])
        at = listing(value(f"influential[{place}]", "d") for place in range(count))
        if count == 1:
            return f"The row with index {at} is influential. Without it,"
        return f"The rows with index {at} are influential. Without them,"

    @property
    def _can_refit(self) -> bool:
        return self.facts.frame("refit")[self.model.constant]["without them"] is not None

    @property
    def _moved(self) -> list[str]:
        """The coefficients that move by more than their standard error."""
        return [
            name
            for name, row in self.facts.frame("refit").items()
            if name != self.model.constant and abs(row["shift in errors"] or 0) > 1
        ]

    def _shift(self, name: str) -> str:
        model, known = self.model, self.facts.frame("refit")[name]["without them"]
        figure = model.figure(name)
        after = figure.like(at("refit", name, "without them"), known)
        measure = model.measure.replace("_", " ")
        return f"the {measure} of {markdown.code(name)} goes from {figure.point} to {after}"

    def _refit(self) -> Iterator[Action]:
        if self.facts["influential"]:
            yield from code(
                "pd.concat([influence.loc[influential], data.loc[influential]], axis=1)"
            )
            separable = not self.model.is_linear and "separable"
            yield from cell("regress/refit", separable, fit=self.model.fitting("rest"))
            gaps = f"(y - {self.model.mean('X @ refit.iloc[:, 1]')})[rest]"
            solved = f"(abs({gaps} @ X.loc[rest]) < {TOLERANCE}).all()"
            said = (
                "The fit without the influential rows, if there is one, solves its equations too."
            )
            yield Report(requires=[check(f"not can_refit or {solved}", said)])

    def _conclude(self) -> Iterator[Action]:
        if said := self._finding():
            yield say(said)
            return
        change = "the coefficients could not all be estimated"
        if self._can_refit:
            change = f"{self._shift(self._moved[0])}, which is more than its standard error"
        yield from warn(
            f"{self._rows} {change}. That matters, so check the values there. The table keeps "
            "all rows."
        )
