"""Seeded tables whose groups are known, and tables that have none."""

import numpy as np
import pandas as pd


def frame(values, prefix="x"):
    return pd.DataFrame(values).add_prefix(prefix).round(4)


def blobs(rng, rows, shares=None, columns=4, apart=7):
    """Round groups, whose closest two are `apart` deviations from each other."""
    shares = shares or [1] * rng.integers(2, 7)
    truth = rng.choice(len(shares), rows, p=np.divide(shares, sum(shares)))
    draws = rng.normal(size=(20, len(shares), columns))
    gaps = np.linalg.norm(draws[:, :, None] - draws[:, None], axis=3)
    closest = np.where(gaps > 0, gaps, np.inf).min(axis=(1, 2))
    centres = draws[closest.argmax()] * apart / closest.max()
    return frame(centres[truth] + rng.normal(size=(rows, columns))), truth


def labels(rng, truth, columns, purity):
    """Categories in which each group has a level of its own."""
    count = truth.max() + 1
    other = (truth[:, None] + rng.integers(1, count, (len(truth), columns))) % count
    codes = np.where(rng.random(other.shape) < purity, truth[:, None], other)
    return pd.DataFrame(np.array(list("abcdefgh"))[codes]).add_prefix("c")


def idle_labels(rng, rows):
    sets = {"sex": ["f", "m"], "region": ["n", "e", "s", "w"], "paid": [0, 0, 0, 1]}
    return pd.DataFrame({name: rng.choice(each, rows) for name, each in sets.items()})


def correlated(rng, rows, columns=5, share=0.7):
    shared, own = rng.normal(size=(rows, 1)), rng.normal(size=(rows, columns))
    return share**0.5 * shared + (1 - share) ** 0.5 * own


def unequal(rng, rows):
    return blobs(rng, rows, [85, 10, 5], apart=8)


def many(rng, rows):
    return blobs(rng, rows, [1] * 9, columns=3, apart=8)


def noise_columns(rng, rows):
    table, truth = blobs(rng, rows, columns=2)
    noise = [rng.normal(size=(rows, 8)), rng.random((rows, 4)), rng.lognormal(size=(rows, 3))]
    return table.join([frame(np.hstack(noise), "n"), idle_labels(rng, rows)]), truth


def correlated_noise(rng, rows):
    table, truth = blobs(rng, rows, [1, 1, 1], columns=2)
    return table.join(frame(correlated(rng, rows, 8), "n")), truth


def wide(rng, rows):
    return blobs(rng, rows, [1, 1, 1], columns=50, apart=10)


def elongated(rng, rows):
    truth = rng.integers(3, size=rows)
    along, across = rng.normal(0, 15, rows), 7 * truth + rng.normal(size=rows)
    return frame(np.c_[along + across, along - across]), truth


def unlike_spreads(rng, rows):
    truth = rng.integers(3, size=rows)
    centres, spreads = np.array([[0, 0], [12, 0], [4, 14]]), np.array([0.4, 1.5, 2.5])
    return frame(centres[truth] + spreads[truth, None] * rng.normal(size=(rows, 2))), truth


def outliers(rng, rows):
    """The wild rows have the truth -1, and are not scored."""
    table, truth = blobs(rng, rows)
    wild = rng.random(rows) < 0.04
    table[wild] = rng.uniform(-100, 100, (wild.sum(), 4))
    return table, np.where(wild, -1, truth)


def skewed(rng, rows):
    table, truth = blobs(rng, rows)
    return np.exp(table / 3 + 4), truth


def gaps(rng, rows):
    table, truth = blobs(rng, rows, columns=6, apart=9)
    return table.mask(rng.random(table.shape) < 0.1), truth


def many_gaps(rng, rows):
    table, truth = blobs(rng, rows, [1, 1, 1], columns=10, apart=10)
    return table.mask(rng.random(table.shape) < 0.25), truth


def in_categories(rng, rows):
    truth = rng.integers(rng.integers(2, 5), size=rows)
    noise = [frame(rng.normal(size=(rows, 3))), idle_labels(rng, rows)]
    return labels(rng, truth, 5, 0.92).join(noise), truth


def three_categories(rng, rows):
    truth = rng.integers(3, size=rows)
    return labels(rng, truth, 3, 0.95), truth


def mixed(rng, rows):
    table, truth = blobs(rng, rows, columns=2, apart=5)
    return table.join([labels(rng, truth, 2, 0.85), idle_labels(rng, rows)]), truth


def ratings(rng, rows):
    table, truth = blobs(rng, rows, [1, 1, 1], columns=8, apart=8)
    return (table / 2 + 3).round().clip(1, 5).astype(int), truth


def purchases(rng, customers):
    """The transactions of regulars, of big spenders and of the lapsed, with each row's kind."""
    kinds = rng.choice(3, customers, p=[0.45, 0.15, 0.4])
    who = np.repeat(np.arange(customers), 1 + rng.poisson(np.array([20, 6, 1])[kinds]))
    truth = kinds[who]
    days = rng.uniform(np.array([0, 200, 0])[truth], np.array([365, 365, 120])[truth])
    table = pd.DataFrame(
        {
            "customer_id": [f"C{number}" for number in who],
            "date": (pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")).floor("D"),
            "amount": rng.lognormal(np.array([3, 6, 3])[truth], 0.4).round(2),
            "shop": rng.choice(["north", "south"], len(who)),
        }
    )
    order = rng.permutation(len(who))
    return table.iloc[order].reset_index(drop=True), truth[order]


GROUPED = {
    each.__name__: each
    for each in (
        *(blobs, unequal, many, noise_columns, correlated_noise, wide, elongated, unlike_spreads),
        *(outliers, skewed, gaps, many_gaps, in_categories, three_categories, mixed, ratings),
        purchases,
    )
}

STRUCTURELESS = {
    "one_blob": lambda rng, rows: frame(rng.normal(size=(rows, rng.integers(1, 12)))),
    "uniform": lambda rng, rows: frame(rng.random((rows, rng.integers(1, 5)))),
    "correlated": lambda rng, rows: frame(correlated(rng, rows)),
    "skewed_cloud": lambda rng, rows: frame(np.exp(1.5 * correlated(rng, rows, share=0.4))),
    "heavy_tails": lambda rng, rows: frame(rng.standard_t(2, (rows, 3))),
    "counts": lambda rng, rows: frame(rng.poisson(np.exp(correlated(rng, rows) / 2))),
    "zeros": lambda rng, rows: frame(rng.lognormal(size=(rows, 3)) * (rng.random((rows, 3)) < 0.6)),
    "one_scale": lambda rng, rows: frame((correlated(rng, rows, 8, 0.5) + 3).round().clip(1, 5)),
    "short_scale": lambda rng, rows: frame(np.digitize(correlated(rng, rows, 6, 0.5), [-1, 0, 1])),
    "idle_categories": lambda rng, rows: idle_labels(rng, rows).join(frame(correlated(rng, rows))),
    "only_categories": idle_labels,
    "linked_categories": lambda rng, rows: frame(1 * (correlated(rng, rows, 4, 0.3) > 0)),
    "banded": lambda rng, rows: frame(correlated(rng, rows)).assign(
        band=lambda table: pd.qcut(table["x0"], 3, labels=["low", "mid", "high"])
    ),
}
