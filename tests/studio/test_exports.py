"""What is taken away is whole."""

import io
import os
import re
import subprocess
import sys
import zipfile

import docx
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from studio.driving import HOSTILE, studio_on
from support.scripted import Script, code, step

NO_NBPILOT = """import sys

class Absent:
    def find_spec(self, name, *_):
        if name.startswith("nbpilot"):
            raise ModuleNotFoundError(name)

sys.meta_path.insert(0, Absent())
"""
TABLES = f"""import pandas as pd
rows = pd.DataFrame({{"a": ["x|y", "x|y"], "b": [{HOSTILE!r}, "ü"], "n": [1, 2]}})
rows.groupby(["a", "b"]).agg({{"n": ["sum", "max"]}})"""
PLOT = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);"


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    with studio_on(tmp_path_factory.mktemp("runs")) as studio:
        yield studio


def test_markdown_word_and_the_workbook_have_the_tables_plots_goals_and_warnings(studio):
    task = {"kind": "regression"}
    report = {"action": "report", "metrics": "{'mae': 2.5}", "task": task, "answer": "It is 2.5."}
    report["warnings"] = ["Too few rows of `n`."]
    Script(step("one", [*code(TABLES), *code(PLOT), report])).run(
        studio.root / "made", "Predict n with MAE below 2"
    )
    html = MarkdownIt().enable("table").render(studio.get("made", "/export/md").text)
    goals, metrics, table = pd.read_html(io.StringIO(html))
    assert goals.iloc[0].tolist()[1:] == [2.5, "✗ missed"] and metrics["MAE"].tolist() == [2.5]
    assert list(table) == ["a", "b", "n sum", "n max"]
    assert table.to_numpy().tolist() == [["x|y", HOSTILE, 1, 1], ["x|y", "ü", 2, 2]]
    assert "<li>Too few rows of <code>n</code>.</li>" in html and "It is 2.5." in html
    assert re.findall(r"<img src=.{15}", html) == ['<img src="data:image/png']
    word = docx.Document(io.BytesIO(studio.get("made", "/export/docx").content))
    assert len(word.inline_shapes) == 1 and "It is 2.5." in [p.text for p in word.paragraphs]
    book = pd.read_excel(
        io.BytesIO(studio.get("made", "/export/xlsx").content), None, engine="openpyxl"
    )
    assert book["Findings"]["b"].tolist() == [HOSTILE, "ü"]


def test_a_notebook_and_a_script_run_in_an_empty_folder_without_nbpilot(studio, tmp_path):
    workbook = io.BytesIO()
    pd.DataFrame({"region": [*"aab"], "revenue": [1, 2, 4321]}).to_excel(workbook, index=False)
    form = {
        "data": {"problem": "total revenue by region"},
        "files": {"files": ("s.xlsx", workbook)},
    }
    id = studio.http.post("/api/sessions", **form).json()["task"]["session_id"]
    assert studio.settled(id)["task"]["status"] == "completed"
    (tmp_path / "sitecustomize.py").write_text(NO_NBPILOT)
    env = os.environ | {"PYTHONPATH": str(tmp_path), "MPLBACKEND": "agg"}

    def ran(part, *command):
        folder = tmp_path / part.replace("/", "-")
        zipfile.ZipFile(io.BytesIO(studio.get(id, part).content)).extractall(folder)
        done = subprocess.run([sys.executable, *command], cwd=folder, env=env, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        assert "4321" in (folder / "results" / "answer.csv").read_text()
        return folder, done.stdout.decode()

    folder, printed = ran("/export/py.zip", "notebook.py")
    assert "4321" in printed
    ran("/versions/1/ipynb.zip", "-c", "from nbclient.cli import main; main(['notebook.ipynb'])")
    listed = (folder / "requirements.txt").read_text().splitlines()
    assert f"pandas=={pd.__version__}" in listed and {"openpyxl", "python-calamine"} & {*listed}
