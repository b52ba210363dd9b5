"""Reads the folder of the user's own knowledge: a data dictionary, house rules."""

from pathlib import Path

from nbpilot_client.errors import InputError
from nbpilot_protocols.conversation import Page

MAX_KNOWLEDGE_BYTES = 500_000


def pages_in(folder: Path) -> list[Page]:
    files = sorted(path for path in folder.rglob("*") if path.suffix.lower() in (".md", ".txt"))
    if not files:
        raise InputError(f"--knowledge: {folder} is not a folder with .md or .txt files")
    try:
        if sum(path.stat().st_size for path in files) > MAX_KNOWLEDGE_BYTES:
            raise InputError(f"--knowledge: {folder} holds more than {MAX_KNOWLEDGE_BYTES:,} bytes")
        texts = {path: _decoded(path.read_bytes()) for path in files}
    except OSError as error:
        raise InputError(f"--knowledge: {error.filename}: {error.strerror}") from None
    return [
        Page(id=f"user/{path.relative_to(folder).as_posix()}", title=_title(path, text), text=text)
        for path, text in texts.items()
        if text.strip()
    ]


def _decoded(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        import chardet

        encoding = chardet.detect(content)["encoding"]
        return content.decode(encoding, "replace") if encoding else ""


def _title(path: Path, text: str) -> str:
    first = text.strip().partition("\n")[0]
    return first.lstrip("# ").strip() if first.startswith("# ") else path.stem
