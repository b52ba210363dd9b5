"""Sizes the work from the table's shape, the budget and the cores, never from a clock.

Costs are in seconds of one core, fitted to timings of each learner on public tables.
"""

from dataclasses import dataclass, replace

from nbpilot_protocols.request import RunOptions

_FEWEST_ROUNDS, _ENOUGH_ROUNDS, _MOST_ROUNDS = 80, 900, 2500
_BRIEF = 20  # seconds
_MOST_CORES = 16
_LEARNING_SHARE = 0.52  # of the budget; the rest is for start-up, plots, explanation and slack


@dataclass(frozen=True)
class Shape:
    rows: int
    features: int
    width: int
    """How many columns the features become with flags and splines."""
    classes: int
    texts: int

    @property
    def outputs(self) -> int:
        return self.classes if self.classes > 2 else 1


@dataclass(frozen=True)
class Sizes:
    cores: int
    folds: int
    tuning_folds: int
    """How many folds the trial watches that sets the number of trees."""
    boosters: int
    rounds: int
    learning_rate: float
    bends: bool
    waves: int
    """How many random features stand for the kernel."""
    resamples: int
    probe_rows: int
    """How many predictions the explanation may ask for."""
    stability_rows: int
    variants: int


def most_rows(options: RunOptions, columns: int, classes: int) -> int:
    """The most rows on which a short run of boosting still fits the budget."""
    outputs = classes if 2 < classes <= 100 else 1
    per_row = (250 * _per_row_round(min(columns, 300)) * outputs + 2e-6 * columns) * 6
    return max(5000, int(round(_work(options) / per_row, -3)))


def most_features(options: RunOptions) -> int:
    return int(min(400, max(100, 4 * options.time_budget)))


def sizes(options: RunOptions, shape: Shape) -> Sizes:
    sized = _brief(options, shape) if options.time_budget < _BRIEF else _full(options, shape)
    if options.lightgbm:
        return sized
    # scikit-learn's boosting is slower, and the trial uses LightGBM.
    rounds = min(sized.rounds, 250)
    return replace(
        sized,
        boosters=min(sized.boosters, 2),
        rounds=rounds,
        learning_rate=round(min(0.15, 12 / rounds), 3),
        tuning_folds=0,
    )


def _brief(options: RunOptions, shape: Shape) -> Sizes:
    """One short run of boosting and a linear model. Workers would take too long to start."""
    rounds = _within(
        _work(options) / 5 / _per_round(shape), _FEWEST_ROUNDS // shape.outputs + 20, 150
    )
    return Sizes(
        cores=1,
        folds=3,
        tuning_folds=0,
        boosters=1,
        rounds=rounds,
        learning_rate=round(min(0.15, 10 / rounds), 3),
        bends=False,
        waves=0,
        resamples=100,
        probe_rows=_probe_rows(options, shape, rounds),
        stability_rows=1000,
        variants=3,
    )


def _full(options: RunOptions, shape: Shape) -> Sizes:
    work, rows, is_large = _work(options), shape.rows, shape.rows > 12_000
    folds = 3 if is_large else 5
    # In fits on all training rows: one for each fold, then on `train` and on all rows.
    fits = folds - 1 + 2.25
    affordable = (0.8 * work / (fits + 0.5) - _encoding(shape)) / _per_round(shape)
    boosters = _within(affordable / _ENOUGH_ROUNDS, 1, 5)
    rounds = _within(round(affordable / boosters, -1), _FEWEST_ROUNDS, _MOST_ROUNDS)

    def seconds(share: float) -> float:
        return share * work / fits - _encoding(shape)

    waves = _within(round(seconds(0.1) / (rows * 2e-7 * shape.outputs), -1), 0, 600)
    return Sizes(
        cores=min(options.cores, _MOST_CORES) if rows >= 150 else 1,
        folds=folds,
        tuning_folds=0 if rows < 60 else folds if rows < 1500 else 1 if is_large else 2,
        boosters=boosters,
        rounds=rounds if rows >= 60 else 150,
        learning_rate=round(min(0.15, max(0.035, 50 / rounds)), 3),
        bends=rows * shape.width**2 * 2e-10 < seconds(0.1),
        waves=waves if waves >= 200 and rows >= 60 else 0,
        resamples=150 if is_large else 300,
        probe_rows=_probe_rows(options, shape, boosters * min(rounds, 1000)),
        stability_rows=4000 // shape.outputs + 500,
        variants=4,
    )


def _within(amount: float, least: int, most: int) -> int:
    return int(min(most, max(least, amount)))


def _probe_rows(options: RunOptions, shape: Shape, rounds: int) -> int:
    per_row = 2e-5 + rounds * shape.outputs * 5e-8 + 1e-6 * shape.features
    return int(0.04 * options.time_budget / per_row)


def _per_round(shape: Shape) -> float:
    per_tree = 1e-4 + 6e-6 * shape.features + shape.rows * _per_row_round(shape.features)
    return per_tree * shape.outputs


def _work(options: RunOptions) -> float:
    cores = 1 if options.time_budget < _BRIEF else min(options.cores, _MOST_CORES)
    return _LEARNING_SHARE * options.time_budget * float(cores**0.85)


def _per_row_round(features: int) -> float:
    return 5e-8 + 3.5e-9 * features


def _encoding(shape: Shape) -> float:
    return 0.01 + shape.features * (8e-4 + 5e-7 * shape.rows) + 4e-5 * shape.rows * shape.texts
