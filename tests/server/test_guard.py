import asyncio
import json
import re
import signal
import socket
import threading

import httpx2
import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from nbpilot_server.guard import Guard
from support.claude import standing_in, write
from support.serving import nbpilot, serving, started, wait_for
from support.standin import PAUSE, StandIn, turn


def status(guard, path="/planning", **headers):
    return TestClient(guard, base_url="http://127.0.0.1:1").get(path, headers=headers).status_code


def guard(**settings):
    return Guard(PlainTextResponse("in"), **settings)


def test_a_token_is_needed_for_all_but_health():
    locked = guard(token="sesame")
    assert [status(locked), status(locked, authorization="Bearer wrong")] == [401, 401]
    assert [status(locked, authorization="Bearer sesame"), status(locked, "/health")] == [200, 200]


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ({"host": "localhost:1"}, 200),
        ({"host": "[::1]:1"}, 200),
        ({"host": "rebound.test"}, 403),
        ({"host": "[oops"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 200),
        ({"origin": "http://127.0.0.1:2"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_host_and_origin(headers, expected):
    assert status(guard(), **headers) == expected


def test_past_the_rate_requests_are_refused():
    limited = guard(max_per_second=1)
    assert status(limited) == 200
    assert 429 in [status(limited) for _ in range(20)]


def test_past_the_concurrency_requests_are_refused():
    release = threading.Event()

    async def slow(scope, receive, send):
        if scope["type"] == "http":
            await send({"type": "http.response.start", "status": 200})
            await asyncio.to_thread(release.wait)
            await send({"type": "http.response.body"})

    with (
        serving(Guard(slow, max_concurrent=1)) as url,
        httpx2.Client(trust_env=False) as client,
        client.stream("GET", url),
    ):
        refused = client.get(url)
        release.set()
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "1")


def test_serve_needs_a_token_beyond_loopback():
    done = nbpilot("serve", "--host", "0.0.0.0")
    assert (done.returncode, "NBPILOT_TOKEN" in done.stderr) == (2, True)


def test_serve_answers_and_stops_on_a_signal():
    with started("serve", "--port", "0") as server:
        url = server.stderr.readline().split()[-1]
        assert (
            json.loads(httpx2.get(f"{url}/health", trust_env=False, timeout=60).text)["status"]
            == "ok"
        )
        server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=60)[1]


def test_shutdown_drains_an_open_stream():
    signalled = threading.Event()
    pausing = turn(write("1", f"{PAUSE}2"), pause=lambda: asyncio.to_thread(signalled.wait))
    request = {
        "observation": {"location": {"current": {"step_id": "s"}}},
        "options": {"stream": True, "capabilities": ["done"]},
        "run": {"problem": "Go"},
    }
    with standing_in(StandIn(pausing)), started("serve", "--port", "0") as server:
        url = server.stderr.readline().split()[-1]
        with httpx2.stream(
            "POST", f"{url}/generating", json=request, trust_env=False, timeout=60
        ) as reply:
            lines = reply.iter_lines()
            next(lines)
            server.send_signal(signal.SIGTERM)
            wait_for(lambda: not is_listening(url))
            signalled.set()
            assert "done" in json.loads(list(lines)[-1])
        server.communicate(timeout=60)


def is_listening(url):
    with socket.socket() as caller:
        return caller.connect_ex(("127.0.0.1", int(url.rpartition(":")[2]))) == 0


@pytest.mark.parametrize("command", ["backend", "studio"])
def test_what_executes_code_makes_a_token_and_keeps_it_beyond_loopback(command):
    refused = nbpilot(command, "--host", "0.0.0.0", "--no-token")
    assert (refused.returncode, "only for loopback" in refused.stderr) == (2, True)
    with started(command, "--port", "0") as server:
        said = ""
        while "http://" not in said:
            said += server.stderr.readline() or pytest.fail(said)
        url = re.search(r"http://[\d.:]+", said)[0]
        assert re.search(r"(?i)token=[\w-]{20}", said)
        assert httpx2.post(f"{url}/execute", trust_env=False, timeout=60).status_code == 401
        server.terminate()
        server.communicate(timeout=60)
