"""The same seeded businesses in the shapes and under the names that firms keep them in."""

import numpy as np
import pandas as pd

from support.business import business, shop

SIZE = 300


def software(size=SIZE, **options):
    return business(size, **options)


def orders_alone(size=SIZE, **options):
    return shop(size, **options)


def gym(size=SIZE, **options):
    """Keys are numbers, called `id` where they are listed. Two tables have a `date`."""
    people, bills, asks = business(size, **options).values()

    def number(table):
        return table["customer_id"].str[1:].astype(int)

    members = {
        "id": number(people),
        "Joined": people["signup_date"],
        "tier": people["plan"],
        "Cancelled On": people["churn_date"],
    }
    visited = (asks["opened_date"] + pd.Timedelta(hours=23)).dt.tz_localize("UTC")
    return {
        "members": pd.DataFrame(members),
        "payments": pd.DataFrame(
            {"member_id": number(bills), "date": bills["invoice_date"], "fee": bills["amount"]}
        ),
        "visits": pd.DataFrame({"id": asks["ticket_id"], "member": number(asks), "date": visited}),
    }


def log(size=SIZE, **options):
    """One table of events of several types."""
    people, bills, asks = business(size, **options).values()
    parts = {
        "purchase": (bills, "invoice_date"),
        "login": (asks, "opened_date"),
        "cancel": (people.dropna(), "churn_date"),
    }
    events = pd.concat(
        pd.DataFrame({"user_id": table["customer_id"], "ts": table[date], "event_type": name})
        for name, (table, date) in parts.items()
    )
    return {"events": events.sort_values("ts", kind="stable", ignore_index=True)}


def unlisted(size=SIZE, **options):
    """No table lists the customers, and one lists those who left."""
    people, bills, _ = business(size, **options).values()
    left = people[["customer_id", "churn_date"]].dropna().rename(columns={"churn_date": "date"})
    return {"invoices": bills, "cancellations": left.assign(reason="price")}


def flagged(size=SIZE, **options):
    """Whether each left after 2024-06-30 is a yes or no, with no date."""
    tables = business(size, **options)
    people = tables["customers"].loc[lambda rows: ~(rows["churn_date"] <= "2024-06-30")]
    people = people.assign(churned=people["churn_date"].notna().astype(int))
    return tables | {"customers": people.drop(columns="churn_date")}


def retail(size=SIZE, **options):
    """Orders have lines, which name products. Nothing says who left."""
    orders, rng = shop(size, **options)["orders"], np.random.default_rng(0)
    orders = orders.rename(columns={"buyer": "customer_id"}).drop(columns="total")
    orders.insert(0, "order_id", orders.index + 70_001)
    first = orders.groupby("customer_id")["ordered_at"].min().dt.normalize()
    lines = pd.DataFrame({"order_id": orders["order_id"].repeat(2).to_numpy()})
    asks = orders.iloc[::5]
    return {
        "customers": first.rename("created_at").reset_index(),
        "orders": orders,
        "order_lines": lines.assign(
            sku=[f"P{n}" for n in rng.integers(1, 21, len(lines))],
            quantity=rng.integers(1, 4, len(lines)),
        ),
        "products": pd.DataFrame(
            {"sku": [f"P{n}" for n in range(1, 21)], "category": ["food", "toys"] * 10}
        ),
        "complaints": pd.DataFrame(
            {"customer_id": asks["customer_id"], "raised_on": asks["ordered_at"].dt.normalize()}
        ),
    }


FIRMS = {each.__name__: each for each in (software, orders_alone, gym, log, flagged, retail)}
