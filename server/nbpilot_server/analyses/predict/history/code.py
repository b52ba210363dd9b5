"""The pandas expressions for a history's tables, which its cells and its checks share."""

from collections.abc import Sequence

from nbpilot_protocols.specs import Condition
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.predict.history.layout import Layout, Linked
from nbpilot_server.analyses.predict.history.raw import Raw
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.table import Table

_WIDTH = 84


def table(raw: Raw) -> Source:
    return Source(f"tables[{literal(raw.name)}]")


def rows(linked: Linked, columns: Sequence[str] | None = None) -> Source:
    """With the columns that it borrows, or those of them that are among `columns`."""
    source: str = table(linked.raw)
    for each in linked.borrowed:
        if wanted := [name for name in each.columns if columns is None or name in columns]:
            other = f"{table(each.source)}.set_index({literal(each.key)})[{literal(wanted)}]"
            source += f'.join({other}, on={literal(each.on)}, validate="many_to_one")'
    return Source(source)


def by_key(linked: Linked, columns: Sequence[str]) -> Source:
    """The entities' own table, with the key as its index."""
    key, source = literal(linked.key), str(rows(linked, columns))
    column = linked.raw.columns[linked.key]
    source += f".dropna(subset={key})" * bool(column.missing)
    source += ".drop_duplicates()" * (column.distinct + column.missing < linked.raw.rows)
    return Source(f"{source}.set_index({key})")


def passing(linked: Linked, tests: Sequence[Condition], date: str | None = None) -> Source:
    source = rows(linked, [linked.key, *filter(None, [date]), *(each.column for each in tests)])
    if not tests:
        return source
    columns = [linked.owner(each.column).columns[each.column] for each in tests]
    own = Table([linked.raw.table.main.replace(columns=columns)])
    return Source(f"{source}.loc[lambda rows: {conditions.mask(tests, 'rows', own)}]")


def outcomes(layout: Layout) -> Source:
    """The rows whose date is the target."""
    return passing(layout.labelled, layout.spec.counting, layout.target)


def who_has(source: str, linked: Linked, date: str, days: int | None = None) -> Source:
    last = f", days={days}" if days else ""
    return Source(f"who_has({source}, {literal(linked.key)}, {literal(date)}, as_of{last})")


def keys(linked: Linked) -> Source:
    return Source(f"{rows(linked, [linked.key])}[{literal(linked.key)}]")


def everyone(layout: Layout) -> Source:
    """Those who are listed, or else all who occur."""
    tables = [layout.entities] if layout.entities else layout.histories
    found = f"pd.concat({literal([*map(keys, tables)])})" if tables[1:] else keys(tables[0])
    columns = [each.owner(each.key).columns[each.key] for each in tables]
    has_gaps = any(column.whole and column.dtype.startswith("float") for column in columns)
    return Source(f"{found}.dropna()" + '.astype("int64")' * has_gaps + ".unique()")


def selections(layout: Layout) -> list[str]:
    """A condition on a history selects those who had such a row by the day."""
    found = []
    for linked in layout.linked:
        if tests := layout.conditions_on(linked, layout.spec.where):
            date = None if linked is layout.entities else linked.dated_by
            source = passing(linked, tests, date)
            keys = who_has(source, linked, date) if date else f"{source}[{literal(linked.key)}]"
            found.append(f"who = who[who.isin({keys})]")
    return found


def call(function: str, *arguments: object, **named: object) -> str:
    """On one line if it fits. Empty named arguments are left out."""
    first = ", ".join(map(literal, arguments))
    rest = [f"{name}={literal(value)}" for name, value in named.items() if value]
    line = f"{function}({', '.join([first, *rest])})"
    if len(line) <= _WIDTH - 12:
        return line
    return "\n    ".join([f"{function}(", *(f"{each}," for each in [first, *rest])]) + "\n)"
