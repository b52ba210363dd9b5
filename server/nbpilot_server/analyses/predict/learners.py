"""Which models compete. They differ on purpose, since a blend gains only from disagreement.

`benchmarks/portfolio.py` has the evidence for each, and for their order.
"""

from typing import NamedTuple

from nbpilot_server.analyses.predict.sizing import FEWEST_ROWS, MANY_ROWS
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal


class Member(NamedTuple):
    name: str
    steps: str
    """Of its pipeline, from the encoder to the learner."""
    log: bool
    """Whether it learns a skewed target's logarithm. Some do not, so that the blend can choose."""


class Booster(NamedTuple):
    times: float
    """Its trees, as a multiple of those that the trial found."""
    settings: dict[str, object]
    on_linear: bool = False
    log: bool = False


def candidates(study: Study) -> dict[str, Source]:
    maker = "candidate" if study.is_regression else "make_pipeline"
    return {
        name: Source(f"{maker}({steps}{', log=True' * (log and study.is_skewed)})")
        for name, steps, log in [*_trees(study), *_smooth(study)]
    }


def definitions(study: Study) -> Source:
    """Of the boosters that the candidates name."""
    lines = []
    for name, booster in _boosters(study).items():
        times = [str(booster.times)] * (study.sizes.tuning_folds > 0 and booster.times != 1)
        settings = [f"{key}={literal(setting)}" for key, setting in booster.settings.items()]
        lines.append(f"{name} = boosted({', '.join(times + settings)})")
    return Source("\n".join(lines))


def _boosters(study: Study) -> dict[str, Booster]:
    leaves = 16 if study.rows_in("train") < 40_000 else 40
    if not study.facts.run.options.lightgbm:
        both = [
            ("usual", Booster(1, {"max_leaf_nodes": leaves}, on_linear=True, log=True)),
            ("shallow", Booster(1, {"max_leaf_nodes": 5}, log=True)),
        ]
        return dict(both[: study.sizes.boosters])
    found = _portfolio(study, leaves)
    if study.metric in ("mae", "mape"):
        found.insert(1, ("median", Booster(2.4, {"objective": "l1", "num_leaves": 6})))
    return dict(found[: study.sizes.boosters])


def _portfolio(study: Study, leaves: int) -> list[tuple[str, Booster]]:
    """LightGBM's, the most useful first."""
    usual: dict[str, object] = {"num_leaves": leaves, "colsample_bytree": column_share(study)}
    if not study.sizes.tuning_folds:  # a short run has too few trees for random cuts
        return [("usual", Booster(1, usual, on_linear=True, log=True))]
    at_random: dict[str, object] = {"extra_trees": True, "num_leaves": leaves * 3 // 4}
    sloped = Booster(1.5, at_random | {"linear_tree": True, "linear_lambda": 10}, on_linear=True)
    if study.rows_in("train") >= MANY_ROWS:
        return [
            ("sloped", sloped),
            ("cautious", Booster(1.8, {"max_depth": 5, "colsample_bynode": 0.4, "reg_lambda": 10})),
            ("deep", Booster(1, usual | {"num_leaves": 2 * leaves}, log=True)),
        ]
    if study.is_regression:
        return [("sloped", sloped._replace(log=True)), ("usual", Booster(1.2, usual))]
    return [("randomised", Booster(2, at_random, on_linear=True)), ("usual", Booster(1.2, usual))]


def _trees(study: Study) -> list[Member]:
    found = []
    for name, booster in _boosters(study).items():
        steps = f"{for_trees(study)}, {name}"
        if booster.on_linear:
            steps = f"tamed, on_linear({name})" if stacks(study) else f"tamed, {name}"
        found.append(Member(f"{'boosted' if name == 'usual' else name} trees", steps, booster.log))
    return found


def _smooth(study: Study) -> list[Member]:
    sizes, inputs = study.sizes, "bent" if has_ramps(study) else "tamed"
    logistic = "logistic" if tunes_penalty(study) else _untuned_logistic(study)
    linear = "ridge" if study.is_regression else logistic
    wanted = [
        (Member("linear", f"scaled, {linear}", False), True),
        (Member("additive curves", f"{inputs}, {linear}", True), sizes.affords_curves),
        (
            Member("kernel", f"{inputs}, waves, LogisticRegression(C=5, max_iter=200)", False),
            sizes.waves,
        ),
        (Member("neural networks", "tamed, networks", True), sizes.networks),
    ]
    return [member for member, is_affordable in wanted if is_affordable]


def _untuned_logistic(study: Study) -> str:
    """With under ten rows for each column, the usual penalty leaves it sure and wrong."""
    freedom = (study.rows_in("train") / (10 * len(study.features))) ** 2
    return f"LogisticRegression({f'C={freedom:.1g}, ' * (freedom < 0.9)}max_iter=200)"


def for_trees(study: Study) -> str:
    """scikit-learn's boosting fails on a column that is empty in a fold."""
    return "encoder()" if study.facts.run.options.lightgbm else "tamed"


def stacks(study: Study) -> bool:
    """Inner folds need rows, and with many classes, some rows of each."""
    has_rows = study.rows_in("train") >= FEWEST_ROWS
    return has_rows and (study.outcome != "multiclass" or study.folds_are_full)


def has_ramps(study: Study) -> bool:
    has_rows = study.rows_in("train") >= FEWEST_ROWS
    return study.sizes.affords_curves and study.has_numeric and has_rows


def tunes_penalty(study: Study) -> bool:
    """Of logistic regression. Each inner fold needs two classes, which early periods may lack."""
    has_two = sum(rows >= 25 for rows in study.class_counts.values()) >= 2
    return study.sizes.affords_tuning and has_two and study.folding in ("random", "grouped")


def column_share(study: Study) -> float:
    """With few columns, a tree that sees half of them misses most interactions."""
    return 0.5 if len(study.features) > 5 else 0.8 if len(study.features) > 2 else 1.0


def leaf(study: Study) -> int:
    return min(5, max(2, study.rows_in("train") // 60))
