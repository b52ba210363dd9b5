"""What a single cell or name looks like."""

import re
import unicodedata

# What `read_csv` documents as missing by default.
PANDAS_MARKERS = {
    *("", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN"),
    *("<NA>", "N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"),
}
_SPREADSHEET_ERRORS = {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV"}
# Among words, "None" or "-" may be a category. Among numbers or dates, it is a gap.
TEXT_MARKERS = (PANDAS_MARKERS - {"None"}) | _SPREADSHEET_ERRORS | {"?", "\\N", "(null)"}
MARKERS = TEXT_MARKERS | {
    spelled
    for word in ("none", "null", "nil", "na", "n/a", "n.a.", "nan", "missing", "k.a.", "(blank)")
    for spelled in (word, word.upper(), word.title())
}
MARKERS |= {"-", "--", "---", "–", "—", ".", "..", "...", ":", "NaT", "0000-00-00"}
MARKERS |= {"0000-00-00 00:00:00", "$-", "$ -"}

_FIGURE = re.compile(
    r"[-+−(]?[$€£¥₹]? ?-?[.,]?\d[\d.,'’ \xa0\u202f]*([eE][-+]?\d+)? ?[%$€£)-]?"
    r"|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T]\d.*)?"
    r"|\d\d?[- ][A-Z][a-z]{2}[- ]\d{2,4}"
)


def is_figure(cell: str) -> bool:
    """A number or a date, as opposed to a word."""
    return len(cell) < 50 and _FIGURE.fullmatch(cell) is not None


def is_word(cell: str) -> bool:
    return cell not in MARKERS and not is_figure(cell)


def tidy_name(name: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(name)).replace("\ufeff", "").split())


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spacing or underscores."""
    return re.sub(r"[\s_]+", "", tidy_name(name)).casefold()


def name_words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+|#", spaced.lower())


def distinct_names(names: list[str]) -> tuple[list[str], list[str]]:
    """Names as pandas would give them, but tidied; and those that were repeated."""
    tidied = [tidy_name(name) or f"Unnamed: {index}" for index, name in enumerate(names)]
    reserved = set(tidied)
    copies: dict[str, int] = {}
    result = []
    for name in tidied:
        fresh = name
        while name in copies and fresh in reserved:
            copies[name] += 1
            fresh = f"{name}.{copies[name]}"
        copies.setdefault(name, 0)
        reserved.add(fresh)
        result.append(fresh)
    return result, [name for name, count in copies.items() if count]
