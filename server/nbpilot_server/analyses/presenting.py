"""Figures as a reader sees them: their digits, their tables and their axes."""

from collections.abc import Iterable, Sequence

from nbpilot_protocols import units
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.analyses.step import value

_MOST_PLACES = 12


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    """Markdown, whose cells may hold placeholders. The columns after `labels` are figures."""
    rule = [":--" if place < labels else "--:" for place in range(len(headings))]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (headings, rule, *rows))


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def axis_label(column: ColumnProfile, words: str = "") -> str:
    """`words` or the column's name, with its unit unless the name has it."""
    unit = "" if units.unit_in_name(column.name) else units.unit_of(column)
    return (words or column.name[:40]) + f" ({unit})" * bool(unit)


def places_apart(numbers: Iterable[float], least: int) -> int:
    """The fewest decimals at which numbers that differ also look different."""
    distinct = {float(f"{number:.12g}") for number in numbers}
    places = range(least, max(least, 0) + _MOST_PLACES)
    return next((n for n in places if len({round(x, n) for x in distinct}) == len(distinct)), least)


def share_format(*shares: float, places: int = 1) -> str:
    """With more decimals if some would look like none, like all, or like each other."""
    return f".{places_apart([0, 100, *(100 * share for share in shares)], places)}%"


def rounding_note(shares: Iterable[float], places: int) -> str:
    """For all the parts of a whole, as percentages with so many decimals."""
    total = f"{sum(round(100 * share, places) for share in shares):.{places}f}"
    return f"The shares are rounded, and so add up to {total}%." * (float(total) != 100)


def rounded(expression: str, places: int, unit: str = "") -> str:
    """The placeholder for so many decimals. With -2, it is to the nearest hundred."""
    expression = expression if places >= 0 else f"round({expression}, {places})"
    places += places == 1 and is_money(unit)
    return value(expression, f",.{min(max(places, 0), 20)}f", unit)


def is_money(unit: str) -> bool:
    """Whether it has hundredths that people expect to see both digits of."""
    return unit.endswith(("$", "€", "£", "USD", "EUR", "GBP", "CHF", "AUD"))
