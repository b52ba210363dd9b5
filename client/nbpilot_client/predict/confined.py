"""Predicts in the sandbox: a model that confined code made is no safer than that code.

Results come back through open files, since a path that the model can reach could be made a link.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TextIO

from pydantic import BaseModel, ValidationError

from nbpilot_client.errors import InputError
from nbpilot_client.kernels import sandbox
from nbpilot_protocols.profile import FileProfile


class _Order(BaseModel):
    model_file: Path
    trained_on: FileProfile
    file: Path
    output_descriptor: int
    outcome_descriptor: int


class _Outcome(BaseModel):
    rows: int = 0
    warnings: list[str] = []
    refusal: str | None = None


def write_confined(
    folder: Path, model_file: Path, trained_on: FileProfile, file: Path, output: TextIO
) -> tuple[int, list[str]]:
    with (
        tempfile.TemporaryDirectory(prefix="nbpilot-predict-") as home,
        tempfile.TemporaryFile() as reply,
        tempfile.TemporaryFile() as log,
    ):
        order = _Order(
            model_file=model_file.resolve(),
            trained_on=trained_on,
            file=file.resolve(),
            output_descriptor=output.fileno(),
            outcome_descriptor=reply.fileno(),
        )
        argv = [sys.executable, "-P", "-c", f"from {__name__} import main; main()"]
        process = subprocess.run(
            sandbox.wrap(argv, folder, readable=[order.file], home=Path(home)),
            input=order.model_dump_json().encode(),
            stdout=log,
            stderr=log,
            pass_fds=(output.fileno(), reply.fileno()),
        )
        reply.seek(0)
        try:
            outcome = _Outcome.model_validate_json(reply.read())
        except ValidationError:
            log.seek(max(0, log.tell() - 300))
            last_line = log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise InputError(
                f"the model's process ended with code {process.returncode}: {last_line!r}"
            ) from None
    if outcome.refusal is not None:
        raise InputError(outcome.refusal)
    return outcome.rows, outcome.warnings


def main() -> None:
    from nbpilot_client.predict.rows import write_predictions

    order = _Order.model_validate_json(sys.stdin.buffer.read())
    try:
        with os.fdopen(order.output_descriptor, "w", encoding="utf-8", newline="") as output:
            rows, warnings = write_predictions(
                order.model_file, order.trained_on, order.file, output
            )
        outcome = _Outcome(rows=rows, warnings=warnings)
    except InputError as error:
        outcome = _Outcome(refusal=str(error))
    with os.fdopen(order.outcome_descriptor, "wb") as reply:
        reply.write(outcome.model_dump_json().encode())
