"""A column's unit, where the data gives one. No unit is better than a guessed one."""

import re

from nbpilot_protocols.profile import ColumnProfile

POINTS = "points"
"""The unit of a difference between percentages."""

_SIGN = re.compile(r"(?:US|R|A|C|NZ|HK)?\$|[€£¥￥₹₩₽₺₪]")
_CODES = ("USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "AUD", "SEK", "PLN", "BRL")
_MONEY = {each.lower(): each for each in (*_CODES, *"$€£¥₹")}
_MEASURES = {
    each.lower(): each
    for each in (
        *("kg", "mg", "lbs", "mm", "cm", "km", "ft", "sqft", "m²", "ml", "kWh", "mph", "km/h"),
        *("°C", "°F", "seconds", "minutes", "hours", "days", "weeks", "months", "years"),
    )
}
_PERCENT = dict.fromkeys(("%", "pct", "percent"), "%")
# Each of these is something else too, unless the name says what is measured.
_SHORT = {
    "g": {"mass", "weight"},
    "m": {"height", "length", "width", "depth", "distance", "altitude", "elevation"},
    "min": {"duration"},
    "ms": {"duration", "latency", "time"},
}
# With one of these, the last word is a denominator, a period, or not the whole unit.
_DOUBT = re.compile(
    r"per|log|ln|sq|square|squared|cubic|last|past|next|within|of|by|to|k|m|g|mn|bn|\d.*"
    r"|(?:thousand|million|billion|lakh|crore|cent)s?"
)
_AN_AMOUNT = {"price", "cost", "fee", "rate", "sales", "revenue", "spend", "value", "amount"}


def unit_of(column: ColumnProfile) -> str:
    """What stood beside its numbers, or else what its name ends in. Empty if neither says."""
    if column.kind != "number":
        return ""
    if written := column.spelling and column.spelling.unit:
        return written if " " not in written or written == "sq ft" else ""  # several were mixed
    return unit_in_name(column.name)


def unit_in_name(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).lower()
    *words, last = re.findall(r"km/h|[$€£¥₹%/]|°?[^\W_]+", spaced) or [""]
    known = _MONEY | _MEASURES | _PERCENT
    if not words or any(_DOUBT.fullmatch(w) or w in known or w == "/" for w in words):
        return ""
    if last in _MEASURES and _AN_AMOUNT & {*words}:  # `price_kg` is a price
        return ""
    return last if _SHORT.get(last, set()) & {*words} else known.get(last, "")


def with_unit(number: str, unit: str) -> str:
    """As in -$1,200, 12% and 3.5 kg."""
    if _SIGN.fullmatch(unit):
        return re.sub(r"^[-+−]?", lambda sign: sign[0] + unit, number)
    if unit and number == "1":
        unit = re.sub(r"^(second|minute|hour|day|week|month|year|point)s$", r"\1", unit)
    return number + " " * (unit not in ("", "%", "‰", "°")) + unit
