"""Applies a run's model to new rows."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import output_path
from nbpilot_client.store.journal import read_ledger
from nbpilot_protocols.profile import ReadAs
from nbpilot_protocols.result import MODEL_FILE


def predict(
    folder: Path, file: Path, output: Path, read_as: ReadAs | None = None
) -> tuple[int, list[str]]:
    """Writes one row for each of `file`'s. Returns their number, and warnings about the file."""
    ledger, model_file = read_ledger(folder), output_path(folder, MODEL_FILE)
    trained_on = next((profile for profile in ledger.run.files if profile.role == "main"), None)
    if model_file.is_symlink():
        raise InputError(f"{model_file} is a symbolic link, so it may not be this run's model")
    if not model_file.is_file():
        raise InputError(f"the run in {folder} saved no model ({MODEL_FILE})")
    if trained_on is None:
        raise InputError(f"the run in {folder} had no data file to say how new rows are read")
    trained_on = trained_on.replace(read_as=(trained_on.read_as or ReadAs()).overruled_by(read_as))
    if not file.is_file():
        raise InputError(f"{file}: {'expected a file' if file.exists() else 'no such file'}")
    if output.exists() and output.samefile(file):
        raise InputError(f"--output: {output} is the input file")
    from nbpilot_client.predict.models import opened  # pandas is slow to import
    from nbpilot_client.predict.rows import write_predictions

    with _replacing(output) as stream, opened(ledger, folder, model_file) as (model, cautions):
        rows, warnings = write_predictions(model, trained_on, file, stream)
    return rows, [*cautions, *warnings]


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
