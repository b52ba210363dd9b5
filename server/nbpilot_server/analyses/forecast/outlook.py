"""What the forecast comes to, in words and as estimates."""

import math
from collections.abc import Mapping
from typing import Any

from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.forecast import columns
from nbpilot_server.analyses.forecast.plan import Plan
from nbpilot_server.analyses.presenting import rounded
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import listing, unmarked

_FINAL = "final_"


class Outlook:
    """Reads `headline`: each row has a series' figure over the horizon, and its final period's."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.spec = plan, plan.spec
        self.rows: list[dict[str, Any]] = list(plan.facts.frame("headline").values())
        self.measure = "mean" if plan.aggregate == "mean" else "total"
        self.may_be_a_level = not (self.spec.aggregate or plan.joins_rows) and plan.horizon > 1
        """If so, a total over the horizon may mean nothing, and does not come first."""

    @property
    def estimates(self) -> str:
        name = literal(self.spec.target or unmarked(columns.subject(self.spec)))
        if self.spec.more_targets:
            name = "row.Index" if not self.plan.is_whole else name
        elif not self.plan.is_whole:
            name += ' + "[" + row.Index + "]"'
        return (
            f"[dict(name={name}, measure={literal(self.measure)}, value=row.forecast, "
            "low=row.lower_95, high=row.upper_95) for row in headline.itertuples()]"
        )

    @property
    def words(self) -> tuple[str, str]:
        """The sentence that leads, and the others."""
        lead, rest = self._of_the_whole() if self.plan.is_whole else self._of_the_largest()
        return lead, rest.strip()

    def _of_the_whole(self) -> tuple[str, str]:
        plan, total = self.plan, f"{self._verb} {self._figure(0, percents=(80, 95))}"
        if plan.horizon == 1:
            return f"{self._span}, {self._subject} {total}.", self._before()
        opening = plan.facts.frame("opening").get(0, self.rows[0])
        first = figure('outlook["first"]', places_for(opening), plan.unit)
        final = self._figure(0, _FINAL)
        path = f"is {first} for {plan.label(plan.length)} and {final} for {self._end}"
        if self.may_be_a_level:
            return f"T{self._subject[1:]} {path}.", f"{self._span}, it {total}.{self._before()}"
        return f"{self._span}, {self._subject} {total}.", f"{self._before()} The forecast {path}."

    def _of_the_largest(self) -> tuple[str, str]:
        series = self.plan.series
        shown, prefix = 3 if series > 4 else series, _FINAL * self.may_be_a_level
        each = listing(
            f"{self._figure(place, prefix)} for {value(f'headline.index[{place}]', 'code')}"
            for place in range(shown)
        )
        when, verb = (f"For {self._end}", "is") if prefix else (self._span, self._verb)
        rest = f" Those are the largest of {series:,} series." * (shown < series)
        return f"{when}, {self._subject} {verb} {each}.", rest

    @property
    def _subject(self) -> str:
        words = "the forecast" + f" of {columns.subject(self.spec)}" * (not self.spec.more_targets)
        words += f" for the {self.plan.series:,} series together" * self.plan.has_overall
        return words + conditions.scope(self.spec.where) + "," * bool(self.spec.where)

    @property
    def _verb(self) -> str:
        if self.plan.horizon == 1:
            return "is"
        return "averages" if self.measure == "mean" else "totals"

    @property
    def _end(self) -> str:
        plan = self.plan
        if plan.is_staggered:
            return f"{plan.periods(plan.horizon)} after each series ends"
        return plan.label(plan.length + plan.horizon - 1)

    @property
    def _span(self) -> str:
        plan = self.plan
        if plan.horizon == 1:
            return f"For {self._end}"
        if plan.is_staggered:
            return f"Over the {self._end}"
        last = f" to {self._end}" * (plan.interval != "week")
        return f"Over the {plan.periods(plan.horizon)} from {plan.label(plan.length)}{last}"

    def _before(self) -> str:
        plan = self.plan
        is_yearly = plan.comparable == round(plan.seasons.get("yearly", 0))
        if not isinstance(plan.facts["outlook"]["before"], float | int):
            return ""
        before = value('outlook["before"]', "~3", plan.unit)
        if is_yearly:
            return f" The figure a year earlier was about {before}."
        periods = plan.periods(plan.horizon).removeprefix("1 ")
        return f" The figure for the {periods} before was about {before}." * (
            plan.comparable == plan.horizon
        )

    def _figure(self, place: int, prefix: str = "", percents: tuple[int, ...] = (80,)) -> str:
        places = places_for(self.rows[place], prefix)

        def shown(column: str) -> str:
            return figure(f'headline["{prefix}{column}"].iloc[{place}]', places, self.plan.unit)

        if places is None:
            return f"**{shown('forecast')}**"
        ranges = (f"{n}% interval {shown(f'lower_{n}')} to {shown(f'upper_{n}')}" for n in percents)
        return f"**{shown('forecast')}** ({'; '.join(ranges)})"


def places_for(row: Mapping[str, float], prefix: str = "") -> int | None:
    """For two digits of the interval's width, if it has any, or one more for a smaller forecast."""
    width, size = row[f"{prefix}upper_80"] - row[f"{prefix}lower_80"], abs(row[f"{prefix}forecast"])
    if width <= 1e-9 * size + 1e-50:
        return None
    return 1 - math.floor(math.log10(max(min(width, size), width / 10)))


def figure(expression: str, places: int | None, unit: str) -> str:
    if places is None:
        return value(f"round({expression}, 9)", "", unit)
    return rounded(expression, places, unit)
