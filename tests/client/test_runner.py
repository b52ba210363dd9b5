"""The client, with a real kernel, against a server that follows a script."""

import asyncio
import json

import pytest

from nbpilot_client import planner
from nbpilot_protocols.shapes import read_state_file
from nbpilot_protocols.xml_reader import read_reflection
from support.runs import journal_of, notebook_in, prose_of, result_in, runs_again, shown, sources
from support.scripted import Script, code, prose, step

PROMISES_DONE = {"X-Nbpilot-Capabilities": "done"}
DONE = b'{"done": {}}\n'


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(planner, "FIRST_PAUSE_SECONDS", 0.01)


def test_a_server_that_knows_only_the_base_protocol(tmp_path):
    opening = [
        {"action": "update_title", "title": "Sums"},
        {"action": "new_chapter", "content": "One"},
        {"action": "is_thinking", "thinking_text": "hmm"},
        {"action": "finish_thinking"},
        {"action": "dance"},
        *prose("Not a {{placeholder}}"),
    ]
    script = Script(
        step("first", opening + code("x = 6"), code("x * 7")),
        step("skipped", code("never"), start={"targetAchieved": True}),
        step("last", code("print(sorted(n for n in dir() if 'probe' in n), len(In))")),
    )
    result = script.run(tmp_path)
    assert (result.status, result.engine) == ("completed", "external")
    assert shown(notebook_in(tmp_path)) == ["", "42", "[] 4\n"]
    assert sources(tmp_path, "markdown")[1:] == ["## One", "Not a {{placeholder}}"]
    assert sources(tmp_path, "markdown")[0].startswith("# Sums")
    assert script.feedback[0].items() >= {"actions_succeeded": 7, "sections_added": 1}.items()
    last = script.plannings[-1]["observation"]
    assert last["location"]["progress"]["steps"]["completed"] == ["first", "skipped"]
    assert last["context"]["variables"]["x"] == 6
    assert "42" in last["context"]["effects"]["history"]
    reflections = [path.read_text() for path in sorted((tmp_path / "transitions").iterdir())]
    assert [read_reflection(text).complete for text in reflections] == [False, True, True]
    state = read_state_file(json.loads((tmp_path / "state.json").read_text()))
    assert state.state == "WORKFLOW_COMPLETED"
    assert result_in(tmp_path) == result.model_dump(mode="json")


def test_actions_run_as_their_lines_arrive(tmp_path):
    async def waits_for_its_first_cell(_):
        for action in code("open('ran', 'w').close()"):
            yield action
        while not (tmp_path / "ran").exists():
            await asyncio.sleep(0.01)
        for action in code("'after'"):
            yield action

    assert Script(step("s", waits_for_its_first_cell)).run(tmp_path).status == "completed"
    assert shown(notebook_in(tmp_path)) == ["", "'after'"]


def test_a_failed_criterion_overrules_the_planner(tmp_path):
    script = Script(
        step(
            "s", code("x = 1"), code("x = 2"), acceptance=["x == 2"], start={"targetAchieved": True}
        ),
        judge=lambda request: "behavior_feedback" in request and {"targetAchieved": True},
    )
    result = script.run(tmp_path)
    assert [feedback["criteria"][0]["passed"] for feedback in script.feedback] == [False, True]
    assert result_in(tmp_path)["criteria"] == [
        {"step": "s", "expression": "x == 2", "passed": True}
    ]
    assert result.status == "completed"
    assert "✓ `x == 2`" in prose_of(tmp_path)


def test_criteria_that_never_hold_fail_the_run(tmp_path):
    criteria = ["x.is_integer", "float('nan')", "missing", "x >", "(leak := 0)"]
    script = Script(step("s", code("x = 1.0"), acceptance=criteria))
    result = script.run(tmp_path)
    assert result.status == "failed"
    assert [(c.expression, c.passed) for c in result.criteria] == [(c, False) for c in criteria]
    assert "NameError" in script.feedback[0]["criteria"][2]["error"]
    assert "leak" not in script.plannings[-1]["observation"]["context"]["variables"]


def test_a_criterion_that_is_changed_after_it_failed_stays_visible(tmp_path):
    lenient = {"targetAchieved": True, "acceptance": ["x > 0"]}
    script = Script(
        step("s", code("x = 1"), acceptance=["x > 5"]),
        judge=lambda request: "behavior_feedback" in request and lenient,
    )
    result = script.run(tmp_path)
    assert [(c.expression, c.passed, c.superseded) for c in result.criteria] == [
        ("x > 5", False, True),
        ("x > 0", True, False),
    ]
    assert "x &gt; 5 failed" in (tmp_path / "report.html").read_text()


def test_a_failed_cell_goes_back_with_its_traceback_and_leaves_no_trace(tmp_path):
    setup = code("open('starts', 'a').write('x'); rows = [1]")
    harmless, harmful = code("new = 1; rows[5]"), code("rows.append(2); 1 / 0")
    script = Script(
        step("s", setup + harmless + code("'never'"), harmful, code("rows, 'new' in dir()"))
    )
    result = script.run(tmp_path)
    first, second, _ = script.feedback
    assert (first["last_action_result"], first["error"]["name"]) == ("error", "IndexError")
    assert "1 / 0" in second["error"]["traceback"]
    assert result.status == "completed"
    assert shown(notebook_in(tmp_path)) == ["", "([1], False)"]
    assert len(journal_of(tmp_path, "failed")) == 2
    assert (tmp_path / "starts").read_text() == "xx", "only the harmful cell needed a replay"
    assert runs_again(tmp_path)


def test_repairs_are_bounded_and_the_partial_notebook_is_saved(tmp_path):
    script = Script(step("good", code("1")), step("bad", code("raise ValueError('no')")))
    result = script.run(tmp_path)
    assert (result.status, len(script.generatings)) == ("failed", 5)
    assert "ValueError: no" in result.message
    assert sources(tmp_path) == ["1"]


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("import os; os._exit(1)", "KernelDied"),
        ("import time; print('begun', flush=True); time.sleep(600)", "CellTimeout"),
        ("input()", "StdinNotImplementedError"),
    ],
)
def test_the_planner_is_told_of_an_unruly_cell_and_the_run_goes_on(tmp_path, source, name):
    script = Script(step("s", code("x = 1") + code(source), code("x")))
    assert script.run(tmp_path, cell_timeout=5).status == "completed"
    assert script.feedback[0]["error"]["name"] == name
    assert shown(notebook_in(tmp_path)) == ["", "1"]
    if name == "CellTimeout":
        assert "begun\n" in script.plannings[2]["observation"]["context"]["effects"]["current"]


@pytest.mark.parametrize(
    ("ending", "headers"),
    [
        ([b'{"action": {"act'], None),
        ([], PROMISES_DONE),
        ([b'{"action": {"action": "add"}}\n'], None),
    ],
)
def test_a_cut_takes_back_the_behavior_and_asks_again(tmp_path, ending, headers):
    attempts = iter([code("total += 100") + ending, [*code("total += 1; total"), DONE]])
    script = Script(
        step("a", [*code("total = 0"), DONE]), step("b", lambda _: next(attempts)), headers=headers
    )
    assert script.run(tmp_path).status == "completed"
    assert shown(notebook_in(tmp_path)) == ["", "1"]


def test_a_stream_that_fails_keeps_none_of_its_cells(tmp_path):
    failing = [*code("1"), b'{"error": {"status": "failed", "message": "overloaded"}}\n']
    result = Script(step("s", failing), headers=PROMISES_DONE).run(tmp_path)
    assert (result.status, sources(tmp_path)) == ("failed", [])
    assert "overloaded" in result.message


def test_the_filter_is_applied_to_live_objects_and_outputs_are_tracked(tmp_path):
    rules = {
        "variables_to_include": ["names", "big", "absent"],
        "variables_to_summarize": {"df": "describe_only", "tail": "last_2_only", "m": "shape_only"},
        "outputs_tracking": {"expected_variables": ["ok", "no"], "validation_required": ["ok"]},
    }
    setup = (
        "import pandas as pd\nnames = {'a': float('nan')}\ndf = pd.DataFrame({'v': range(101)})\n"
        "tail, m, other = df.v, df.to_numpy(), 1\nbig = pd.concat([df] * 1000)"
    )
    script = Script(
        step("a", code(setup)),
        step("b", code("ok = False"), code("ok = True"), start={"context_filter": rules}),
    )
    assert script.run(tmp_path).status == "completed"
    context = script.generatings[1]["observation"]["context"]
    seen = context["variables"]
    assert seen.keys() == {"names", "big", "df", "tail", "m"}
    assert (seen["names"], seen["tail"]["data"], seen["m"]["shape"]) == (
        {"a": None},
        [99, 100],
        [101, 1],
    )
    assert dict(zip(seen["df"]["index"], seen["df"]["data"], strict=True))["mean"] == [50]
    assert "of 101,000" in seen["big"]["cut"]
    assert context["effects"]["current"][-1].startswith("⚠️ WARN")
    assert "notebook" in script.generatings[2]["observation"]["context"], "a filter is used once"
    assert [
        (f["produced"], f["missing"], f["criteria"][0]["passed"]) for f in script.feedback[1:]
    ] == [
        (["ok"], ["no"], False),
        (["ok"], ["no"], True),
    ]


def test_placeholders_come_from_the_kernel_and_text_stays_text(tmp_path):
    nasty = "<img src=x onerror=alert(1)> {{1/0}}"
    html = f"from IPython.display import HTML\nHTML({nasty + '<script>alert(2)</script>'!r})"
    actions = [
        *code(f"share, name = 0.256, {nasty!r}"),
        *code(html),
        *prose("{{name}} has {{share:.0%}}", template=True, store_id="top"),
        {"action": "move_cell", "cell_id": "top"},
        {"action": "report", "answer": "{{name}}", "warnings": ["{{share}}"]},
    ]
    script = Script(step("s", prose("{{unknown}}", template=True), actions))
    result = script.run(tmp_path, problem=nasty)
    assert script.feedback[0]["error"]["name"] == "PlaceholderError"
    assert (
        notebook_in(tmp_path).cells[1].source == r"\<img src=x onerror=alert(1)> \{\{1/0}} has 26%"
    )
    assert (result.answer, result.warnings) == (nasty, ["0.256"])
    page = (tmp_path / "report.html").read_text()
    assert "<img" not in page and "<script" not in page


def test_goals_are_measured_once_and_a_missed_one_cannot_be_tuned_away(tmp_path):
    report = [{"action": "report", "task": {"kind": "regression"}, "metrics": "scores"}]
    first, tuned = code("scores = {'rmse': 30, 'r2': 0.9}"), code("scores['rmse'] = 20")
    result = Script(step("s", first + report, tuned + report)).run(
        tmp_path, problem="RMSE < 25, R² > 0.85 and MAE < 1"
    )
    assert result.status == "goal_not_met"
    assert [(g.value, g.met) for g in result.goals] == [(30, False), (0.9, True), (None, False)]
    assert "scored 2 times (RMSE 30, then 20)" in result.warnings[0]
    assert "| RMSE \\< 25 | 30 | **✗ missed** |" in prose_of(tmp_path)


def test_replacing_a_cell_runs_what_follows_and_fills_it_anew(tmp_path):
    def replace(source):
        return [{"action": "replace_cell", "cell_id": "n", "content": source}]

    first = code("n = 1", store_id="n") + code("n * 10") + prose("It is {{n}}", template=True)
    script = Script(
        step("a", first, acceptance=["n > 0"]), step("b", replace("n = -1"), replace("n = 2"))
    )
    assert script.run(tmp_path).status == "completed"
    assert script.feedback[1]["error"]["name"] == "CriterionBroken"
    assert script.plannings[-2]["observation"]["context"]["variables"]["n"] == 1
    assert shown(notebook_in(tmp_path)) == ["", "20"]
    assert "It is 2" in prose_of(tmp_path)


def test_the_plan_can_change_and_the_planner_can_look(tmp_path):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1, 2]);\nv = [1, 2, 3]"
    calls = [
        {"name": "view_plot", "arguments": {"cell_id": "plot"}},
        {"name": "inspect_variable", "arguments": {"name": "v", "view": "last_1_only"}},
        {"name": "inspect_variable", "arguments": {"name": "w"}},
        {"name": "unheard_of"},
    ]

    def judge(request):
        if request.get("behavior_feedback", {}).get("behavior_id") != "a_b1":
            return None
        if not request["run"]["tool_results"]:
            return {"targetAchieved": False, "tool_calls": calls}
        update = {"stage_steps_update": {"stage_id": "stage", "steps": [{"id": "c"}]}}
        return {"targetAchieved": True, "context_update": update, "engine_state": {"seen": 1}}

    script = Script(
        step("a", code(plot, store_id="plot")),
        step("b", code("2")),
        step("c", code("3")),
        judge=judge,
    )
    script.run(tmp_path)
    asked, answered = script.plannings[2:4]
    results = answered["run"]["tool_results"]
    assert [result["status"] for result in results] == ["ok", "ok", "no_result", "error"]
    assert (results[0]["image"][:5], results[1]["text"]) == ("iVBOR", "[3]")
    assert "iVBOR" not in json.dumps(asked)
    assert script.plannings[-1]["run"]["engine_state"] == {"seen": 1}
    assert sources(tmp_path) == [plot, "3"]


def test_requests_stay_bounded_as_the_notebook_grows(tmp_path):
    cells = [action for n in range(50) for action in code(f"print('{n}' * 5000)")]
    script = Script(*(step(f"s{n}", cells) for n in range(4)))
    script.run(tmp_path)
    sizes = [
        len(json.dumps(request)) for request in script.plannings if "behavior_feedback" in request
    ]
    assert sizes[3] < 1.05 * sizes[1]


def test_a_notebook_that_the_user_edited_meanwhile_is_kept(tmp_path):
    edit = (
        "import json, os, time\nwhile not os.path.exists('notebook.ipynb'): time.sleep(0.05)\n"
        "nb = json.load(open('notebook.ipynb')); nb['cells'][0]['source'] = 'My own words'\n"
        "with open('notebook.ipynb', 'w') as file: json.dump(nb, file)"
    )
    Script(step("s", code(edit))).run(tmp_path)
    assert "My own words" in (tmp_path / "notebook.edited-1.ipynb").read_text()
    assert sources(tmp_path) == [edit]
