"""A file's cells as text, in columns that are numbered from 0."""

from collections.abc import Sequence

import numpy as np
import numpy.typing as npt
import pandas as pd

Mask = npt.NDArray[np.bool_]
Rows = list[list[str]]

_LONG_ROWS = 100_000


def rows_of(grid: pd.DataFrame) -> Rows:
    return [[cell.strip() for cell in row] for row in grid.to_numpy().tolist()]


def all_equal(grid: pd.DataFrame, cells: list[str]) -> Mask:
    """The rows that consist of `cells`. Each column narrows the search for the next."""
    rows = np.flatnonzero(grid[0].str.strip().eq(cells[0]).to_numpy(bool))
    for column, cell in enumerate(cells[1:], start=1):
        if not len(rows):
            break
        rows = rows[
            grid[column]
            .iloc[rows[0] : rows[-1] + 1]
            .iloc[rows - rows[0]]
            .str.strip()
            .eq(cell)
            .to_numpy(bool)
        ]
    mask = np.zeros(len(grid), bool)
    mask[rows] = True
    return mask


def rows_at(grid: pd.DataFrame, positions: Sequence[int] | npt.NDArray[np.intp]) -> pd.DataFrame:
    """For a few rows of a long grid. `iloc` would first copy each column into one piece."""
    if len(grid) < _LONG_ROWS or not len(positions):
        return grid.iloc[np.asarray(positions, np.intp)]
    cells = [[column.array[at] for at in map(int, positions)] for _, column in grid.items()]
    rows = pd.DataFrame(dict(enumerate(cells)), grid.index[np.asarray(positions)])
    return rows.astype(grid.dtypes.iloc[0]).set_axis(grid.columns, axis="columns")
