"""Whose rows they are, when they happened and what they were worth, in a table of transactions."""

from nbpilot_protocols import markdown
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server import naming
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.errors import Unanswerable
from nbpilot_server.language import meanings
from nbpilot_server.table import Table, holds_numbers

_NOUNS = (
    "customer client user member account subscriber buyer shopper donor guest visitor player "
    "patient student employee household passenger rider participant subject"
)
_PLURALS = {naming.stems(noun)[0]: f"{noun}s" for noun in _NOUNS.split()} | {
    "cust": "customers",
    "person": "people",
}
_KEYS = frozenset(naming.stems("id uuid guid no nr num number key code ref name email unique"))
_OTHER_NAMES = frozenset({"uid", "email", "客户", "用户", "会员", "客户编号", "用户编号", "客户id"})
_EVENTS = frozenset(naming.stems("order purchase transaction invoice event activity visit sale"))
_ORDERS = frozenset(naming.stems("order invoice transaction receipt basket"))
_QUANTITIES = frozenset(naming.stems("quantity qty units ordered sold"))
_BEGINNINGS = frozenset(naming.stems("first since acquired acquisition cohort registration"))
_YEARS = range(1678, 2262)  # those that pandas can hold


def customers(table: Table) -> list[str]:
    """The columns that are named for a customer or the like, and repeat. A key beats a name."""
    found = [
        name
        for name, column in table.columns.items()
        if (_plural(name) or name.casefold() in _OTHER_NAMES)
        and column.kind not in ("datetime", "boolean")
        and (column.whole or not holds_numbers(column))
        and repeats(column, table)
    ]
    return [name for name in found if naming.is_named_as_id(name)] or found


def repeats(column: ColumnProfile, table: Table) -> bool:
    return 2 < column.distinct < table.rows - column.missing


def dates(table: Table) -> list[str]:
    """Those that may say when a row happened. More than one means that it is not plain."""
    found = [
        name
        for name in table.named("datetime")
        if table.columns[name].distinct > 1 and not naming.is_birth_date(name)
    ]
    found = [name for name in found if not is_beginning(name)]
    return [name for name in found if _EVENTS.intersection(naming.stems(name))] or found


def is_beginning(name: str) -> bool:
    return meanings.is_beginning(name) or bool(_BEGINNINGS.intersection(naming.stems(name)))


def holds_years(column: ColumnProfile) -> bool:
    ends = (column.min, column.max)
    return bool(column.whole) and all(isinstance(n, int | float) and n in _YEARS for n in ends)


def amount(table: Table) -> str | None:
    """What a row was worth, if one column plainly says so. A price is that of one unit."""
    found = [
        n for n in meanings.main_money(table) if meanings.adds_up(table.columns[n]) is not False
    ]
    return found[0] if len(found) == 1 else None


def worth(table: Table) -> tuple[str | None, str | None]:
    """The amount, or else the price and any quantity that it is to be multiplied by."""
    if plain := amount(table):
        return plain, None
    prices = meanings.main_money(table)
    quantities = [
        name
        for name, column in table.columns.items()
        if holds_numbers(column) and set(naming.stems(name)) <= _QUANTITIES and naming.stems(name)
    ]
    if len(prices) != 1 or len(quantities) > 1:
        return None, None
    return prices[0], next(iter(quantities), None)


def order(table: Table) -> str | None:
    """The column that ties the lines of one order together, if orders have several lines."""
    found = [
        name
        for name, column in table.columns.items()
        if len(words := set(naming.stems(name)) - _KEYS) == 1
        and words <= _ORDERS
        and not name.casefold().endswith("s")
        and naming.is_label(column)
        and table.rows / 200 < column.distinct < table.rows - column.missing
        and column.distinct >= max((table.columns[n].distinct for n in customers(table)), default=0)
    ]
    return found[0] if len(found) == 1 else None


def date_column(table: Table, name: str, field: str) -> str:
    column = table.column(name, f"`{field}`")
    if column.kind != "datetime" and not holds_years(column):
        raise Unanswerable(f"`{field}` needs dates or years, which {column.name!r} does not hold.")
    return column.name


def amount_column(table: Table, name: str, field: str = "value") -> str:
    column = table.column(name, f"`{field}`")
    if not holds_numbers(column):
        raise Unanswerable(f"`{field}` needs numbers, which {column.name!r} does not hold.")
    return column.name


def moments(frame: str, column: ColumnProfile) -> Source:
    """The column as dates, by the clock of its own time zone."""
    values = f"{frame}[{literal(column.name)}]"
    if column.kind != "datetime":
        return Source(f'pd.to_datetime({values}.astype("Int64").astype("string"), format="%Y")')
    return Source(values + ".dt.tz_localize(None)" * bool(zone(column)))


def zone(column: ColumnProfile) -> str:
    return column.dtype.partition(", ")[2].removesuffix("]")


def plural(entity: str) -> str:
    """In markdown: "customers" for `customer_id`."""
    return _plural(entity) or f"values of {markdown.code(entity)}"


def respelt(entity: str, count: str) -> str:
    """Keys may be case-sensitive, so they are not merged."""
    return (
        f"Values of {markdown.code(entity)} that differ from another only in letter case or spaces "
        f"count as separate: {count}."
    )


def _plural(name: str) -> str | None:
    """None for `customer_age`, and for a count of `users`."""
    words = [word for word in naming.stems(name) if word not in _KEYS]
    if len(words) != 1 or name.casefold().endswith("s") or name.casefold().startswith("num"):
        return None
    return _PLURALS.get(words[0]) or _PLURALS.get(
        naming.stems(words[0].removesuffix("id") or "id")[0]
    )
