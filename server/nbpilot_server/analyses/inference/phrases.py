"""How estimates are put into words. The arguments are expressions for the kernel."""

from nbpilot_server.analyses.step import value

SIGNIFICANT = 0.05


def p_value(expression: str, p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {value(expression, '.3f')}"


def interval(row: str, spec: str = "", scale: str = "") -> str:
    """Of a `row` that has `low` and `high`. `scale` goes before each, such as "100 * "."""
    low, high = (value(f'{scale}{row}["{end}"]', spec) for end in ("low", "high"))
    return f"95% interval {low} to {high}"
