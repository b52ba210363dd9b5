"""Why a history cannot be made of these tables. Nothing is left out without the user's word."""

from datetime import date, timedelta

from nbpilot_server.analyses.asking import one_of
from nbpilot_server.analyses.predict.history.layout import LEAST_MATCH, Layout, Linked
from nbpilot_server.analyses.predict.history.raw import Raw, holding
from nbpilot_server.analyses.wording import listing
from nbpilot_server.errors import Unanswerable, Undecided
from nbpilot_server.table import holds_numbers

_LONGEST_SILENCE = timedelta(days=45)  # monthly rows may be a month old; the kernel looks closer


def check(layout: Layout) -> None:
    for table in layout.histories:
        _check_keys(layout, table)
    for raw in layout.used:
        if raw not in layout.tables:
            raise _leave_out(
                layout,
                raw,
                f"{raw.name} has no key: none of its columns ({listing(raw.columns, 6)}) holds "
                f"the values of {layout.key!r}, so its rows cannot be told to be anyone's.",
            )
    if layout.is_cut:
        _check_dates(layout)


def check_conditions(layout: Layout) -> None:
    for each in layout.spec.where:
        held = holding(each.column, layout.used)
        if not (place := layout.find(each.column)):
            raise Unanswerable(f"`where` tests {each.column!r}, which is in no table that is used.")
        table, name = place
        if layout.is_dated and name in table.raw.dates and name != table.dated_by:
            raise Unanswerable(
                f"`where` tests {name!r}, which may lie after the day of a prediction, and so "
                "cannot choose whom it is for."
            )
        if len(held) > 1 and any(layout.keys.get(raw) != name for raw, name in held):
            names = listing(repr(f"{raw.name}.{name}") for raw, name in held)
            raise Unanswerable(f"`where` tests {each.column!r}. Say which of {names} is meant.")


def _leave_out(layout: Layout, raw: Raw, fault: str, may_keep: bool = False) -> Undecided:
    spec = layout.spec
    options = {f"Leave out {raw.name}": {"exclude": [*spec.exclude, raw.name]}}
    if may_keep:
        options["All of it was known before"] = {"keep": [*spec.keep, raw.name]}
    return one_of(
        f"{fault} Add that column, or go on without the table (in a spec, name it in `exclude`)?",
        options,
    )


def _check_keys(layout: Layout, table: Linked) -> None:
    first = layout.entities or layout.labelled
    if table is first or not {table.raw, first.raw} <= layout.keys.keys():
        return
    ours, theirs = table.raw.columns[table.key], first.raw.columns[first.key]
    to = table.raw.reference_to(first.raw)
    to = to if to and to.column == table.key else None
    if holds_numbers(ours) != holds_numbers(theirs) or (
        to and max(to.matched, to.covered) < LEAST_MATCH
    ):
        share = f"only {to.matched:.1%}" if to and to.matched else "none"
        raise Unanswerable(
            f"The keys do not match: {share} of the rows of {table.name} have a {ours.name!r} "
            f"that is among the {theirs.name!r} of {first.name}. The first has values such as "
            f"{ours.examples[0]!r}, and the second such as {theirs.examples[0]!r}."
        )


def _check_dates(layout: Layout) -> None:
    spec = layout.spec
    for table in layout.histories:
        if not table.dated_by and table.name not in spec.keep:
            fault = (
                f"{table.name} has no date: none of its columns ({listing(table.raw.columns, 6)}) "
                "was read as dates, so what was known on a day cannot be told from what came later."
            )
            raise _leave_out(layout, table.raw, fault, may_keep=True)
    dated = [t.owner(t.dated_by).columns[t.dated_by] for t in layout.linked if t.dated_by]
    if not dated:
        raise Unanswerable(
            f"No column says when each {layout.key!r} began, so who was there on a day is not "
            "known. Name one in `dated_by`, or add a table of their dated activity."
        )
    if spec.as_of:
        first = min(str(column.min)[:10] for column in dated)
        last = spec.complete_until or max(str(column.max)[:10] for column in dated)
        if spec.as_of < first:
            raise Unanswerable(
                f"{spec.as_of} is before all the data, which runs from {first} to {last}, so "
                "nothing was known on that day."
            )
        is_late = date.fromisoformat(spec.as_of) - _LONGEST_SILENCE > date.fromisoformat(last)
        if is_late and any(table.dated_by for table in layout.histories):
            raise too_late(spec.as_of, last)


def too_late(as_of: object, last: object) -> Unanswerable:
    return Unanswerable(
        f"The data ends on {last}, well before {as_of}, so everyone would seem to have gone "
        "quiet. Give newer data or an earlier date, or `complete_until` if nothing is missing."
    )
