"""Sizes the work from the table's shape, the budget and the cores, never from a clock.

Costs are in seconds of one core, fitted to timings of each learner on public tables.
"""

from dataclasses import dataclass

from nbpilot_protocols.request import RunOptions

_FEWEST_ROUNDS, _ENOUGH_ROUNDS, _MOST_ROUNDS = 80, 900, 2500
_LEARNING_SHARE = 0.52  # of the budget; the rest is for start-up, plots, explanation and slack


@dataclass(frozen=True)
class Shape:
    rows: int
    features: int
    width: int
    """How many columns the features become with flags and ramps."""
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
    """None are used when the budget, not overfitting, limits the trees."""
    boosters: int
    rounds: int
    learning_rate: float
    is_additive: bool
    epochs: int
    landmarks: int
    forest: int
    copies: int
    """How many fits the blend shares out by weight."""
    resamples: int
    probe_rows: int
    """How many predictions the explanation may ask for."""
    stability_rows: int
    variants: int


def most_rows(options: RunOptions, columns: int, classes: int) -> int:
    """The most rows on which a short run of boosting still fits the budget."""
    outputs = classes if 2 < classes <= 100 else 1
    per_row = (250 * _per_row_round(min(columns, 300)) * outputs + 4e-6 * columns) * 6
    return max(5000, int(round(_work(options) / per_row, -3)))


def most_features(options: RunOptions) -> int:
    return int(min(400, max(100, 4 * options.time_budget)))


def sizes(options: RunOptions, shape: Shape) -> Sizes:
    work, is_brief = _work(options), options.time_budget < 20
    folds = 3 if is_brief or shape.rows > 12_000 else 5
    copies = 1 if is_brief or shape.rows > 12_000 else 6
    # A candidate is fitted in each fold and, if it earns a weight, on `train` and on all rows.
    fits = folds - 1 + 2.25 * (0.7 if copies == 1 else 1.1)
    each = work / fits - _encoding(shape)
    per_round = 1e-4 + 6e-6 * shape.features + shape.rows * _per_row_round(shape.features)
    per_round *= shape.outputs
    affordable = (0.6 * work / (fits + 1) - _encoding(shape)) / per_round
    boosters = 1 if is_brief else int(min(5, max(1, affordable // _ENOUGH_ROUNDS)))
    rounds = int(min(_MOST_ROUNDS, max(_FEWEST_ROUNDS, round(affordable / boosters, -1))))
    rounds = min(rounds, 150) if is_brief else rounds
    per_epoch = shape.rows * (3.5e-6 + 1.1e-8 * shape.width)
    epochs = int(
        min(100, max(12, 150_000 / shape.rows), (0.15 * each - _encoding(shape)) / per_epoch)
    )
    landmarks = int(min(500, shape.rows / 4, 0.12 * each / (shape.rows * 3e-7 * shape.outputs)))
    forest = 100 * (shape.rows * (shape.features + 10) * 4e-6 + _encoding(shape) < 0.08 * each)
    is_roomy = not is_brief and shape.rows >= 300
    per_prediction = (
        2e-5 + boosters * min(rounds, 1000) * shape.outputs * 5e-8 + 1e-6 * shape.features
    )
    return Sizes(
        cores=1 if is_brief or shape.rows < 150 else min(options.cores, 16),
        folds=folds,
        tuning_folds=0
        if is_brief
        else folds
        if shape.rows < 1500
        else 2
        if shape.rows < 12_000
        else 1,
        boosters=boosters,
        rounds=rounds,
        learning_rate=round(min(0.15, max(0.035, (10 if is_brief else 50) / rounds)), 3),
        is_additive=not is_brief
        and shape.rows * shape.width**2 * 2e-10 + _encoding(shape) < 0.1 * each,
        epochs=epochs if is_roomy and epochs >= 8 else 0,
        landmarks=landmarks
        if not is_brief and landmarks >= min(200, max(15, shape.rows // 4))
        else 0,
        forest=0 if is_brief else forest,
        copies=copies,
        resamples=60 if is_brief else 300 if shape.rows < 12_000 else 150,
        probe_rows=int(0.04 * options.time_budget / per_prediction),
        stability_rows=1000 if is_brief else 4000 // shape.outputs + 500,
        variants=2 if is_brief else 4,
    )


def _work(options: RunOptions) -> float:
    cores = 1 if options.time_budget < 20 else min(options.cores, 16)
    return _LEARNING_SHARE * options.time_budget * float(cores**0.85)


def _per_row_round(features: int) -> float:
    return 5e-8 + 3.5e-9 * features


def _encoding(shape: Shape) -> float:
    return 0.01 + shape.features * (8e-4 + 5e-7 * shape.rows) + 4e-5 * shape.rows * shape.texts
