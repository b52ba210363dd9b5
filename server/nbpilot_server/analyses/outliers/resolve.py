"""Checks a spec for outliers against the table, and says it in words."""

from nbpilot_protocols.specs import Outliers
from nbpilot_server import roles
from nbpilot_server.analyses import asking, clock, transactions
from nbpilot_server.analyses.outliers.columns import measurements
from nbpilot_server.analyses.outliers.regular import time_series
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, holds_numbers

MOST_COLUMNS = 1000


def resolve(spec: Outliers, table: Table) -> Outliers:
    spec = spec.replace(
        columns=table.names(spec.columns, "`columns`"),
        exclude=table.names(spec.exclude, "`exclude`"),
        series=table.names(spec.series, "`series`"),
    )
    spec = _with_time(spec, table)
    if spec.time:
        spec = spec.replace(time_series=None)
    if spec.aggregate and not spec.interval:
        raise Unanswerable("`aggregate` needs an `interval`: the period whose rows are combined.")
    if spec.time in spec.series:
        raise Unanswerable(f"{spec.time!r} cannot be both `time` and one of `series`.")
    if spec.aggregate == "count":
        return spec.replace(columns=[])
    asked = [name for name in spec.columns if name not in (*spec.exclude, *spec.series, spec.time)]
    if spec.columns and not asked:
        raise Unanswerable("Each of `columns` is also in `exclude`, `series` or `time`.")
    for name in asked:
        if not holds_numbers(table.columns[name]):
            role = "time" if table.columns[name].kind == "datetime" else "series"
            raise Unanswerable(
                f"Outliers are looked for in numbers, which {name!r} does not hold. To judge "
                f"other columns by it, give it as `{role}`."
            )
    if len(columns := asked or measurements(spec, table)) > MOST_COLUMNS:
        raise Unanswerable(
            f"Outliers are sought in at most {MOST_COLUMNS:,} columns at once, and these are "
            f"{len(columns):,}. Name some in `columns`."
        )
    if columns:
        return _with_time_series(spec.replace(columns=columns), table)
    if spec.interval and not spec.aggregate:
        return spec.replace(aggregate="count")
    raise Unanswerable(
        "No column holds measurements: numbers with more than two values that are no identifiers "
        "or codes. To look at another column of numbers all the same, name it in `columns`."
    )


def describe(spec: Outliers) -> str:
    subject = names(spec.columns, 5) or "the number of rows"
    if spec.aggregate in ("sum", "mean"):
        subject = f"the {spec.aggregate} of {subject}"
    words = f"find the {spec.interval or 'row'}s that are unusual in {subject}"
    if spec.time:
        words += f", against the trend and season in {names([spec.time, *spec.time_parts])}"
    words += f", within each {names(spec.series)}" * bool(spec.series)
    return f"{words}, and also {in_time(spec.time_series)}" if spec.time_series else words


def in_time(time_series: list[str]) -> str:
    date, *series = time_series
    each = f" for each {names(series)}" * bool(series)
    return f"against the trend and season in {names([date])}{each}"


def _with_time_series(spec: Outliers, table: Table) -> Outliers:
    if spec.time or spec.time_series == []:
        return spec
    given = table.names(spec.time_series or [], "`time_series`")
    if not given or {*given} & {*spec.exclude}:
        return spec.replace(time_series=time_series(spec, table) or None)
    if table.columns[given[0]].kind != "datetime":
        raise Unanswerable(
            f"`time_series` must begin with a column of dates, which {given[0]!r} is not. "
            "Other forms of time can be given as `time`."
        )
    return spec.replace(time_series=given)


def _with_time(spec: Outliers, table: Table) -> Outliers:
    name = spec.time
    if spec.interval and not name:
        if not (clocks := transactions.dates(table) or roles.clocks(table)):
            raise Unanswerable(f"To judge {spec.interval}s takes a column of dates. There is none.")
        name = asking.column_for("time", clocks, "Which column says when a row happened?")
    if not name:
        return spec.replace(time_parts=[])
    column, parts = table.column(name, "`time`"), table.names(spec.time_parts, "`time_parts`")
    if not parts and column.whole and clock.holds_years(column):
        parts = clock.parts_beside(table, [column.name, *spec.columns, *spec.exclude, *spec.series])
    found = clock.clock(column, [table.columns[part] for part in parts])
    if not found:
        raise Unanswerable(
            f"The time cannot be read from {names([column.name, *parts])}. It can from dates, "
            "years, periods such as 2021 Q1, a year with its month, and plain numbers."
        )
    is_by_year = spec.interval == "year" and transactions.holds_years(column)
    if spec.interval and not (found.is_dated or is_by_year):
        raise Unanswerable(
            f"To judge {spec.interval}s takes dates, which {column.name!r} does not hold. "
            "Without `interval`, each row is judged."
        )
    return spec.replace(time=column.name, time_parts=parts)
