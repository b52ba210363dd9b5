import json
import shutil

import pytest

from support.runs import prose_of, result_in, sources
from support.scripted import Script, code, prose, step
from support.serving import nbpilot


def loading(request):
    [file] = request["run"]["files"]
    return code(f"import os\nimport pandas as pd\n{file['load_code']}")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    (folder / "may.csv").write_text("shop,sales\na,1.5\nb,2.5\nc,4\n")
    summing = [
        *code(
            "total = df['sales'].sum() + float(os.environ.get('DRIFT', 0))\nprint(total, object())"
        ),
        *prose("Sales come to {{total:.1f}}.", template=True, store_id="summary"),
        *prose("That is 3 shops."),
        *code("total = None"),
        {"action": "move_cell", "cell_id": "summary"},
        {"action": "report", "answer": "{{len(df)}} rows", "metrics": "{'mae': df['sales'].max()}"},
    ]
    script = Script(
        step("load", loading, acceptance=["df.shape == (3, 2)"]),
        step("sum", summing, acceptance=["(df['sales'] > 0).all()"]),
    )
    assert script.run(folder / "run", "MAE < 5", [folder / "may.csv"]).status == "completed"
    return folder / "run"


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def test_an_untouched_run_verifies_and_its_report_says_so(run):
    before = {path.name for path in run.iterdir()}
    done = nbpilot("verify", run)
    assert (done.returncode, done.stdout.split(".")[0]) == (0, "Verified")
    report = (run / "report.html").read_text()
    assert "<strong>Verified</strong>" in report and "SHA-256" in report and "pandas 3" in report
    assert {path.name for path in run.iterdir()} == before


@pytest.mark.parametrize(
    ("name", "old", "new", "said"),
    [
        ("notebook.ipynb", "total = None", "total = 0", "'total = None') was changed"),
        ("notebook.ipynb", "8.0 <object", "9.0 <object", "The output of cell 5"),
        ("notebook.ipynb", "come to 8.0", "come to 9.0", "Cell 2 (summary"),
        ("data/may.csv", "2.5", "2.6", "data/may.csv is not the file"),
        ("result.json", '"mae": 4.0', '"mae": 1.0', "`metrics` in result.json"),
    ],
)
def test_a_change_is_named_and_left_as_it_is(run, name, old, new, said):
    changed = (run / name).read_text().replace(old, new)
    (run / name).write_text(changed)
    done = nbpilot("verify", run)
    assert (done.returncode, said in done.stdout) == (1, True), done.stdout
    assert (run / name).read_text() == changed
    assert "Failed verification" in (run / "report.html").read_text()


def test_the_first_cell_that_gives_something_else_is_named(run):
    done = nbpilot("verify", run, "--json", env={"DRIFT": "1"})
    assert done.returncode == 1
    assert json.loads(done.stdout)["message"].startswith("Cell 5 (code-3")


def test_a_rerun_fills_in_the_new_numbers_and_marks_the_typed_ones(run, tmp_path):
    (tmp_path / "june.csv").write_text("shop;sales\na;1,5\nb;2,5\nc;4,0\nd;6,0\n")
    done = nbpilot("rerun", run, "--data", tmp_path / "june.csv", "--out", tmp_path / "june")
    result = result_in(tmp_path / "june")
    assert (done.returncode, result["answer"]) == (4, "4 rows"), done.stderr
    assert result["goals"] == [{"goal": "MAE < 5", "value": 6, "met": False}]
    assert [criterion["step"] for criterion in result["criteria"]] == ["sum"]
    assert "Not checked, since it counts the earlier data: df.shape == (3, 2)" in result["warnings"]
    assert result["changes"][:3] == [
        "Rows in june.csv: 4, was 3.",
        "MAE: 6, was 4.",
        "The answer was: 3 rows",
    ]
    for place in (
        done.stdout,
        prose_of(tmp_path / "june"),
        (tmp_path / "june/report.html").read_text(),
    ):
        assert "MAE: 6, was 4." in place
    assert "june.csv" in sources(tmp_path / "june")[0]
    assert "Sales come to 14.0.\n" in prose_of(tmp_path / "june")
    stale = "**⚠ Stale:** the numbers typed in this text are from the earlier data"
    assert f"That is 3 shops.\n\n{stale}: 3." in prose_of(tmp_path / "june")
    assert "written for earlier data" in sources(tmp_path / "june", "markdown")[1]
    assert "written for earlier data" in result["warnings"][0]
    assert nbpilot("verify", tmp_path / "june").returncode == 0

    nbpilot("rerun", tmp_path / "june", "--data", tmp_path / "june.csv", "--out", tmp_path / "july")
    assert prose_of(tmp_path / "july").count(stale) == 1


@pytest.mark.parametrize(
    ("content", "exit_code", "said"),
    [
        ("shop,sales\na,-1\nb,2\n", 1, "(df['sales'] > 0).all()"),
        ("shop,sales\na,few\nb,many\n", 1, "`nbpilot run` writes a notebook for it"),
        ("shop,x\na,1\nb,2\n", 2, "'sales'"),
    ],
)
def test_a_rerun_says_what_the_new_data_breaks(run, tmp_path, content, exit_code, said):
    (tmp_path / "june.csv").write_text(content)
    done = nbpilot("rerun", run, "--data", tmp_path / "june.csv", "--out", tmp_path / "june")
    assert (done.returncode, said in done.stderr) == (exit_code, True), done.stderr
    assert (tmp_path / "june").exists() == (exit_code == 1)
