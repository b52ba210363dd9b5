"""Writing and fingerprinting single files."""

import hashlib
import os
from pathlib import Path
from typing import Any

import orjson


def write_json(path: Path, data: Any) -> None:
    write_atomically(path, orjson.dumps(data, option=orjson.OPT_INDENT_2) + b"\n")


def write_atomically(path: Path, content: bytes) -> None:
    """A reader, or a crash, finds the old content or the new, and never a part."""
    scratch = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with scratch.open("xb") as file:
            file.write(content)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def free_name(folder: Path, name: str) -> Path:
    stem, dot, suffixes = name.partition(".")
    path, number = folder / name, 1
    while path.exists():
        number += 1
        path = folder / f"{stem}-{number}{dot}{suffixes}"
    return path
