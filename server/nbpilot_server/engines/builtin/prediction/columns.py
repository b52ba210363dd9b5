"""What a column's name and profile say about its role, before any model sees it."""

import re

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.engines.builtin.mentions import stems
from nbpilot_server.engines.builtin.table import holds_numbers

FEWEST_ENTITIES = 10

_ID_WORDS = frozenset(stems("id ids uuid guid pid uid sku rownames unnamed"))
_SERIAL_WORDS = frozenset(stems("no nr num number key code index idx row order serial ref"))
_INDIVIDUALS = frozenset(
    stems(
        "patient subject participant person individual user customer client member account "
        "student employee player household device machine animal session"
    )
)
_BIRTH_WORDS = frozenset(stems("birth birthday birthdate dob born"))


def is_named_as_id(name: str) -> bool:
    words = stems(name)
    return bool(_ID_WORDS.intersection(words[:1] + words[-1:])) or name.endswith("编号")


def is_named_as_individual(name: str) -> bool:
    """`patient`, `customer_id` and `user_no`, but not `customer_age`."""
    words = set(stems(name))
    return bool(words & _INDIVIDUALS) and words <= _INDIVIDUALS | _ID_WORDS | _SERIAL_WORDS


def is_birth_date(name: str) -> bool:
    return bool(_BIRTH_WORDS.intersection(stems(name)))


def is_label(column: ColumnProfile) -> bool:
    """Whether it could name things, as text and whole numbers can."""
    return column.kind not in ("datetime", "boolean") and bool(
        column.whole or not holds_numbers(column)
    )


def is_prose(column: ColumnProfile) -> bool:
    several_words = [re.search(r"\s\S|[\u3400-\u9fff]{4}", str(x)) for x in column.examples]
    return column.kind == "text" and (not several_words or any(several_words))


def identifier_evidence(column: ColumnProfile, rows: int) -> str | None:
    """Why the column names rows rather than describes them, if it does."""
    present = rows - column.missing
    if not is_label(column) or column.distinct < max(5, present / 2):
        return None
    spread = f"{column.distinct:,} different values in {present:,} rows"
    if column.kind == "identifier" or is_named_as_id(column.name):
        return spread
    if column.distinct < 0.9 * present:
        return None
    if not holds_numbers(column):
        return None if is_prose(column) else spread
    if _SERIAL_WORDS.issuperset(stems(column.name)) or is_named_as_individual(column.name):
        return spread
    # Measurements packed this tightly would collide; only a counter avoids it.
    span = float(column.max or 0) - float(column.min or 0)
    is_counter = column.distinct == present >= 40 and span < present * min(10, present / 25)
    return f"a counter, with {spread}" if is_counter else None
