"""Settles a history's spec: whose it is, what is to happen, and by which dates."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Condition, Predict
from nbpilot_server.analyses import conditions, transactions
from nbpilot_server.analyses.asking import column_for, one_of
from nbpilot_server.analyses.predict.history import faults, meanings, periods, subject
from nbpilot_server.analyses.predict.history.layout import LEAST_MATCH, Layout
from nbpilot_server.analyses.predict.history.raw import Raw, holding, qualified, tables_of, together
from nbpilot_server.analyses.predict.history.wording import label_name
from nbpilot_server.errors import Unanswerable, Undecided
from nbpilot_server.table import Table

Plain = Callable[[Predict, Table], Predict]
"""What resolves a prediction from one finished table."""

ALL_HISTORY = "All of it was known before"
_OF_A_WINDOW = ("outcome", "counting", "active_days")
_OF_A_HISTORY = ("entity", "as_of", "within_days", "dated_by", "left_on", "complete_until")
FIELDS = (*_OF_A_HISTORY, *_OF_A_WINDOW, "all_history")


def is_asked(spec: Predict, table: Table) -> bool:
    """By one of its fields, or by a target whose rows each have many rows in another table."""
    if any(getattr(spec, name) for name in FIELDS):
        return True
    tables = tables_of(table)
    held = holding(spec.target, tables)
    if len(held) != 1 or table.test:
        return False
    raw, own = held[0][0], {*held[0][0].columns}
    children = [each for each in _children(raw, tables) if each.name not in spec.exclude]
    return bool(children) and not (spec.features and own.issuperset(spec.features))


def resolve(spec: Predict, table: Table, plain: Plain) -> Predict:
    tables, merged = tables_of(table), together(table)
    spec = spec.replace(
        as_of=_day(spec.as_of, "as_of"), complete_until=_day(spec.complete_until, "complete_until")
    )
    for name in spec.dated_by:
        if not any(column in raw.dates for raw, column in holding(name, tables)):
            raise Unanswerable(f"`dated_by` names {name!r}, which is no column of dates.")
    raw, target = subject.target(spec, tables, merged)
    spec = spec.replace(target=qualified(raw, target, tables))
    is_date = target in raw.dates
    if not spec.within_days and (is_date or any(getattr(spec, name) for name in _OF_A_WINDOW)):
        raise subject.how_soon()
    if spec.within_days and not is_date:
        spec = subject.dated_flag(spec, raw, target, tables)
        raw, target = holding(spec.target, tables)[0]
    spec = spec.replace(entity=subject.entity(spec, raw, tables, merged))
    layout = Layout(spec, table)
    raw = layout.holder
    if not spec.within_days and not (raw in layout.keys and raw.is_unique(layout.keys[raw])):
        return _rows_as_they_are(spec, raw, target, table, plain)
    if raw not in layout.keys and all(raw is not each.raw for each in layout.linked):
        raise Unanswerable(f"{raw.name} has the target, but no column for {spec.entity!r}.")
    _ask_for_a_date(layout)
    faults.check(layout)
    spec = spec.replace(
        where=conditions.resolve(spec.where, merged),
        counting=conditions.resolve(spec.counting, raw.table),
        dated_by=_dates_used(layout),
        left_on=_left_on(layout, merged),
        **{name: _inputs(spec, name, layout, merged) for name in ("features", "keep", "exclude")},
        **_window(layout),
    )
    layout = Layout(spec, table)
    faults.check_conditions(layout)
    return _judged(spec, layout, plain)


def label_column(name: str, yes: int, no: int, missing: int = 0) -> ColumnProfile:
    counts = sorted([(1, yes), (0, no)], key=lambda each: -each[1])
    ends: dict[str, Any] = {"min": 0, "max": 1, "whole": True, "counts": counts}
    return ColumnProfile(
        name=name, kind="number", dtype="float64", missing=missing, distinct=2, **ends
    )


def _judged(spec: Predict, layout: Layout, plain: Plain) -> Predict:
    """The task, the metric and the positive class are those of the finished table."""
    own = layout.labelled.raw.table
    bare = _bare(spec).replace(target=layout.target, where=[], features=[], keep=[], exclude=[])
    if spec.within_days:
        if spec.split:
            raise Unanswerable(
                "With `within_days` the model learns from earlier dates and is tested on a later "
                "one, so no other split can be chosen."
            )
        label = label_column(label_name(layout), 1, own.rows)
        own, bare = Table([own.main.replace(columns=[label])]), bare.replace(target=label.name)
    found = plain(bare, own)
    return spec.replace(
        task=found.task, metric=found.metric, positive_class=found.positive_class, split=found.split
    )


def _bare(spec: Predict) -> Predict:
    return spec.replace(**{name: Predict.model_fields[name].default for name in FIELDS})


def _day(said: str | None, field: str) -> str | None:
    if said is None:
        return None
    try:
        return date.fromisoformat(re.sub(r"[T ]00:00(:00)?$", "", said.strip())).isoformat()
    except ValueError:
        raise Unanswerable(f"`{field}` must be a day such as 2024-06-30, not {said!r}.") from None


def _children(raw: Raw, tables: list[Raw]) -> list[Raw]:
    return [
        other
        for other in tables
        if (to := other.reference_to(raw))
        and max(to.matched, to.covered) >= LEAST_MATCH
        and other.columns[to.column].distinct < other.rows - other.columns[to.column].missing
    ]


def _rows_as_they_are(spec: Predict, raw: Raw, target: str, table: Table, plain: Plain) -> Predict:
    """A table that has its label in each of an entity's rows is finished: it is split by time."""
    if target not in table.columns:
        raise Unanswerable(f"{raw.name} has several rows for one {spec.entity!r}: give it alone.")
    dates = [name for name in spec.dated_by if name in raw.dates] or transactions.dates(raw.table)
    if spec.as_of and not dates:
        raise Unanswerable(f"{raw.name} has no date, so it cannot be cut at {spec.as_of}.")
    if len(dates) > 1:
        raise one_of(
            f"Which date is that of a row of {raw.name}?", {n: {"dated_by": [n]} for n in dates}
        )
    where, exclude = list(spec.where), list(spec.exclude)
    if spec.as_of:
        where.append(Condition(column=dates[0], op="<=", value=spec.as_of))
        later = (n for n in table.named("datetime") if str(table.columns[n].max)[:10] > spec.as_of)
        exclude += [name for name in later if name != dates[0]]
    split = spec.split or (f"temporal:{dates[0]}" if dates else f"grouped:{spec.entity}")
    where = conditions.resolve(where, table)
    return plain(
        _bare(spec).replace(target=target, where=where, exclude=exclude, split=split), table
    )


def _ask_for_a_date(layout: Layout) -> None:
    dated = [table.name for table in layout.histories if table.raw.dates]
    if layout.is_dated or not dated:
        return

    def settle(answer: str) -> dict[str, Any] | None:
        if re.fullmatch(rf"(?i)all|all rows|{ALL_HISTORY}", answer):
            return {"all_history": True}
        if answer == without:
            return {"exclude": [*layout.spec.exclude, *dated]}
        return {"as_of": day.isoformat()} if (day := periods.day(answer)) else None

    without = f"Leave out {' and '.join(dated)}"
    raise Undecided(
        f"The rows of {' and '.join(dated)} are dated, and those from after {layout.target!r} was "
        "settled would give it away. As of which day is the prediction made? Answer with a date, "
        'or ask again with "as of 2024-06-30" (in a spec, `as_of`).',
        [ALL_HISTORY, without],
        settle,
    )


def _dates_used(layout: Layout) -> list[str]:
    dated = [(table.owner(date), date) for table in layout.linked if (date := table.dated_by)]
    return list(dict.fromkeys(qualified(raw, date, layout.everything) for raw, date in dated))


def _left_on(layout: Layout, merged: Table) -> str | None:
    spec, own = layout.spec, layout.entities
    if spec.left_on:
        place = layout.find(merged.column(spec.left_on, "`left_on`").name)
        if not place or place[1] not in place[0].raw.dates:
            raise Unanswerable(f"`left_on` needs dates, which {spec.left_on!r} does not hold.")
        return qualified(place[0].raw, place[1], layout.everything)
    found = [
        qualified(table.raw, name, layout.everything)
        for table in layout.linked
        if table.raw in layout.keys and table.raw.is_unique(table.key)
        for name in table.raw.dates
        if meanings.is_leaving(f"{table.name} {name}")
        or (table is own and meanings.is_closing(name))
    ]
    if spec.target in found or not found or not layout.is_cut:
        return None
    return column_for("left_on", found, "From which date is one no longer at risk?")


def _inputs(spec: Predict, field: str, layout: Layout, merged: Table) -> list[str]:
    """Columns, whole tables, or features that are made of them."""
    tables = {raw.name.casefold(): raw.name for raw in layout.everything}
    made = (*(f"{name}_" for name in tables.values()), "days_since_")
    found = []
    for name in getattr(spec, field):
        if held := holding(name, layout.everything):
            found.append(held[0][1] if held[1:] else qualified(*held[0], layout.everything))
        elif name.casefold() in tables or name.startswith(made):
            found.append(tables.get(name.casefold(), name))
        else:
            merged.column(name, f"`{field}`")
    return list(dict.fromkeys(found))


def _window(layout: Layout) -> dict[str, Any]:
    spec, table = layout.spec, layout.labelled
    if not spec.within_days:
        return {}
    is_once = table is layout.entities or meanings.is_leaving(f"{table.name} {layout.target}")
    outcome = spec.outcome or ("first" if is_once else "any")
    if table is layout.entities and outcome != "first":
        raise Unanswerable(
            f"{table.name} has one {layout.target!r} for each of its rows, so the `outcome` can "
            'only be "first".'
        )
    # Whoever has been silent for as long as the window is has, by that measure, left already.
    active_days = spec.active_days or (spec.within_days if outcome == "none" else None)
    if active_days and outcome == "first":
        raise Unanswerable('`active_days` counts earlier such dates, and "first" allows none.')
    return {"outcome": outcome, "active_days": active_days}
