"""Seeded tables whose outliers are known: each function gives a table, a spec, and their rows."""

import numpy as np
import pandas as pd

SHAPES = {
    "normal": lambda rng, n: rng.normal(50, 10, n),
    "log-normal": lambda rng, n: rng.lognormal(3, 1, n).round(2),
    "exponential": lambda rng, n: rng.exponential(20, n).round(2),
    "skewed to the left": lambda rng, n: 100 - rng.gamma(2, 5, n),
    "Student's t, 3": lambda rng, n: rng.standard_t(3, n),
    "Pareto": lambda rng, n: 1 + rng.pareto(1.5, n),
    "zero-inflated": lambda rng, n: rng.lognormal(3, 1, n).round(2) * (rng.random(n) < 0.3),
    "counts": lambda rng, n: rng.poisson(rng.uniform(0.2, 8), n),
    "overdispersed counts": lambda rng, n: rng.negative_binomial(1, 0.15, n),
    "ratings": lambda rng, n: rng.choice([1, 2, 3, 4, 5], n, p=[0.02, 0.03, 0.1, 0.25, 0.6]),
    "bounded": lambda rng, n: rng.beta(rng.uniform(0.5, 5), rng.uniform(0.5, 5), n),
    "two modes": lambda rng, n: rng.normal(20, 1, n) + 12 * (rng.random(n) < rng.uniform(0.2, 0.8)),
}


def frame(columns):
    return pd.DataFrame({f"x{place}": column for place, column in enumerate(columns)})


def some(rng, n, share=0.02):
    return rng.choice(n, max(round(n * share), 1), replace=False)


def signs(rng, rows):
    return rng.choice([-1, 1], len(rows))


def shaped(shape, width=4):
    return lambda rng, n: (frame(SHAPES[shape](rng, n) for _ in range(width)), {}, [])


def wide(rng, n):
    shapes = list(SHAPES.values())
    return frame(shapes[place % len(shapes)](rng, n) for place in range(60)), {}, []


def correlated(rng, n, width=4, r=0.9):
    shared = rng.normal(size=n)
    columns = (r**0.5 * shared + (1 - r) ** 0.5 * rng.normal(size=n) for _ in range(width))
    return frame(50 + 10 * column for column in columns), {}, []


def curved(rng, n):
    x = rng.gamma(3, 2, n)
    noise = rng.normal(size=(3, n))
    columns = [
        x,
        np.sqrt(x) + 0.1 * noise[0],
        x * (1 + 0.2 * noise[1]),
        np.tanh(x - 6) + noise[2] / 9,
    ]
    return frame(columns), {}, []


def orders(rng, n):
    price, quantity = rng.lognormal(3, 0.6, n).round(2), rng.integers(1, 10, n)
    table = pd.DataFrame({"price": price, "quantity": quantity})
    return table.assign(total=(price * quantity).round(2)), {}, []


def groups(rng, n):
    group = rng.integers(0, max(n // 100, 3), n)
    level, spread = rng.uniform(20, 200, n)[group], rng.uniform(1, 5, n)[group]
    table = pd.DataFrame({"shop": [f"s{each}" for each in group], "x": rng.normal(level, spread)})
    return table.assign(sd=spread), {"columns": ["x"], "series": ["shop"]}, []


def daily(rng, n):
    t = np.arange(n)
    path = 200 + 0.1 * t + 30 * np.sin(t / 58) + 40 * (t % 7 > 4)
    table = pd.DataFrame({"day": pd.date_range("2020-01-06", periods=n), "x": rng.normal(path, 4)})
    return table.assign(sd=4), {"columns": ["x"], "time": "day"}, []


def monthly(rng, n):
    """Several series of five years, whose season and noise grow with their level."""
    parts, t = [], np.arange(60)
    for shop in range(max(n // 60, 1)):
        path = rng.lognormal(5, 1) * np.exp(
            0.01 * t + 0.2 * np.sin(t / 6 * np.pi) + (t % 12 > 10) / 2
        )
        month = pd.date_range("2018-01-01", periods=60, freq="MS")
        x = rng.normal(path, 0.03 * path)
        parts.append(pd.DataFrame({"shop": f"s{shop}", "month": month, "x": x, "sd": 0.03 * path}))
    spec = {"columns": ["x"], "time": "month", "series": ["shop"]}
    return pd.concat(parts, ignore_index=True), spec, []


def hourly(rng, n):
    t = np.arange(n)
    path = (60 + 50 * np.sin(t / 12 * np.pi)) * (1 - 0.4 * (t // 24 % 7 > 4))
    hour = pd.date_range("2024-01-01", periods=n, freq="h")
    table = pd.DataFrame({"hour": hour, "x": rng.poisson(path) * 1.0, "sd": np.sqrt(path)})
    return table, {"columns": ["x"], "time": "hour"}, []


def walk(rng, n):
    table, spec, _ = daily(rng, n)
    return table.assign(x=500 + rng.normal(size=n).cumsum(), sd=1), spec, []


def shifted(rng, n):
    table, spec, _ = daily(rng, n)
    return table.assign(x=table["x"] + 60 * (table.index > n * 0.6)), spec, []


def growing(rng, n):
    """Slow at first and steep at the end, which is where a smoother lags."""
    table, spec, _ = daily(rng, n)
    return table.assign(x=rng.normal(100 + 900 * (table.index / n) ** 6, 4)), spec, []


def spiked(make, least=6):
    """Adds 6 to 10 standard deviations of the noise to a fiftieth of the rows."""

    def plant(rng, n):
        table, spec, _ = make(rng, n)
        rows = some(rng, len(table))
        sizes = signs(rng, rows) * rng.uniform(least, least + 4, len(rows))
        table.loc[rows, "x"] += sizes * table.loc[rows, "sd"]
        return table, spec, rows

    return plant


def far_out(rng, n):
    table, rows = shaped("normal")(rng, n)[0], some(rng, n)
    for row, sign in zip(rows, signs(rng, rows), strict=True):
        table.iloc[row, rng.integers(4)] = 50 + sign * rng.uniform(60, 100)
    return table, {}, rows


def scattered(rng, n):
    """A twentieth of one column, with no gap to speak of between them and the rest."""
    table, rows = shaped("normal")(rng, n)[0], some(rng, n, 0.05)
    table.loc[rows, "x0"] = 50 + signs(rng, rows) * rng.uniform(50, 120, len(rows))
    return table, {}, rows


def heaped(rng, n):
    """A tenth of the rows lie together, where they would inflate a standard deviation."""
    table, rows = shaped("normal")(rng, n)[0], some(rng, n, 0.1)
    table.loc[rows, "x0"] = rng.normal(130, 3, len(rows))
    return table, {}, rows


def slips(rng, n):
    table, rows = frame(rng.lognormal(4, 0.4, (3, n)).round(2)), some(rng, n)
    table.loc[rows, "x0"] *= rng.choice([100, 1000, 0.01, -1], len(rows))
    return table, {}, rows


def codes(rng, n):
    table = pd.DataFrame({"age": rng.integers(18, 90, n), "visits": rng.poisson(3, n)})
    rows = some(rng, n, 0.2)
    table.loc[rows[::2], "age"], table.loc[rows[1::2], "visits"] = 999, -1
    return table, {}, rows


def pairs(rng, n, share=0.02, either=True):
    table, rows = correlated(rng, n, 2)[0], some(rng, n, share)
    away = rng.uniform(14, 20, len(rows)) * (signs(rng, rows) if either else 1)
    table.loc[rows, "x0"], table.loc[rows, "x1"] = 50 + away, 50 - away
    return table.assign(x2=rng.exponential(size=n)), {}, rows


def several(rng, n):
    table, rows = correlated(rng, n, 8, 0.8)[0], some(rng, n)
    table.loc[rows] = 50 + 15 * rng.permuted(np.tile([1, -1], (len(rows), 4)), axis=1)
    return table, {}, rows


def wrong_totals(rng, n):
    table, rows = orders(rng, n)[0], some(rng, n)
    table.loc[rows, "total"] = (table["total"][rows] * rng.choice([0.7, 1.3], len(rows))).round(2)
    return table, {}, rows


def between_clusters(rng, n):
    """Four clusters at the corners of a square, and rows that lie on its sides and inside it."""
    table, rows = frame(rng.normal(20, 1, (2, n)) + 14 * rng.integers(0, 2, (2, n))), some(rng, n)
    table.loc[rows] = rng.permuted([rng.uniform(20, 34, len(rows)), [27] * len(rows)], axis=0).T
    return table, {}, rows


def outage(rng, n):
    table, spec, _ = daily(rng, n)
    rows = rng.integers(20, n - 20) + np.arange(6)
    table.loc[rows, "x"] *= 0.5
    return table, spec, rows


CLEAN = {shape: shaped(shape) for shape in SHAPES} | {
    "60 columns of all these": wide,
    "correlated": correlated,
    "curved relations": curved,
    "an exact product": orders,
    "groups": groups,
    "daily": daily,
    "monthly, many series": monthly,
    "hourly counts": hourly,
    "random walk": walk,
    "a shift in level": shifted,
    "ever steeper growth": growing,
}
PLANTED = {
    "one column": far_out,
    "a twentieth, from 5 sd on": scattered,
    "a tenth in one heap": heaped,
    "decimal points and signs": slips,
    "codes for missing": codes,
    "pairs": pairs,
    "pairs, 8% in one heap": lambda rng, n: pairs(rng, n, 0.08, either=False),
    "eight columns at once": several,
    "wrong totals": wrong_totals,
    "between clusters": between_clusters,
    "within groups": spiked(groups),
    "daily": spiked(daily),
    "monthly, many series": spiked(monthly),
    "hourly counts": spiked(hourly),
    "random walk": spiked(walk),
    "ever steeper growth": spiked(growing),
    "an outage of six days": outage,
}
