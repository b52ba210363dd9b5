"""Hands a file to the reader of its format."""

import re

from nbpilot_client.intake.errors import Refusal
from nbpilot_client.intake.files.encoding import detect_encoding
from nbpilot_client.intake.files.source import Source
from nbpilot_client.intake.formats.delimited import read_delimited
from nbpilot_client.intake.formats.typed import looks_like_json, read_columnar, read_json
from nbpilot_client.intake.formats.workbook import read_workbook
from nbpilot_client.intake.raw import Expected, RawTable

_MARKUP = re.compile(r"(?i)\s*<(\?xml|!doctype|!--|(html|head|body|table|div|meta|script)[\s>])")
_COMMENTS = re.compile(r"(\s*(//|/\*|#|```).*\n)+")


def read_raw(source: Source, expected: Expected, may_skim: bool) -> RawTable:
    if source.format in ("xlsx", "ods", "workbook"):
        return read_workbook(source, expected)
    if source.format in ("parquet", "feather"):
        return read_columnar(source, expected, may_skim)

    options, warnings = detect_encoding(source, expected.encoding)
    marked = source.head().decode(options.get("encoding", "utf-8"), "replace")
    head = marked.removeprefix("\ufeff")
    if not head.strip():
        raise Refusal("it is empty")
    if _MARKUP.match(head):
        raise Refusal("it is HTML or XML, not a table; a failed download can leave such a page")
    if (preamble := _COMMENTS.match(head)) and looks_like_json(head[preamble.end() :]):
        raise Refusal("it is JSON below a comment or a code fence; remove those lines")
    if looks_like_json(head):
        raw = read_json(source, marked, options | source.options, expected)
    else:
        raw = read_delimited(source, head, options | source.options, expected, may_skim)
    raw.warnings[:0] = warnings
    return raw
