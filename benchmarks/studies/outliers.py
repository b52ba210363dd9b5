"""Tables for a search for outliers. `benchmarks/outliers.py` measures what it finds."""

import random

import numpy as np
import pandas as pd

SIZES = [10_000, 1_000_000]


def spec_for(table: pd.DataFrame, draw: random.Random) -> dict | None:
    """In time if the table has a clock, and within groups for every other table that has some."""
    if table.select_dtypes("number").empty:
        return None
    spec: dict = {"kind": "outliers"}
    clocks = [name for name in table if name.lower() in ("time", "date", "year")]
    labels = [name for name in table.select_dtypes(exclude="number") if name not in clocks]
    groups = [name for name in labels if 1 < table[name].nunique() <= len(table) / 8]
    if clocks and table[clocks[0]].nunique() >= 8:
        spec["time"] = clocks[0]
    if groups and ("time" in spec or draw.random() < 0.5):
        spec["series"] = [max(groups, key=lambda name: table[name].nunique())]
    return spec


def sized(size: int) -> tuple[pd.DataFrame, dict]:
    """Orders with six numbers, some skewed and some related."""
    rng = np.random.default_rng(0)
    price, quantity = rng.lognormal(3, 0.6, size).round(2), rng.poisson(3, size) + 1
    table = pd.DataFrame(
        {
            "order_id": np.arange(size),
            "price": price,
            "quantity": quantity,
            "total": (price * quantity).round(2),
            "weight": (quantity * rng.lognormal(0, 0.2, size)).round(2),
            "distance": rng.gamma(2, 40, size).round(1),
            "discount": (rng.exponential(5, size) * (rng.random(size) < 0.3)).round(2),
        }
    )
    table.loc[rng.choice(size, 20, replace=False), "total"] *= 10
    return table, {"kind": "outliers"}
