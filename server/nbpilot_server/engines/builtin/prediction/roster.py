"""Which models compete. They differ on purpose, since a blend gains only from disagreement."""

from typing import NamedTuple

from nbpilot_server.engines.builtin.prediction.study import Study
from nbpilot_server.engines.builtin.render import Source


class Member(NamedTuple):
    name: str
    steps: Source
    log: bool


def boosters(study: Study) -> list[Member]:
    leaf = min(10, max(2, study.rows_in("train") // 60))
    few = f"min_child_samples={min(leaf, 5)}"
    # With few columns, a tree that sees half of them misses most interactions.
    share = 0.5 if len(study.features) > 5 else 0.8 if len(study.features) > 2 else 1.0
    loss = ', objective="l1"' if study.metric in ("mae", "mape") else ""
    settings = [
        ("boosted trees", "with_score", f"num_leaves=16, colsample_bytree={share}, {few}", True),
        (
            "deep boosted trees",
            "for_trees",
            f"colsample_bytree={share}, min_child_samples={leaf}",
            True,
        ),
        (
            "randomised boosted trees",
            "with_score",
            f"extra_trees=True, colsample_bytree=0.7, {few}",
            False,
        ),
        ("shallow boosted trees", "for_trees", f"num_leaves=6, colsample_bytree=0.3{loss}", False),
    ]
    return [
        Member(name, Source(f"{encoder}, boosted({arguments})"), log and study.is_skewed)
        for name, encoder, arguments, log in settings[: study.sizes.boosters]
    ]


def others(study: Study) -> list[Member]:
    sizes, rows = study.sizes, study.rows_in("train")

    def linear(strength: float) -> str:
        return "ridge" if study.is_regression else f"LogisticRegression(C={strength}, max_iter=200)"

    kind = "Regressor" if study.is_regression else "Classifier"
    forest = (
        f"ExtraTrees{kind}({sizes.forest}, max_features=0.4, min_samples_leaf=2, random_state=SEED)"
    )
    is_additive = sizes.is_additive and study.has_numeric
    wanted = [
        ("linear", f"scaled, {linear(1)}", False, True),
        ("linear on tamed inputs", f"tamed, {linear(0.1)}", True, is_additive),
        ("additive curves", f"bendable, {linear(0.3 if rows < 5000 else 1)}", True, is_additive),
        ("kernel", f"tamed, Relevance(), nearness, {linear(3)}", True, sizes.landmarks),
        ("neural network", f"bendable, Network(epochs={sizes.epochs})", True, sizes.epochs),
        ("extra trees", f"with_score, {forest}", False, sizes.forest),
    ]
    return [
        Member(name, Source(steps), log and study.is_skewed)
        for name, steps, log, is_affordable in wanted
        if is_affordable
    ]
