"""The charts and tables among a cell's outputs."""

import base64
import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from PIL import Image

from nbpilot_client.export.grids import grid_of, parsed_tables
from nbpilot_client.export.report.model import Chart, Table
from nbpilot_client.export.report.tables import Tidier
from nbpilot_client.store.cells import Cell

_USUAL_DPI = 100


def shown_by(cell: Cell, description: str, tidier: Tidier) -> Iterator[Chart | Table]:
    for output in cell.outputs if cell.status == "ran" else []:
        data = {mime: "".join(map(str, value)) for mime, value in output.get("data", {}).items()}
        if chart := _chart(data, description):
            yield chart
        elif (page := parsed_tables(data.get("text/html", ""))) is not None:
            grids = map(grid_of, page.xpath("//table[not(ancestor::table)]"))
            yield from filter(None, map(tidier.table, grids))


def _chart(data: dict[str, Any], description: str) -> Chart | None:
    for mime in data.keys() & {"image/png", "image/jpeg"}:
        with suppress(ValueError, OSError, SyntaxError, Image.DecompressionBombError):
            content = base64.b64decode(data[mime])
            image = Image.open(io.BytesIO(content), formats=["PNG", "JPEG"])
            image.verify()
            dpi = max(image.info.get("dpi", [0])[0], _USUAL_DPI)
            width, height = (max(round(side * 100 / dpi), 1) for side in image.size)
            return Chart(mime, content, description, (width, height))
    if drawing := data.get("image/svg+xml"):
        return Chart("image/svg+xml", drawing.encode(), description, None)
    return None
