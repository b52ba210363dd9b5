"""Decisions over the API, also across a restart of the studio."""

import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from studio.driving import held_until_go, planned_by, studio_command, studio_on, three_steps
from support.runs import journal_of, notebook_in, prose_of, shown, sources
from support.scripted import Script, code, step
from support.serving import started, wait_for


def decision_in(view):
    assert view["task"]["status"] == "waiting"
    return view["state"]["decision"]


def test_stepping_through_with_edits_and_going_back(tmp_path):
    with planned_by(three_steps()) as script, studio_on(tmp_path) as studio:
        id = studio.start(hitl_enabled=True)
        view = studio.settled(id)
        first, prompt = decision_in(view), view["messages"][-1]
        assert (first["position"], first["acceptance"]) == ("1 of 3", ["x > 0"])
        assert (prompt["type"], prompt["actions"]) == ("action", view["state"]["actions"])
        assert studio.post_action(id, "regenerate", feedback=" ").status_code == 422
        assert studio.post_action(id, "select_candidate", candidate_id="a").status_code == 409

        source, text = view["virtual_files"]
        both = [source | {"content": "x = 4"}, text | {"content": "Four."}]
        assert studio.put(id, both).status_code == 422
        assert studio.put(id, [both[0], text], decision_id=first["id"]).status_code == 200
        edited = studio.settled(id)
        assert decision_in(edited)["cells"][0]["source"] == "x = 4"
        assert studio.post_action(id, "accept", decision_id=first["id"]).status_code == 409
        assert studio.put(id, [source], decision_id=first["id"]).status_code == 409
        assert studio.get(id).json() == edited

        clicked = {"decision_id": decision_in(edited)["id"]}
        with ThreadPoolExecutor(4) as pool:
            clicks = pool.map(lambda _: studio.post_action(id, "accept", **clicked), range(4))
        assert sorted(click.status_code for click in clicks) == [200, 409, 409, 409]
        assert decision_in(studio.settled(id))["title"] == "two"
        seen = studio.http.post(f"/api/sessions/{id}/variables", json={"name": "x"})
        assert "4" in seen.json()["text"]

        studio.act(id, "regenerate", feedback="Shorter")
        assert script.generatings[-1]["run"]["guidance"] == [{"step": "two", "text": "Shorter"}]
        studio.act(id, "accept")
        back = studio.act(id, "reset", step_id="two")
        statuses = [cell["status"] for cell in back["state"]["cells"] if cell["kind"] == "code"]
        assert statuses == ["ran", "pending", "stale"]
        assert "Go back to: two" in [message["text"] for message in back["messages"]]
        assert "y is 5" in studio.get(id, "/versions/1").text

        assert studio.act(id, "quit")["state"]["actions"] == ["resume", "edit", "reset", "restore"]
        assert decision_in(studio.act(id, "resume"))["title"] == "two"
        assert studio.act(id, "continue")["task"]["status"] == "completed"
    assert shown(notebook_in(tmp_path / id)) == ["", "y is 5\n", "z is 50\n"]


def test_a_finished_run_can_be_edited_restored_and_gone_back_in(tmp_path):
    with planned_by(three_steps()), studio_on(tmp_path) as studio:
        id = studio.start()
        source, text, *_ = studio.settled(id)["virtual_files"]
        studio.put(id, [text | {"content": "In my words."}])
        assert studio.settled(id)["task"]["status"] == "completed"
        assert "In my words." in prose_of(tmp_path / id)
        studio.put(id, [source | {"content": "x = 2"}])
        assert len(studio.settled(id)["state"]["versions"]) == 3
        assert shown(notebook_in(tmp_path / id))[-1] == "z is 30\n"
        assert studio.act(id, "restore", version=1)["messages"][-1]["version"] == 4
        assert shown(notebook_in(tmp_path / id))[-1] == "z is 20\n"
        assert decision_in(studio.act(id, "reset", step_id="three"))["title"] == "three"
        assert studio.act(id, "skip")["task"]["stages"][0]["steps"][2]["status"] == "skipped"


@pytest.mark.parametrize("hitl_enabled", [False, True])
def test_a_question_is_asked_in_place(tmp_path, hitl_enabled):
    def judge(request):
        asking = {
            "targetAchieved": False,
            "clarification": {"question": "Which?", "options": ["p"]},
        }
        return None if request["run"].get("answers") else asking

    script = Script(step("one", code("1")), judge=judge)
    with planned_by(script), studio_on(tmp_path) as studio:
        id = studio.start(hitl_enabled=hitl_enabled)
        asked = decision_in(studio.settled(id))
        assert (asked["why"], asked["options"]) == ("Which?", ["p"])
        view = studio.act(id, "answer", feedback="p", decision_id=asked["id"])
    assert view["task"]["status"] == ("waiting" if hitl_enabled else "completed")
    assert script.plannings[-1]["run"]["answers"] == [{"question": "Which?", "answer": "p"}]


def test_a_bare_accept_takes_the_recommended_candidate_and_another_can_be_named(tmp_path):
    def chosen(request):
        return (request["run"].get("choices") or ["a"])[-1]

    def offer(request):
        if request["observation"]["location"]["current"]["step_id"] is None:
            return None
        ways = [
            {"id": id, "title": id, "recommended": id == "a", "selected": id == chosen(request)}
            for id in "ab"
        ]
        is_start = "behavior_feedback" not in request
        return {"targetAchieved": False, "candidates": ways} if is_start else None

    steps = [step(id, lambda request: code(repr(chosen(request)))) for id in ("one", "two")]
    with planned_by(Script(*steps, judge=offer)), studio_on(tmp_path) as studio:
        id = studio.start(hitl_enabled=True)
        studio.settled(id)
        assert studio.post_action(id, "select_candidate", candidate_id="c").status_code == 422
        studio.act(id, "accept", candidate_id=None)
        assert studio.act(id, "accept", candidate_id="b")["task"]["status"] == "completed"
    assert sources(tmp_path / id) == ["'a'", "'b'"]


def test_stepping_in_keeps_the_kernel(tmp_path):
    with planned_by(held_until_go()), studio_on(tmp_path) as studio:
        id = studio.start()
        kernel = psutil.Process(studio.held_kernel(id))
        assert studio.post_action(id, "step_in").json()["state"]["actions"] == ["cancel"]
        (tmp_path / id / "go").touch()
        assert decision_in(studio.settled(id))["title"] == "after"
        assert kernel.is_running()
    assert not kernel.is_running()


def test_a_failed_run_says_why_and_changed_data_is_refused(tmp_path):
    with planned_by(Script(step("one", code("1 / 0")))), studio_on(tmp_path) as studio:
        id = studio.start()
        view = studio.settled(id)
        assert view["task"]["status"] == "failed"
        assert "ZeroDivisionError" in view["state"]["result"]["message"]
        assert {m["source"] for m in view["messages"] if m["kind"] == "failure"} == {"1 / 0"}
        (tmp_path / id / "data" / "table.csv").write_text("other")
        refused = studio.post_action(id, "resume")
        assert refused.status_code == 422 and "not the file" in refused.json()["error"]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_waiting_run_waits_again_after_a_restart(tmp_path, ending):
    with planned_by(three_steps()) as script:
        with studio_command(tmp_path) as (process, studio):
            id = studio.start(hitl_enabled=True)
            studio.settled(id)
            before = studio.act(id, "accept")
            children = psutil.Process(process.pid).children(recursive=True)
            with studio.http.stream("GET", f"/api/sessions/{id}/events") as stream:
                process.send_signal(ending)
                if ending == signal.SIGTERM:
                    assert b"event: task" in stream.read()  # which raises if it is cut
            assert "Traceback" not in process.communicate()[1]
        assert children
        wait_for(lambda: not any(map(_is_alive, children)))
        assert len(journal_of(tmp_path / id, "ended")) == (ending == signal.SIGTERM)
        with studio_on(tmp_path) as studio:
            after = studio.get(id).json()
            assert decision_in(after) == decision_in(before)
            assert after["messages"][: len(before["messages"])] == before["messages"]
            view = studio.act(id, "continue", decision_id=decision_in(before)["id"])
    assert view["task"]["status"] == "completed"
    assert (len(script.generatings), len(sources(tmp_path / id))) == (3, 3)


def test_a_run_of_another_process_is_watched_and_taken_over_once_that_dies(tmp_path):
    with planned_by(held_until_go()), studio_on(tmp_path) as studio:
        with started("run", "Go", "--out", tmp_path / "cli"):
            view = studio.until("cli", lambda view: view.get("state", {}).get("cells"))
            assert (view["task"]["status"], view["state"]["actions"]) == ("active", [])
            assert studio.post_action("cli", "resume").status_code == 409
        assert studio.settled("cli")["task"]["status"] == "paused"
        (tmp_path / "cli" / "go").touch()
        assert studio.act("cli", "resume")["task"]["status"] == "completed"


def _is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
