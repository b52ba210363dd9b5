"""A run's model, applied to uploaded files."""

import asyncio
import csv
import io
from itertools import islice
from pathlib import Path

from nbpilot_client.arguments import given_data
from nbpilot_client.errors import InputError
from nbpilot_client.scoring import write_scored
from nbpilot_client.service import Arguments
from nbpilot_client.studio.messages import Json
from nbpilot_client.studio.wording import on_the_page

_ROWS_SHOWN = 8


async def predictions(folder: Path, files: list[Path], arguments: Arguments) -> Json:
    if not files:
        raise InputError("give a file of new rows")
    given, output = given_data(files, arguments), io.StringIO(newline="")
    as_of = arguments.get("as_of") or None
    rows, warnings = await asyncio.to_thread(write_scored, folder, given, output, as_of)
    text = output.getvalue()
    return {
        "rows": rows,
        "warnings": [on_the_page(warning, folder.parent) for warning in warnings],
        "first_rows": list(islice(csv.reader(io.StringIO(text, newline="")), _ROWS_SHOWN + 1)),
        "csv": text,
    }
