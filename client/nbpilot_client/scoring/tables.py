"""Turns what was given (files, DataFrames, databases) into the tables that a model takes."""

import filecmp
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, combinations, zip_longest
from pathlib import Path
from threading import Event

import pandas as pd

from nbpilot_client import intake
from nbpilot_client.databases.address import Selection
from nbpilot_client.errors import InputError
from nbpilot_client.given import Given, Item, item_of
from nbpilot_client.runner.inputs import place
from nbpilot_client.scoring.models import Outline
from nbpilot_client.scoring.roles import Part, Role, matched
from nbpilot_protocols.profile import ReadAs


@dataclass
class Tables:
    first: Iterator[pd.DataFrame] = field(default_factory=lambda: iter([]))
    """In chunks, since it may be larger than memory."""
    first_item: "Item | None" = None
    """What was given for it, if that is one thing."""
    others: dict[str, pd.DataFrame] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    surprises: list[tuple[str, str]] = field(default_factory=list)
    """A column, and what its profile shows to have changed."""


def tables_for(
    outline: Outline, roles: list[Role], given: Given, folder: Path, scratch: Path
) -> Tables:
    """`scratch` takes the files that stand for DataFrames and databases."""
    items = given.data or _databases(roles)
    parts = {
        replace(part, called=name or _frame_name(item, at), place=at): item
        for at, (item, name) in enumerate(zip_longest(items, given.names))
        for part in _parts(item, roles, scratch)
    }
    found, tables = matched([*parts], roles, given.read_as), Tables()
    for role, own in found.items():
        _refuse_copies(own)
        if not own and role.name in outline.kept:
            continue
        said = given.read_as if own else role.trained_on.read_with
        is_one_of_many = len(parts) > 1 or len(roles) > 1
        chunks = [
            _read(part, role, said, outline, tables, is_one_of_many)
            for part in own or [_own_copy(role, folder)]
        ]
        if role is roles[0]:
            tables.first = chain(*chunks)
            tables.first_item = None if own[1:] else parts.get(own[0])
        else:
            whole = (chunk[role.columns] for chunk in chain(*chunks))
            tables.others[role.name] = pd.concat(whole, ignore_index=True)
    return tables


def _read(
    part: Part, role: Role, said: ReadAs | None, outline: Outline, into: Tables, is_named: bool
) -> Iterator[pd.DataFrame]:
    trained_on = role.trained_on.replace(read_as=part.read_as(role.trained_on, said))
    try:
        like = intake.chunks_like(part.file, trained_on, role.columns, outline.checks_rows)
    except intake.IntakeError as error:
        raise part.blamed(error) from None
    lead = f"{part}: " * is_named
    if not part.is_the_runs:
        into.warnings += [lead + warning for warning in like.warnings]
        into.surprises += [(name, lead + surprise) for name, surprise in like.surprises]
    return like.chunks


def _frame_name(item: Item, at: int) -> str | None:
    return f"DataFrame {at + 1}" if isinstance(item, pd.DataFrame) else None


def _databases(roles: list[Role]) -> list[Item]:
    origins = [role.trained_on.origin for role in roles]
    if not origins[0]:
        needed = [role for role in roles if not role.is_optional]
        raise InputError(f"give new rows like those of {' and '.join(map(str, needed))}")
    return [*map(item_of, dict.fromkeys(origin.database for origin in origins if origin))]


def _parts(item: Item, roles: list[Role], scratch: Path) -> list[Part]:
    if isinstance(item, str | os.PathLike):
        return [Part(Path(item))]
    if not isinstance(item, Selection):
        return [Part(place(item, scratch))]
    from nbpilot_client.databases.fetching import fetch  # Arrow is slow to import

    if not (item.tables or item.query):
        origins = [role.trained_on.origin for role in roles if role.trained_on.origin]
        if not origins:
            raise InputError(f"the run did not read a database: name {item.address}'s --table")
        tables = tuple(origin.table for origin in origins if origin.table)
        item = replace(item, tables=tables, query=None if tables else origins[0].query)
    return [Part(file) for file in fetch(item, scratch, "", Event(), lambda _: None)]


def _own_copy(role: Role, folder: Path) -> Part:
    if not (file := folder / role.trained_on.path).is_file():
        raise InputError(f"the model also needs a table like {role}, and {file} is gone")
    return Part(file, is_the_runs=True)


def _refuse_copies(parts: list[Part]) -> None:
    for one, other in combinations(parts, 2):
        if one.sheet == other.sheet and filecmp.cmp(one.file, other.file, shallow=False):
            raise InputError(f"{other} repeats {one}, so its rows would count twice")
