"""Keeps a look-up's figures from being multiplied by the join in silence.

A customer's credit limit stands beside each of their orders. Its total over those rows is not the
total of the limits, though a product's price may well be meant once for each sale.
"""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.specs import Query, Spec, Statistic
from nbpilot_server.analyses.asking import one_of
from nbpilot_server.analyses.keys import lookups_of
from nbpilot_server.table import Table, file_name

_EACH_ROW = "once for each row"
_UNAFFECTED = ("distinct", "min", "max")
_MEASURED = ("target", "more_targets", "outcome", "more_outcomes", "value", "time", "event")


def require_leave(spec: Spec, table: Table) -> None:
    """Raises `Undecided` for a total that the user has not said should count the repeats."""
    if spec.kind != "query" or spec.with_repeats:
        return
    repeated = _repeated(table)
    for each in _statistics(spec):
        if each.aggregate == "sum" and (name := _repeated_in(each, repeated)):
            lookup, main = repeated[name], file_name(table.main)
            raise one_of(
                f"{name!r} is a column of {lookup}, and the join repeats each of its values for "
                f"every matching row of {main}, which would multiply its total. To count each "
                f"value once, run this on {lookup} alone, or sum {main} up first. Or should it "
                f"count {_EACH_ROW} of {main}?",
                {_EACH_ROW: {"with_repeats": True}},
            )


def caveats(spec: Spec, table: Table) -> list[str]:
    """In markdown, for each figure that weighs a look-up's rows by how often they are joined."""
    repeated = _repeated(table)
    if spec.kind == "query":
        weighed = (each for each in _statistics(spec) if each.aggregate not in _UNAFFECTED)
        names = [_repeated_in(each, repeated) for each in weighed]
    else:
        fields = (getattr(spec, field, None) for field in _MEASURED)
        names = [name for each in fields for name in (each if isinstance(each, list) else [each])]
    return [
        f"{markdown.code(name)} is a column of {markdown.code(repeated[name])}. Each of its values "
        f"counts once for every row of {markdown.code(file_name(table.main))} that it is joined "
        "to, and not at all if there is none."
        for name in dict.fromkeys(names)
        if name in repeated and name and table.columns[name].kind != "datetime"
    ]


def _repeated(table: Table) -> dict[str, str]:
    """The columns of `df` whose values a join has repeated, each with its file's name."""
    lookups = (lookup for lookup in lookups_of(table) if lookup.is_repeated)
    return {name: file_name(each.file) for each in lookups for name in each.added.values()}


def _statistics(spec: Query) -> Iterator[Statistic]:
    for measure in spec.measures:
        yield from filter(None, [measure, measure.per])


def _repeated_in(statistic: Statistic, repeated: dict[str, str]) -> str | None:
    """Quantity times price is a figure of each row, wherever the price comes from."""
    combine = statistic.combine
    factors = [statistic.weight, combine.column if combine and combine.op in "*/" else None]
    terms = [statistic.column, combine.column if combine else None]
    is_scaled = any(factors) and any(name and name not in repeated for name in factors + terms)
    return None if is_scaled else next((name for name in terms if name in repeated), None)
