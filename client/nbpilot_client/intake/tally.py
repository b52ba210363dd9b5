"""A column's statistics, before they are judged and made safe for JSON."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

ALL_COUNTS = 50
_TOP_COUNTS = 10
EXAMPLES = 5


@dataclass
class Tally:
    values: pd.Series
    """Without the missing ones, in order. Of a big table, only the first."""
    count: int
    distinct: int
    examples: list[Any]
    commonest: list[tuple[Any, int]]
    min: Any = None
    max: Any = None
    sum: float | int | None = None
    whole: bool | None = None


def counts_listed(distinct: int) -> int:
    return distinct if distinct <= ALL_COUNTS else _TOP_COUNTS


def tally(column: pd.Series) -> Tally:
    values = column.dropna() if column.hasnans else column
    codes, uniques = values.array.factorize()  # In order of appearance.
    counts = np.bincount(codes, minlength=len(uniques))
    top = np.argsort(-counts, kind="stable")[: counts_listed(len(uniques))]
    commonest = list(zip(uniques[top], counts[top].tolist(), strict=True))
    found = Tally(values, len(values), len(uniques), list(uniques[:EXAMPLES]), commonest)
    if values.dtype.kind in "if":
        numbers = values.to_numpy()
        total = float(numbers.sum(dtype="float64"))
        is_exact = numbers.dtype.kind == "i" and abs(total) < 2**62
        found.sum = int(numbers.sum()) if is_exact else total
        found.whole = bool((numbers == np.floor(numbers)).all())
    if len(values) and values.dtype.kind in "ifM":
        found.min, found.max = values.min(), values.max()
    return found
