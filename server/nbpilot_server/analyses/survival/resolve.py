"""Settles which columns hold the durations and the events, and checks the rest of a spec."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from nbpilot_protocols.specs import Condition, Survival
from nbpilot_server import naming
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.asking import column_for, one_of
from nbpilot_server.analyses.survival import events
from nbpilot_server.errors import Unanswerable, Undecided
from nbpilot_server.language.meanings import is_year
from nbpilot_server.language.words import stem_set
from nbpilot_server.table import Table, holds_numbers, labels

_DURATIONS = stem_set(
    "time duration tenure lifetime survival followup futime stime survtime spell hours days "
    "weeks months years"
)
_STARTS = stem_set(
    "start begin began signup sign join hire created opened enrol enrolled enrollment entry "
    "admitted admission subscribed registered installed diagnosis randomised randomized first"
)
_ENDS = stem_set(
    "end stop exit churn cancel cancellation closed leave termination death died resolved "
    "discharge failure event finish completed unsubscribed last"
)
_LINKS = stem_set("to until in of at follow up surv os pfs observed active subscribed employed")
_SIGHTINGS = stem_set("last seen contact followup fu")
_ALL = "all"


def resolve(spec: Survival, table: Table) -> Survival:
    spec = _spelt(spec, table)
    spec = _with_event(_with_times(_dates_in_place(spec, table), table), table)
    _check_times(spec, table)
    _check_terms(spec, table)
    if spec.event and not _is_date(spec.event, table):
        given = spec.event_value
        value = events.event_value(table.columns[spec.event]) if given is None else given
        spec = spec.replace(event_value=_values(value, spec.event, table))
    elif spec.event_value is not None:
        raise Unanswerable("`event_value` needs an `event` column that holds it.")
    if spec.group and spec.control is not None:
        spec = spec.replace(control=_values(spec.control, spec.group, table))
    return spec


def _spelt(spec: Survival, table: Table) -> Survival:
    named = {
        field: table.column(name, f"`{field}`").name
        for field in ("time", "event", "start", "end", "group", "cluster")
        if (name := getattr(spec, field)) is not None
    }
    adjust = [name for name in table.names(spec.adjust, "`adjust`") if name != named.get("group")]
    categorical = table.names(spec.categorical, "`categorical`")
    return spec.replace(**named, adjust=adjust, categorical=categorical)


def _dates_in_place(spec: Survival, table: Table) -> Survival:
    """A date given as `time` or `event` is a start or an end."""
    if spec.event and not table.columns[spec.event].distinct:
        raise Unanswerable(f"There are no events to time: {spec.event!r} is empty.")
    has_duration = spec.time and not _is_date(spec.time, table)
    if _is_date(spec.event, table) and not has_duration and spec.end in (None, spec.event):
        spec = spec.replace(event=None, end=spec.event)
    if spec.time and not has_duration and not (spec.start and spec.end):
        is_end = spec.start or (not spec.end and _is_named(spec.time, _ENDS))
        spec = spec.replace(time=None, **{"end" if is_end else "start": spec.time})
    if spec.time and (spec.start or spec.end):
        raise Unanswerable("Give `time`, or `start` and `end`, but not both.")
    return spec


def _with_times(spec: Survival, table: Table) -> Survival:
    if spec.time or (spec.start and spec.end):
        return spec
    free = _free(spec, table)
    dates = [name for name in free if _is_date(name, table) and not naming.is_birth_date(name)]
    ends = [spec.end] if spec.end else [name for name in dates if _is_named(name, _ENDS)]
    ends = ends or [name for name in dates if table.columns[name].missing]
    starts = [spec.start] if spec.start else [name for name in dates if name not in ends]
    starts = [name for name in starts if _is_named(name, _STARTS)] or starts
    ends = ends or [name for name in dates if name not in starts]
    options: dict[str, dict[str, Any]] = {
        f"{start} to {end}": {"start": start, "end": end} for start in starts for end in ends
    }
    durations = [] if spec.start or spec.end or spec.as_of else _durations(free, table)
    options = {name: {"time": name} for name in durations} | options
    if not options:
        raise Unanswerable(
            "No column plainly says how long each row was followed. Name one as `time`, or two "
            "columns of dates as `start` and `end`."
        )
    fields, *others = options.values()
    if others or not _is_plain(fields, spec):
        listed = "; ".join(list(options)[:12])
        raise one_of(f"What says how long each row was followed? Type one of: {listed}.", options)
    return spec.replace(**fields)


def _durations(names: list[str], table: Table) -> list[str]:
    """Those that may be one. `tenure` leaves no room for `hours_worked` beside it."""
    found = [
        name
        for name in names
        if holds_numbers(column := table.columns[name])
        and column.distinct > 2
        and not is_year(column)
        and _is_named(name, _DURATIONS)
        and not _is_named(name, stem_set("age per"))
    ]
    return [name for name in found if is_plain_duration(name)] or found


def _is_plain(fields: dict[str, str], spec: Survival) -> bool:
    """An `end` that was only found by its gaps might be the date of anything."""
    if "time" in fields:
        return is_plain_duration(fields["time"])
    return bool(spec.end) or _is_named(fields["end"], _ENDS)


def is_plain_duration(name: str) -> bool:
    """`days_to_churn` is. `years_of_school` is not, and nor is `month`, which may be a date's."""
    is_calendar = name.casefold() in ("hour", "day", "week", "month", "year")
    is_rate = any(word.endswith("ly") for word in events.words_of(name))
    return stem_set(name) <= _DURATIONS | _ENDS | _LINKS and not (is_calendar or is_rate)


def _with_event(spec: Survival, table: Table) -> Survival:
    """An empty end tells what has not happened yet. Nothing else does without an `event`."""
    if spec.event or spec.uncensored:
        return spec
    end = table.columns[spec.end] if spec.end else None
    is_open = end and (end.missing or str(end.max) >= str(events.FAR_YEAR) or spec.as_of)
    if end and is_open and spec.event_value is None and not _is_named(end.name, _SIGHTINGS):
        return spec
    _check_times(spec, table)
    statuses = [name for name in _free(spec, table) if events.is_status(table.columns[name])]
    likely = [name for name in statuses if _tells_events(name, spec, table)]
    if not likely and spec.time:
        dates = [name for name in table.named("datetime") if table.columns[name].missing]
        likely = [name for name in dates if _is_named(name, _ENDS - _SIGHTINGS)]
    if likely:
        question = f"Which column says whether the event happened? Type one of: {_few(likely)}."
        return spec.replace(event=column_for("event", likely, question))
    raise _no_event(statuses)


def _no_event(statuses: list[str]) -> Undecided:
    options: dict[str, dict[str, Any]] = {_ALL: {"uncensored": True}}
    others = f" Otherwise type the column that says which did: {_few(statuses)}." * bool(statuses)
    return one_of(
        "Did every row end in the event? Rows that are still waiting for it would make the times "
        f"look too short. Type {_ALL!r} if every row had it.{others}",
        options | {name: {"event": name} for name in statuses if name != _ALL},
    )


def _tells_events(name: str, spec: Survival, table: Table) -> bool:
    values = labels(table.columns[name])
    wanted = spec.event_value if isinstance(spec.event_value, list) else [spec.event_value]
    if isinstance(wanted[0], str):
        return wanted[0].casefold() in (str(value).casefold() for value in values)
    return events.is_named_as_event(name) or {True, False} <= set(map(events.meaning, values))


def _check_times(spec: Survival, table: Table) -> None:
    if spec.time:
        column = table.columns[spec.time]
        if not holds_numbers(column) or is_year(column) or column.kind == "boolean":
            held = "calendar years" if is_year(column) else "no durations"
            raise Unanswerable(
                f"`time` takes numbers that say how long each row was followed, and "
                f"{spec.time!r} holds {held}."
            )
        if spec.as_of:
            raise Unanswerable("`as_of` needs dates, as `start` and `end`, in place of `time`.")
    if spec.end and not table.columns[spec.end].distinct:
        raise Unanswerable(f"There are no events to time: {spec.end!r} is empty.")
    for name in filter(None, [spec.start, spec.end]):
        if not _is_date(name, table):
            raise Unanswerable(
                f"`start` and `end` take dates, which {name!r} does not hold. A duration goes in "
                "`time`. Late entry and terms that change over time are not supported."
            )
    if spec.end and spec.uncensored and table.columns[spec.end].missing:
        raise Unanswerable(f"Not every row had the event: {spec.end!r} is empty in some.")
    if spec.as_of:
        try:
            datetime.fromisoformat(spec.as_of)
        except ValueError:
            raise Unanswerable(f"`as_of` takes a date as 2024-06-30, not {spec.as_of!r}.") from None


def _check_terms(spec: Survival, table: Table) -> None:
    terms = list(filter(None, [spec.group, *spec.adjust]))
    used = list(filter(None, [spec.time, spec.start, spec.end, spec.event, *terms]))
    for name in used:
        if used.count(name) > 1:
            raise Unanswerable(f"{name!r} is given two roles: the time, event and terms differ.")
    for name in terms:
        if _is_date(name, table):
            raise Unanswerable(f"{name!r} holds dates. A group or a term takes labels or numbers.")
    if spec.control is not None and not spec.group:
        raise Unanswerable("`control` needs a `group` that holds it.")
    if stray := [name for name in spec.categorical if name not in terms]:
        raise Unanswerable(f"`categorical` names {stray[0]!r}, which is not `group` or `adjust`.")
    if spec.group and spec.group == spec.cluster:
        raise Unanswerable(
            f"{spec.group!r} cannot be both `group` and `cluster`: each group would be one unit."
        )


def _values(given: Any, name: str, table: Table) -> Any:
    """As the column spells them. One that it lacks is most likely a slip."""
    column = table.columns[name]
    known, found = labels(column), []
    for each in given if isinstance(given, list) else [given]:
        value = events.as_number(each) if holds_numbers(column) else each
        [value] = conditions.resolve([Condition(column=name, value=value)], table)[0].values
        if value not in known and len(known) >= column.distinct and not table.main.sample:
            raise Unanswerable(f"No row has {each!r} in {name!r}. It holds {_few(known)}.")
        found.append(int(value) if isinstance(value, float) and value.is_integer() else value)
    return found if isinstance(given, list) else found[0]


def _free(spec: Survival, table: Table) -> list[str]:
    taken = {spec.time, spec.event, spec.start, spec.end, spec.group, spec.cluster, *spec.adjust}
    return [name for name in table.columns if name not in taken]


def _is_date(name: str | None, table: Table) -> bool:
    return name is not None and table.columns[name].kind == "datetime"


def _is_named(name: str, stems: frozenset[str]) -> bool:
    return bool(stem_set(name) & stems)


def _few(items: Iterable[object]) -> str:
    return ", ".join(map(str, list(items)[:12]))
