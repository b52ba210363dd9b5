"""What a file is, judged by its bytes, since names lie."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal, get_args

import zstandard

from nbpilot_client.intake.errors import Refusal, listed

MAX_BYTES = 8 * 2**30
_BLOCK = 4 * 2**20

Statistics = Literal["dta", "sav", "por", "sas7bdat", "sas7bcat", "xport"]
Format = Literal["text", "xlsx", "ods", "workbook", "parquet", "feather", Statistics]
STATISTICS = get_args(Statistics)

_COMPRESSIONS = {
    rb"\x1f\x8b": "gzip",
    rb"BZh\d(1AY&SY|\x17rE8P)": "bz2",
    rb"\xfd7zXZ\x00": "xz",
    rb"\x28\xb5\x2f\xfd": "zstd",
}
# The endings from which pandas' readers tell the compression.
_ENDINGS = {
    r"\.tar(\.gz|\.bz2|\.xz)?": "tar",
    r"\.gz": "gzip",
    r"\.bz2": "bz2",
    r"\.xz": "xz",
    r"\.zst": "zstd",
    r"\.zip": "zip",
}
_FORMATS: dict[bytes, Format] = {
    rb"PAR1[\x00-\x1f]": "parquet",
    rb"ARROW1\x00": "feather",
    rb"\xd0\xcf\x11\xe0": "workbook",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01[\x00-\x08]": "dta",
    rb"\$FL[23]@\(#\)": "sav",
    rb"[\s\S]{456,470}SPSSPORT": "por",
    rb"\x00{12}\xc2\xea\x81\x60": "sas7bdat",
    rb"\x00{12}\xc2\xea\x81\x63": "sas7bcat",
    rb"HEADER RECORD\*{7}LIB(RARY|V8)": "xport",
}
_ZIP = rb"PK(\x03\x04|\x05\x06)"
_FOREIGN = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"SQLite format 3": "a packed SQLite database; unpack it first",
    rb"\x80[\x02-\x05]": "a Python pickle, which is unsafe to open",
    rb"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`",
    rb"\*\*COMPRESSED\*\*": "a SAS CPORT file, which only SAS opens; export it as XPORT",
    rb"\x1c\x00{7}ENCRYPTEDSAV": "an encrypted SPSS file; save it without a password",
    _ZIP + b"|" + b"|".join(_FORMATS): "a packed workbook or archive; unpack it first",
}


@dataclass(frozen=True)
class Source:
    """`path` opens the file from here, and `shown` from the notebook."""

    path: str
    shown: str
    format: Format = "text"
    options: dict[str, Any] = field(default_factory=dict)
    unpacked: Callable[[], Any] = io.BytesIO
    """Opens the bytes of a text file."""

    @property
    def is_workbook(self) -> bool:
        return self.format in ("xlsx", "ods", "workbook")

    def blocks(self) -> Iterator[bytes]:
        with self.unpacked() as file:
            size = 0
            while block := file.read(_BLOCK):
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
            return stream.read(512)
    except OSError as error:
        raise Refusal(str(error.strerror).lower()) from error


def _text(path: str, shown: str, compression: str | None) -> Source:
    by_name = next((c for end, c in _ENDINGS.items() if re.search(f"(?i){end}$", shown)), None)
    options = {} if by_name == compression else {"compression": compression}
    return Source(path, shown, "text", options, partial(_OPENERS[compression], path))


def _zipped(path: str, shown: str) -> Source:
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
    if "xl/workbook.xml" in names:
        return Source(path, shown, "xlsx")
    if "xl/workbook.bin" in names:
        return Source(path, shown, "workbook")
    if "content.xml" in names:
        return Source(path, shown, "ods")
    member = _only(_visible(names))
    if len(names) == 1:
        return _text(path, shown, "zip")
    inside, unpacked = f"zip://{member}::", partial(_open_zip, path)
    return Source(inside + path, inside + shown, "text", {"compression": None}, unpacked)


@contextmanager
def _open_zip(path: str) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as packed, packed.open(_only(_visible(packed.namelist()))) as file:
        yield file


@contextmanager
def _open_tar(path: str) -> Iterator[IO[bytes]]:
    with tarfile.open(path) as archive:
        yield archive.extractfile(_only(archive.getnames())) or io.BytesIO()


def _visible(names: list[str]) -> list[str]:
    """Finder and Explorer add folders and hidden files to an archive of a single file."""
    return [n for n in names if not n.endswith("/") and PurePosixPath(n).name[:1] != "."]


def _only(members: list[str]) -> str:
    if len(members) != 1:
        found = f"several files ({listed(members)}); unpack it" if members else "no file"
        raise Refusal(f"the archive holds {found}")
    return members[0]


_OPENERS: dict[str | None, Callable[[str], Any]] = {
    None: partial(open, mode="rb"),
    "gzip": gzip.open,
    "bz2": bz2.open,
    "xz": lzma.open,
    "zstd": zstandard.open,
    "zip": _open_zip,
    "tar": _open_tar,
}
