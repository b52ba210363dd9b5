"""`report.html`: one file, with no script, that asks nothing of the network."""

import base64
from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from nbpilot_client.export.report.compose import report_of
from nbpilot_client.export.report.model import STATUS_LABELS, Block, Figure, Table
from nbpilot_client.export.report.tables import pieces, widths
from nbpilot_client.store.ledger import Ledger

_BESIDE_THE_RISKS = 64  # characters


def page_of(ledger: Ledger, folder: Path) -> bytes:
    report = report_of(ledger, folder)
    page = _template().render(report=report, status=STATUS_LABELS[report.status])
    return page.encode(errors="replace")


def _is_wide(blocks: list[Block]) -> bool:
    """Whether a table among them needs the page's whole width."""
    shown = (each for block in blocks if isinstance(block, Figure) for each in block.shown)
    return any(isinstance(each, Table) and sum(widths(each)) > _BESIDE_THE_RISKS for each in shown)


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("nbpilot_client.export", "report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "kind": lambda block: type(block).__name__,
        "pieces": pieces,
        "is_wide": _is_wide,
        "base64": lambda content: base64.b64encode(content).decode(),
    }
    return environment.get_template("page.html")
