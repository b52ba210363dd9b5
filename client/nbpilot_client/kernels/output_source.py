"""Runs inside the kernel, between a cell and the wire. It is sent as text, so it may import only
the standard library and IPython, and must suit Python 3.8.

It tames a flood at its source, where one huge message cannot yet fill the client's memory nor trip
a server's rate limit. And it makes up for what a poor connection loses.
"""

from __future__ import annotations

import json
import os
import sys
from collections import deque
from typing import Any

RELAYED = "\x02nbpilot output\x03"
OUTCOME, NUMBER, LEFT_OUT = "nbpilot_outcome", "nbpilot_number", "nbpilot_left_out"
REPLAYED = "nbpilot_replayed"
HALF_MESSAGE = 25_000  # characters; more than the client keeps, so our cuts fall within its own
MAX_DISPLAY = 8 * 2**20
MAX_LOG = 16 * 2**20
PROMPT_FLUSHES = 200
_DISPLAYS = ("display_data", "update_display_data", "execute_result")
_OUTPUTS = ("stream", "error", "clear_output", *_DISPLAYS)


class Tap:
    def __init__(self, shell: Any) -> None:
        self._shell, self._session = shell, shell.kernel.session
        self._send, self._session.send = self._session.send, self._pass_on
        self._tames_all = self._keeps_log = self._is_taming = self._is_relaying = False
        self._announced: str | None = None
        self._flushes_left, self._pid = PROMPT_FLUSHES, os.getpid()
        self._log: deque[tuple[str, str, dict[str, Any], int]] = deque()
        self._replies: deque[tuple[str, dict[str, Any]]] = deque(maxlen=100)
        self._log_size = self._count = 0
        self._forgotten: dict[str, int] = {}  # the last output that the log had no room for
        shell.events.register("pre_execute", self._before_any_code)
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)
        for stream in (sys.stdout, sys.stderr):
            self._ration_flushes(stream)

    def tame(self, keep_log: bool) -> None:
        self._tames_all, self._keeps_log = True, keep_log

    def relay(self, code: str) -> None:
        """Has the cell `code` send its messages whole, as text, which any backend passes on."""
        self._announced = code.strip()

    def replay(self, request: str, seen: int) -> None:
        """Sends again what `request` showed after the output numbered `seen`, and how it ended."""
        missed = [(k, c) for r, k, c, _ in list(self._log) if r == request and c[NUMBER] > seen]
        for kind, content in missed:
            self._publish(kind, {**content, REPLAYED: True})
        is_whole = self._forgotten.get(request, 0) <= seen
        self._publish(OUTCOME, {"reply": dict(self._replies).get(request), "is_whole": is_whole})

    def _before_any_code(self) -> None:
        self._is_taming = self._is_relaying = False

    def _before_cell(self, cell: Any) -> None:
        self._is_relaying = cell.raw_cell.strip() == self._announced
        self._is_taming = self._tames_all or self._is_relaying
        self._announced, self._flushes_left = None, PROMPT_FLUSHES

    def _after_cell(self, result: Any) -> None:
        if self._is_relaying and result is not None:
            self._publish("stream", _as_text(OUTCOME, {"succeeded": result.success}))
        if self._tames_all:  # IPython keeps a copy of everything that was ever printed
            getattr(self._shell.history_manager, "outputs", {}).clear()

    def _ration_flushes(self, stream: Any) -> None:
        flush = stream.flush
        announce_text: Any = getattr(stream, "_schedule_flush", None)  # called by each write
        may_hold_text = True

        def note_text() -> None:
            nonlocal may_hold_text
            may_hold_text = True
            announce_text()

        def rationed() -> None:
            """Past the ration, text waits for the stream's timer: a fifth of a second."""
            nonlocal may_hold_text
            if not may_hold_text and os.getpid() == self._pid:
                return  # ipykernel flushes six times a cell, and waits for a thread each time
            caller = sys._getframe(1).f_globals.get("__name__") or ""
            if self._is_taming and not caller.startswith(("ipykernel", "IPython")):
                self._flushes_left -= 1
                if self._flushes_left < 0:
                    return
            may_hold_text = announce_text is None
            flush()

        stream.flush = rationed
        if announce_text:
            stream._schedule_flush = note_text

    def _pass_on(
        self, socket: Any, message: Any, content: Any = None, parent: Any = None, *a: Any, **k: Any
    ) -> Any:
        kind = message if isinstance(message, str) else message["header"]["msg_type"]
        if kind == "execute_reply" and self._keeps_log:
            self._replies.append((parent["header"]["msg_id"], content))
        if kind not in _OUTPUTS:
            return self._send(socket, message, content, parent, *a, **k)
        if isinstance(message, str):
            message = self._session.msg(kind, content, parent)
        parent, content = message["parent_header"], message["content"]
        if self._is_taming:
            content = _cut(kind, content)
            self._flushes_left -= len(content.get("text", "")) // 1000
        if self._keeps_log:
            content = self._logged(parent.get("msg_id"), kind, content)
        if self._is_relaying:
            message, content = self._session.msg("stream", parent=parent), _as_text(kind, content)
        return self._send(socket, {**message, "content": content}, None, None, *a, **k)

    def _logged(self, request: str, kind: str, content: dict[str, Any]) -> dict[str, Any]:
        self._count += 1
        content, size = {**content, NUMBER: self._count}, 500 + _size(content)
        self._log.append((request, kind, content, size))
        self._log_size += size
        while self._log_size > MAX_LOG and len(self._log) > 1:
            request, _, oldest, size = self._log.popleft()
            self._log_size, self._forgotten = self._log_size - size, {request: oldest[NUMBER]}
        return content

    def _publish(self, kind: str, content: dict[str, Any]) -> None:
        self._send(self._shell.kernel.iopub_socket, kind, content, self._shell.parent_header)


def _cut(kind: str, content: dict[str, Any]) -> dict[str, Any]:
    if kind == "stream" and (excess := len(content["text"]) - 2 * HALF_MESSAGE) > 0:
        text = content["text"]
        return {**content, "text": text[:HALF_MESSAGE] + text[-HALF_MESSAGE:], LEFT_OUT: excess}
    if kind in _DISPLAYS and (size := _size(content["data"])) > MAX_DISPLAY:
        note = f"[\u2026 an output of {size:,} bytes left out \u2026]"
        return {**content, "data": {"text/plain": note}, "metadata": {}}
    return content


def _size(value: Any) -> int:
    if isinstance(value, dict):
        return sum(map(_size, value.values()))
    return len(value if isinstance(value, (str, bytes)) else str(value))


def _as_text(kind: str, content: dict[str, Any]) -> dict[str, Any]:
    from jupyter_client.jsonutil import json_default

    text = json.dumps([kind, content], default=json_default)
    return {"name": "stdout", "text": RELAYED + text + RELAYED}


_taps: list[Tap] = []


def answer(request: str) -> None:
    from IPython.core.getipython import get_ipython

    if not _taps:
        _taps.append(Tap(get_ipython()))
    name, *arguments = json.loads(request)
    getattr(_taps[0], name)(*arguments)
