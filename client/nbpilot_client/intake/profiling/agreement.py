"""What the files of one table must share, so that a column stacks."""

from collections.abc import Sequence

from nbpilot_client.intake.columns.finding import MIXED
from nbpilot_protocols.profile import ColumnProfile, Spelling


def for_all(spelling: Spelling, columns: Sequence[ColumnProfile]) -> Spelling:
    """`columns` are one column in each file. If one needs a companion, they all get it."""
    if spelling.holds not in ("number", "datetime"):
        return spelling
    own = [column.spelling for column in columns if column.spelling]
    zones = {each.zone for each in own if each.holds == "datetime"}
    has_words = any(each.keeps_text or each.holds == "text" for each in own)
    return spelling.replace(
        zone=MIXED if len(zones) > 1 else next(iter(zones), None),
        keeps_text=has_words or _spell_a_number_apart(columns) or None,
    )


def may_differ(ours: Spelling, agreed: Spelling) -> bool:
    """Whether a column that holds what it should could still be read otherwise."""
    return (
        bool(ours.guessed)
        or {ours.na_is_value, agreed.na_is_value} == {True, False}
        or (ours.zone, ours.keeps_text) != (agreed.zone, agreed.keeps_text)
        or agreed.last_year not in (None, ours.last_year)
    )


def _spell_a_number_apart(columns: Sequence[ColumnProfile]) -> bool:
    """As `2.1` in one file and `2.10` in the next."""
    if not any(column.spelt for column in columns):
        return False
    pairs = {
        pair
        for column in columns
        for pair in column.spelt or [(number, str(number)) for number, _ in column.counts or []]
    }
    return len(dict(pairs)) < len(pairs)
