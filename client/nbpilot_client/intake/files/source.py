"""What a file is, judged by its bytes, since names lie."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from pandas.io.common import get_handle, infer_compression  # type: ignore[import-not-found]

from nbpilot_client.intake.errors import Refusal, listed

MAX_BYTES = 8 * 2**30
_BLOCK = 4 * 2**20

Format = Literal["text", "xlsx", "workbook", "parquet", "feather"]

_COMPRESSIONS = {
    rb"\x1f\x8b": "gzip",
    rb"BZh\d(1AY&SY|\x17rE8P)": "bz2",
    rb"\xfd7zXZ\x00": "xz",
    rb"\x28\xb5\x2f\xfd": "zstd",
}
_FORMATS: dict[bytes, Format] = {
    rb"PAR1[\x00-\x1f]": "parquet",
    rb"ARROW1\x00": "feather",
    rb"\xd0\xcf\x11\xe0": "workbook",
}
_ZIP = rb"PK(\x03\x04|\x05\x06)"
_FOREIGN = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"SQLite format 3": "an SQLite database; export one table of it",
    rb"\x80[\x02-\x05]": "a Python pickle, which is unsafe to open",
    rb"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`",
    _ZIP + b"|" + b"|".join(_FORMATS): "a packed workbook or archive; unpack it first",
}


@dataclass(frozen=True)
class Source:
    """`path` opens the file from here, and `shown` from the notebook."""

    path: str
    shown: str
    format: Format = "text"
    options: dict[str, Any] = field(default_factory=dict)

    def blocks(self) -> Iterator[bytes]:
        """The unpacked bytes, through the opener that pandas' readers use."""
        compression = self.options.get("compression", "infer")
        with get_handle(self.path, "rb", compression=compression, is_text=False) as opened:
            size = 0
            while block := opened.handle.read(_BLOCK):
                if (size := size + len(block)) > MAX_BYTES:
                    raise Refusal(f"it is past the limit of {MAX_BYTES // 2**30} GiB of text")
                yield block

    def head(self) -> bytes:
        return next(self.blocks(), b"")


def identify(file: Path, shown: str) -> Source:
    start = _first_bytes(file)
    path = str(file.absolute())
    for magic, found in _FORMATS.items():
        if re.match(magic, start):
            return Source(path, shown, found)
    compression = next((c for magic, c in _COMPRESSIONS.items() if re.match(magic, start)), None)
    source = _zipped(path, shown) if re.match(_ZIP, start) else _text(path, shown, compression)
    if source.format == "text":
        head = source.head()
        if head[257:262] == b"ustar":
            return _text(path, shown, "tar")
        for magic, what in _FOREIGN.items():
            if re.match(magic, head):
                raise Refusal(f"it is {what}")
    return source


def _first_bytes(file: Path) -> bytes:
    try:
        if file.is_dir():
            raise Refusal("it is a folder, not a file")
        if not file.exists():
            raise Refusal("it does not exist")
        if not file.is_file():
            raise Refusal("it is a pipe or a device; save it as a file first")
        with file.open("rb") as stream:
            return stream.read(16)
    except OSError as error:
        raise Refusal(str(error.strerror).lower()) from error


def _text(path: str, shown: str, compression: str | None) -> Source:
    by_name = infer_compression(shown, "infer")
    if by_name == compression or (by_name == "tar" and compression):
        return Source(path, shown)
    return Source(path, shown, options={"compression": compression})


def _zipped(path: str, shown: str) -> Source:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
    if "xl/workbook.xml" in names:
        return Source(path, shown, "xlsx")
    if "xl/workbook.bin" in names or "content.xml" in names:
        return Source(path, shown, "workbook")
    # Finder and Explorer add folders and hidden files to an archive of a single file.
    members = [n for n in names if not n.endswith("/") and PurePosixPath(n).name[:1] != "."]
    if len(members) != 1:
        found = f"several files ({listed(members)}); unpack it" if members else "no file"
        raise Refusal(f"the archive holds {found}")
    if len(names) == 1:
        return _text(path, shown, "zip")
    unpacked = {"compression": None}
    return Source(f"zip://{members[0]}::{path}", f"zip://{members[0]}::{shown}", "text", unpacked)
