"""One row for each subscriber, with a known chance of leaving."""

import numpy as np
import pandas as pd
from scipy.special import expit


def subscribers(rows=1500, seed=0):
    """The plan settles the range of `seats`. `region` and `age` count for nothing."""
    rng = np.random.default_rng(seed)
    plan = rng.choice(["basic", "team"], rows, p=[0.6, 0.4])
    table = pd.DataFrame(
        {
            "customer_id": [f"C{n:05}" for n in rng.permutation(rows)],
            "plan": plan,
            "seats": np.where(plan == "basic", 1, rng.integers(3, 40, rows)),
            "tickets": rng.poisson(1.5, rows),
            "idle_days": rng.exponential(12, rows).round(),
            "region": rng.choice(["north", "south", "east", "west"], rows),
            "age": rng.normal(40, 10, rows).round(),
        }
    )
    return table.assign(churned=np.where(rng.random(rows) < chance(table), "yes", "no"))


def pushes(table):
    """What each column adds to the log of a row's odds, against the average row's."""
    terms = pd.DataFrame(
        {
            "plan": 1.0 * (table["plan"] == "basic"),
            "tickets": 0.6 * table["tickets"],
            "idle_days": 0.06 * table["idle_days"],
        }
    )
    return terms - [0.6, 0.9, 0.72]


def chance(table):
    return expit(pushes(table).sum(axis=1) - 1.5)
