"""How a figure is named and written, once the types of its columns are known."""

import math
from collections.abc import Iterable

from nbpilot_protocols import units
from nbpilot_protocols.markdown import code
from nbpilot_protocols.specs import Measure
from nbpilot_server import roles
from nbpilot_server.analyses.presenting import is_money, places_apart
from nbpilot_server.analyses.query.describe import measure_words
from nbpilot_server.analyses.query.layout import Figure, Layout
from nbpilot_server.analyses.query.resolve import is_clock, is_yes_no

EXACT = ("sum", "min", "max")
"""The aggregates that are no estimate of anything."""


def figure_words(layout: Layout, measure: Measure) -> str:
    """As the reading has it, but a total of yeses is a count, and a gap between dates is days."""
    words = measure_words(measure, layout.spec)
    if measure.column is None:
        return words
    column, name = layout.loaded.columns[measure.column], code(measure.column)
    if column.kind == "datetime" and measure.combine:
        other = code(measure.combine.column)
        return words.replace(
            f"each row's {name} minus its {other}", f"the days from {other} to {name}"
        )
    if column.kind == "datetime":
        swaps = {"minimum": "earliest", "maximum": "latest"}
    elif _counts_yeses(layout, measure):
        yes = f"{name} is {code(True if column.kind == 'boolean' else roles.yes_value(column))}"
        words = words.replace(f"the total of {name}", f"the number of rows where {yes}", 1)
        return words.replace(f"the mean of {name}", f"the share of rows where {yes}", 1)
    else:
        return words
    for old, new in swaps.items():
        words = words.replace(f"the {old} of {name}", f"the {new} {name}", 1)
    return words


def is_proportion(layout: Layout, measure: Measure) -> bool:
    is_rate = measure.aggregate == "mean" and _counts_yeses(layout, measure) and not measure.per
    return is_rate or measure.show in ("share", "growth")


def unit_of(layout: Layout, measure: Measure) -> str:
    """That of its column, unless it is a count, a ratio or a product."""
    is_count = measure.aggregate in ("count", "distinct") or is_proportion(layout, measure)
    if not measure.column or measure.per or is_count:
        return ""
    unit = units.unit_of(layout.loaded.columns[measure.column])
    if combine := measure.combine:
        is_alike = unit == units.unit_of(layout.loaded.columns[combine.column])
        unit *= is_alike and combine.op in "+-"
    is_change = measure.show == "change" or combine or measure.aggregate == "std"
    return units.POINTS if unit == "%" and is_change else unit


def number_format(
    layout: Layout,
    figure: Figure,
    value: float | None,
    rivals: Iterable[float] = (),
    is_brief: bool = False,
) -> str:
    """A format with the digits that tell `value` from its `rivals`, and from any threshold.

    A total or an extreme is given in full. If `is_brief`, a large mean loses its decimals.
    """
    measure, number = figure.measure, value or 0
    sign = "+" * (measure.show in ("change", "growth"))
    rivals = [*rivals, *(each.value for each in measure.having)]
    if is_proportion(layout, measure):
        least = min(-math.floor(math.log10(abs(number))) - 1, 9) if 0 < abs(number) < 0.001 else 1
        return f"{sign}.{_apart(100 * number, [100 * x for x in (1, *rivals)], least)}%"
    is_exact = measure.aggregate in EXACT and not measure.per
    form = plain_format(number, unit_of(layout, measure), is_exact)
    if is_brief and not is_exact and 1000 <= abs(number) < 1e15:
        form = ",.0f"
    if "e" not in (shown := format(number, form)):
        least = len(shown.partition(".")[2])
        if any(_differ(number, x) and format(x, form) == shown for x in rivals):
            form = f",.{_apart(number, rivals, least)}f"
    is_year = measure.column and is_clock(measure.column, layout.loaded)
    return sign + form.removeprefix("," * bool(is_year))


def plain_format(value: float | None, unit: str = "", is_exact: bool = False) -> str:
    """About four digits, and large amounts to the cent. An exact figure keeps a few more."""
    size = abs(value or 0)
    if not 0.01 <= size < 1e15:
        return ",.4g"
    places = next((n for n in range(5) if not _differ(round(size, n), size)), None)
    if is_exact and places is not None and places > (0 if size < 100 else 2):
        return f",.{max(places, 2 * is_money(unit))}f"
    if size < (1 if is_money(unit) else 100):
        return ",.4g"
    return ",.0f" if round(size, 2) == round(size) else ",.2f"


def _differ(one: float, other: float) -> bool:
    return f"{one:.12g}" != f"{other:.12g}"


def _apart(number: float, rivals: Iterable[float], least: int) -> int:
    return max((places_apart([number, rival], least) for rival in rivals), default=least)


def _counts_yeses(layout: Layout, measure: Measure) -> bool:
    if measure.column is None or measure.combine or measure.aggregate not in ("sum", "mean"):
        return False
    return is_yes_no(layout.loaded.columns[measure.column])
