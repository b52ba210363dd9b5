"""What the user, and other files, have settled about each column."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TypeVar

import pandas as pd

from nbpilot_client.intake.cells import name_key
from nbpilot_client.intake.columns.centuries import LAST_YEARS
from nbpilot_client.intake.columns.finding import Finding, Given, distinct, flag
from nbpilot_client.intake.errors import IntakeError, Refusal, listed
from nbpilot_client.intake.raw import Expected
from nbpilot_protocols.profile import ColumnKind, ReadAs, Spelling

_Choice = TypeVar("_Choice")


def given_for(name: str, expected: Expected) -> Given:
    hint, read_as = expected.spellings.get(name), expected.read_as
    hint = hint if hint and hint.holds != "nothing" else None
    date_format = _chosen(read_as.date_formats, name)
    if kind := chosen_kind(name, read_as):
        holds = kind if kind in ("number", "boolean", "datetime") else "text"
        if hint is None or hint.holds != holds:
            hint = Spelling.model_validate({"holds": holds})
    return Given(hint, kind is not None, date_format, read_as.decimal)


def chosen_kind(name: str, read_as: ReadAs) -> ColumnKind | None:
    implied: ColumnKind | None = "datetime" if _chosen(read_as.date_formats, name) else None
    return _chosen(read_as.kinds, name) or implied


def _chosen(choices: Mapping[str, _Choice], name: str) -> _Choice | None:
    """A name may be typed in another case, or with other spacing."""
    alike = (choice for typed, choice in choices.items() if name_key(typed) == name_key(name))
    return choices.get(name) or next(alike, None)


def split_format(date_format: str) -> tuple[str, int | None]:
    """The format of the clock, since offsets are found apart; and its "until" year."""
    form, until, year = date_format.partition(" until ")
    if until and not (year.isdecimal() and int(year) in LAST_YEARS):
        raise ValueError(f"'until' takes a year from {LAST_YEARS[0]} to {LAST_YEARS[-1]}")
    return re.sub(r" ?(%:?[zZ]|(?<!%)Z|UTC|GMT)$", "", form), int(year) if until else None


def check_choices(read_as: ReadAs) -> None:
    """Before any file is read."""
    for name, date_format in read_as.date_formats.items():
        typed = flag("date-format", name, date_format)
        if (kind := chosen_kind(name, read_as)) != "datetime":
            raise IntakeError(f"{typed} contradicts {flag('column-kind', name, str(kind))}.")
        try:
            form = split_format(date_format)[0]
            if "%" not in form:
                raise ValueError("write it with codes, as in %d/%m/%Y %H:%M")
            pd.to_datetime(pd.Series(["?"]), format=form, errors="coerce")
        except (ValueError, re.error) as error:
            raise IntakeError(f"{typed}: {error}.") from None


def check_names(read_as: ReadAs, columns: Iterable[str]) -> None:
    """`columns` are those of all the files."""
    names = list(dict.fromkeys(columns))
    keys = set(map(name_key, names))
    for option, choices in (("column-kind", read_as.kinds), ("date-format", read_as.date_formats)):
        for typed in choices:
            if name_key(typed) not in keys:
                near = get_close_matches(typed, names)
                hint = f"Did you mean {listed(near)}?" if near else f"It has {listed(names, 20)}."
                raise IntakeError(f"--{option}: the data has no column {typed!r}. {hint}")


def check_fit(name: str, finding: Finding, expected: Expected) -> None:
    """A choice that fits no cell is a mistake. In a file to predict for, rows are kept anyway."""
    kind = chosen_kind(name, expected.read_as)
    if kind and finding.all_failed and finding.failed is not None and not expected.every_row:
        form = _chosen(expected.read_as.date_formats, name)
        typed = flag("date-format", name, form) if form else flag("column-kind", name, kind)
        examples = listed(distinct(finding.failed).tolist(), 3)
        raise Refusal(f"{typed} fits none of that column's values, which are {examples}")
