"""What the list of runs says of each. Reading whole journals would make a long list slow."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path

import orjson

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import RESULT, is_own_file
from nbpilot_client.files import write_atomically
from nbpilot_client.kernels.reserved import INPUTS
from nbpilot_client.store import journal
from nbpilot_client.studio.bodies import MAX_NAME_CHARACTERS
from nbpilot_client.studio.messages import Json

NAME_FILE = ".name"
"""Beside the journal, which only the process at work on the run may write."""
_MAX_ANSWER_CHARACTERS = 400


def name_of(folder: Path) -> str:
    if not is_own_file(folder, NAME_FILE):
        return ""
    with (folder / NAME_FILE).open(encoding="utf-8", errors="replace") as file:
        return file.read(MAX_NAME_CHARACTERS)


def rename(folder: Path, name: str) -> None:
    write_atomically(folder / NAME_FILE, " ".join(name.split()).encode())


class Listing:
    def __init__(self, status_of: Callable[[str], str]) -> None:
        self._status_of = status_of
        self._known: dict[str, tuple[object, Json]] = {}  # each with when its files last changed

    def of(self, folders: list[Path]) -> list[Json]:
        """The most recently changed first."""
        entries = []
        for folder in folders:
            with suppress(FileNotFoundError):  # it was deleted just now
                entries.append(self._entry(folder) | {"name": name_of(folder)})
        return sorted(entries, key=lambda entry: entry["updated"], reverse=True)

    def _entry(self, folder: Path) -> Json:
        id, changed = folder.name, (folder / journal.FILE).stat().st_mtime_ns
        reported = (folder / RESULT).stat().st_mtime_ns if (folder / RESULT).exists() else 0
        stamp, entry = self._known.get(id, (None, {}))
        if stamp == (changed, reported) and entry["status"] != "active":
            return entry
        updated = datetime.fromtimestamp(changed / 1e9, timezone.utc)
        entry = {
            "session_id": id,
            "problem": id,
            "files": sorted(path.name for path in folder.glob(f"{INPUTS}/*")),
            "answer": "",
            "status": "damaged",
            "updated": updated.isoformat(timespec="milliseconds"),
        }
        with suppress(InputError, OSError, ValueError, LookupError, TypeError):
            with (folder / journal.FILE).open("rb") as file:
                entry["problem"] = orjson.loads(file.readline())["run"]["problem"][:200] or id
            result = _result_in(folder)
            is_settled = result.get("status") in ("completed", "goal_not_met", "failed")
            is_current = is_settled and reported >= changed
            entry["status"] = result["status"] if is_current else self._status_of(id)
            if entry["status"] in ("completed", "goal_not_met"):
                entry["answer"] = result.get("answer", "")[:_MAX_ANSWER_CHARACTERS].replace("`", "")
        self._known[id] = (changed, reported), entry
        return entry


def _result_in(folder: Path) -> Json:
    with suppress(OSError, ValueError, TypeError):
        return dict(orjson.loads((folder / RESULT).read_bytes()))
    return {}
