"""A `Predict` spec: checked against the table, put in words, and changed by a picked candidate."""

import operator
from typing import Any, Literal

from nbpilot_protocols import markdown
from nbpilot_protocols.goals import METRICS, metrics_named
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Condition, Predict, Value
from nbpilot_server import naming, roles
from nbpilot_server.analyses.predict import stakes
from nbpilot_server.analyses.predict.history import wording as history
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, file_name, holds_numbers

Kind = Literal["regression", "classification"]

MOST_CLASSES = 100

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_HANDLING = {
    "keep": "keeping repeated rows",
    "drop": "dropping repeated rows",
}
_GAPS = {"flag": "flagging gaps", "fill": "filling gaps", "drop": "dropping mostly empty columns"}


def resolve(spec: Predict, table: Table) -> Predict:
    """Fills in the task, the metric and the positive class. The data decides the rest later."""
    whole = table.column(spec.target, "The target")
    target, metric = _remaining(whole, spec.where), spec.metric and _metric(spec.metric)
    task = _task(target, spec.task, metric, table.rows)
    if metric and METRICS[metric].task != task:
        raise Unanswerable(
            f"--metric {spec.metric} does not suit {target.name!r}, which calls for {task}."
        )
    stakes.check(spec.replace(task=task), target)
    usual = "rmse" if task == "regression" else "roc_auc" if target.distinct == 2 else "log_loss"
    return spec.replace(
        target=target.name,
        features=_inputs(spec.features, "`features`", target.name, table),
        keep=_inputs(spec.keep, "`keep`", target.name, table),
        exclude=[name for name in table.names(spec.exclude, "--exclude") if name != target.name],
        task=task,
        metric=metric or usual,
        split=spec.split and _split(spec.split, target.name, table),
        positive_class=_positive_class(target, task, spec.positive_class),
    )


def describe(spec: Predict) -> str:
    kind, _, column = (spec.split or "").partition(":")
    positive = spec.positive_class
    details = [
        spec.features and f"from {names(spec.features, len(spec.features))} alone",
        spec.exclude and f"without {names(spec.exclude, len(spec.exclude))}",
        spec.keep and f"keeping {names(spec.keep, len(spec.keep))}",
        positive is not None
        and not spec.within_days
        and f"with {markdown.code(positive)} as the positive class",
        spec.metric and f"judged by {METRICS[spec.metric].label}",
        kind and f"on a {kind} split" + (f" by {markdown.code(column)}" if column else ""),
        spec.duplicates and _HANDLING[spec.duplicates],
        spec.missing and _GAPS[spec.missing],
        stakes.describe(spec),
    ]
    lead = f"predict {markdown.code(spec.target)}" + (f" ({spec.task})" if spec.task else "")
    lead = f"predict {history.describe(spec)}" if spec.entity else lead
    return ", ".join([lead, *map(str, filter(None, details))])


def pick(spec: Predict, candidate: str, table: Table) -> Predict:
    """An id that does not fit this spec or this table changes nothing."""

    def less(listed: list[str], name: str) -> list[str]:
        return [each for each in listed if each != name]

    subject, _, choice = candidate.partition(":")
    way, _, column = choice.partition(":")
    is_input = column in table.columns and column != spec.target
    match subject:
        case "target" if choice in table.columns and choice != spec.target:
            is_split_by_it = (spec.split or "").partition(":")[2] == choice
            return spec.replace(
                **dict.fromkeys(["task", "metric", "positive_class", *stakes.NONE]),
                target=choice,
                features=less(spec.features, choice),
                keep=less(spec.keep, choice),
                split=None if is_split_by_it else spec.split,
            )
        case "split" if choice == "random" or (way in ("grouped", "temporal") and is_input):
            return spec.replace(split=choice)
        case "leak" if way == "keep" and is_input:
            return spec.replace(keep=[*spec.keep, column], exclude=less(spec.exclude, column))
        case "leak" if way == "drop" and is_input:
            return spec.replace(exclude=[*spec.exclude, column])
        case "missing" if choice in _GAPS:
            return spec.replace(missing=choice)
        case "metric" if choice in METRICS and METRICS[choice].task == spec.task:
            return spec.replace(metric=choice)
    return spec


def usual_positive(labels: list[Any]) -> Any:
    """Of two classes, commonest first: the one that means yes, else the rarer."""
    return next((label for label in labels if roles.truth(label)), labels[-1])


def _remaining(target: ColumnProfile, where: list[Condition]) -> ColumnProfile:
    """With only the values that the conditions on the target itself let through."""
    own = [each for each in where if each.column == target.name and each.values]
    if not own or target.kind == "datetime":
        return target
    known = dict(target.counts or [])
    if len(known) < target.distinct:
        listed = next((each.values for each in own if each.op in ("==", "in")), None)
        if listed is None:
            return target
        known = {label: known.get(label, 0) for label in listed}
    left = {label: rows for label, rows in known.items() if all(_passes(label, c) for c in own)}
    return target.replace(counts=sorted(left.items(), key=lambda c: -c[1]), distinct=len(left))


def _passes(label: Any, condition: Condition) -> bool:
    values = condition.values
    match condition.op:
        case "==" | "in" | "!=" | "not_in":
            return (label in values) == (condition.op in ("==", "in"))
        case "contains":
            return str(values[0]).casefold() in str(label).casefold()
        case "between":
            return bool(values[0] <= label <= values[1])
    return bool(_ORDERS[condition.op](label, values[0]))


def _metric(spelt: str) -> str:
    if named := [spelt] if spelt in METRICS else metrics_named(spelt):
        return named[0]
    raise Unanswerable(f"--metric {spelt!r} is not one of {', '.join(METRICS)}.")


def _task(target: ColumnProfile, asked: Kind | None, metric: str | None, rows: int) -> Kind:
    name, distinct = target.name, target.distinct
    if distinct < 2:
        held = "only one value" if distinct else "no values"
        raise Unanswerable(f"{name!r} holds {held}, so there is nothing to predict.")
    if target.kind == "datetime":
        raise Unanswerable(
            f"{name!r} holds dates. The built-in engine predicts numbers and classes: "
            "add a column with the duration to predict, or use --engine claude."
        )
    if asked == "regression" and not holds_numbers(target):
        raise Unanswerable(f"Regression needs numbers, which {name!r} does not hold.")
    could_be_classes = distinct <= min(MOST_CLASSES, max(2, (rows - target.missing) // 2))
    if asked == "classification" or not holds_numbers(target):
        if could_be_classes:
            return "classification"
        raise Unanswerable(
            f"{name!r} has {distinct:,} different values in {rows:,} rows, too many to learn as "
            "classes. Choose another --target, group its values, or use --engine claude."
        )
    if asked or not could_be_classes:
        return "regression"
    if metric:
        return METRICS[metric].task
    is_code = target.kind == "category" or naming.is_named_as_class(name) or distinct == 3
    return "classification" if distinct == 2 or (target.whole and is_code) else "regression"


def _inputs(listed: list[str], field: str, target: str, table: Table) -> list[str]:
    found = table.names(listed, field)
    if target in found:
        raise Unanswerable(f"{field} names the target, {target!r}, which cannot predict itself.")
    for name in found:
        if (test := table.test) and table.main.column(name) and not test.column(name):
            raise Unanswerable(f"{field} names {name!r}, which {file_name(test)} lacks.")
    return found


def _split(split: str, target: str, table: Table) -> str:
    kind, _, name = split.partition(":")
    if not name:
        return kind
    if (column := table.column(name, "--split")).name == target:
        raise Unanswerable("--split cannot use the target: choose another column.")
    if column.distinct < 2:
        raise Unanswerable(f"--split cannot use {column.name!r}, whose values are all the same.")
    return f"{kind}:{column.name}"


def _positive_class(target: ColumnProfile, task: Kind, asked: Value | None) -> Value | None:
    def spelling(label: object) -> str:
        return str(label).casefold().removesuffix(".0")

    labels: list[Value] = [label for label, _ in target.counts or []]
    is_binary = task == "classification" and target.distinct == len(labels) == 2
    if asked is None:
        return usual_positive(labels) if is_binary else None
    if task == "regression":
        raise Unanswerable(f"--positive-class needs classes, but {target.name!r} is an amount.")
    chosen = [label for label in labels if label == asked]
    chosen += [label for label in labels if spelling(label) == spelling(asked)]
    chosen += [label for label in labels if roles.truth(label) == roles.truth(asked) is not None]
    if not is_binary or not chosen:
        raise Unanswerable(
            f"--positive-class {asked!r} must be one of two classes, but {target.name!r} "
            f"holds {', '.join(map(repr, labels[:10]))}{', among others' * (len(labels) > 10)}."
        )
    return chosen[0]
