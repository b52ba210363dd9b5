"""Seeded series with a known truth."""

import numpy as np
import pandas as pd

from builtin.stepping import Bench

FIGURES = ["forecast", "lower_80", "upper_80", "lower_95", "upper_95"]
MONTHS = pd.date_range("2019-01-01", periods=36, freq="MS")


def analyse(folder, table, **spec):
    return Bench(folder, table).analyse(kind="forecast", **spec)


def truth(month):
    return 200 + 2 * month + 40 * np.sin(2 * np.pi * month / 12)


def monthly(seed=0):
    noise = np.random.default_rng(seed).normal(0, 4, 36)
    return pd.DataFrame({"date": MONTHS, "sales": (truth(np.arange(36)) + noise).round(1)})


def stores(count):
    return pd.concat([monthly(n).assign(store=f"S{n}") for n in range(count)], ignore_index=True)


def orders():
    """From 20 January 2020 to 9 March 2022, at a steady rate."""
    rng = np.random.default_rng(0)
    seconds = pd.to_timedelta(rng.integers(780 * 86400, size=4000), "s")
    amounts = rng.gamma(4, 10, 4000).round(2)
    return pd.DataFrame({"ordered": pd.Timestamp("2020-01-20") + seconds, "amount": amounts})
