"""Finds the encoding of a file that states none, or a wrong one."""

import codecs
import io
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import pandas as pd

from nbpilot_client.intake.errors import Refusal, cut
from nbpilot_client.intake.files.encoding import detect_encoding
from nbpilot_client.intake.files.source import Source
from nbpilot_client.intake.raw import Expected

ANY_BYTES = "latin1"
"""Text that is read in this keeps its bytes, whatever they meant."""


def beyond_ascii(
    table: pd.DataFrame, descriptions: Iterable[str | None], sets: Iterable[dict[Any, str]]
) -> Iterator[str]:
    columns = (column.unique() for _, column in table.items() if column.dtype.kind == "O")
    for texts in (descriptions, *(labels.values() for labels in sets), *columns):
        yield from (text for text in texts if isinstance(text, str) and not text.isascii())


def encoding_of(texts: Iterable[str], expected: Expected) -> tuple[str, list[str]]:
    """And warnings. `texts` were read as `ANY_BYTES`."""
    if chosen := expected.read_as.encoding:
        try:
            return codecs.lookup(chosen).name, []
        except (LookupError, ValueError):
            raise Refusal(f"--encoding {chosen!r} is unknown; try utf-8 or cp1252") from None
    texts = list(texts)
    stored = partial(io.BytesIO, "\n".join(texts).encode(ANY_BYTES))
    found = texts and detect_encoding(Source("", "", unpacked=stored))
    if not texts or found == "utf-8":
        return "utf-8", []
    encoding = found or "cp1252"
    example = cut(recoded(texts[0], encoding), 40)
    return encoding, [f"Its text was read as {encoding}, which gives {example!r}. See --encoding."]


def recoded(text: str, encoding: str) -> str:
    return text.encode(ANY_BYTES).decode(encoding, "replace")
