"""How estimates are put into words."""

from nbpilot_server.analyses.inference.figures import Number
from nbpilot_server.analyses.render import literal

SIGNIFICANT = 0.05


def p_figure(expression: str, p: float) -> str:
    """It is plain on which side of the line it falls."""
    if not 0.001 <= p <= 0.99:
        return "< 0.001" if p < 0.001 else "> 0.99"
    return Number(expression, p).shown(3 if p < 0.1 else 2, unlike=[SIGNIFICANT])


def p_value(expression: str, p: float) -> str:
    figure = p_figure(expression, p)
    return f"p {figure}" if figure[0] in "<>" else f"p = {figure}"


def joined(*sentences: str) -> str:
    """Those that are not empty."""
    return " ".join(filter(None, sentences))


def at(table: str, row: object, column: str) -> str:
    """The expression for one figure of a table in the kernel."""
    return f"{table}.loc[{literal(row)}, {literal(column)}]"
