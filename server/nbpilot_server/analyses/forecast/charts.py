"""The backtest's errors, and the fan charts."""

import math
from collections.abc import Iterator

from nbpilot_protocols import units
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.forecast import columns
from nbpilot_server.analyses.forecast.modelling import LAST, SEASONAL, naive_name
from nbpilot_server.analyses.forecast.plan import ForecastStep
from nbpilot_server.analyses.step import caption, cell, value
from nbpilot_server.analyses.wording import unmarked

_MOST_DRAWN = 6
_ERROR = "mean absolute error"


class ErrorChart(ForecastStep):
    id = "error_chart"
    title = "Draw the errors"
    why = "The error to expect grows with the distance."
    is_essential = False
    part = "method"

    def is_needed(self) -> bool:
        is_tested = self.facts.frame("scores")["combination"][_ERROR] is not None
        return (
            is_tested
            and self.plan.horizon > 1
            and self.facts["shape"]["constant"] < self.plan.series
        )

    def work(self) -> Iterator[Action]:
        plan = self.plan
        naive, unit = SEASONAL if plan.naive_lag > 1 else LAST, plan.unit
        unit = units.POINTS if unit == "%" else unit
        yield from cell(
            "forecast/error_chart",
            shown={"combination": "this forecast", naive: naive},
            xlabel=f"{plan.noun}s ahead",
            ylabel="average error" + f" ({unit})" * bool(unit),
        )
        ours, theirs = (self.facts.frame("scores")[name][_ERROR] for name in ("combination", naive))
        digits = next((n for n in range(2, 9) if f"{ours:.{n}g}" != f"{theirs:.{n}g}"), 2)
        ours, theirs = (
            value(f'scores["{_ERROR}"]["{name}"]', f"~{digits}", unit)
            for name in ("combination", naive)
        )
        yield caption(
            f"In the backtest this forecast was off by {ours} on average, and {naive_name(plan)}",
            f"by {theirs}.",
            "Here the large series count for most." * (plan.series > 1),
            of="chart",
        )

    def acceptance(self) -> list[str]:
        return []


class Chart(ForecastStep):
    id = "chart"
    title = "Draw the forecast"
    why = "A forecast is judged at a glance against the history that it continues."
    is_essential = False
    part = "findings"

    def work(self) -> Iterator[Action]:
        plan = self.plan
        yield from cell(
            "forecast/fan",
            "dated" if plan.clock.is_dated else "numbered",
            "bands" if plan.horizon > 1 else "bars",
            plan.is_staggered and "staggered",
            shown=max(4 * plan.horizon, 3 * plan.naive_lag, 40),
            line="-" if plan.horizon > 12 else ".-",
            offset=plan.interval in ("hour", "day"),
        )
        subject, unit = columns.subject(self.spec), plan.unit
        unit *= not units.unit_in_name(self.spec.target or "")
        labels = {
            "xlabel": plan.noun,
            "ylabel": f"{unmarked(subject):.32}" + f" ({unit})" * bool(unit),
        }
        if plan.is_whole:
            yield from cell("forecast/chart", "one", **labels)
            whose = f", for all {plan.series:,} series together" * plan.has_overall
            yield caption(
                f"The recent history of {subject} by {plan.noun}{whose}, and its forecast for",
                f"{plan.periods(plan.horizon)} more.",
                of="chart",
                part="answer",
            )
        if plan.series > 1:
            drawn = min(plan.series, _MOST_DRAWN)
            rows = math.ceil(drawn / 2)
            yield from cell("forecast/chart", "several", rows=rows, height=1 + 2 * rows, **labels)
            whose = f"the {drawn} largest series" if drawn < plan.series else "each series"
            yield caption(
                f"The recent history and the forecast of {whose}, each on its own scale.",
                of="chart",
                part=None if plan.is_whole else "answer",
            )

    def acceptance(self) -> list[str]:
        return []
