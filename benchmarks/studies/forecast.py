"""Tables for measuring `forecast`. The truth is the total that followed."""

import random

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from studies import Trial

SIZES = (1, 500, 5000)  # series


def trial(values: np.ndarray, step: str, horizon: int) -> Trial:
    """`values` has a column for each series, and ends with the horizon."""
    dates = pd.date_range("2015-01-01", periods=len(values) - horizon, freq=step, name="date")
    wide = pd.DataFrame(values[:-horizon], dates).add_prefix("S").reset_index()
    table = wide.melt("date", var_name="store", value_name="sales")
    spec = {"kind": "forecast", "target": "sales", "series": ["store"], "horizon": horizon}
    return Trial(table, spec, values[-horizon:].sum())


def seasonal(rng: np.random.Generator, periods: int, series: int, length: int = 12) -> np.ndarray:
    pattern = rng.normal(0, 0.2, (length, series))[np.arange(periods) % length]
    level = rng.normal(0.003, 0.02, (periods, series)).cumsum(axis=0) + rng.normal(5, 1, series)
    return np.exp(level + pattern + rng.normal(0, 0.08, (periods, series))).round(1)


def walk(rng: np.random.Generator, is_real: bool) -> Trial:
    return trial(100 + rng.normal(is_real, 3, (31, 1)).cumsum(axis=0), "YS", 6)


def swings(rng: np.random.Generator, is_real: bool) -> Trial:
    return trial(lfilter([1], [1, -0.8 * is_real], rng.normal(size=(68, 1)), axis=0), "QS", 8)


def skewed(rng: np.random.Generator, is_real: bool) -> Trial:
    week = np.tile([1, 1, 1, 1, 1, 1 + is_real, 1 + is_real], 22)[:, None]
    return trial(week * rng.lognormal(4, 0.7, (154, 1)), "D", 14)


def intermittent(rng: np.random.Generator, is_real: bool) -> Trial:
    return trial(rng.poisson(0.3 + 0.5 * is_real, (66, 1)) * rng.integers(1, 6, (66, 1)), "MS", 6)


def together(rng: np.random.Generator, is_real: bool) -> Trial:
    shocks = np.exp(rng.normal(0, 0.04 * is_real, (54, 1)).cumsum(axis=0))
    return trial(seasonal(rng, 54, 12) * shocks, "MS", 6)


SIMULATIONS = {
    "monthly, seasonal": lambda rng, _: trial(seasonal(rng, 72, 1), "MS", 12),
    "monthly, 18 points": lambda rng, _: trial(seasonal(rng, 21, 1), "MS", 3),
    "yearly random walk": walk,
    "quarterly swings around zero": swings,
    "daily, skewed": skewed,
    "intermittent": intermittent,
    "the sum of 12 series": together,
}


def sized(size: int) -> tuple[pd.DataFrame, dict]:
    return trial(seasonal(np.random.default_rng(0), 112, size), "MS", 12)[:2]


def spec_for(table: pd.DataFrame, draw: random.Random) -> dict | None:
    """Leaves the time, the interval and the horizon to be found."""
    words = ("time", "date", "year", "month", "quarter", "week", "datetime", "period")
    times = [name for name in table if name.lower() in words]
    clocks = [name for name in times if name.lower() != "time" or table.shape[1] <= 3]
    amounts = [
        n for n in table.select_dtypes("number") if n not in times and table[n].nunique() > 5
    ]
    if not clocks or not amounts:
        return None
    labels = [n for n in table.select_dtypes(exclude="number") if n not in times]
    keys = [n for n in labels if not table.duplicated([*times, n]).any()]
    spec = {"kind": "forecast", "target": draw.choice(amounts)}
    return spec | ({"series": keys[:1]} if keys and table.duplicated(times).any() else {})
