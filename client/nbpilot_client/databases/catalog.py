"""The tables of a database, and the keys that relate them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from nbpilot_client.errors import InputError
from nbpilot_client.intake.cells import name_key

MOST_LISTED = 30

_KEY_WORDS = ("id", "key", "code")
_VAGUE_KEYS = ("name", "no", "number", "index", "uuid", "pk", "rowid", "version", "value", "type")

_UNSPACED = r"\u3040-\u30ff\u4e00-\u9fff"  # in Chinese and Japanese, each sign is taken as a word
_WORD = re.compile(rf"[{_UNSPACED}]|\d+|[^\W\d_{_UNSPACED}]+")


@dataclass(eq=False)
class Table:
    schema: str
    name: str
    is_in_default_schema: bool
    columns: dict[str, str] = field(default_factory=dict)
    """Each with its declared type."""
    primary: list[str] = field(default_factory=list)
    keys: list["Key"] = field(default_factory=list)

    @property
    def label(self) -> str:
        return self.name if self.is_in_default_schema else f"{self.schema}.{self.name}"


@dataclass(frozen=True, eq=False)
class Key:
    """Each row of `child` refers to at most one of `parent`."""

    child: Table
    parent: Table
    columns: dict[str, str]
    is_declared: bool = True


def catalog(columns: Iterable[Sequence[Any]], references: Iterable[Sequence[Any]]) -> list[Table]:
    """A row of `columns` has a schema, a table, whether that schema is the default, a column, its
    type, and whether it is in the primary key. A row of `references` has a schema, a table, a
    constraint, a column, and the schema, table and column that it refers to."""
    tables: dict[tuple[str, str], Table] = {}
    for schema, name, is_default, column, kind, is_primary in columns:
        table = tables.setdefault((schema, name), Table(schema, name, bool(is_default)))
        table.columns[column] = kind
        table.primary += [column] if is_primary else []
    pairs: dict[tuple[Table, Table, str], dict[str, str]] = defaultdict(dict)
    for schema, name, constraint, column, *parent_name, parent_column in references:
        child, parent = tables.get((schema, name)), tables.get(tuple(parent_name))
        if child and parent and child is not parent:
            pairs[child, parent, constraint][column] = parent_column
    for (child, parent, _), matched in pairs.items():
        if not any(key.parent is parent and key.columns == matched for key in child.keys):
            child.keys.append(Key(child, parent, matched))
    _suggest_keys(list(tables.values()))
    return list(tables.values())


def _suggest_keys(tables: list[Table]) -> None:
    """Many databases declare no foreign keys. Names suggest some, which the data must bear out."""
    referred: dict[tuple[str, ...], list[tuple[Table, str]]] = defaultdict(list)
    for table in tables:
        for words, column in _names_of_key(table).items():
            referred[(table.schema, *words)].append((table, column))
    for child in tables:
        declared = {column for key in child.keys for column in key.columns}
        for column in (name for name in child.columns if name not in declared):
            found = referred.get((child.schema, *stems(column)), [])
            if len(found) == 1 and not _are_related(child, parent := found[0][0]):
                child.keys.append(Key(child, parent, {column: found[0][1]}, is_declared=False))


def _names_of_key(table: Table) -> dict[tuple[str, ...], str]:
    """What other tables might call its key: `customer_id` for `customers`, or `sku` as it does."""
    own = {tuple(stems(name)): name for name in table.columns}
    primary = table.primary[0] if len(table.primary) == 1 else None
    found = {}
    for ending in _KEY_WORDS:
        words = (*stems(table.name), ending)
        if column := own.get(words) or own.get((ending,)) or (ending == "id" and primary):
            found[words] = column
    if primary and name_key(primary) not in (*_KEY_WORDS, *_VAGUE_KEYS):
        found[tuple(stems(primary))] = primary
    return found


def _are_related(one: Table, other: Table) -> bool:
    parents = [(key.child, key.parent) for key in (*one.keys, *other.keys)]
    return one is other or (one, other) in parents or (other, one) in parents


def stems(text: str) -> list[str]:
    """Its words, such that a singular and its plural are equal."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold()
    return [_stem(word) for word in _WORD.findall(spaced)]


def _stem(word: str) -> str:
    if len(word) > 4 and word.endswith("ies"):
        return f"{word[:-3]}y"
    if word.endswith(("sses", "uses", "xes", "ches", "shes")):
        word = word[:-2]
    elif word.endswith("use"):  # houses, like statuses, loses two letters
        word = word[:-1]
    return word[:-1] if len(word) > 2 and word[-1] == "s" and word[-2] != "s" else word


def named(tables: list[Table], name: str, database: object) -> Table:
    """The exact name wins; then another letter case, or a name without its schema."""
    bare = name.replace('"', "").strip().casefold()
    for found in (
        [t for t in tables if t.label == name],
        [t for t in tables if bare in (t.label.casefold(), f"{t.schema}.{t.name}".casefold())],
        [t for t in tables if bare == t.name.casefold()],
    ):
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"--table: {name!r} may be any of {listed(found)}; say which")
    if close := get_close_matches(name, [table.label for table in tables]):
        hint = f"did you mean {' or '.join(map(repr, close))}?"
    else:
        hint = f"it has {listed(tables)}"
    raise InputError(f"--table: {database} has no table {name!r} that can be read; {hint}")


def listed(tables: Sequence[Table]) -> str:
    more = f" and {len(tables) - MOST_LISTED:,} more" if tables[MOST_LISTED:] else ""
    return ", ".join(table.label for table in tables[:MOST_LISTED]) + more
