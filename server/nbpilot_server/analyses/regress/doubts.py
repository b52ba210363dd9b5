"""What could make the table mislead: a bent line, time, and the choice of terms."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server import roles
from nbpilot_server.analyses.inference.reversal import Reversal
from nbpilot_server.analyses.regress.chart import dot_size, outcome_label
from nbpilot_server.analyses.regress.model import Model, ModelStep
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Work, caption, cell, say, value, warn
from nbpilot_server.analyses.wording import listing, names

_CLEAR = 2
"""In standard errors."""
_CLEAR_BEND = 2.6
_LARGE_BEND = 0.01
"""As a share of the residuals' sum of squares."""
_SERIAL = 0.2
_FEWEST_TO_SPLIT = 20


class Curvature(ModelStep):
    id = "curvature"
    title = "Look for a bend"
    why = "One coefficient describes a straight line, and hides any other shape."
    keeps = ("bends",)

    def is_needed(self) -> bool:
        return not self.model.has("estimates") or bool(self._amounts)

    def work(self) -> Iterator[Action]:
        clustered = self.model.errors == "clustered" and "clustered"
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
            f"The sign reverses on adjustment, as in Simpson's paradox, for {listing(changes, 4)}. "
            "The table describes rows that are alike in the other terms, not the data as a whole."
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


class ResidualChart(ModelStep):
    id = "residual_chart"
    title = "Draw the residuals"
    why = "A pattern in what the model misses shows what no single test looks for."

    def work(self) -> Iterator[Action]:
        model = self.model
        yield from cell(
            "regress/residual_chart",
            "linear" if model.is_linear else "binned",
            size=dot_size(model),
            bins=min(20, max(2, model.sample.size // 15)),
            label=f"fitted {outcome_label(model)}",
        )
        if model.is_linear:
            typical = self.amount("fit.resid.abs().median()", self._measured, "~2", is_change=True)
            yield caption(
                f"The model typically misses a row by about {typical} (the median).\n\n",
                "If it suits the data, its misses form an even band on the left, and follow the",
                "line on the right.",
                of="chart",
            )
            return
        far = value('(means["residual"].abs() > reach).sum()')
        yield caption(
            f"The model is off by more than two standard errors in {far} of {value('len(means)')}",
            "groups of rows.\n\nIf it suits the data, nearly all the bars cross zero.",
            of="chart",
        )

    @property
    def _measured(self) -> str | None:
        return None if self.spec.outcome in self.spec.logs else self.spec.outcome

    def acceptance(self) -> list[str]:
        return []
