"""Prediction from raw tables: against features made by hand, a month later, and at scale.

    python benchmarks/histories.py [--seeds 3] [--customers 3000] [--firms business shop]
    python benchmarks/histories.py --big

The yardstick is the better of a logistic regression and boosted trees on the features of
`support.business.by_hand`, trained on the same days. It fails if nbpilot's mean ROC AUC is more
than 0.02 below it, or if the big run takes more than 3 GB.
"""

import argparse
import resource
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from big_tables import measure
from common import print_table
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import nbpilot_client
from support.business import business, by_hand, saved, shop

DAY, NEXT, DAYS = "2024-06-30", "2024-07-31", 60
FIRMS = {
    "business": (business, f"Who will churn in the {DAYS} days after {DAY}?"),
    "shop": (shop, f"Which customers will stop ordering in the {DAYS} days after {DAY}?"),
}
MOST_BYTES = 3 * 10**9


def yardstick(tables: dict[str, pd.DataFrame]) -> float:
    earlier = pd.date_range(end=DAY, periods=10, freq="2ME")[:-1]
    train, test = (
        pd.concat(by_hand(tables, day, DAYS) for day in earlier),
        by_hand(tables, DAY, DAYS),
    )
    models = [
        make_pipeline(SimpleImputer(add_indicator=True), StandardScaler(), LogisticRegression()),
        HistGradientBoostingClassifier(max_depth=3, learning_rate=0.05, random_state=0),
    ]
    y, truth = train.pop("label"), test.pop("label")
    return max(roc_auc_score(truth, m.fit(train, y).predict_proba(test)[:, 1]) for m in models)


def trial(firm: str, customers: int, seed: int, folder: Path) -> dict[str, float]:
    make, problem = FIRMS[firm]
    tables = make(customers, seed)
    result = nbpilot_client.run(
        problem, saved(tables, folder), out=folder / "run", engine="builtin"
    )
    if result.status != "completed":
        sys.exit(result.message)
    auc = pd.read_csv(folder / "run/results/scores.csv", index_col=0).loc["roc_auc"]
    with warnings.catch_warnings(record=True) as doubts:
        scores = nbpilot_client.predict(result, make(customers, seed, NEXT), as_of=NEXT)
    truth = by_hand(make(customers, seed, "2024-12-31"), NEXT, DAYS)["label"]
    scores = scores.set_index(truth.index.name)["proba_1"]
    found = {
        "by hand": yardstick(tables),
        "nbpilot": auc["model"],
        "low": auc["95% from"],
        "high": auc["95% to"],
        "next month": roc_auc_score(truth, scores[truth.index]),
        "warnings": len(doubts),
    }
    print(firm, seed, found, file=sys.stderr)
    return found


def big(folder: Path) -> None:
    """100,000 customers, with logins added to make five million events."""
    tables, rng = business(119_000), np.random.default_rng(0)
    people = tables["customers"] = tables["customers"].head(100_000)
    for name in ("invoices", "tickets"):
        tables[name] = tables[name][tables[name]["customer_id"].isin(people["customer_id"])]
    wanted = 5_000_000 - len(tables["invoices"]) - len(tables["tickets"])
    bills = tables["invoices"].sample(wanted, replace=True, random_state=0)
    earlier = pd.to_timedelta(rng.integers(0, 20 * 86_400, wanted), "s")
    logins = {"customer_id": bills["customer_id"], "logged_in_at": bills["invoice_date"] - earlier}
    tables["logins"] = pd.DataFrame(logins).assign(
        device=rng.choice(["web", "ios", "android"], wanted), minutes=rng.poisson(12, wanted)
    )
    files = [f"--data={path}" for path in saved(tables, folder)]
    del tables, bills, logins
    cost = measure("run", FIRMS["business"][1], *files, f"--out={folder}/run", "--engine=builtin")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    auc = nbpilot_client.load(folder / "run").metrics["roc_auc"]
    print(f"{cost}; {used.ru_utime + used.ru_stime:.0f} s of CPU; ROC AUC {auc:.3f}")
    if cost.peak_bytes > MOST_BYTES:
        sys.exit("It took more than 3 GB.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--customers", type=int, default=3000)
    parser.add_argument("--firms", nargs="+", choices=list(FIRMS), default=list(FIRMS))
    parser.add_argument("--big", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.big:
            big(Path(scratch))
            return
        found = pd.DataFrame(
            {
                (firm, seed): trial(firm, options.customers, seed, Path(scratch, f"{firm}{seed}"))
                for firm in options.firms
                for seed in range(options.seeds)
            }
        ).T
    print_table(["Firm", "Seed", *found], [[*at, *row.round(3)] for at, row in found.iterrows()])
    inside = found["next month"].between(found["low"], found["high"]).sum()
    gaps = (found["nbpilot"] - found["by hand"]).groupby(level=0).mean()
    print(f"Inside the interval: {inside} of {len(found)}. Mean gap: {gaps.round(3).to_dict()}")
    if gaps.min() < -0.02:
        sys.exit("The features made by hand do better by more than 0.02.")


if __name__ == "__main__":
    main()
