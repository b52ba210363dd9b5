"""Checks a spec for outliers against the table, and says it in words."""

from nbpilot_protocols import markdown
from nbpilot_protocols.specs import Outliers
from nbpilot_server import roles
from nbpilot_server.analyses import asking, transactions
from nbpilot_server.analyses.outliers.columns import measurements
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, holds_numbers


def resolve(spec: Outliers, table: Table) -> Outliers:
    spec = spec.replace(
        columns=table.names(spec.columns, "`columns`"),
        exclude=table.names(spec.exclude, "`exclude`"),
        series=table.names(spec.series, "`series`"),
        time=_time(spec, table),
    )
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
    if columns := asked or measurements(spec, table):
        return spec.replace(columns=columns)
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
        words += f", against the trend and season in {markdown.code(spec.time)}"
    return words + f", within each {names(spec.series)}" * bool(spec.series)


def _time(spec: Outliers, table: Table) -> str | None:
    name = spec.time
    if spec.interval and not name:
        if not (clocks := transactions.dates(table) or roles.clocks(table)):
            raise Unanswerable(f"To judge {spec.interval}s takes a column of dates. There is none.")
        name = asking.column_for("time", clocks, "Which column says when a row happened?")
    if not name:
        return None
    column = table.column(name, "`time`")
    if spec.interval:
        if column.kind != "datetime" and spec.interval != "year":
            raise Unanswerable(
                f"To judge {spec.interval}s takes dates, which {column.name!r} does not hold. "
                "Without `interval`, each row is judged."
            )
        return transactions.date_column(table, column.name, "time")
    if column.kind != "datetime" and not holds_numbers(column):
        raise Unanswerable(f"`time` needs dates or numbers, which {column.name!r} does not hold.")
    return column.name
