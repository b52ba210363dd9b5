"""The figures of a survival analysis in words, with placeholders for the kernel's values."""

import math

from nbpilot_protocols import markdown
from nbpilot_server.analyses.inference.phrases import at, p_value
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.survival.study import Study

_INTERVAL = "95% interval "


def length(expression: str, known: float) -> str:
    """A time to three digits, unless it is whole or halfway between whole numbers."""
    is_exact = (2 * known).is_integer() or abs(known) >= 1000
    return value(expression, "" if is_exact else ".0f" if abs(known) >= 100 else ".3g")


def unit(study: Study) -> str:
    """To follow a length of time."""
    return f" {study.unit}s" if study.unit else ""


def moment(study: Study, expression: str = "horizon") -> str:
    """To follow "at" or "up to"."""
    if study.unit:
        return value(expression) + unit(study)
    return f"{markdown.code(study.time)} = {value(expression)}"


def where(study: Study, group: str, again: bool = False) -> str:
    return f"where {'it' if again else markdown.code(study.group)} is {markdown.code(group)}"


def median(study: Study, group: str, label: str = _INTERVAL) -> str:
    row = study.facts.frame("medians")[group]
    if row["median"] is None:
        return "not reached"
    middle, low, high = (
        length(at("medians", group, key), row[key] or 0.0) for key in ("median", "low", "high")
    )
    middle += unit(study).removesuffix("s" * (row["median"] == 1))
    if row["low"] is None:
        return f"{middle} (with no interval)"
    ends = f"from {low}, upper end not reached" if row["high"] is None else f"{low} to {high}"
    return f"{middle} ({label}{ends})"


def share(study: Study, group: str, label: str = _INTERVAL) -> str:
    """Of the rows that are event-free at the horizon."""
    row = study.facts.frame("medians")[group]
    if row["event-free"] is None:
        return "unknown"
    form = ".2%" if 0.99 < row["event-free"] < 1 else ".1%"
    middle, low, high = (
        value(at("medians", group, key), form) for key in ("event-free", "free low", "free high")
    )
    return middle + f" ({label}{low} to {high})" * (row["free low"] is not None)


def ratio(study: Study, column: str, label: str = _INTERVAL, with_p: bool = True) -> str:
    """For a `step` of the column, with its interval."""
    row, step = study.facts.frame("ratios")[column], study.contrasts[column].step
    if row["p"] is None:
        return "not estimable"
    p = f", {p_value(at('ratios', column, 'p'), row['p'])}" * with_p
    if row["error"] is None and row["hazard ratio"] is None:
        return f"infinite ({label}from {value(at('ratios', column, 'low'), '.3g')}{p})"
    if row["error"] is None:
        return f"0 ({label}0 to {value(at('ratios', column, 'high'), '.3g')}{p})"
    decimals = 3 if row["coefficient"] < 0 or row["error"] * step < 0.03 else 2
    middle, low, high = (
        value(at("ratios", column, key) + power(study, column), _form(row[key], step, decimals))
        for key in ("hazard ratio", "low", "high")
    )
    return f"{middle} ({label}{low} to {high}{p})"


def _form(ratio: float | None, step: float, decimals: int) -> str:
    size = math.log10(ratio) * step if ratio else math.inf
    return f".{decimals}f" if -1 < size < 1 else ",.0f" if 2 < size < 9 else ".3g"


def power(study: Study, column: str) -> str:
    """To follow a ratio's expression, and make it that of the column's `step`."""
    step = study.contrasts[column].step
    return f" ** {literal(step)}" * (step != 1)


def compares(study: Study, column: str) -> str:
    """To follow a ratio."""
    contrast, code = study.contrasts[column], markdown.code
    if contrast.level is None:
        return f"for each {value(literal(contrast.step))} more in {code(contrast.term)}"
    return (
        f"where {code(contrast.term)} is {code(contrast.level)} rather than "
        f"{code(contrast.reference)}"
    )
