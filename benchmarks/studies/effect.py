"""Tables for measuring `effect`. In each, who is treated depends on what also moves the outcome."""

import numpy as np
import pandas as pd
from scipy.special import expit

from studies import Trial

SPEC = {"kind": "effect", "outcome": "y", "treatment": "treated"}
ADJUSTED = SPEC | {"adjust": ["age", "region"]}
SIZES = (10_000, 1_000_000)


def people(rng, rows, lean=0.0):
    """With `risk`, which the adjusted columns determine."""
    table = pd.DataFrame(
        {"age": rng.normal(50, 10, rows).round(1), "region": rng.choice(["N", "S", "W"], rows)}
    )
    risk = (table["age"] - 50) / 10 + 0.5 * (table["region"] == "S")
    return table.assign(treated=rng.binomial(1, expit(lean + 0.7 * risk))), risk


def confounded(rows, effect, noise, lean=0.0):
    def simulate(rng, is_real):
        table, risk = people(rng, rows, lean)
        truth = effect * is_real
        y = risk + truth * table["treated"] + noise(rng, table["treated"])
        return Trial(table.assign(y=y), ADJUSTED, truth)

    return simulate


def normal(rng, treated):
    return rng.normal(size=len(treated))


def skewed(rng, treated):
    return rng.lognormal(size=len(treated))


def unequal(rng, treated):
    return rng.normal(0, 1 + 2 * treated)


def rates(rng, is_real):
    table, risk = people(rng, 500)
    chance = 0.25 + 0.06 * risk.clip(-4, 4) + 0.1 * is_real * table["treated"]
    outcome = np.where(rng.random(500) < chance, "yes", "no")
    return Trial(table.assign(y=outcome), ADJUSTED, 0.1 * is_real)


def doses(rng, is_real):
    table, risk = people(rng, 200)
    dose = rng.gamma(2, 1, 200) + risk
    y = risk + 0.2 * is_real * dose + rng.normal(0, 1 + dose.abs() / 3)
    return Trial(table.assign(treated=dose, y=y), ADJUSTED, 0.2 * is_real)


def clustered(rng, is_real):
    """Sixteen schools of uneven size are treated as wholes, and the spec does not say so."""
    school = np.repeat(np.arange(16), rng.integers(5, 40, 16))
    table, risk = people(rng, len(school))
    treated = rng.permutation(16)[school] < 6
    y = risk + 0.8 * is_real * treated + rng.normal(0, 0.6, 16)[school] + normal(rng, school)
    return Trial(table.assign(treated=treated, school=school, y=y), ADJUSTED, 0.8 * is_real)


def panel(rng, starts, years, effect):
    """Stores with levels of their own, and shocks that linger. A start of `years` is never."""
    store, year = (grid.ravel() for grid in np.indices((len(starts), years)))
    shocks = rng.normal(size=(len(starts), years))
    for column in range(1, years):
        shocks[:, column] += 0.6 * shocks[:, column - 1]
    since = year - starts[store]
    gains = (since >= 0) * effect(since)
    levels = rng.normal(size=len(starts)) - starts / 2
    y = levels[store] + rng.normal(size=years)[year] + shocks.ravel() + gains
    table = pd.DataFrame({"store": store, "year": 2010 + year, "treated": since >= 0, "y": y})
    return table, gains[since >= 0].mean()


def one_start(treated, untreated):
    def simulate(rng, is_real):
        starts = np.repeat([4, 8], [treated, untreated])
        table, truth = panel(rng, starts, 8, lambda since: 1.0 * is_real)
        table["treated"] = table["store"] < treated
        return Trial(table, SPEC | {"period": "year", "after": 2014}, truth)

    return simulate


def staggered(rng, is_real):
    """The effect grows with time, which is where two-way fixed effects go wrong."""
    starts = rng.permutation(np.repeat([2, 4, 6, 8], 10))
    table, truth = panel(rng, starts, 8, lambda since: 0.4 * (1 + since) * is_real)
    return Trial(table, SPEC | {"period": "year"}, truth)


def cross_sections(rng, is_real):
    table, risk = people(rng, 400)
    is_after = rng.random(400) < 0.4
    change = is_after * (1 + 0.8 * is_real * table["treated"])
    y = risk + table["treated"] + change + unequal(rng, table["treated"] / 2)
    table = table.assign(y=y, wave=np.where(is_after, "post", "pre"))
    return Trial(table, ADJUSTED | {"period": "wave"}, 0.8 * is_real)


SIMULATIONS = {
    "confounded": confounded(300, 0.3, normal),
    "small": confounded(24, 1.0, normal),
    "skewed": confounded(150, 0.8, skewed),
    "unbalanced, unequal variances": confounded(200, 1.5, unequal, lean=-2.3),
    "rates": rates,
    "doses": doses,
    "clustered": clustered,
    "panel, 5 of 25 treated": one_start(5, 20),
    "panel, 1 of 20 treated": one_start(1, 19),
    "panel, staggered": staggered,
    "repeated cross-sections": cross_sections,
}


def spec_for(table, draw):
    """A table that tells the time gets a before-and-after design."""
    distinct = table.nunique()
    numbers = [name for name in table.select_dtypes("number") if distinct[name] > 1]
    pairs = [name for name in table if distinct[name] == 2]
    groups = [name for name in table if 2 <= distinct[name] <= 5]
    if not numbers or table.shape[1] < 3:
        return None
    outcome = draw.choice(numbers + pairs)
    treatments = [name for name in groups * 4 + numbers if name != outcome]
    if not treatments:
        return None
    spec = {"kind": "effect", "outcome": outcome, "treatment": draw.choice(treatments)}
    rest = [name for name in table if name not in spec.values()]
    times = [name for name in rest if name.lower() in ("year", "time", "period", "week", "wave")]
    if times and (flags := [name for name in pairs if name not in (outcome, times[0])]):
        values = sorted(table[times[0]].dropna().unique().tolist())
        after = values[len(values) // 2]
        return spec | {"treatment": draw.choice(flags), "period": times[0], "after": after}
    usable = [name for name in rest if name in numbers or distinct[name] <= 12]
    adjust = draw.sample(usable, min(len(usable), draw.randint(1, 4)))
    return spec | ({"adjust": adjust} if adjust else {"unadjusted": True})


def sized(size):
    rng = np.random.default_rng(0)
    table, risk = people(rng, size)
    table = table.assign(
        customer_id=np.arange(size) // 4,
        income=rng.lognormal(10, 0.5, size).round(),
        visits=rng.poisson(3, size),
        plan=rng.choice(["free", "plus", "team", "firm"], size),
        channel=rng.choice(["web", "app", "shop"], size),
        y=(risk + 0.3 * table["treated"] + rng.normal(size=size)).round(3),
    )
    return table, SPEC | {"adjust": ["age", "region", "income", "visits", "plan"]}
