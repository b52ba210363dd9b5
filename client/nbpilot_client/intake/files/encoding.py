"""Finds a text file's encoding. Every byte is checked, since the first accent may come late."""

import codecs
import re
import unicodedata

import charset_normalizer

from nbpilot_client.intake.errors import Refusal
from nbpilot_client.intake.files.source import Source

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What spreadsheets save in, by locale. Rarer encodings would only add wrong guesses.
_LEGACY = [
    *("cp1252", "gb18030", "cp932", "cp949", "big5", "euc_jp", "cp1251", "cp1250", "cp1254"),
    *("cp1253", "cp1255", "cp1256", "cp1257", "cp874", "koi8_r", "mac_roman", "cp850"),
]
# The two-byte codes of each script's everyday characters.
_EVERYDAY = {
    "cp949": rb"[\xb0-\xc8\xa1-\xa3][\xa1-\xfe]",
    "gb18030": rb"[\xb0-\xd7\xa1-\xa3][\xa1-\xfe]",
    "cp932": rb"[\x81-\x83\x88-\x98][\x40-\xfc]",
    "big5": rb"[\xa1\xa4-\xc6][\x40-\xfe]",
}
_SAMPLE_BYTES = 100_000


def detect_encoding(source: Source, expected: str | None) -> tuple[dict[str, str], list[str]]:
    """The reader's options, and warnings. `expected` settles what the bytes leave open."""
    head = source.head()
    if wide := _wide_encoding(head):
        return {"encoding": wide}, []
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
    guesses = [expected] if expected in _LEGACY else []
    guesses += _guesses(sample)
    encoding = next((guess for guess in guesses if _decodes(source, guess)), "latin-1")
    word = re.search(r"\w{0,15}[^\x00-\x7f]\w{0,15}", sample.decode(encoding, "replace"))
    example = f", which gives {word[0]!r}" if word else ""
    return {"encoding": encoding}, [f"The file is not UTF-8; it was read as {encoding}{example}."]


def _wide_encoding(head: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[0:2000:2].count(0), head[1:2000:2].count(0)
    if max(even, odd) > len(head[:2000]) / 5 and min(even, odd) < max(even, odd) / 10:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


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


def _guesses(sample: bytes) -> list[str]:
    """Statistics need more text than a few names give, so plain signs come first."""
    if _looks_western(sample):
        return ["cp1252"]
    ranked = [m.encoding for m in charset_normalizer.from_bytes(sample, cp_isolation=_LEGACY)]
    if _looks_cyrillic(sample):
        return ["cp1251", *ranked]
    everyday = [
        encoding
        for encoding, pair in _EVERYDAY.items()
        if len(re.findall(rb"[\x80-\xff]", re.sub(pair, b"", sample)))
        <= len(re.findall(pair, sample)) / 20
        and re.search(rb"(?:%s){2}" % pair, sample)
    ]
    return [*everyday, *ranked, "cp1252"]


def _looks_western(sample: bytes) -> bool:
    """Accents come singly, and no symbol or stray capital sits inside a word."""
    text = sample.decode("cp1252", "replace")
    foreign = re.findall(r"[^\x00-\x7f\xa0]+", text)
    if "\ufffd" in text or sum(len(run) > 2 for run in foreign) > len(foreign) / 20:
        return False
    if sum(len(run) > 1 for run in foreign) > len(foreign) / 2 and not re.search(
        r"[a-z][à-ÿ]{2}|[à-ÿ]{2}[a-z]", text
    ):
        return False
    inside = re.findall(r"(?<=[a-z])[^\x00-\x7f\xa0’‘´–—…·°®™](?=[a-z])", text)
    return all(unicodedata.category(character) == "Ll" for character in inside)


def _looks_cyrillic(sample: bytes) -> bool:
    """Whole words of letters, in a case that people write, with a fair share of vowels."""
    text = sample.decode("cp1251", "replace")
    words = re.findall(r"[^\x00-\x7f\xa0«»№–—]{2,}", text)
    sound = [
        word
        for word in words
        if re.fullmatch(r"[А-ЯЁІЇЄ]?[а-яёіїє]+", word) and re.search("(?i)[аеиоуыяюэі]", word)
    ]
    letters = "".join(sound).lower()
    common = sum(map(letters.count, "оеаинтср"))
    return len(sound) > 0.7 * len(words) and common > 0.45 * len(letters) and "я" * 2 not in letters
