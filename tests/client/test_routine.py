"""The Python API inside a notebook, where an event loop is running."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import nbpilot_client
from nbpilot_client.export.forms import write_export
from nbpilot_client.store.changes import kept_dates
from nbpilot_client.store.journal import read_ledger
from support.business import business, saved
from support.runs import prose_of

PAGE = Path(__file__).parents[2] / "docs/python.md"
FURTHER = [
    "import asyncio; asyncio.get_running_loop()",
    "cents = tables('september'); cents['invoices']['amount'] *= 100\n"
    "_ = nbpilot.predict(august, cents, as_of=pd.Timestamp('2024-09-30'))",
    "nbpilot.ask(september, 'What is a holdout?')",
    "print(len(scored))",
]


def test_the_documented_routine_runs_in_a_notebook(tmp_path):
    saved(business(400, until="2024-08-31"), tmp_path / "august")
    saved(latest := business(400, until="2024-09-30"), tmp_path / "september")
    sources = [*re.findall(r"(?s)```python\n(.*?)```", PAGE.read_text("utf-8")), *FURTHER]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    result, _, diff, scores, _, cents, reply, counts = (cell.outputs for cell in notebook.cells)

    assert "checks held" in result[-1].data["text/markdown"]
    shown = diff[-1].data["text/markdown"]
    assert "2024-08-31 → 2024-09-30" in shown and "within noise" in shown
    assert "roc_auc" in scores[-1].data["text/html"]
    assert re.search(r"UserWarning: .*amount", "".join(output.text for output in cents))
    assert "**Sources**" in reply[-1].data["text/markdown"]
    assert counts[-1].text == f"{latest['customers']['churn_date'].isna().sum()}\n"

    assert "C000" in (tmp_path / "runs/august/notebook.ipynb").read_text("utf-8")
    assert "C000" not in write_export(tmp_path / "runs/august", None).read_text("utf-8")

    september = nbpilot_client.load(tmp_path / "runs/september")
    assert (september.status, september.specs[0].as_of) == ("completed", "2024-09-30")
    assert not any("still as of" in warning for warning in september.warnings)
    ledger = read_ledger(tmp_path / "runs/september")  # as if the first had been of this date too
    ledger.started.earlier.findings.specs[:] = september.specs
    assert "still as of 2024-09-30, the earlier run's date" in kept_dates(ledger)[0]
    opening, _, rest = prose_of(september.folder).partition("**Changed since")
    assert "2024-09-30" in opening and "after 2024-08-31" not in opening + rest.partition("\n#")[2]


def test_importing_is_light_and_no_module_takes_the_place_of_a_function():
    code = "import sys, nbpilot_client; print(sorted({'pandas', 'pydantic'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
    modules = {path.stem for path in Path(nbpilot_client.__file__).parent.iterdir()}
    assert not modules & set(nbpilot_client.__all__)
    assert all(callable(getattr(nbpilot_client, name)) for name in nbpilot_client.__all__)
