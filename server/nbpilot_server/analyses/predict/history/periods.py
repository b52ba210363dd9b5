"""Reads the day and the window of a prediction: "in the 60 days after 2024-06-30"."""

import re
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from nbpilot_server.language.literals import Literal, Span, literals

_DAYS = {"day": 1, "week": 7, "fortnight": 14, "month": 30, "quarter": 90, "year": 365}
_UNIT = rf"(?P<unit>{'|'.join(_DAYS)})(?P<plural>s?)\b"
_LONGEST = 3660
# A date is rewritten as a run of @, and a number as a run of #, so that places stay as they are.
_FROM = r"(?:after|from|following|of|starting(?: from| on| after)?|beginning(?: on)?)"
_NEXT = "(?:next|following|coming)"
_END_OF = r"(?P<end>(?:the )?end of )?"
_LENGTH = re.compile(
    rf"(?<![\w#])(?:(?:in|within|over|during|for|with|use|using) (?:the |an? )?(?:{_NEXT} )?"
    rf"|(?:the )?{_NEXT} |(?=#+-))(?:(?P<number>#+)[ -]?)?{_UNIT}"
    r"(?: (?:window|horizon|period))?"
    rf"(?: (?P<from>{_FROM}) (?:{_END_OF}(?P<day>@+)|now|today))?",
    re.IGNORECASE,
)
_DAY = re.compile(
    r"\b(?:as[ _](?:of|at)|after|on|(?:prediction|cut-?off|snapshot|reference) date(?: is| of|:)?"
    r"|(?:using|from|with|given|based on) (?:only )?(?:the )?(?:data|history|what was known) "
    rf"(?:up to|until|through|to|on))\s+(?:{_END_OF}(?P<day>@+)|(?<=of )(?:today|now)\b)",
    re.IGNORECASE,
)
_STRETCH = re.compile(
    r"(?i)\b(?:(?:between|from) (?P<first>@+) (?:and|to) (?P<last>@+)|(?:in|during) (?P<all>@+))"
)
_DEADLINE = re.compile(rf"(?i)\bby {_END_OF}(?P<day>@+)")


@dataclass
class Period:
    as_of: date | None = None
    days: int | None = None
    places: list[tuple[int, int]] = field(default_factory=list)
    """Of the words that were read. Any that disagree with the first are left unread."""
    notes: list[str] = field(default_factory=list)


def read(text: str, start: int = 0, end: int | None = None) -> Period:
    found, (masked, values) = Period(), _masked(text)
    at = start, len(text) if end is None else end

    def span(match: re.Match[str], group: str) -> tuple[date, date] | None:
        value = values.get(match.start(group))
        return value.days() if isinstance(value, Span) and value.year else None

    def one_day(match: re.Match[str], is_end: bool = False) -> date | None:
        days = span(match, "day")
        return days[1] if days and (days[0] == days[1] or match["end"] or is_end) else None

    def take(match: re.Match[str], as_of: date | None, days: int | None = None) -> None:
        is_new = not any(a < match.end() and match.start() < b for a, b in found.places)
        agrees = found.as_of in (None, as_of or found.as_of) and found.days in (
            None,
            days or found.days,
        )
        if is_new and agrees and 0 < (1 if days is None else days) <= _LONGEST:
            found.as_of, found.days = as_of or found.as_of, days or found.days
            found.places.append(match.span())

    for match in _LENGTH.finditer(masked, *at):
        number = values[match.start("number")].value if match["number"] else 1
        is_vague = not match["number"] and match["plural"]
        day = one_day(match, match["from"] == "after") if match["day"] else None
        if is_vague or number % 1 or (match["day"] and not day):
            continue
        if (
            day
            and match["from"].startswith(("starting", "beginning"))
            and "after" not in match["from"]
        ):
            day -= timedelta(1)
        take(match, day, days := int(number) * _DAYS[match["unit"].lower()])
        if match["unit"].lower() not in ("day", "week", "fortnight"):
            said = text[match.start("number" if match["number"] else "unit") : match.end("plural")]
            found.notes.append(f'"{said}" was read as {days} days.')
    for match in _STRETCH.finditer(masked, *at):
        first, last = (span(match, "all" if match["all"] else name) for name in ("first", "last"))
        if first and last:
            take(match, first[0] - timedelta(1), (last[1] - first[0]).days + 1)
    for match in _DAY.finditer(masked, *at):
        day = one_day(match, match[0].lower().startswith("after")) if match["day"] else None
        # "Will churn on Monday" is no day of prediction, but "On Monday, who will" is.
        is_placed = not match[0].lower().startswith("on") or not text[start : match.start()].strip()
        if is_placed and (day or not match["day"]):
            take(match, day)
    for match in _DEADLINE.finditer(masked, *at):
        if found.as_of and (day := one_day(match)):
            take(match, None, (day - found.as_of).days)
    return found


def length(answer: str) -> int | None:
    """Of "60", "60 days" or "in the next two months"."""
    said = f"{answer} days" if answer.isdigit() else answer
    return read(said).days or read(f"in {said}").days


def day(answer: str) -> date | None:
    return read(answer).as_of or read(f"as of {answer}").as_of


def _masked(text: str) -> tuple[str, dict[int, Any]]:
    letters, values = list(text), {}
    found: list[Literal] = [each for each in literals(text) if each.role in ("span", "number")]
    for start, end, role, value in sorted(found, key=lambda each: each.start - each.end):
        is_open = text[start:end] == "".join(letters[start:end])
        if is_open and (role == "number" or value.year):
            letters[start:end] = ("@" if role == "span" else "#") * (end - start)
            values[start] = value
    return "".join(letters), values
