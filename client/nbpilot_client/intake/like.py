"""Reads a new file the way that a model's training file was read."""

from pathlib import Path

import pandas as pd

from nbpilot_client.intake.describe import abridged
from nbpilot_client.intake.errors import Refusal, blaming, counted, listed
from nbpilot_client.intake.load import load
from nbpilot_client.intake.raw import Expected
from nbpilot_protocols.profile import ColumnProfile, FileProfile


def read_like(
    file: Path, trained_on: FileProfile, required: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """One row for each row of data, in order, with the training dtypes; and warnings.

    Integers widen to floats, and `bool` to `boolean`, if the new values need it.
    """
    spellings = {column.name: column.spelling for column in trained_on.columns if column.spelling}
    expected = Expected(spellings, trained_on.read_options.get("encoding"), every_row=True)
    with blaming(file):
        loaded = load(file, str(file), expected)
        table, warnings = loaded.table, loaded.warnings
        if absent := [name for name in required if name not in table]:
            raise Refusal(
                f"it lacks {counted(len(absent), 'column')} that the model needs: "
                f"{listed(absent, 20)}. It has {listed(list(table), 10)}"
            )
        if "header" in loaded.options and table.shape[1] < len(trained_on.columns):
            warnings.append("With no header, columns were matched by position from the left.")
        for trained in trained_on.columns:
            if trained.name not in table:
                continue
            table[trained.name] = column = _with_dtype(table[trained.name], trained.dtype)
            if trained.name in required:
                warnings += _surprises(column, trained, loaded.spellings[trained.name].unit)
        return table, abridged(warnings)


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


def _surprises(column: pd.Series, trained: ColumnProfile, unit: str | None) -> list[str]:
    name, found = trained.name, []
    if trained.distinct and not column.count():
        found.append(f"Column {name!r} has no values.")
    if trained.spelling and unit and unit != trained.spelling.unit:
        before = repr(trained.spelling.unit) if trained.spelling.unit else "no unit"
        found.append(f"Column {name!r} is in {unit!r}, but had {before} in training.")
    if trained.kind == "category" and trained.counts and len(trained.counts) == trained.distinct:
        seen = [value for value, _ in trained.counts]
        if unseen := column[column.notna() & ~column.isin(seen)].unique().tolist():
            found.append(f"Column {name!r} has values not seen in training: {listed(unseen)}.")
    return found
