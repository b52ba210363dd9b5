import asyncio
import json
import threading

import httpx2
import pytest
from starlette.testclient import TestClient

from nbpilot_protocols.actions import Add, Report, Retract
from nbpilot_protocols.planning import PlanningReply
from nbpilot_protocols.request import Capability
from nbpilot_protocols.xml_reader import read_reflection
from nbpilot_server import streaming
from nbpilot_server.app import create_app
from nbpilot_server.engines.choice import Engines
from support.serving import serving

EVERYTHING = list(Capability)


def body(state="STEP_RUNNING", files=None, steps_left=(), feedback=None, **options):
    position = {} if state == "IDLE" else {"stage_id": "theirs", "step_id": "own"}
    return {
        "observation": {
            "location": {"current": position, "progress": {"steps": {"remaining": steps_left}}},
            "context": {"variables": {"user_submit_files": files}, "FSM": {"state": state}},
        },
        "behavior_feedback": feedback,
        "options": options,
    }


class Only(Engines):
    """Every request goes to one engine, which always says that the step is done."""

    def __init__(self, generate=None):
        super().__init__("builtin")
        self.generate = generate

    def choose(self, request):
        return "test", self

    async def plan(self, request):
        return PlanningReply(target_achieved=True, acceptance=["True"])


@pytest.fixture
def client():
    with TestClient(create_app(Engines("builtin"))) as client:
        yield client


def test_health_and_the_openapi_document(client):
    assert client.get("/health").json()["status"] == "ok"
    document = client.get("/openapi.json").json()
    assert {"/planning", "/generating", "/reflecting", "/health"} <= document["paths"].keys()
    assert "targetAchieved" in document["components"]["schemas"]["PlanningReply"]["properties"]


@pytest.mark.parametrize("path", ["/planning", "/generating", "/reflecting"])
@pytest.mark.parametrize(
    ("content", "status", "field"),
    [
        ("{nope", 400, "body"),
        ("[]", 422, "body"),
        ("{}", 422, "observation"),
        (json.dumps(body("asleep")), 422, "observation.context.FSM.state"),
        (json.dumps(body(stream="often")), 422, "options.stream"),
        (json.dumps(body() | {"run": {"problem": "", "files": [{}]}}), 422, "run.files.0.path"),
        ("[" * 100 + "]" * 100, 422, "body"),
    ],
    ids=range(7),
)
def test_a_bad_request_gets_a_4xx_that_names_the_field(client, path, content, status, field):
    response = client.post(path, content=content)
    assert (response.status_code, response.json()["fields"][0]["field"]) == (status, field)


def test_a_body_past_the_limit_is_refused(client):
    assert client.post("/planning", content=b" " * (33 * 2**20)).status_code == 413


def test_the_first_reply_holds_a_plan_that_the_reference_client_can_read(client):
    reply = client.post("/planning", json=body("IDLE")).json()
    [stage] = reply["context_update"]["workflow_update"]["workflowTemplate"]["stages"]
    assert {"id", "title", "description", "steps"} <= stage.keys()
    assert {"id", "title", "description"} <= stage["steps"][0].keys()
    assert "null" not in json.dumps(reply)


def test_between_steps_target_achieved_speaks_of_the_stage(client):
    def achieved(**parts):
        return client.post("/planning", json=body("step_completed", **parts)).json()[
            "targetAchieved"
        ]

    assert (achieved(steps_left=["next"]), achieved()) == (False, True)


def test_a_base_client_gets_the_same_actions_whole_or_as_ascii_lines(client):
    request = body("BEHAVIOR_RUNNING", ["房价's.csv"], stream=True)
    streamed = client.post("/generating", json=request)
    actions = [json.loads(line)["action"] for line in streamed.text.splitlines()]
    assert streamed.headers["content-type"] == "application/x-ndjson"
    assert streamed.content.isascii() and streamed.content.endswith(b"\n")
    assert client.post("/generating", json=request | {"options": {}}).json() == {"actions": actions}
    assert "房价's.csv" in actions[0]["content"]


@pytest.mark.parametrize("files", [None, ["gone.csv"]])
@pytest.mark.parametrize(
    "shown",
    [
        {"notebook": {"cells": [{"type": "code", "outputs": [{"output_type": "error"}]}]}},
        {"effects": {"current": ["42", "NameError: name 'df' is not defined"]}},
    ],
)
def test_a_step_whose_cells_raised_is_not_achieved(client, files, shown):
    request = body("behavior_completed", files, feedback={"last_action_result": "success"})
    request["observation"]["context"] |= shown
    reply = client.post("/planning", json=request).json()
    assert reply["targetAchieved"] is reply["transition"]["target_achieved"] is False
    assert "A cell raised" in reply["context_update"]["variables"]["nbpilot_stopped"]


@pytest.mark.parametrize("state", ["IDLE", "stage_running", "step_running", "step_completed"])
def test_a_reply_to_no_feedback_has_a_transition_too(client, state):
    reply = client.post("/planning", json=body(state, ["a.csv"])).json()
    assert reply["transition"] == {
        "continue_behaviors": state == "step_running",
        "target_achieved": reply["targetAchieved"],
    }


def test_a_client_that_drops_our_variables_does_not_loop(client):
    request = body("behavior_completed", ["a.csv"], feedback={"actions_executed": 2})
    position, statuses = request["observation"]["location"]["current"], []
    for position["behavior_iteration"] in (1, 4):
        statuses.append(client.post("/planning", json=request).status_code)
    assert statuses == [200, 409]


def test_variables_of_ours_that_were_damaged_stop_the_run(client):
    request = body("BEHAVIOR_RUNNING", ["a.csv"])
    request["observation"]["context"]["variables"]["nbpilot_1"] = "eNoL"
    assert "were changed" in client.post("/generating", json=request).text


def test_reflecting_claims_nothing_before_a_behavior_has_run(client):
    def complete(state):
        return read_reflection(client.post("/reflecting", json=body(state)).text).complete

    assert (complete("BEHAVIOR_RUNNING"), complete("ACTION_COMPLETED")) == (False, True)


def test_no_engine_can_overrule_a_failed_criterion():
    feedback = {"criteria": [{"expression": "x < 1", "passed": False}]}
    request = body("BEHAVIOR_COMPLETED", feedback=feedback, capabilities=EVERYTHING)
    reply = TestClient(create_app(Only())).post("/planning", json=request).json()
    assert reply["targetAchieved"] is False
    assert reply["transition"]["continue_behaviors"] is True
    assert read_reflection(reply["reflection"]).complete is False


def test_a_client_gets_only_the_additions_that_it_lists():
    async def generate(request):
        yield Add(content="é")
        yield Report(answer="a")

    client = TestClient(create_app(Only(generate)))

    def kinds(capabilities):
        request = body("BEHAVIOR_COMPLETED", stream=True, capabilities=capabilities)
        response = client.post("/generating", json=request)
        lines = [json.loads(line) for line in response.text.splitlines()]
        return (
            response.headers["x-nbpilot-capabilities"],
            [line["action"]["action"] if "action" in line else next(iter(line)) for line in lines],
            sorted(client.post("/planning", json=request).json()),
        )

    assert kinds([]) == ("", ["add"], ["targetAchieved", "transition"])
    assert kinds(["report", "done", "acceptance", "telepathy"]) == (
        "acceptance,done,report",
        ["add", "report", "done"],
        ["acceptance", "targetAchieved", "transition"],
    )


def test_a_fault_in_an_engine_ends_the_stream_without_a_stack_trace():
    async def generate(request):
        yield Add(content="first")
        yield Retract(reason="second thoughts")
        raise RuntimeError("secret")

    client = TestClient(create_app(Only(generate)))
    response = client.post("/generating", json=body(stream=True, capabilities=["done"]))
    assert [next(iter(json.loads(line))) for line in response.text.splitlines()] == [
        *("action", "retract", "error")
    ]
    assert "secret" not in response.text
    assert client.post("/generating", json=body()).status_code == 409


def test_a_silent_engine_is_kept_alive_and_is_cancelled_when_the_client_leaves(monkeypatch):
    monkeypatch.setattr(streaming, "KEEP_ALIVE_SECONDS", 0.01)
    cancelled = threading.Event()

    async def generate(request):
        yield Add(content="first")
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.set()

    request = body(stream=True, capabilities=["done"])
    with serving(create_app(Only(generate))) as url:
        with httpx2.stream("POST", f"{url}/generating", json=request, trust_env=False) as response:
            lines = response.iter_lines()
            assert [next(iter(json.loads(next(lines)))) for _ in range(2)] == [
                "action",
                "keep_alive",
            ]
        assert cancelled.wait(60)
