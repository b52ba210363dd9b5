"""Stepping through a run: each decision on the runner, and then on a real pseudo-terminal."""

import asyncio
import json
import os
import sys

import pexpect
import pytest

from nbpilot_client import service
from nbpilot_client.export.ipynb import notebook_of
from nbpilot_client.runner.decisions import decision_of, refusal
from nbpilot_client.runner.session import Session
from nbpilot_client.store import fold
from nbpilot_client.store.journal import read_ledger
from nbpilot_client.store.outdated import MARK
from nbpilot_client.store.records import Decided, Resumed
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
    assert result.warnings == ["You skipped the step “c”, so it was not checked."]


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


def edit(cell_id, source):
    return {"action": "edit", "cell_id": cell_id, "source": source}


@pytest.mark.parametrize(
    ("source", "cause"), [("print(trian.shape)", "'trian' is not defined"), ("x = -1", "x > 0")]
)
def test_an_edit_that_fails_is_handed_back_with_its_cause(tmp_path, source, cause):
    def gives_up(request):
        checks = request.get("behavior_feedback", {}).get("criteria", [])
        stop = {"status": "failed", "message": "x > 0 does not hold"}
        return not all(c["passed"] for c in checks) and {"targetAchieved": False, "stop": stop}

    planner = script()
    planner.judge = gives_up
    mended = edit("pending-0", "x = 2")
    result, pilot = stepped(
        planner, tmp_path, edit("pending-0", source), "continue", mended, "continue"
    )
    [failed], [again] = pilot.seen[2].cells, pilot.seen[3].cells
    assert (failed.source, failed.original) == (source, "x = 1")
    assert cause in failed.failure.message and again.failure is None
    assert (result.status, shown(notebook_in(tmp_path))) == ("completed", ["", "20", "21"])


def test_with_nobody_to_ask_a_failed_edit_pauses_the_run_and_is_kept(tmp_path):
    with serving(script().app) as url:
        asyncio.run(service.start(Session(), "Go", [], {"out": tmp_path, "server": url}))
        choice = Decided(**edit("code-1", "x = trian"))
        result = asyncio.run(Session().resume(tmp_path, {}, choice=choice))
        assert result.status == "paused" and "NameError" in result.message
        assert decision_of(resumed(tmp_path)).cells[0].source == "x = trian"
        assert nbpilot("versions", tmp_path, "--restore", 1).returncode == 0
    assert shown(notebook_in(tmp_path)) == ["", "10", "11"]


def resumed(folder):
    ledger = read_ledger(folder)
    fold.apply(ledger, Resumed(setup=ledger.setup))
    return ledger


def saving():
    """Its words count on `share`, and it saves a model."""
    summary = prose("## Summary\n\nOn a fifth: {{share}}.", store_id="summary", template=True)
    summary += [{"action": "move_cell", "cell_id": "summary"}]
    return Script(
        step("split", prose("A fifth is held out.") + code("share = 0.2")),
        step("save", prose("Saved.") + code("open('model.pkl', 'w').write(str(share))")),
        step("sum", code("share") + summary + [{"action": "report", "answer": "A fifth."}]),
    )


def marked_in(folder):
    return [text.rpartition("\n")[2] for text in sources(folder, "markdown") if MARK in text]


def test_words_written_for_other_code_are_marked_until_the_user_puts_them_right(tmp_path):
    result, _ = stepped(saving(), tmp_path, edit("pending-1", "share = 0.4"), "continue")
    assert marked_in(tmp_path) == ["On a fifth: 0.4.", "A fifth is held out."]
    assert "edited by hand (it now has `share = 0.4`)" in result.warnings[0]
    assert "edited by hand" in sources(tmp_path, "markdown")[0]
    assert result.answer.startswith("A fifth. (This wording may be out of date")
    assert (tmp_path / "report.html").read_text().count("May be out of date") == 2
    asyncio.run(Session().resume(tmp_path, {}, choice=Decided(**edit("text-1", "Two fifths."))))
    assert marked_in(tmp_path) == ["On a fifth: 0.4."]
    assert nbpilot("verify", tmp_path).returncode == 0


def test_an_edit_that_only_looks_outdates_nothing(tmp_path):
    looking = edit("pending-1", "share = .2  # a fifth\nprint(round(share, 1))")
    result, _ = stepped(saving(), tmp_path, looking, "continue")
    assert (marked_in(tmp_path), result.warnings, result.answer) == ([], [], "A fifth.")


def test_edited_prose_outlives_the_redoing_of_a_later_step_and_of_its_own_code(tmp_path):
    again = {"action": "regenerate", "feedback": "Again"}
    choices = ["accept", edit("text-1", "Mine."), again, edit("code-2", "share = 0.3"), "continue"]
    stepped(saving(), tmp_path, *choices)
    assert "Mine." in marked_in(tmp_path)


def test_a_model_that_no_cell_saves_any_more_is_shelved_and_comes_back_with_its_version(tmp_path):
    back, restore = {"action": "reset", "step_id": "save"}, {"action": "restore", "version": 1}
    stepped(saving(), tmp_path, "accept", "accept", back, "skip", "continue")
    assert not (tmp_path / "model.pkl").exists()
    assert (tmp_path / "versions" / "1-model.pkl").read_text() == "0.2"
    assert "you skipped “save”" in sources(tmp_path, "markdown")[1]
    assert nbpilot("versions", tmp_path).stdout.splitlines() == [
        "  1  At step 3, before going back to “save” (unfinished)",
        "  2  Finished, after going back to “save”",
    ]
    pilot = Pilot("quit")
    with serving(saving().app) as url:
        going_on = service.resume(
            Session(pilot=pilot), tmp_path, {"server": url}, Decided(**restore)
        )
        result = asyncio.run(going_on)
    assert (pilot.seen[0].position, pilot.seen[0].cells[0].source) == ("3 of 3", "share")
    assert (result.warnings, (tmp_path / "model.pkl").read_text()) == ([], "0.2")


def test_a_restored_version_goes_on_with_its_own_choices_and_steps(tmp_path):
    five, back = {"action": "accept", "candidate_id": "5"}, {"action": "reset", "step_id": "a"}
    restore, redo = {"action": "restore", "version": 1}, {"action": "reset", "step_id": "b"}
    choices = ["accept", "accept", back, five, restore, redo, "accept", back, "continue"]
    _, pilot = stepped(script(), tmp_path, *choices)
    assert [each.position[0] for each in pilot.seen] == [*"123123231"]
    assert shown(notebook_in(tmp_path)) == ["", "10", "11"]


@pytest.mark.parametrize(
    "undoing", [{"action": "reset", "step_id": "a"}, {"action": "regenerate", "feedback": "2"}]
)
def test_a_version_keeps_an_edit_that_had_yet_to_run(tmp_path, undoing):
    restore = {"action": "restore", "version": 1}
    choices = ["accept", edit("pending-0", "y = 7\ny"), undoing, restore, "continue"]
    stepped(script(), tmp_path, *choices)
    assert shown(notebook_in(tmp_path)) == ["", "7", "8"]


def test_an_edit_by_an_earlier_release_is_folded_as_it_was(tmp_path):
    stepped(saving(), tmp_path, edit("pending-1", "share = 0.4"), "continue")
    lines = (tmp_path / "journal.jsonl").read_text().replace('"edition":1,', "")
    (tmp_path / "journal.jsonl").write_text(lines.replace(',"original":"share = 0.2"', ""))
    assert "out of date" not in json.dumps(notebook_of(read_ledger(tmp_path)))
