"""Settles whose rows are followed, by which dates, and in what periods."""

from datetime import datetime

from nbpilot_protocols import markdown
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Cohorts, Period
from nbpilot_server import naming
from nbpilot_server.analyses import asking, transactions
from nbpilot_server.errors import Unanswerable
from nbpilot_server.language import meanings
from nbpilot_server.table import Table, holds_numbers

_DAYS: dict[Period, tuple[float, float]] = {
    "hour": (1 / 24, 2),
    "day": (1, 28),
    "week": (7, 150),
    "month": (31, 4 * 366),
    "quarter": (92, 8 * 366),
}
"""How long a period is, and the longest span that it suits."""


def resolve(spec: Cohorts, table: Table) -> Cohorts:
    start = spec.start and transactions.date_column(table, spec.start, "start")
    time = transactions.date_column(table, spec.time or _time(table, start), "time")
    entity = table.column(spec.entity or _entity(table, time), "`entity`").name
    value = transactions.amount_column(table, spec.value) if spec.value else None
    named = [name for name in (entity, time, start, value) if name]
    if twice := [name for name in named if named.count(name) > 1]:
        raise Unanswerable(
            f"{twice[0]!r} can be only one of `entity`, `time`, `start` and `value`."
        )
    years = [name for name in (time, start) if name and table.columns[name].kind != "datetime"]
    if years and spec.interval not in (None, "year"):
        raise Unanswerable(f"{years[0]!r} holds only years, so it has no {spec.interval}s.")
    interval = spec.interval or ("year" if years else _interval(table.columns[time]))
    if not value and (plain := transactions.amount(table)) not in named:
        value = plain
    return spec.replace(entity=entity, time=time, start=start, value=value, interval=interval)


def describe(spec: Cohorts) -> str:
    entity, time = markdown.code(spec.entity), markdown.code(spec.time)
    first = markdown.code(spec.start) if spec.start else f"their first {time}"
    return (
        f"group the values of {entity} by the {spec.interval} of {first}, and follow how many "
        f"have a row in each later {spec.interval}"
        + f" of {time}" * bool(spec.start)
        + f", and how much {markdown.code(spec.value)} they bring" * bool(spec.value)
    )


def _time(table: Table, start: str | None) -> str:
    years = [
        n for n, c in table.columns.items() if meanings.is_year(c) and transactions.holds_years(c)
    ]
    for found in (transactions.dates(table), years, table.named("datetime")):
        if found := [name for name in found if name != start]:
            question = "Which column has the date of each row's activity? Type its name."
            return asking.column_for("time", found, question)
    raise Unanswerable(
        "Cohorts need the date of each row, and no column holds dates or years"
        + (f" but {start!r}." if start else ".")
    )


def _entity(table: Table, time: str) -> str:
    question = "Which column says whose row it is, such as a customer's id? Type its name."
    if found := transactions.customers(table):
        return asking.column_for("entity", found, question)
    labels = [
        column
        for name, column in table.columns.items()
        if name != time and naming.is_label(column) and transactions.repeats(column, table)
    ]
    if not labels:
        raise Unanswerable(
            "Cohorts need a column that says whose row it is, with several rows for those who "
            "come back. No column here has such values."
        )
    if bare := [column.name for column in labels if naming.is_bare_id(column.name)]:
        return asking.column_for("entity", bare, question)
    labels.sort(key=lambda c: (not naming.is_named_as_id(c.name), holds_numbers(c), -c.distinct))
    raise asking.one_of(question, {column.name: {"entity": column.name} for column in labels})


def _interval(time: ColumnProfile) -> Period:
    """The shortest that gives a table of readable size, and that the dates can fill."""
    if time.distinct < 2:
        return "month"
    first, last = (datetime.fromisoformat(str(end)) for end in (time.min, time.max))
    span = (last - first).total_seconds() / 86_400
    spacing = span / (time.distinct - 1)
    suited = (name for name, (days, most) in _DAYS.items() if span <= most and spacing <= days)
    return next(suited, "year")
