"""A file's cells as text, in columns that are numbered from 0."""

import numpy as np
import numpy.typing as npt
import pandas as pd

Mask = npt.NDArray[np.bool_]
Rows = list[list[str]]


def rows_of(grid: pd.DataFrame) -> Rows:
    return [[cell.strip() for cell in row] for row in grid.to_numpy().tolist()]


def all_equal(grid: pd.DataFrame, cells: list[str]) -> Mask:
    """The rows that consist of `cells`. Each column narrows the search for the next."""
    rows = np.flatnonzero(grid[0].str.strip().eq(cells[0]).to_numpy(bool))
    for column, cell in enumerate(cells[1:], start=1):
        if not len(rows):
            break
        rows = rows[grid[column].iloc[rows].str.strip().eq(cell).to_numpy(bool)]
    mask = np.zeros(len(grid), bool)
    mask[rows] = True
    return mask
