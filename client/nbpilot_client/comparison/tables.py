"""How the tables of results differ, row by row."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype, is_numeric_dtype

from nbpilot_client.comparison.change import Change, both, named, shown
from nbpilot_client.comparison.side import Side
from nbpilot_client.errors import InputError
from nbpilot_client.export.frames import read_table

_MOST_KEYS = 4


def read(side: Side, name: str) -> pd.DataFrame:
    return read_table(side.folder, side.result.tables[name], side.files)


def changes(old: Side, new: Side) -> Iterator[Change]:
    own = {column.name for file in new.files for column in file.columns}
    for name in {**old.result.tables, **new.result.tables}:
        try:
            before, after = (read(s, name) if name in s.result.tables else None for s in (old, new))
        except InputError as error:
            text = f"The table `{name}` cannot be compared: {error}."
            yield Change(kind="table", name=name, text=text)
            continue
        if before is None or after is None:
            said = ["gone" if after is None else "new"]
        else:
            said = [*_differences(before, after, own)]
        if said:
            text = f"The table `{name}`: {'; '.join(said)}."
            yield Change(
                kind="table", name=name, before=_shape(before), after=_shape(after), text=text
            )


def _shape(table: pd.DataFrame | None) -> dict[str, Any] | None:
    return None if table is None else {"rows": len(table), "columns": list(table.columns)}


def _differences(before: pd.DataFrame, after: pd.DataFrame, own: set[str]) -> Iterator[str]:
    if len(before) != len(after):
        yield f"{len(before):,} → {len(after):,} rows"
    for ours, theirs, fate in ((after, before, "new columns"), (before, after, "lost columns")):
        if columns := [name for name in ours.columns if name not in theirs.columns]:
            yield f"{fate} {named(columns)}"
    shared = [name for name in after.columns if name in before.columns]
    before, after = before[shared], after[shared]
    if key := _key(before, after, own):
        before, after = (t.drop(columns=key).set_index(_labels(t[key])) for t in (before, after))
        for ours, theirs, fate in ((after, before, "new"), (before, after, "gone")):
            if rows := list(ours.index.difference(theirs.index, sort=False)):
                yield f"{fate}: {named(rows)}"
    common = after.index.intersection(before.index, sort=False)
    cells = pd.DataFrame(
        {
            name: _differs(before.loc[common, name], after.loc[common, name])
            for name in after.columns
        },
        index=common,
    )
    if count := int(cells.any(axis=1).sum()):
        row, column = _largest(before.loc[common], after.loc[common], cells)
        values = " → ".join(both(*(_plain(t[column].loc[row]) for t in (before, after))))
        place = f"`{row}`" if key else f"row {row + 1:,}"
        share = f"other values in {count:,} of {len(common):,} shared rows"
        yield f"{share}, as in `{column}` of {place}: {values}"
    if not common.equals(before.index.intersection(after.index, sort=False)):
        yield "the order differs"


def _key(before: pd.DataFrame, after: pd.DataFrame, own: set[str]) -> list[str]:
    """The fewest leading labels that tell the rows apart. A rank or a period is the last resort."""
    columns = list(after.columns[:-1])
    numbers = columns[:2] if min(len(before), len(after)) > 1 else []  # later ones are figures
    labels = [n for n in columns if not is_numeric_dtype(after[n]) or (n in numbers and n in own)]
    counted = [n for n in columns if n in labels or (n in numbers and is_integer_dtype(after[n]))]
    for candidates in (labels, counted):
        for size in range(1, min(len(candidates), _MOST_KEYS) + 1):
            key = candidates[:size]
            if all(_labels(table[key]).is_unique for table in (before, after)):
                return key
    return []


def _labels(keys: pd.DataFrame) -> pd.Index:
    texts = (_texts(cells) for _, cells in keys.items())
    return pd.Index([", ".join(row) for row in zip(*texts, strict=True)])


def _texts(cells: pd.Series) -> list[str]:
    texts = cells.astype(str).where(cells.notna(), "")
    return list(texts.str.removesuffix(".0") if is_float_dtype(cells) else texts)


def _differs(before: pd.Series, after: pd.Series) -> Any:
    if any(map(is_float_dtype, (before, after))) and all(map(is_numeric_dtype, (before, after))):
        old, new = before.astype(float), after.astype(float)
        return ~np.isclose(old, new, rtol=1e-9, atol=0, equal_nan=True)
    return [old != new for old, new in zip(_texts(before), _texts(after), strict=True)]


def _largest(before: pd.DataFrame, after: pd.DataFrame, cells: pd.DataFrame) -> tuple[Any, str]:
    """In the first column that differs, which is as a rule the one that the table is for."""
    column = next(name for name in cells.columns if cells[name].any())
    old, new = before.loc[cells[column], column], after.loc[cells[column], column]
    if is_numeric_dtype(old) and is_numeric_dtype(new):
        return (new.astype(float) - old.astype(float)).abs().fillna(0).idxmax(), column
    return new.index[0], column


def _plain(value: Any) -> Any:
    if pd.isna(value):
        return None
    return value.item() if isinstance(value, np.generic) else shown(value)
