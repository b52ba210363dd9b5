"""Checks a regression against the table, chooses its family, and says it in words."""

from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Condition, Regress, Value
from nbpilot_server import naming, roles
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.regress import cases
from nbpilot_server.analyses.wording import listing, names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, holds_numbers, labels

_COUNT_WORDS = frozenset(naming.stems("count n num number"))
_SMALL_MEAN = 20
_MOST_CODES = 4
FAMILIES = {"linear": "linear", "logistic": "logistic", "poisson": "Poisson"}


def resolve(spec: Regress, table: Table) -> Regress:
    spec = _spelt(spec, table)
    outcome = table.columns[spec.outcome]
    if spec.outcome in (*spec.terms, spec.exposure, spec.frequency, spec.cluster):
        raise Unanswerable(f"{spec.outcome!r} is the outcome, so it can have no other part.")
    if spec.cluster and spec.errors == "classical":
        raise Unanswerable("Classical errors cannot be clustered: drop `errors` or `cluster`.")
    if outcome.distinct < 2:
        raise no_variation(spec, labels(outcome))
    if outcome.kind == "datetime":
        raise Unanswerable(
            f"{spec.outcome!r} holds dates, and a regression explains a number or a yes or no. "
            "For the time until something happens, use `survival`."
        )
    values = _values(spec, outcome)
    spec = spec.replace(family=spec.family or _family(spec, outcome, values))
    spec = spec.replace(positive_class=_positive_class(spec, table, values))
    _check_counts(spec, table)
    _check_terms(spec, table)
    levels = {name: _spelt_value(name, level, table) for name, level in spec.reference.items()}
    return spec.replace(reference=levels, frequency=cases.frequency(spec, table))


def describe(spec: Regress) -> str:
    def term(name: str) -> str:
        said = "the log of " * (name in spec.logs) + markdown.code(name)
        if name in spec.reference:
            return f"{said} (against {markdown.code(spec.reference[name])})"
        return said + " (as a category)" * (name in spec.categorical)

    outcome = term(spec.outcome)
    if spec.positive_class is not None:
        outcome = f"whether {outcome} is {markdown.code(spec.positive_class)}"
    outcome += f" per unit of {markdown.code(spec.exposure)}" if spec.exposure else ""
    products = [
        f"the square of {'the log of ' * (a in spec.logs)}{markdown.code(a)}"
        if a == b
        else f"the interaction of {markdown.code(a)} with {markdown.code(b)}"
        for a, b in spec.interactions
    ]
    kind = f"{FAMILIES[spec.family]} regression" if spec.family else "regression"
    said = f"a {kind} of {outcome} on {listing([*map(term, spec.terms), *products], 40)}"
    if spec.frequency:
        said += f", where a row stands for {markdown.code(spec.frequency)} cases"
    if spec.cluster:
        return f"{said}, with errors clustered by {markdown.code(spec.cluster)}"
    said += f", with {spec.errors} errors" if spec.errors else ""
    return said + ", taking the rows as independent" * spec.independent


def no_variation(spec: Regress, values: list[Any]) -> Unanswerable:
    if not values:
        return Unanswerable(f"{spec.outcome!r} has no values, so there is nothing to explain.")
    has_no_events = spec.family != "linear" and roles.truth(values[0]) is False
    return Unanswerable(
        f"{spec.outcome!r} is constant: it is {values[0]!r} in every row that can be used. "
        f"There {'are no events' if has_no_events else 'is nothing'} to explain."
    )


def _spelt(spec: Regress, table: Table) -> Regress:
    """With the table's own names. What an interaction multiplies is a term too."""
    pairs = [[table.column(n, "`interactions`").name for n in pair] for pair in spec.interactions]
    unique = {frozenset(pair): pair for pair in pairs}
    terms = [*table.names(spec.terms, "`terms`"), *(name for pair in pairs for name in pair)]
    return spec.replace(
        outcome=table.column(spec.outcome, "`outcome`").name,
        terms=list(dict.fromkeys(terms)),
        interactions=list(unique.values()),
        categorical=table.names(spec.categorical, "`categorical`"),
        logs=table.names(spec.logs, "`logs`"),
        reference={table.column(n, "`reference`").name: v for n, v in spec.reference.items()},
        exposure=spec.exposure and table.column(spec.exposure, "`exposure`").name,
        frequency=spec.frequency and table.column(spec.frequency, "`frequency`").name,
        cluster=spec.cluster and table.column(spec.cluster, "`cluster`").name,
    )


def _spelt_value(name: str, value: Value, table: Table) -> Value:
    [found] = conditions.resolve([Condition(column=name, value=value)], table)[0].values
    return int(found) if isinstance(found, float) and table.columns[name].whole else found


def _values(spec: Regress, outcome: ColumnProfile) -> list[Any] | None:
    """Those of the outcome that `where` lets through, if the profile lists them all."""
    if len(values := labels(outcome)) < outcome.distinct:
        return None
    for each in spec.where:
        if each.column == outcome.name and each.op in ("==", "in", "!=", "not_in"):
            values = [v for v in values if (v in each.values) == (each.op in ("==", "in"))]
    return sorted(values, key=lambda value: value.casefold() if isinstance(value, str) else value)


def _family(spec: Regress, outcome: ColumnProfile, values: list[Any] | None) -> str:
    if spec.exposure:
        return "poisson"
    if spec.outcome in spec.logs:
        return "linear"
    if spec.positive_class is not None or not holds_numbers(outcome) or len(values or []) == 2:
        return "logistic"
    return "poisson" if _looks_like_counts(outcome) else "linear"


def _looks_like_counts(column: ColumnProfile) -> bool:
    """Whole numbers that are named so, or that are small and crowd towards zero."""
    if not column.whole or float(column.min or 0) < 0:
        return False
    if _COUNT_WORDS.intersection(naming.stems(column.name)):
        return True
    counts = column.counts or []
    mean = sum(value * n for value, n in counts) / max(1, sum(n for _, n in counts))
    is_varied = column.min == 0 and column.distinct > _MOST_CODES
    return is_varied and mean <= min(_SMALL_MEAN, float(column.max or 0) / 3)


def _positive_class(spec: Regress, table: Table, values: list[Any] | None) -> Value | None:
    """The one that means yes, or else the later of two, as in R."""
    outcome = table.columns[spec.outcome]
    if spec.positive_class is not None:
        return _spelt_value(spec.outcome, spec.positive_class, table)
    if spec.family != "logistic" and holds_numbers(outcome):
        return None
    if values is not None and len(values) < 2:
        raise no_variation(spec, values)
    if values is None or len(values) > 2:
        needs = "two values" if spec.family == "logistic" else "numbers"
        instead = "Use the `linear` family, or name" if holds_numbers(outcome) else "Name"
        raise Unanswerable(
            f"A {FAMILIES[spec.family or 'linear']} regression needs an outcome of {needs}, and "
            f"{spec.outcome!r} has {outcome.distinct:,} "
            f"{'different numbers' if holds_numbers(outcome) else 'labels'}. {instead} one of them "
            "as `positive_class`, to set it against the rest."
        )
    chosen = values[0] if roles.control_value(values) == values[1] else values[1]
    return _spelt_value(spec.outcome, chosen, table)


def _check_counts(spec: Regress, table: Table) -> None:
    if spec.exposure and spec.family != "poisson":
        raise Unanswerable("`exposure` is for counts: use the `poisson` family, or make it a term.")
    if spec.exposure and not holds_numbers(table.columns[spec.exposure]):
        raise Unanswerable(f"`exposure` needs numbers, which {spec.exposure!r} does not hold.")
    if spec.outcome in spec.logs and (spec.family != "linear" or spec.positive_class is not None):
        raise Unanswerable("Only a linear regression of a number takes the log of its outcome.")
    is_number = spec.positive_class is None
    if spec.family == "poisson" and is_number and not table.columns[spec.outcome].whole:
        raise Unanswerable(
            f"A Poisson regression needs counts, and {spec.outcome!r} holds fractions. For a rate, "
            "give the count as the outcome and its base as `exposure`; or use the `linear` family."
        )


def _check_terms(spec: Regress, table: Table) -> None:
    categories = [*spec.categorical, *spec.reference]
    logged = [name for name in spec.logs if name != spec.outcome]
    if strays := [name for name in [*categories, *logged] if name not in spec.terms]:
        raise Unanswerable(f"{names(strays)} is given a form, but is not among the `terms`.")
    if dates := [name for name in categories if table.columns[name].kind == "datetime"]:
        raise Unanswerable(f"{dates[0]!r} holds dates, which count as days and not as a category.")
    squared = [a for a, b in spec.interactions if a == b]
    for name in [*spec.logs, *squared]:
        if name in categories or not holds_numbers(table.columns[name]):
            form = "log" if name in spec.logs else "square"
            raise Unanswerable(f"{name!r} does not hold amounts, so it has no {form}.")
