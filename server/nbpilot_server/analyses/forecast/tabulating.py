"""The forecast as tables for the reader: by period, and by series."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.forecast.outlook import figure, places_for
from nbpilot_server.analyses.forecast.plan import Plan
from nbpilot_server.analyses.presenting import capital, table
from nbpilot_server.analyses.step import say, value

_LEADING_PERIODS = 12
_HEADINGS = ["Forecast", "80% interval", "95% interval"]


def tables(plan: Plan) -> Iterator[Action]:
    if plan.is_whole and plan.horizon > 1:
        yield say(_by_period(plan), part="findings")
    if plan.series > 1:
        yield say(_by_series(plan), part="findings")


def _by_period(plan: Plan) -> str:
    opening = plan.facts.frame("opening")
    shown = plan.horizon if plan.horizon == len(opening) else _LEADING_PERIODS
    rows = [
        [
            plan.label(plan.length + step).removeprefix("the week of "),
            *_figures(f'opening.at[{step}, "%s"]', places_for(opening[step]), plan.unit),
        ]
        for step in range(shown)
    ]
    which = f"each {plan.noun}" if shown == plan.horizon else f"the first {plan.periods(shown)}"
    heading = "Week of" if plan.interval == "week" else capital(plan.noun)
    return (
        f"The forecast for {which}{', of all series together' * plan.has_overall}.\n\n"
        f"{table([heading, *_HEADINGS], rows)}\n\nThe outcome should fall inside an 80% interval "
        "four times in five, and inside a 95% interval 19 times in 20."
    )


def _by_series(plan: Plan) -> str:
    ranked = plan.facts.frame("ranked")
    rows = [
        [
            value(f"ranked.index[{place}]", "code"),
            *_figures(f'ranked["%s"].iloc[{place}]', places_for(row), plan.unit),
        ]
        for place, row in enumerate(ranked.values())
    ]
    measure = "mean" if plan.aggregate == "mean" else "total"
    what = f"{measure} over the {plan.periods(plan.horizon)}" if plan.horizon > 1 else "forecast"
    which = "each series" if len(rows) == plan.series else f"the {len(rows)} largest series"
    return f"The {what}, for {which}.\n\n{table(['Series', *_HEADINGS], rows)}"


def _figures(pattern: str, places: int | None, unit: str) -> list[str]:
    def shown(name: str) -> str:
        return figure(pattern % name, places, unit)

    intervals = (f"{shown(f'lower_{n}')} to {shown(f'upper_{n}')}" for n in (80, 95))
    return [shown("forecast"), *intervals]
