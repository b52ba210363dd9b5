"""A criterion is a Python expression. It may end in a comment, which says it in plain words:

    len(joined) == len(df)  # The join added no rows.

Python ignores the comment, so any client that evaluates criteria evaluates these too. The sentence
is plain text, in which names stand between backticks.
"""

import regex as re  # possessive quantifiers, which `re` lacks before Python 3.11

_COMMENTED = re.compile(
    r"""(?P<expression>(?:
        [^'"\#]++ | \#[^\n]*+\n
        | (?P<triple>'{3}|"{3}) (?:\\.|.)*? (?P=triple)
        | "(?:\\.|[^"\\])*+" | '(?:\\.|[^'\\])*+'
    )*+) \#(?P<sentence>[^\n]*)""",
    re.VERBOSE | re.DOTALL,
)


def with_sentence(expression: str, sentence: str) -> str:
    """On one line, since whatever followed a line break would be code."""
    printable = "".join(letter if letter.isprintable() else " " for letter in sentence)
    return f"{expression_of(expression)}  # {' '.join(printable.split())}"


def expression_of(criterion: str) -> str:
    match = _COMMENTED.fullmatch(criterion.strip())
    return (match["expression"] if match else criterion).strip()


def sentence_of(criterion: str) -> str:
    """Empty if it has none."""
    match = _COMMENTED.fullmatch(criterion.strip())
    return match["sentence"].strip() if match else ""


def in_words(criterion: str) -> str:
    """For a message: its sentence, or else its expression."""
    return sentence_of(criterion) or expression_of(criterion)


def quoted(criterion: str) -> str:
    """For the middle of another sentence."""
    sentence = sentence_of(criterion).removesuffix(".")
    return f"“{sentence}”" if sentence else expression_of(criterion)
