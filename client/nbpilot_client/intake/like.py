"""Reads a new file the way that a model's training file was read."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from nbpilot_client.intake.chunks.spool import in_chunks
from nbpilot_client.intake.errors import Refusal, abridged, blaming, counted, listed
from nbpilot_client.intake.load import load
from nbpilot_client.intake.raw import Expected
from nbpilot_protocols.profile import ColumnProfile, FileProfile

_MAX_UNSEEN = 10_000


def read_like(
    file: Path, trained_on: FileProfile, required: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """As `chunks_like`, in one piece."""
    chunks, warnings = chunks_like(file, trained_on, required)
    return pd.concat(chunks, ignore_index=True), warnings


def chunks_like(
    file: Path, trained_on: FileProfile, required: list[str]
) -> tuple[Iterator[pd.DataFrame], list[str]]:
    """One row for each row of data, in order, with the training dtypes; and warnings.

    Integers widen to floats, and `bool` to `boolean`, in every chunk if any needs it.
    """
    spellings = {column.name: column.spelling for column in trained_on.columns if column.spelling}
    expected = Expected(spellings, trained_on.read_options.get("encoding"), every_row=True)
    with blaming(file):
        loaded = load(file, str(file), expected)
        present, warnings = list(loaded.spellings), loaded.warnings
        if absent := [name for name in required if name not in loaded.spellings]:
            raise Refusal(
                f"it lacks {counted(len(absent), 'column')} that the model needs: "
                f"{listed(absent, 20)}. It has {listed(present, 10)}"
            )
        if "header" in loaded.options and len(present) < len(trained_on.columns):
            warnings.append("With no header, columns were matched by position from the left.")
        watched = {c.name: _Watch(c, c.dtype) for c in trained_on.columns if c.name in present}
        for chunk in in_chunks(loaded.table):
            for name, watch in watched.items():
                watch.see(chunk[name])
        for name, watch in watched.items():
            if name in required:
                warnings += watch.surprises(loaded.spellings[name].unit)

    def conformed(chunk: pd.DataFrame) -> pd.DataFrame:
        for name, watch in watched.items():
            if str(chunk[name].dtype) != watch.dtype:
                chunk[name] = _with_dtype(chunk[name], watch.dtype)
        return chunk

    return map(conformed, in_chunks(loaded.table)), abridged(warnings)


@dataclass
class _Watch:
    """What a column's chunks have shown so far."""

    trained: ColumnProfile
    dtype: str
    has_values: bool = False
    unseen: dict[object, None] = field(default_factory=dict)

    def see(self, column: pd.Series) -> None:
        trained, column = self.trained, _with_dtype(column, self.dtype)
        self.dtype = str(column.dtype)
        self.has_values |= bool(column.count())
        is_listed = trained.counts and len(trained.counts) == trained.distinct
        if trained.kind == "category" and is_listed and len(self.unseen) < _MAX_UNSEEN:
            seen = [value for value, _ in trained.counts or []]
            self.unseen |= dict.fromkeys(column[~column.isin(seen)].dropna().unique().tolist())

    def surprises(self, unit: str | None) -> list[str]:
        trained, name, found = self.trained, self.trained.name, []
        if trained.distinct and not self.has_values:
            found.append(f"Column {name!r} has no values.")
        if trained.spelling and unit and unit != trained.spelling.unit:
            before = repr(trained.spelling.unit) if trained.spelling.unit else "no unit"
            found.append(f"Column {name!r} is in {unit!r}, but had {before} in training.")
        if unseen := list(self.unseen):
            more = ", at least" * (len(unseen) >= _MAX_UNSEEN)
            found.append(
                f"Column {name!r} has values not seen in training: {listed(unseen)}{more}."
            )
        return found


def _with_dtype(column: pd.Series, dtype: str) -> pd.Series:
    wanted = pd.api.types.pandas_dtype(dtype)
    if column.dtype == wanted:
        return column
    if wanted.kind == "M":
        zone = getattr(wanted, "tz", None)
        moved: pd.Series = (column.dt.tz_convert if column.dt.tz else column.dt.tz_localize)(zone)
        return moved
    if wanted.kind in "if":
        numbers = pd.to_numeric(column, errors="coerce").astype("float64")
        fits = wanted.kind == "i" and ((numbers % 1 == 0) & (numbers.abs() < 2**63)).all()
        return numbers.astype(wanted) if fits else numbers
    return column if wanted.kind == "b" and column.hasnans else column.astype(wanted)
