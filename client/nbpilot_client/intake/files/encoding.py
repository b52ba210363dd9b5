"""Names a text file's encoding."""

from itertools import islice

from nbpilot_client.intake.files.source import Source

# What spreadsheets and databases save in. Rarer encodings would only add wrong guesses.
_USUAL = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "gb18030", "cp932", "cp949", "big5", "euc_jp", "cp1251", "cp1250", "cp1254"),
    *("cp1253", "cp1255", "cp1256", "cp1257", "cp874", "koi8_r", "mac_roman", "cp850"),
]
_SAMPLE_LINES = 2000


def detect_encoding(source: Source) -> str | None:
    """None if the bytes are no text. chardet reads only a start, so it gets the telling lines."""
    import chardet

    block = next(filter(_is_telling, source.blocks()), b"")
    lines = (line for line in block.splitlines(keepends=True) if _is_telling(line))
    sample = b"".join(islice(lines, _SAMPLE_LINES))
    return chardet.detect(sample, include_encodings=_USUAL, compat_names=False)["encoding"]


def _is_telling(data: bytes) -> bool:
    return not data.isascii() or b"\0" in data
