"""Settles which columns count, and whether the rows are transactions to be summed up first."""

from nbpilot_protocols import markdown
from nbpilot_protocols.specs import Segment
from nbpilot_server.analyses import asking, transactions
from nbpilot_server.analyses.segment.inputs import FEWEST_ROWS, Inputs
from nbpilot_server.analyses.wording import listing, names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table

_LEAST_ROWS_EACH = 1.2  # a few copied rows do not make a table of transactions
_MOST_COLUMNS = 500


def resolve(spec: Segment, table: Table) -> Segment:
    spec = spec.replace(
        features=table.names(spec.features, "`features`"),
        exclude=table.names(spec.exclude, "`exclude`"),
        entity=spec.entity and table.column(spec.entity, "`entity`").name,
        time=spec.time and transactions.date_column(table, spec.time, "time"),
        value=spec.value and transactions.amount_column(table, spec.value),
        quantity=spec.quantity and transactions.amount_column(table, spec.quantity, "quantity"),
    )
    if both := [name for name in spec.features if name in spec.exclude]:
        raise Unanswerable(f"{both[0]!r} is in both `features` and `exclude`.")
    if spec.quantity and not spec.value:
        raise Unanswerable("`quantity` needs a `value`, the price of one unit.")
    spec = _with_transactions(spec, table)
    roles = [name for name in (spec.entity, spec.time, spec.value, spec.quantity) if name]
    if twice := [name for name in roles if roles.count(name) > 1]:
        raise Unanswerable(
            f"{twice[0]!r} can be only one of `entity`, `time`, `value` and `quantity`."
        )
    if (width := len(Inputs(spec, table).kinds)) > _MOST_COLUMNS:
        raise Unanswerable(
            f"There are {width:,} columns to segment by, and the limit is {_MOST_COLUMNS}. "
            "Name fewer in `features`."
        )
    return spec


def describe(spec: Segment) -> str:
    what = transactions.plural(spec.entity) if spec.entity else "rows"
    by = [names(spec.features)] if spec.features else []
    if spec.entity and (spec.time or spec.value or not spec.features):
        worth = " times ".join(map(markdown.code, filter(None, [spec.value, spec.quantity])))
        by = [
            *[f"recency (of {markdown.code(spec.time)})"] * bool(spec.time),
            "frequency",
            *[f"value (the sum of {worth})"] * bool(spec.value),
            *(by or ["the other columns"] * (not spec.value)),
        ]
    return (
        f"sum up the rows of each {markdown.code(spec.entity)}, and " * bool(spec.entity)
        + (
            f"part the {what} into {spec.count} segments"
            if spec.count
            else f"look for segments of the {what}"
        )
        + f" by {listing(by) or 'all usable columns'}"
        + f", leaving out {names(spec.exclude)}" * bool(spec.exclude)
    )


def _with_transactions(spec: Segment, table: Table) -> Segment:
    """`features` alone ask for the rows as they are, and so does leaving out their owner."""
    is_asked = bool(spec.entity or spec.time or spec.value)
    dates = [name for name in transactions.dates(table) if name not in spec.exclude]
    worth = transactions.worth(table)
    worth = worth if set(spec.exclude).isdisjoint(worth) else (None, None)
    owners = [
        name
        for name in transactions.customers(table)
        if name not in spec.exclude
        and (
            is_asked or FEWEST_ROWS <= table.columns[name].distinct <= table.rows / _LEAST_ROWS_EACH
        )
    ]
    if not is_asked and (spec.features or not owners or not (dates or worth[0])):
        return spec
    if not spec.entity and not owners:
        raise Unanswerable(
            "`time` and `value` need an `entity`: the column that says whose row it is."
        )
    question = "Which column says whose row it is? Type its name."
    spec = spec.replace(entity=spec.entity or asking.column_for("entity", owners, question))
    if spec.features:
        return spec
    if not spec.time and dates:
        question = "Which column has the date of each row, to tell recency by? Type its name."
        spec = spec.replace(time=asking.column_for("time", dates, question))
    return spec if spec.value else spec.replace(value=worth[0], quantity=worth[1])
