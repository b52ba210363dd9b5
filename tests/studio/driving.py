"""A studio on loopback, and a caller of its API."""

import json
import os
import re
from contextlib import contextmanager
from unittest import mock

import httpx2

from nbpilot_client.studio import PUBLIC_PATHS, create_app
from nbpilot_server.guard import Guard
from support.scripted import Script, code, prose, step
from support.serving import serving, started, wait_for

TOKEN = "a-token-for-tests"
TABLE = {"name": "table.csv", "content": "a,b\n1,2\n3,4\n"}
HOSTILE = "<img src=x onerror=window.pwned=1>"


def three_steps(**options):
    return Script(
        step("one", code("x = 1") + prose("x is one."), acceptance=["x > 0"]),
        step("two", code("y = x + 1\nprint('y is', y)"), acceptance=["y > x"]),
        step("three", code("print('z is', 10 * y)")),
        **options,
    )


def held_until_go():
    """Its first cell runs for as long as the run folder has no file `go`."""
    source = "import os, time\nprint('pid', os.getpid(), flush=True)\n"
    waiting = "while not os.path.exists('go'): time.sleep(0.02)"
    return Script(step("held", code(source + waiting)), step("after", code("print('after')")))


class Studio:
    def __init__(self, url, root, http):
        self.url, self.root, self.http = url, root, http

    def link(self, id=""):
        """As the command prints it, or to one run."""
        token = self.http.headers["Authorization"].removeprefix("Bearer ")
        return f"{self.url}/#token={token}" + f"&run={id}" * bool(id)

    def post_run(self, **body):
        return self.http.post("/api/sessions", json={"problem": "Go", "files": [TABLE]} | body)

    def start(self, **body):
        response = self.post_run(**body)
        assert response.status_code == 200, response.text
        return response.json()["task"]["session_id"]

    def get(self, id, part="", **options):
        return self.http.get(f"/api/sessions/{id}{part}", **options)

    def until(self, id, condition):
        return wait_for(lambda: view if condition(view := self.get(id).json()) else None)

    def settled(self, id):
        return self.until(id, lambda view: view["task"]["status"] != "active")

    def post_action(self, id, action, **body):
        return self.http.post(f"/api/sessions/{id}/actions", json={"action": action, **body})

    def act(self, id, action, **body):
        response = self.post_action(id, action, **body)
        assert response.status_code == 200, response.text
        return self.settled(id)

    def put(self, id, files, **body):
        return self.http.put(f"/api/sessions/{id}/files", json={"files": files, **body})

    def held_kernel(self, id):
        """The process id that the held cell prints, as the live notebook shows it."""
        return int(wait_for(lambda: re.search(r"pid (\d+)", self.get(id, "/cells").text))[1])


@contextmanager
def _caller(url, root, token):
    headers = {"Authorization": f"Bearer {token}"}
    with httpx2.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as http:
        yield Studio(url, root, http)


@contextmanager
def studio_on(root, **options):
    with (
        serving(Guard(create_app(root, **options), TOKEN, PUBLIC_PATHS)) as url,
        _caller(url, root, TOKEN) as studio,
    ):
        yield studio


@contextmanager
def studio_command(root, port=0):
    """The real command, with the token that it made up."""
    with started("studio", "--port", port, "--runs", root) as process:
        line = process.stderr.readline()
        link = re.search(r"(http://\S+)/#token=(\S+)", line)
        assert link, line
        with _caller(link[1], root, link[2]) as studio:
            yield process, studio


@contextmanager
def planned_by(script):
    with serving(script.app) as url, mock.patch.dict(os.environ, DSLC_BASE_URL=url):
        yield script


def events_in(text):
    """Each server-sent event as a dict of its fields, with JSON data decoded."""
    blocks = (block.splitlines() for block in text.split("\n\n"))
    events = [dict(line.split(": ", 1) for line in lines if line[0] != ":") for lines in blocks]
    return [
        event | {"data": event["data"] if event["data"] == "[DONE]" else json.loads(event["data"])}
        for event in events
        if event
    ]
