"""Conditions on time: "in Q3 2023", "since March 2024", "in the last 30 days", "on weekends"."""

import calendar
from datetime import date, timedelta
from itertools import pairwise

from nbpilot_protocols.specs import Condition, Op
from nbpilot_server.language import meanings
from nbpilot_server.language.literals import Span
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import stem_set

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_IN = {"day": 1, "week": 7}
_RANGE = "(between|'from')? {0} (until|'to'|dash|minus) {0} | between {0} and {0}"
_OPEN = "(since|after|before|until|'from')? {0} (or_more|or_less|.'on'(?!(column|label|rows)))?"


def period_of(token: Token) -> str:
    """ "Monthly" and "months" are both `month`."""
    forms = {"daily": "day", "天": "day", "日": "day", "周": "week", "月": "month", "年": "year"}
    forms |= {"annual": "year", "yoy": "year", "mom": "month", "qoq": "quarter", "wow": "week"}
    forms |= {name: name for name in ["hour", *_DAYS_IN, *MONTHS_IN]}
    return max((token.word.rfind(form), period) for form, period in forms.items())[1]


def clock(sentence: Sentence, token: Token) -> str:
    """The column of dates, or of years, that the words of time in `token` speak of."""
    table, before = sentence.table, sentence.before(token)
    dates = table.named("datetime")
    years = [name for name, column in table.columns.items() if meanings.is_year(column)]
    by_event = [name for name in dates if stem_set(before.text) & stem_set(name) - meanings.WEAK]
    if before.is_a("date", "year") and sentence.before(before).is_a("by", "per", "each"):
        sentence.clock = before.column
    elif before.is_a("date", "year") or (before.is_a("label", "flag") and len(by_event) == 1):
        is_noun = before.is_a("event", "label", "flag")
        sentence.swap(before, before.as_a("rows" if is_noun else "soft", is_guess=False))
        sentence.clock = before.column if before.is_a("date", "year") else by_event[0]
    elif sentence.has("time") and any(each.word.endswith("ed") for each in sentence.lead(token)):
        if len(dates) > 1:  # "shipped in May and placed in April"
            raise Unread([token], "Name the date that this goes by.")
    elif named := {each.column for each in sentence.all("event")}:
        if len(named) > 1:
            raise Unread([token], "It is not plain which of the dates that goes by.")
        sentence.clock = named.pop()
    if sentence.clock:
        sentence.take("new" if meanings.is_beginning(sentence.clock) else "")
        return sentence.clock
    is_new = sentence.has("new")
    usable = [name for name in dates + years if meanings.is_beginning(name) == is_new]
    if not usable:
        held = " and ".join(dates + years)
        reason = f"The table's only dates are {held}: name that, if it is meant."
        options = [f"with {name} {token.text}" for name in dates + years]
        raise Unread([token], reason if held else "The table has no dates.", options)
    sentence.take("new")
    usable.sort(key=lambda name: not stem_set(name) & sentence.names.row_nouns)
    if len(dates or years) > 1:
        sentence.notes.append(f"Of the table's dates, it goes by {usable[0]}.")
    sentence.clock = usable[0]
    return sentence.clock


def extent(sentence: Sentence, name: str) -> tuple[date, date]:
    column = sentence.table.columns[name]
    if column.kind != "datetime":
        return date(int(column.min or 1), 1, 1), date(int(column.max or 1), 12, 31)
    return date.fromisoformat(str(column.min)[:10]), date.fromisoformat(str(column.max)[:10])


def months_before(day: date, months: int) -> date:
    year, month = divmod(max(day.year * 12 + day.month - 1 - months, 12), 12)
    is_last = day.day == calendar.monthrange(day.year, day.month)[1]
    end = calendar.monthrange(year, month + 1)[1]
    return date(year, month + 1, end if is_last else min(day.day, end))


def read(sentence: Sentence) -> None:
    read_years(sentence)
    for found in sentence.matches(
        "(since|'from') ('start'|'beginning') span | (until|'to'|'by') 'end' span"
    ):
        lead = found.tokens[0]
        found.replace(lead.as_a("until") if lead.word == "by" else lead, found["span"])
    for found in sentence.matches(
        "(latest|'past'|'previous'|'this') number? .period | until? 'ytd'"
    ):
        _recent(found)
    spans = sentence.all("span")
    for token, later in reversed(list(pairwise(spans))):
        if not token.value.year:  # "from March to May 2024"
            year = next(
                (t.value.year for t in sentence.all("span") if t.start >= later.start), None
            )
            sentence.swap(token, token.as_a("span", value=token.value._replace(year=year)))
    for found in sentence.matches(_RANGE.format("span")):
        if not sentence.has("versus") or found.says("from"):
            (first, _), (_, last) = (days(found, token) for token in found.all("span"))
            _become(found, first, last, "range", *_period(found))
    for found in sentence.matches("span ((comma|and|or|versus)+ span)+"):
        _several(found)
    for found in sentence.matches(_OPEN.format("span")):
        first, last = days(found, found["span"])
        match _direction(found):
            case "==":
                _become(found, first, last, *_period(found))
            case ">" | ">=" as op:
                _become(found, last + timedelta(1) if op == ">" else first, None)
            case op:
                _become(found, None, first - timedelta(1) if op == "<" else last)
    _recurring(sentence)


def read_years(sentence: Sentence) -> None:
    """A number such as 2023 is a year unless it is compared, counted or far from the data."""
    for found in sentence.matches("('year'|'fy')? number"):
        token = found["number"]
        before, after = sentence.before(token), sentence.after(token)
        if not (token.text.isdigit() and 1600 <= token.value.value <= 2199):
            continue
        is_compared = before.is_a(">", "<", ">=", "==", "!=", "top", "bottom")
        is_amount = after.is_a("unit") or any(
            not each.is_a("span") and not 1600 <= each.value.value <= 2199
            for each in sentence.all("number")
            if abs(each.start - token.start) <= len("2000 and ")
            and sentence.find("between number and number | number ('to'|dash) number")
        )
        is_limit = before.is_a("<=") and sentence.before(before).is_a("amount")
        if not (is_compared or is_amount or (is_limit and not before.is_a("until"))):
            if found.has("column"):
                sentence.swap(token, token.as_a("span", value=Span(token.value.value)))
            else:
                found.become("span", value=Span(token.value.value))


def _direction(found: Match) -> Op:
    if found.has("or_more", "since") or found.tokens[-1].word == "on":
        return ">="
    if found.has("or_less", "until"):
        return "<="
    return ">" if found.has("after") else "<" if found.has("before") else "=="


def days(found: Match, token: Token) -> tuple[date, date]:
    span: Span = token.value
    if not span.year:
        start, end = extent(found.sentence, clock(found.sentence, found.tokens[0]))
        years = [
            year
            for year in range(start.year, end.year + 1)
            if start <= span._replace(year=year, day=None).days()[1]
            and date(year, span.first_month, 1) <= end
        ]
        if len(years) != 1:
            options = [f"{token.text} {year}" for year in reversed(years)]
            raise Unread([token], f"The data runs from {start} to {end}: say which year.", options)
        span = span._replace(year=years[0])
    try:
        return span.days()
    except ValueError:
        raise Unread([token], "That year has no such day.") from None


def _become(found: Match, first: date | None, last: date | None, *roles: str) -> None:
    sentence = found.sentence
    name = clock(sentence, found.tokens[0])
    start, end = extent(sentence, name)
    if (first and first > end) or (last and last < start) or (first and last and first > last):
        raise Unread(found.tokens, f"The data runs from {start} to {end}, by {name}.")
    ends: list[int | str] = [str(day) for day in (first, last) if day]
    if sentence.table.columns[name].kind != "datetime":
        if (first and f"{first:%m%d}" != "0101") or (last and f"{last:%m%d}" != "1231"):
            raise Unread(found.tokens, f"{name} holds only years.")
        ends = [day.year for day in (first, last) if day]
    op: Op = ">=" if not last else "<=" if not first else "==" if ends[0] == ends[1] else "between"
    condition = Condition(column=name, op=op, value=ends if op == "between" else ends[0])
    found.become("condition", "time", *roles, value=condition, column=name)


def _several(found: Match) -> None:
    """Periods that follow each other are one range, and are compared if the words say so."""
    spans = sorted(days(found, token) for token in found.all("span"))
    is_compared = found.sentence.has("versus", "differ", "apart")
    if is_compared and not _period(found):
        raise Unread(found.tokens, "Only months, quarters or years can be compared.")
    roles = [*_period(found), *["compared"] * is_compared]
    if all(one[1] + timedelta(1) == other[0] for one, other in pairwise(spans)):
        return _become(found, spans[0][0], spans[-1][1], *roles)
    if _period(found) != ["of_year"]:
        raise Unread(found.tokens, "Periods with a gap between them need a question each.")
    name, years = clock(found.sentence, found.tokens[0]), [first.year for first, _ in spans]
    is_date = found.sentence.table.columns[name].kind == "datetime"
    condition = Condition(column=name, op="in", value=[*years], part="year" if is_date else None)
    found.become("condition", "time", *roles, value=condition, column=name)
    return None


def _period(found: Match) -> list[str]:
    """The one that all its spans are, if any."""
    spans: list[Span] = [token.value for token in found.all("span")]
    sizes = {0 if span.day else span.last_month - span.first_month + 1 for span in spans}
    return [f"of_{name}" for name, months in MONTHS_IN.items() if sizes == {months}]


def _recent(found: Match) -> None:
    """No result may depend on today's date, so time is counted back from the data's end."""
    sentence = found.sentence
    end = extent(sentence, clock(sentence, found.tokens[0]))[1]
    period = period_of(found["period"]) if found.has("period") else "year"
    if found.has("number") and period != "hour":
        number = min(int(found["number"].value.value), 9999)
        first = end - timedelta(number * _DAYS_IN.get(period, 0))
        first = months_before(first, number * MONTHS_IN.get(period, 0))
        sentence.notes.append(f"Time is counted back from the last date in the data, {end}.")
        return _become(found, first + timedelta(1), end)
    if period not in MONTHS_IN:
        raise Unread(found.tokens, f"The data ends on {end}: give the dates.")
    size = MONTHS_IN[period]
    start = date(end.year, (end.month - 1) // size * size + 1, 1)
    if found.says("latest", "most recent"):
        return _become(found, start, end if period != "year" else date(end.year, 12, 31))
    forms = {"month": "{0:%B %Y}", "quarter": "Q{1} {0:%Y}", "year": "{0:%Y}"}
    days = (start, months_before(start, size))
    options = [forms[period].format(day, (day.month + 2) // 3) for day in days]
    whole = found.become("unknown")
    raise Unread([whole], f"That depends on today's date, and the data ends on {end}.", options)


def _recurring(sentence: Sentence) -> None:
    def become(found: Match, op: Op, value: int | list[int], part: str) -> None:
        name = clock(sentence, found.tokens[0])
        if part == "hour":
            require_hours(sentence, name, found.tokens)
        condition = Condition.model_validate(
            {"column": name, "op": op, "value": value, "part": part}
        )
        found.become("condition", "time", value=condition, column=name)

    for found in sentence.matches("weekend | workday"):
        become(found, "in", [6, 7] if found.has("weekend") else [1, 2, 3, 4, 5], "weekday")
    for found in sentence.matches(_RANGE.format("moment")):
        (part, first), (other, last) = (token.value for token in found.all("moment"))
        if part == other and first < last:
            become(found, "between", [first, last - (part == "hour")], part)
    for found in sentence.matches("moment ((comma|and|or)+ moment)+"):
        if len({token.value.part for token in found.all("moment")}) == 1:
            values = [token.value.value for token in found.all("moment")]
            become(found, "in", values, found["moment"].value.part)
    for found in sentence.matches(_OPEN.format("moment")):
        (part, value), op = found["moment"].value, _direction(found)
        hourly: dict[Op, Op] = {">": ">=", "<=": "<"}  # 6:30 is after 6pm, in the hour 18
        become(found, hourly.get(op, op) if part == "hour" else op, value, part)


def require_hours(sentence: Sentence, name: str, tokens: list[Token]) -> None:
    column = sentence.table.columns[name]
    seen = [str(moment) for moment in (column.min, column.max, *column.examples)]
    if column.kind != "datetime" or all(moment[11:19] in ("", "00:00:00") for moment in seen):
        raise Unread(tokens, f"{name} holds no times of day.")
