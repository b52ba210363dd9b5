"""Numbers that are codes, whose spelling matters: version 2.10 is not 2.1."""

from contextlib import suppress

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.language import meanings
from nbpilot_server.language.sentence import Sentence
from nbpilot_server.language.tokens import Token
from nbpilot_server.table import holds_numbers, labels


def read(sentence: Sentence) -> None:
    """Makes labels of the numbers that are a column's codes, before they are taken as amounts."""
    said = "(number|span|quoted)"
    for found in sentence.matches(f"column ([==]|[!=]|not)* {said} ((comma|or|and)+ {said})*"):
        column = sentence.column(found.tokens[0])
        tokens = [each for each in found.tokens[1:] if each.is_a("number", "span", "quoted")]
        if all(_is_written(each.text, column) for each in tokens) and (
            not holds_numbers(column) or any(_is_code(each.text, column) for each in tokens)
        ):
            for token in tokens:
                _label(sentence, token, [column.name])
    for found in sentence.matches("('for'|'in'|'of'|'on') .number"):
        token, columns = found["number"], sentence.table.columns.values()
        is_bare = "." in token.text and not found.after.is_a("amount", "rows")
        owners = [
            c.name for c in columns if is_bare and c.dtype == "str" and token.text in labels(c)
        ]
        if owners:
            _label(sentence, token, owners)


def spellings_of(number: float, column: ColumnProfile) -> list[str]:
    """The ways in which a column writes this number, if it keeps its cells as text too."""
    texts = labels(column.written) if column.written else []
    return [text for text in texts if _number(text) == number]


def has_rival(text: str, column: ColumnProfile) -> bool:
    """Whether the column has this text, and another for the same number."""
    number = _number(text)
    spellings = [] if number is None else spellings_of(number, column)
    return text in spellings and len(spellings) > 1


def _label(sentence: Sentence, token: Token, columns: list[str]) -> None:
    sentence.swap(token, token.as_a("label", value={name: [token.text] for name in columns}))


def _is_written(text: str, column: ColumnProfile) -> bool:
    """Only a column of numbers or of text can hold a code."""
    texts = column.written or column
    return column.kind != "datetime" and texts.dtype == "str" and text in labels(texts)


def _is_code(text: str, column: ColumnProfile) -> bool:
    """Of a column of numbers. A price of 2.50 is one of 2.5, however it was typed."""
    is_amount = meanings.is_money(column) or meanings.adds_up(column)
    return text in dict(column.words) or (has_rival(text, column) and not is_amount)


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return float(text.replace(",", "."))
    return None
