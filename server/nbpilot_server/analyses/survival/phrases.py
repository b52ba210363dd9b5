"""The figures of a survival analysis in words, with placeholders for the kernel's values."""

import math

from nbpilot_protocols import markdown, units
from nbpilot_server.analyses.inference.figures import Interval, Number, places_for
from nbpilot_server.analyses.inference.phrases import at, p_value
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.survival.study import EVERYONE, Study

_INTERVAL = "95% interval "


def length(expression: str, known: float) -> str:
    """A time to three digits, unless it is whole or halfway between whole numbers."""
    is_exact = (2 * known).is_integer() or abs(known) >= 1000
    return value(expression, "" if is_exact else "~3")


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


def share(study: Study, group: str, label: str | None = _INTERVAL) -> str:
    """Of the rows that are event-free at the horizon. With no `label`, it has no interval."""
    row = study.facts.frame("medians")[group]
    if row["event-free"] is None:
        return "unknown"
    middle, low, high = (
        Number(at("medians", group, key), row[key])
        for key in ("event-free", "free low", "free high")
    )
    if row["free low"] is None:
        return middle.percent()
    rows = [study.facts.frame("medians")[name] for name in (*study.sizeable, EVERYONE)]
    widths = [each["free high"] - each["free low"] for each in rows if each["free low"] is not None]
    places = max(places_for(100 * max(widths, default=1) / 2), 0)  # the same for every group
    ends = f" ({label}{low.percent(places)} to {high.percent(places)})" * (label is not None)
    return middle.percent(places) + ends


def ratio(study: Study, column: str, label: str = _INTERVAL, with_p: bool = True) -> str:
    """For a `step` of the column, with its interval."""
    row = study.facts.frame("ratios")[column]
    if row["p"] is None:
        return "not estimable"
    point, ends = ratio_and_ends(study, column)
    p = f", {p_value(at('ratios', column, 'p'), row['p'])}" * with_p
    return f"{point} ({label}{ends}{p})"


def ratio_and_ends(study: Study, column: str) -> tuple[str, str]:
    row = study.facts.frame("ratios")[column]
    point, low, high = (
        stepped(study, column, at("ratios", column, key), row[key])
        for key in ("hazard ratio", "low", "high")
    )
    if row["error"] is None and row["hazard ratio"] is None:
        return "infinite", f"from {low.ratio()}"
    if row["error"] is None:
        return "0", f"0 to {high.ratio()}"
    interval = Interval(point, low, high, is_ratio=True)
    return interval.point(), interval.ends()


def stepped(study: Study, column: str, expression: str, known: float | None) -> Number:
    """A ratio for the column's `step`. One that is not known is past any float."""
    step = study.contrasts[column].step
    if known is None or (known > 1 and step * math.log10(known) > 300):
        return Number(expression, math.inf)
    return Number(expression + f" ** {literal(step)}" * (step != 1), known**step)


def compares(study: Study, column: str) -> str:
    """To follow a ratio."""
    contrast, code = study.contrasts[column], markdown.code
    if contrast.level is None:
        unit = units.unit_of(study.facts.loaded.columns[contrast.term]).replace("%", units.POINTS)
        return f"for each {value(literal(contrast.step), unit=unit)} more in {code(contrast.term)}"
    return (
        f"where {code(contrast.term)} is {code(contrast.level)} rather than "
        f"{code(contrast.reference)}"
    )
