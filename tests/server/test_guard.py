import asyncio
import json
import signal
import threading

import httpx2
import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from nbpilot_server.guard import Guard
from support.serving import nbpilot, serving, started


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
