"""Makes up a business whose customers leave for known reasons, and writes its three tables.

Usage: python generate.py [FOLDER] [--customers N] [--seed N] [--until DATE]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

START = pd.Timestamp("2022-10-01")
MONTHS = 30
PLANS = {"basic": (20, 0.4), "team": (60, 0.0), "business": (150, -0.4)}  # price, added risk


def business(customers=1000, seed=0, until="2024-08-31"):
    """The tables as they would be exported on the day `until`. A later export continues them.

    Each customer has a mood, which drifts and is in no table. A bad one shrinks their invoices,
    delays their payments and raises their tickets, and they leave more often, as do those on the
    basic plan. The region means nothing.
    """
    rng = np.random.default_rng(seed)
    ids = np.array([f"C{number:06}" for number in range(1, customers + 1)])
    plan = rng.choice(list(PLANS), customers, p=[0.5, 0.35, 0.15])
    price, risk = np.array([PLANS[name] for name in plan]).T
    price = price * rng.lognormal(0, 0.3, customers)
    joined = np.maximum(rng.integers(-300, 30 * MONTHS, customers), rng.integers(0, 30, customers))
    left, mood = np.full(customers, np.inf), rng.normal(size=customers)
    invoices, tickets = [], []
    for month in range(MONTHS):
        billed = joined % 30 + 30 * month
        who = np.flatnonzero((joined <= billed) & np.isinf(left))
        leaves = rng.random(len(who)) < 1 / (1 + np.exp(3.5 + 1.2 * mood[who] - risk[who]))
        left[who[leaves]] = billed[who[leaves]] + rng.integers(1, 30, leaves.sum())
        amount = price[who] * rng.lognormal(0.15 * mood[who], 0.12)
        delay = rng.gamma(4, 3 * np.exp(-0.45 * mood[who])).round()
        invoices.append(np.c_[who, billed[who], billed[who] + delay, amount.round(2)])
        asks = np.repeat(who, rng.poisson(0.3 * np.exp(-0.9 * mood[who])))
        opened = billed[asks] + rng.integers(0, 30, len(asks))
        rows = np.c_[asks, opened, opened + rng.poisson(3, len(asks)), rng.random(len(asks))]
        tickets.append(rows[opened < left[asks]])
        mood = 0.9 * mood + rng.normal(0, 0.44, customers)

    def dates(days):
        found = START + pd.to_timedelta(np.where(np.isinf(days), np.nan, days), unit="D")
        return found.where(found <= until)

    def in_order(parts):
        rows = np.concatenate(parts)
        return rows[np.argsort(rows[:, 1], kind="stable")].T

    payer, billed, paid, amount = in_order(invoices)
    asker, opened, closed, urgency = in_order(tickets)
    tables = {
        "customers": {
            "customer_id": ids,
            "signup_date": dates(joined),
            "plan": plan,
            "region": rng.choice(["north", "south", "east", "west"], customers),
            "churn_date": dates(left),
        },
        "invoices": {
            "invoice_id": np.arange(len(payer)) + 100_001,
            "invoice_date": dates(billed),
            "customer_id": ids[payer.astype(int)],
            "amount": amount,
            "paid_date": dates(paid),
        },
        "tickets": {
            "ticket_id": np.arange(len(asker)) + 1,
            "opened_date": dates(opened),
            "customer_id": ids[asker.astype(int)],
            "priority": np.where(urgency < 0.25, "high", "normal"),
            "closed_date": dates(closed),
        },
    }
    return {
        name: pd.DataFrame(columns).dropna(subset=list(columns)[1]).reset_index(drop=True)
        for name, columns in tables.items()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent)
    parser.add_argument("--customers", type=int, default=1500)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--until", default="2024-08-31")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name, table in business(options.customers, options.seed, options.until).items():
        table.to_csv(options.folder / f"{name}.csv", index=False)
