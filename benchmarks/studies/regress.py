"""Tables for `regress`. In each, the first term is `x`, and `z` goes with both it and `y`."""

import random

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from studies import Trial

SIZES = (10_000, 1_000_000)


def _terms(rng, rows):
    z = rng.normal(size=rows)
    return pd.DataFrame({"x": 0.5 * z + rng.normal(size=rows), "z": z})


def _trial(table, y, truth, family, **fields):
    spec = {"kind": "regress", "outcome": "y", "terms": ["x", "z"], "family": family, **fields}
    return Trial(table.assign(y=y), spec, truth if family == "linear" else np.exp(truth))


def _linear(table, noise, slope, **fields):
    return _trial(table, slope * table["x"] + 0.7 * table["z"] + noise, slope, "linear", **fields)


def _units(rng, count):
    """Of uneven sizes, with a term that is fixed within each. The spec does not name them."""
    unit = np.repeat(np.arange(count), rng.integers(2, 20, count))
    table = _terms(rng, len(unit)).assign(x=rng.normal(size=count)[unit])
    return table.assign(patient=[f"P{each}" for each in unit]), unit


def small(rng, is_real):
    return _linear(_terms(rng, 15), rng.normal(size=15), 0.8 * is_real)


def skewed(rng, is_real):
    return _linear(_terms(rng, 150), rng.lognormal(size=150), 0.4 * is_real)


def unequal_variances(rng, is_real):
    table = _terms(rng, 150)
    return _linear(table, rng.normal(size=150) * (0.5 + table["x"].abs()), 0.4 * is_real)


def unbalanced(rng, is_real):
    """The small group varies three times as much."""
    table = _terms(rng, 200).assign(x=(np.arange(200) < 15) * 1)
    return _linear(table, rng.normal(size=200) * (1 + 2 * table["x"]), 2.0 * is_real)


def clustered(rng, is_real):
    table, unit = _units(rng, 15)
    return _linear(table, rng.normal(size=15)[unit] + rng.normal(size=len(unit)), 0.8 * is_real)


def _logistic(rng, table, base, slope):
    y = rng.random(len(table)) < expit(base + slope * table["x"] + 0.5 * table["z"])
    return _trial(table, y * 1, slope, "logistic")


def logistic_small(rng, is_real):
    return _logistic(rng, _terms(rng, 60), -0.3, 0.8 * is_real)


def logistic_unbalanced(rng, is_real):
    """Few events, and a small group, which now and then has none."""
    table = _terms(rng, 400).assign(x=(np.arange(400) < 40) * 1)
    return _logistic(rng, table, -2.5, 1.2 * is_real)


def logistic_clustered(rng, is_real):
    """The rows of a unit share a hidden normal, which leaves each row's own chance as it is."""
    (table, unit), slope = _units(rng, 40), 0.6 * is_real
    hidden = np.sqrt(0.4) * rng.normal(size=40)[unit] + np.sqrt(0.6) * rng.normal(size=len(unit))
    y = ndtr(hidden) < expit(slope * table["x"] + 0.5 * table["z"])
    return _trial(table, y * 1, slope, "logistic")


def _poisson(rng, table, mixing, slope, **fields):
    y = rng.poisson(mixing * np.exp(0.7 + slope * table["x"] + 0.3 * table["z"]))
    return _trial(table, y, slope, "poisson", **fields)


def poisson_exposure(rng, is_real):
    table = _terms(rng, 40).assign(years=rng.uniform(0.2, 3, 40))
    return _poisson(rng, table, table["years"], 0.2 * is_real, exposure="years")


def poisson_overdispersed(rng, is_real):
    return _poisson(rng, _terms(rng, 150), rng.gamma(1, 1, 150), 0.3 * is_real)


SIMULATIONS = {
    each.__name__.replace("_", " "): each
    for each in (
        *(small, skewed, unequal_variances, unbalanced, clustered),
        *(logistic_small, logistic_unbalanced, logistic_clustered),
        *(poisson_exposure, poisson_overdispersed),
    )
}


def spec_for(table: pd.DataFrame, draw: random.Random) -> dict | None:
    """Any outcome that a regression could have, up to five terms, and now and then a form."""
    distinct, numbers = table.nunique(), list(table.select_dtypes("number"))
    outcomes = [name for name in table if name in numbers or distinct[name] == 2]
    if not outcomes:
        return None
    outcome = draw.choice(outcomes)
    usable = [n for n in table if n != outcome and (n in numbers or distinct[n] <= 20)]
    if not usable:
        return None
    terms = draw.sample(usable, draw.randint(1, min(5, len(usable))))
    spec = {"kind": "regress", "outcome": outcome, "terms": terms}
    if draw.random() < 0.25:
        spec["interactions"] = [[terms[0], terms[-1]]]
    if draw.random() < 0.2:
        spec["logs"] = [n for n in (outcome, terms[0]) if n in numbers and table[n].min() > 0]
    return spec


def sized(size: int) -> tuple[pd.DataFrame, dict]:
    """A logistic regression, the slowest family, with ten coefficients and clustered errors."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(size, 5)).round(3), columns=list("abcde"))
    table["region"] = rng.choice(["north", "south", "east", "west", "centre"], size)
    table["customer_id"] = rng.integers(size // 5, size=size)
    table["y"] = (rng.random(size) < expit(0.3 * table["a"] - 0.2 * table["b"] - 1)) * 1
    return table, {"kind": "regress", "outcome": "y", "terms": [*"abcde", "region"]}
