"""Whether two figures differ by more than chance would have them."""

import math
from typing import NamedTuple

from nbpilot_client.comparison.change import Verdict
from nbpilot_protocols.markdown import number


class Figure(NamedTuple):
    """With its 95% interval."""

    value: float | None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        value, low, high = ("n/a" if each is None else number(each) for each in self)
        return value if self.low is None and self.high is None else f"{value} ({low} to {high})"

    def is_close(self, other: "Figure") -> bool:
        """Sums in another order differ in their last digits."""
        return all(
            a == b or (a is not None and b is not None and math.isclose(a, b, rel_tol=1e-9))
            for a, b in zip(self, other, strict=True)
        )


def judged(before: Figure, after: Figure) -> tuple[Verdict, str]:
    """The verdict, and that in words.

    The difference's own 95% interval is made from the arms of the two that face each other, as
    if the runs shared no rows. Since many figures are compared at once, more than that is needed
    to be beyond noise: the two intervals must not meet.
    """
    if before.value is None or after.value is None:
        return "unclear", "cannot be compared"
    lower, upper = (before, after) if before.value <= after.value else (after, before)
    if lower.high is None or upper.low is None:
        return "unclear", "no interval says whether that is more than noise"
    small, large = sorted([before.value, after.value])
    if large - small <= math.hypot(lower.high - small, large - upper.low):
        return "within noise", "within noise"
    if upper.low > lower.high:
        return "beyond noise", "beyond noise"
    return "unclear", "at the edge of noise"
