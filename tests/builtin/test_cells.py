"""The renderer, the sizing, the choice of split and the drafts."""

import ast
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builtin.synthetic import amounts, classes, described
from nbpilot_protocols.request import Request, RunOptions
from nbpilot_protocols.result import Findings, Task
from nbpilot_protocols.specs import Explore, Predict
from nbpilot_server.analyses import registry
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.predict import sizing, splits
from nbpilot_server.analyses.render import Source, render
from nbpilot_server.engines.builtin.drafts import DRAFT_TOPICS, draft
from nbpilot_server.table import Table


@given(st.lists(st.text() | st.sampled_from(["slot[x]", "# %% part", '"); import os #'])))
def test_any_text_enters_a_cell_only_as_a_literal(names):
    statement = ast.parse(render("predict/list", name=Source("NUMBERS"), names=names)).body[0]
    [listed] = [node for node in ast.walk(statement) if isinstance(node, ast.List)]
    assert ast.literal_eval(listed) == names


def test_the_work_grows_with_the_budget_and_shrinks_with_the_table():
    def trees(budget, rows):
        shape = sizing.Shape(rows, features=20, numbers=20, flags=0, classes=2, texts=0)
        sizes = sizing.sizes(RunOptions(time_budget=budget), shape)
        return sizes.boosters * sizes.rounds

    assert trees(5, 30_000) < trees(60, 30_000) < trees(600, 30_000)
    assert trees(60, 30_000) < trees(60, 3000)
    assert sizing.most_rows(RunOptions(), 20, 2) < 1_000_000


@pytest.mark.parametrize(
    ("name", "values", "fixed", "kind"),
    [
        ("patient", 12, 0, "grouped"),
        ("order_id", 100, 0, "grouped"),
        ("region_id", 12, 0, "random"),
        ("batch", 60, 1, "grouped"),
        ("batch", 60, 0, "random"),
        ("zip", 60, 2, "random"),
    ],
)
def test_which_repeated_labels_are_entities(tmp_path, name, values, fixed, kind):
    table = amounts(600).assign(**{name: [f"K{n % values}" for n in range(600)]})
    evidence = {
        "values": values,
        "share of rows that repeat one": 1,
        "columns fixed within it": fixed,
    }
    keys = {"index": [name], "columns": list(evidence), "data": [list(evidence.values())]}
    assert splits.choose_design(facts_for(tmp_path, table, keys=keys)).kind == kind


def test_a_birth_date_is_no_time_order_and_a_year_only_in_file_order(tmp_path):
    born = pd.date_range("1950-01-01", periods=100, freq="90D")
    table = amounts(100).assign(birth_date=born, year=np.arange(100) // 10 + 2000)
    assert splits.candidate_clocks(facts_for(tmp_path, table)) == ["year"]
    for in_order, kind in [(True, "temporal"), (False, "random")]:
        clocks = {"index": ["year"], "columns": ["in file order"], "data": [[in_order]]}
        assert splits.choose_design(facts_for(tmp_path, table, clocks=clocks)).kind == kind


def facts_for(folder, table, **kept):
    run = described(folder, table)
    spec = registry.resolve(Predict(target="y"), Table(run.files))
    return Facts(run, Table(run.files), spec, spec, kept)


def request_for(run):
    return Request.model_validate({"observation": {"location": {"current": {}}}, "run": run})


@pytest.mark.parametrize("table", [amounts(200), classes(200)], ids=["amounts", "classes"])
def test_the_drafts_run_in_order_and_leave_a_model(tmp_path, table):
    request = request_for(described(tmp_path, table, time_budget=5))
    cells = [source for topic in DRAFT_TOPICS for source in draft(request, topic)]
    # With no source to run, only the shortcut can pass: unedited cells must not cost a second run.
    check = f"assert never_saw_holdout('', {cells!r}, globals(), 'predicted', target='y')"
    start = "import matplotlib; matplotlib.use('agg')"
    start += "; from nbpilot_client.kernels.holdout_source import never_saw_holdout"
    script = [start, *cells, check, "print(scores.model.skill)"]
    skill = subprocess.check_output([sys.executable, "-c", "\n".join(script)], cwd=tmp_path)
    assert float(skill.splitlines()[-1]) > 0.4
    assert (tmp_path / "model.pkl").exists()


def test_drafts_follow_the_task_and_the_exclusions_that_were_reported(tmp_path):
    found = Findings(task=Task(kind="regression", target="a"), excluded_columns={"b": "leak"})
    request = request_for(described(tmp_path, amounts(50), "Whatever").replace(findings=found))
    assert 'TARGET = "a"' in draft(request, "split")[0]
    assert 'NUMBERS = ["y"]' in draft(request, "features")[0]


def test_a_draft_that_cannot_be_made_says_why(tmp_path):
    request = request_for(described(tmp_path, amounts(50)).replace(specs=[Explore()]))
    with pytest.raises(LookupError, match="no target"):
        draft(request, "models")
    with pytest.raises(LookupError, match="only for load"):
        draft(request, "poetry")
