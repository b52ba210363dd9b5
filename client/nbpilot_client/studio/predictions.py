"""A run's model, applied to an uploaded file."""

import asyncio
import csv
import io
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from nbpilot_client.arguments import read_as
from nbpilot_client.errors import InputError
from nbpilot_client.predict import predict
from nbpilot_client.service import Arguments
from nbpilot_client.studio.messages import Json
from nbpilot_client.studio.wording import on_the_page

_ROWS_SHOWN = 8


async def predictions(folder: Path, files: list[Path], arguments: Arguments) -> Json:
    if len(files) != 1:
        raise InputError(f"give one file of new rows, not {len(files)}")
    with TemporaryDirectory(prefix="nbpilot-") as scratch:
        output = Path(scratch, "predictions.csv")
        rows, warnings = await asyncio.to_thread(
            predict, folder, files[0], output, read_as(arguments)
        )
        text = output.read_bytes().decode()
    return {
        "rows": rows,
        "warnings": [on_the_page(warning, folder.parent) for warning in warnings],
        "first_rows": list(islice(csv.reader(io.StringIO(text, newline="")), _ROWS_SHOWN + 1)),
        "csv": text,
    }
