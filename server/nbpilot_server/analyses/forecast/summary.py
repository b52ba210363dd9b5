"""The forecast in words, and how far it can be trusted."""

import math
from collections.abc import Iterator
from typing import Any

from nbpilot_protocols.specs import Forecast
from nbpilot_server.analyses import conditions, summary
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.forecast import columns, notes
from nbpilot_server.analyses.forecast.modelling import NAIVE, Tables, naive_name
from nbpilot_server.analyses.forecast.plan import Plan
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import as_markdown, count, listing, names, unmarked

_CLEARLY_BETTER = 0.98


def _rounded(expression: str, row: dict[str, Any], finer: int = 0) -> str:
    """To two digits of the width of the `row`'s interval."""
    width = row["upper_80"] - row["lower_80"]
    if width <= 1e-9 * abs(row["forecast"]) + 1e-50:
        return value(f"round({expression}, 9) + 0.0")
    digits = min(1 - math.floor(math.log10(width)) + finer, 20)
    return value(f"round({expression}, {digits}) + 0.0", f",.{max(digits, 0)}f")


class Summary(summary.Summary):
    def __init__(self, facts: Facts[Forecast], plan: Plan, tables: dict[str, str]) -> None:
        super().__init__(facts)
        self.plan, self.spec, self.tables = plan, facts.spec, tables

    def conclusion(self) -> summary.Conclusion:
        plan, warnings = self.plan, list(self._warnings())
        is_whole = plan.has_overall or plan.series == 1
        outlook = self._of_the_whole() if is_whole else self._of_the_largest()
        accuracy = " ".join(filter(None, [self._accuracy(), self._left_out()]))
        name = literal(self.spec.target or unmarked(columns.subject(self.spec)))
        name += ' + "[" + row.Index + "]"' * (not is_whole)
        estimates = (
            f"[dict(name={name}, "
            f"measure={literal(self._measure)}, value=row.forecast, low=row.lower_95, "
            "high=row.upper_95) for row in headline.itertuples()]"
        )
        return summary.Conclusion(
            f"{outlook} {accuracy}",
            self.report(self.spec.target, "int(shape['rows'])", self.tables, estimates, warnings),
            [outlook, accuracy],
            [
                *self._basis(),
                *notes.choices(plan),
                *map(as_markdown, self.facts.warnings),
                *warnings,
            ],
        )

    @property
    def _measure(self) -> str:
        return "mean" if self.plan.aggregate == "mean" else "total"

    @property
    def _subject(self) -> str:
        return columns.subject(self.spec) + conditions.scope(self.spec.where)

    @property
    def _when(self) -> str:
        plan = self.plan
        if plan.is_staggered:
            return f"Over the {plan.periods(plan.horizon)} after each series ends"
        first, last = plan.label(plan.length), plan.label(plan.length + plan.horizon - 1)
        if plan.horizon == 1:
            return f"For {first}"
        return f"Over the {plan.periods(plan.horizon)} from {first} to {last}"

    @property
    def _verb(self) -> str:
        return (
            "be" if self.plan.horizon == 1 else {"mean": "average", "total": "total"}[self._measure]
        )

    def _figure(self, place: int, percents: tuple[int, ...] = (80, 95)) -> str:
        row = list(self.facts.frame("headline").values())[place]

        def shown(column: str) -> str:
            return _rounded(f'headline["{column}"].iloc[{place}]', row)

        ranges = (f"{n}% interval {shown(f'lower_{n}')} to {shown(f'upper_{n}')}" for n in percents)
        return f"**{shown('forecast')}** ({'; '.join(ranges)})"

    def _of_the_whole(self) -> str:
        plan, found = self.plan, self.facts["outlook"]
        over = f", over all {plan.series:,} series," * plan.has_overall
        subject = self._subject + (over or "," * bool(self.spec.where))
        sentences = [f"{self._when}, {subject} is forecast to {self._verb} {self._figure(0)}."]
        [row], shift = self.facts.frame("headline").values(), Tables.shift(plan)
        is_yearly = shift == round(plan.seasons.get("yearly", 0))
        if (shift == plan.horizon or is_yearly) and isinstance(found["before"], float | int):
            earlier = "a year earlier" if is_yearly else f"in the {plan.periods(shift)} before"
            before = _rounded('outlook["before"]', row)
            sentences.append(f"It was {before} {earlier.replace('the 1 ', 'the ')}.")
        if plan.horizon > 1:
            finer = 0 if self._measure == "mean" else round(math.log10(plan.horizon))
            first, last = (_rounded(f'outlook["{end}"]', row, finer) for end in ("first", "last"))
            sentences.append(
                f"The forecast is {first} for the first {plan.noun} and {last} for the last."
            )
        return " ".join(sentences)

    def _of_the_largest(self) -> str:
        plan, shown = self.plan, 3 if self.plan.series > 4 else self.plan.series
        each = [
            f"{self._figure(place, (80,))} for {value(f'headline.index[{place}]', 'code')}"
            for place in range(shown)
        ]
        subject = "the series are" if self.spec.more_targets else f"{columns.subject(self.spec)} is"
        rest = f" Those are the largest of {plan.series:,} series." * (shown < plan.series)
        scope = conditions.scope(self.spec.where)
        return f"{self._when}{scope}, {subject} forecast to {self._verb} {listing(each)}.{rest}"

    @property
    def _ratio(self) -> tuple[float, str] | None:
        """Our error over the naive forecast's, and its expression."""
        scores = self.facts.frame("scores")
        column = "MASE" if isinstance(scores[NAIVE]["MASE"], float) else "mean absolute error"
        ours, naive = scores["combination"][column], scores[NAIVE][column]
        if not isinstance(naive, float) or not naive > 0:
            return None
        return (
            ours / naive,
            f'scores.loc["combination", "{column}"] / scores.loc["{NAIVE}", "{column}"]',
        )

    @property
    def _is_constant(self) -> bool:
        return bool(self.facts["shape"]["constant"] == self.plan.series)

    def _accuracy(self) -> str:
        plan, scores = self.plan, self.facts.frame("scores")["combination"]
        if self._is_constant:
            return "The history never changes, so this only repeats it."
        if not isinstance(scores["mean absolute error"], float):
            return "The history is too short to test this on."
        error = value(
            'scores.loc["combination", "mean absolute error"]',
            ",.0f" if scores["mean absolute error"] >= 100 else ".2g",
        )
        if (
            isinstance(share := scores["% of the level"], float)
            and not self.facts["shape"]["has_negatives"]
        ):
            percent = value(
                'scores.loc["combination", "% of the level"]', ".2g" if share < 10 else ",.0f"
            )
            error = (
                f"{error} ({percent}%)" if plan.series == 1 else f"{percent}% for the median series"
            )
        found = f"In a backtest, the forecast for one {plan.noun} was off on average by {error}"
        if self._ratio and self._ratio[0] < _CLEARLY_BETTER:
            gain = value(f"1 - {self._ratio[1]}", ".0%")
            return f"{found}. That error is {gain} below that of {naive_name(plan)}."
        return f"{found}. That does not clearly beat {naive_name(plan)}."

    def _left_out(self) -> str:
        spacing, used = self.plan.spacing, self.facts["shape"]["rows"]
        if used == spacing["rows"]:
            return ""
        noun = "values" if len(columns.targets(self.spec)) > 1 else "rows"
        reasons = {
            "no time": spacing["undated"],
            "no value": self.facts["shape"]["blank"],
            "copies": self.facts["layout"].get("copies"),
            "in a partial period": self.facts["shape"]["partial"],
            "in a series that has ended": self.facts["shape"].get("ended"),
            "the known future": self.spec.known,
        }
        why = ", ".join(reason for reason, applies in reasons.items() if applies) or "no value"
        return f"It rests on {used:,} of {spacing['rows']:,} {noun} (left out: {why})."

    def _basis(self) -> Iterator[str]:
        plan = self.plan
        seasons = f"a {listing(plan.seasons)} season" if plan.seasons else "no season"
        yield (
            f"The history is {plan.periods(plan.length)}, and the models allow for {seasons}. They "
            f"were tested from {count(len(plan.origins), 'origin')}, and the intervals calibrated "
            "on those tests. They allow for no change of a kind that the history has not seen."
        )
        if self.spec.known:
            yield (
                f"The forecast takes the future values of {names(self.spec.known)} as certain, and "
                "their link with the series as linear. It does not show that they are a cause."
            )
        if plan.has_overall:
            yield "The series' forecasts add up to the total, but their bounds do not."

    def _warnings(self) -> Iterator[str]:
        plan, found = self.plan, self.facts["outlook"]
        if self._is_constant:
            return
        if not self._ratio or self._ratio[0] >= _CLEARLY_BETTER:
            yield f"In the backtest, the models did no better than {naive_name(plan)}, or barely."
        if (tested := plan.length - plan.origins[0]) < plan.horizon:
            yield (
                f"The history allows a test only {plan.periods(tested)} ahead. Beyond that, the "
                "forecast and its intervals rest on the model alone."
            )
        elif plan.series * tested < 3 * plan.horizon:
            yield "The history holds few tests of this horizon, so the error to expect is rough."
        is_scored = isinstance(found["last_miss"], float) and (plan.has_overall or plan.series == 1)
        if is_scored and found["last_miss"] < -3.5 and found["last_share"] < 0.75:
            yield (
                f"The figure for {plan.label(plan.length - 1)} is far below what the history "
                f"before it foretold. If that {plan.noun} is not over, leave it out with a filter."
            )
        yearly = plan.cycles.get("yearly", 0)
        if yearly and "yearly" not in plan.seasons and plan.horizon >= yearly / 12:
            yield "The history is too short to show a yearly season, so the forecast has none."
