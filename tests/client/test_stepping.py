"""Stepping through a run: each decision on the runner, and then on a real pseudo-terminal."""

import asyncio
import json
import os
import sys

import pexpect
import pytest

from nbpilot_client import service
from nbpilot_client.runner.decisions import refusal
from nbpilot_client.runner.session import Session
from nbpilot_client.store.records import Decided
from support.runs import journal_of, notebook_in, prose_of, shown, sources
from support.scripted import Script, code, prose, step
from support.serving import COMMAND, nbpilot, serving


class Pilot:
    def __init__(self, *choices):
        self.choices, self.seen, self.stale = list(choices), [], []

    async def decide(self, decision, ledger, look):
        self.seen.append(decision)
        self.stale.append([cell.source for cell in ledger.stale if cell.kind == "code"])
        choice = self.choices.pop(0)
        choice = Decided(**choice) if isinstance(choice, dict) else Decided(action=choice)
        assert refusal(choice, decision, ledger) is None
        assert "empty" in refusal(
            Decided(action="regenerate"), decision.replace(actions=["regenerate"]), ledger
        )
        return choice


def choosing(request):
    run = request["run"]
    said = [guidance["text"] for guidance in run["guidance"]]
    return code(f"x = {[1, *run['choices'], *said][-1]}")


def script():
    ways = [
        {"id": "1", "title": "One", "recommended": True, "selected": True},
        {"id": "5", "title": "Five"},
    ]
    start = {"candidates": ways, "explanation": "It comes first."}
    score = [{"action": "report", "metrics": "{'mae': y}"}]
    return Script(
        step("a", choosing, acceptance=["x > 0"], start=start),
        step("b", code("y = x * 10\ny") + score, prose("Only prose")),
        step("c", code("y + 1")),
    )


def stepped(script, out, *choices):
    pilot = Pilot(*choices)
    with serving(script.app) as url:
        result = asyncio.run(
            service.start(Session(pilot=pilot), "Go", [], {"out": out, "server": url})
        )
    assert pilot.choices == []
    return result, pilot


def test_the_user_sees_the_step_before_its_code_runs_and_can_edit_it(tmp_path):
    edit = {"action": "edit", "cell_id": "pending-0", "source": "x = 2"}
    result, pilot = stepped(script(), tmp_path, edit, "accept", "continue")
    first, edited, _ = pilot.seen
    assert (first.position, first.why, first.acceptance) == ("1 of 3", "It comes first.", ["x > 0"])
    assert [first.cells[0].source, edited.cells[0].source] == ["x = 1", "x = 2"]
    assert len({decision.id for decision in pilot.seen}) == 3
    assert (result.status, shown(notebook_in(tmp_path))) == ("completed", ["", "20", "21"])
    assert [line["action"] for line in journal_of(tmp_path, "decided")] == [
        "edit",
        "accept",
        "continue",
    ]


@pytest.mark.parametrize(
    ("choices", "x"),
    [
        ([{"action": "select_candidate", "candidate_id": "5"}, "accept"], 5),
        ([{"action": "accept", "candidate_id": "5"}], 5),
        ([{"action": "regenerate", "feedback": "7"}, "accept"], 7),
    ],
)
def test_candidates_and_feedback_reach_the_planner(tmp_path, choices, x):
    result, _ = stepped(script(), tmp_path, *choices, "accept", "skip")
    assert sources(tmp_path) == [f"x = {x}", "y = x * 10\ny"]
    assert result.warnings == ["You skipped the step c, so it was not checked."]


def test_going_back_redoes_the_rest_keeps_the_old_version_and_flags_the_holdout(tmp_path):
    back = {"action": "reset", "step_id": "b"}
    result, pilot = stepped(script(), tmp_path, "accept", "accept", back, "accept", "accept")
    assert pilot.stale[3:] == [["y = x * 10\ny"], []]
    assert shown(notebook_in(tmp_path)) == ["", "10", "11"]
    assert "scored 2 times" in result.warnings[0]
    assert "y = x * 10" in (tmp_path / "versions" / "1.ipynb").read_text()


def test_editing_an_earlier_cell_restores_the_kernel_and_redoes_what_follows(tmp_path):
    edit = {"action": "edit", "cell_id": "code-1", "source": "x = 3 + ('y' in dir())"}
    result, _ = stepped(script(), tmp_path, "accept", "accept", edit, "continue")
    assert (shown(notebook_in(tmp_path)), result.metrics) == (["", "30", "31"], {"mae": 30})
    assert prose_of(tmp_path).count("Only prose") == 1


def test_a_finished_run_can_be_edited_too(tmp_path):
    edit = Decided(action="edit", cell_id="code-1", source="x = 4")
    with serving(script().app) as url:
        asyncio.run(service.start(Session(), "Go", [], {"out": tmp_path, "server": url}))
        assert asyncio.run(Session().resume(tmp_path, {}, choice=edit)).status == "completed"
    assert shown(notebook_in(tmp_path)) == ["", "40", "41"]
    assert sorted(path.name for path in (tmp_path / "versions").iterdir()) == ["1.ipynb", "2.ipynb"]


@pytest.mark.parametrize(("choice", "last"), [("accept", "'c'"), ("reject", "'b'")])
def test_a_question_is_asked_in_place_and_a_plan_change_waits(tmp_path, choice, last):
    def judge(request):
        if not request["run"]["answers"]:
            return {
                "targetAchieved": False,
                "clarification": {"question": "Which?", "options": ["p"]},
            }
        if request.get("behavior_feedback", {}).get("behavior_id") == "a_b1":
            update = {"stage_steps_update": {"stage_id": "stage", "steps": [{"id": "c"}]}}
            return {"targetAchieved": True, "context_update": update}
        return {"targetAchieved": True} if is_c_after_b(request) else None

    def is_c_after_b(request):
        return "b" in request["observation"]["location"]["progress"]["steps"]["completed"]

    steps = [step(name, code(repr(name))) for name in "abc"]
    answer = {"action": "answer", "feedback": "p"}
    _, pilot = stepped(Script(*steps, judge=judge), tmp_path, answer, "accept", choice, "accept")
    assert [decision.kind for decision in pilot.seen] == ["clarification", "code", "plan", "code"]
    assert (pilot.seen[2].steps_now, pilot.seen[2].steps_proposed) == (["a", "b", "c"], ["a", "c"])
    assert sources(tmp_path) == ["'a'", last]


def test_with_no_terminal_it_says_so(tmp_path):
    done = nbpilot("run", "Go", "--out", tmp_path / "run", env={"INTERACTIVE_MODE": "true"})
    assert (done.returncode, "needs a terminal" in done.stderr) == (2, True)
    assert list(tmp_path.iterdir()) == []


def test_in_a_terminal(tmp_path):
    editor = tmp_path / "editor.py"
    editor.write_text(
        "import pathlib, sys; pathlib.Path(sys.argv[1]).write_text('y = x * 100\\ny')"
    )
    env = os.environ | {"VISUAL": f"{sys.executable} {editor}", "TERM": "xterm"}
    env["PROMPT_TOOLKIT_NO_CPR"] = "1"  # nothing here answers where the cursor is
    out = tmp_path / "run"

    def converse(arguments, *exchanges):
        command = [*COMMAND[1:], *map(str, arguments), "--interactive"]
        with pexpect.spawn(COMMAND[0], command, env=env, encoding="utf-8", timeout=120) as terminal:
            for expected, typed in exchanges:
                terminal.expect_exact(expected)
                terminal.expect_exact(">" if len(typed) == 1 else "")
                terminal.send(typed)
            terminal.expect(pexpect.EOF)
        return terminal.exitstatus

    with serving(script().app) as url:
        status = converse(
            ["run", "Go", "--out", out, "--server", url],
            *[("(recommended)", "2"), ("variable", "r"), ("change?", " \r"), ("is empty", "a")],
            *[("Step 2 of 3", "v"), ("lists them", "x\r"), ("5", "e"), ("Cell (", "1\r")],
            *[("100", "a"), ("500", "q")],
        )
        assert (status, json.loads((out / "result.json").read_text())["status"]) == (3, "paused")
        status = converse(
            ["resume", out], ("Step 3 of 3", "b"), ("Back to", "2\r"), ("Step 2 of 3", "c")
        )
    assert (status, shown(notebook_in(out))) == (0, ["", "50", "51"])
