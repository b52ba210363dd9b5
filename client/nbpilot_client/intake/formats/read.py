"""Hands a file to the reader of its format."""

import codecs
import re
from itertools import islice

from nbpilot_client.intake.errors import Refusal, listed
from nbpilot_client.intake.files.encoding import detect_encoding
from nbpilot_client.intake.files.source import STATISTICS, Source
from nbpilot_client.intake.formats.delimited import read_delimited
from nbpilot_client.intake.formats.records import looks_like_json, read_json
from nbpilot_client.intake.formats.statistics import read_statistics
from nbpilot_client.intake.formats.typed import read_columnar
from nbpilot_client.intake.formats.workbook import read_workbook
from nbpilot_client.intake.raw import Expected, RawTable

_MARKUP = re.compile(r"(?i)\s*<(\?xml|!doctype|!--|(html|head|body|table|div|meta|script)[\s>])")
_COMMENTS = re.compile(r"(\s*(//|/\*|#|```).*\n)+")
_CONTROLS = re.compile(r"[\x00\x02-\x08\x0e-\x1a]")


def read_raw(source: Source, expected: Expected, may_skim: bool) -> RawTable:
    if source.is_workbook:
        return read_workbook(source, expected)
    if source.format in STATISTICS:
        return read_statistics(source, expected)
    if source.format in ("parquet", "feather"):
        return read_columnar(source, expected, may_skim)

    encoding = _encoding(source, expected)
    try:
        raw = _read_text(source, encoding, expected, may_skim)
    except UnicodeError as error:
        raise Refusal(
            f"it is not all {encoding} text; name its encoding with --encoding"
        ) from error
    if not (expected.read_as.encoding or encoding.startswith("utf")):
        raw.warnings.insert(0, _about_guess(source, encoding))
    raw.read_with = raw.read_with.replace(encoding=encoding)
    return raw


def _encoding(source: Source, expected: Expected) -> str:
    if chosen := expected.read_as.encoding:
        try:
            "".encode(chosen)
        except (LookupError, ValueError):
            raise Refusal(f"--encoding {chosen!r} is unknown; try utf-8 or cp1252") from None
        return codecs.lookup(chosen).name
    found = detect_encoding(source)
    if found in (None, "ascii", "utf-8-sig"):
        return "utf-8"
    # The training file had more text to tell one legacy encoding from another.
    taught = expected.encoding or "utf-8"
    return str(found) if "utf" in f"{found} {taught}" else taught


def _about_guess(source: Source, encoding: str) -> str:
    lines = (
        line for block in source.blocks() if not block.isascii() for line in block.split(b"\n")
    )
    text = b" ".join(islice((line for line in lines if not line.isascii()), 20))
    words = re.findall(r"\w{0,15}[^\x00-\x7f]\w{0,15}", text.decode(encoding, "replace"))
    return (
        f"The file is not UTF-8; it was read as {encoding}, which gives "
        f"{listed(list(dict.fromkeys(words))[:3])}. If that is wrong, give --encoding "
        "(Western European is cp1252)."
    )


def _read_text(source: Source, encoding: str, expected: Expected, may_skim: bool) -> RawTable:
    start = source.head()
    marked = start.decode(encoding, "replace")
    head = marked.removeprefix("\ufeff")
    if not head.strip():
        raise Refusal("it is empty")
    is_garbled = b"\n" in start and "\n" not in head
    if is_garbled or len(_CONTROLS.findall(head[:8192])) > max(2, len(head[:8192]) / 50):
        raise Refusal(f"it is binary, or text in another --encoding than {encoding}")
    if _MARKUP.match(head):
        raise Refusal("it is HTML or XML, not a table; a failed download can leave such a page")
    if (preamble := _COMMENTS.match(head)) and looks_like_json(head[preamble.end() :]):
        raise Refusal("it is JSON below a comment or a code fence; remove those lines")
    options = ({} if encoding == "utf-8" else {"encoding": encoding}) | source.options
    if looks_like_json(head) and not expected.read_as.separator:
        return read_json(source, marked, options, expected)
    return read_delimited(source, head, options, expected, may_skim)
