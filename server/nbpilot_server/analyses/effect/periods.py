"""The order of a before-and-after design's periods, and where the treatment begins."""

import calendar
import re
from typing import Any

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Condition, Effect, Value
from nbpilot_server import roles
from nbpilot_server.analyses import asking, conditions
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, holds_numbers, labels

_LATER = re.compile(r"(?i)(?:post|after|follow ?-?up|end ?line)(?:[ _-]?\w+)?")
_YEAR = re.compile(r"(?:19|20)\d\d(?!\d)")
_MONTHS = {
    name.casefold(): number
    for names in (calendar.month_abbr, calendar.month_name)
    for number, name in enumerate(names)
    if name
}


def has_order(column: ColumnProfile) -> bool:
    return column.kind == "datetime" or holds_numbers(column)


def first_after(spec: Effect, table: Table) -> Value | None:
    """As the table spells it. None where only the treatment's switching on can tell."""
    column = table.column(str(spec.period), "`period`")
    if column.distinct < 2:
        raise Unanswerable(f"{column.name!r} has only one period, so there is no before and after.")
    values = labels(column)
    is_known = len(values) == column.distinct and (len(values) == 2 or _in_order(values))
    if not has_order(column) and not is_known:
        raise Unanswerable(
            f"The order of the periods in {column.name!r} cannot be told from their labels. "
            "Give dates, numbers, or a column that says only before or after."
        )
    if spec.after is not None:
        op: Any = ">=" if has_order(column) else "=="
        asked = Condition(column=column.name, op=op, value=spec.after)
        [after] = conditions.resolve([asked], table)[0].values
        if not has_order(column) and after not in values:
            raise Unanswerable(f"No row has {after!r} in {column.name!r}.")
        return after
    if column.distinct > 2:
        return None
    if has_order(column):
        return column.max
    later = [value for value in values if roles.truth(value) or _LATER.fullmatch(str(value))]
    found: list[Value] = later if len(later) == 1 else _in_order(values)
    if found:
        return found[-1]
    raise asking.one_of(
        f"Which value of {column.name!r} is the period after the treatment began?",
        {str(value): {"after": value} for value in values},
    )


def ordered(column: ColumnProfile, after: Value | None) -> list[Any]:
    """Of a column of labels. Of two, `after` is the later."""
    values = labels(column)
    return (
        sorted(values, key=lambda value: value == after) if len(values) == 2 else _in_order(values)
    )


def _in_order(values: list[Any]) -> list[Any]:
    """Of labels such as "wave 2", "Q4 2010" or "Mar 2020". Empty unless all are of one pattern."""
    shapes, places = set(), {}
    for value in values:
        text = re.sub(r"[^\W\d_]+", lambda w: f" {_MONTHS.get(w[0], w[0])} ", str(value).casefold())
        years, rest = _YEAR.findall(text), _YEAR.sub(" ", text)
        numbers = re.findall(r"\d+", rest)
        is_month_alone = str(value).casefold() in _MONTHS  # they may run over a year's end
        if len(numbers) > 1 or is_month_alone or (not years and re.search(r"(?<!\S)-\d", rest)):
            return []
        shapes.add((len(years), *re.sub(r"\d+", "0", rest).split()))
        places[value] = tuple(map(int, years + numbers))
    is_clear = len(shapes) == 1 and len(set(places.values())) == len(values)
    return sorted(values, key=places.__getitem__) if is_clear else []
