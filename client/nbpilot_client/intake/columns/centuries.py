"""Chooses the hundred years that two-digit years fall in.

Today's year is used here, once. The load code holds only the result, so it never changes.
"""

from datetime import date

from nbpilot_client.intake.cells import name_words

LAST_YEARS = range(1968, 2169)
"""Those that one shift of a century can reach."""
_STRPTIME_LAST = 2068
_PAST = ("birth", "born", "dob", "geb", "naiss", "nacim", "nasc", "death", "died", "founded")
_FUTURE = ("expir", "matur", "due", "until", "deadline", "retire", "renew", "planned")
_NEAR = 2  # Years this close together belong to one run.


def usual_last_year(name: str) -> int:
    words = name_words(name)
    if any(word.startswith(_PAST) for word in words):
        return date.today().year
    return date.today().year + (50 if any(word.startswith(_FUTURE) for word in words) else 10)


def last_year(name: str, years: set[int]) -> int:
    """The usual one, or the nearest that does not put neighbouring years a century apart."""
    usual, today = usual_last_year(name), date.today().year
    seen = {year % 100 for year in years}

    def parts_a_run(last: int) -> bool:
        before = any((last - step) % 100 in seen for step in range(_NEAR))
        return before and any((last + 1 + step) % 100 in seen for step in range(_NEAR))

    if usual == today:
        options = [*range(today, today - 50, -1)]
    else:
        options = [*range(usual, today - 1, -1), *range(usual, today + 50)]
    return next((last for last in options if not parts_a_run(last)), usual)


def shift(years: set[int], last: int) -> str:
    """The method that moves `years`, as pandas read them, into the hundred that end in `last`."""
    if all(last - 100 < year <= last for year in years):
        return ""
    test, sign = (f"> {last}", "-") if last < _STRPTIME_LAST else (f"<= {last - 100}", "+")
    moved = f"dates {sign} pd.DateOffset(years=100)"
    return f".pipe(\n    lambda dates: dates.mask(dates.dt.year {test}, {moved})\n)"
