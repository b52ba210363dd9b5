"""`report.html`: the notebook as one self-contained page, with the summary on top."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from nbpilot_client.export.html import code_html, markdown_html, output_html, sentence_html
from nbpilot_client.export.ipynb import built_in_parts, file_id, title_of
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.markdown import number
from nbpilot_protocols.result import Result

STATUS_LABELS = {
    "completed": "Completed",
    "goal_not_met": "Completed; a goal was missed",
    "failed": "Failed",
    "needs_input": "Waiting for an answer",
    "paused": "Paused",
    "cancelled": "Cancelled",
}
_BEFORE_A_LIST = re.compile(r"\n\n(?=\*\*.+\*\*\n\n- )")


def report_of(ledger: Ledger, notebook: dict[str, Any], result: Result) -> str:
    assert ledger.ended
    cells = [cell | {"source": "".join(cell["source"])} for cell in notebook["cells"][1:]]
    # The notebook's own summary, if it opens with one, says more than the plain answer.
    on_top = {file_id(cell.id) for cell in ledger.draft.summaries if result.answer}
    summaries = [cell for cell in cells if cell["id"] in on_top]
    said = _letters(" ".join(cell["source"] for cell in summaries))
    return _template().render(
        summaries=[_summary(cell, ledger) for cell in summaries],
        warnings=[each for each in result.warnings if not said or _letters(each) not in said],
        title=title_of(ledger),
        problem=ledger.question,
        built_in=built_in_parts(ledger),
        status=STATUS_LABELS[result.status],
        result=result,
        is_finished=ledger.is_finished,
        metrics={_metric_label(name): value for name, value in result.metrics.items()},
        cells=[cell for cell in cells if cell["id"] not in on_top],
        verdict=ledger.verdict,
        inputs=ledger.started.inputs,
        environment=ledger.ended.environment,
    )


def _summary(cell: dict[str, Any], ledger: Ledger) -> dict[str, Any]:
    """The plot of its section's step `chart` goes between the answer and the lists below it."""
    step = cell["id"].replace("summary", "chart")
    outputs = (
        out for each in ledger.draft.cells.values() if each.step == step for out in each.outputs
    )
    answer, *lists = _BEFORE_A_LIST.split(cell["source"], maxsplit=1)
    plot = next((output for output in outputs if "image/png" in output.get("data", {})), None)
    return {"answer": answer, "plot": plot, "lists": "".join(lists)}


def _letters(text: str) -> str:
    """The same for a sentence in markdown and in plain text."""
    return re.sub(r"[\W_]", "", text)


def _metric_label(name: str) -> str:
    return METRICS[name].label if name in METRICS else name


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("nbpilot_client", "export"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "markdown": markdown_html,
        "sentence": sentence_html,
        "code": code_html,
        "output": output_html,
        "number": number,
    }
    return environment.get_template("report.html")
