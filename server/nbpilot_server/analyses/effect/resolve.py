"""Checks an `effect` spec against the table, asks what it leaves open, and says it in words."""

from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Condition, Effect, Value
from nbpilot_server import naming, roles
from nbpilot_server.analyses import asking, conditions
from nbpilot_server.analyses.effect import periods
from nbpilot_server.analyses.inference import candidates, tallies
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable, Undecided
from nbpilot_server.table import Table, holds_numbers, labels

MOST_ARMS = 12
_MOST_OFFERED = 9
_MOST_OFFERED_LEVELS = 20
_AT_RANDOM = "Nothing: it was assigned at random"
_NOTHING = "Nothing"
_ARM_WORDS = frozenset(naming.stems("arm variant condition treatment treat trt"))


def resolve(spec: Effect, table: Table) -> Effect:
    spec = _named(spec, table)
    _require_a_row_for_each_case(spec, table)
    spec = _with_outcome(spec, table.columns[spec.outcome], table)
    spec = _with_treatment(spec, table.columns[spec.treatment], table)
    if spec.period:
        return spec.replace(after=periods.first_after(spec, table))
    if spec.adjust or spec.unadjusted or spec.randomised:
        return spec
    if set(table.columns) <= {spec.outcome, spec.treatment, spec.cluster}:
        return spec.replace(unadjusted=True)
    raise _what_to_adjust_for(spec, table)


def describe(spec: Effect) -> str:
    outcome, treatment = markdown.code(spec.outcome), markdown.code(spec.treatment)
    if spec.positive_class is not None:
        outcome = f"how often {outcome} is {markdown.code(spec.positive_class)}"
    if spec.control is not None:
        treatment += f" (against {markdown.code(spec.control)})"
    start = f" from {markdown.code(spec.after)} on" * (spec.after is not None)
    clauses = [
        f"the effect of {treatment} on {outcome}",
        spec.randomised and "with the treatment assigned at random",
        spec.period and f"by difference-in-differences over {markdown.code(spec.period)}{start}",
        spec.adjust and f"adjusted for {names(spec.adjust, 30)}",
        spec.unadjusted and "adjusted for nothing",
        spec.cluster and f"with errors clustered by {markdown.code(spec.cluster)}",
        spec.independent and "with the rows taken as independent",
    ]
    return ", ".join(str(clause) for clause in clauses if clause)


def _named(spec: Effect, table: Table) -> Effect:
    fields = ("outcome", "treatment", "period", "cluster")
    single = {f: table.column(name, f"`{f}`").name for f in fields if (name := getattr(spec, f))}
    spec = spec.replace(**single, categorical=table.names(spec.categorical, "`categorical`"))
    parts = list(single.values())
    if twice := next((name for name in parts if parts.count(name) > 1), None):
        both = [field for field in single if single[field] == twice]
        raise Unanswerable(f"{twice!r} cannot be both the {both[0]} and the {both[1]}.")
    adjust = table.names(spec.adjust, "`adjust`")
    for field in ("outcome", "treatment"):
        if single[field] in adjust:
            raise Unanswerable(f"{single[field]!r} is the {field}, so it cannot be held equal.")
    adjust = [name for name in adjust if name != spec.period]  # every period has its own level
    return spec.replace(adjust=adjust)


def _require_a_row_for_each_case(spec: Effect, table: Table) -> None:
    if name := tallies.frequency(table, spec.outcome, [spec.treatment, *spec.adjust]):
        raise Unanswerable(
            f"Each row seems to stand for as many cases as {name!r} says, and an effect needs a "
            "row for each case. Repeat the rows so, and drop that column."
        )


def _with_outcome(spec: Effect, column: ColumnProfile, table: Table) -> Effect:
    name = column.name
    if column.distinct < 2:
        raise Unanswerable(f"{name!r} never varies, so nothing can have an effect on it.")
    if column.kind == "datetime":
        raise Unanswerable(
            f"The outcome {name!r} holds dates, and must be an amount or a yes or no. For the "
            "time until something happens, use `survival`."
        )
    if spec.positive_class is not None:
        return spec.replace(positive_class=_spelt(spec.positive_class, column, table))
    values = _values(column)
    if holds_numbers(column) and name not in spec.categorical and not is_step(values, column):
        return spec
    if column.distinct > 2:
        raise Unanswerable(
            f"The outcome {name!r} holds {column.distinct:,} labels, and must be an amount or a "
            "yes or no. To study how often one of them occurs, give it as `positive_class`."
        )
    others = [value for value in values if value != roles.control_value(values)]
    return spec.replace(positive_class=others[-1])


def _with_treatment(spec: Effect, column: ColumnProfile, table: Table) -> Effect:
    name = column.name
    if column.distinct < 2:
        raise Unanswerable(f"{name!r} has only one group, so there is nothing to compare it with.")
    if column.kind == "datetime":
        raise Unanswerable(
            f"The treatment {name!r} holds dates. Name the column that says who was treated, "
            "and give the dates as the `period`."
        )
    if holds_numbers(column) and column.distinct > 2 and name not in spec.categorical:
        if spec.control is None and not _holds_codes(column):
            return spec
        spec = spec.replace(categorical=[*spec.categorical, name])
    if spec.control is not None:
        return spec.replace(control=_spelt(spec.control, column, table))
    if column.distinct > MOST_ARMS or any(each.column == name for each in spec.where):
        return spec  # the rows that are left will tell
    return spec.replace(control=control_among(_values(column)))


def control_among(values: list[Any]) -> Any:
    """The one that means "none", or else the first."""
    return values[0] if (control := roles.control_value(values)) is None else control


def is_step(values: list[Any], column: ColumnProfile) -> bool:
    """Whether it holds two numbers that are 1 apart, so that a mean of it is a rate."""
    return column.distinct == len(values) == 2 and values[1] - values[0] == 1


def _holds_codes(column: ColumnProfile) -> bool:
    """Such as an `arm` of 1, 2 and 3, but not a `treatment` of 0, 10 and 20."""
    words = naming.stems(column.name)
    is_named_so = naming.is_named_as_class(column.name) or _ARM_WORDS.issuperset(words)
    is_serial = (column.min, column.max) in ((0, column.distinct - 1), (1, column.distinct))
    return bool(is_named_so and is_serial and column.whole and column.distinct <= MOST_ARMS)


def _values(column: ColumnProfile) -> list[Any]:
    """A gap makes floats of whole numbers, and a code should not read as 2.0."""
    return sorted(int(value) if column.whole else value for value in labels(column))


def _spelt(value: Value, column: ColumnProfile, table: Table) -> Value:
    [condition] = conditions.resolve([Condition(column=column.name, value=value)], table)
    return condition.values[0]


def _what_to_adjust_for(spec: Effect, table: Table) -> Undecided:
    used = [spec.outcome, spec.treatment, spec.cluster or ""]
    used += [each.column for each in spec.where if each.op == "=="]
    used += candidates.units(table, used)
    offered = [
        c for name, c in table.columns.items() if name not in used and _may_confound(c, table)
    ]
    shown = [column.name for column in sorted(offered, key=lambda c: c.missing)[:_MOST_OFFERED]]
    options: dict[str, dict[str, Any]] = {", ".join(shown): {"adjust": shown}} if shown else {}
    options |= {name: {"adjust": [name]} for name in shown}
    options |= {_AT_RANDOM: {"randomised": True}, _NOTHING: {"unadjusted": True}}
    question = asking.one_of(
        f"What should be held equal, to find the effect of {spec.treatment!r} on "
        f"{spec.outcome!r}? Name the columns that bear on both, and were fixed before the "
        "treatment. Leave out any that it may have changed.",
        options,
    )

    def settle(answer: str) -> dict[str, Any] | None:
        listed = asking.columns_in(answer, table)
        return question.settle(answer) or ({"adjust": listed} if listed else None)

    return Undecided(str(question), question.options, settle)


def _may_confound(column: ColumnProfile, table: Table) -> bool:
    is_usable = column.kind == "number" or (
        column.kind in ("category", "boolean") and column.distinct <= _MOST_OFFERED_LEVELS
    )
    return is_usable and column.distinct > 1 and column.missing <= table.rows / 4
