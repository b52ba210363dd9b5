"""Chooses the days to learn from and to test on.

A day can be labelled only if the records cover its whole window. The test is on the day that was
asked about if they do, and otherwise on the latest such day before it. Training days lie at least
a window apart, so that no outcome is counted twice and none reaches past the test day.
"""

import math
from calendar import monthrange
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice, takewhile
from typing import Any

from typing_extensions import Self

from nbpilot_server.errors import Unanswerable

FEWEST_OF_A_CLASS = 10
MOST_DATES = 12


@dataclass(frozen=True)
class Span:
    """What a column of dates covers."""

    first: date
    last: date
    usual_pause: int
    longest_pause: int

    @classmethod
    def of(cls, row: Mapping[str, Any]) -> Self:
        return cls(
            date.fromisoformat(row["first"]),
            date.fromisoformat(row["last"]),
            int(row["usual pause"]),
            int(row["longest pause"]),
        )

    @property
    def end(self) -> date:
        """Monthly rows cover the rest of their month, and Friday's the weekend."""
        return self.last + timedelta(self.usual_pause - 1)

    @property
    def latest_end(self) -> date:
        """A silence beyond this is more likely the end of the records than a quiet time."""
        return self.last + timedelta(2 * self.longest_pause - 1)


def records_end(activity: Span, target: Span, before: int, after: int) -> date:
    """The last day up to which a missing outcome means that there was none.

    `before` and `after` count the outcomes in the 180 days up to the last activity, and beyond it.
    Those beyond carry the records on only if they keep their pace: scheduled ones peter out.
    """
    beyond = (target.last - activity.last).days
    is_longer = target.last > activity.end and after / beyond >= 0.6 * before / 180
    return target.end if is_longer else min(activity.end, target.latest_end)


def labelled_dates(
    as_of: date, days: int, start: date, end: date, recorded: date, most: int
) -> list[date]:
    """Oldest first, with the test day last. `recorded` is the first outcome's day."""
    window = timedelta(days)
    test = next(day for day in _backwards(as_of, days) if day + window <= end)
    if test < start + window / 2:
        test = max(test, min(as_of, end - window))
    if test < start:
        raise Unanswerable(
            f"The data runs from {start} to {end}, which is too short to see what followed any day "
            f"for {days} days. Ask about a shorter window, or give a longer history."
        )
    earliest = max(start + min(timedelta(90), (test - start) / 4), recorded - window / 2)
    earlier = takewhile(lambda day: day >= earliest, islice(_backwards(test, days), 1, most + 1))
    return [*reversed(list(earlier)), test]


def usable(counts: Mapping[str, tuple[int, int]], side: int) -> list[str]:
    """The days to learn from, if they have enough of both classes, and then the test day."""
    if not counts:
        return []
    *earlier, test = counts
    used = [
        d for d in earlier if sum(counts[d]) and not is_far_rarer(counts[d], counts[test], side)
    ]
    fewest = min(sum(counts[day][each] for day in used) for each in (0, 1))
    return [*used * (fewest >= FEWEST_OF_A_CLASS), test]


def is_far_rarer(one: tuple[int, int], other: tuple[int, int], side: int) -> bool:
    """Whether the first day has so few of a yes (0) or a no (1) that records may be lacking."""
    expected = sum(one) * other[side] / max(1, sum(other))
    return expected >= 20 and one[side] < expected / 4


def month_end(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def windows(days: int | None) -> tuple[int, int]:
    """The recent stretches to sum up, which suit the one ahead."""
    return (7, 30) if days and days <= 14 else (90, 365) if days and days > 120 else (30, 90)


def _backwards(day: date, days: int) -> Iterator[date]:
    """On the same weekday or day of the month, at which bills and habits stand alike."""
    wanted = 31 if (day + timedelta(1)).day == 1 else day.day
    while True:
        yield day
        if days < 28 or (3 < days % 30 < 27 and days < 360):
            day -= timedelta(7 * math.ceil(days / 7))
            continue
        latest = day - timedelta(days)
        near = (latest.replace(day=1) - timedelta(1), latest)
        alike = [month.replace(day=min(wanted, month_end(month).day)) for month in near]
        # February must not cost a whole month.
        day = max((d for d in alike if latest - timedelta(9) < d <= latest), default=latest)
