"""Whether a table plainly is a time series: one row for each date of a regular calendar."""

from calendar import monthrange
from collections.abc import Callable
from datetime import datetime, timedelta

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Outliers
from nbpilot_server.analyses import transactions
from nbpilot_server.analyses.outliers.columns import categories
from nbpilot_server.table import Table, labels

FEWEST_DATES = 20
_MOST_CURVES, _MOST_VALUES = 200, 500_000
"""Following more takes too long for something that nobody asked for."""


def _day_of_month(t: datetime) -> int:
    return 0 if t.day == monthrange(t.year, t.month)[1] else t.day


_CALENDARS: dict[timedelta, Callable[[datetime], object]] = {
    timedelta(minutes=15): lambda t: (t.minute % 15, t.second),
    timedelta(minutes=30): lambda t: (t.minute % 30, t.second),
    timedelta(hours=1): lambda t: (t.minute, t.second),
    timedelta(days=1): lambda t: t.time(),
    timedelta(days=7): lambda t: (t.weekday(), t.time()),
    timedelta(days=30.44): _day_of_month,
    timedelta(days=91.31): lambda t: (t.month % 3, _day_of_month(t)),
    timedelta(days=365.25): lambda t: (t.month, _day_of_month(t)),
}
"""For each step between dates, what all such dates have in common."""


def time_series(spec: Outliers, table: Table) -> list[str]:
    """The column of dates, and the category if each of its values has a series. Or nothing."""
    dates = [name for name in transactions.dates(table) if name not in spec.series]
    if len(dates) != 1 or dates[0] in spec.exclude or not _is_regular(table.columns[dates[0]]):
        return []
    date = table.columns[dates[0]]
    rows = table.rows - date.missing
    if rows * len(spec.columns) > _MOST_VALUES:
        return []
    if rows <= 1.05 * date.distinct:
        return dates if len(spec.columns) <= _MOST_CURVES else []
    for name in [*spec.series, *categories(spec, table)]:
        column = table.columns[name]
        is_full = 0.7 <= rows / (date.distinct * max(column.distinct, 1)) <= 1.02
        # Transactions can come to as many rows by chance, but some dates then have far more.
        is_even = _most(date) <= column.distinct + 1 and _most(column) <= 1.02 * date.distinct
        if is_full and is_even and column.distinct * len(spec.columns) <= _MOST_CURVES:
            return [date.name, name]
    return []


def _is_regular(date: ColumnProfile) -> bool:
    """Two thirds of a calendar's dates are enough, since working days are five of seven."""
    if date.distinct < FEWEST_DATES:
        return False
    known = (date.min, date.max, *date.examples, *labels(date))
    seen = [datetime.fromisoformat(str(each)).replace(tzinfo=None) for each in known]
    wait = (max(seen) - min(seen)) / (date.distinct - 1)
    return any(
        0.95 < wait / step < 1.5 and len(set(map(shared, seen))) == 1
        for step, shared in _CALENDARS.items()
    )


def _most(column: ColumnProfile) -> int:
    return max((times for _, times in column.counts or []), default=0)
