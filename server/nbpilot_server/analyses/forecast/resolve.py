"""Checks a spec against the table, and settles what the profile can settle."""

import math
from datetime import date
from typing import Any

from nbpilot_protocols.specs import Forecast
from nbpilot_server import naming
from nbpilot_server.analyses import asking, clock, transactions
from nbpilot_server.analyses.forecast.columns import (
    clock_of,
    columns_of,
    has_total,
    keys_in,
    targets,
)
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, holds_numbers

_FEW_REPEATS = 1.4
_LEVELS = frozenset(
    naming.stems(
        "price rate ratio percent percentage pct share index average avg mean median per temp "
        "temperature humidity pressure speed level balance population pop inventory close high "
        "low score rating cpi inflation unemployment employed headcount concentration ppm margin "
        "occupancy utilisation utilization latency weight height age delay life open"
    )
)
_FLOWS = frozenset(
    naming.stems(
        "sales revenue amount quantity qty units orders count total demand volume visits visitors "
        "cost spend profit income turnover passengers calls cases deaths births trips arrivals "
        "sold bookings shipments production consumption clicks views signups tickets expenses"
    )
)
_TIMES = frozenset(naming.stems("time t period date year yr quarter month week day hour timestamp"))
_SERIALS = frozenset(naming.stems("no nr num number index idx id step fiscal"))


def resolve(spec: Forecast, table: Table) -> Forecast:
    spec = spec.replace(
        target=spec.target and table.column(spec.target, "target").name,
        time=spec.time and table.column(spec.time, "time").name,
        **{
            field: table.names(getattr(spec, field), field)
            for field in ("more_targets", "time_parts", "period_columns", "series", "known")
        },
    )
    _require_one_horizon(spec)
    spec = _with_target(_with_time(spec, table), table)
    used = columns_of(spec)
    if twice := [name for name in used if used.count(name) > 1]:
        raise Unanswerable(f"{names(twice[:1])} has two roles in the forecast. Give it one.")
    for name in targets(spec) if spec.aggregate != "count" else []:
        if not holds_numbers(table.columns[name]) and table.columns[name].kind != "boolean":
            raise Unanswerable(
                f"{names([name])} does not hold numbers, so it cannot be forecast. To forecast how "
                "many rows there will be, give `count` as `aggregate`."
            )
    _require_usable_known(spec, table)
    return _with_aggregate(spec, table)


def _require_one_horizon(spec: Forecast) -> None:
    if spec.until and spec.horizon:
        raise Unanswerable("Give `horizon` or `until`, not both.")
    try:
        date.fromisoformat(spec.until or "2000-01-01")
    except ValueError:
        raise Unanswerable(
            f"`until` must be a date such as 2030-12-31, not {spec.until!r}."
        ) from None


def _with_time(spec: Forecast, table: Table) -> Forecast:
    if not (targets(spec) or spec.aggregate == "count"):
        spec = _with_period_columns(spec, table)
    if spec.period_columns and (len(spec.period_columns) < 2 or spec.target or spec.known):
        raise Unanswerable(
            "`period_columns` takes two or more, and goes with no `target` or `known`."
        )
    if not spec.time and not spec.period_columns:
        if not (found := _clocks(table, columns_of(spec))):
            raise Unanswerable(
                "A forecast needs a column that tells the time, and none holds dates, years or "
                "periods. If a column numbers the periods, name it as `time`."
            )
        found = [name for name in transactions.dates(table) if name in found] or found
        spec = spec.replace(time=asking.column_for("time", found, "Which column tells the time?"))
    if spec.time and not (spec.time_parts or spec.period_columns):
        years = [
            name for name in _clocks(table, columns_of(spec), every=True) if _is_year(table, name)
        ]
        if years and clock.part_of_year(table.columns[spec.time]):
            spec = spec.replace(time=years[0])
        if _is_year(table, spec.time or ""):
            spec = spec.replace(time_parts=clock.parts_beside(table, columns_of(spec)))
    if not clock_of(spec, table):
        shown = names(spec.period_columns or filter(None, [spec.time, *spec.time_parts]), 3)
        raise Unanswerable(
            f"The time cannot be read from {shown}. It can from dates, years, periods such as "
            "2021 Q1, a year with its month, and plain numbers."
        )
    return spec


def _is_year(table: Table, name: str) -> bool:
    return bool(table.columns[name].whole) and clock.holds_years(table.columns[name])


def _clocks(table: Table, taken: list[str], every: bool = False) -> list[str]:
    """The columns of the most telling sort: dates, then periods in words, years, and numbers."""
    ranks = {}
    for name, column in table.columns.items():
        words = set(naming.stems(name))
        found = name not in taken and not naming.is_birth_date(name) and clock.clock(column)
        has_parts = _is_year(table, name) and clock.parts_beside(table, taken)
        if not found or (column.distinct < 2 and not (every or has_parts)):
            continue
        if found.is_dated and not holds_numbers(column):
            ranks[name] = int(column.kind != "datetime")
        elif (words & _TIMES and words <= _TIMES | _SERIALS) or name in ("年", "年份"):
            ranks[name] = 1 if found.is_dated else 2 if clock.holds_years(column) else 3
        elif words & _TIMES and clock.holds_years(column):
            ranks[name] = 3
    return [name for name, rank in ranks.items() if every or rank == min(ranks.values())]


def _with_period_columns(spec: Forecast, table: Table) -> Forecast:
    """Finds a column for each period, or for each month beside a column of years."""
    numbers = [
        n for n, c in table.columns.items() if holds_numbers(c) and n not in columns_of(spec)
    ]
    months = [n for n in numbers if clock.part_of_year(clock.of_names("", [n])) == "month"]
    years = [n for n in ([spec.time] if spec.time else _clocks(table, [])) if _is_year(table, n)]
    if len(months) == 12 and years:
        return spec.replace(time=years[0], period_columns=months)
    periods = [name for name in numbers if clock.clock(clock.of_names("", [name]))]
    if spec.time or len(periods) < 3:
        return spec
    keys = [
        n for n, c in table.columns.items() if c.distinct == table.rows > 1 and not holds_numbers(c)
    ]
    return spec.replace(
        period_columns=periods, series=spec.series or keys[:1] * (not spec.aggregate)
    )


def _with_target(spec: Forecast, table: Table) -> Forecast:
    if spec.more_targets and not spec.target:
        return spec.replace(target=spec.more_targets[0], more_targets=spec.more_targets[1:])
    if targets(spec) or spec.aggregate == "count":
        return spec
    taken = [*columns_of(spec), *_clocks(table, [], every=True)]
    numbers = [name for name in table.named("number") if name not in taken]
    options: dict[str, dict[str, Any]] = {"the number of rows": {"aggregate": "count"}}
    if len(numbers) == 1:
        return spec.replace(target=numbers[0])
    if numbers:
        options["every column"] = {"target": numbers[0], "more_targets": numbers[1:]}
    raise asking.one_of("What should be forecast?", options | {n: {"target": n} for n in numbers})


def _require_usable_known(spec: Forecast, table: Table) -> None:
    if spec.known and spec.aggregate == "count" and not spec.target:
        raise Unanswerable("`known` needs a `target`: the rows that lack it give the future.")
    for column in (table.columns[name] for name in spec.known):
        if not holds_numbers(column) and column.distinct > 20:
            raise Unanswerable(
                f"{names([column.name])} has too many labels to be `known`: 20 at most."
            )


def _with_aggregate(spec: Forecast, table: Table) -> Forecast:
    """A name may tell. If it does not, and few rows share a time, the steps sum and say so."""
    words = [set(naming.stems(name)) for name in targets(spec)]
    is_level = any(each & _LEVELS and "total" not in each for each in words) or "%" in (
        spec.target or ""
    )
    is_flow = not is_level and all(each & _FLOWS for each in words)
    repeats = _rows_at_once(spec, table)
    hidden = _hidden_series(spec, table, repeats)
    each: dict[str, dict[str, Any]]
    each = {f"each {name}": {"series": [*spec.series, name]} for name in hidden[:8]}
    if totals := [name for name in hidden if has_total(table.columns[name])]:
        raise asking.one_of(
            f"{names(totals[:1])} has a row for the total beside its parts, which would be counted "
            "twice. Forecast each, or pick one with a filter?",
            each,
        )
    is_plain = is_level or words == [{"valu"}] or spec.period_columns
    if not (spec.aggregate or is_flow) and (hidden or (repeats > _FEW_REPEATS and not is_plain)):
        question = "Several rows share each time. Forecast their sum, or their mean"
        raise asking.one_of(
            question + f", or a series for each value of {names(hidden[:1])}" * bool(hidden) + "?",
            each | {"their sum": {"aggregate": "sum"}, "their mean": {"aggregate": "mean"}},
        )
    told = "mean" if is_level else "sum" if is_flow else None
    return spec.replace(aggregate=spec.aggregate or told)


def _rows_at_once(spec: Forecast, table: Table) -> float:
    """The least that a series can have for each time, if a filter keeps its share of rows."""
    pinned = [each.column for each in spec.where if not each.part and each.op == "=="]
    keys = {*filter(None, [spec.time]), *spec.time_parts, *spec.series, *pinned}
    return table.rows / max(1, math.prod(table.columns[name].distinct for name in keys))


def _hidden_series(spec: Forecast, table: Table, repeats: float) -> list[str]:
    """Columns that the spec leaves out, though each of their values has a row in each period."""
    if repeats < _FEW_REPEATS:
        return []
    taken = [*columns_of(spec), *(each.column for each in spec.where)]
    sizes = {name: table.columns[name].distinct for name in keys_in(table) if name not in taken}
    alone = [name for name, size in sizes.items() if repeats <= size <= 1.5 * repeats]
    return alone or [name for name, size in sizes.items() if repeats % size == 0]
