"""A column's statistics, before they are judged and made safe for JSON."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from nbpilot_client.intake.chunks.spool import Spool
from nbpilot_client.intake.dtypes import dtype_name, with_dtype

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

ALL_COUNTS = 50
_TOP_COUNTS = 10
_ALL_LABELS = 2000
_EXAMPLES = 5
_FIRST_VALUES = 50_000


@dataclass
class Tally:
    dtype: str
    values: pd.Series
    """Without the missing ones, in order. Of a big table, only the first."""
    count: int
    distinct: int
    examples: list[Any]
    ranked: list[tuple[Any, int]]
    """The commonest values with their counts; of text, all of them if there are few enough."""
    min: Any = None
    max: Any = None
    sum: float | int | None = None
    whole: bool | None = None

    @property
    def commonest(self) -> list[tuple[Any, int]]:
        return self.ranked if self.distinct <= ALL_COUNTS else self.ranked[:_TOP_COUNTS]


def _rank_depth(dtype: str, distinct: int) -> int:
    most = _ALL_LABELS if dtype == "str" else ALL_COUNTS
    return distinct if distinct <= most else _TOP_COUNTS


def tallies(table: pd.DataFrame | Spool) -> Iterator[tuple[str, Tally]]:
    """Exact, for each column in turn."""
    if isinstance(table, Spool):
        found = (_tally_in_sql(*column) for column in table.columns_in_sql())
        return zip(table.dtypes, found, strict=True)
    return ((str(name), tally(column)) for name, column in table.items())


def tally(column: pd.Series) -> Tally:
    dtype = dtype_name(column)
    values = column.dropna() if column.hasnans else column
    uniques, counts = _counted(values)
    top = np.argsort(-counts, kind="stable")[: _rank_depth(dtype, len(uniques))]
    ranked = list(zip(uniques[top], counts[top].tolist(), strict=True))
    found = Tally(dtype, values, len(values), len(uniques), list(uniques[:_EXAMPLES]), ranked)
    if values.dtype.kind in "if":
        numbers = values.to_numpy()
        total = float(numbers.sum(dtype="float64"))
        is_exact = numbers.dtype.kind == "i" and abs(total) < 2**62
        found.sum = int(numbers.sum()) if is_exact else total
        found.whole = bool((numbers == np.floor(numbers)).all())
    if len(values) and values.dtype.kind in "ifM":
        found.min, found.max = values.min(), values.max()
    return found


def _counted(values: pd.Series) -> tuple[Any, NDArray[np.intp]]:
    """Each value, in order of appearance, and how often it occurs."""
    if values.dtype == "float64":  # Arrow is up to three times as fast, but tells -0.0 from 0.0.
        uniques, counts = pc.value_counts(values.to_numpy() + 0.0).flatten()
        return uniques.to_numpy(), counts.to_numpy()
    codes, uniques = values.array.factorize()
    return uniques, np.bincount(codes, minlength=len(uniques))


def _tally_in_sql(database: "DuckDBPyConnection", column: str, dtype: str) -> Tally:
    def fetch(query: str) -> pd.DataFrame:
        found: pd.DataFrame = database.sql(query).to_arrow_table().to_pandas()
        return found.assign(value=with_dtype(found["value"], dtype))

    present = f"SELECT {column} AS value FROM cells WHERE {column} IS NOT NULL"
    database.execute(
        "CREATE OR REPLACE TEMP TABLE counts AS "
        f"SELECT value, count(*) AS n FROM ({present}) GROUP BY value"
    )
    [(count, distinct)] = database.sql("SELECT sum(n), count(*) FROM counts").fetchall()
    values = fetch(f"{present} LIMIT {_FIRST_VALUES}")["value"]
    top = fetch(f"FROM counts ORDER BY n DESC, value LIMIT {_rank_depth(dtype, distinct)}")
    examples = pd.concat([values, top["value"]]).drop_duplicates().head(_EXAMPLES).tolist()
    ranked = list(zip(top["value"], top["n"].tolist(), strict=True))
    found = Tally(dtype, values, count or 0, distinct, examples, ranked)
    if values.dtype.kind in "if":
        total = "sum(value::HUGEINT * n)" if values.dtype.kind == "i" else "fsum(value * n)"
        [(found.sum, found.whole)] = database.sql(
            f"SELECT coalesce({total}, 0), coalesce(bool_and(value = floor(value)), true) "
            "FROM counts"
        ).fetchall()
    if count and values.dtype.kind in "ifM":
        ends = fetch("SELECT unnest([min(value), max(value)]) AS value FROM counts")
        found.min, found.max = ends["value"]
    return found
