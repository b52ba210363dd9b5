"""Labels that a statistics file stores as numbers, used as those numbers where a spec needs them.

Such a column holds its labels in `df`. A spec lists in `use_codes` those that it takes as amounts.
For its section, `Table.with_codes` describes them as numbers, and `Selection` converts them.
"""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches

from nbpilot_protocols import markdown
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Condition, Effect, Query, Regress, Spec, Statistic, Value
from nbpilot_server import roles
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, labels

_MOST_IN_ORDER = 12
_ORDERING = ("<", "<=", ">", ">=", "between")


def settled(spec: Spec, table: Table) -> Spec:
    """With the columns that it cannot use as labels in `use_codes`."""
    asked = table.names(spec.use_codes, "`use_codes`")
    if bare := [name for name in asked if not table.columns[name].codes]:
        raise Unanswerable(f"`use_codes` names {bare[0]!r}, whose labels stand for no numbers.")
    coded = {name.casefold(): each for name, each in table.columns.items() if each.codes}
    needed = [
        column.name
        for name, takes_yes_and_no in _amounts(spec)
        if (column := coded.get(name.strip().casefold()))
        and not (takes_yes_and_no and roles.yes_value(column) is not None)
    ]
    if isinstance(spec, Regress | Effect) and spec.positive_class is None:
        outcome = coded.get(spec.outcome.strip().casefold())
        needed += [outcome.name] if outcome and len(outcome.codes) > 2 else []
    names = list(dict.fromkeys([*asked, *needed]))
    # A saved model would get labels in new rows, and a sampled table is read again in chunks.
    if names and (spec.kind in ("predict", "segment") or table.main.sample):
        raise Unanswerable(
            f"Here the labels of {names[0]!r} cannot be used as numbers. Name the labels, "
            f"or read the file with --column-kind {names[0]}=number."
        )
    return spec.replace(use_codes=names)


def of_label(label: str, column: ColumnProfile) -> Value:
    for known, code in column.codes.items():
        if known.casefold() == label.strip().casefold():
            return code
    near = get_close_matches(label, column.codes) or list(column.codes)[:8]
    raise Unanswerable(
        f"{column.name!r} is used as numbers, and {label!r} stands for none. "
        f"These do: {', '.join(map(repr, near))}."
    )


def in_order(column: ColumnProfile) -> list[str]:
    """All the labels of a short scale, as the file orders them; or none."""
    known = labels(column)
    is_scale = column.dtype == "str" and 2 < len(column.codes) <= _MOST_IN_ORDER
    if not is_scale or len(known) < column.distinct:
        return []
    return [label for label in column.codes if label in known] + sorted(
        label for label in known if label not in column.codes
    )


def meaning(column: ColumnProfile) -> str:
    """In markdown."""
    points = [f"{code:g} = {markdown.text(label)}" for label, code in column.codes.items()]
    if len(points) > _MOST_IN_ORDER:
        points[_MOST_IN_ORDER - 1 : -1] = ["…"]
    return (
        f"{markdown.code(column.name)} is used as the numbers that the file stores "
        f"({', '.join(points)}), which means something only if they form a scale. "
        "Any other answer counts as missing."
    )


def _amounts(spec: Spec) -> Iterator[tuple[str, bool]]:
    """Each column that must hold numbers, and whether yes and no would do."""
    yield from _tested(spec.where)
    measures = spec.measures if isinstance(spec, Query) else []
    statistics: list[Statistic] = [*measures, *(each.per for each in measures if each.per)]
    for each in statistics:
        yield from _tested(each.where)
        if each.column and each.aggregate not in ("count", "distinct"):
            yield each.column, True
        if each.combine:
            yield each.combine.column, True


def _tested(conditions: Sequence[Condition]) -> Iterator[tuple[str, bool]]:
    for each in conditions:
        if each.op in _ORDERING or any(type(value) in (int, float) for value in each.values):
            yield each.column, False
