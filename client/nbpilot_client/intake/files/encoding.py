"""Finds a text file's encoding. Every byte is checked, since the first accent may come late."""

import codecs
import re

from nbpilot_client.intake.errors import Refusal
from nbpilot_client.intake.files.source import Source

_WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# What spreadsheets save in, by locale. Rarer encodings would only add wrong guesses.
_LEGACY = [
    *("cp1252", "gb18030", "cp932", "cp949", "big5", "euc_jp", "cp1251", "cp1250", "cp1254"),
    *("cp1253", "cp1255", "cp1256", "cp1257", "cp874", "koi8_r", "mac_roman", "cp850"),
]
_WESTERN_LEAD = 0.015  # in confidence: a lone '£' says nothing, and cp1252 is by far the commonest
_SAMPLE_BYTES = 100_000


def detect_encoding(source: Source, expected: str | None) -> tuple[dict[str, str], list[str]]:
    """The reader's options, and warnings. `expected` settles what the bytes leave open."""
    head = source.head()
    if b"\0" in head[:2000] and (wide := _guesses(head[:2000], _WIDE)):
        return {"encoding": wide[0]}, []
    controls = len(re.findall(rb"[\x00-\x08\x0e-\x1a]", head[:8192]))
    if controls > max(2, len(head[:8192]) / 50) and head.strip():
        raise Refusal("it is binary, not a table in a known format")
    if _decodes(source, "utf-8"):
        return {}, []
    sample = _lines_beyond_ascii(source)
    as_utf8 = sample.decode(errors="replace")
    if len(re.findall(r"[^\x00-\x7f\ufffd]", as_utf8)) > 2 * as_utf8.count("\ufffd"):
        warning = "Some bytes are not valid UTF-8; each was replaced by '\ufffd'."
        return {"encoding_errors": "replace"}, [warning]
    guesses = [expected] if expected and not expected.startswith("utf") else []
    guesses += _guesses(sample, _LEGACY)
    encoding = next((guess for guess in guesses if _decodes(source, guess)), "latin-1")
    word = re.search(r"\w{0,15}[^\x00-\x7f]\w{0,15}", sample.decode(encoding, "replace"))
    example = f", which gives {word[0]!r}" if word else ""
    return {"encoding": encoding}, [f"The file is not UTF-8; it was read as {encoding}{example}."]


def _decodes(source: Source, encoding: str) -> bool:
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for block in source.blocks():
            decoder.decode(block)
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return False
    return True


def _lines_beyond_ascii(source: Source) -> bytes:
    lines: list[bytes] = []
    for block in source.blocks():
        if not block.isascii():
            whole = block.splitlines()[: -1 if len(lines) > 100 else None]
            lines += [line for line in whole if not line.isascii()][:1000]
        if len(lines) >= 1000:
            break
    sample = b"\n".join(lines)
    return sample if len(sample) < _SAMPLE_BYTES else sample[:_SAMPLE_BYTES].rsplit(b"\n", 1)[0]


def _guesses(sample: bytes, among: list[str]) -> list[str]:
    """The likeliest first."""
    import chardet  # Most files are UTF-8, and should not wait for it.

    found = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=among,
        compat_names=False,
        no_match_encoding=None,
    )
    found.sort(key=lambda one: -one["confidence"] - _WESTERN_LEAD * (one["encoding"] == "cp1252"))
    return [one["encoding"] for one in found if one["encoding"]]
