"""Writes the format that one date is in."""

import re

ISO = "ISO8601"
_TIME = re.compile(
    r"(?P<gap>T|,? +)\d\d?:\d\d(?P<seconds>:\d\d)?(?P<fraction>\.\d+)?(?P<half> ?[AaPp][Mm])?$"
)
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?"
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"


def format_of(value: str, day_first: bool) -> str | None:
    """`value` has no offset."""
    if len(value) > 60:
        return None
    if re.fullmatch(_ISO, value):
        return ISO
    time = _TIME.search(value)
    date = _date_format(value[: time.start()] if time else value, day_first)
    if date is None or time is None:
        return date
    clock = ("%I:%M" if time["half"] else "%H:%M") + (":%S" if time["seconds"] else "")
    clock += ".%f" if time["fraction"] else ""
    return date + time["gap"] + clock + re.sub(r"\w+", "%p", time["half"] or "")


def _date_format(date: str, day_first: bool) -> str | None:
    if found := re.fullmatch(r"[12]\d{3}([-/.])\d\d?\1\d\d?", date):
        return found[1].join(["%Y", "%m", "%d"])
    if re.fullmatch(r"\d{4}年\d\d?月\d\d?日", date):
        return "%Y年%m月%d日"
    if re.fullmatch(r"(19|20)\d\d-\d\d", date):
        return "%Y-%m"
    if found := re.fullmatch(r"\d\d?([-/.])\d\d?\1([12]\d{3}|9999|\d\d)", date):
        if found[1] != "/" and len(found[2]) == 2 and len(date) < 8:
            return None  # A version or a score, such as 1.2.10.
        order = ["%d", "%m"] if day_first else ["%m", "%d"]
        return found[1].join([*order, "%Y" if len(found[2]) == 4 else "%y"])
    return _named_month_format(date)


def _named_month_format(date: str) -> str | None:
    parts = re.findall(r"[A-Za-z]+|\d+|[-/., ]+|.", date)
    numbers = [part for part in parts if part.isdigit()]
    if not (len(numbers) == 2 or (len(numbers) == 1 and len(numbers[0]) == 4)):
        return None
    codes = []
    for part in parts:
        if re.match(_MONTH, part.lower()):
            codes.append("%b" if len(part) == 3 else "%B")
        elif re.match("mon|tue|wed|thu|fri|sat|sun", part.lower()):
            codes.append("%a" if len(part) == 3 else "%A")
        elif part.isdigit():
            codes.append("%Y" if len(part) == 4 else "%y" if "%d" in codes else "%d")
        elif re.fullmatch(r"[-/., ]+", part):
            codes.append(part)
        else:
            return None
    fields = [code.lower() for code in codes if code.startswith("%")]
    is_date = {"%b", "%y"} <= set(fields) and len(set(fields)) == len(fields)
    return "".join(codes) if is_date else None
