"""What a rerun found that the run before it did not."""

import re
from collections.abc import Iterator
from itertools import product
from pathlib import PurePosixPath
from typing import Any

from nbpilot_client.store.cells import Draft
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.records import Earlier, EarlierFile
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


def earlier_of(ledger: Ledger) -> Earlier:
    """What a rerun keeps of this run."""
    files = ledger.run.files
    return Earlier(
        rows=[file.rows for file in files],
        findings=of_the_data(ledger.draft, files),
        files=[*map(outline, files)],
        is_rerun=ledger.started.earlier is not None,
    )


def tables_in(files: list[FileProfile]) -> list[FileProfile]:
    return [table for file in files for table in (file, *file.other_sheets)]


def outline(file: FileProfile) -> EarlierFile:
    columns = (column for table in tables_in([file]) for column in table.columns)
    dates = {c.name: str(c.max)[:10] for c in columns if c.kind == "datetime" and c.max}
    return EarlierFile(path=file.path, columns=[c.name for c in file.columns], last_dates=dates)


def counterparts(before: list[EarlierFile], after: list[FileProfile]) -> dict[int, int]:
    """For the place of each file of `after`, that of the one it replaces. Names may all be new."""

    def likeness(pair: tuple[int, int]) -> tuple[float, bool, int]:
        new, old = after[pair[0]], before[pair[1]]
        ours, theirs = {column.name for column in new.columns}, set(old.columns)
        share = len(ours & theirs) / max(len(ours | theirs), 1)
        return share, new.path == old.path, -abs(pair[0] - pair[1])

    found: dict[int, int] = {}
    for pair in sorted(product(range(len(after)), range(len(before))), key=likeness, reverse=True):
        if likeness(pair)[0] and pair[0] not in found and pair[1] not in found.values():
            found[pair[0]] = pair[1]
    return dict(sorted(found.items()))


def kept_dates(ledger: Ledger) -> list[str]:
    """A warning for each date of the earlier run that is kept, although the data has moved on."""
    earlier, files = ledger.started.earlier, ledger.run.files
    if earlier is None:
        return []
    newer: dict[str, str] = {}
    pairs = counterparts(earlier.files, files).items()
    for new, old in sorted(pairs, key=lambda pair: -files[pair[0]].rows):
        for name, day in outline(files[new]).last_dates.items():
            if day > (was := earlier.files[old].last_dates.get(name, day)):
                newer.setdefault(name, f"`{name}` now runs to {day}, and ran to {was}")
    if not newer:
        return []
    lead = next(iter(newer.values()))
    if ledger.is_rerun:
        code = "\n".join(ledger.draft.cells[id].source for id in ledger.draft.code_ids)
        days = ", ".join(dict.fromkeys(re.findall(r"""["'](\d{4}-\d\d(?:-\d\d)?)["']""", code)))
        return [f"The code keeps the earlier run's dates ({days}), although {lead}."] * bool(days)
    was_said = [*_parts([spec.wire() for spec in earlier.findings.specs])]
    warnings = []
    for part in _parts([spec.wire() for spec in ledger.findings.specs]):
        if (as_of := part.get("as_of")) and any(as_of == old.get("as_of") for old in was_said):
            warnings.append(
                f"The prediction is still as of {as_of}, the earlier run's date, although {lead}. "
                "For a later one, give `rerun` its --as-of."
            )
        is_dated = "value" in part and part.get("part") not in ("hour", "weekday", "day")
        if is_dated and part.get("column") in newer and part in was_said:
            values = part["value"] if isinstance(part["value"], list) else [part["value"]]
            warnings.append(
                f"The rows are still chosen by the earlier run's {part.get('part', 'date')} "
                f"({', '.join(map(str, values))}), although {newer[part['column']]}."
            )
    return list(dict.fromkeys(warnings))


def _parts(data: Any) -> Iterator[dict[str, Any]]:
    """Specs, and all that they are made of."""
    if isinstance(data, dict):
        yield data
        data = list(data.values())
    for part in data if isinstance(data, list) else ():
        yield from _parts(part)


def changes(earlier: Earlier, draft: Draft, files: list[FileProfile]) -> Iterator[str]:
    was, now = earlier.findings, of_the_data(draft, files)
    if earlier.is_rerun:
        yield "Compared with the run just before this one, which was a rerun too."
    for old_spec, new_spec in zip(was.specs, now.specs, strict=False):
        old_day, day = (getattr(spec, "as_of", None) for spec in (old_spec, new_spec))
        if day != old_day:
            yield f"As of: {day}, was {old_day or 'the last day of the data'}."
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


def gist(warning: str) -> str:
    """A warning that opens alike, but for its figures, is the same one."""
    return re.sub(r"\b\d[\d,.]*", "", warning.partition(". ")[0].partition(" (")[0]).rstrip(".")


def _unlike(warnings: list[str], others: list[str]) -> list[str]:
    return [text for text in warnings if gist(text) not in map(gist, others)]


def _pairs(
    earlier: Earlier, files: list[FileProfile], now: Findings
) -> Iterator[tuple[str, object, object]]:
    was = earlier.findings
    in_order = {at: at for at in range(min(len(files), len(earlier.rows)))}  # of earlier releases
    for new, old in (counterparts(earlier.files, files) or in_order).items():
        yield f"Rows in {PurePosixPath(files[new].path).name}", earlier.rows[old], files[new].rows
    if was.rows_used not in earlier.rows or now.rows_used not in [file.rows for file in files]:
        yield "Rows used", was.rows_used, now.rows_used
    for part, label in _OF_TASK.items():
        yield label, getattr(was.task, part, None), getattr(now.task, part, None)
    for name, value in now.metrics.items():
        yield METRICS[name].label if name in METRICS else name, was.metrics.get(name), value


def _shown(value: object) -> str:
    return number(value) if isinstance(value, int | float) else str(value)
