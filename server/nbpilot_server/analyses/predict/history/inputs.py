"""Which columns of the raw tables become inputs, and why the others do not."""

from dataclasses import dataclass, field

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server import naming, roles
from nbpilot_server.analyses import transactions
from nbpilot_server.analyses.predict.history import meanings
from nbpilot_server.analyses.predict.history.layout import Layout, Linked
from nbpilot_server.language.meanings import is_money
from nbpilot_server.language.words import stem_set
from nbpilot_server.table import holds_numbers

MOST_LEVELS = 6
_MOST_AMOUNTS, _MOST_KINDS, _FEW_VALUES = 12, 6, 50

TODAYS = "its name suggests that it holds today's value, and not that of the day"


@dataclass
class Inputs:
    """Of one table."""

    table: Linked
    plain: list[str] = field(default_factory=list)
    """The entities' own columns, as they are."""
    dates: list[str] = field(default_factory=list)
    """Other than that which dates a history's rows."""
    amounts: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    distinct: list[str] = field(default_factory=list)
    waits: dict[str, str] = field(default_factory=dict)
    """Columns that are not known before a later date of their row, with that date."""
    product: tuple[str, str] | None = None
    """A price and a quantity, where no column has what a row was worth."""
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return [*self.plain, *self.dates, *self.amounts, *self.kinds, *self.distinct]


def of_entities(layout: Layout, table: Linked) -> Inputs:
    found, is_cut = Inputs(table), bool(layout.spec.as_of or layout.spec.within_days)
    histories = [stem_set(each.name) for each in layout.histories]
    for name, column in _offered(layout, table).items():
        is_tally = holds_numbers(column) and (
            meanings.is_running_total(name) or any(each <= stem_set(name) for each in histories)
        )
        is_todays = is_tally or meanings.is_status(name) or _is_todays(name)
        if _is_named(layout, table, name):
            pass
        elif (
            naming.identifier_evidence(column, table.owner(name).rows)
            and table.owner(name) is table.raw
        ) or (column.kind in ("text", "identifier") and layout.is_dated):
            found.left_out[name] = "it names or describes one alone"
            continue
        elif is_cut and is_todays and name != table.dated_by:
            found.left_out[name] = TODAYS
            continue
        (found.dates if column.kind == "datetime" and layout.is_dated else found.plain).append(name)
    return found


def of_history(layout: Layout, table: Linked) -> Inputs:
    found, offered = Inputs(table), _offered(layout, table)
    offered.pop(table.dated_by or "", None)
    for name, column in offered.items():
        is_key = column.kind == "identifier" or naming.is_named_as_id(name)
        is_named = _is_named(layout, table, name)
        is_of_entity = stem_set(name) & stem_set("churn lifetime ltv clv") or (
            column.kind == "datetime" and meanings.is_overwritten(name)
        )
        if layout.is_dated and is_of_entity and not is_named:
            found.left_out[name] = TODAYS
        elif column.kind == "datetime":
            if (meanings.is_planned(name) and not is_named) or not table.dated_by:
                found.left_out[name] = (
                    "it is a date that lies ahead" if table.dated_by else "no day is named"
                )
            else:
                found.dates.append(name)
        elif column.kind == "text":
            found.left_out[name] = "free text is not summed up"
        elif (is_key and column.distinct > _FEW_VALUES) or (
            not holds_numbers(column) and column.distinct > _FEW_VALUES
        ):
            found.distinct += [name] * (
                column.kind != "identifier" or table.owner(name) is not table.raw
            )
        elif column.kind == "number" and roles.yes_value(column) is None:
            found.amounts.append(name)
        else:
            found.kinds.append(name)
    for names, most in ((found.amounts, _MOST_AMOUNTS), (found.kinds, _MOST_KINDS)):
        spare = [name for name in names[most:] if not _is_named(layout, table, name)]
        found.left_out |= dict.fromkeys(spare, "the table has too many columns to sum up all")
        names[:] = [name for name in names if name not in spare]
    found.waits = _waits(table, found)
    price, quantity = transactions.worth(table.raw.table)
    if price and quantity and {price, quantity} <= set(found.amounts):
        found.product = price, quantity
    return found


def column_of(table: Linked, name: str) -> ColumnProfile:
    return table.owner(name).columns[name]


def _offered(layout: Layout, table: Linked) -> dict[str, ColumnProfile]:
    """Less the key and the outcome, and as the user chose."""
    spec = layout.spec
    names = [*table.raw.columns, *(name for each in table.borrowed for name in each.columns)]
    ends = [(layout.labelled, layout.target)] * (
        spec.outcome in (None, "first") and not spec.counting
    )
    ends += filter(None, [layout.left_on])
    is_whole = not spec.features or table.name in spec.features
    return {
        name: column_of(table, name)
        for name in names
        if name != table.key
        and (table, name) not in ends
        and not _is_among(spec.exclude, table, name)
        and (is_whole or _is_named(layout, table, name))
    }


def _is_named(layout: Layout, table: Linked, name: str) -> bool:
    return _is_among([*layout.spec.features, *layout.spec.keep], table, name)


def _is_among(listed: list[str], table: Linked, name: str) -> bool:
    return name in listed or f"{table.owner(name).name}.{name}" in listed


def _is_todays(name: str) -> bool:
    return meanings.is_overwritten(name) or meanings.is_leaving(name) or meanings.is_closing(name)


def _waits(table: Linked, inputs: Inputs) -> dict[str, str]:
    """A ticket's rating and an invoice's status are settled when it is closed or paid."""
    later = [
        name
        for name in inputs.dates
        if meanings.is_known_afterwards(name) or column_of(table, name).missing
    ]
    found = {}
    for name in [*inputs.amounts, *inputs.kinds, *inputs.distinct] if later else []:
        gaps = column_of(table, name).missing
        if meanings.is_known_afterwards(name) or (
            gaps and table.owner(name) is table.raw and not is_money(column_of(table, name))
        ):
            alike = [date for date in later if stem_set(date) & stem_set(name) - meanings.OF_DATES]
            found[name] = min(alike or later, key=lambda d: abs(column_of(table, d).missing - gaps))
    return found
