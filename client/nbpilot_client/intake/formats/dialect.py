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
from nbpilot_client.intake.formats.grid import Rows
from nbpilot_client.intake.raw import MAX_COLUMNS, check_size

SPACES = r"\s+"
# In order of preference: a comma inside a cell is likelier than a tab or a semicolon.
_USUAL = ["\t", ";", "|", ","]
_UNUSUAL = ["#", "\x1f", "\x01", "~", "^", ":", SPACES]
_SAMPLE_ROWS = 300
_COMMA_NUMBER = r"[-$€£]?((\d+|\d{1,3}(\.\d{3})+),\d+|\d{1,3}(,\d\d)*(,\d{3})+(\.\d+)?)( ?[%€])?"
_QUOTED = re.compile(r'(?<![^,;\t| \r\n])"([^"]*(?:""[^"]*)*)"(?![^,;\t| \r\n])')
_HARMLESS = str.maketrans({",": "."} | dict.fromkeys('\t;|#~^"\r\n', "_"))
_NAMED = {"tab": "\t", r"\t": "\t", "space": SPACES, " ": SPACES, SPACES: SPACES}
_ONE_COLUMN = "none"


def detect_dialect(text: str, chosen: str | None) -> tuple[dict[str, Any], list[str]]:
    """Options for `read_csv`, empty for a plain CSV; and a warning, if they are a guess."""
    masked = _QUOTED.sub(lambda field: f'"{field[1].translate(_HARMLESS)}"', text)
    _refuse_too_wide(masked)
    warnings: list[str] = []
    if chosen:
        separator = _checked(chosen, masked)
    elif declared := re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', text):
        separator = declared[1]
    else:
        separator, warnings = _best_separator(masked)
    options = _best_quoting(text, separator)
    if separator != SPACES and _is_spaced(text, separator):
        options["skipinitialspace"] = True
    if "\r" in text and "\n" not in text:
        options["lineterminator"] = "\r"  # Else pandas miscounts skipped rows.
    return {key: value for key, value in options.items() if (key, value) != ("sep", ",")}, warnings


def separator_name(options: dict[str, Any], width: int) -> str:
    """As `--separator` takes it."""
    separator: str = options.get("sep", ",")
    return _ONE_COLUMN if width == 1 else {"\t": "tab", SPACES: "space"}.get(separator, separator)


def line_ending(rows: Rows) -> str:
    """A mark that closes nearly every line, though it is not the separator; or none."""
    ends = [row[-1][-1:] for row in rows if len(row) > 1]
    return next((mark for mark in ";|" if ends.count(mark) >= 0.9 * len(ends) > 1), "")


def sample_rows(text: str, options: dict[str, Any], skipped: int = 0) -> Rows:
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
        rows = itertools.islice(reader, min(skipped, len(text)) + _SAMPLE_ROWS)
        return [[cell.strip() for cell in row] for row in rows]
    except csv.Error as error:
        raise Refusal(f"it is not delimited text ({error})") from error


def _refuse_too_wide(text: str) -> None:
    """Trying each separator on such lines would take long."""
    for line in text.split("\n", 5)[:5]:
        fewer, most = sorted(map(line.count, _USUAL))[-2:]
        if most >= MAX_COLUMNS and not fewer and "\r" not in line[:-1]:
            check_size(1, most + 1)


def _checked(chosen: str, text: str) -> str:
    if chosen.lower() == _ONE_COLUMN:
        return _splitting_nothing(text)
    separator = _NAMED.get(chosen.lower(), chosen)
    if separator != SPACES and (len(separator) != 1 or separator in '"\r\n\0'):
        raise Refusal(f"--separator is one character, 'tab', 'space' or 'none', not {chosen!r}")
    if _evenness(_filled(text, {"sep": separator}))[0] == 1:
        found = {"sep": _best_separator(text)[0]}
        likely = separator_name(found, _evenness(_filled(text, found))[0])
        raise Refusal(f"--separator {chosen!r} splits none of its lines; try {likely!r}")
    return separator


def _best_separator(text: str) -> tuple[str, list[str]]:
    present = [sep for sep in _USUAL + _UNUSUAL if sep == SPACES or sep in text]
    # A separator that only ends lines divides nothing.
    inner = re.sub(r"(?m)^([^;\n]*);+ *(?=\r?$)", r"\1", text)
    if ";" in inner:
        inner = text
    splits = {sep: _filled(inner, _best_quoting(inner, sep)) for sep in present}
    scores = {sep: _score(rows, sep) for sep, rows in splits.items()}
    best, *others = sorted(present, key=lambda sep: -scores[sep])
    if not scores[best]:
        even = [sep for sep in present if sep in _USUAL and _evenness(splits[sep][1:])[1] >= 0.8]
        doubt = "It was read as one column. To split its lines at {!r}, give --separator."
        whole = _splitting_nothing(text) if inner == text else ";"
        return whole, [doubt.format(sep) for sep in even[:1]]
    rivals = [sep for sep in others if sep in _USUAL and scores[sep] > scores[best] - 0.02]
    doubt = "Its lines were split at {!r}, but {!r} fits too. To change that, give --separator."
    return best, [doubt.format(best, sep) for sep in rivals[:1]]


def _splitting_nothing(text: str) -> str:
    whole = (s for s in reversed(_USUAL) if all(len(r) < 2 for r in _filled(text, {"sep": s})))
    return next(whole, "\x1f")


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
    # A title such as 'Tis the Season opens a quote that never closes, and would swallow rows.
    opened = len(re.findall(rf"(?m)(?:^|{edge})'", text))
    closed = len(re.findall(rf"(?m)(?:^|{edge})'(?:[^'\n]|'')*'(?={edge}|\r?$)", text))
    if '"' not in text and closed > 2 and closed >= 0.98 * opened:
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
        is_titled = share >= 0.75 and re.fullmatch(r"(19|20)\d\d", rows[0][0])
        if not is_titled and all(re.fullmatch(_COMMA_NUMBER, ",".join(row)) for row in even):
            return 0
        if not has_figures and (share < 0.7 or _reads_as_prose(even)):
            return 0
    if not first_splits and sum(len(row) > 1 for row in rows) < max(2, len(rows) / 5):
        return 0
    # Rows may be ragged, but those of a table all split.
    return (share + sum(len(row) > 1 for row in rows) / len(rows)) / 2 + _purity(even) / 10


def _purity(rows: Rows) -> float:
    """The share of cells that do not look as if they should have been split."""
    cells = [cell for row in rows[:20] for cell in row[:50]]
    if any("\t" in cell for cell in cells):
        return 0
    return sum(is_figure(c) or not re.search(r"[;|]|,\S", c) for c in cells) / len(cells)


def _reads_as_prose(rows: Rows) -> bool:
    return any(len(cell.split()) > 3 for cell in rows[0])


def _is_spaced(text: str, separator: str) -> bool:
    """Whether a space follows the separator as a rule, rather than now and then."""
    unquoted = re.sub(r'"[^"]*"', "x", text)
    return 2 * unquoted.count(separator + " ") > unquoted.count(separator) > 0
