"""Applies a run's model to new rows, or to the raw tables from which it makes them."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import output_path
from nbpilot_client.given import Given
from nbpilot_client.store.journal import read_ledger
from nbpilot_protocols.result import MODEL_FILE

if TYPE_CHECKING:
    import pandas as pd

    from nbpilot_client.scoring.job import Job


def scored(
    folder: Path, given: Given, as_of: str | date | None = None
) -> tuple["pd.DataFrame", list[str]]:
    """The predictions, and warnings about the data. Those of a DataFrame's rows have its index."""
    import pandas as pd

    job = _job(folder, given, as_of)
    table = pd.concat(job.blocks(), ignore_index=True)
    if isinstance(frame := job.row_for_row, pd.DataFrame) and len(frame) == len(table):
        table.index = frame.index
    return table, job.warnings


def write_scored(
    folder: Path, given: Given, output: Path | TextIO, as_of: str | date | None = None
) -> tuple[int, list[str]]:
    """Streams the predictions as CSV. Returns their number, and warnings about the data."""
    job = _job(folder, given, as_of)
    files = [item for item in given.data if isinstance(item, str | os.PathLike)]
    files += [each.address.name for each in given.selections if each.address.is_file]
    if isinstance(output, Path) and output.exists() and any(map(output.samefile, files)):
        raise InputError(f"--output: {output} is the input file")
    from nbpilot_client.scoring.rows import write_csv

    with (
        _replacing(output) if isinstance(output, Path) else nullcontext(output) as stream,
        closing(job.blocks()) as blocks,
    ):
        return write_csv(blocks, stream), job.warnings


def _job(folder: Path, given: Given, as_of: str | date | None) -> "Job":
    ledger, model_file = read_ledger(folder), output_path(folder, MODEL_FILE)
    if model_file.is_symlink():
        raise InputError(f"{model_file} is a symbolic link, so it may not be this run's model")
    if not model_file.is_file():
        raise InputError(f"the run in {folder} saved no model ({MODEL_FILE})")
    if not any(profile.role == "main" for profile in ledger.run.files):
        raise InputError(f"the run in {folder} had no data file to say how new rows are read")
    from nbpilot_client.scoring.job import Job  # pandas is slow to import

    return Job(ledger, folder, model_file, given, as_of)


@contextmanager
def _replacing(output: Path) -> Iterator[TextIO]:
    """`output` keeps what it has until the last row is written."""
    if output.exists() and not output.is_file():
        raise InputError(f"--output: {output} is not a file")
    scratch = output.with_name(f".{output.name}.{os.urandom(4).hex()}.tmp")
    try:
        stream = scratch.open("x", encoding="utf-8", newline="")
        try:
            with stream:
                yield stream
            if scratch.is_symlink():  # A confined model can write in its run folder.
                raise InputError(f"--output: the model tampered with {scratch}")
            scratch.replace(output)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"--output: cannot write {output}: {error.strerror}") from None
