"""Figure sizes and number formats."""

from typing import NamedTuple


class Panels(NamedTuple):
    names: list[str]
    grid: tuple[int, int]
    height: float

    @property
    def slots(self) -> dict[str, object]:
        down, across = self.grid
        return {"columns": self.names, "down": down, "across": across, "height": self.height}


def panels(names: list[str]) -> Panels:
    """The first few, in a grid with no empty places."""
    if len(names) >= 4:
        return Panels(names[:4], (2, 2), 5.4)
    return Panels(names, (1, len(names)), 3)


def bar_height(bars: int) -> float:
    return round(1.1 + 0.22 * bars, 1)


def score_format(metric: str) -> str:
    """An error in the target's units may be of any size; the other metrics are near one."""
    return "" if metric in ("rmse", "mae") else ".1%" if metric == "mape" else ".3f"
