"""The notebook as one Markdown file, with its tables, plots, goals and warnings."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from nbpilot_client.export.folder import is_own_file
from nbpilot_client.export.grids import grid_of, parsed_tables, saved_rows
from nbpilot_client.export.html import image_address
from nbpilot_client.export.ipynb import as_markdown, notebook_of
from nbpilot_client.kernels.outputs import text_of
from nbpilot_client.store import outdated
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import rescored_holdout
from nbpilot_protocols import markdown
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.result import Result

MAX_RESULT_ROWS = 200


def markdown_of(ledger: Ledger, result: Result) -> str:
    opening, *cells = notebook_of(ledger)["cells"]
    parts = ["".join(opening["source"]), *_findings(ledger, result)]
    for cell in cells:
        source = "".join(cell["source"])
        parts.append(_fenced(source, "python") if cell["cell_type"] == "code" else source)
        parts += [part for output in cell.get("outputs", []) for part in _output(output)]
    return "\n\n".join([*parts, *_result_tables(result)]) + "\n"


def _findings(ledger: Ledger, result: Result) -> Iterator[str]:
    """What `result.json` has and the notebook's opening has not."""
    if result.answer and not ledger.draft.summaries:
        yield as_markdown(result.answer)
    if result.metrics:
        labels = [METRICS[name].label if name in METRICS else name for name in result.metrics]
        yield _table(
            [["On the holdout", *labels], ["", *map(markdown.number, result.metrics.values())]]
        )
    in_opening = [*outdated.cautions(ledger), rescored_holdout(ledger)]
    if warnings := [warning for warning in result.warnings if warning not in in_opening]:
        yield "**Warnings**"
        yield "\n".join(f"- {as_markdown(warning)}" for warning in warnings)
    if verdict := ledger.verdict:
        outcome = "Verified" if verdict.passed else "Failed verification"
        yield f"**{outcome}** on {verdict.at}. {as_markdown(verdict.message)}"


def _result_tables(result: Result) -> Iterator[str]:
    """A cell may show only the head of one."""
    folder = Path(result.folder)
    paths = [path for path in result.tables.values() if is_own_file(folder, path)]
    if paths:
        yield "## Result tables"
    for path in paths:
        rows = saved_rows(folder, path)
        shown, more = list(islice(rows, MAX_RESULT_ROWS + 1)), sum(1 for _ in rows)
        yield f"### {markdown.code(path)}"
        yield _table(shown)
        if more:
            yield f"The file has {more:,} more rows."


def _output(output: dict[str, Any]) -> Iterator[str]:
    """Text is fenced or escaped, since a viewer may render raw HTML."""
    data = {mime: "".join(map(str, value)) for mime, value in output.get("data", {}).items()}
    html = data.get("text/html", "")
    if address := image_address(data):
        yield f"![Plot]({address})"
    elif (page := parsed_tables(html)) is not None:
        for part in page.xpath("//table[not(ancestor::table)] | //p[not(ancestor::table)]"):
            if (caption := part if part.tag == "p" else part.find("caption")) is not None:
                yield markdown.text(caption.text_content())
            if part.tag == "table":
                grid = grid_of(part)
                yield _table([grid.header, *grid.rows])
    elif "text/markdown" in data:
        yield re.sub(r"<(?=[A-Za-z/!])", "&lt;", data["text/markdown"])
    elif text := text_of(output).rstrip():
        yield _fenced(text, "text")


def _table(rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(map(markdown.text, row)) + " |" for row in rows]
    return "\n".join([*lines[:1], "|---" * len(rows[0]) + "|", *lines[1:]]) if rows else ""


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return f"{fence}{language}\n{text}\n{fence}"
