"""The roles of a spec's columns, and the spec in words."""

import re

from nbpilot_protocols import markdown
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Forecast
from nbpilot_server import naming
from nbpilot_server.analyses import clock
from nbpilot_server.analyses.wording import count, names
from nbpilot_server.table import Table, labels


def targets(spec: Forecast) -> list[str]:
    return [*filter(None, [spec.target]), *spec.more_targets, *spec.period_columns]


def columns_of(spec: Forecast) -> list[str]:
    return [*targets(spec), *filter(None, [spec.time]), *spec.time_parts, *spec.series, *spec.known]


def free_name(name: str, taken: list[str]) -> str:
    return free_name(name + "_", taken) if name in taken else name


def names_go_to(spec: Forecast) -> str:
    """The column that the names of a wide table's columns go to."""
    name = "series" if spec.more_targets else "month" if spec.time else "period"
    return free_name(name, columns_of(spec))


def clock_of(spec: Forecast, table: Table) -> clock.Clock | None:
    times = [table.columns[name] for name in filter(None, [spec.time, *spec.time_parts])]
    if spec.period_columns:
        times.append(clock.of_names(names_go_to(spec), spec.period_columns))
    return clock.clock(times[0], times[1:])


def keys_in(table: Table) -> list[str]:
    """The columns that could tell series apart. Numbers can only if their name says so."""
    tests = (naming.is_named_as_id, naming.is_named_as_setting, naming.is_named_as_individual)
    return [
        name
        for name, column in table.columns.items()
        if column.distinct > 1
        and (column.kind == "category" or (column.kind == "number" and any(t(name) for t in tests)))
    ]


def has_total(column: ColumnProfile) -> bool:
    """Whether one of its labels stands for all the others."""
    total = r"(?i)(?:grand |sub)?total\b.*|all(?: \w+)?|overall|world|合计|总计"
    return any(re.fullmatch(total, str(label)) for label in labels(column))


def subject(spec: Forecast) -> str:
    if spec.aggregate == "count":
        return "the number of rows" + f" that have {names(targets(spec))}" * bool(targets(spec))
    return "the value" if spec.period_columns else names(targets(spec))


def describe(spec: Forecast) -> str:
    words = f"a forecast of {subject(spec)}"
    if spec.period_columns:
        first, *_, last = map(markdown.code, spec.period_columns)
        words += f" in the columns {first} to {last}"
    words += {"sum": " (summed)", "mean": " (averaged)"}.get(spec.aggregate or "", "")
    words += f" by {spec.interval}" * bool(spec.interval)
    if spec.time:
        words += f" {'of' if spec.interval else 'along'} {names([spec.time, *spec.time_parts])}"
    words += f", for each {names(spec.series)}" * bool(spec.series)
    if spec.horizon:
        words += f", {count(spec.horizon, spec.unit or spec.interval or 'period')} ahead"
    words += f", until {spec.until}" * bool(spec.until)
    return words + f", given {names(spec.known)}" * bool(spec.known)
