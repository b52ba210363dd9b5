"""Seeded businesses with a known truth, and the features that an analyst would make of them."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd

business = runpy.run_path(str(Path(__file__).parents[2] / "examples/churn/generate.py"))["business"]


def shop(customers=1000, seed=0, until="2024-08-31"):
    """Orders alone. Each buyer has a pace of their own, slows down, and stops without a word."""
    rng = np.random.default_rng(seed)
    first, life = rng.integers(0, 800, customers), rng.exponential(500, customers)
    who = np.repeat(np.arange(customers), 1 + rng.poisson(life * rng.gamma(2, 0.02, customers)))
    spent = rng.beta(1, 1.3, len(who)) * (np.diff(who, prepend=-1) == 0)
    orders = pd.DataFrame(
        {
            "buyer": who + 5001,
            "ordered_at": pd.Timestamp("2022-10-01")
            + pd.to_timedelta(np.minimum(first[who] + spent * life[who], 2000) * 24, "h").floor("h")
            + pd.to_timedelta(rng.integers(0, 1440, len(who)), "min"),
            "total": rng.lognormal(3.5 - 0.5 * spent, 0.4).round(2),
            "channel": rng.choice(["web", "app", "store"], len(who)),
        }
    )
    orders = orders[orders["ordered_at"].dt.normalize() <= until]
    return {"orders": orders.sort_values("ordered_at", kind="stable", ignore_index=True)}


def saved(tables, folder):
    """The paths of the tables as CSV files."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in tables]


def by_hand(tables, as_of, days):
    """One row for each who is at risk in a `business` or a `shop`, with the `label`."""
    as_of = pd.Timestamp(as_of)
    make = _shop_by_hand if "orders" in tables else _business_by_hand
    return make(tables, as_of, as_of + pd.Timedelta(days=days)).astype(float)


def _business_by_hand(tables, as_of, end):
    people = tables["customers"].set_index("customer_id")
    people = people[(people["signup_date"] <= as_of) & ~(people["churn_date"] <= as_of)]
    bills = tables["invoices"].query("invoice_date <= @as_of")
    bills = bills.assign(wait=(bills["paid_date"].where(bills["paid_date"] <= as_of, as_of)))
    bills["wait"] = (bills["wait"] - bills["invoice_date"]).dt.days
    lately = bills[(as_of - bills["invoice_date"]).dt.days < 90].groupby("customer_id")
    usual = bills.groupby("customer_id")["amount"].mean()
    age = (as_of - tables["tickets"].set_index("customer_id")["opened_date"]).dt.days
    rows = pd.get_dummies(people[["plan"]]).assign(
        tenure=(as_of - people["signup_date"]).dt.days,
        spend=np.log(lately["amount"].mean()),
        spend_trend=lately["amount"].last() / usual,
        wait=lately["wait"].mean(),
        tickets_30=age.between(0, 29).groupby(level=0).sum(),
        tickets_90=age.between(0, 89).groupby(level=0).sum(),
        label=people["churn_date"] <= end,
    )
    return rows.fillna({"tickets_30": 0, "tickets_90": 0})


def _shop_by_hand(tables, as_of, end):
    orders = tables["orders"].set_index("buyer")
    orders["age"] = (as_of - orders["ordered_at"].dt.normalize()).dt.days
    past = orders.query("age >= 0").groupby("buyer")
    lately = orders.query("0 <= age < 90").groupby("buyer")
    rows = pd.DataFrame({"recency": past["age"].min(), "tenure": past["age"].max()}).assign(
        orders=np.log(past.size()),
        orders_90=np.log(lately.size()),
        spend=past["total"].mean(),
        spend_90=lately["total"].mean(),
    )
    window = (end - as_of).days
    rows["label"] = ~rows.index.isin(orders.index[orders["age"].between(-window, -1)])
    return rows[rows["recency"] < window]
