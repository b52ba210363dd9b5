"""Names dtypes, and holds text, in one way under every pandas. Before 3, text is `object`."""

from datetime import timedelta, timezone

import pandas as pd

_TEXT = pd.Series([""]).dtype


def dtype_name(column: pd.Series) -> str:
    dtype = column.dtype
    if dtype == _TEXT and (pd.api.types.infer_dtype(column) == "string" or not column.count()):
        return "str"
    if isinstance(dtype, pd.DatetimeTZDtype) and "FixedOffset" in str(dtype.tz):  # From pytz.
        return f"datetime64[{dtype.unit}, {timezone(dtype.tz.utcoffset(None) or timedelta())}]"
    return str(dtype)


def zone_of(dtype: str) -> str | None:
    return dtype.partition(", ")[2].removesuffix("]") or None


def with_dtype(column: pd.Series, name: str) -> pd.Series:
    if name == "str":
        return column.astype("str").where(column.notna())  # pandas 2 writes a gap as "nan".
    return column.astype(pd.api.types.pandas_dtype(name))


def as_text(column: pd.Series) -> pd.Series:
    """For looking at cells: Arrow's string methods are far faster than those of `object`."""
    return column.astype(pd.StringDtype("pyarrow"))
