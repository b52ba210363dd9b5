"""Finds the separator and quoting of delimited text, from its first lines.

`csv.Sniffer` is misled by title rows and decimal commas, so each candidate is tried instead.
"""

import csv
import io
import itertools
import re
from collections import Counter
from typing import Any

from nbpilot_client.intake.cells import MARKERS, is_figure
from nbpilot_client.intake.errors import Refusal

Rows = list[list[str]]

SPACES = r"\s+"
# In order of preference: a comma inside a cell is likelier than a tab or a semicolon.
_USUAL = ["\t", ";", "|", ","]
_UNUSUAL = ["#", "\x1f", "\x01", "~", "^", ":", SPACES]
_SAMPLE_ROWS = 300
_COMMA_NUMBER = r"[-$€£]?[\d.]+(,[\d.]+)*( ?[%€])?"


def detect_dialect(text: str) -> dict[str, Any]:
    """Options for `read_csv`; empty for a plain CSV."""
    if declared := re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', text):
        options = _best_quoting(text, declared[1])
    else:
        options = _best_separator(text)
    separator = options["sep"]
    if separator != SPACES and _is_spaced(text, separator):
        options["skipinitialspace"] = True
    if "\r" in text and "\n" not in text:
        options["lineterminator"] = "\r"  # Else pandas miscounts skipped rows.
    return {key: value for key, value in options.items() if (key, value) != ("sep", ",")}


def sample_rows(text: str, options: dict[str, Any]) -> Rows:
    separator = options.get("sep", ",")
    if separator == SPACES:
        text, separator = re.sub(r"[ \t]+(?![^ \t\r\n])", "", text).replace("\t", " "), " "
    # Raising the limit is harmless to other users of the module; lowering it would not be.
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 1))
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quotechar=options.get("quotechar", '"'),
        escapechar=options.get("escapechar"),
        quoting=options.get("quoting", csv.QUOTE_MINIMAL),
        skipinitialspace=separator == " " or options.get("skipinitialspace", False),
    )
    try:
        return [[cell.strip() for cell in row] for row in itertools.islice(reader, _SAMPLE_ROWS)]
    except csv.Error as error:
        raise Refusal(f"it is not delimited text ({error})") from error


def _best_separator(text: str) -> dict[str, Any]:
    present = [sep for sep in _USUAL + _UNUSUAL if sep == SPACES or sep in text]
    candidates = [_best_quoting(text, separator) for separator in present]
    scores = [_score(_filled(text, options), options["sep"]) for options in candidates]
    if max(scores) > 0:
        return candidates[scores.index(max(scores))]
    # A single column: any separator that splits nothing will do.
    whole = (s for s in reversed(_USUAL) if all(len(r) < 2 for r in _filled(text, {"sep": s})))
    return {"sep": next(whole, "\x1f")}


def _filled(text: str, options: dict[str, Any]) -> Rows:
    rows = [row for row in sample_rows(text, options) if any(row)]
    return [row for row in rows if not row[0].startswith("# ")] or rows


def _best_quoting(text: str, separator: str) -> dict[str, Any]:
    plain: dict[str, Any] = {"sep": separator}
    edge = r"[ \t]" if separator == SPACES else re.escape(separator)
    choices = [plain]
    if re.search(rf"{edge} +\"", text):
        choices.append(plain | {"skipinitialspace": True})
    if re.search(rf'\\"(?!{edge}|[\r\n"]|$)', text):
        choices.insert(0, plain | {"escapechar": "\\"})
    if '"' not in text and len(re.findall(rf"(?m)(?:^|{edge})'[^'\n]*'(?={edge}|\r?$)", text)) > 2:
        choices.insert(0, plain | {"quotechar": "'"})
    if separator == "\t" and re.search(r'(?m)(^|\t)"[^"\t\n]*("[^"\t\r\n]|\t.*\n[^"]*$)', text):
        choices.insert(0, plain | {"quoting": csv.QUOTE_NONE})
    if len(choices) == 1:
        return plain
    return max(choices, key=lambda options: _evenness(_filled(text, options))[1])


def _evenness(rows: Rows) -> tuple[int, float]:
    """The usual number of fields in rows that split, and the share of all rows that have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 1, 0
    width = max(widths, key=lambda width: (widths[width], width))
    return width, widths[width] / len(rows)


def _score(rows: Rows, separator: str) -> float:
    """How well a separator explains the rows; 0 if it is more likely part of the values."""
    width, share = _evenness(rows)
    if width == 1:
        return 0
    even = [row for row in rows if len(row) == width]
    has_figures = any(
        all(is_figure(cell) or cell in MARKERS for cell in column) and any(column)
        for column in zip(*even[1:], strict=True)
    )
    first_splits = len(rows[0]) > 1
    if separator in _UNUSUAL:
        if separator not in (SPACES, ":") and share == 1:
            return 0.9
        named = not any(map(is_figure, even[0])) or (first_splits and share == 1)
        named = named or len(rows[0]) == width - 1 > 1  # R names every column but the first.
        return 0.8 * share if has_figures and named and share >= 0.5 else 0
    if separator == "," and not first_splits:
        if all(re.fullmatch(_COMMA_NUMBER, ",".join(row)) for row in even) and width <= 3:
            return 0
        if not has_figures and (share < 0.7 or _reads_as_prose(even)):
            return 0
    if not first_splits and sum(len(row) > 1 for row in rows) < max(2, len(rows) / 5):
        return 0
    # Rows may be ragged, but those of a table all split.
    return (share + sum(len(row) > 1 for row in rows) / len(rows)) / 2


def _reads_as_prose(rows: Rows) -> bool:
    return any(len(cell.split()) > 3 for cell in rows[0])


def _is_spaced(text: str, separator: str) -> bool:
    """Whether a space follows the separator as a rule, rather than now and then."""
    unquoted = re.sub(r'"[^"]*"', "x", text)
    return 2 * unquoted.count(separator + " ") > unquoted.count(separator) > 0
