"""What a column's name and profile say about its role, before any cell has looked at it."""

import re
from functools import lru_cache
from pathlib import PurePosixPath

from nbpilot_protocols.profile import ColumnProfile, FileProfile
from nbpilot_server.table import holds_numbers

_OF_PEOPLE = (
    "customer cust client user member account subscriber buyer person people patient employee "
    "staff student player household contact donor guest passenger driver borrower owner "
    "applicant participant respondent lead kunde kunden cliente email mail phone birth "
    "birthday dob gender sex surname firstname lastname signup salary"
)
FEWEST_ENTITIES = 10

_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed|al|ors?)$|(?<=\w{3})(?:ies|es|e|y|(?<!s)s)$")


@lru_cache(maxsize=100_000)
def stems(name: str) -> list[str]:
    words = re.findall(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+|\d+", _HUMP.sub(" ", name))
    return [_ENDING.sub("", word.casefold()) for word in words]


_ID_WORDS = frozenset(stems("id ids uuid guid pid uid sku rownames unnamed"))
_BARE_WORDS = _ID_WORDS | frozenset(stems("nr serial"))
_SERIAL_WORDS = frozenset(stems("no nr num number key code index idx row order serial ref"))
_INDIVIDUALS = frozenset(
    stems(
        "patient subject participant person individual user customer client member account "
        "student employee player household device machine animal session visitor respondent"
    )
)
_SETTINGS = frozenset(
    stems(
        "unit cluster site school class classroom teacher clinic hospital centre center ward "
        "doctor practice store shop branch firm company team family litter village district city "
        "county state country market plot block batch plant tree farm herd lab rater"
    )
)
_TIME_WORDS = frozenset(stems("year month week day date time period wave visit quarter hour age"))
_BIRTH_WORDS = frozenset(stems("birth birthday birthdate dob born"))
_CLASS_WORDS = frozenset(stems("class label type category group cluster segment species"))


def is_named_as_id(name: str) -> bool:
    words = stems(name)
    return bool(_ID_WORDS.intersection(words[:1] + words[-1:])) or name.endswith("编号")


def is_named_as_individual(name: str) -> bool:
    """`patient`, `customer_id` and `user_no`, but not `customer_age` or a count of `users`."""
    words = set(stems(name))
    if name.casefold().endswith("s"):
        return False
    return bool(words & _INDIVIDUALS) and words <= _INDIVIDUALS | _ID_WORDS | _SERIAL_WORDS


def is_bare_id(name: str) -> bool:
    return bool(words := set(stems(name))) and words <= _BARE_WORDS


def is_named_as_setting(name: str) -> bool:
    """`school` and `store_no`, but not `school_type`."""
    words = set(stems(name))
    if name.casefold() == "count":  # it has the stem of "county"
        return False
    return bool(words & _SETTINGS) and words <= _SETTINGS | _ID_WORDS | _SERIAL_WORDS | {"nam"}


def is_named_as_time(name: str) -> bool:
    return bool(_TIME_WORDS.intersection(stems(name))) and not is_named_as_id(name)


def is_birth_date(name: str) -> bool:
    return bool(_BIRTH_WORDS.intersection(stems(name)))


def is_named_as_class(name: str) -> bool:
    return bool(_CLASS_WORDS.intersection(stems(name)))


def is_named_like(name: str, other: str) -> bool:
    """As `price_per_area` is like `SalePrice`."""
    return any(len(word) > 2 and word in stems(other) for word in stems(name))


def is_label(column: ColumnProfile) -> bool:
    """Whether it could name things, as text and whole numbers can."""
    return column.kind not in ("datetime", "boolean", "text") and bool(
        column.whole or not holds_numbers(column)
    )


def is_of_people(file: FileProfile) -> bool:
    telling = set(stems(_OF_PEOPLE))
    labels = [PurePosixPath(file.path).stem, *(column.name for column in file.columns)]
    return any(telling.intersection(stems(label)) for label in labels)


def identifier_evidence(column: ColumnProfile, rows: int) -> str | None:
    """Why the column names rows rather than describes them, if it does."""
    if column.is_origin:
        return "it only says which file or sheet a row is from"
    present = rows - column.missing
    # Copied rows repeat an identifier, so that intake may have taken it for a category.
    is_named = is_named_as_id(column.name) or is_named_as_individual(column.name)
    is_label_per_row = column.kind == "category" and column.distinct >= max(
        FEWEST_ENTITIES, present * (0.5 if is_named else 0.9)
    )
    if column.kind == "identifier" or is_label_per_row:
        return f"{column.distinct:,} different values in {present:,} rows"
    return None
