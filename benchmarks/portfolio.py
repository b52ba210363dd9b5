"""Tries other portfolios and other ways to blend, on what predictions.py stored.

    python benchmarks/portfolio.py development spare --work DIR

A figure is the mean change in error, in percent, from that of the notebook's own blend; so below
zero is better. It averages the change on the test rows and that on the out-of-fold rows, each
third of which is blended with weights from the others.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import joblib
import numpy as np
from scipy.optimize import minimize, minimize_scalar
from sklearn.metrics import roc_auc_score
from suite import DEVELOPMENT, Table
from tables import parse_arguments

from nbpilot_server.analyses.predict.sizing import MANY_ROWS, shrinkage

MOST_WEIGHED = 12_000
PICKS = 6


@dataclass(frozen=True)
class Recipe:
    models: frozenset[str]
    shrinkage: float = 1
    """As a multiple of the notebook's penalty on uneven weights."""
    is_calibrated: bool = False
    repeats_folds: bool = False


class Stored:
    def __init__(self, table: Table, work: Path) -> None:
        self.table, self.is_regression = table, table.metric == "rmse"
        stored = joblib.load(work / f"{table.name}.joblib")
        self.rows, self.members = stored["rows"], frozenset(stored["members"])
        self.y, self.y_test = stored["y_folds"], stored["y_test"]
        self.folds, self.test, self.other = stored["folds"], stored["test"], stored["other_folds"]
        self.errors = cache(self._errors)

    @property
    def shape(self) -> str:
        if self.rows >= MANY_ROWS:
            return "Large"
        return "Small, amounts" if self.is_regression else "Small, classes"

    def change(self, recipe: Recipe) -> float:
        return 100 * np.log(self.errors(recipe) / self.errors(Recipe(self.members))).mean()

    def _errors(self, recipe: Recipe) -> np.ndarray:
        names = sorted(recipe.models & set(self.folds)) or ["linear"]
        deals = [self.folds, self.other] if recipe.repeats_folds else [self.folds]
        *deals, test = (np.stack([each[n] for n in names], -1) for each in [*deals, self.test])
        rows = np.random.default_rng(0).permutation(len(self.y))[:MOST_WEIGHED]

        def blend(seen: np.ndarray, unseen: np.ndarray) -> np.ndarray:
            stacked = np.concatenate([deal[seen] for deal in deals])
            y = np.tile(self.y[seen], len(deals))
            weights = self._weights(stacked, y, recipe.shrinkage * shrinkage(self.rows))
            if recipe.is_calibrated:
                return self._calibration(stacked @ weights, y)(unseen @ weights)
            return unseen @ weights

        thirds = np.array_split(rows, 3)
        blended = np.concatenate([blend(np.setdiff1d(rows, t), deals[0][t]) for t in thirds])
        pairs = (self.y[rows], blended), (self.y_test, blend(rows, test))
        return np.array([self._error(*pair) for pair in pairs])

    def _weights(self, stacked: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
        """As in the notebook, but with a gradient, since thousands of blends are tried."""
        parts = stacked - y[:, None] if self.is_regression else stacked[np.arange(len(y)), y] + 1e-4

        def objective(shares: np.ndarray) -> tuple[float, np.ndarray]:
            weights = shares / shares.sum()
            mixed = parts @ weights
            losses, slopes = (
                (mixed**2, 2 * mixed) if self.is_regression else (1e-3 - np.log(mixed), -1 / mixed)
            )
            slope = slopes @ parts / losses.sum() + 2 * penalty * weights
            value = np.log(losses.mean()) + penalty * weights @ weights
            return value, (slope - slope @ weights) / shares.sum()

        count = parts.shape[1]
        best = minimize(objective, [0.1] * count, jac=True, bounds=[(1e-9, 1)] * count).x
        best[best < 0.03 * best.sum()] = 0
        return best / best.sum()

    def _calibration(self, blended: np.ndarray, y: np.ndarray) -> Callable:
        """A straight line for amounts, and a temperature for classes."""
        if self.is_regression:
            return np.polynomial.Polynomial.fit(blended, y, 1)

        def sharpened(proba: np.ndarray, power: float) -> np.ndarray:
            return proba**power / (proba**power).sum(axis=1, keepdims=True)

        best = minimize_scalar(lambda p: log_loss(y, sharpened(blended, p)), bounds=(0.5, 2)).x
        return lambda proba: sharpened(proba, best)

    def _error(self, y: np.ndarray, predicted: np.ndarray) -> float:
        if self.is_regression:
            return np.sqrt(np.mean((y - predicted) ** 2))
        if self.table.metric == "roc_auc":
            return 1 - roc_auc_score(y, predicted[:, 1])
        return log_loss(y, predicted)


def log_loss(y: np.ndarray, proba: np.ndarray) -> float:
    return -np.log(proba[np.arange(len(y)), y].clip(1e-6)).mean()


def variants(stored: Stored) -> dict[str, Recipe]:
    own, plain = stored.members, {name for name in stored.folds if name.endswith("no logarithm")}
    found = {f"Without {name}": Recipe(own - {name}) for name in own}
    found |= {f"With {name}": Recipe(own | {name}) for name in stored.folds.keys() - own - plain}
    found["Weights not shrunk"] = Recipe(own, shrinkage=0)
    found["Weights all equal"] = Recipe(own, shrinkage=1e6)
    found["Calibrated"] = Recipe(own, is_calibrated=True)
    if plain:
        found["No logarithm"] = Recipe(own - {name.partition(",")[0] for name in plain} | plain)
    if stored.other:
        found["Folds repeated"] = Recipe(own, repeats_folds=True)
    return found


def mean_change(tables: list[Stored], models: Iterable[str]) -> float:
    return np.mean([each.change(Recipe(frozenset(models))) for each in tables])


def greedy(tables: list[Stored]) -> list[str]:
    """As TabRepo does: each pick is the model that does most for the blend of those before it."""
    picks: list[str] = []
    for _ in range(PICKS):
        left = {name for each in tables for name in each.folds} - set(picks)
        picks.append(min(sorted(left), key=lambda name: mean_change(tables, [*picks, name])))
    return picks


def main() -> None:
    arguments = parse_arguments(__doc__)
    tables = [Stored(table, arguments.work) for table in arguments.tables]
    shapes = {shape: [t for t in tables if t.shape == shape] for shape in {t.shape for t in tables}}
    shapes = dict(sorted(shapes.items(), reverse=True))
    print(f"| Change | {' | '.join(f'{name} ({len(each)})' for name, each in shapes.items())} |")
    print("|---|" + "--:|" * len(shapes))
    for name in sorted({name for each in tables for name in variants(each)}):
        cells = []
        for alike in shapes.values():
            changes = [t.change(variants(t)[name]) for t in alike if name in variants(t)]
            error = np.std(changes, ddof=1) / len(changes) ** 0.5 if changes[1:] else np.nan
            cells.append(f"{np.mean(changes):+.2f} ± {error:.2f}" if changes[1:] else "")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    for shape, alike in shapes.items():
        picked_on = [each for each in alike if each.table in DEVELOPMENT]
        if picked_on and (spare := [each for each in alike if each not in picked_on]):
            picks = greedy(picked_on)
            print(
                f"\n{shape}: {'; '.join(picks)} give {mean_change(picked_on, picks):+.2f} where "
                f"they were picked, and {mean_change(spare, picks):+.2f} on the spare tables."
            )


if __name__ == "__main__":
    main()
