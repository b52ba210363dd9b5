"""Sizes the work from the table's shape, the budget and the cores, never from a clock.

Costs are in seconds of one core, fitted to timings of each learner on public tables.
"""

from dataclasses import dataclass, replace

from nbpilot_protocols.request import RunOptions

FEWEST_ROWS, MANY_ROWS = 60, 5000
MOST_FLAGS = 40

_FEWEST_ROUNDS, _ENOUGH_ROUNDS, _MOST_ROUNDS = 80, 800, 3500
_BRIEF, _WORTH_WORKERS = 10, 20  # seconds
_MOST_CORES = 16
_LEARNING_SHARE = 0.52  # of the budget; the rest is for start-up, plots, explanation and slack


@dataclass(frozen=True)
class Shape:
    rows: int
    features: int
    numbers: int
    """With the marks of gaps and the parts of dates."""
    flags: int
    classes: int
    texts: int

    @property
    def outputs(self) -> int:
        return self.classes if self.classes > 2 else 1

    @property
    def bent(self) -> int:
        """How many columns there are when each number has its ramps."""
        return 7 * self.numbers + self.flags


@dataclass(frozen=True)
class Sizes:
    cores: int
    folds: int
    tuning_folds: int
    """How many folds the trial watches that sets the number of trees."""
    boosters: int
    rounds: int
    learning_rate: float
    resamples: int
    probe_rows: int
    """How many predictions the explanation may ask for."""
    stability_rows: int
    variants: int
    affords_curves: bool = False
    waves: int = 0
    """How many random features stand for the kernel, which only classes gain from."""
    networks: int = 0
    """Only amounts gain from them."""
    affords_tuning: bool = False
    """Of the penalty of logistic regression."""
    tunes_stack: bool = False
    """Whether the linear model whose answer the trees get can have its penalty chosen."""


def most_rows(options: RunOptions, columns: int, classes: int) -> int:
    """The most rows on which a short run of boosting still fits the budget."""
    outputs = classes if 2 < classes <= 100 else 1
    per_row = (250 * _per_row_round(min(columns, 400)) * outputs + 2e-6 * columns) * 6
    return max(5000, int(round(_work(options) / per_row, -3)))


def most_features(options: RunOptions) -> int:
    return int(min(400, max(100, 7 * options.time_budget)))


def shrinkage(rows: int) -> float:
    """The penalty on uneven weights in the blend, which fades as the folds grow less noisy."""
    return float(f"{min(0.1, 30 / rows):.1g}")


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
    """One short run of boosting and a linear model."""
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
        resamples=100,
        probe_rows=_probe_rows(options, shape, rounds),
        stability_rows=1000,
        variants=3,
    )


def _full(options: RunOptions, shape: Shape) -> Sizes:
    work, rows = _work(options), shape.rows
    is_small, is_tiny = rows < MANY_ROWS, rows < FEWEST_ROWS
    folds = 5 if work > 15 and rows < 250 * work else 3
    # In fits on all training rows: one for each fold, then on `train` and on all rows.
    each_fit = work / (folds - 1 + 2.25)

    def left(share: float) -> float:
        return share * each_fit - _encoding(shape)

    for_trees = 0.85 if not is_small else 0.55 if shape.classes else 0.45  # networks cost more
    affordable = left(for_trees) / _per_round(shape)
    boosters = _within(affordable / _ENOUGH_ROUNDS, 1, 2 if is_small else 3)
    rounds = _within(round(affordable / boosters, -1), _FEWEST_ROUNDS, _MOST_ROUNDS)
    affords_tuning = is_small and _linear(shape, shape.bent, True) < left(0.15)
    affords_curves = _linear(shape, shape.bent, affords_tuning) < left(0.15)
    # On larger tables the trees leave nothing for a kernel or a network to add.
    is_varied = is_small and affords_curves and not is_tiny
    counts = [n for n in range(200, 2001, 100) if _linear(shape, n) < left(0.2)]
    waves = max(counts, default=0) if is_varied and shape.classes else 0
    networks = _within(left(0.3) / _network(shape), 0, 10)
    return Sizes(
        cores=_cores(options) if rows >= 150 else 1,
        folds=folds,
        tuning_folds=0 if is_tiny else folds if rows < 1500 else 2 if folds == 5 else 1,
        boosters=boosters,
        rounds=150 if is_tiny else rounds,
        learning_rate=0.035 if is_tiny else round(min(0.15, 50 / rounds), 3),
        affords_curves=affords_curves,
        waves=waves,
        networks=networks if is_varied and networks >= 3 and not shape.classes else 0,
        affords_tuning=affords_tuning,
        tunes_stack=5 * boosters * _ridge(rows, shape.numbers + shape.flags) < 0.1 * each_fit,
        resamples=150 if rows > 12_000 or work < 15 else 300,
        probe_rows=_probe_rows(options, shape, boosters * min(rounds, 1500), waves),
        stability_rows=(4000 if work > 15 else 1000) // shape.outputs + 500,
        variants=4,
    )


def _within(amount: float, least: int, most: int) -> int:
    return int(min(most, max(least, amount)))


def _probe_rows(options: RunOptions, shape: Shape, rounds: int, waves: int = 0) -> int:
    per_row = 2e-5 + rounds * shape.outputs * 5e-8 + 1e-6 * shape.features + 3e-8 * waves
    return int(0.04 * options.time_budget / per_row)


def _per_round(shape: Shape) -> float:
    per_tree = 1e-4 + 6e-6 * shape.features + shape.rows * _per_row_round(shape.features)
    return per_tree * shape.outputs


def _cores(options: RunOptions) -> int:
    return min(options.cores, _MOST_CORES) if options.time_budget >= _WORTH_WORKERS else 1


def _work(options: RunOptions) -> float:
    return _LEARNING_SHARE * options.time_budget * float(_cores(options) ** 0.85)


def _per_row_round(features: int) -> float:
    return 5e-8 + 3.5e-9 * features


def _encoding(shape: Shape) -> float:
    return 0.01 + shape.features * (8e-4 + 5e-7 * shape.rows) + 4e-5 * shape.rows * shape.texts


def _ridge(rows: int, width: int) -> float:
    """With its penalty chosen by leaving each row out."""
    return 1.3e-9 * rows * width * min(rows, width)


def _linear(shape: Shape, width: int, is_tuned: bool = False) -> float:
    if not shape.classes:
        return _ridge(shape.rows, width)
    return (8e-7 if is_tuned else 1.2e-7) * (shape.rows + 200) * width * min(shape.outputs, 4)


def _network(shape: Shape) -> float:
    return 0.04 + shape.rows * (6e-5 + 1.2e-6 * (shape.numbers + shape.flags))
