"""What a rerun found that the run before it did not."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from nbpilot_client.store.cells import Draft
from nbpilot_client.store.records import Earlier
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.markdown import number
from nbpilot_protocols.profile import FileProfile
from nbpilot_protocols.result import Findings

OF_REPLAY = "rerun-"  # starts the id of each cell that a replay adds
_OF_TASK = {"kind": "Task", "metric": "Metric", "validation": "Split"}


def of_the_data(draft: Draft, files: list[FileProfile]) -> Findings:
    """With what reading the files noted, and without what a replay says of itself."""
    own = (cell for cell in draft.cells.values() if not cell.id.startswith(OF_REPLAY))
    found = Draft(cells=own).findings
    return found.replace(warnings=[*(w for file in files for w in file.warnings), *found.warnings])


def changes(earlier: Earlier, draft: Draft, files: list[FileProfile]) -> Iterator[str]:
    was, now = earlier.findings, of_the_data(draft, files)
    for label, old, new in _pairs(earlier, files, now):
        if None not in (old, new) and (old := _shown(old)) != (new := _shown(new)):
            yield f"{label}: {new}, was {old}."
    for name, reason in now.excluded_columns.items():
        if name not in was.excluded_columns:
            yield f"Now left out: {name} ({reason})."
    for name in was.excluded_columns:
        if name not in now.excluded_columns and any(file.column(name) for file in files):
            yield f"No longer left out: {name}."
    if was.answer and was.answer != now.answer:
        yield f"The answer was: {' '.join(was.answer.split())}"
    yield from (f"New warning: {text}" for text in _unlike(now.warnings, was.warnings))
    yield from (f"No longer warned of: {text}" for text in _unlike(was.warnings, now.warnings))


def _unlike(warnings: list[str], others: list[str]) -> list[str]:
    """A warning that opens alike, but for its figures, is the same one."""

    def gist(text: str) -> str:
        return re.sub(r"\b\d[\d,.]*", "", text.partition(". ")[0].partition(" (")[0]).rstrip(".")

    return [text for text in warnings if gist(text) not in map(gist, others)]


def _pairs(
    earlier: Earlier, files: list[FileProfile], now: Findings
) -> Iterator[tuple[str, object, object]]:
    was = earlier.findings
    for rows, file in zip(earlier.rows, files, strict=True):
        yield f"Rows in {PurePosixPath(file.path).name}", rows, file.rows
    if was.rows_used not in earlier.rows or now.rows_used not in [file.rows for file in files]:
        yield "Rows used", was.rows_used, now.rows_used
    for part, label in _OF_TASK.items():
        yield label, getattr(was.task, part, None), getattr(now.task, part, None)
    for name, value in now.metrics.items():
        yield METRICS[name].label if name in METRICS else name, was.metrics.get(name), value


def _shown(value: object) -> str:
    return number(value) if isinstance(value, int | float) else str(value)
