"""Reads a sentence as a forecast: of what, how far ahead, and in which periods."""

from datetime import date
from typing import Any

from nbpilot_protocols.specs import Forecast
from nbpilot_server.language import meanings, parts, times
from nbpilot_server.language.conditions import flag
from nbpilot_server.language.parts import COLUMNS
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.vocabulary import phrases
from nbpilot_server.language.words import is_plural, stem_set

_JARGON = {
    "forecasting": phrases(
        r"forecast(?:s|ed|ing)?|project(?:ed|ions?)?|extrapolat(?:e|ion)|outlook", "预报"
    ),
    "expecting": phrases(r"(?:should we |do we )?expect(?:ed)?|head(?:ing|ed)|likely"),
    "next": phrases(r"next|(?:up)?coming|following|another"),
    "known": phrases(r"(?:are |is |as )?known(?: in advance| ahead(?: of time)?| regressors?)?"),
    "as_time": phrases(r"as the (?:date|time)(?: column| index)?"),
    "soft": phrases(
        r"time series|(?:(?:80|95) ?% )?(?:prediction|confidence|uncertainty) (?:intervals?|bands?)"
        r"|intervals|uncertainty|future|models?|going forward|(?:in)?to the future"
        r"|(?:one|a) (?:separate )?(?:series|forecast)(?= (?:per|for each))"
    ),
}
_PERIODS = stem_set("hour day week month quarter year")
_NEXT_DAYS = 31
_SERIES = "(category|flag|coded)"


def mark(sentence: Sentence) -> bool:
    is_of_each_row = sentence.find("('which'|'who'|'whether') (rows|entity|will)")
    sentence.mark(_JARGON)
    times.read_years(sentence)
    _mark_horizon(sentence)
    is_said = sentence.has("forecasting")
    if is_said or sentence.has("predict", "will", "expecting"):
        _mark_last_day(sentence)
    if sentence.has("horizon") and len(amounts := sentence.all("amount")) > 1:
        sentence.drop(*(token for token in amounts if token.word == "forecast"))
    is_of_the_past = sentence.has("span") or any(
        token.is_a("verb") and token.word.endswith(("ed", "was", "were", "did"))
        for token in sentence.tokens
    )
    is_ahead = sentence.has("predict", "will", "expecting") or not (
        is_of_the_past or sentence.has("bare")
    )
    return (is_said or (sentence.has("horizon") and is_ahead)) and not is_of_each_row


def read(sentence: Sentence) -> list[Forecast]:
    if found := sentence.find("'when' will"):
        raise Unread(found.tokens, "A forecast says how much there will be, and not when.")
    fields = _settings(sentence)
    fields |= _targets(sentence, fields)
    if not fields.keys() & {"horizon", "until"} and (
        past := sentence.all("of_year", "of_quarter", "of_month")
    ):
        raise Unread(past, "The data holds that period already: say how far ahead to forecast.")
    sentence.take("forecasting", "predict", "will", "expecting", "much", "using")
    sentence.skip("'where'")
    return [Forecast(where=parts.where(sentence), **fields)]


def amend(sentence: Sentence, spec: Forecast) -> Forecast | None:
    """ "For the next 12 months instead", "weekly", "also by region", "what about cost?"."""
    is_more, is_swap = sentence.take("also"), sentence.find("'instead'|'about'|same")
    changes = _settings(sentence)
    if is_more and "series" in changes:
        changes["series"] = list(dict.fromkeys([*spec.series, *changes["series"]]))
    if "horizon" in changes or "until" in changes:
        changes = {"horizon": None, "unit": None, "until": None} | changes
    elif "interval" in changes and spec.horizon:
        changes["unit"] = spec.unit or spec.interval
    if is_swap and sentence.has("amount"):
        changes |= {"more_targets": [], "aggregate": None} | _targets(sentence, changes)
    sentence.take("same", "using", "" if sentence.has("rows", "count") else "forecasting")
    return spec.replace(**changes)


def _mark_horizon(sentence: Sentence) -> None:
    """A column may be called `month`, so that a period is known by its word."""
    for found in sentence.matches("'tomorrow' | next .'half' dash? 'a'? 'year'"):
        count, name = (6, "month") if found.has("next") else (1, "day")
        found.become("horizon", value={"horizon": count, "unit": name})
    length = "(period|column|'periods'|'steps'|'values'|'points'|'observations')"
    for found in sentence.matches(
        f"next number? {length} | 'horizon' (comma|[==])? number {length}?"
        f" | (number|'a') dash? {length} .('ahead'|'out'|'forward'|'horizon'|forecasting)"
        f" | number .{length}"
    ):
        said = found.all("period", "column")
        if said and not (stem_set(said[0].text) <= _PERIODS):
            continue
        is_bare = found.tokens[0].is_a("number") and found.tokens[-1] in said
        lead = [token.word for token in sentence.lead(found.tokens[0])]
        if is_bare and not (found.before.is_a("edge", "same") or "for" in lead):
            continue
        count = found["number"].value.value if found.has("number") else 1
        is_uncounted = not found.has("number") and said and is_plural(said[0].text)
        if count != int(count) or count < 1 or is_uncounted:
            raise Unread(found.tokens, "Say how many whole periods ahead.")
        unit = times.period_of(said[0]) if said else None
        roles = ["horizon", *["bare"] * is_bare]
        found.become(*roles, value={"horizon": count, "unit": unit}, keep="forecasting")


def _mark_last_day(sentence: Sentence) -> None:
    """A period that is not over by the data's last date is to be forecast. Others select rows."""
    clocks = [
        n for n, c in sentence.table.columns.items() if c.kind == "datetime" or meanings.is_year(c)
    ]
    end = min((times.extent(sentence, name)[1] for name in clocks), default=date.max)
    for found in sentence.matches("(until|'to'|'by')? ('end'|'rest')? span"):
        if not found["span"].value.year or found.before.is_a("since", "after", "before"):
            continue
        first, last = times.days(found, found["span"])
        if last <= end:
            continue
        fields: dict[str, str | None] = {"until": str(last)}
        if len(found.tokens) == 1 and (first - end).days > _NEXT_DAYS:
            fields["interval"] = _as_last_period(found, end)
        found.become("horizon", value=fields)


def _as_last_period(found: Match, end: date) -> str | None:
    """The answer gives the last period's figure, so a period is as long as the one asked for."""
    span, sentence = found["span"].value, found.sentence
    lengths = {months: name for name, months in times.MONTHS_IN.items()}
    length = "day" if span.day else lengths.get(span.last_month - span.first_month + 1)
    said = f"The forecast covers all the time from the end of the data, {end}."
    if (
        not length
        or sentence.has("period")
        or (length == "year" and sentence.table.named("datetime"))
    ):
        words = [*sentence.lead(found["span"])[-1:], found["span"]]
        raise Unread(words, said, [f"until {found['span'].text}"])
    sentence.notes.append(f"{said} {found['span'].text} is its last {length}.")
    return length if length != "year" else None


def _settings(sentence: Sentence) -> dict[str, Any]:
    horizons = sentence.take("horizon")
    if len(horizons) > 1:
        raise Unread(horizons, "Give one horizon.")
    fields: dict[str, Any] = parts.given(**horizons[0].value) if horizons else {}
    known = parts.columns(sentence, f"(using|'given')? {COLUMNS} known | known comma? {COLUMNS}")
    fields |= _periods(sentence)
    return fields | parts.given(known=known, series=_series(sentence))


def _periods(sentence: Sentence) -> dict[str, Any]:
    grouping = f"{parts.GROUPING}?"
    said = [found["period"] for found in sentence.cut(f"{grouping} period")]
    clocks = []
    for found in sentence.cut(f"{grouping} (date|year)(?! rows|.amount) as_time?"):
        clocks.append(token := found["column"])
        said += [token] * (stem_set(token.text) <= _PERIODS)
        if token.is_a("event") and not found.has("as_time", "by"):  # "monthly signups"
            sentence.tokens.append(token.as_a("rows"))
    if len(periods := set(map(times.period_of, said))) > 1:
        raise Unread(said, "Name one length of period.")
    return parts.given(time=parts.only(clocks), interval=next(iter(periods), None))


def _series(sentence: Sentence) -> list[str]:
    for found in sentence.matches("per entity"):
        if stem_set(found["entity"].text) <= meanings.PEOPLE:
            raise Unread(found.tokens, "Say “for each”, or forecast the total: it divides by none.")
    names = parts.columns(sentence, f"{parts.GROUPING} each? {_SERIES} ((comma|and)+ .{_SERIES})*")
    listed = [token.column for token in sentence.all("named") if token.value.op == "in"]
    if names or listed:
        sentence.take("apart")
    return list(dict.fromkeys([*names, *listed]))


def _targets(sentence: Sentence, fields: dict[str, Any]) -> dict[str, Any]:
    parts.read_nouns(sentence)
    aggregates = [name for name in ("sum", "mean") if sentence.take(name)]
    if found := sentence.find("amount ((comma|and)+ .'the'? .amount)*"):
        if len(aggregates) > 1 or found.has("derived"):
            raise Unread(found.tokens, "Forecast the total of a column, or its mean.")
        sentence.drop(*found.tokens)
        first, *others = found.columns
        return parts.given(
            target=first, more_targets=others, aggregate=next(iter(aggregates), None)
        )
    _require_countable(sentence)
    if sentence.has("rows", "count", "condition") and "mean" not in aggregates:
        sentence.take("count", "new" if fields.get("time") else "")
        return {"aggregate": "count"} if sentence.has("rows") else {}
    return parts.given(aggregate=next(iter(aggregates), None))


def _require_countable(sentence: Sentence) -> None:
    """Rows can be counted, but not the different customers among them."""
    for found in sentence.matches("count? (flag|entity|category)"):
        token: Token = found["column"]
        if token.is_a("flag") and (found.has("count") or is_plural(token.text)):
            _become_rows(found)
        else:
            reason = "A forecast is of an amount, or of the number of rows, in each period."
            raise Unread(
                [token], reason, [f"the number of rows with {token.text}"] * token.is_a("flag")
            )


def _become_rows(found: Match) -> None:
    token = flag(found, True)
    found.sentence.tokens.insert(found.sentence.place(token) + 1, token.as_a("rows"))
