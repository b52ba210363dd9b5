"""An imitation of the Notebook-BCC reference client, written from the facts recorded of it.

`LiveClient` is the loop of its revision 09c7daf. `FileClient` is the route through state files of
83d8bb1 (`send-api` and `test-actions`), with our `apply-transition`.
"""

import json
import time
import uuid

from nbpilot_client.transition import apply_transition

STATE_LIMIT, LONGEST_VARIABLE = 18_600, 200
MOST_ACTIONS = 100  # about where its recursive loop overflows the stack
MOST_REQUESTS = 100  # it has no such limit, but a test must end


def as_sent(location, state):
    """The observation after the client's losses."""
    variables = {
        name: value if len(str(value)) <= LONGEST_VARIABLE else f"{value!s:.{LONGEST_VARIABLE}}..."
        for name, value in state["variables"].items()
    }
    if len(json.dumps([location, state])) > STATE_LIMIT:
        state = state | {"notebook": {}, "effects": {"current": [], "history": []}}
    return {"location": location, "context": state | {"variables": variables}}


class Client:
    """`server` is an HTTP client, and `execute` gives the outputs of code as a backend does."""

    def __init__(self, server, execute):
        self._server, self._execute = server, execute
        self.cells, self.title, self.exchanges = [], "Untitled Notebook", []

    @property
    def answer(self):
        """What the last cell shows."""
        last = self.cells[-1]
        return "".join(each["text"] for each in last["outputs"]) or last["content"]

    @property
    def errors(self):
        outputs = (each for cell in self.cells for each in cell["outputs"])
        return [each["text"] for each in outputs if each["output_type"] == "error"]

    def _post(self, path, location, state, stream=False, **more):
        body = {"observation": as_sent(location, state), "options": {"stream": stream}, **more}
        response = self._server.post(path, json=body)
        self.exchanges.append((path, json.loads(response.request.content), response))
        assert len(self.exchanges) < MOST_REQUESTS, "the loop does not end"
        assert response.status_code in (200, 409), response.text
        return response

    def _actions(self, response):
        """Each chunk is decoded alone, and a last line with no end is dropped."""
        lines = response.content.decode("ascii").split("\n")[:-1]
        return [each["action"] for each in map(json.loads, lines) if "action" in each]

    def _perform(self, action):
        """Gives the new outputs. Nothing is filled in, checked, edited or moved."""
        match action:
            case {"action": "update_title"}:
                self.title = action["title"]
            case {"action": "new_chapter" | "new_section" as level}:
                self._add(
                    "markdown", f"{'###' if 'section' in level else '##'} {action['content']}"
                )
            case {"action": "add"}:
                kind = "code" if action["shot_type"] == "action" else "markdown"
                self._add(kind, action["content"].strip(), action.get("store_id"))
            case {"action": "exec", "codecell_id": "lastAddedCellId"}:
                cell = self.cells[-1]
                assert cell["type"] == "code"
                cell["outputs"] = [
                    {
                        "output_type": item["type"],
                        "content": item["content"],
                        "text": item["content"],
                    }
                    for item in self._execute(cell["content"])
                ]
                return cell["outputs"]
            case _:
                raise AssertionError(f"the client would skip {action}")
        return []

    def _add(self, kind, content, id=None):
        marks = ("is_step", "is_chapter", "is_section", "finished_thinking")
        cell = {"id": id or str(uuid.uuid4()), "type": kind, "content": content, "outputs": []}
        cell |= {"enable_edit": True, "description": "", "metadata": dict.fromkeys(marks, False)}
        cell |= {"language": "python", "could_visible_in_writing_mode": True, "isUpdate": True}
        self.cells.append(cell)


class LiveClient(Client):
    def __init__(self, server, execute, problem, stages=None, **custom):
        super().__init__(server, execute)
        self.variables = {"problem_name": "Analysis", "user_goal": problem}
        self.variables |= {"problem_description": problem, "context_description": "Interactive"}
        self.variables |= custom
        first = {"id": "chapter_0_planning_section_1_design_workflow", "description": "Design it"}
        self.stages = stages or [
            {"id": "chapter_0_planning", "description": "Plan", "steps": [first]}
        ]
        self.stage, self.step = self.stages[0]["id"], self.stages[0]["steps"][0]["id"]
        self.state, self.history, self.effects = "idle", [], []
        self.achieved, self._behaviors, self._performed = [], 0, 0

    def run(self):
        self._move("START_WORKFLOW", "stage_running")
        while True:
            self._plan()
            self._run_stage()
            if self.state == "error":
                return self
            self._move("COMPLETE_STAGE", "stage_completed")
            if self._plan().get("targetAchieved") or not (
                later := self._level("stages")["remaining"]
            ):
                self._move("COMPLETE_WORKFLOW", "workflow_completed")
                return self
            self.stage = later[0]
            self.step = self._entries("steps")[0]["id"]
            self._move("NEXT_STAGE", "stage_running")

    def _run_stage(self):
        self._move("START_STEP", "step_running")
        while True:
            self._behaviors = 0
            if self._plan().get("targetAchieved"):
                self.achieved.append(self.step)
            else:
                self._move("START_BEHAVIOR", "behavior_running")
                while self._run_behavior():
                    self._move("NEXT_BEHAVIOR", "behavior_running")
            if self.state == "error":
                return
            self._move("COMPLETE_STEP", "step_completed")
            if self._plan().get("targetAchieved") or not (
                later := self._level("steps")["remaining"]
            ):
                return
            self.step = later[0]
            self._move("NEXT_STEP", "step_running")

    def _run_behavior(self):
        """Whether another is to follow."""
        self._behaviors += 1
        response = self._post("/generating", *self._observed(), stream=True)
        if response.is_error:
            return self._move("FAIL", "error")
        actions = self._actions(response)
        for number, action in enumerate(actions):
            self._move("NEXT_ACTION" if number else "START_ACTION", "action_running")
            self.effects += [output["text"] for output in self._perform(action)]
            self._move("COMPLETE_ACTION", "action_completed")
        self._performed += len(actions)
        assert self._performed < MOST_ACTIONS
        feedback = {"behavior_id": f"behavior_{self._behaviors:03}", "sections_added": 0}
        feedback |= dict.fromkeys(["actions_executed", "actions_succeeded"], len(actions))
        feedback |= {"last_action_result": "success"}
        if actions:
            self._plan(behavior_feedback=feedback)
        self._move("COMPLETE_BEHAVIOR", "behavior_completed")
        if not (reply := self._plan(behavior_feedback=feedback)):
            return False
        transition = reply["transition"]
        if transition["continue_behaviors"] or not transition["target_achieved"]:
            return True
        self.achieved.append(self.step)
        return False

    def _plan(self, **feedback):
        response = self._post("/planning", *self._observed(), **feedback)
        reply = {} if response.is_error else response.json()
        update = reply.get("context_update", {})
        self.variables |= update.get("variables", {})
        if "workflow_update" in update:
            self.stages = update["workflow_update"]["workflowTemplate"]["stages"]
            assert self.stage in [stage["id"] for stage in self.stages], "the run would end here"
        assert None not in [*update.values(), *self.variables.values()], "a null would raise"
        return reply

    def _move(self, event, state):
        move = {"timestamp": time.time(), "from_state": self.state, "to_state": state}
        move |= {"event": event, "stage_id": self.stage, "step_id": self.step}
        unused = ("payload", "hierarchical_id", "step_index", "behavior_counter", "action_counter")
        self.history.append(move | dict.fromkeys(unused))
        self.state = state

    def _entries(self, level):
        [stage] = [stage for stage in self.stages if stage["id"] == self.stage]
        return self.stages if level == "stages" else stage["steps"]

    def _level(self, level):
        ids = [entry["id"] for entry in self._entries(level)]
        at = ids.index(self.stage if level == "stages" else self.step)
        return {"completed": ids[:at], "current": ids[at], "remaining": ids[at + 1 :]}

    def _observed(self):
        behavior = f"behavior_{self._behaviors:03}" if self._behaviors else None
        progress = {level: self._level(level) for level in ("stages", "steps")}
        goals = {
            level[:-1]: self._entries(level)[len(found["completed"])].get("description")
            for level, found in progress.items()
        }
        progress["behaviors"] = {"completed": [], "current": behavior, "iteration": self._behaviors}
        rest = {"focus": "", "current_outputs": {"expected": [], "produced": [], "in_progress": []}}
        current = {"stage_id": self.stage, "step_id": self.step, "behavior_id": behavior}
        location = {
            "current": current | {"behavior_iteration": self._behaviors},
            "progress": {level: found | rest for level, found in progress.items()},
            "goals": goals | {"behavior": None},
        }
        return location, {
            "variables": self.variables,
            "effects": {"current": self.effects, "history": []},
            "notebook": {"title": self.title, "cells": self.cells, "execution_count": 0},
            "FSM": {"state": self.state, "transition": self.history},
        }


class FileClient(Client):
    """`judge` is the route that is asked after a behavior: `/reflecting` or `/planning`."""

    def __init__(self, server, execute, file, judge="/reflecting"):
        super().__init__(server, execute)
        self._file, self._judge = file, judge

    @property
    def state(self):
        return json.loads(self._file.read_text("utf-8"))["state"]["FSM"]["state"]

    def run(self):
        paths = {"BEHAVIOR_RUNNING": "/generating", "ACTION_COMPLETED": self._judge}
        while self.state != "WORKFLOW_COMPLETED":
            saved, path = (
                json.loads(self._file.read_text("utf-8")),
                paths.get(self.state, "/planning"),
            )
            location, is_stream = saved["observation"]["location"], path == "/generating"
            response = self._post(path, location, saved["state"], stream=is_stream)
            if response.is_error:
                break
            if is_stream:
                self._test_actions(saved, self._actions(response))
            else:
                (reply := self._file.with_name("reply")).write_bytes(response.content)
                apply_transition(self._file, reply, self._file, indent=True)
                if self.state == saved["state"]["FSM"]["state"]:
                    break
        return self

    def _test_actions(self, saved, actions):
        """It discards the earlier cells and effects."""
        start = len(self.cells)
        outputs = [output for action in actions for output in self._perform(action)]
        effects = [
            {"type": "text", "text": each["text"]}
            if each["output_type"] == "text"
            else {"type": "error", "error": {"name": "Error", "message": "", "traceback": []}}
            for each in outputs
            if each["output_type"] in ("text", "error")
        ]
        saved["state"] |= {
            "effects": {"current": effects, "history": []},
            "notebook": {"title": self.title, "cells": self.cells[start:], "execution_count": 1},
            "FSM": {
                "state": "ACTION_COMPLETED",
                "transition_data": {"acceptance_checks_passed": True},
            },
        }
        self._file.write_text(json.dumps(saved), "utf-8")


def backend_kernel(backend):
    """`execute` on a new notebook of the backend that this HTTP client talks to, and its id."""
    id = backend.post("/initialize", json={}).json()["notebook_id"]

    def execute(code):
        reply = backend.post("/execute", json={"code": code, "notebook_id": id}).json()
        return reply["outputs"] if reply["status"] == "ok" else []

    return execute, id
