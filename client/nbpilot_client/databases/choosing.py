"""Decides which tables are fetched, which is the main one, and how the others attach to it.

A key is followed from the table that holds it to the one that it refers to, since no row is
repeated that way. So the main table is one from which all that the problem names can be reached.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from nbpilot_client.databases.catalog import MOST_LISTED, Key, Table, listed, stems
from nbpilot_client.databases.mentions import Mention, is_dated, mentions
from nbpilot_client.errors import InputError, Unchosen
from nbpilot_client.intake.formats.mentions import speaks_of_histories
from nbpilot_protocols.profile import Link

_LONGEST_CHAIN = 5
_PEOPLE = {*stems("customer client user member account subscriber patient donor employee player")}

Chain = tuple[Key, ...]


@dataclass
class Choice:
    tables: list[Table]
    links: dict[Table, Link] = field(default_factory=dict)
    unjoined: dict[Table, str] = field(default_factory=dict)


def choose(
    database: object, tables: list[Table], given: list[Table], problem: str, may_add: bool = False
) -> Choice:
    """With tables `given`, no others are fetched, unless it `may_add` them."""
    pool = set(given if given and not may_add else tables)
    named = mentions(problem, pool)
    if speaks_of_histories(problem) and (hub := _hub(given or tables, pool, named, problem)):
        return _around(hub, pool, given)
    candidates = _candidates(given or tables, pool, named)
    if len(candidates) > 1 and not given:
        question = f"Which table of {database} is meant? Name one or more of: {listed(candidates)}."
        raise Unchosen(question, [table.label for table in candidates[:MOST_LISTED]])
    main = max(candidates, key=lambda table: len(_reach(table, pool)))
    needed = _needed(main, pool, named)
    choice = Choice([main])
    for table in needed:
        if doubt := _attach(choice, table, pool, named, problem):
            raise InputError(f"{doubt}. Name one of these in the problem, or use --query.")
    for table in given:
        if doubt := _attach(choice, table, pool, named, problem):
            choice.unjoined[table] = f"{doubt}, so it is not joined. Use --query to choose."
    _attach_children(choice)
    choice.tables = list(dict.fromkeys([*given, *choice.tables]))
    return choice


def _hub(among: list[Table], pool: set[Table], named: list[Mention], problem: str) -> Table | None:
    """The table of those whom the problem asks about, if dated tables refer to it."""

    def histories(hub: Table) -> int:
        return sum(is_dated(table) for table in pool for key in table.keys if key.parent is hub)

    hubs = [table for table in among if histories(table)]
    said = [mention.owners for mention in named if mention.is_firm]
    found = next((own for owners in said if (own := [t for t in hubs if t in owners])), [])
    if "who" in stems(problem) or not said:
        found = [table for table in hubs if _PEOPLE & {*stems(table.name)}] or found or hubs
    return max(found, key=histories, default=None)


def _around(hub: Table, pool: set[Table], given: list[Table]) -> Choice:
    """With the tables that refer to it, those that refer to them, and the look-ups of all."""
    choice, keys = Choice([hub]), [k for t in sorted(pool, key=lambda t: t.label) for k in t.keys]
    for _ in range(2):
        for key in [key for key in keys if key.parent in choice.tables]:
            if key.child not in choice.tables:
                choice.tables.append(key.child)
                columns = {theirs: ours for ours, theirs in key.columns.items()}
                choice.links[key.child] = _link(key.parent, columns, key)
    for key in [key for key in keys if key.child in choice.tables and key.parent in pool]:
        if key.parent not in choice.tables:
            choice.tables.append(key.parent)
            choice.links[key.parent] = _link(key.child, key.columns, key)
    choice.tables = list(dict.fromkeys([*given, *choice.tables]))
    return choice


def _candidates(among: list[Table], pool: set[Table], named: list[Mention]) -> list[Table]:
    """The tables that could be the main one. Each test narrows them, unless it leaves none."""
    reach = {table: _reach(table, pool).keys() for table in among}
    firm = [mention for mention in named if mention.is_firm]
    covered = {table: sum(bool(m.owners & reach[table]) for m in firm) for table in among}
    most = max(covered.values())
    found = [table for table in among if covered[table] == most]
    subjects = {table for mention in firm for table in mention.subjects}
    by_name = {table for mention in firm if mention.is_name for table in mention.subjects}
    for owners in (subjects, by_name):
        found = [table for table in found if table in owners] or found
    if subjects and subjects.isdisjoint(found):  # the nearest repeats the fewest rows
        return [t for t in found if not any(o is not t and o in reach[t] for o in found)] or found
    if not subjects:  # "total by country" may mean a column that is called `total`
        hints = {table for mention in named for table in mention.subjects}
        return [table for table in found if table in hints] or found
    return found


def _reach(main: Table, pool: set[Table]) -> dict[Table, int]:
    """Each table that keys lead to, with how many it takes."""
    distances, waiting = {main: 0}, [main]
    for table in waiting:
        for key in table.keys if distances[table] < _LONGEST_CHAIN else []:
            if key.parent not in distances and key.parent in pool:
                distances[key.parent] = distances[table] + 1
                waiting.append(key.parent)
    return distances


def _needed(main: Table, pool: set[Table], named: list[Mention]) -> list[Table]:
    """Where several tables have a column, all are taken, and the reader of the problem asks."""
    reach, needed = _reach(main, pool), [main]
    if any(mention.is_firm and mention.subjects for mention in named):
        named = [m for m in named if m.is_firm or not m.subjects]  # "total" is then only a word
    for mention in sorted(named, key=lambda m: (not m.is_firm, len(m.owners))):
        is_served = main in mention.owners or (mention.is_firm and mention.owners & {*needed})
        near = [table for table in reach if table in mention.owners]
        if is_served:
            continue
        if not mention.is_firm:
            near = [table for table in near if reach[table] == reach[near[0]]]
        elif not near and len(mention.owners) == 1:
            near = [*mention.owners]  # its values may yet show a key
        needed += near
    return needed


def _attach(
    choice: Choice, table: Table, pool: set[Table], named: list[Mention], problem: str
) -> str | None:
    """Adds the table, and those on the way to it. Says so if there are several ways."""
    if table in choice.tables:
        return None
    words, tables = set(stems(problem)), {t for m in named if m.is_name for t in m.owners}

    def merit(chain: Chain) -> tuple[int, bool]:
        roles = {word for key in chain for name in key.columns for word in stems(name)}
        roles -= {"id", *(word for key in chain for word in stems(key.parent.name))}
        return len(roles & words) + sum(key.child in tables for key in chain[1:]), len(chain) == 1

    chains = [chain for chain in _chains(choice.tables[0], pool) if chain[-1].parent is table]
    most = max(map(merit, chains), default=None)
    best = [chain for chain in chains if merit(chain) == most]
    if len(best) > 1:
        ways = " or by ".join(" > ".join(map(_columns, chain)) for chain in best[:5])
        return f"{table.label} can be joined by {ways}"
    for key in best[0] if best else ():
        if key.parent not in choice.tables:
            choice.tables.append(key.parent)
            choice.links[key.parent] = _link(key.child, key.columns, key)
    if not best:
        choice.tables.append(table)
    return None


def _chains(start: Table, pool: set[Table], so_far: Chain = ()) -> Iterator[Chain]:
    for key in start.keys if len(so_far) < _LONGEST_CHAIN else []:
        if key.parent in pool and all(key.parent is not step.child for step in so_far):
            yield (chain := (*so_far, key))
            yield from _chains(key.parent, pool, chain)


def _attach_children(choice: Choice) -> None:
    """A table that refers to a joined one can be joined too, if it proves to do so only once."""
    joined = [choice.tables[0], *choice.links]
    for table in (table for table in choice.tables if table not in joined):
        is_more_rows = table.columns.keys() == joined[0].columns.keys()
        if not is_more_rows and (key := next((k for k in table.keys if k.parent in joined), None)):
            columns = {theirs: ours for ours, theirs in key.columns.items()}
            choice.links[table] = _link(key.parent, columns, key)


def _link(table: Table, columns: dict[str, str], key: Key) -> Link:
    return Link(table=table.label, columns=columns, is_declared=key.is_declared)


def _columns(key: Key) -> str:
    return f"{key.child.label}.{'+'.join(key.columns)}"
