"""How estimates are put into words."""

import math

from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import value

SIGNIFICANT = 0.05


def p_value(expression: str, p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {value(expression, '.3f')}"


def at(table: str, row: object, column: str) -> str:
    """The expression for one figure of a table in the kernel."""
    return f"{table}.loc[{literal(row)}, {literal(column)}]"


def places_for(margin: float) -> int:
    """The decimals that give a margin of error two digits."""
    # A margin of 0.1 may come as 0.0999…, by how a library happens to sum.
    return 1 - math.floor(math.log10(margin) + 1e-9) if margin > 0 else 1
