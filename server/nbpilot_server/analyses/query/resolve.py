"""Checks a query against the table, and fills in what it leaves to be understood."""

import re
from typing import TypeVar

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Group, Measure, Period, Query, Statistic
from nbpilot_server import roles
from nbpilot_server.analyses import conditions
from nbpilot_server.errors import Unanswerable
from nbpilot_server.naming import stems
from nbpilot_server.table import Table, holds_numbers, labels

StatisticT = TypeVar("StatisticT", bound=Statistic)

OVER_TIME = ("change", "growth", "cumulative")
YEAR = re.compile(r"(?i)year(?!s|ly)|(?<![a-z])yr|年")
_COARSE: tuple[Period, ...] = ("week", "month", "quarter", "year")
_PICKS_A_VALUE = ("min", "max", "median", "quantile")


def resolve(spec: Query, table: Table) -> Query:
    spec = spec.replace(
        measures=[_measure(measure, table) for measure in spec.measures],
        by=[_group(group, table, "`by`") for group in spec.by],
        within=[_group(group, table, "`within`") for group in spec.within],
        across=spec.across and _group(spec.across, table, "`across`"),
        sort=spec.sort and table.column(spec.sort, "`sort`").name,
        columns=table.names(spec.columns, "`columns`"),
    )
    groups = groups_of(spec)
    for group in groups:
        _require(groups.count(group) == 1, f"The groups name {group.column!r} twice.")
    for measure in spec.measures:
        _require(groups or not measure.having, "`having` keeps groups, so it needs `by`.")
        _require(
            measure.show != "share" or measure.where or groups,
            "A share needs `by`, or a `where` in the measure that says which rows it is of.",
        )
        _require(
            measure.show not in OVER_TIME or time_group(spec, table),
            f"`{measure.show}` needs a group in time: a date, or whole numbers such as a year.",
        )
    if not (groups or spec.sort):
        return spec.replace(order=None)
    if spec.limit and not spec.order:
        return spec.replace(order="descending")
    return spec.replace(order="ascending") if spec.sort and not spec.order else spec


def groups_of(spec: Query) -> list[Group]:
    return [*spec.within, *spec.by, *filter(None, [spec.across])]


def time_group(spec: Query, table: Table) -> Group | None:
    """The last period; failing that the last year, or else the last group of whole numbers."""
    periods = [group for group in groups_of(spec) if group.period]
    numbers = [
        group
        for group in groups_of(spec)
        if not group.bands and _counts_steps(table.columns[group.column])
    ]
    clocks = [group for group in numbers if is_clock(group.column, table)]
    return next(reversed(periods or clocks or numbers), None)


def is_clock(name: str, table: Table) -> bool:
    """Whether a column of numbers tells the time, as `year` and `YearSold` do."""
    column = table.columns[name]
    ends = [end for end in (column.min, column.max) if isinstance(end, int | float)]
    are_years = bool(ends and column.whole) and all(1000 <= end < 3000 for end in ends)
    return table.is_clock(name) or (are_years and bool(YEAR.search(name)))


def own_period(column: ColumnProfile) -> Period:
    """What a date stands for: its month, in a table that has only the first of each."""
    seen = [str(each) for each in (*labels(column), *column.examples, column.min, column.max)]
    named = {each for each in _COARSE if each in stems(column.name)}
    if column.distinct > 2 and all(re.match(r"\d{4}-\d\d-01(.00:00|$)", each) for each in seen):
        months = {int(each[5:7]) for each in seen}
        return "year" if months == {1} else "quarter" if months <= {1, 4, 7, 10} else "month"
    return named.pop() if len(named) == 1 else "day"


def is_yes_no(column: ColumnProfile) -> bool:
    return column.kind == "boolean" or roles.yes_value(column) is not None


def gives_date(statistic: Statistic, table: Table) -> bool:
    return (
        statistic.aggregate in _PICKS_A_VALUE
        and not statistic.combine
        and table.columns[statistic.column or ""].kind == "datetime"
    )


def _counts_steps(column: ColumnProfile) -> bool:
    return holds_numbers(column) and column.whole is not False and not is_yes_no(column)


def _require(holds: object, complaint: str) -> None:
    if not holds:
        raise Unanswerable(complaint)


def _needs(holds: object, field: str, what: str, column: ColumnProfile) -> None:
    _require(holds, f"`{field}` needs {what}, which {column.name!r} does not hold.")


def _group(group: Group, table: Table, field: str) -> Group:
    column = table.column(group.column, field)
    is_date = column.kind == "datetime"
    _needs(is_date or not group.period, "period", "dates", column)
    _needs(is_date or not group.part, "part", "dates", column)
    _needs(holds_numbers(column) or not group.bands, "bands", "numbers", column)
    period = own_period(column) if is_date and not (group.period or group.part) else group.period
    return group.replace(column=column.name, period=period)


def _measure(measure: Measure, table: Table) -> Measure:
    measure = _statistic(measure, table)
    measure = measure.replace(per=measure.per and _statistic(measure.per, table))
    show, per = measure.show, measure.per
    _require(not measure.lag or show in ("change", "growth"), "`lag` needs `change` or `growth`.")
    for statistic in filter(None, [measure, per]):
        _require(
            not (gives_date(statistic, table) and (per or show or measure.having)),
            f"The `{statistic.aggregate}` of {statistic.column!r} is a date, so it takes no "
            "`per`, `show` or `having`.",
        )
    adds_up = measure.aggregate in ("count", "sum") and not per
    _require(
        show != "cumulative" or adds_up,
        "`cumulative` needs a `count` or a `sum` without `per`, as nothing else adds up.",
    )
    _require(
        show != "share" or adds_up or (measure.aggregate == "distinct" and not per),
        "`share` needs a `count`, `distinct` or `sum` without `per`, as nothing else has parts.",
    )
    return measure


def _statistic(statistic: StatisticT, table: Table) -> StatisticT:
    statistic = statistic.replace(where=conditions.resolve(statistic.where, table))
    if statistic.column is None:
        return statistic
    column, aggregate = (
        table.column(statistic.column, f"`{statistic.aggregate}`"),
        statistic.aggregate,
    )
    is_date = column.kind == "datetime"
    _needs(is_date or not statistic.period, "period", "dates", column)
    if combine := statistic.combine:
        other = table.column(combine.column, "`combine`")
        if is_date or other.kind == "datetime":
            _require(
                column.kind == other.kind and combine.op == "-" and not statistic.period,
                "With dates, `combine` can only take one date from another.",
            )
        else:
            for each in (column, other):
                _needs(holds_numbers(each) or is_yes_no(each), "combine", "numbers", each)
        statistic = statistic.replace(combine=combine.replace(column=other.name))
    elif aggregate in _PICKS_A_VALUE:
        _needs(holds_numbers(column) or is_date, aggregate, "numbers or dates", column)
    elif aggregate in ("sum", "mean"):
        _needs(holds_numbers(column) or is_yes_no(column), aggregate, "numbers", column)
    elif aggregate == "std":
        _needs(holds_numbers(column), aggregate, "numbers", column)
    if statistic.weight is not None:
        weight = table.column(statistic.weight, "`weight`")
        _needs(holds_numbers(weight), "weight", "numbers", weight)
        statistic = statistic.replace(weight=weight.name)
    return statistic.replace(column=column.name)
