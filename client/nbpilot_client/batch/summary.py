"""The table of a batch's results."""

import csv
import io
from pathlib import Path

from nbpilot_client.files import write_atomically
from nbpilot_protocols.result import Result

_FORMULA_SIGNS = ("=", "+", "-", "@")


def write_summary(file: Path, results: dict[str, Result | None]) -> None:
    """One row for each job, in order. None is a job that has not ended."""
    ended = [result for result in results.values() if result]
    metrics = list(dict.fromkeys(name for result in ended for name in result.metrics))
    header = ["name", "status", "engine", *metrics, "cost_usd", "answer", "message", "warnings"]
    rows: list[list[object]] = [[*header]]
    for name, result in results.items():
        if result is None:
            rows.append([name, "pending", *[None] * (len(header) - 2)])
            continue
        figures = [*map(result.metrics.get, metrics), round(result.usage.cost_usd, 6)]
        texts = [result.answer, result.message, "\n".join(result.warnings)]
        rows.append([name, result.status, result.engine, *figures, *texts])
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    write_atomically(file, text.getvalue().encode(errors="replace"))


def _as_text(cell: object) -> object:
    """An answer can quote the data, which must not become a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_SIGNS)
    return f"'{cell}" if is_formula else cell
