"""The backtest's errors, and the fan charts."""

import math
from collections.abc import Iterator

from nbpilot_protocols.actions import Action, code
from nbpilot_server.analyses.forecast import columns
from nbpilot_server.analyses.forecast.modelling import LAST, SEASONAL
from nbpilot_server.analyses.forecast.plan import ForecastStep
from nbpilot_server.analyses.render import render
from nbpilot_server.analyses.step import cell
from nbpilot_server.analyses.wording import unmarked

_MOST_DRAWN = 6


class ErrorChart(ForecastStep):
    id = "error_chart"
    title = "Draw the errors"
    why = "The error to expect grows with the distance."
    is_essential = False

    def is_needed(self) -> bool:
        return self.plan.horizon > 1 and self.facts["shape"]["constant"] < self.plan.series

    def work(self) -> Iterator[Action]:
        plan = self.plan
        yield from cell(
            "forecast/error_chart",
            shown=["combination", SEASONAL if plan.naive_lag > 1 else LAST],
            marker="." * (plan.horizon <= 30),
            label=f"{plan.noun}s ahead",
        )

    def acceptance(self) -> list[str]:
        return []


class Chart(ForecastStep):
    id = "chart"
    title = "Draw the forecast"
    why = "A forecast is judged at a glance against the history that it continues."
    is_essential = False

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
        title = f"{unmarked(columns.subject(self.spec))}, by {plan.noun}"
        figures = []
        if plan.is_whole:
            whose = f": all {plan.series:,} series together" * plan.has_overall
            figures.append(render("forecast/chart", "one", title=title + whose))
        if plan.series > 1:
            drawn, across = min(plan.series, _MOST_DRAWN), 2 if plan.series in (2, 4) else 3
            rows, whose = (
                math.ceil(drawn / across),
                f": the {drawn} largest" * (drawn < plan.series),
            )
            sizes = {"rows": rows, "columns": across, "height": 0.8 + 2 * rows}
            figures.append(render("forecast/chart", "several", title=title + whose, **sizes))
        for figure in figures:
            yield from code(figure)

    def acceptance(self) -> list[str]:
        return []
