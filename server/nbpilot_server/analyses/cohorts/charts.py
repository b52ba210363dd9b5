"""The cohorts as heat maps, and their average as curves."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.cohorts.steps import CohortStep, Curve
from nbpilot_server.analyses.presenting import axis_label
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import caption, cell, value

_MOST_LABELLED = 24
_MOST_NUMBERED = 18
_MOST_AMOUNTS = 8  # their figures are wider
_DATE_WIDTHS = {"hour": 16, "month": 7, "quarter": 7, "year": 4}


class _Drawing(CohortStep):
    @property
    def axis(self) -> str:
        return f"{self.unit}s since the cohort began"

    @property
    def value_label(self) -> str:
        column = self.facts.loaded.columns[str(self.spec.value)]
        return axis_label(column, f"{column.name:.20} each, to date")


class HeatMap(_Drawing):
    id = "chart"
    title = "Draw the heat map"
    why = "A row follows a cohort, a column compares cohorts of one age, and a diagonal is a date."

    def work(self) -> Iterator[Action]:
        unit, members = self.unit, self.activity.members
        yield from self._draw(
            "shares", _MOST_NUMBERED, column="retention", colors="Blues", title="Active (%)"
        )
        yield caption(
            f"Each row follows one cohort of {members}: the darker a {unit}, the more of them were",
            f"active in it.\n\nA cross marks a {unit} that the data does not cover to its end,",
            "which is in no average.",
            of="chart",
        )
        if self.spec.value:
            column = self.values["to_date"]
            yield from self._draw(
                "amounts", _MOST_AMOUNTS, column=column, colors="Greens", title=self.value_label
            )
            yield caption(
                f"The same cohorts, by how much {markdown.code(self.spec.value)} the average",
                f"member had brought by the end of each {unit}.",
                of="chart",
            )

    def _draw(self, kind: str, most_numbered: int, **slots: str) -> list[Action]:
        seen = self.activity.seen
        every = -(-seen["cohorts"] // _MOST_LABELLED)
        fits = every == 1 and seen["periods"] <= most_numbered
        return cell(
            "cohorts/heat",
            kind,
            "numbered" if fits and not seen.get("began before the data") else "barred",
            height=round(1.5 + 0.19 * -(-seen["cohorts"] // every), 1),
            every=Source(f"::{every}" if every > 1 else ":"),
            width=_DATE_WIDTHS.get(self.unit, 10),
            xlabel=self.axis,
            **slots,
        )


class CurveChart(_Drawing):
    id = "curve_chart"
    title = "Draw the average"
    why = "The curve shows whether retention levels off, and how much the cohorts differ."

    def is_needed(self) -> bool:
        return 2 in self.facts.frame("milestones")

    def work(self) -> Iterator[Action]:
        unit, members, curve = self.unit, self.activity.members, Curve(self.activity)
        first = min(period for period in curve.milestones if period)
        last = f"{unit} {value('curve.index[-1]', 'd')}"
        yield from cell("cohorts/lines", "shares", xlabel=self.axis)
        share, size = (f'curve["{name}"].iloc[-1]' for name in ("retention", "size"))
        yield caption(
            f"The share of {members} who are active goes from {curve.share(first)} in {unit}",
            f"{first} to {value(share, '.1%')} in {last}, which {value(size, ',d')} of them have",
            "reached.\n\nEach thin grey line is one cohort.",
            of="chart",
            part="answer",
        )
        if self.spec.value:
            yield from cell(
                "cohorts/lines", "amounts", xlabel=self.axis, ylabel=self.value_label, **self.values
            )
            worth = self.amount("curve.iat[-1, -1]", self.spec.value)
            yield caption(
                f"By {last}, the average member has brought {worth} of",
                f"{markdown.code(self.spec.value)}.",
                of="chart",
            )
