"""The kind and statistics of a loaded column."""

import pandas as pd

from nbpilot_protocols.profile import ColumnKind, ColumnProfile


def describe(column: pd.Series) -> ColumnProfile:
    values = column.dropna()
    counts = values.value_counts()
    facts = {}
    kind: ColumnKind = "category" if len(counts) <= max(50, len(values) / 2) else "text"
    if column.dtype.kind == "b":
        kind = "boolean"
    elif column.dtype.kind in "iuf" and len(values):
        kind = "number"
        facts = {fact: values.agg(fact).item() for fact in ("min", "max", "sum")}
        facts["whole"] = bool((values % 1 == 0).all())
    if len(counts) == len(column) and str(column.name).lower().endswith("id"):
        kind = "identifier"
    return ColumnProfile(
        name=str(column.name),
        kind=kind,
        dtype=str(column.dtype),
        missing=len(column) - len(values),
        distinct=len(counts),
        examples=values.drop_duplicates().head(5).tolist(),
        counts=list(counts.head(50).items()),
        **facts,
    )
