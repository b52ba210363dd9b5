"""Specs, readings, sections and tables, against a planner that follows a script."""

import json
import shutil

import pandas as pd
import pytest

import nbpilot_client
from kernels.servers import our_backend
from support.runs import journal_of, notebook_in, prose_of, result_in, runs_again, sources
from support.scripted import Script, code, prose, step
from support.serving import nbpilot, serving


def spec(aggregate):
    return {"kind": "query", "measures": [{"aggregate": aggregate, "column": "sales"}]}


def loading(request):
    return code(f"import os\nimport pandas as pd\n{request['run']['files'][0]['load_code']}")


def section(number, aggregate, table, after=None, before=(), acceptance="True"):
    path = f"results/{table}.csv"
    report = {
        "action": "report",
        "section": {"number": number, "spec": spec(aggregate), "steps": [f"answer-{number}"]},
        "answer": f"The {aggregate} is {{{{found_{number}}}}}.",
        "rows_used": "len(df)",
        "estimates": f"[{{'name': 'sales', 'measure': {aggregate!r}, 'value': found_{number}}}]",
        "tables": {table: path},
    }
    actions = [
        *before,
        *code(
            f"found_{number} = df['sales'].{aggregate}()\nos.makedirs('results', exist_ok=True)\n"
            f"drift = float(os.environ.get('DRIFT', 0))\n"
            f"pd.DataFrame({{'sales': [found_{number} + drift]}}).to_csv({path!r}, index=False)"
        ),
        *prose(f"Summary of the {aggregate}.", store_id=f"summary-{number}"),
        {"action": "move_cell", "cell_id": f"summary-{number}", "after": after},
        report,
    ]
    return step(f"answer-{number}", actions, acceptance=[acceptance])


def reading(*aggregates, **more):
    described = [f"The {aggregate} of sales." for aggregate in aggregates]
    return {"specs": list(map(spec, aggregates)), "descriptions": described, **more}


def two_sections(**more):
    steps = step("load", loading), section(1, "sum", "answer"), section(2, "max", "b", "summary-1")
    return Script(*steps, opening={"reading": reading("sum", "max", notes=["I chose."])}, **more)


def follow_up(added):
    """Adds a step to the turn, and replies in one more."""

    def judge(request):
        current = request["observation"]["location"]["current"]
        if current["step_id"] == "reply":
            return {"targetAchieved": True, "reply": {"text": "Done."}}
        if current["step_id"].startswith("follow_up"):
            steps = [{"id": added["id"], "acceptance": added["acceptance"]}, {"id": "reply"}]
            update = {"stage_id": current["stage_id"], "steps": steps}
            return {"targetAchieved": True, "context_update": {"stage_steps_update": update}}
        return None

    return Script(added, judge=judge)


def ask(script, run):
    with serving(script.app) as url:
        return nbpilot("ask", run, "Change it", "--server", url)


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("table") / "may.csv"
    path.write_text("shop,sales\na,1.5\nb,2.5\nc,5\n")
    return path


@pytest.fixture(scope="module")
def finished(table):
    result = two_sections().run(table.parent / "run", "", table, spec=[spec("sum"), spec("max")])
    assert result.status == "completed", result.message
    return table.parent / "run"


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def test_sections_gather_in_the_result_and_at_the_top_of_the_report(finished):
    result = result_in(finished)
    assert result["specs"] == journal_of(finished)[0]["run"]["specs"] == [spec("sum"), spec("max")]
    assert (result["answer"], result["rows_used"]) == ("The sum is 9.\n\nThe max is 5.", 3)
    assert [estimate["value"] for estimate in result["estimates"]] == [9, 5]
    assert result["tables"] == {"answer": "results/answer.csv", "b": "results/b.csv"}
    top = (finished / "report.html").read_text().partition("<article")[0]
    assert top.index("The sum of sales.") < top.index("of the sum") < top.index("of the max")


def test_verify_compares_the_tables(run):
    assert nbpilot("verify", run, env={"DRIFT": "1e-9"}).returncode == 0
    assert (
        "The table results/answer.csv differs" in nbpilot("verify", run, env={"DRIFT": "1"}).stdout
    )
    (run / "results" / "b.csv").unlink()
    assert "The table results/b.csv is missing" in nbpilot("verify", run).stdout


def test_a_follow_up_redoes_a_section_and_a_restore_brings_it_back(run):
    deleting = [{"action": "delete_steps", "steps": ["answer-1"]}]
    script = follow_up(section(3, "min", "c", "summary-2", before=deleting))
    assert ask(script, run).returncode == 0
    assert [s["number"] for s in script.plannings[0]["run"]["conversation"]["sections"]] == [1, 2]
    result = result_in(run)
    assert result["answer"] == "The max is 5.\n\nThe min is 1.5."
    assert result["specs"] == [spec("max"), spec("min")]
    assert [criterion["step"] for criterion in result["criteria"]] == ["answer-2", "answer-3"]
    assert sorted(path.name for path in (run / "results").iterdir()) == ["b.csv", "c.csv"]
    assert [cell.id for cell in notebook_in(run).cells[1:3]] == ["summary-2", "summary-3"]
    assert nbpilot("verify", run).returncode == 0 and runs_again(run)

    again = section(4, "mean", "d", "summary-3", acceptance="'found_1' not in dir()")
    assert ask(follow_up(again), run).returncode == 0
    assert nbpilot("versions", run, "--restore", 1).returncode == 0
    assert result_in(run)["specs"] == [spec("sum"), spec("max")]
    assert sorted(path.name for path in (run / "results").iterdir()) == ["answer.csv", "b.csv"]


def test_a_follow_up_that_fails_leaves_sections_and_tables_as_they_were(run):
    before = result_in(run) | {"folder": str(run)}, sources(run)
    deleting = [{"action": "delete_steps", "steps": ["answer-1"]}]
    failing = section(3, "min", "answer", before=deleting, acceptance="False")
    failing["behaviors"] += (code("pass"),)
    assert ask(follow_up(failing), run).returncode == 1
    assert (result_in(run), sources(run)) == before
    assert (run / "results" / "answer.csv").read_text() == "sales\n9.0\n"


def test_a_remote_kernels_table_is_fetched_as_it_is_reported(table, tmp_path, monkeypatch):
    (tmp_path / "remote").mkdir()
    script = two_sections()
    with our_backend(tmp_path / "remote") as remote:
        monkeypatch.setenv("NBPILOT_TOKEN", remote.token)
        result = script.run(tmp_path / "run", data=table, backend_url=remote.url, max_steps=8)
    assert (result.status, result.tables) == ("paused", {"answer": "results/answer.csv"})
    assert pd.read_csv(tmp_path / "run" / "results" / "answer.csv")["sales"].item() == 9
    assert script.plannings[0]["run"]["options"]["duckdb"] is True


def test_a_private_run_sends_its_specs_and_no_figure(table, tmp_path):
    script = two_sections()
    script.run(tmp_path, data=table, share="schema")
    sent = script.plannings[-1]["run"]["findings"]
    assert (sent["specs"], sent["estimates"]) == ([spec("sum"), spec("max")], [])
    assert "rows_used" not in sent


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        ({"tables": {"a": "../a.csv"}}, "must be results/NAME.csv"),
        ({"tables": {"a": "results/a.csv"}}, "no cell wrote"),
        ({"estimates": "[{'name': 'a'}]"}, "measure"),
    ],
)
def test_a_bad_report_fails_its_step(tmp_path, report, cause):
    result = Script(step("a", [{"action": "report", **report}])).run(tmp_path)
    assert result.status == "failed" and cause in result.message


def test_an_incomplete_reading_stops_the_run_and_a_spec_settles_it(table, tmp_path):
    def judge(request):
        if "specs" not in request["run"]:
            unsure = reading("sum", unread=["blorp"], question="What is blorp?")
            asked = {"question": unsure["question"]}
            return {"targetAchieved": False, "reading": unsure, "clarification": asked}
        return None

    (tmp_path / "spec.json").write_text(json.dumps([spec("sum"), spec("max")]))
    run, given = tmp_path / "run", ["--spec", tmp_path / "spec.json"]
    with serving(two_sections(judge=judge).app) as url:
        asked = ["Blorp", "--data", table, "--server", url]
        planned = nbpilot("plan", *asked, "--json", cwd=tmp_path)
        assert (planned.returncode, json.loads(planned.stdout)["unread"]) == (3, ["blorp"])
        assert [path.name for path in tmp_path.iterdir()] == ["spec.json"]
        assert nbpilot_client.plan(data=table, spec=spec("sum"), server=url).notes == ["I chose."]
        stopped = nbpilot("run", *asked, "--out", run)
        assert stopped.returncode == 3 and "Nearest reading: The sum of sales." in stopped.stderr
        done = nbpilot("resume", run, *given)
    assert done.returncode == 0
    assert done.stderr.index("Note: I chose.") < done.stderr.index("Step 1")
    assert "Blorp (Specified as: The sum of sales." in prose_of(run).replace("\\", "")
    assert "has its plan already" in nbpilot("resume", run, *given).stderr


def test_plan_exits_with_1_when_the_problem_is_refused(table):
    refusal = {"targetAchieved": False, "stop": {"status": "failed", "message": "No."}}
    with serving(Script(judge=lambda _: refusal).app) as url:
        done = nbpilot("plan", "Go", "--data", table, "--server", url)
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "No.")


@pytest.mark.parametrize(
    ("content", "more", "cause"),
    [
        (None, [], "No such file"),
        ("{", [], "not valid JSON"),
        ('{"kind": "predict", "targt": "y"}', [], "targt"),
        ('{"kind": "explore"}', ["--engine", "claude"], "by the built-in engine"),
    ],
)
def test_a_spec_that_cannot_be_used_is_a_usage_error(table, tmp_path, content, more, cause):
    if content:
        (tmp_path / "spec.json").write_text(content)
    done = nbpilot("run", "--spec", "spec.json", "--data", table, *more, cwd=tmp_path)
    assert done.returncode == 2 and cause in done.stderr
    assert not (tmp_path / "runs").exists()


def test_analyses_lists_the_kinds_and_their_schemas():
    assert '{"kind":"predict",' in nbpilot("analyses").stdout
    schemas = json.loads(nbpilot("analyses", "query", "--json").stdout)
    assert list(schemas) == ["query"] and "measures" in schemas["query"]["properties"]
    assert nbpilot("analyses", "guess").returncode == 2


@pytest.mark.parametrize("relents", [True, False])
def test_the_planner_can_send_the_run_back_but_not_for_ever(tmp_path, relents):
    stops = []

    def judge(request):
        step_id = request["observation"]["location"]["current"]["step_id"]
        if step_id == "b" and not (stops and relents):
            stops.append({"status": "paused", "message": "A is out of date.", "go_back": "a"})
            return {"targetAchieved": False, "stop": stops[-1]}
        if step_id == "a" and stops and relents and "behavior_feedback" not in request:
            plan = {"stages": [{"id": "stage", "steps": [{"id": "a"}, {"id": "c"}]}]}
            update = {"workflow_update": {"workflowTemplate": plan}}
            return {"targetAchieved": False, "context_update": update}
        return None

    first = step("a", lambda _: code(f"a = {len(stops)}"))
    result = Script(first, step("b", code("b = 1")), step("c", code("c = a")), judge=judge).run(
        tmp_path
    )
    expected = ("completed", ["a = 1", "c = a"]) if relents else ("paused", ["a = 1"])
    assert (result.status, sources(tmp_path)) == expected
    assert len(journal_of(tmp_path, "sent_back")) == 1
