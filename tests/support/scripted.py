"""A planning server that follows a script, written against the wire format alone."""

import inspect
import json

from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

import nbpilot_client
from support.serving import serving


def code(source, **more):
    return [
        {"action": "add", "shot_type": "action", "content": source, **more},
        {"action": "exec", "codecell_id": "lastAddedCellId"},
    ]


def prose(text, **more):
    return [{"action": "add", "shot_type": "dialogue", "content": text, **more}]


def step(id, *behaviors, acceptance=(), start=None):
    """A behavior is a list of actions, or a function of the request that gives them."""
    return {"id": id, "behaviors": behaviors, "acceptance": list(acceptance), "start": start or {}}


class Script:
    """Plans one stage. A step is achieved after its last behavior, if the kernel agrees."""

    def __init__(self, *steps, judge=None, headers=None, opening=None):
        self.opening = opening or {}  # more parts of the first reply
        self.steps = {step["id"]: step for step in steps}
        self.judge, self.headers = judge or (lambda request: None), headers
        self.plannings, self.generatings = [], []
        self.app = Starlette(
            routes=[
                Route("/planning", self._planning, methods=["POST"]),
                Route("/generating", self._generating, methods=["POST"]),
            ]
        )

    def run(self, out, problem="Follow the script", data=(), **arguments):
        with serving(self.app) as url:
            return nbpilot_client.run(problem, data, out=out, server=url, **arguments)

    @property
    def feedback(self):
        return [
            request["behavior_feedback"]
            for request in self.plannings
            if "behavior_feedback" in request
        ]

    async def _planning(self, http):
        request = await http.json()
        self.plannings.append(request)
        return JSONResponse(self.judge(request) or self._plan(request))

    def _plan(self, request):
        current = request["observation"]["location"]["current"]
        if current["stage_id"] is None:
            steps = [
                {"id": id, "acceptance": step["acceptance"]} for id, step in self.steps.items()
            ]
            workflow = {"name": "Script", "stages": [{"id": "stage", "steps": steps}]}
            return {
                "targetAchieved": False,
                "context_update": {"workflow_update": {"workflowTemplate": workflow}},
                **self.opening,
            }
        step = self.steps[current["step_id"]]
        if "behavior_feedback" not in request:
            return {"targetAchieved": False, **step["start"]}
        return {"targetAchieved": current["behavior_iteration"] >= len(step["behaviors"])}

    async def _generating(self, http):
        request = await http.json()
        self.generatings.append(request)
        current = request["observation"]["location"]["current"]
        behaviors = self.steps[current["step_id"]]["behaviors"]
        behavior = behaviors[min(current["behavior_iteration"], len(behaviors)) - 1]
        lines = _lines(behavior(request) if callable(behavior) else behavior)
        return StreamingResponse(lines, media_type="application/x-ndjson", headers=self.headers)


async def _lines(items):
    """Bytes are sent as they are, and any other item as an action."""
    if not inspect.isasyncgen(items):
        for item in items:
            yield _line(item)
        return
    async for item in items:
        yield _line(item)


def _line(item):
    return item if isinstance(item, bytes) else json.dumps({"action": item}).encode() + b"\n"
