"""Figure sizes."""

from typing import NamedTuple


class Panels(NamedTuple):
    names: list[str]
    grid: tuple[int, int]
    height: float


def panels(names: list[str]) -> Panels:
    """The first few, in a grid with no empty places."""
    if len(names) >= 4:
        return Panels(names[:4], (2, 2), 5.4)
    return Panels(names, (1, len(names)), 3)


def bar_height(bars: int) -> float:
    return round(1.1 + 0.22 * min(bars, 12), 1)
