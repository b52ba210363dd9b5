"""The forecast as tables for the reader: by period, and by series."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.forecast.outlook import Outlook, figure, places_for
from nbpilot_server.analyses.forecast.plan import Plan
from nbpilot_server.analyses.presenting import capital, table
from nbpilot_server.analyses.step import say, value

_MOST_PERIODS, _LEADING_PERIODS = 18, 12
_HEADINGS = ["Forecast", "80% interval", "95% interval"]


def tables(plan: Plan) -> Iterator[Action]:
    if plan.is_whole and plan.horizon > 1:
        yield say(_by_period(plan), part="findings")
    if plan.series > 1:
        yield say(_by_series(plan), part="findings")


def _by_period(plan: Plan) -> str:
    shown = plan.horizon if plan.horizon <= _MOST_PERIODS else _LEADING_PERIODS
    places = Outlook(plan).first_places
    rows = [
        [
            plan.label(plan.length + step).removeprefix("the week of "),
            *_figures(f'bounds["%s"][{step}, -1]', places, plan.unit),
        ]
        for step in range(shown)
    ]
    which = f"each {plan.noun}" if shown == plan.horizon else f"the first {plan.periods(shown)}"
    heading = "Week of" if plan.interval == "week" else capital(plan.noun)
    return (
        f"The forecast for {which}{', of all series together' * plan.has_overall}. The outcome "
        "should fall inside an 80% interval four times in five, and inside a 95% interval 19 times "
        f"in 20.\n\n{table([heading, *_HEADINGS], rows)}"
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
