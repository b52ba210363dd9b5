"""Tables for measuring `cohorts`. It has no headline estimate, so it has no simulations."""

import random

import numpy as np
import pandas as pd

SIZES = (10_000, 1_000_000)


def sized(size: int) -> tuple[pd.DataFrame, dict]:
    rng = np.random.default_rng(0)
    joined = rng.uniform(0, 1000, size // 5)
    who = rng.integers(len(joined), size=size)
    days = joined[who] + rng.beta(0.6, 2, size) * (1000 - joined[who])
    table = pd.DataFrame(
        {
            "customer_id": [f"C{number}" for number in who],
            "date": (pd.Timestamp("2022-01-01") + pd.to_timedelta(days, "D")).floor("s"),
            "amount": rng.lognormal(3, 1, size).round(2),
        }
    )
    return table, {"kind": "cohorts"}


def spec_for(table: pd.DataFrame, draw: random.Random) -> dict | None:
    """Any column that repeats stands in for a customer, in a table that has dates or years."""
    times = [name for name in table if name.lower() in ("year", "yr") or "date" in name.lower()]
    labels = [
        name
        for name in table
        if name not in times
        and table[name].dtype.kind != "f"
        and 5 <= table[name].nunique() <= len(table) / 2
    ]
    if not times or not labels:
        return None
    words = [name for name in labels if table[name].dtype.kind != "i"]
    spec = {"kind": "cohorts", "entity": draw.choice(words or labels), "time": draw.choice(times)}
    amounts = [name for name in table.select_dtypes("number") if name not in spec.values()]
    return spec | ({"value": draw.choice(amounts)} if amounts and draw.random() < 0.5 else {})
