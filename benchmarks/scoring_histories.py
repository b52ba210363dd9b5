"""As scoring.py, for raw tables: next month's export of other customers, honest and with faults.

Usage: python benchmarks/scoring_histories.py [--trials N]

It runs the saved model's checks of the tables, and fits no model.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_table

from builtin.gathering import FAULTS, gathering
from support.business import business

SIZES = (1, 10, 100, 5000)
Tables = dict[str, pd.DataFrame]


def of_some(tables: Tables, size: int, rng: np.random.Generator) -> Tables:
    """So many customers who are at risk, with their rows."""
    who = rng.choice(tables["customers"].query("churn_date.isna()")["customer_id"], size, False)
    return {name: table[table["customer_id"].isin(who)] for name, table in tables.items()}


def said(gathered: Callable[..., tuple[pd.DataFrame, list[str]]], tables: Tables) -> str:
    try:
        return " ".join(gathered(**tables, as_of="2024-09-30")[1])
    except ValueError as refusal:
        return str(refusal)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    trials, rng = parser.parse_args().trials, np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        problem = "Who will churn in the 60 days after 2024-06-30?"
        gathered = gathering(Path(folder), business(2000), problem)
    fresh, found = business(14_000, 1, "2024-09-30"), defaultdict(lambda: defaultdict(list))
    for size in SIZES:
        for trial in range(max(2, trials // (1 + size // 50))):
            tables = of_some(fresh, size, rng)
            if doubt := said(gathered, tables):
                print(f"{size} honest customers: {doubt}", flush=True)
            found["None (false alarms)"][size].append(bool(doubt))
            for name, (change, words) in FAULTS.items() if trial < 10 else ():
                doubt = said(gathered, tables | {"invoices": change(tables["invoices"])})
                found[name][size].append(words in doubt)
    print_table(
        ["Fault in the invoices", *(f"{size:,} customers" for size in SIZES)],
        [
            [name, *(f"{sum(own[n])} of {len(own[n])}" for n in SIZES)]
            for name, own in found.items()
        ],
    )


if __name__ == "__main__":
    main()
