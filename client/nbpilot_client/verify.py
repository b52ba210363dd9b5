"""Checks that a run's notebook is as it was written, and that it gives the same again."""

import asyncio
import math
import re
from collections.abc import Iterator
from datetime import datetime, timezone
from itertools import chain, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson

from nbpilot_client.export.folder import NOTEBOOK, RESULT, RunFolder, is_own_file, output_path
from nbpilot_client.export.ipynb import file_id, notebook_of
from nbpilot_client.given import Given
from nbpilot_client.kernels.outputs import text_of
from nbpilot_client.runner import inputs
from nbpilot_client.runner.claims import broken_criteria
from nbpilot_client.runner.recorder import Recorder
from nbpilot_client.runner.session import Session
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.journal import finished_ledger
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_client.store.records import Adopted, Verified
from nbpilot_protocols.result import Findings, Usage

RELATIVE_TOLERANCE = 1e-6  # sums in another order differ in their last digits

_NUMBER = re.compile(r"(\d+\.?\d*(?:e[-+]?\d+)?)")
_VARYING = re.compile(r"0x[0-9a-fA-F]+|^(?:CPU times|Wall time):.*", re.MULTILINE)
_REPORTED = (
    *("status", "answer", "details", "metrics", "goals", "criteria"),
    *("specs", "rows_used", "estimates", "tables"),
)

Json = dict[str, Any]


async def verify(session: Session, path: Path, changes: dict[str, Any]) -> Verified:
    finished_ledger(path)  # before the lock, which would leave a file in a folder that is no run
    with RunFolder(path) as folder:
        ledger = finished_ledger(path)
        changed = await asyncio.to_thread(inputs.changed, path, ledger.started.inputs)
        faults: Iterator[str] = (f"{name} is not the file that the run used." for name in changed)
        fault = next(faults, None) or next(_tampering(path, ledger), None)
        environment: dict[str, str] = {}
        if fault is None:
            # In a scratch folder, so that the run's own files stay as they are.
            with TemporaryDirectory(
                prefix=".verify-", dir=path, ignore_cleanup_errors=True
            ) as name:
                again = await _run_again(session, path, Path(name), ledger, changes)
                faults = chain(_differences(ledger, again), _tables(ledger, path, Path(name)))
                assert again.ended
                fault, environment = next(faults, None), again.ended.environment
        cells, checks = len(ledger.draft.code_ids), len(result_of(ledger, path).criteria)
        same = f"In a fresh kernel, all {cells} code cells gave the same, and {checks} checks held."
        verdict = Verified(
            passed=fault is None,
            message=fault or same,
            at=datetime.now(timezone.utc).strftime("%Y-%m-%d %H:%M UTC"),
            environment=environment,
        )
        with Recorder(ledger, folder, session.listener) as recorder:
            recorder.record(verdict)
        folder.write_report(ledger)
    return verdict


async def _run_again(
    session: Session, path: Path, scratch: Path, ledger: Ledger, changes: Json
) -> Ledger:
    cells = [cell.cleared() for cell in ledger.draft.cells.values()]
    await session.start(
        ledger.run.replace(spent=Usage()),
        Given([path / name for name in ledger.started.inputs], ledger.started.read_as),
        scratch,
        ledger.setup.elsewhere().changed(changes),
        adopt=lambda _: Adopted(title=ledger.draft.title, cells=cells),
    )
    assert session.recorder
    return session.recorder.ledger


def _tampering(path: Path, ledger: Ledger) -> Iterator[str]:
    """Where the files differ from the journal."""
    try:
        found = [_essence(cell) for cell in orjson.loads((path / NOTEBOOK).read_bytes())["cells"]]
        reported = orjson.loads((path / RESULT).read_bytes())
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        yield f"{NOTEBOOK} or {RESULT} cannot be read: {error}"
        return
    written = notebook_of(ledger)["cells"]
    for number, (ours, theirs) in enumerate(zip_longest(written, found), 1):
        name = _named(number, ours)
        if ours is None or theirs is None:
            yield f"{name} was {'added to' if theirs else 'removed from'} the notebook."
        elif _essence(ours)[0] != theirs[0]:
            yield f"{name} was changed."
        elif _essence(ours)[1] != theirs[1]:
            yield f"The output of {name[0].lower()}{name[1:]} was changed."
    result = result_of(ledger, path).model_dump(mode="json")
    absent = Findings().model_dump()  # from the files of earlier releases
    for part in _REPORTED:
        if not isinstance(reported, dict) or (absent | reported).get(part) != result.get(part):
            yield f"`{part}` in {RESULT} was changed."


def _essence(cell: Json) -> tuple[str, list[Any]]:
    """Jupyter may split text into lines when it saves, and that is no change."""

    def joined(value: Any) -> Any:
        is_text = isinstance(value, str | list) and all(isinstance(part, str) for part in value)
        return "".join(value).strip() if is_text else value

    outputs = [
        [joined(output.get("text", "")), {k: joined(v) for k, v in output.get("data", {}).items()}]
        for output in cell.get("outputs", [])
    ]
    return "".join(cell["source"]), outputs


def _differences(first: Ledger, again: Ledger) -> Iterator[str]:
    numbers = {cell["id"]: number for number, cell in enumerate(notebook_of(first)["cells"], 1)}
    # In the order in which they were computed, so that the first cause is named, not its echo.
    order = {code_id: place for place, code_id in enumerate(first.draft.code_ids)}
    cells = sorted(
        first.draft.cells.values(), key=lambda c: (order.get(c.after or c.id, -1), c.is_claim)
    )
    for old in cells:
        new = again.draft.cells[old.id]
        number = numbers.get(file_id(old.id))
        unshown = f"A check of the step {old.step}" if old.kind == "checks" else RESULT
        name = _named(number, {"id": old.id, "source": old.source}) if number else unshown
        if new.status != "ran":
            assert again.ended
            yield f"{name} did not run again. {again.ended.message.splitlines()[0]}"
        elif broken := broken_criteria(new):
            yield f"In the step {old.step}, {broken[0]} no longer holds."
        elif difference := _first_difference(_shown(old), _shown(new)):
            yield f"{name} differs: {difference}"


def _tables(ledger: Ledger, path: Path, scratch: Path) -> Iterator[str]:
    for name in ledger.findings.tables.values():
        if not (is_own_file(path, name) and is_own_file(scratch, name)):
            yield f"The table {name} is missing."
            continue
        was, now = (output_path(f, name).read_text("utf-8", "replace") for f in (path, scratch))
        if difference := _first_difference(was, now):
            yield f"The table {name} differs: {difference}"


def _shown(cell: Cell) -> str:
    """Warnings on stderr are left out, and so are pixels: both vary with a library's version."""
    if cell.findings:
        return orjson.dumps(cell.findings.wire(), option=orjson.OPT_INDENT_2).decode()
    outputs = [text_of(output) for output in cell.outputs if output.get("name") != "stderr"]
    text = "\n".join(outputs) if cell.kind == "code" else cell.source
    return _VARYING.sub("…", text)


def _first_difference(was: str, now: str) -> str | None:
    lines = (filter(str.strip, text.splitlines()) for text in (was, now))
    for old, new in zip_longest(*lines, fillvalue=""):
        if old != new and not _equal_numbers(_NUMBER.split(old), _NUMBER.split(new)):
            return f"it showed {old.strip()[:100]!r}, and now shows {new.strip()[:100]!r}."
    return None


def _equal_numbers(old: list[str], new: list[str]) -> bool:
    """Odd places hold numbers. Only fractions may differ: a count is exact."""
    return old[::2] == new[::2] and all(
        a == b or ("." in a and math.isclose(float(a), float(b), rel_tol=RELATIVE_TOLERANCE))
        for a, b in zip(old[1::2], new[1::2], strict=True)
    )


def _named(number: int, cell: Json | None) -> str:
    opening = "".join(cell["source"]).strip().partition("\n")[0][:50] if cell else ""
    return f"Cell {number}" + (f" ({cell['id']}: {opening!r})" if cell else "")
