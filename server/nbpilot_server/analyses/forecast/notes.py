"""What was chosen for the user on the way to regular series, and what is in doubt about them."""

from calendar import day_name
from collections.abc import Iterator

from nbpilot_protocols.specs import Forecast
from nbpilot_server.analyses.forecast.plan import Plan
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import count, listing, names


def future_is_needed(spec: Forecast) -> str:
    return (
        f"{names(spec.known)} must be given for every period and series of the horizon. Add rows "
        f"for those, with {names([spec.target])} left empty."
    )


def choices(plan: Plan) -> Iterator[str]:
    spec, layout, shape = plan.spec, plan.facts["layout"], plan.facts["shape"]
    if plan.aggregate != "count" and plan.joins_rows:
        over = f", over all of {names(plan.spacing['split_by'][:1])}" * bool(
            plan.spacing["split_by"]
        )
        over *= plan.is_stacked
        yield f"Each {plan.noun}'s figure is the {plan.aggregate} of its rows{over}."
    if plan.has_events and not spec.interval and plan.interval:
        yield f"No length of period was given, so the rows were taken by {plan.interval}."
    if plan.interval == "hour" and plan.clock.hours:
        yield "Hours follow the instant, and are shown at the offset of the latest row."
    if not (spec.horizon or spec.until):
        reason = ", as far as the known columns reach" * bool(spec.known)
        yield f"No horizon was given, so it is {plan.periods(plan.horizon)}{reason}."
    if closed := [day_name[n] for n in range(7) if n not in plan.open.get("day_of_week", range(7))]:
        yield f"The recent history has no row for {listing(closed)}, and nor has the forecast."
    if hours := plan.open.get("hour"):
        yield f"Only {len(hours)} hours of the day have rows, and only those are forecast."
    if layout["first_is_partial"]:
        yield f"The data begins within its first {plan.noun}, which is left out."
    if shape["filled"]:
        yield (
            f"A {plan.noun} with no rows counts as zero ({count(shape['filled'], 'time')})."
            + " If they are unknown, run it again with `gaps` set to `unknown`." * (not spec.gaps)
        )
    if plan.is_staggered:
        yield "The series end at different times, so each is forecast from its own end."


def doubts(plan: Plan) -> Iterator[str]:
    spacing, layout, shape = plan.spacing, plan.facts["layout"], plan.facts["shape"]
    if layout["last_is_partial"]:
        yield (
            f"The data for {plan.label(plan.length)} seems incomplete, so that {plan.noun} is left "
            "out of the history and is the first to be forecast, in full."
        )
    if plan.joins_rows and not plan.spec.aggregate and not plan.spec.period_columns:
        yield (
            f"The rows of each {plan.noun} were added up. For a level, such as a price or a "
            "reading, run it again with `aggregate` set to `mean`."
        )
    if shape["unknown"]:
        late = f" {shape['late']:,} of them are the latest of their series." * bool(shape["late"])
        yield (
            f"Gaps in the history ({count(shape['unknown'], 'value')}) were taken as unknown, and "
            f"bridged.{late}"
            + " If they are zeros, run it again with `gaps` set to `zero`."
            * (plan.aggregate != "mean" and not plan.spec.gaps)
        )
    if ended := shape.get("ended"):
        listed = value("ended.head(5)", "code") + ", among others" * (ended > 5)
        yield f"{ended:,} series had ended, and got no forecast and no part in any total: {listed}."
    if shape["short"]:
        yield (
            f"For {shape['short']:,} series there are fewer than 4 values. Such a forecast is "
            "little more than the last value, and its interval is borrowed from the other series."
        )
    if shape["constant"] == plan.series:
        yield "The history never changes, so the forecast repeats it, with no interval around it."
    elif shape["constant"] > shape["short"]:
        yield "A series that has never changed is forecast to stay so, with no interval around it."
    if layout.get("copies"):
        yield f"Rows that repeat another exactly were counted once ({layout['copies']:,} left out)."
    if plan.facts["gaps"]["repeats"] and "copies" in layout:
        joined = "averaged" if plan.aggregate == "mean" else "added up"
        yield (
            f"Most times have one row, but {plan.facts['gaps']['repeats']:,} rows share theirs "
            f"with an earlier one, and were {joined}. Remove any that a later row corrects."
        )
    if plan.is_stacked and spacing["usual_rows"] < 0.95:
        yield (
            f"The number of rows behind a {plan.noun} changes over time, so some of the movement "
            "may be series that come and go."
        )
    if (
        plan.clock.is_dated
        and plan.finest == "week"
        and plan.interval == "month"
        and plan.aggregate != "mean"
    ):
        yield "The data is by week, so a month has 4 or 5 of them, which the forecast evens out."
