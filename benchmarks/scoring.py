"""How often a saved model doubts honest rows, and how often it notices each fault.

Usage: python benchmarks/scoring.py [NAME...] [--work DIR] [--trials N]

Each table trains a model in a real run, which is kept in DIR. Samples are drawn from rows that the
run never had. A fault counts as noticed only if its column is named.
"""

import argparse
import tempfile
import warnings
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import print_table
from suite import DEVELOPMENT, Table, load

import nbpilot_client
from nbpilot_client.intake import read_like
from nbpilot_client.store.journal import read_ledger

SIZES = (1, 10, 100, 5000)
Split = tuple[pd.DataFrame, pd.DataFrame, str]
"""Rows to learn from, fresh rows, and the target."""


def public(table: Table) -> Split:
    rows = load(table).sample(frac=1, random_state=0)
    cut = min(2000, len(rows) * 2 // 3)
    return rows[:cut], rows[cut:], table.target


def accounts(rows: int, seed: int, month: int = 0) -> pd.DataFrame:
    """`month` moves the calendar on: dates, tenure, totals and prices rise."""
    rng = np.random.default_rng(seed)
    tenure = rng.integers(1, 48, rows) + month
    fee = (rng.lognormal(3.5, 0.7, rows) * 1.01**month).round(2)
    calls, used = rng.poisson(0.6, rows), rng.beta(2, 3, rows).round(3)
    risk = 0.5 * calls - 0.03 * tenure - 2 * used + 0.006 * fee
    today = pd.Timestamp("2024-12-31") + pd.DateOffset(months=month)
    return pd.DataFrame(
        {
            "joined": today - pd.to_timedelta(tenure * 30 + rng.integers(30, size=rows), "D"),
            "tenure": tenure,
            "fee": fee,
            "total": (fee * tenure).round(2),
            "refunds": (rng.lognormal(3, 1.5, rows) * (rng.random(rows) < 0.1)).round(2),
            "calls": calls,
            "used": np.where(rng.random(rows) < 0.05, np.nan, used),
            "plan": rng.choice(["basic", "team", "business"], rows, p=[0.7, 0.25, 0.05]),
            "town": [f"town {n}" for n in rng.zipf(1.5, rows) % 300],
            "left": np.where(rng.random(rows) < 1 / (1 + np.exp(-risk)), "yes", "no"),
        }
    )


def sales(first: str, last: str, rows: int) -> pd.DataFrame:
    """With a trend, a season, and a rate that is the same all month."""
    rng, days = np.random.default_rng(rows), pd.date_range(first, last)
    day = days[np.sort(rng.integers(len(days), size=rows))]
    months = ((day.year - 2022) * 12 + day.month).to_numpy()
    heat = (12 - 10 * np.cos(months * np.pi / 6) + rng.normal(0, 3, rows)).round(1)
    price = (rng.lognormal(2, 0.3, rows) * 1.005**months).round(2)
    table = {"date": day, "year": day.year, "month": day.month, "heat": heat, "price": price}
    sold = 40 + 0.6 * months + heat - 2 * price + rng.normal(0, 5, rows)
    return pd.DataFrame(table).assign(
        base_rate=(1 + 0.1 * months).round(1), shop=rng.choice([*"abcde"], rows), sold=sold.round()
    )


SPLITS: dict[str, Callable[[], Split]] = {
    **{table.name: lambda table=table: public(table) for table in DEVELOPMENT},
    "accounts": lambda: (accounts(2000, 0), accounts(20_000, 1), "left"),
    "accounts-next-month": lambda: (accounts(2000, 0), accounts(20_000, 1, month=1), "left"),
    "sales-next-month": lambda: (
        sales("2022-01-01", "2024-12-31", 3000),
        sales("2025-01-01", "2025-01-31", 20_000),
        "sold",
    ),
}


def faults(table: pd.DataFrame, rng: np.random.Generator) -> dict[str, dict[str, Any]]:
    """For each fault that the table allows, the columns that it replaces."""
    amounts = [c for c in table.select_dtypes("number") if table[c].nunique() > 20]
    labels = [c for c in table.select_dtypes(["object", "string"]) if table[c].nunique() > 1]
    varied = [c for c in [*amounts, *labels] if table[c].value_counts().max() < 0.9 * len(table)]
    shares = [c for c in amounts if table[c].dropna().between(0, 1).all()]
    dates = list(table.select_dtypes("datetime"))

    def one(names: list[str], change: Callable[[pd.Series], Any]) -> dict[str, Any]:
        return {name: change(table[name]) for name in map(str, rng.permutation(names)[:1])}

    pair = [*map(str, rng.permutation(amounts)[:2])]
    return {
        "In cents": one(amounts, lambda x: x * 100),
        "In thousands": one(amounts, lambda x: x / 1000),
        "Pounds for kilograms": one(amounts, lambda x: x * 2.205),
        "A third of rows in cents": one(amounts, lambda x: x * rng.choice([1, 1, 100], len(x))),
        "A share as a percentage": one(shares, lambda x: x * 100),
        "Dates as milliseconds": one(dates, lambda x: x.astype("datetime64[ms]").astype("int64")),
        "Gone empty": one(varied, lambda x: np.nan),
        "Gone constant": one(varied, lambda x: x.mode()[0]),
        "Another letter case": one(labels, lambda x: x.str.swapcase()),
        "Labels as codes": one(labels, lambda x: x.factorize()[0] + 100),
        "Two columns swapped": dict(zip(pair, (table[c] for c in pair[::-1]), strict=True)),
    }


def trained(name: str, work: Path) -> tuple[Any, pd.DataFrame]:
    """The model, and its fresh rows as `nbpilot predict` would read them."""
    (old, new, target), folder = SPLITS[name](), work / name
    if not (folder / "run" / "model.pkl").exists():
        folder.mkdir(parents=True, exist_ok=True)
        old.to_csv(data := folder / "old.csv", index=False)
        spec = {"kind": "predict", "target": target}
        nbpilot_client.run(data=data, spec=spec, out=folder / "run", time_budget=5)
    model = pd.read_pickle(folder / "run" / "model.pkl")
    new.to_csv(folder / "new.csv", index=False)
    columns = list(model.feature_names_in_)
    rows, _ = read_like(folder / "new.csv", read_ledger(folder / "run").run.files[0], columns)
    return model, rows[columns]


def said(model: Any, rows: pd.DataFrame) -> str:
    try:
        model.predict(rows)
    except ValueError as refusal:
        return str(refusal)
    return " ".join(model.doubts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SPLITS))
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "nbpilot-scoring"))
    parser.add_argument("--trials", type=int, default=100, help="honest samples of 1 or 10 rows")
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    warnings.simplefilter("ignore")
    alarms, noticed = defaultdict(lambda: defaultdict(list)), defaultdict(lambda: defaultdict(list))
    for name in arguments.names or SPLITS:
        model, fresh = trained(name, arguments.work)
        for size in SIZES:
            rows = min(size, len(fresh))
            for _ in range(min(arguments.trials // (1 + size // 50), len(fresh) // rows) or 1):
                if doubt := said(model, fresh.sample(rows, random_state=rng)):
                    print(f"{name}, {rows} honest rows: {doubt}", flush=True)
                alarms[name][size].append(bool(doubt))
            for _ in range(max(1, arguments.trials // (100 if size > 100 else 25))):
                for fault, columns in faults(fresh, rng).items():
                    if columns:
                        doubt = said(model, fresh.assign(**columns).sample(rows, random_state=rng))
                        noticed[fault][size].append(any(repr(c) in doubt for c in columns))
    for title, counts in (("False alarms", alarms), ("Faults noticed", noticed)):
        cells = {
            name: [f"{sum(own[size])} of {len(own[size])}" for size in SIZES]
            for name, own in counts.items()
        }
        print()
        print_table([title, *(f"{n:,} rows" for n in SIZES)], [[k, *v] for k, v in cells.items()])


if __name__ == "__main__":
    main()
