"""Reads what follows a measure through time: trends, growth, change and running totals."""

from datetime import date

from nbpilot_protocols.specs import Condition, Group
from nbpilot_server.analyses.query.read import groups
from nbpilot_server.analyses.query.read.measures import Draft
from nbpilot_server.language import times
from nbpilot_server.language.sentence import Sentence, Unread
from nbpilot_server.language.tokens import Token

WORDS = ("growth", "change", "on_previous", "cumulative")


def read(sentence: Sentence, drafts: list[Draft], is_ranked: bool) -> None:
    is_open = sentence.has("trend", "moving")
    said = sentence.take(*WORDS, "trend", "moving")
    if not said:
        return
    shown = {role for token in said for role in WORDS if token.is_a(role)}
    is_told_by_periods = bool(shown - {"on_previous", "change"}) or "on_previous" in shown
    previous = [token for token in said if token.is_a("on_previous")]
    step = times.period_of(previous[0]) if previous else None
    timed = [
        t
        for t in sentence.all("group", "key", "year")
        if groups.is_in_time(sentence, groups.group_of(sentence, t))
    ]
    window = next(
        (t for t in sentence.all("time") if t.value.op in ("between", "==") and not t.value.part),
        None,
    )
    if shown == {"change"} and not (timed or window or drafts[0].fields.get("column")):
        raise Unread(said, "Say over which periods, such as “by month”.")
    if timed:
        group = groups.group_of(sentence, timed[-1])
    else:
        period = step or _period(sentence, said[0], window, shown)
        group = groups.in_time(sentence, said[0], period)
        sentence.tokens.append(said[0].as_a("group", "growing", value=group))
    if not shown or (is_open and not is_told_by_periods):
        if is_ranked:
            raise Unread(said, "To rank by that, say “growth” and name two periods.")
        return
    show = (
        "cumulative"
        if "cumulative" in shown
        else "change"
        if "change" in shown and "growth" not in shown
        else "growth"
    )
    if any(draft.fields.get("show") for draft in drafts):
        raise Unread(said, "A share cannot be shown as growth: ask for it by period.")
    period, lag = group.period or "year", 1
    if step and step != period:
        lag, rest = divmod(times.MONTHS_IN.get(step, 0), times.MONTHS_IN.get(period, 13))
        if rest or not lag:
            raise Unread(previous, f"A {step} is no whole number of {period}s.")
    if show != "cumulative":
        lag = _fit_window(sentence, window, group, lag, is_between_ends=not (timed or step))
        if is_ranked and not timed and not window and _periods(sentence, group, None) > 2:
            raise Unread(said, "Say between which periods, such as “from 2023 to 2024”.")
    for draft in drafts:
        draft.fields |= {"show": show, "lag": lag if lag > 1 else None}


def _days(sentence: Sentence, name: str, window: Token | None) -> tuple[date, date]:
    if window is None:
        return times.extent(sentence, name)
    first, last = window.value.values[0], window.value.values[-1]
    if isinstance(first, int):
        return date(first, 1, 1), date(last, 12, 31)
    return date.fromisoformat(first), date.fromisoformat(last)


def _periods(sentence: Sentence, group: Group, window: Token | None) -> int:
    first, last = _days(sentence, group.column, window)
    if (size := times.MONTHS_IN.get(group.period or "year")) is None:
        return (last - first).days // (7 if group.period == "week" else 1) + 1
    index = [(day.year * 12 + day.month - 1) // size for day in (first, last)]
    return index[1] - index[0] + 1


def _period(sentence: Sentence, token: Token, window: Token | None, shown: set[str]) -> str:
    name = times.clock(sentence, token)
    first, last = _days(sentence, name, window)
    days = (last - first).days
    compares = bool(shown & {"growth", "change"}) and not token.is_a("trend")
    period = "day" if days < 62 else "month" if days < 365 * (2 if compares else 8) - 2 else "year"
    if compares and window:
        period = next((each for each in times.MONTHS_IN if window.is_a(f"of_{each}")), period)
    period = period if sentence.table.columns[name].kind == "datetime" else "year"
    sentence.notes.append(f"No period was named, so it goes by {period}.")
    return period


def _fit_window(
    sentence: Sentence, window: Token | None, group: Group, lag: int, is_between_ends: bool
) -> int:
    """Growth "in 2024" needs 2023 too, and growth "from 2021 to 2024" looks three years back."""
    if window is None:
        return lag
    periods = _periods(sentence, group, window)
    if is_between_ends and window.is_a("range") and periods > 1:
        return periods - 1
    if periods <= lag:
        first, last = _days(sentence, group.column, window)
        if (size := times.MONTHS_IN.get(group.period or "year")) is None:
            raise Unread([window], "That is too short to compare periods in.")
        first = times.months_before(first, size * lag)
        ends = [str(first), str(last)] if group.period else [first.year, last.year]
        wider = Condition.model_validate({"column": group.column, "op": "between", "value": ends})
        sentence.swap(window, window.as_a(*window.roles, value=wider))
        sentence.notes.append(f"The rows start at {ends[0]}, to have something to compare with.")
    return lag
