"""Checks a comparison against the table, fills in what it leaves open, and says it in words."""

from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Compare, Condition
from nbpilot_server import roles
from nbpilot_server.analyses.compare import labels
from nbpilot_server.analyses.compare.outcomes import outcomes_of
from nbpilot_server.analyses.inference import tallies
from nbpilot_server.analyses.inference.sample import MOST_LEVELS
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, holds_numbers

_FIELDS = ("outcome", "against", "group", "trials", "frequency", "baseline", "pair", "cluster")
_MOST_OUTCOMES = 20
_MOST_CASES = 5_000_000
_SURE_TO_REMAIN = 10


def resolve(spec: Compare, table: Table) -> Compare:
    spec = _with_columns(spec, table)
    first, *others = outcomes = outcomes_of(spec, table)
    for each in outcomes:
        if each.scale == "labels" and others:
            raise Unanswerable(f"{each.name!r} holds unordered labels: compare it on its own.")
        if each.scale in ("ordered", "labels") and spec.baseline:
            raise Unanswerable(
                f"Only amounts and rates can be adjusted, and {each.name!r} is neither."
            )
    spec = spec.replace(positive_class=first.positive, order=list(first.order))
    spec = spec.replace(frequency=spec.frequency or _frequency(spec, table))
    _check_numbers(spec, table)
    if first.scale == "ordered" and not others:
        spec = _without_non_answers(spec, table)
    return _with_control(spec, table.columns[spec.group]) if spec.group else spec


def describe(spec: Compare) -> str:
    code = markdown.code
    said = f"a comparison of {names([spec.outcome, *spec.more_outcomes], _MOST_OUTCOMES)}"
    if spec.trials:
        said += f" out of {code(spec.trials)}"
    elif spec.positive_class is not None and not roles.truth(spec.positive_class):
        said += f" (the share that is {code(spec.positive_class)})"
    elif spec.order:
        said += f" (in the order {', '.join(map(code, spec.order))})"
    said += f" between the groups of {code(spec.group)}" if spec.group else ""
    clauses = {
        " with {} in the same row": spec.against,
        ", against {}": spec.control,
        ", paired by {}": spec.pair,
        ", adjusted for {}": spec.baseline,
        ", with errors clustered by {}": spec.cluster,
        ", where a row stands for {} cases": spec.frequency,
    }
    said += "".join(words.format(code(each)) for words, each in clauses.items() if each is not None)
    said += ", taking the rows as independent" * spec.independent
    return said + ", in a randomised experiment" * spec.randomised


def _with_columns(spec: Compare, table: Table) -> Compare:
    found: dict[str, Any] = {
        field: table.column(name, f"`{field}`").name
        for field in _FIELDS
        if (name := getattr(spec, field)) is not None
    }
    more = [n for n in table.names(spec.more_outcomes, "`more_outcomes`") if n != found["outcome"]]
    if len(more) >= _MOST_OUTCOMES:
        raise Unanswerable(f"At most {_MOST_OUTCOMES} outcomes can be compared together.")
    if "pair" in found and found["pair"] == found.get("cluster"):
        found["cluster"] = None
    roles_of: dict[str, str] = {}
    for field, name in [*found.items(), *(("more_outcomes", name) for name in more)]:
        if roles_of.setdefault(name, field) != field:
            raise Unanswerable(f"{name!r} cannot be both `{roles_of[name]}` and `{field}`.")
    return spec.replace(**found, more_outcomes=more)


def _frequency(spec: Compare, table: Table) -> str | None:
    if spec.pair or spec.cluster or spec.trials:
        return None
    used = [spec.group, spec.against, spec.baseline, *spec.more_outcomes]
    return tallies.frequency(table, spec.outcome, used)


def _check_numbers(spec: Compare, table: Table) -> None:
    successes = [spec.outcome, *spec.more_outcomes] if spec.trials else []
    for name in filter(None, [spec.trials, spec.frequency, *successes]):
        if not tallies.holds_counts(table.columns[name]):
            raise Unanswerable(f"{name!r} must hold counts: whole numbers, none below zero.")
    if spec.frequency and (table.columns[spec.frequency].sum or 0) > _MOST_CASES:
        raise Unanswerable(
            f"{spec.frequency!r} adds up to more than {_MOST_CASES:,} cases. Give the successes as "
            "the `outcome` and the attempts as `trials`, which have no such limit."
        )
    if spec.baseline:
        column = table.columns[spec.baseline]
        if not holds_numbers(column) and column.kind != "boolean":
            raise Unanswerable(
                f"`baseline` needs numbers, which {column.name!r} does not hold. To adjust for a "
                "category, ask for the effect of the group instead."
            )


def _without_non_answers(spec: Compare, table: Table) -> Compare:
    """ "Don't know" has no place in an order."""
    where = list(spec.where)
    for name in filter(None, [spec.outcome, spec.against]):
        column = table.columns[name]
        strays = [n for n in labels.remaining(column, where) if labels.find(n, spec.order) is None]
        where += [Condition(column=name, op="not_in", value=strays)] if strays else []
    return spec.replace(where=where)


def _with_control(spec: Compare, column: ColumnProfile) -> Compare:
    """Where the rows decide which groups there are, the choice is left to the steps."""
    known = labels.remaining(column, spec.where)
    if not spec.where:
        require_groups(column.name, column.distinct if len(known) > 1 else len(known))
    if column.distinct > len(column.counts or []) or column.kind == "datetime":
        return spec
    for wanted in [*([] if spec.control is None else [spec.control]), *spec.allocation]:
        if labels.find(wanted, labels.remaining(column)) is None:
            raise Unanswerable(
                f"No row has {wanted!r} in {column.name!r}. It holds "
                f"{', '.join(map(repr, known[:12]))}."
            )
    if spec.control is not None:
        return spec.replace(control=labels.find(spec.control, labels.remaining(column)))
    control = labels.usual_control(known) if known else None
    is_sure = not spec.where and dict(column.counts or []).get(control, 0) >= _SURE_TO_REMAIN
    if len(known) == 2 or (is_sure and roles.control_value(known) is not None):
        return spec.replace(
            control=int(control) if control is not None and column.whole else control
        )
    return spec


def require_groups(name: str, count: int) -> None:
    if count < 2:
        raise Unanswerable(
            f"{name!r} has {'only one group' if count else 'no group'} in the rows that can be "
            "used, and a comparison needs two."
        )
    if count > MOST_LEVELS:
        raise Unanswerable(
            f"{name!r} has {count:,} values, and at most {MOST_LEVELS} groups can be compared. "
            "If it is an amount, regress the outcome on it instead."
        )
