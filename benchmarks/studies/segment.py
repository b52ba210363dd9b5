"""Tables for measuring `segment`. How well it finds known groups is in `../segments.py`."""

import random

import numpy as np
import pandas as pd

from builtin import grouped

SIZES = (10_000, 1_000_000)


def sized(size: int) -> tuple[pd.DataFrame, dict]:
    rng = np.random.default_rng(0)
    table, truth = grouped.blobs(rng, size, [5, 3, 1, 1], columns=6)
    table = table.mask(rng.random(table.shape) < 0.02)
    table = table.join([grouped.labels(rng, truth, 2, 0.8), grouped.idle_labels(rng, size)])
    return table.assign(id=np.arange(size)), {"kind": "segment"}


def spec_for(table: pd.DataFrame, draw: random.Random) -> dict | None:
    spec: dict = {"kind": "segment"}
    if draw.random() < 0.3:
        spec["features"] = draw.sample(list(table), min(table.shape[1], draw.randint(1, 5)))
    return spec | ({"count": draw.randint(2, 8)} if draw.random() < 0.3 else {})
