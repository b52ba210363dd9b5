"""A column of printed numbers, with no more digits than they deserve."""

import re
from collections.abc import Sequence
from decimal import Decimal

NUMBER = re.compile(r"[-+]?(?:0|[1-9]\d{0,17})(?:\.\d+)?(?:e[-+]?\d{1,3})?", re.ASCII)
_DIGITS = 3
_SMALLEST = Decimal("0.000001")
_NEGLIGIBLE = Decimal("0.0005")  # among shares and scores
_ALIKE = 1000  # numbers further apart than this many times do not share their decimals


def tidied(texts: Sequence[str]) -> list[str]:
    """Whole numbers are never rounded, and no digit is added that was not printed."""
    values = [Decimal(text) for text in texts]
    printed = {_places(value) for value in values}
    sizes = sorted(abs(value) for value in values if value)
    if not sizes or all(value == value.to_integral_value() for value in values):
        return [_shown(value, 0) for value in values]
    if len(printed) == 1 and (max(printed) <= 2 or (sizes[-1] < 1 and max(printed) == _DIGITS)):
        return [_shown(value, max(printed)) for value in values]  # someone chose these
    if sizes[0] < _NEGLIGIBLE and sizes[len(sizes) // 2] >= _NEGLIGIBLE * 100 and sizes[-1] <= 1:
        is_tiny = [0 < abs(value) < _NEGLIGIBLE for value in values]
        others = iter(tidied([text for text, tiny in zip(texts, is_tiny, strict=True) if not tiny]))
        return ["≈ 0" if tiny else next(others) for tiny in is_tiny]
    has_long_wholes = sizes[-1] >= 1000 and 0 in printed  # they may have been rounded to print
    places = max(_needed(sizes[-1], _DIGITS), _needed(sizes[len(sizes) // 2], _DIGITS - 1))
    if sizes[0] < _SMALLEST or sizes[-1] > _ALIKE * sizes[0] or (has_long_wholes and places):
        return [_alone(value) for value in values]
    places = _faithful(values, min(places, max(printed)))
    return [_shown(value, places) for value in values]


def p_value(text: str) -> str:
    value = Decimal(text).normalize()
    if value < Decimal("0.001"):
        return "< 0.001"
    is_close = 0 < abs(value - Decimal("0.05")) <= Decimal("0.0005")  # to the usual threshold
    return _shown(value, min(_places(value), 6) if is_close else 3)


def _alone(value: Decimal) -> str:
    if value and not _SMALLEST <= abs(value) < 10**18:
        return f"{value:.2g}"
    return _shown(value, _faithful([value], min(_needed(abs(value), _DIGITS), _places(value))))


def _faithful(values: Sequence[Decimal], places: int) -> int:
    """More decimals, where fewer would hide a difference or make a share look perfect.

    Likewise before a last 5: it was rounded once already, and nobody knows from which side.
    """

    def misleads(places: int) -> bool:
        rounded = [round(value, places) for value in values]
        half = Decimal(5).scaleb(-places - 1)
        return len(set(rounded)) <= len(set(values)) / 2 or any(
            (abs(value - near) == half and places > 0) or (value != near and near in (0, 1, 100))
            for value, near in zip(values, rounded, strict=True)
        )

    return next((more for more in range(places, places + 3) if not misleads(more)), places)


def _needed(size: Decimal, digits: int) -> int:
    return max(digits - 1 - size.adjusted(), 0) if size else 0


def _places(value: Decimal) -> int:
    return max(-int(value.as_tuple().exponent), 0)


def _shown(value: Decimal, places: int) -> str:
    if abs(value) >= 10**18:
        return f"{value:.3g}"
    return re.sub(r"^-(?=[0.]+$)", "", f"{value:,.{places}f}")
