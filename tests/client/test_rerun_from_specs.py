"""`rerun` of the built-in engine's runs."""

import asyncio
import shutil

import pytest

import nbpilot_client
from nbpilot_client import service
from nbpilot_client.runner.session import Session
from nbpilot_client.store.records import Decided
from support.runs import journal_of, notebook_in, prose_of, result_in, sources
from support.serving import nbpilot

MAY = "shop,units,revenue\na,1,1.5\nb,2,2.5\na,3,4.5\nc,1,0.5\n"
JUNE = "shop;units;revenue\na;1;1,5\nb;2;20,5\na;3;4,5\nd;4;7,5\nb;1;2,0\n"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    (folder / "may.csv").write_text(MAY)
    result = nbpilot_client.run("total revenue by shop", folder / "may.csv", out=folder / "run")
    assert result.status == "completed", result.message
    return folder / "run"


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def rerun(run, content):
    (run.parent / "june.csv").write_text(content)
    return nbpilot("rerun", run, "--data", run.parent / "june.csv", "--out", run.parent / "june")


def test_every_section_is_planned_afresh_for_the_new_data(run, tmp_path):
    assert nbpilot("ask", run, "total units by shop").returncode == 0
    done, june = rerun(run, JUNE), tmp_path / "june"
    assert done.returncode == 0, done.stderr
    result = result_in(june)
    assert len(result["specs"]) == 2 and result["specs"] == result_in(run)["specs"]
    assert "22.5" in result["answer"] and "b,22.5" in (june / "results/answer.csv").read_text()
    assert result["changes"][0] == "Rows in june.csv: 5, was 4."
    assert "Changed since the first run" in done.stdout
    assert "earlier data" not in prose_of(june) and not journal_of(june, "adopted")
    assert nbpilot("verify", june).returncode == 0


def test_data_without_a_column_of_the_spec_is_refused(run, tmp_path):
    done = rerun(run, JUNE.replace("revenue", "takings"))
    assert done.returncode == 2 and "no column 'revenue'" in done.stderr
    assert not (tmp_path / "june").exists()


def test_an_edited_cell_is_kept(run, tmp_path):
    cell = next(cell for cell in notebook_in(run).cells if cell.cell_type == "code")
    edit = Decided(action="edit", cell_id=cell.id, source=f"{cell.source}\nmine = 1")
    assert asyncio.run(service.resume(Session(), run, {}, edit)).status == "completed"
    done = rerun(run, JUNE)
    assert done.returncode == 0 and "changes made by you" in done.stderr, done.stderr
    assert sources(tmp_path / "june")[0].endswith("mine = 1")
    assert "may.csv" in prose_of(run) and "may.csv" not in prose_of(tmp_path / "june")
    assert "22.5" in result_in(tmp_path / "june")["answer"]
