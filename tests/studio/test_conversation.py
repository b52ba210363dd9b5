"""Follow-ups over the API. The model's turns are model-written."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from nbpilot_client.runner.session import Session
from studio.driving import TOKEN, events_in, studio_command, studio_on
from support.claude import MEAN, Golden, answer, plan, standing_in, write
from support.serving import wait_for
from support.standin import StandIn, Status, call

AI_SDK = os.environ.get("NBPILOT_AI_SDK")  # now, since it is cleared before the tests run
ASKED = {"message": "What is a median?", "conversationId": "run"}
STREAM = "/api/conversation/stream"


def changing_and_citing():
    patch = {"op": "replace_text", "cell_id": "mean-1-1", "old": ".mean()", "new": ".median()"}
    return StandIn(
        call("edit_notebook", patches=[patch]),
        call("lookup_concept_card", query="median"),
        call("reply", text="It is {{mean_fare:.2f}}.", sources=["card/median"]),
    )


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    golden = Golden(tmp_path_factory.mktemp("finished"))
    golden.run(plan(), write(MEAN), answer())
    return golden.out


@pytest.fixture
def studio(finished, tmp_path):
    shutil.copytree(finished, tmp_path / "run")
    with studio_on(tmp_path) as studio:
        yield studio


def parts_of(text):
    *parts, done = (event["data"] for event in events_in(text))
    assert (parts[0]["type"], parts[-1]["type"], done) == ("start", "finish", "[DONE]")
    return parts[1:-1]


def test_with_no_key_the_answer_comes_from_the_cards(studio):
    talk = studio.http.post("/api/conversation", json=ASKED).json()
    assert (talk["status"], talk["version"]) == ("completed", None)
    assert "card/median" in [source["id"] for source in talk["sources"]]
    told = studio.get("run").json()["messages"]
    assert [m["text"] for m in told if m["kind"] in ("asked", "reply")] == [
        ASKED["message"],
        talk["reply"],
    ]


def test_the_stream_tells_tools_text_sources_and_the_change(studio):
    with standing_in(changing_and_citing()):
        response = studio.http.post(STREAM, json=ASKED)
    parts = parts_of(response.text)
    assert response.headers["x-vercel-ai-ui-message-stream"] == "v1"
    assert [part["type"] for part in parts[-8:]] == [
        *("tool-input-start", "tool-input-available", "tool-output-available"),
        *("text-start", "text-delta", "text-end", "source-document", "data-version"),
    ]
    assert parts[-4]["delta"] == "It is 39.80."
    assert "+mean_fare = df['fare'].median()" in parts[-1]["data"]["diff"]


def test_the_stream_ends_properly_when_the_model_fails(studio):
    with standing_in(StandIn(Status(401))):
        [error] = parts_of(studio.http.post(STREAM, json=ASKED).text)
    assert error["type"] == "error" and "The notebook is as it was." in error["errorText"]
    assert studio.get("run").json()["task"]["status"] == "completed"


def test_the_stream_ends_properly_after_a_fault_of_our_own(studio, monkeypatch, caplog):
    async def broken(*_, **__):
        raise RuntimeError("an inner detail")

    monkeypatch.setattr(Session, "follow_up", broken)
    [error] = parts_of(studio.http.post(STREAM, json=ASKED).text)
    assert "unexpected error" in error["errorText"] and "inner" not in error["errorText"]
    assert "an inner detail" in caplog.text


def test_the_stream_ends_properly_at_a_shutdown_and_one_turn_runs_at_a_time(finished, tmp_path):
    run = shutil.copytree(finished, tmp_path / "run")
    slow = {"op": "insert_code", "new": "import time; open('begun', 'w').close(); time.sleep(600)"}
    with (
        standing_in(StandIn(call("edit_notebook", patches=[slow]))),
        studio_command(tmp_path) as (process, studio),
        studio.http.stream("POST", STREAM, json=ASKED) as stream,
    ):
        wait_for((run / "begun").exists)
        assert studio.http.post(STREAM, json=ASKED).status_code == 409
        assert "time.sleep" not in studio.get("run", "/export/py").text
        process.terminate()
        assert parts_of(stream.read().decode())[-1]["errorText"].startswith("Cancelled.")
        assert "Traceback" not in process.communicate()[1]
    assert (run / "notebook.ipynb").read_bytes() == (finished / "notebook.ipynb").read_bytes()


@pytest.mark.parametrize("path", ["/api/conversation", STREAM])
def test_a_bad_question_is_refused_before_any_stream(studio, path):
    bodies = ({"message": " "}, {"conversationId": None}, {"conversationId": "absent"})
    statuses = [studio.http.post(path, json=ASKED | body).status_code for body in bodies]
    assert statuses == [422, 422, 404]


@pytest.mark.skipif(not AI_SDK, reason="NBPILOT_AI_SDK names no folder where `npm install ai` ran")
def test_the_parser_of_the_ai_sdk_reads_the_stream(studio):
    def read(model):
        script = Path(__file__).with_name("read_stream.mjs")
        command = ["node", script, AI_SDK, studio.url + STREAM, TOKEN, json.dumps(ASKED)]
        with standing_in(model):
            return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    message = read(changing_and_citing())
    tool, text, source, version = message["parts"][-4:]
    assert message["errors"] == []
    assert (tool["type"], tool["state"]) == ("tool-lookup_concept_card", "output-available")
    assert (text["text"], text["state"]) == ("It is 39.80.", "done")
    assert (source["sourceId"], version["data"]["version"]) == ("card/median", 2)
    [error] = read(StandIn(Status(401)))["errors"]
    assert "The notebook is as it was." in error
