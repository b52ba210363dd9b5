"""Measures the ranked list, the rule for acting and the effects against a known truth.

python benchmarks/decisions.py [TABLES] [TIME_BUDGET]
"""

import io
import re
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from builtin.deciding import Deciding
from support.subscribers import chance, pushes, subscribers

MISS, ACTION, ROWS = 100, 20, 2000


def measured(seed: int, time_budget: float) -> dict[str, float]:
    table, later = subscribers(ROWS, seed), subscribers(50_000, seed + 1000)
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        stakes = {"miss_cost": MISS, "action_cost": ACTION}
        run = Deciding(Path(folder), table, time_budget, target="churned", **stakes)
        effects = run.effects(["plan", "seats", "tickets", "idle_days"])
        start = time.process_time()
        run.again("ranking")
        seconds = time.process_time() - start
    top = run.tables["ranking"].head(200).merge(table, on="customer_id")
    first = top["reason 1"].str.split().str[0].replace("seats", "plan")  # each settles the other
    truth = chance(later)
    acted = run.kernel["acts_on"](run.kernel["blend"].predict_proba(later)[:, 1])
    cost = np.where(acted, ACTION, MISS * truth).mean()
    figures = run.tables["decision"].set_index("figure")

    def holds(figure: str, true: float) -> bool:
        return bool(figures.loc[figure, "95% from"] <= true <= figures.loc[figure, "95% to"])

    return {
        "first reason is the true one": (first == pushes(top).idxmax(axis=1)).mean(),
        "first reason is a column of noise": first.isin(["region", "age"]).mean(),
        "cost over the least possible": cost / np.minimum(ACTION, MISS * truth).mean() - 1,
        "interval holds the share found": holds("share found", truth[acted].sum() / truth.sum()),
        "interval holds the cost": holds("cost by the rule", ROWS * cost),
        "plan's direction is right": bool(re.search("for `team` and .* for `basic`", effects)),
        "a reversal is claimed": "comes from" in effects,
        "rows with reasons": run.tables["ranking"]["reason 1"].last_valid_index() + 1,
        "CPU seconds for the list": seconds,
    }


if __name__ == "__main__":
    tables, time_budget = [*map(int, sys.argv[1:]), *(20, 5)[len(sys.argv) - 1 :]]
    results = pd.DataFrame(measured(seed, time_budget) for seed in range(tables)).astype(float)
    print(results.agg(["mean", "min", "max"]).T.round(3).to_string())
