"""The journal, on a stored run of format 1. Every later version must open this folder whole."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nbpilot_client import InputError
from nbpilot_client.export.ipynb import notebook_of
from nbpilot_client.store.journal import Journal, committed_ledger, read_journal
from nbpilot_client.store.records import Noted
from support.runs import notebook_in, result_in
from support.serving import nbpilot

STORED = Path(__file__).parent / "format_1"
CONTENT = (STORED / "journal.jsonl").read_bytes()


def test_a_stored_run_opens_whole(tmp_path):
    run = shutil.copytree(STORED, tmp_path / "run")
    assert nbpilot("verify", run).returncode == 0
    assert nbpilot("resume", run).returncode == 0
    assert notebook_in(run) == notebook_in(STORED)
    added = {"specs": [], "rows_used": None, "estimates": [], "tables": {}, "folder": str(run)}
    assert result_in(run) == result_in(STORED) | added


def test_a_run_paused_before_there_were_specs_is_planned_again_and_finished(tmp_path):
    run = shutil.copytree(STORED.with_name("format_1_paused"), tmp_path / "run")
    done = nbpilot("resume", run)
    assert done.returncode == 0 and "Going back to" in done.stderr, done.stderr
    means = pd.read_csv(run / "data" / "houses.csv").groupby("region")["price"].mean()
    answer = pd.read_csv(run / result_in(run)["tables"]["answer"], index_col="region")
    assert answer.iloc[:, 0].to_dict() == pytest.approx(means.to_dict())
    assert nbpilot("verify", run).returncode == 0


@given(st.integers(CONTENT.index(b"\n") + 1, len(CONTENT)), st.text())
def test_a_journal_cut_at_any_byte_opens_and_takes_new_records(tmp_path_factory, end, text):
    folder = tmp_path_factory.mktemp("cut")
    (folder / "journal.jsonl").write_bytes(CONTENT[:end])
    journal = Journal(folder)
    journal.append(Noted(text=text))
    journal.close()
    _, records = read_journal(folder)
    assert (len(records), records[-1].text) == (CONTENT[:end].count(b"\n"), text)
    ids = [cell["id"] for cell in notebook_of(committed_ledger(folder))["cells"]]
    assert len(ids) == len(set(ids))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CONTENT.replace(b'"record":"acted"', b'"record":"?"', 1), "damaged at line"),
        (CONTENT.partition(b"\n")[2], "first line is missing"),
        (json.dumps({"record": "started", "format": 99}).encode() + b"\n", "format 99"),
        (b"", "before it began"),
    ],
    ids=range(4),
)
def test_a_journal_that_cannot_be_read_says_why(tmp_path, content, cause):
    (tmp_path / "journal.jsonl").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_journal(tmp_path)
