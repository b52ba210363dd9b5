"""Simulated and public tables for `compare`."""

import random

import numpy as np
import pandas as pd

from studies import Trial

SIZES = (10_000, 1_000_000)
ANSWERS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def two_groups(a, b, truth: float, columns: dict | None = None, **fields) -> Trial:
    side = np.repeat(["first", "second"], [len(a), len(b)])
    table = pd.DataFrame({"side": side, "y": np.concatenate([a, b]), **(columns or {})})
    spec = {"kind": "compare", "outcome": "y", "group": "side", "control": "first", **fields}
    return Trial(table, spec, truth)


def small(rng, is_real):
    shift = 1.5 * is_real
    return two_groups(rng.normal(0, 1, 6), rng.normal(shift, 1, 6), shift)


def unequal_spreads(rng, is_real):
    shift = 2.5 * is_real
    return two_groups(rng.normal(0, 1, 120), rng.normal(shift, 4, 15), shift)


def lognormal(first: int, second: int):
    def simulate(rng, is_real):
        factor = 1 + 0.5 * is_real
        a, b = rng.lognormal(0, 1, first), factor * rng.lognormal(0, 1, second)
        return two_groups(a, b, (factor - 1) * np.exp(0.5))

    return simulate


def mostly_zero(rng, is_real):
    """Revenue for each visitor, of whom few buy."""
    rates = (0.06, 0.06 + 0.04 * is_real)
    a, b = (
        (rng.random(size) < rate) * rng.lognormal(3, 1, size)
        for size, rate in zip((1800, 300), rates, strict=True)
    )
    return two_groups(a, b, (rates[1] - rates[0]) * np.exp(3.5))


def rates(first: int, second: int, rate: float, lift: float):
    def simulate(rng, is_real):
        a, b = rng.random(first) < rate, rng.random(second) < rate + lift * is_real
        return two_groups(a, b, lift * is_real)

    return simulate


def counts(size: int, mean: float):
    def simulate(rng, is_real):
        a, b = (
            rng.poisson(mean * factor * rng.gamma(1, 1, rows))
            for factor, rows in [(1, 2 * size), (1 + is_real, size)]
        )
        return two_groups(a, b, mean * is_real)

    return simulate


def daily_totals(rng, is_real):
    """Each row's rate has a chance part of its own."""
    visits, lift = rng.integers(200, 900, 28), 0.02 * is_real
    rate = np.repeat([0.1, 0.1 + lift], 14) + rng.uniform(-0.03, 0.03, 28)
    a, b = np.split(rng.binomial(visits, rate), 2)
    return two_groups(a, b, lift, {"visits": visits}, trials="visits")


def ordered(rng, is_real):
    first = np.array([0.1, 0.2, 0.3, 0.25, 0.15])
    second = np.array([0.05, 0.12, 0.25, 0.33, 0.25]) if is_real else first
    truth = second @ np.sign(np.subtract.outer(range(5), range(5))) @ first
    return two_groups(rng.choice(ANSWERS, 90, p=first), rng.choice(ANSWERS, 30, p=second), truth)


def paired(rng, is_real):
    """That the rows are pairs has to be noticed."""
    own, shift = rng.normal(0, 3, 12), 1.0 * is_real
    a, b = own + rng.normal(size=12), own + rng.normal(shift, 1, 12)
    return two_groups(a, b, shift, {"subject": np.tile(range(12), 2)})


def paired_skewed(rng, is_real):
    own, factor = rng.lognormal(0, 0.8, 40), 1 + 0.4 * is_real
    a, b = own * rng.gamma(6, 1 / 6, 40), factor * own * rng.gamma(6, 1 / 6, 40)
    columns = {"subject": np.tile(range(40), 2)}
    return two_groups(a, b, (factor - 1) * np.exp(0.32), columns, pair="subject")


def paired_rates(rng, is_real):
    own, lift = rng.uniform(0.05, 0.8, 120), 0.15 * is_real
    a, b = rng.random(120) < own, rng.random(120) < own + lift
    return two_groups(a, b, lift, {"subject": np.tile(range(120), 2)}, pair="subject")


def few_clusters(rng, is_real):
    sizes, shift = rng.integers(5, 40, 12), 1.0 * is_real
    school = np.repeat(range(12), sizes)
    y = rng.normal(0, 0.6, 12)[school] + rng.normal(size=len(school)) + shift * (school >= 7)
    return two_groups(y[school < 7], y[school >= 7], shift, {"school": school}, cluster="school")


def repeated_visits(rng, is_real):
    """That a user has several rows has to be noticed."""
    user, lift = np.repeat(range(160), rng.geometric(0.2, 160)), 0.1 * is_real
    y = rng.random(len(user)) < 0.8 * rng.beta(1, 3, 160)[user] + lift * (user >= 80)
    return two_groups(y[user < 80], y[user >= 80], lift, {"user_id": user})


def with_baseline(rng, is_real):
    before, shift = rng.normal(50, 10, 70), 5.0 * is_real
    a, b = np.split(0.8 * before + rng.normal(size=70) * np.repeat([4, 8], [50, 20]), [50])
    return two_groups(a, b + shift, shift, {"before": before}, baseline="before")


def skewed_with_baseline(rng, is_real):
    before, factor = rng.lognormal(0, 0.7, 600), 1 + 0.3 * is_real
    a, b = np.split(before * rng.lognormal(0, 0.8, 600), [540])
    truth = (factor - 1) * np.exp((0.7**2 + 0.8**2) / 2)
    return two_groups(a, factor * b, truth, {"before": before}, baseline="before")


def skewed_clusters(rng, is_real):
    user, factor = np.repeat(range(200), rng.integers(1, 6, 200)), 1 + 0.5 * is_real
    y = rng.lognormal(0, 0.8, 200)[user] * rng.exponential(size=len(user))
    truth = (factor - 1) * np.exp(0.32)
    return two_groups(y[user < 165], factor * y[user >= 165], truth, {"user": user}, cluster="user")


SIMULATIONS = {
    "6 rows a group": small,
    "15 against 120, four times the spread": unequal_spreads,
    "lognormal, 50 a group": lognormal(50, 50),
    "lognormal, 25 against 250": lognormal(250, 25),
    "mostly zero, 300 against 1,800": mostly_zero,
    "rates near 30%, 30 a group": rates(30, 30, 0.3, 0.25),
    "rates near 1%, 500 against 2,000": rates(2000, 500, 0.01, 0.015),
    "overdispersed counts": counts(40, 3),
    "rare counts": counts(100, 0.08),
    "daily successes out of trials": daily_totals,
    "ordered answers, 30 against 90": ordered,
    "12 pairs, not named": paired,
    "40 skewed pairs": paired_skewed,
    "120 pairs of yes and no": paired_rates,
    "12 uneven clusters": few_clusters,
    "repeated visits, not named": repeated_visits,
    "with a baseline, unequal spreads": with_baseline,
    "skewed with a baseline, 60 against 540": skewed_with_baseline,
    "skewed clusters, 35 against 165": skewed_clusters,
}


def spec_for(table: pd.DataFrame, draw: random.Random) -> dict | None:
    distinct = table.nunique()
    groups = [name for name in table if 2 <= distinct[name] <= min(12, len(table) / 2)]
    if not groups or len(table.columns) < 2:
        return None
    group = draw.choice(groups)
    outcome = draw.choice([name for name in table if name != group])
    spec = {"kind": "compare", "outcome": outcome, "group": group}
    numbers = [name for name in table.select_dtypes("number") if name not in (group, outcome)]
    if numbers and (roll := draw.random()) < 0.2:
        other = draw.choice(numbers)
        return spec | ({"baseline": other} if roll < 0.1 else {"more_outcomes": [other]})
    return spec


def sized(size: int) -> tuple[pd.DataFrame, dict]:
    """An experiment whose users come back, with two outcomes and a measurement from before."""
    rng = np.random.default_rng(0)
    user = rng.integers(0, size // 3, size)
    before = rng.lognormal(size=size // 3).round(2)[user]
    converted = rng.random(size) < 0.1 + 0.01 * (user % 2)
    table = pd.DataFrame(
        {
            "user_id": user,
            "variant": np.where(user % 2, "B", "A"),
            "device": rng.choice(["phone", "tablet", "desktop"], size),
            "spent_before": before,
            "converted": converted.astype(int),
            "revenue": (converted * before * rng.lognormal(size=size)).round(2),
        }
    )
    spec = {"kind": "compare", "outcome": "converted", "group": "variant"}
    return table, spec | {"more_outcomes": ["revenue"], "baseline": "spent_before"}
