"""A seeded table with planted facts, and short ways to explore it."""

from pathlib import Path

import numpy as np
import pandas as pd

from builtin import synthetic
from support.runs import sources


def shop(rows=730):
    rng = np.random.default_rng(0)
    region = rng.choice(["north", "south", "east"], rows)
    height = rng.normal(170, 10, rows)
    table = pd.DataFrame(
        {
            "order_id": np.arange(rows) + 1,
            "day": pd.date_range("2021-01-01", periods=rows),
            "region": region,
            "height": height,
            "weight": height - 100 + rng.normal(0, 6, rows),
            "fare": rng.normal(50, 10, rows) + 15 * (region == "north"),
            "sales": 100 + 0.1 * np.arange(rows) + rng.normal(0, 5, rows),
            "wait": rng.normal(20, 2, rows),
            "rating": rng.normal(3, 1, rows),
            "returned": rng.random(rows) < np.where(region == "east", 0.5, 0.1),
            "channel": rng.choice(["web", "store"], rows),
        }
    )
    table.loc[123, "wait"] = 900
    table.loc[(region == "south") & (rng.random(rows) < 0.6), "rating"] = np.nan
    return table


def asking(*columns, **fields):
    return {"kind": "explore", "columns": list(columns), **fields}


def where(column, op, value):
    return [{"column": column, "op": op, "value": value}]


def explored(folder, data, *specs):
    return synthetic.completed(folder, data, "", spec=list(specs), time_budget=3)


def summary_of(result):
    summary = sources(result.folder, "markdown")[1]
    assert summary.startswith("## Summary")
    return summary


def table_of(result, name):
    return pd.read_csv(Path(result.folder) / result.tables[name])
