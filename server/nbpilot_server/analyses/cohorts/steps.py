"""The table of cohorts, and its average."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Part
from nbpilot_server.analyses.cohorts import sql
from nbpilot_server.analyses.cohorts.activity import FREQUENCIES, Activity
from nbpilot_server.analyses.presenting import capital, share_format, table
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Step, Work, cell, check, say, value, warn

_MILESTONES = {
    "hour": [0, 1, 2, 6, 12, 24],
    "day": [0, 1, 2, 7, 14, 30],
    "week": [0, 1, 2, 4, 8, 12],
    "month": [0, 1, 2, 3, 6, 12],
    "quarter": [0, 1, 2, 4, 8],
    "year": [0, 1, 2, 3, 5, 10],
}


class CohortStep(Step):
    part: Part | None = "findings"

    def __init__(self, activity: Activity) -> None:
        super().__init__(activity.facts)
        self.activity, self.spec, self.unit = activity, activity.spec, activity.unit
        self.values = dict(zip(("total", "each", "to_date"), activity.value_names, strict=True))

    def acceptance(self) -> list[str]:
        return []


class Tabulate(CohortStep):
    id = "tabulate"
    title = "Count who is active"
    why = "The table is computed in pandas, and must match a second computation in SQL."
    is_essential = True
    part = "method"

    def work(self) -> Iterator[Action]:
        grain, unit, start = self.activity.grain, self.unit, self.spec.start
        yield say(
            f"A cohort is the {self.activity.members} whose",
            f"{markdown.code(start) if start else 'first row'} falls in the same {unit}. Its",
            f"retention is the share of them who are active so many {unit}s later. Averages count",
            f"each member once, and only {unit}s that the data covers to their end.",
        )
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
            sentence = "The table of cohorts matches a second computation in SQL."
            return [check(sql.table_agrees(self.activity), sentence)]
        return [
            check(
                'cohorts["active"].sum() == len(activity[["entity", "during"]].drop_duplicates())',
                f"The active counts add up to each member counted once in each {self.unit}.",
            )
        ]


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
        return [self._compare, self._conclude]

    def acceptance(self) -> list[str]:
        over = 'cohorts.query("complete").groupby("period")'

        def mean(name: str) -> str:
            return f'[np.average(c[{literal(name)}], weights=c["size"]) for _, c in {over}]'

        criteria = [
            check(
                f'np.allclose(curve["retention"].astype(float), {mean("retention")})',
                f"Average retention weighs each cohort by its size, in {self.unit}s that are over.",
            )
        ]
        if self.spec.value:
            ours = f"curve[{literal(self.values['to_date'])}].astype(float)"
            theirs = f"np.cumsum({mean(self.values['each'])})"
            sentence = f"The value to date is the running sum of each {self.unit}'s average."
            criteria.append(check(f"np.allclose({ours}, {theirs}, equal_nan=True)", sentence))
        return criteria

    def share(self, period: int, column: str = "retention") -> str:
        form = share_format(self.milestones[period]["retention"])
        return value(f"curve.at[{period}, {literal(column)}]", form)

    def size(self, period: int) -> str:
        return value(f'curve.at[{period}, "size"]', ",d")

    def worth(self, period: int) -> str:
        return self.amount(
            f"curve.at[{period}, {literal(self.values['to_date'])}]", self.spec.value
        )

    @property
    def has_changed(self) -> bool:
        return self.has_eras and self.facts["change"]["p"] < 0.01  # nobody asked: the bar is high

    @property
    def change(self) -> str:
        """Whether newer cohorts come back more."""
        eras = self.facts.frame("eras")
        shares = [eras[era]["retention"] for era in ("later", "earlier")]
        form = share_format(*shares) if self.has_changed else ".1%"
        figures = (
            f"{of_era('later', 'retention', form)} in {self.unit} 1 for those from "
            f"{of_era('later', 'from', '')} on, against {of_era('earlier', 'retention', form)} "
            "before" + " (without the first)" * (not self.spec.start)
        )
        if not self.has_changed:
            return f"There is no clear sign that newer cohorts differ: {figures}."
        other = (
            "newer cohorts lack those who have not yet had a row"
            if self.spec.start
            else "earlier cohorts hold some who began before the data"
        )
        return (
            f"Newer cohorts came back {'more' if shares[0] > shares[1] else 'less'}: {figures}. "
            f"That is more than chance would give, but it may be the season, or that {other}."
        )

    def _compare(self) -> Iterator[Action]:
        if periods := [period for period in self.milestones if period]:
            headings = [capital(self.unit), "Followed that long", "Active", "95% interval"]
            headings += [f"{markdown.code(self.spec.value)} each, to date"] * bool(self.spec.value)
            yield say(
                f"Of the {self.activity.members} who could be followed for so many {self.unit}s,",
                f"these shares were active.\n\n{table(headings, map(self._row, periods))}",
            )
        if self.has_eras:
            yield from cell("cohorts/eras", "by_start" if self.spec.start else "by_first_row")

    def _row(self, period: int) -> list[str]:
        interval = f"{self.share(period, 'low')} to {self.share(period, 'high')}"
        row = [str(period), self.size(period), self.share(period), interval]
        return row + [self.worth(period)] * bool(self.spec.value)

    def _conclude(self) -> Iterator[Action]:
        if self.has_eras:
            yield say(self.change, part="notebook" if self.has_changed else None)


def of_era(row: str, column: str, form: str = ".1%") -> str:
    return value(f"eras.at[{literal(row)}, {literal(column)}]", form)
