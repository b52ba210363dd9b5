"""Profiles snapshots of a database's tables, and joins them by the keys that relate them there."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from nbpilot_client.databases.catalog import stems
from nbpilot_client.intake.cells import name_key
from nbpilot_client.intake.code import literal, with_variable
from nbpilot_client.intake.columns.given import check_names
from nbpilot_client.intake.errors import blaming
from nbpilot_client.intake.profiling.profiles import described, finished, profile_files
from nbpilot_client.intake.profiling.roles import Described, related, variable_for
from nbpilot_client.intake.raw import Expected
from nbpilot_protocols.profile import ColumnProfile, FileProfile, Join, Origin, ReadAs, Spelling

_LEAST_UNDECLARED_MATCH = 0.5
_CONTROLS = r"[\x00-\x08\x0a-\x1f\x7f-\x9f]"

Pairs = dict[str, str]
"""For each column of a key in the table that is nearer to the main one, that in the look-up."""


def profile_tables(
    folder: Path,
    paths: list[str],
    origins: Mapping[str, Origin],
    seed: int = 0,
    read_as: ReadAs | None = None,
    wanted: str = "",
) -> list[FileProfile]:
    """As `profile_files`, where those `paths` that have `origins` are snapshots."""
    by_table = {(origin.database, origin.table): path for path, origin in origins.items()}
    nearer = {
        path: by_table[origin.database, origin.link.table]
        for path, origin in origins.items()
        if origin.link and (origin.database, origin.link.table) in by_table
    }
    if nearer or any(origin.unjoined for origin in origins.values()):
        expected = Expected(read_as=read_as or ReadAs(), wanted=wanted)
        profiles = _Tables(folder, paths, origins, nearer, expected).profiles(seed)
    else:
        profiles = profile_files(folder, paths, seed, read_as, wanted)
    return [_with_origin(profile, origins.get(profile.path)) for profile in profiles]


class _Tables:
    def __init__(
        self,
        folder: Path,
        paths: list[str],
        origins: Mapping[str, Origin],
        nearer: dict[str, str],
        expected: Expected,
    ) -> None:
        self._folder, self._origins, self._nearer = folder, origins, nearer
        self._expected = expected
        self._files = {path: described(folder / path, path, expected) for path in paths}
        joinable = (path for path, origin in origins.items() if not origin.unjoined)
        self._main = next(path for path in [*nearer.values(), *joinable] if path not in nearer)
        self._related: dict[str, FileProfile] = {}

    def profiles(self, seed: int) -> list[FileProfile]:
        columns = (column for file in self._files.values() for column in file.profile.columns)
        check_names(self._expected.read_as, (column.name for column in columns))
        with blaming(self._folder / self._main):
            self._agree_on_keys()
            files, variables = [], {"df"}
            for path, file in self._files.items():
                if path != self._main:
                    variables.add(variable := variable_for(path, variables))
                    profile = self._relation(path)
                    code = with_variable(profile.load_code, variable)
                    file = replace(file, profile=profile.replace(variable=variable, load_code=code))
                files.append(self._with_keys_as_labels(file))
            declared = [
                frozenset([(near, theirs), (path, ours)])
                for path, near in self._nearer.items()
                for theirs, ours in self._pairs(path).items()
            ]
            return finished(files, seed, declared=declared)

    def _agree_on_keys(self) -> None:
        """A key that one table's values showed to be a code is text in the other too."""
        as_text: dict[str, dict[str, Spelling]] = {}
        for path, near in self._nearer.items():
            for theirs, ours in self._pairs(path).items():
                if self._is_text(near, theirs) != self._is_text(path, ours):
                    as_text.setdefault(near, {})[theirs] = Spelling(holds="text")
                    as_text.setdefault(path, {})[ours] = Spelling(holds="text")
        for path, spellings in as_text.items():
            expected = replace(self._expected, spellings=spellings)
            self._files[path] = described(self._folder / path, path, expected)

    def _is_text(self, path: str, name: str) -> bool:
        column = self._files[path].profile.column(name)
        return column is not None and column.dtype == "str"

    def _pairs(self, path: str) -> Pairs:
        link = self._origins[path].link
        assert link
        near, file = self._files[self._nearer[path]], self._files[path]
        return {_as_read(a, near): _as_read(b, file) for a, b in link.columns.items()}

    def _relation(self, path: str) -> FileProfile:
        if path not in self._related:
            file, origin = self._files[path], self._origins.get(path)
            if origin and origin.unjoined:
                self._related[path] = _other(file, origin.unjoined)
            elif path in self._nearer:
                self._related[path] = self._linked(path)
            else:
                self._related[path] = related(self._files[self._main], file)
        return self._related[path]

    def _linked(self, path: str) -> FileProfile:
        file, near, pairs = self._files[path], self._nearer[path], self._pairs(path)
        table, link = self._origins[path].table, self._origins[path].link
        assert link
        if near != self._main and self._relation(near).role != "lookup":
            return _other(file, f"{table} is not joined, since {link.table} is not.")
        keys, refs = _keys(file, [*pairs.values()]).dropna(), _keys(self._files[near], [*pairs])
        by = " and ".join(map(repr, pairs))
        if keys.duplicated().any():
            return _other(
                file,
                f"{table} is not joined: it has several rows for one {by} of {link.table}, whose "
                "rows would be repeated and counted more than once. Sum it up first, with --query.",
            )
        matches = _index(refs).isin(_index(keys))
        least = 0 if link.is_declared else _LEAST_UNDECLARED_MATCH
        if matches.mean() <= least:
            share = "too few" if matches.any() else "none"
            return _other(file, f"{table} is not joined: {share} of {link.table}'s {by} are in it.")
        (main_column, lookup_column), *also = pairs.items()
        join = Join(
            main_column=main_column,
            lookup_column=lookup_column,
            matched=float(matches.mean()),
            also=dict(also),
            through=None if near == self._main else near,
        )
        profile = file.profile.replace(role="lookup", join=join)
        if unmatched := int((~matches).sum()):
            profile = profile.noting(
                f"{unmatched:,} of the {len(refs):,} rows of {link.table} find no match in "
                f"{table} on {by}."
            )
        return _named_key(profile, table or "")

    def _with_keys_as_labels(self, file: Described) -> Described:
        """A number that refers to a row of another table is no amount."""
        profile = file.profile
        referring = (path for path, near in self._nearer.items() if near == profile.path)
        keys = {name for pairs in map(self._pairs, referring) if len(pairs) == 1 for name in pairs}
        columns = [
            c.replace(kind="category") if c.name in keys and _is_serial(c) else c
            for c in profile.columns
        ]
        return replace(file, profile=profile.replace(columns=columns))


def _is_serial(column: ColumnProfile) -> bool:
    return column.kind == "number" and not re.search(r"(?i)year|month|day|date", column.name)


def _named_key(lookup: FileProfile, table: str) -> FileProfile:
    """Where `buyer` refers to `customers`, a question about customers needs a column of them."""
    join, table = lookup.join, table.rpartition(".")[2]
    assert join
    key, name = lookup.column(join.lookup_column), f"{table}_id"
    is_named = set(stems(table)[-1:]) <= set(stems(join.main_column))
    if is_named or join.also or key is None or key.kind == "datetime" or lookup.column(name):
        return lookup
    copying = f"df.insert(0, {literal(name)}, df[{literal(key.name)}])"
    place = lookup.columns.index(key)
    return lookup.replace(
        columns=[key.replace(name=name, kind="identifier"), *lookup.columns],
        first_rows=[[row[place], *row] for row in lookup.first_rows],
        load_code=f"{lookup.load_code.rstrip()}\n{copying}",
    )


def _as_read(name: str, file: Described) -> str:
    """Reading tidies a name's spaces."""
    alike = (c.name for c in file.profile.columns if name_key(c.name) == name_key(name))
    return name if file.profile.column(name) else next(alike, name)


def _keys(file: Described, names: list[str]) -> pd.DataFrame:
    return pd.DataFrame({name: file.table[name] for name in names})


def _index(keys: pd.DataFrame) -> pd.Index:
    return keys.set_index(list(keys.columns)).index


def _other(file: Described, warning: str) -> FileProfile:
    return file.profile.replace(role="other").noting(warning)


def _with_origin(profile: FileProfile, origin: Origin | None) -> FileProfile:
    """The query goes into the load code, so that it is shown whoever writes the notebook."""
    if origin is None:
        return profile
    # A notebook is passed on, so it names no folder of the user's.
    is_url = "://" in origin.database
    database = origin.database.partition("?")[0] if is_url else Path(origin.database).name
    lines = [
        f"A snapshot of {database}, taken with:",
        *(f"    {line}" for line in origin.query.strip().splitlines()),
    ]
    comment = "".join(f"# {re.sub(_CONTROLS, ' ', line)}".rstrip() + "\n" for line in lines)
    return profile.replace(
        origin=origin,
        load_code=comment + profile.load_code,
        warnings=[*profile.warnings, *origin.notes],
    )
