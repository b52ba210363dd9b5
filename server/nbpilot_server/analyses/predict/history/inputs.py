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
    found = Inputs(table)
    for name, column in _offered(layout, table).items():
        if not _is_named(layout, table, name) and (reason := _against(layout, table, column)):
            found.left_out[name] = reason
        elif column.kind == "datetime" and layout.is_dated:
            found.dates.append(name)
        else:
            found.plain.append(name)
    return found


def _against(layout: Layout, table: Linked, column: ColumnProfile) -> str | None:
    """On several days, a name or an address would let the model know one again."""
    name, is_own = column.name, table.owner(column.name) is table.raw
    is_singular = column.kind == "text" and layout.is_dated
    if is_own and (is_singular or naming.identifier_evidence(column, table.raw.rows)):
        return "it names or describes one alone"
    counted = [stem_set(each.name) for each in layout.histories]
    is_tally = meanings.is_running_total(name) or any(each <= stem_set(name) for each in counted)
    tests = meanings.is_status, meanings.is_overwritten, meanings.is_leaving, meanings.is_closing
    is_todays = (is_tally and holds_numbers(column)) or any(test(name) for test in tests)
    return TODAYS if layout.is_cut and is_todays and name != table.dated_by else None


def of_history(layout: Layout, table: Linked) -> Inputs:
    found, offered = Inputs(table), _offered(layout, table)
    offered.pop(table.dated_by or "", None)
    for name, column in offered.items():
        is_label = meanings.is_a_code(name) or column.kind in ("identifier", "category")
        if not _is_named(layout, table, name) and (reason := _against_summing(layout, column)):
            found.left_out[name] = reason
        elif column.kind == "datetime":
            found.dates += [name] * bool(table.dated_by)
        elif column.kind == "identifier" and table.owner(name) is table.raw:
            continue  # it has as many values as the table has rows, which are counted
        elif (is_label or column.kind == "text") and column.distinct > _FEW_VALUES:
            found.distinct.append(name)
        elif column.kind == "number" and not is_label and roles.yes_value(column) is None:
            found.amounts.append(name)
        else:
            found.kinds.append(name)
    for names, most in ((found.amounts, _MOST_AMOUNTS), (found.kinds, _MOST_KINDS)):
        spare = [name for name in names[most:] if not _is_named(layout, table, name)]
        found.left_out |= dict.fromkeys(spare, "the table has too many columns to sum up all")
        names[:] = [name for name in names if name not in spare]
    found.waits = _waits(layout, found)
    price, quantity = transactions.worth(table.raw.table)
    if price and quantity and {price, quantity} <= set(found.amounts):
        found.product = price, quantity
    return found


def _against_summing(layout: Layout, column: ColumnProfile) -> str | None:
    is_date = column.kind == "datetime"
    if column.kind == "text":
        return "free text is not summed up"
    if is_date and meanings.is_planned(column.name):
        return "it is a date that lies ahead"
    is_of_entity = stem_set(column.name) & stem_set("churn lifetime ltv clv")
    is_todays = is_of_entity or (is_date and meanings.is_overwritten(column.name))
    return TODAYS if layout.is_cut and is_todays else None


def column_of(table: Linked, name: str) -> ColumnProfile:
    return table.owner(name).columns[name]


def _offered(layout: Layout, table: Linked) -> dict[str, ColumnProfile]:
    """Less the key and the outcome, and as the user chose."""
    spec = layout.spec
    names = [*table.raw.columns, *(name for each in table.borrowed for name in each.columns)]
    is_whole = not spec.features or table.name in spec.features
    return {
        name: column_of(table, name)
        for name in names
        if name != table.key
        and (table, name) not in layout.endings
        and not _is_among(spec.exclude, table, name)
        and (is_whole or _is_named(layout, table, name))
    }


def _is_named(layout: Layout, table: Linked, name: str) -> bool:
    return _is_among([*layout.spec.features, *layout.spec.keep], table, name)


def _is_among(listed: list[str], table: Linked, name: str) -> bool:
    return name in listed or f"{table.owner(name).name}.{name}" in listed


def _waits(layout: Layout, inputs: Inputs) -> dict[str, str]:
    """A ticket's rating and an invoice's status are settled when it is closed or paid."""
    table, found = inputs.table, {}
    ends = [name for at, name in layout.endings if at is table and name != table.dated_by]
    later = {name: column_of(table, name).missing for name in [*inputs.dates, *ends]}
    later = {name: n for name, n in later.items() if n or meanings.is_known_afterwards(name)}
    for name in [*inputs.amounts, *inputs.kinds, *inputs.distinct] * bool(later and table.dated_by):
        column = column_of(table, name)
        is_with_a_date = column.missing in later.values() or not is_money(column)
        is_filled_later = column.missing and name in table.raw.columns and is_with_a_date
        if is_filled_later or meanings.is_known_afterwards(name):
            alike = [date for date in later if stem_set(date) & stem_set(name) - meanings.OF_DATES]
            found[name] = min(alike or later, key=lambda date: abs(later[date] - column.missing))
    return found
