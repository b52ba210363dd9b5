"""What could make the table mislead: a few rows, a bent line, time, and the choice of terms."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_server import roles
from nbpilot_server.analyses.inference.reversal import Reversal
from nbpilot_server.analyses.regress.figures import of
from nbpilot_server.analyses.regress.fitting import TOLERANCE
from nbpilot_server.analyses.regress.margins import dot_size, outcome_label
from nbpilot_server.analyses.regress.model import Model, ModelStep
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Work, cell, say, section, value, warn
from nbpilot_server.analyses.wording import listing, names

_MOST_INFLUENTIAL = 5
_CLEAR = 2
"""In standard errors."""
_CLEAR_BEND = 2.6
_LARGE_BEND = 0.01
"""As a share of the residuals' sum of squares."""
_SERIAL = 0.2
_FEWEST_TO_SPLIT = 20


class Influence(ModelStep):
    id = "influence"
    title = "Refit without the influential rows"
    why = "A finding that a few rows carry is a finding about those rows."
    keeps = ("influential", "pinned", "refit")

    def is_needed(self) -> bool:
        return not self.model.is_separated and not self.spec.frequency

    def work(self) -> Iterator[Action]:
        model = self.model
        yield section("Influential rows")
        yield say("These rows move the fit the most. A distance or a shift above a half is much.")
        yield from cell(
            "regress/influence",
            most=min(_MOST_INFLUENTIAL, max(1, model.sample.size // 10)),
        )

    def follow_ups(self) -> list[Work]:
        return [self._refit, self._conclude]

    def acceptance(self) -> list[str]:
        return []

    def finding(self) -> str:
        """For the summary, if it is no warning."""
        if not self.model.has("influential"):
            return ""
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
        after = figure.like(of("refit", name, "without them"), known)
        measure = model.measure.replace("_", " ")
        return f"the {measure} of {markdown.code(name)} goes from {figure.point} to {after}"

    def _refit(self) -> Iterator[Action]:
        if self.facts["influential"]:
            separable = not self.model.is_linear and "separable"
            yield from cell("regress/refit", separable, fit=self.model.fitting("rest"))
            gaps = f"(y - {self.model.mean('X @ refit.iloc[:, 1]')})[rest]"
            solved = f"(abs({gaps} @ X.loc[rest]) < {TOLERANCE}).all()"
            yield Report(requires=[f"not can_refit or {solved}"])

    def _conclude(self) -> Iterator[Action]:
        if said := self.finding():
            yield say(said)
            return
        change = "the coefficients could not all be estimated"
        if self._can_refit:
            change = f"{self._shift(self._moved[0])}, which is more than its standard error"
        yield from warn(
            f"{self._rows} {change}. That matters, so check the values there. The table keeps "
            "all rows."
        )


class Curvature(ModelStep):
    id = "curvature"
    title = "Look for a bend"
    why = "One coefficient describes a straight line, and hides any other shape."
    keeps = ("bends",)

    def is_needed(self) -> bool:
        return not self.model.has("estimates") or bool(self._amounts)

    def work(self) -> Iterator[Action]:
        clustered = self.model.errors == "clustered" and "clustered"
        yield section("Bends")
        yield say("What each amount's square would add: its test, and its share of the residuals.")
        yield from cell("regress/curvature", clustered, amounts=self._amounts)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return []

    @property
    def _amounts(self) -> list[str]:
        model = self.model
        return [
            own[0]
            for term, own in model.columns_of.items()
            if model.is_amount(term) and model.sample.distinct(term) > 2
            if term not in model.partners(term) and not model.is_separated
        ]

    def _conclude(self) -> Iterator[Action]:
        bent = [
            name
            for name, row in self.facts.frame("bends").items()
            if abs(row["z"] or 0) > _CLEAR_BEND and row["share"] > _LARGE_BEND
        ]
        if not bent:
            yield say("No term shows a bend that is both clear and large.")
            return
        yield from warn(
            f"The relation with {names(bent)} bends, so a single coefficient gives only the "
            "average slope. A square or a log would describe it better."
        )


class Serial(ModelStep):
    id = "serial"
    title = "Look for residuals that follow each other"
    why = "In a series, neighbouring rows are alike, and count for less than their number."
    keeps = ("serial",)

    def is_needed(self) -> bool:
        if self.spec.frequency or not self._clock:
            return False
        return not (self.model.has("sample") and self.model.units.column)

    def work(self) -> Iterator[Action]:
        yield section("Neighbours in time")
        yield from cell("regress/serial", clock=self.model.sample.other(self._clock or ""))

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return []

    @property
    def _clock(self) -> str | None:
        """A column of times that has about one row for each."""
        sample, table = self.model.sample, self.facts.table
        for name in roles.clocks(self.facts.loaded):
            is_at_hand = name in sample.columns or not sample.selection.reads_whole
            if (
                is_at_hand
                and name != self.spec.outcome
                and table.columns[name].distinct >= 0.9 * table.rows
            ):
                return name
        return None

    def _conclude(self) -> Iterator[Action]:
        order = f"In the order of {markdown.code(self._clock)}"
        if (self.facts["serial"] or 0) < max(_SERIAL, _CLEAR / self.model.sample.size**0.5):
            yield say(f"{order}, neighbouring residuals are not clearly alike.")
            return
        yield from warn(
            f"{order}, neighbouring residuals are alike (correlation {value('serial', '.2f')}). "
            "The intervals do not allow for that, and may be much too narrow. Two series that "
            "both trend go together whether or not they are related."
        )


class Signs(ModelStep):
    id = "signs"
    title = "Set each term beside itself unadjusted"
    why = "A term can point one way alone, and the other way among rows that are otherwise alike."
    keeps = ("signs",)

    def is_needed(self) -> bool:
        model = self.model
        return not model.has("estimates") or (len(model.columns_of) > 1 and bool(self._columns))

    def work(self) -> Iterator[Action]:
        yield section("Each term alone")
        yield say("Each slope over its standard error, before and after adjustment.")
        yield from cell(
            "regress/signs",
            "exposure" if self.spec.exposure else "plain",
            constant=self.model.constant,
            columns=self._columns,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return []

    @property
    def reversed(self) -> list[str]:
        """Noise changes a sign too, so one of the two must be clear, and the other not trifling."""
        return [
            name
            for name, row in self.facts.frame("signs").items()
            if None not in row.values()
            for alone, adjusted in [(row["alone"], row["with the others"])]
            if alone * adjusted < 0
            if abs(alone) > _CLEAR or (abs(alone) > 1 and abs(adjusted) > _CLEAR)
        ]

    def of_the_first(self) -> str:
        """For the answer."""
        if not (own := [name for name in self.reversed if name in self.model.shown]):
            return ""
        return f"With no other term beside it, {names(own)} points the other way."

    @property
    def _columns(self) -> list[list[str]]:
        """Of the terms that have one coefficient for all rows, and have lost no level."""
        model = self.model
        return [
            own
            for term, own in model.columns_of.items()
            if not model.partners(term) and own == model.design.names(term)
        ]

    def _conclude(self) -> Iterator[Action]:
        if not self.reversed:
            yield say("No term's sign clearly reverses when the others are held fixed.")
            return
        signs = self.facts.frame("signs")
        changes = [
            f"{markdown.code(name)} ("
            + (
                "positive alone, negative"
                if signs[name]["alone"] > 0
                else "negative alone, positive"
            )
            + " with the others"
            + ", though not clearly" * (abs(signs[name]["with the others"]) < _CLEAR)
            + ")"
            for name in self.reversed
        ]
        yield from warn(
            f"The sign reverses on adjustment, as in Simpson's paradox, for {listing(changes, 4)}. The "
            "table describes rows that are alike in the other terms, and not the data as a whole."
        )


class Within(Reversal):
    """The first term's slope, within the groups of columns that the model leaves out."""

    def __init__(self, model: Model) -> None:
        self.model, sample, lead = model, model.sample, model.lead
        x, subject = "X.iloc[:, 1]", markdown.code(lead)
        if model.has("estimates"):
            subject = markdown.code(model.first[0])
            if len(model.first) > 1:
                x += f".where(X[{literal(model.first[1:])}].sum(axis=1) == 0)"
        y = "y / np.exp(offset)" if model.spec.exposure else "y"
        subject = f"The {'unadjusted ' * (len(model.spec.terms) > 1)}slope on {subject}"
        super().__init__(model.facts, sample.selection.variable, sample.strata, x, y, subject)

    def is_needed(self) -> bool:
        model = self.model
        if model.has("sample") and model.sample.size < _FEWEST_TO_SPLIT:
            return False
        return super().is_needed() and not Signs(model).of_the_first()

    def work(self) -> Iterator[Action]:
        yield section("Columns that were left out")
        yield from super().work()


class ResidualChart(ModelStep):
    id = "residual_chart"
    title = "Draw the residuals"
    why = "A pattern in what the model misses shows what no single test looks for."

    def work(self) -> Iterator[Action]:
        model = self.model
        yield section("Residuals")
        yield from cell(
            "regress/residual_chart",
            "linear" if model.is_linear else "binned",
            size=dot_size(model),
            bins=min(20, max(2, model.sample.size // 15)),
            label=f"fitted {outcome_label(model)}",
        )

    def acceptance(self) -> list[str]:
        return []
