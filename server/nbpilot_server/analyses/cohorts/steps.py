"""The table of cohorts, its average, and their plots."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.cohorts import sql
from nbpilot_server.analyses.cohorts.activity import FREQUENCIES, Activity
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Step, Work, cell, say, warn

_MILESTONES = {
    "hour": [0, 1, 2, 6, 12, 24],
    "day": [0, 1, 2, 7, 14, 30],
    "week": [0, 1, 2, 4, 8, 12],
    "month": [0, 1, 2, 3, 6, 12],
    "quarter": [0, 1, 2, 4, 8],
    "year": [0, 1, 2, 3, 5, 10],
}
_MOST_NUMBERED = 30
_MOST_AMOUNTS = 18  # their figures are wider


class CohortStep(Step):
    def __init__(self, activity: Activity) -> None:
        super().__init__(activity.facts)
        self.activity, self.spec, self.unit = activity, activity.spec, activity.unit
        self.axis = f"{self.unit}s after the cohort's own"
        self.values = dict(zip(("total", "each", "to_date"), activity.value_names, strict=True))

    def acceptance(self) -> list[str]:
        return []


class Tabulate(CohortStep):
    id = "tabulate"
    title = "Count who is active"
    why = "The table is computed in pandas, and must match a second computation in SQL."
    is_essential = True

    def work(self) -> Iterator[Action]:
        grain = self.activity.grain
        yield from cell(
            "cohorts/table",
            self.spec.value and "valued",
            self.spec.start and "by_start",
            "stamped" if grain else "moments",
            date="%Y-%m-%dT%H:00" if self.unit == "hour" else "%Y-%m-%d",
            grain=FREQUENCIES.get(grain or ""),
            noun=Source(grain),
            **self.values,
        )
        if not self.facts.run.options.duckdb:
            yield from warn("DuckDB cannot be loaded, so the table was not checked in SQL.")

    def acceptance(self) -> list[str]:
        if self.facts.run.options.duckdb:
            return [sql.table_agrees(self.activity)]
        return ['cohorts["active"].sum() == len(activity[["entity", "during"]].drop_duplicates())']


class HeatMap(CohortStep):
    id = "chart"
    title = "Draw the heat map"
    why = "A row follows a cohort, a column compares cohorts of one age, and a diagonal is a date."

    def work(self) -> Iterator[Action]:
        seen = self.activity.seen
        is_numbered = max(seen["cohorts"], seen["periods"]) <= _MOST_NUMBERED
        is_numbered &= not seen.get("began before the data")
        title = f"Per cent of each cohort that was active, by {self.unit}"
        yield from self._draw(
            "shares", is_numbered, column="retention", colors="Blues", title=title
        )
        yield say(
            f"Any {self.unit} that the data does not cover to its end is grey"
            + " and starred" * is_numbered
            + ", and is in no average. One that has not begun is blank."
        )
        if self.spec.value:
            yield from self._draw(
                "amounts",
                is_numbered and seen["periods"] <= _MOST_AMOUNTS,
                column=self.values["to_date"],
                colors="Greens",
                title=f"{self.spec.value} to date, for each member of a cohort",
            )

    def _draw(self, kind: str, is_numbered: bool, **slots: str) -> list[Action]:
        cohorts = self.activity.seen["cohorts"]
        every = -(-cohorts // _MOST_NUMBERED)
        return cell(
            "cohorts/heat",
            kind,
            "numbered" if is_numbered else "barred",
            height=round(1.5 + 0.2 * min(cohorts, _MOST_NUMBERED), 1),
            every=Source(f"::{every}" if every > 1 else ":"),
            xlabel=self.axis,
            **slots,
        )


class Curve(CohortStep):
    id = "curve"
    title = "Average the cohorts"
    why = "Large cohorts must weigh more, and a period that is not over would read as a fall."
    keeps = ("milestones", "eras", "change")
    is_essential = True

    @property
    def milestones(self) -> dict[int, dict[str, Any]]:
        self.facts["milestones"]
        return self.facts.frame("milestones")

    @property
    def has_eras(self) -> bool:
        return bool(self.milestones.get(1, {}).get("cohorts", 0) >= 3)

    def work(self) -> Iterator[Action]:
        yield from cell(
            "cohorts/curve",
            self.spec.value and "valued",
            milestones=_MILESTONES[self.unit],
            **self.values,
        )

    def follow_ups(self) -> list[Work]:
        return [self._compare]

    def acceptance(self) -> list[str]:
        over = 'cohorts.query("complete").groupby("period")'

        def mean(name: str) -> str:
            return f'[np.average(c[{literal(name)}], weights=c["size"]) for _, c in {over}]'

        criteria = [f'np.allclose(curve["retention"].astype(float), {mean("retention")})']
        if self.spec.value:
            ours = f"curve[{literal(self.values['to_date'])}].astype(float)"
            theirs = f"np.cumsum({mean(self.values['each'])})"
            criteria.append(f"np.allclose({ours}, {theirs}, equal_nan=True)")
        return criteria

    def _compare(self) -> Iterator[Action]:
        if self.has_eras:
            yield say(
                f"Do newer cohorts come back more? Here is {self.unit} 1 for the earlier and the",
                "later half of the cohorts.",
                "The first stands apart, since it also holds any who began before the data does."
                * (not self.spec.start),
            )
            yield from cell("cohorts/eras", "by_start" if self.spec.start else "by_first_row")


class CurveChart(CohortStep):
    id = "curve_chart"
    title = "Draw the average"
    why = "The curve shows whether retention levels off, and how much the cohorts differ."

    def is_needed(self) -> bool:
        return 2 in self.facts.frame("milestones")

    def work(self) -> Iterator[Action]:
        yield from cell(
            "cohorts/lines",
            self.spec.value and "valued",
            panels=2 if self.spec.value else 1,
            title=f"{self.spec.value} to date, for each member",
            xlabel=self.axis,
            **self.values,
        )
