"""How a figure is named and written, once the types of its columns are known."""

import math

from nbpilot_protocols.markdown import code
from nbpilot_protocols.specs import Measure
from nbpilot_server import roles
from nbpilot_server.analyses.query.describe import measure_words
from nbpilot_server.analyses.query.layout import Figure, Layout
from nbpilot_server.analyses.query.resolve import is_clock, is_yes_no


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


def number_format(layout: Layout, figure: Figure, value: float | None, cents: int = 2) -> str:
    """A format that shows `value` to about four digits, and large amounts to `cents` decimals."""
    measure, size = figure.measure, abs(value or 0)
    sign = "+" * (measure.show in ("change", "growth"))
    if is_proportion(layout, measure):
        decimals = -math.floor(math.log10(size)) - 1 if 0 < size < 0.001 else 1
        return f"{sign}.{min(decimals, 9)}%"
    is_year = measure.column and is_clock(measure.column, layout.loaded)
    return sign + plain_format(value, cents).removeprefix("," * bool(is_year))


def plain_format(value: float | None, cents: int = 2) -> str:
    size = abs(value or 0)
    if size >= 1e15 or size < 100:
        return ",.4g"
    return ",.0f" if round(size, 2) == round(size) else f",.{cents}f"


def _counts_yeses(layout: Layout, measure: Measure) -> bool:
    if measure.column is None or measure.combine or measure.aggregate not in ("sum", "mean"):
        return False
    return is_yes_no(layout.loaded.columns[measure.column])
