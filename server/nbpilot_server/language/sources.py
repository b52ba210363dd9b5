"""Words that only say where the table is: "in the Orders sheet", "across both files".

Intake has picked the sheet already. One that it did not read is left as unread words.
"""

import re

from nbpilot_server.table import Table, file_name, labels

_PLACE = r"(?:in|on|from|of|for|across|over|using|use|with)"
_SHEET = r"(?:(?:work)?sheet|tab)"
_WHOLE = r"(?:workbook|excel (?:file|workbook))"
_EVERY = (
    rf"(?:all|both)(?: of)?(?: the)?(?: \w+)?? (?:{_SHEET}|file|workbook)s(?: together| combined)?"
)


def without_places(text: str, table: Table) -> str:
    """With blanks in their place, so that the other words stay where they are."""
    main, places = table.main, [_WHOLE]
    sheets = main.read_with.sheets if main.read_with else []
    if any(column.is_origin for column in main.columns):
        places.append(_EVERY)
    if not table.having("part"):
        places.append(_quoted(file_name(main), "(?:file|workbook)"))
    if len(sheets) == 1:
        places.append(_quoted(sheets[0], _SHEET, is_enough=not _means_more(sheets[0], table)))
    pattern = rf"(?i)(?<!\w){_PLACE} (?:the |this |my )?(?:{'|'.join(places)})(?![^\W_]|\.\w),?"
    return re.sub(pattern, lambda found: " " * len(found[0]), text)


def _quoted(name: str, noun: str, is_enough: bool = True) -> str:
    said = rf"""["“'`]?{re.escape(name)}["”'`]?"""
    return "|".join([f"{noun} (?:called |named )?{said}", f"{said} {noun}", *[said] * is_enough])


def _means_more(name: str, table: Table) -> bool:
    """A sheet called 2024 or North may hold other rows too, so "in 2024" stays a filter."""
    if table.named("datetime") and re.search(
        r"(?i)\d|^(jan|feb|ma[ry]|apr|ju|aug|sep|oct|nov|dec)", name
    ):
        return True
    known = (each for c in table.columns.values() for each in (c.name, *labels(c)))
    return any(name.casefold() in str(each).casefold() for each in known)
