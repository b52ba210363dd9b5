"""Stores what many models predict on the tables of suite.py, for portfolio.py to choose from.

    python benchmarks/predictions.py [NAME ...] --work DIR [--time-budget SECONDS]

The rows, features and folds are those of the table's notebook. A table that is stored is skipped.
"""

import io
import sys
import warnings
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import joblib
import numpy as np
import pandas as pd
from challengers import challengers
from sklearn.base import BaseEstimator, clone
from sklearn.preprocessing import StandardScaler
from sklearn.utils.parallel import Parallel, delayed
from suite import SEALED, Table, make
from tables import parse_arguments

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from builtin.deciding import Deciding

FEW_ROWS = 1000


@dataclass
class Compared(Exception):
    names: dict


class UpToTheBlend(Deciding):
    def _run(self, facts, index, outcome, fault):
        if "compare" in facts.done:
            raise Compared(outcome.kernel)
        return super()._run(facts, index, outcome, fault)


def notebook_of(table: Table, folder: Path, budget: float) -> dict:
    rows = pd.read_csv(folder / "train.csv")
    try:
        with redirect_stdout(io.StringIO()):
            UpToTheBlend(folder, rows, budget, target=table.target, metric=table.metric)
    except Compared as compared:
        return compared.names
    raise RuntimeError(f"the notebook of {table.name} compared no models")


def without_logarithms(candidates: dict[str, BaseEstimator]) -> dict[str, BaseEstimator]:
    return {
        f"{name}, no logarithm": clone(model).set_params(transformer=StandardScaler())
        for name, model in candidates.items()
        if "QuantileTransformer" in repr(getattr(model, "transformer", None))
    }


def in_other_folds(names: dict) -> dict[str, np.ndarray]:
    """The candidates' out-of-fold predictions from another deal, in the order of the first."""
    order, count = np.random.default_rng(1).permutation(len(names["y"])), len(names["folds"])
    checks = np.array_split(order, count)
    names["folds"] = [(np.setdiff1d(order, check), check) for check in checks]
    found = names["cross_validate"](names["candidates"])
    return {name: each[order.argsort()][names["checked"]] for name, each in found.items()}


def predictions_for(table: Table, folder: Path, budget: float) -> dict:
    names = notebook_of(table, folder, budget)
    book = SimpleNamespace(**names)
    others = challengers(book) | without_logarithms(book.candidates)
    models = book.candidates | others
    X, y = book.prepare(book.data), book.answers(book.data)
    test, chances = book.prepare(pd.read_csv(folder / "test.csv")), names.get("chances")

    def predict(model: BaseEstimator) -> np.ndarray:
        fitted = clone(model).fit(X, y)
        return chances(fitted, test) if chances else fitted.predict(test)

    tested = Parallel(n_jobs=2)(delayed(predict)(model) for model in models.values())
    folds = book.out_of_fold | book.cross_validate(others)
    return {
        "rows": len(book.y),
        "members": list(book.candidates),
        "y_folds": book.y_checked,
        "y_test": book.answers(pd.read_csv(folder / "truth.csv")),
        "folds": {name: folds[name] for name in models},
        "test": dict(zip(models, tested, strict=True)),
        "other_folds": in_other_folds(names) if len(book.y) < FEW_ROWS else {},
    }


def main() -> None:
    arguments = parse_arguments(__doc__)
    if set(arguments.tables) & set(SEALED):
        sys.exit("A recipe may not be chosen on the sealed tables.")
    warnings.simplefilter("ignore")
    for table in arguments.tables:
        if not (file := arguments.work / f"{table.name}.joblib").exists():
            folder = make(table, arguments.work)
            joblib.dump(predictions_for(table, folder, arguments.time_budget), file)
            print("Stored", table.name, file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
