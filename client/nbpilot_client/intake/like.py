"""Reads a new file the way that a model's training file was read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from nbpilot_client.intake.chunks.spool import in_chunks
from nbpilot_client.intake.dtypes import dtype_name, with_dtype, zone_of
from nbpilot_client.intake.errors import IntakeError, Refusal, abridged, blaming, counted, listed
from nbpilot_client.intake.files.source import identify
from nbpilot_client.intake.formats.read import read_raw
from nbpilot_client.intake.load import Loaded, load
from nbpilot_client.intake.raw import Expected
from nbpilot_client.intake.size import Irregular
from nbpilot_protocols.profile import ColumnProfile, FileProfile, ReadAs

_MAX_UNSEEN = 10_000
_MAX_SAID = 100
_RARE_BELOW = 5
_LAYOUT = {"separator": "--separator", "header_row": "--header-row", "sheets": "--sheet"}


class Like(NamedTuple):
    chunks: Iterator[pd.DataFrame]
    warnings: list[str]
    """About how the file was read."""
    surprises: list[tuple[str, str]]
    """A column, and how it differs from its profile."""


def read_like(
    file: Path, trained_on: FileProfile, required: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """As `chunks_like`, in one piece."""
    chunks, warnings, surprises = chunks_like(file, trained_on, required)
    return pd.concat(chunks, ignore_index=True), [*warnings, *(text for _, text in surprises)]


def column_names(file: Path, read_as: ReadAs) -> list[str]:
    with blaming(file):
        source, expected = identify(file, str(file)), Expected(read_as=read_as)
        try:
            raw = read_raw(source, expected, may_skim=True)
        except Irregular:
            raw = read_raw(source, expected, may_skim=False)
    return list(raw.cells.columns)


def chunks_like(
    file: Path, trained_on: FileProfile, required: list[str], expects_rare: bool = False
) -> Like:
    """One row for each row of data, in order, with the training dtypes.

    With `expects_rare`, a new label is no surprise in a column that had rare ones in training.
    Integers widen to floats, and `bool` to `boolean`, in every chunk if any needs it.
    """
    loaded = _loaded(file, trained_on, required)
    present, warnings = list(loaded.spellings), loaded.warnings
    with blaming(file):
        own = [column for column in trained_on.columns if not column.is_origin]
        if "header" in loaded.options and len(present) < len(own):
            warnings.append("With no header, columns were matched by position from the left.")
        watched = {c.name: _Watch(c, c.dtype) for c in trained_on.columns if c.name in present}
        for chunk in in_chunks(loaded.table):
            for name, watch in watched.items():
                watch.see(chunk[name])
        surprises = [
            (name, surprise)
            for name, watch in watched.items()
            if name in required
            for surprise in watch.surprises(loaded.spellings[name].unit, expects_rare)
        ]

    def conformed(chunk: pd.DataFrame) -> pd.DataFrame:
        for name, watch in watched.items():
            if dtype_name(chunk[name]) != watch.dtype:
                chunk[name] = _with_dtype(chunk[name], watch.dtype)
        return chunk

    return Like(map(conformed, in_chunks(loaded.table)), abridged(warnings), surprises[:_MAX_SAID])


def _loaded(file: Path, trained_on: FileProfile, required: list[str]) -> Loaded:
    """What the user said of the training file's layout holds, unless this file cannot have it."""
    spellings = {column.name: column.spelling for column in trained_on.columns if column.spelling}
    encoding, said = trained_on.read_options.get("encoding"), trained_on.read_as or ReadAs()

    def read(read_as: ReadAs) -> Loaded:
        with blaming(file):
            loaded = load(file, str(file), Expected(spellings, encoding, True, read_as))
            if absent := [name for name in required if name not in loaded.spellings]:
                raise Refusal(
                    f"it lacks {counted(len(absent), 'column')} that the model needs: "
                    f"{listed(absent, 20)}. It has {listed(list(loaded.spellings), 10)}"
                )
        return loaded

    try:
        return read(said)
    except IntakeError:
        layout = [name for name in _LAYOUT if getattr(said, name) not in (None, [])]
        for count in range(1, len(layout) + 1):
            for unfit in combinations(layout, count):
                with suppress(IntakeError):
                    loaded = read(said.replace(**{name: getattr(ReadAs(), name) for name in unfit}))
                    flags = " and ".join(_LAYOUT[name] for name in unfit)
                    loaded.warnings.insert(
                        0, f"This file was read without {flags}, to fit the model."
                    )
                    return loaded
        raise


@dataclass
class _Watch:
    """What a column's chunks have shown so far."""

    trained: ColumnProfile
    dtype: str
    has_values: bool = False
    unseen: dict[object, None] = field(default_factory=dict)

    def see(self, column: pd.Series) -> None:
        trained, column = self.trained, _with_dtype(column, self.dtype)
        self.dtype = dtype_name(column)
        self.has_values |= bool(column.count())
        is_listed = trained.counts and len(trained.counts) == trained.distinct
        if trained.kind == "category" and is_listed and len(self.unseen) < _MAX_UNSEEN:
            seen = [value for value, _ in trained.counts or []]
            self.unseen |= dict.fromkeys(column[~column.isin(seen)].dropna().unique().tolist())

    def surprises(self, unit: str | None, expects_rare: bool) -> list[str]:
        trained, name, found = self.trained, self.trained.name, []
        if trained.distinct and not self.has_values:
            found.append(f"Column {name!r} has no values.")
        if trained.spelling and unit and unit != trained.spelling.unit:
            before = repr(trained.spelling.unit) if trained.spelling.unit else "no unit"
            found.append(f"Column {name!r} is in {unit!r}, but had {before} in training.")
        had_rare = any(rows < _RARE_BELOW for _, rows in trained.counts or [])
        if (unseen := list(self.unseen)) and not (expects_rare and had_rare):
            more = ", at least" * (len(unseen) >= _MAX_UNSEEN)
            found.append(
                f"Column {name!r} has values not seen in training: {listed(unseen)}{more}."
            )
        return found


def _with_dtype(column: pd.Series, dtype: str) -> pd.Series:
    if dtype_name(column) == dtype:
        return column
    wanted = pd.api.types.pandas_dtype(dtype)
    if wanted.kind == "M":
        return _in_zone(column, zone_of(dtype))
    if wanted.kind in "if":
        numbers = pd.to_numeric(column, errors="coerce").astype("float64")
        fits = wanted.kind == "i" and ((numbers % 1 == 0) & (numbers.abs() < 2**63)).all()
        return with_dtype(numbers, dtype) if fits else numbers
    return column if wanted.kind == "b" and column.hasnans else with_dtype(column, dtype)


def _in_zone(times: pd.Series, zone: str | None) -> pd.Series:
    """A model reads the clock. So only times of UTC, or of another place, are moved."""
    own = zone_of(dtype_name(times))
    is_offset = [bool(re.fullmatch(r"UTC[-+].*", each or "")) for each in (zone, own)]
    if own and zone and not all(is_offset):
        return pd.Series(times.dt.tz_convert(zone))
    is_summer = np.zeros(len(times), bool)  # In the hour that a clock shows twice.
    return pd.Series(times.dt.tz_localize(None).dt.tz_localize(zone, is_summer, "shift_forward"))
