"""The short form of a prediction."""

from collections.abc import Iterator

from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.specs import Predict
from nbpilot_server import naming, roles
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.engines.foreign.short.form import beyond, cell, honour
from nbpilot_server.table import Table

_FEWEST_GROUPS = 10
_SCORERS = {
    "rmse": "neg_root_mean_squared_error",
    "mae": "neg_mean_absolute_error",
    "mape": "neg_mean_absolute_percentage_error",
    "log_loss": "neg_log_loss",
}
_OF_MANY_CLASSES = {"roc_auc": "_ovr", "f1": "_macro", "precision": "_macro", "recall": "_macro"}


def predict(facts: Facts[Predict]) -> Iterator[str]:
    spec, table = facts.spec, facts.table
    honour(spec, "target features exclude keep task metric split positive_class duplicates")
    if unmeasured := [goal for goal in facts.run.goals if METRICS[goal.metric].task != spec.task]:
        raise beyond(f"measure {unmeasured[0].text} on a {spec.task}")
    way, _, key = (spec.split or _usual_split(spec.target, table)).partition(":")
    is_binary, wanted = spec.positive_class is not None, [*spec.keep, *spec.features]
    left_out = [*spec.exclude, *_identifiers(table), *[key] * (way == "grouped")]
    yield cell(
        "split",
        way,
        spec.duplicates != "keep" and ("distinct" if spec.duplicates else "repeats"),
        is_binary and "binary",
        target=spec.target,
        positive=spec.positive_class,
        key=key,
        strata=Source("y" if spec.task == "classification" else "None"),
        folds=Source("StratifiedKFold" if spec.task == "classification" else "KFold"),
    )
    yield cell(
        "features",
        spec.task,
        "named" if spec.features else "others",
        features=spec.features,
        left_out=[n for n in dict.fromkeys([spec.target, *left_out]) if n not in wanted],
        wanted=wanted,
    )
    suffixes = {} if is_binary else _OF_MANY_CLASSES
    scorers = {
        metric.label: _SCORERS.get(name, name) + suffixes.get(name, "")
        for name, metric in METRICS.items()
        if metric.task == spec.task
    }
    yield cell("models", spec.task, scorers=scorers, metric=METRICS[str(spec.metric)].label)
    goals = {
        goal.text: Source(
            f"scores.loc[{literal(METRICS[goal.metric].label)}, best] "
            f"{goal.comparison} {literal(goal.threshold)}"
        )
        for goal in facts.run.goals
    }
    yield cell(
        "holdout",
        spec.task,
        goals and "goals",
        goals=goals,
        subject=f"whether {spec.target} is {spec.positive_class}" if is_binary else spec.target,
        split=f"{way} holdout" + f" (by {key})" * bool(key),
    )


def _identifiers(table: Table) -> list[str]:
    return [
        n for n, column in table.columns.items() if naming.identifier_evidence(column, table.rows)
    ]


def _usual_split(target: str, table: Table) -> str:
    """One entity's rows on both sides of a split would flatter the model."""
    key = roles.entity_key(table)
    is_usable = key and key != target and table.columns[key].distinct >= _FEWEST_GROUPS
    return f"grouped:{key}" if is_usable else "random"
