"""Which models compete. They differ on purpose, since a blend gains only from disagreement."""

from collections.abc import Mapping
from typing import NamedTuple

from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal


class Member(NamedTuple):
    name: str
    steps: Source
    log: bool

    @property
    def pipeline(self) -> Source:
        """As an entry of a dict, on a line of its own if it is long."""
        is_short = len(self.name + self.steps) < 88
        return Source(f"[{self.steps}]" if is_short else f"[\n        {self.steps},\n    ]")


def boosters(study: Study) -> list[Member]:
    """As many as the budget allows, the most useful first."""
    leaf = min(10, max(2, study.rows_in("train") // 60))
    # With few columns, a tree that sees half of them misses most interactions.
    share = 0.5 if len(study.features) > 5 else 0.8 if len(study.features) > 2 else 1.0
    leaves = 16 if study.rows_in("train") < 40_000 else 40
    small_leaves = {"min_child_samples": min(leaf, 5)}
    median = {"objective": "l1"} if study.metric in ("mae", "mape") else {}
    ordered = "ordered" if study.typed["categories"] else "for_trees"
    kinds: list[tuple[str, str, Mapping[str, object]]] = [
        ("", "with_score", {"num_leaves": leaves, "colsample_bytree": share, **small_leaves}),
        ("deep ", "for_trees", {"colsample_bytree": share, "min_child_samples": leaf}),
        (
            "cautious ",
            ordered,
            {"max_depth": 5, "colsample_bynode": 0.3, "reg_lambda": 10, **small_leaves},
        ),
        ("shallow ", "for_trees", {"num_leaves": 6, "colsample_bytree": 0.3, **median}),
        (
            "randomised ",
            "with_score",
            {"extra_trees": True, "colsample_bytree": 0.7, **small_leaves},
        ),
    ]
    if not study.facts.run.options.lightgbm:
        filled = _filled(study)
        kinds = [
            ("", f"with_score{filled}", {"max_leaf_nodes": leaves, "min_samples_leaf": leaf}),
            ("shallow ", f"for_trees{filled}", {"max_leaf_nodes": 5, "min_samples_leaf": leaf}),
        ]
    members = []
    for rank, (kind, encoder, settings) in enumerate(kinds[: study.sizes.boosters]):
        arguments = ", ".join(f"{name}={literal(setting)}" for name, setting in settings.items())
        # Two learn a skewed target's logarithm and the rest the target, so the blend can choose.
        log = study.is_skewed and rank < 2
        members.append(
            Member(f"{kind}boosted trees", Source(f"{encoder}, boosted({arguments})"), log)
        )
    return members


def others(study: Study) -> list[Member]:
    sizes, rows = study.sizes, study.rows_in("train")

    def linear(strength: float) -> str:
        return "ridge" if study.is_regression else f"LogisticRegression(C={strength}, max_iter=200)"

    forest = f"{study.estimator('ExtraTrees')}({sizes.forest}, **forest)"
    is_additive = sizes.is_additive and study.has_numeric
    wanted = [
        ("linear", f"scaled, {linear(1)}", False, True),
        ("linear on tamed inputs", f"tamed, {linear(0.1)}", True, is_additive),
        ("additive curves", f"bendable, {linear(0.3 if rows < 5000 else 1)}", True, is_additive),
        ("kernel", f"tamed, Relevance(), nearness, {linear(3)}", True, sizes.landmarks),
        ("neural network", f"bendable, Network(epochs={sizes.epochs})", True, sizes.epochs),
        ("extra trees", f"with_score{_filled(study)}, {forest}", False, sizes.forest),
    ]
    return [
        Member(name, Source(steps), log and study.is_skewed)
        for name, steps, log, is_affordable in wanted
        if is_affordable
    ]


def _filled(study: Study) -> str:
    """scikit-learn's boosting fails on a column that is empty in a fold, and its extra trees,
    before 1.6, on any gap."""
    return ", filled" if study.has_numeric else ""
