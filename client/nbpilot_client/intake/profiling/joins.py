"""Finds the key on which a look-up table attaches to the main one."""

from pathlib import PurePath

import pandas as pd

from nbpilot_client.intake.cells import name_key, name_words
from nbpilot_client.intake.chunks.spool import Spool
from nbpilot_client.intake.profiling.kinds import has_key_name
from nbpilot_protocols.profile import ColumnProfile, FileProfile, Join

_MIN_MATCH = 0.5
# Without a name in common, only many shared words are evidence.
_MIN_UNNAMED_MATCH = 0.9
_MIN_UNNAMED_VALUES = 3
_MAX_KEYS = 10


def find_join(
    main: FileProfile,
    main_table: pd.DataFrame | Spool,
    lookup: FileProfile,
    lookup_table: pd.DataFrame | Spool,
) -> Join | None:
    if len(lookup.columns) < 2:
        return None
    keys = [c for c in lookup.columns if c.distinct == lookup.rows and family(c) is not None]
    found = []
    for key in keys[:_MAX_KEYS]:
        for column in main.columns:
            if family(column) != family(key):
                continue
            is_named = names_agree(column.name, key.name, lookup.path)
            if not is_named and (family(key) != "str" or column.distinct < _MIN_UNNAMED_VALUES):
                continue
            matched = float(main_table[column.name].isin(lookup_table[key.name]).mean())
            if matched >= (_MIN_MATCH if is_named else _MIN_UNNAMED_MATCH):
                join = Join(main_column=column.name, lookup_column=key.name, matched=matched)
                # Two tables' own `id` columns match by chance, so a bare `id` ranks last.
                is_specific = is_named and name_key(column.name) != "id"
                found.append(((is_specific, has_key_name(key.name), matched), join))
    return max(found, key=lambda candidate: candidate[0])[1] if found else None


def family(column: ColumnProfile) -> str | None:
    """Columns of one family can be merged on."""
    if column.whole:
        return "whole"
    return column.dtype if column.dtype == "str" or column.kind == "datetime" else None


def names_agree(column: str, key: str, lookup_path: str) -> bool:
    """Such as `store` and `store_id`; or `store_id`, and `id` in stores.csv."""
    if name_key(column) == name_key(key):
        return name_words(key) not in (["unnamed"], ["rownames"], ["index"], ["column"])
    generic = {"id", "key", "code", "no", "nr", "number"}
    subject = [word for word in name_words(column) if word not in generic]
    keyed = [word for word in name_words(key) if word not in generic]
    if keyed:
        return subject[-len(keyed) :] == keyed
    file_words = name_words(PurePath(lookup_path).stem)
    return any(word.startswith(part.rstrip("y") or part) for word in file_words for part in subject)
