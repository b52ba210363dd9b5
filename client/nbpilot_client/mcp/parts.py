"""A run's tables, plots and cells, in pieces that fit a reply."""

import csv
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import is_own_file, output_path
from nbpilot_client.kernels.outputs import text_of
from nbpilot_client.mcp.calls import MAX_PLOTS
from nbpilot_client.runner.images import fitted
from nbpilot_client.store.cells import Cell, Draft

Json = dict[str, Any]

MAX_TEXT = 12_000
DIGITS = 12  # The rest is the noise of sums.
CHARACTERS_A_ROW = 200  # on average, so that a wide table gives fewer rows
IMAGE_SIDE = 1200
IMAGE_CHARACTERS = 200_000  # Four stay below the megabyte at which some clients refuse a reply.

_BETWEEN = re.compile(r"\n\n(?!- )")  # A list stays with its title.


def filled(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def at_most(items: list[Any], limit: int) -> list[Any]:
    return items if len(items) <= limit else [*items[:limit], f"and {len(items) - limit:,} more"]


def clipped(text: str, limit: int = MAX_TEXT) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… (the rest is in the notebook)"


def rounded(figures: Json) -> Json:
    return {k: float(f"{v:.{DIGITS}g}") if isinstance(v, float) else v for k, v in figures.items()}


def details(draft: Draft, answer: str) -> str:
    """What the summary says beyond the answer, such as how far to trust it."""
    cells = (cell for cell in draft.cells.values() if cell.id.partition("-")[0] == "summary")
    paragraphs = [each for cell in cells for each in _BETWEEN.split(cell.source)[1:]]
    said = _letters(answer)
    new = (each for each in paragraphs if _letters(each.rpartition("\n\n")[2]) not in said)
    return "\n\n".join(new)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text)


def _value(cell: str) -> str | int | float:
    """A number only if it was written as one, so that a code keeps its zeros."""
    with suppress(ValueError):
        if str(whole := int(cell)) == cell and abs(whole) < 2**53:
            return whole
    with suppress(ValueError):
        if repr(number := float(cell)) == cell and math.isfinite(number):
            return float(f"{number:.{DIGITS}g}") if abs(number) < 1e9 else number
    return clipped(cell, 500)


def table(folder: Path, name: str, start: int, most: int) -> Json:
    if not is_own_file(folder, name):
        return {"path": str(folder / name), "missing": True}
    with output_path(folder, name).open(encoding="utf-8-sig", errors="replace", newline="") as file:
        reader = csv.reader(file)
        columns, room = next(reader, []), most * CHARACTERS_A_ROW
        rows: list[list[str | int | float]] = []
        total = sum(1 for _ in islice(reader, start))
        for row in reader:
            total += 1
            if len(rows) < most and room > 0:
                rows.append(list(map(_value, row)))
                room -= sum(map(len, row))
    rest = start + len(rows)
    return {"path": str(folder / name), "columns": columns, "rows": rows} | filled(
        total_rows=total, next_start=rest if rest < total else None
    )


def notebook(draft: Draft, start: int) -> Json:
    cells = [cell for cell in draft.cells.values() if cell.source]
    shown, room = [], MAX_TEXT * 2
    for cell in cells[start:]:
        output = clipped("\n".join(map(text_of, cell.outputs)), 2000)
        shown.append(filled(kind=cell.kind, source=clipped(cell.source), output=output))
        if (room := room - len(cell.source) - len(output)) < 0:
            break
    rest = start + len(shown)
    return {"cells": shown} | filled(next_start=rest if rest < len(cells) else None)


class Plot(NamedTuple):
    number: int
    cell: Cell
    png: str

    def entry(self, is_attached: bool) -> Json:
        return filled(number=self.number, step=self.cell.step, attached=is_attached or None)

    def image(self) -> str:
        try:
            return fitted(self.png, IMAGE_SIDE, IMAGE_CHARACTERS).png
        except ValueError as error:
            raise InputError(f"Plot {self.number} cannot be read: {error}") from None


def plots(draft: Draft) -> list[Plot]:
    found = [
        (cell, png)
        for cell in draft.cells.values()
        for output in cell.outputs
        if (png := output.get("data", {}).get("image/png"))
    ]
    return [Plot(number, cell, png) for number, (cell, png) in enumerate(found, 1)]


def most_telling(among: Sequence[Plot]) -> list[Plot]:
    """Each section's step `chart` draws its answer."""
    charts = [plot for plot in among if plot.cell.step.partition("-")[0] == "chart"]
    return charts[:MAX_PLOTS] or list(among[-2:])
