"""The engine behind the real server, against every fault of the Messages API."""

import json
import logging

import httpx
import httpx2
import pytest
from starlette.testclient import TestClient

from nbpilot_protocols.request import Capability
from nbpilot_server.app import create_app
from nbpilot_server.engines.choice import Engines
from nbpilot_server.engines.claude import model
from support.claude import MEAN, plan, standing_in, text, write
from support.serving import serving
from support.standin import KEY, PAUSE, StandIn, Status, broken_rules, call, events, turn

PRIMARY, FALLBACK = "claude-sonnet-5-6", "claude-sonnet-5-5"


def request(position=None, capabilities=tuple(Capability), stream=False, **run):
    return {
        "observation": {"location": {"current": position or {}}},
        "options": {"capabilities": list(capabilities), "stream": stream},
        "run": {"problem": "What is the mean fare?", **run},
    }


def planning(*script, settings=None, **run):
    with standing_in(StandIn(*script), **(settings or {})) as standin:  # noqa: SIM117
        with TestClient(create_app(Engines())) as client:
            reply = client.post("/planning", json=request(**run)).json()
            reply["metrics"] = client.get("/metrics").text
    assert standin.script == []
    return reply, [body["model"] for body in standin.requests]


def stopped(reply):
    return "{status}: {message}".format(**reply["stop"])


@pytest.mark.parametrize(
    "fault",
    [
        *(Status(code) for code in (408, 409, 500, 503, 504, 529)),
        Status(429, {"retry-after-ms": "1"}),
        *(turn(plan(), fault=fault) for fault in ("cut", "reset", "stall", "api_error")),
        turn(fault="overloaded_error"),
        turn(plan(), stop="schema_enforcement_failed"),
        turn(plan(), stop="max_tokens"),
        turn("…", stop="pause_turn"),
        turn(stop="stop_sequence"),
        turn(call("set_fire")),
    ],
    ids=lambda fault: str(getattr(fault, "code", None) or fault.fault or fault.stop),
)
def test_a_passing_fault_is_tried_again(fault):
    stalls = getattr(fault, "fault", None) == "stall"
    reply, models = planning(
        fault, plan(), settings={"NBPILOT_SILENCE_SECONDS": "2"} if stalls else {}
    )
    assert ("workflow_update" in reply["context_update"], models) == (True, [PRIMARY] * 2)
    assert reply["usage"]["model_calls"] == 2


@pytest.mark.parametrize(
    "fault",
    [
        *(Status(code) for code in (400, 401, 402, 403, 404, 413, 422)),
        turn(fault="invalid_request_error"),
        turn(stop="refusal"),
        turn(stop="model_context_window_exceeded"),
    ],
    ids=lambda fault: str(getattr(fault, "code", None) or fault.fault or fault.stop),
)
def test_a_lasting_fault_fails_at_once(fault):
    reply, models = planning(fault)
    assert (reply["stop"]["status"], models) == ("failed", [PRIMARY])


def test_retries_then_the_fallback_model_which_the_user_is_told_of(caplog):
    caplog.set_level(logging.INFO, "nbpilot_server.calls")
    reply, models = planning(*[Status(529)] * 3, plan())
    assert models == [PRIMARY] * 3 + [FALLBACK]
    assert FALLBACK in reply["user_message"]
    lines = [json.loads(r.message) for r in caplog.records if r.name == "nbpilot_server.calls"]
    assert [(line["outcome"], line["fallback"]) for line in lines[2:]] == [
        *(("overloaded_error", False), ("tool_use", True))
    ]
    last = lines[-1]
    priced = (last["input_tokens"] + 1.25 * last["cache_write_tokens"]) * 2 + last[
        "output_tokens"
    ] * 10
    assert reply["usage"]["cost_usd"] == pytest.approx(priced / 1e6)
    assert last["tools"] == ["set_plan"]
    assert f'fallback="true",model="{FALLBACK}",outcome="tool_use"}} 1.0' in reply["metrics"]


def test_then_a_clear_failure():
    reply, _ = planning(*[Status(529)] * 5)
    assert stopped(reply).startswith(f"failed: No reply from {PRIMARY} and {FALLBACK}")


def test_an_hour_of_retry_after_is_not_waited_for():
    assert planning(Status(429, {"retry-after": "3600"}), plan())[1] == [PRIMARY, FALLBACK]


def test_the_deadline_ends_a_request():
    reply, _ = planning(turn(fault="stall"), settings={"NBPILOT_DEADLINE_SECONDS": "3"})
    assert "NBPILOT_DEADLINE_SECONDS=3" in stopped(reply)


@pytest.mark.parametrize(
    ("run", "limit"),
    [
        ({"spent": {"cost_usd": 5}}, "--max-cost 5"),
        ({"spent": {"input_tokens": 4_000_000}}, "NBPILOT_MAX_TOKENS"),
        ({"behaviors": 150}, "NBPILOT_MAX_BEHAVIORS"),
    ],
)
def test_limits_of_the_run_are_checked_before_the_call(run, limit):
    reply, models = planning(**run)
    assert (stopped(reply).startswith("paused"), limit in stopped(reply), models) == (
        True,
        True,
        [],
    )


def test_a_request_has_ten_tool_calls():
    reply, _ = planning(turn(*[call("set_fire")] * 6), turn(*[call("set_fire")] * 5))
    assert "10 tool calls" in stopped(reply)


def test_a_client_that_disconnects_cancels_the_model_call():
    stalling = StandIn(turn(write(MEAN, f"{PAUSE}1"), fault="stall"))
    body = request({"step_id": "s"}, stream=True)
    with standing_in(stalling), serving(create_app(Engines())) as url:
        with httpx2.stream(
            "POST", f"{url}/generating", json=body, trust_env=False, timeout=60
        ) as response:
            lines = map(json.loads, response.iter_lines())
            assert next(line for line in lines if "action" in line)["action"]["content"] == MEAN
        assert stalling.hung_up.wait(60)


def test_a_client_with_no_capabilities_gets_plain_actions():
    body = request({"step_id": "s"}, capabilities=[], stream=True)
    body["observation"]["context"] = {"variables": {"user_goal": "均值"}}
    del body["run"]
    script = StandIn(write(text("{{mean_fare}}")), write(MEAN, text("均值"), warnings=["Careful."]))
    with standing_in(script), TestClient(create_app(Engines())) as client:
        response = client.post("/generating", json=body)
        failed = client.post("/generating", json=body)
    kinds = [json.loads(line)["action"]["action"] for line in response.text.splitlines()]
    assert (set(kinds), response.content.isascii()) == ({"new_chapter", "add", "exec"}, True)
    assert "{{" not in response.text and "Careful." in response.text
    assert "均值" in script.prompt(0)
    assert failed.status_code == 409


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        ({"temperature": 0}, "temperature"),
        ({"tool_choice": {"type": "any"}}, "tool_choice"),
        ({"thinking": {"type": "disabled"}}, "thinking"),
        ({"messages": [{"role": "assistant", "content": "{"}]}, "prefill"),
        (
            {"messages": [{"role": "assistant", "content": "a"}, {"role": "user", "content": "b"}]},
            "bound",
        ),
    ],
)
def test_the_stand_in_refuses_what_the_api_would(change, rule):
    sound = {"max_tokens": 1, "messages": [{"role": "user", "content": "hi"}]}
    assert list(broken_rules(sound)) == []
    assert rule in next(broken_rules(sound | change))


@pytest.mark.parametrize("fault", [httpx2.ConnectError, httpx2.ReadError, httpx2.ReadTimeout, None])
def test_faults_of_the_transport_through_respx(httpx2_mock, monkeypatch, fault):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setattr(model, "FIRST_PAUSE_SECONDS", 0.01)

    def respond(http):
        is_first = route.call_count == 0 and not broken
        broken.append(is_first)
        if is_first and fault is httpx2.ConnectError:
            raise fault("refused")

        async def body():
            if is_first and fault is None:
                return  # an empty body
            async for event in events(
                turn(plan()), json.loads(http.content), {"input_tokens": 5}, 1
            ):
                yield event
                if is_first:
                    raise fault("broken")

        return httpx.Response(200, headers={"content-type": "text/event-stream"}, content=body())

    broken = []
    route = httpx2_mock.post("http://127.0.0.1:9/v1/messages").mock(side_effect=respond)
    with TestClient(create_app(Engines())) as client:
        reply = client.post("/planning", json=request()).json()
    assert (broken, "workflow_update" in reply["context_update"]) == ([True, False], True)
