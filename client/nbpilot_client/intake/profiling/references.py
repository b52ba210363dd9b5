"""Finds the columns by which the rows of one table belong to the rows of another."""

from collections.abc import Collection

import pandas as pd

from nbpilot_client.intake.cells import name_key
from nbpilot_client.intake.profiling.joins import family, names_agree
from nbpilot_client.intake.profiling.kinds import has_key_name
from nbpilot_client.intake.profiling.roles import Described
from nbpilot_protocols.profile import ColumnProfile, FileProfile, Reference

_NEARLY_UNIQUE = 0.95  # a key that repeats by mistake is still the key, and is reported later
_MIN_UNNAMED_MATCH = 0.9
_MOST_KEYS = 5


Declared = Collection[frozenset[tuple[str, str]]]
"""Pairs of columns that a database relates, each with its file's path."""


def with_references(file: Described, files: list[Described], declared: Declared) -> FileProfile:
    found = (_reference(file, other, declared) for other in files if other.keys != file.keys)
    return file.profile.replace(refers=[each for each in found if each])


def _reference(file: Described, other: Described, declared: Declared) -> Reference | None:
    """A pair of names that agree counts even if no value does, so that this can be said."""
    keys = [
        column
        for column in _labels(other)
        if column.distinct >= _NEARLY_UNIQUE * other.profile.rows
    ]
    found = []
    for key in keys[:_MOST_KEYS]:
        known = pd.Index(other.table[key.name].dropna().unique())
        for column in _labels(file):
            if family(column) != family(key):
                continue
            pair = {(file.profile.path, column.name), (other.profile.path, key.name)}
            is_named = pair in declared or names_agree(column.name, key.name, _name(other.profile))
            if not is_named and (family(key) != "str" or not known.isin(column.examples).any()):
                continue
            rows = file.table[column.name].value_counts()
            is_known = known.get_indexer(rows.index) >= 0
            reference = Reference(
                column=column.name,
                table=other.profile.variable,
                key=key.name,
                matched=float(rows[is_known].sum() / rows.sum()),
                covered=float(is_known.sum() / len(known)),
            )
            # Each table's own `id` matches the other's by chance.
            is_own = name_key(column.name) == "id" and column.distinct == file.profile.rows
            is_evident = reference.matched >= _MIN_UNNAMED_MATCH
            if (is_named and not is_own and has_key_name(key.name)) or is_evident:
                rank = (
                    pair in declared,
                    not is_own,
                    is_named,
                    has_key_name(key.name),
                    reference.matched,
                )
                found.append((rank, reference))
    return max(found, key=lambda each: each[0])[1] if found else None


def _labels(file: Described) -> list[ColumnProfile]:
    """The columns that could be keys, and that the file itself has."""
    return [
        column
        for column in file.profile.columns
        if family(column) in ("whole", "str") and column.distinct > 1
        if column.name in file.table.dtypes and not column.is_origin
    ]


def _name(profile: FileProfile) -> str:
    sheets = profile.read_with.sheets if profile.read_with else []
    return " ".join([*sheets, profile.path.rpartition("/")[2]])
