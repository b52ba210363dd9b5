"""Tables of durations with a known hazard ratio or median."""

import random
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import stats

from studies import Trial

SIZES = (10_000, 1_000_000)
_SPEC = {"kind": "survival", "time": "days", "event": "died"}
_ARMS = _SPEC | {"group": "arm"}
_RATIO = 0.6

Simulation = Callable[[np.random.Generator, bool], Trial]


def _followed(
    rng: np.random.Generator, hazard: np.ndarray, shape: float = 1, longest: float = 3
) -> pd.DataFrame:
    """Weibull times, of which those past a uniform moment are censored."""
    time = (rng.exponential(size=len(hazard)) / hazard) ** (1 / shape)
    return _censored(time, rng.uniform(0, longest, len(hazard)))


def _censored(time: np.ndarray, limit: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"days": 100 * np.minimum(time, limit), "died": (time <= limit) * 1})


def _arms(table: pd.DataFrame, treated: np.ndarray) -> pd.DataFrame:
    return table.assign(arm=np.where(treated, "treated", "control"))


def two_arms(rows: int, share: float = 0.5, shape: float = 1, longest: float = 3) -> Simulation:
    def simulate(rng: np.random.Generator, is_real: bool) -> Trial:
        ratio, treated = _RATIO if is_real else 1, np.arange(rows) < share * rows
        return Trial(_arms(_followed(rng, ratio**treated, shape, longest), treated), _ARMS, ratio)

    return simulate


def tied(rng: np.random.Generator, is_real: bool) -> Trial:
    """Times in whole months, with about a dozen different ones."""
    table, spec, ratio = two_arms(400)(rng, is_real)
    return Trial(table.assign(days=30 * np.ceil(table["days"] / 30)), spec, ratio)


def confounded(rng: np.random.Generator, is_real: bool) -> Trial:
    ratio, age, stage = _RATIO if is_real else 1, rng.normal(60, 10, 300), rng.integers(3, size=300)
    treated = rng.random(300) < stats.logistic.cdf((age - 60) / 10)
    table = _followed(rng, ratio**treated * np.exp((age - 60) / 20 + (stage - 1) / 2))
    table = _arms(table, treated).assign(age=age, stage=np.array(["I", "II", "III"])[stage])
    return Trial(table, _ARMS | {"adjust": ["age", "stage"]}, ratio)


def clustered(units: int, size: int, name: str, is_within: bool = False) -> Simulation:
    """The spec does not name the units. A Gaussian copula keeps the marginal ratio the true one."""

    def simulate(rng: np.random.Generator, is_real: bool) -> Trial:
        sizes = (
            np.full(units, size) if is_within else 1 + rng.poisson(rng.gamma(4, size / 4, units))
        )
        ratio, unit = _RATIO if is_real else 1, np.repeat(np.arange(units), sizes)
        treated = (np.arange(len(unit)) if is_within else unit) % 2 == 1
        shared = 0.6 * rng.normal(size=units)[unit] + 0.8 * rng.normal(size=len(unit))
        time = -stats.norm.logsf(shared) / ratio**treated
        table = _arms(_censored(time, rng.uniform(0, 3, len(unit))), treated)
        return Trial(table.assign(**{name: 101 + unit}), _ARMS, ratio)

    return simulate


def dated(rng: np.random.Generator, is_real: bool) -> Trial:
    """Sign-ups over two years. An end that has not come by the last day is empty."""
    ratio, treated = _RATIO if is_real else 1, np.arange(400) < 200
    began = rng.integers(730, size=400)
    ended = began + np.ceil(rng.exponential(400 / ratio**treated))
    days = {"signed_up": began, "cancelled": np.where(ended < 730, ended, np.nan)}
    table = pd.DataFrame({n: pd.to_datetime(d, unit="D", origin="2022") for n, d in days.items()})
    return Trial(_arms(table, treated), {"kind": "survival", "group": "arm"}, ratio)


def alone(simulate: Simulation, median: float) -> Simulation:
    """The same rows with no effect and no group, so that the median is the headline."""
    return lambda rng, _: Trial(simulate(rng, False).table.drop(columns="arm"), _SPEC, median)


SIMULATIONS = {
    "plain": two_arms(300),
    "skewed": two_arms(300, shape=0.5, longest=8),
    "heavily censored": two_arms(600, longest=0.25),
    "unbalanced": two_arms(300, share=0.07),
    "small": two_arms(30),
    "tied": tied,
    "confounded": confounded,
    "dated": dated,
    "clustered: 16 clinics": clustered(16, 20, "clinic"),
    "clustered: 150 pairs": clustered(150, 2, "patient_id", is_within=True),
    "median: skewed": alone(two_arms(200, shape=0.5, longest=8), 100 * np.log(2) ** 2),
    "median: 16 clinics": alone(clustered(16, 20, "clinic"), 100 * np.log(2)),
}


def spec_for(table: pd.DataFrame, draw: random.Random) -> dict | None:
    """Any amount may pass for a duration, and any column of two values for an event."""
    numbers = table.select_dtypes("number")
    times = [name for name in numbers if numbers[name].nunique() > 8 and numbers[name].min() >= 0]
    events = [name for name in table if table[name].nunique() == 2]
    if not (times and events):
        return None
    time, event = draw.choice(times), draw.choice(events)
    value = draw.choice(table[event].dropna().drop_duplicates().tolist())
    others = [name for name in table if name not in (time, event)]
    terms = draw.sample(others, min(len(others), draw.choice([0, 1, 1, 2, 4])))
    spec = {"kind": "survival", "time": time, "event": event, "event_value": value}
    return spec | ({"group": terms[0], "adjust": terms[1:]} if terms else {})


def sized(size: int) -> tuple[pd.DataFrame, dict]:
    rng = np.random.default_rng(0)
    treated, age, region = (
        rng.random(size) < 0.5,
        rng.normal(60, 10, size),
        rng.integers(4, size=size),
    )
    table = _arms(_followed(rng, _RATIO**treated * np.exp((age - 60) / 20)), treated)
    table = table.assign(age=age.round(1), region=np.array(list("NESW"))[region])
    table = table.assign(days=table["days"].round(4), smokes=rng.integers(2, size=size))
    return table.assign(id=range(size)), _ARMS | {"adjust": ["age", "region"]}
