"""Reruns AutoGluon and FLAML on the tables of suite.py.

    python benchmarks/peers.py [NAME ...] [--work DIR] [--time-budget SECONDS]

Writes DIR/peers.json; copy it beside this file to compare against it. Each peer is installed in
an environment of its own under DIR, since they need different versions of XGBoost.
"""

import json
import os
import subprocess
import sys
import time
import venv
from pathlib import Path

REQUIREMENTS = {
    "flaml": ["flaml[automl]==2.8.0"],
    "autogluon": ["autogluon.tabular[lightgbm,catboost,xgboost,fastai]==1.6.3"],
}
CORES = 2


def predict_as(peer: str, target: str, metric: str, budget: float) -> None:
    """Runs in the peer's environment and the table's folder, and writes predictions.csv."""
    import pandas as pd

    train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv")
    is_regression = metric == "rmse"
    if peer == "autogluon":
        from autogluon.tabular import TabularPredictor

        kind = "regression" if is_regression else None
        model = TabularPredictor(target, problem_type=kind, eval_metric=metric, verbosity=0)
        model.fit(
            train,
            time_limit=budget,
            presets="best_quality",
            hyperparameters="default",
            num_stack_levels=0,
            dynamic_stacking=False,
            num_cpus=CORES,
        )
        classes = [] if is_regression else model.class_labels
    else:
        from flaml import AutoML

        model = AutoML(metric=metric, time_budget=budget, n_jobs=CORES, seed=0, verbose=0)
        task = "regression" if is_regression else "classification"
        model.fit(train.drop(columns=target), train[target], task=task)
        classes = [] if is_regression else model.classes_
    predictions = pd.DataFrame({"prediction": model.predict(test)})
    if not is_regression:
        predictions[[f"proba_{label}" for label in classes]] = model.predict_proba(test)
    predictions.to_csv("predictions.csv", index=False)


def environment_for(peer: str, work: Path) -> Path:
    """The Python of the peer's environment."""
    folder = work / f"{peer}-environment"
    if not folder.exists():
        venv.create(folder, with_pip=True)
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", *REQUIREMENTS[peer]], check=True)
    return python


def main() -> None:
    import suite
    import tables

    arguments = tables.parse_arguments(__doc__)
    results = json.loads(tables.PEERS_FILE.read_text())
    for peer in REQUIREMENTS:
        python = environment_for(peer, arguments.work)
        for table in arguments.tables:
            folder, start = suite.make(table, arguments.work), time.perf_counter()
            job = [peer, table.target, table.metric, str(arguments.time_budget)]
            subprocess.run([python, Path(__file__).resolve(), "--as", *job], cwd=folder, check=True)
            results.setdefault(table.name, {})[peer] = {
                "seconds": round(time.perf_counter() - start, 1),
                "error": round(suite.error_in(folder, table), 5),
            }
            print(peer, table.name, results[table.name][peer], flush=True)
            (arguments.work / "peers.json").write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--as", peer, target, metric, budget]:
            predict_as(peer, target, metric, float(budget))
        case _:
            main()
