"""Which models compete. They differ on purpose, since a blend gains only from disagreement."""

from typing import NamedTuple

from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal

_WIDTH = 100
_MANY_ROWS = 5000


class Member(NamedTuple):
    name: str
    steps: str
    """Of its pipeline, from the encoder to the learner."""
    log: bool
    """Whether it learns a skewed target's logarithm. Some do not, so that the blend can choose."""
    parts: dict[str, str]
    """The definitions that its steps refer to."""


def members(study: Study) -> list[Member]:
    return _boosters(study)[: study.sizes.boosters] + _smooth(study)


def _boosters(study: Study) -> list[Member]:
    """The most useful first. `times` is a share of the number of trees that the trial found."""
    stacked = "tamed, on_linear({})" if stacks(study) else f"{for_trees(study)}, {{}}"
    plain, means = f"{for_trees(study)}, {{}}", "encoder(categories=target_means), {}"
    means = means if orders_categories(study) else plain
    share, leaves = column_share(study), 16 if study.rows_in("train") < 40_000 else 40
    kinds: list[tuple[str, str, float, dict[str, object]]] = [
        ("boosted", stacked, 1.2, {"num_leaves": leaves, "colsample_bytree": share}),
        ("deep", plain, 1, {"num_leaves": 2 * leaves, "colsample_bytree": share}),
        ("cautious", means, 1.8, {"max_depth": 5, "colsample_bynode": 0.3, "reg_lambda": 10}),
    ]
    if study.rows_in("train") >= _MANY_ROWS:  # with fewer, they gain nothing on new rows
        kinds.insert(
            2, ("randomised", stacked, 1.4, {"extra_trees": True, "colsample_bytree": 0.7})
        )
    if study.metric in ("mae", "mape"):
        kinds.append(("median", plain, 2.4, {"objective": "l1", "num_leaves": 6}))
    if not study.facts.run.options.lightgbm:
        kinds = [
            ("boosted", stacked, 1, {"max_leaf_nodes": leaves}),
            ("shallow", plain, 1, {"max_leaf_nodes": 5}),
        ]
    found = []
    for rank, (kind, steps, times, settings) in enumerate(kinds):
        arguments = [f"{name}={literal(setting)}" for name, setting in settings.items()]
        scales = bool(study.sizes.tuning_folds) and times != 1
        call = f"boosted({', '.join([str(times)] * scales + arguments)})"
        name = "usual" if kind == "boosted" else kind
        inline = Member(f"{kind} trees", steps.format(call), rank < 2, {})
        is_short = len(f'    "{inline.name}": {_call(study, inline)},') <= _WIDTH
        found.append(
            inline if is_short else inline._replace(steps=steps.format(name), parts={name: call})
        )
    return found


def _smooth(study: Study) -> list[Member]:
    sizes, rows = study.sizes, study.rows_in("train")

    def linear(name: str, steps: str, strength: float, log: bool, **parts: str) -> Member:
        if study.is_regression:
            ridge = "RidgeCV(alphas=np.logspace(-3, 3, 13))"
            return Member(name, f"{steps}, ridge", log, {"ridge": ridge, **parts})
        return Member(name, f"{steps}, LogisticRegression(C={strength}, max_iter=200)", log, parts)

    bends = study.has_numeric and rows >= 60
    ranks = f"QuantileTransformer(n_quantiles={min(50, rows // 12)}, random_state=SEED)"
    splines = "make_union(squash, make_pipeline(ranks, SplineTransformer(n_knots=4, degree=2)))"
    curves = {"ranks": ranks, "splines": splines}
    bent = "encoder(make_pipeline(standard, splines))"
    gamma = f"{0.3 / len(study.features):.2g}"
    waves = f"RBFSampler(gamma={gamma}, n_components={sizes.waves}, random_state=SEED)"
    if not study.is_regression:  # or its line would be too long
        bent, curves = "curves", curves | {"curves": bent}
    inputs, parts = (bent, curves) if bends else ("tamed", {})
    wanted = [
        (linear("linear", "scaled", 1, False), True),
        (linear("additive curves", inputs, 0.3 if rows < 5000 else 1, True, **parts), sizes.bends),
        (linear("kernel", "tamed, waves", 3, True, waves=waves), sizes.waves),
    ]
    return [member for member, is_affordable in wanted if is_affordable]


def definitions(study: Study) -> Source:
    parts = {name: part for member in members(study) for name, part in member.parts.items()}
    return Source("\n".join(f"{name} = {part}" for name, part in parts.items()))


def listed(study: Study) -> dict[str, Source]:
    return {member.name: _call(study, member) for member in members(study)}


def _call(study: Study, member: Member) -> Source:
    maker = "candidate" if study.is_regression else "make_pipeline"
    return Source(f"{maker}({member.steps}{', log=True' * (member.log and study.is_skewed)})")


def for_trees(study: Study) -> str:
    """scikit-learn's boosting fails on a column that is empty in a fold."""
    return "encoder()" if study.facts.run.options.lightgbm else "tamed"


def stacks(study: Study) -> bool:
    """Inner folds need rows, and with many classes, some rows of each."""
    return study.rows_in("train") >= 60 and (study.outcome != "multiclass" or study.folds_are_full)


def orders_categories(study: Study) -> bool:
    """With many rows, the trees learn from cross-fitted means which fold a row was in."""
    has_use = study.sizes.boosters > 2 and 60 <= study.rows_in("train") < _MANY_ROWS
    return bool(study.typed["categories"]) and has_use


def column_share(study: Study) -> float:
    """With few columns, a tree that sees half of them misses most interactions."""
    return 0.5 if len(study.features) > 5 else 0.8 if len(study.features) > 2 else 1.0


def leaf(study: Study) -> int:
    return min(5, max(2, study.rows_in("train") // 60))
