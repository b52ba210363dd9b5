"""Runs inside the kernel, between a cell and the wire. It is sent as text, so it may import only
the standard library and IPython, and must suit Python 3.8.

It tames a flood at its source, where one huge message cannot yet fill the client's memory nor trip
a server's rate limit. And it makes up for what a poor connection loses. It works through IPython's
events and ipykernel's message hooks; output that an old ipykernel has no hook for passes as it is.
"""

from __future__ import annotations

import json
import sys
import traceback
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any

RELAYED = "\x02nbpilot output\x03"
OUTCOME, NUMBER, LEFT_OUT = "nbpilot_outcome", "nbpilot_number", "nbpilot_left_out"
REPLAYED = "nbpilot_replayed"
HALF_MESSAGE = 25_000  # characters; more than the client keeps, so our cuts fall within its own
MAX_DISPLAY = 8 * 2**20
MAX_LOG = 16 * 2**20
PROMPT_FLUSHES = 200


class Tap:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        self._tames_all = self._keeps_log = self._is_taming = self._is_relaying = False
        self._announced: str | None = None
        self._flushes_left = PROMPT_FLUSHES
        self._log: deque[tuple[str, str, dict[str, Any], int]] = deque()
        self._replies: deque[tuple[str, dict[str, Any]]] = deque(maxlen=100)
        self._log_size = self._count = 0
        self._forgotten: dict[str, int] = {}  # the last output that the log had no room for
        shell.events.register("pre_execute", self._before_any_code)
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_execute", self._after_any_code)
        shell.events.register("post_run_cell", self._after_cell)
        publishers = [sys.stdout, sys.stderr, shell.display_pub, shell.displayhook]
        self._sees_all = all(hasattr(each, "register_hook") for each in publishers)
        for publisher in (each for each in publishers if hasattr(each, "register_hook")):
            publisher.register_hook(self._pass_on)
            # A hook belongs to a thread, and text is sent from the one that owns the socket.
            shell.kernel.iopub_thread.schedule(partial(publisher.register_hook, self._pass_on))
        sys.stdout = _Rationed(sys.stdout, self._may_flush)
        sys.stderr = _Rationed(sys.stderr, self._may_flush)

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
        is_whole = self._sees_all and self._forgotten.get(request, 0) <= seen
        self._publish(OUTCOME, {"reply": dict(self._replies).get(request), "is_whole": is_whole})

    def _before_any_code(self) -> None:
        self._is_taming = self._is_relaying = False

    def _before_cell(self, cell: Any) -> None:
        self._is_relaying = cell.raw_cell.strip() == self._announced
        self._is_taming = self._tames_all or self._is_relaying
        self._announced, self._flushes_left = None, PROMPT_FLUSHES

    def _after_any_code(self) -> None:
        if self._keeps_log:
            request = self._shell.get_parent()["header"]["msg_id"]
            self._replies.append((request, _reply(self._shell.last_execution_result)))

    def _after_cell(self, result: Any) -> None:
        if self._is_relaying and result is not None:
            self._publish("stream", _as_text(OUTCOME, {"succeeded": result.success}))
        if self._tames_all:  # IPython keeps a copy of everything that was ever printed
            getattr(self._shell.history_manager, "outputs", {}).clear()

    def _may_flush(self) -> bool:
        self._flushes_left -= 1
        return self._flushes_left >= 0 or not self._is_taming

    def _pass_on(self, message: dict[str, Any]) -> dict[str, Any]:
        kind, content = message["header"]["msg_type"], message["content"]
        if self._is_taming:
            content = _cut(kind, content)
            self._flushes_left -= len(content.get("text", "")) // 1000
        if self._keeps_log:
            content = self._logged(message["parent_header"].get("msg_id"), kind, content)
        if self._is_relaying:
            kind, content = "stream", _as_text(kind, content)
        return {**message, "header": {**message["header"], "msg_type": kind}, "content": content}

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
        self._shell.kernel.send_response(self._shell.kernel.iopub_socket, kind, content)


class _Rationed:
    """A stream whose text, past the ration of flushes, waits for its timer: a fifth of a second."""

    def __init__(self, stream: Any, may_flush: Callable[[], bool]) -> None:
        self._stream, self._may_flush = stream, may_flush

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def flush(self) -> None:
        # The kernel's own flushes keep text in order with displays, errors and the cell's end.
        caller = sys._getframe(1).f_globals.get("__name__") or ""
        if caller.startswith(("ipykernel", "IPython")) or self._may_flush():
            self._stream.flush()


def _reply(result: Any) -> dict[str, Any]:
    if result is None or result.success:
        return {"status": "ok"}
    error = result.error_before_exec or result.error_in_exec
    lines = "".join(traceback.format_exception(type(error), error, error.__traceback__)).split("\n")
    name = type(error).__name__
    return {"status": "error", "ename": name, "evalue": str(error), "traceback": lines}


def _cut(kind: str, content: dict[str, Any]) -> dict[str, Any]:
    if kind == "stream" and (excess := len(content["text"]) - 2 * HALF_MESSAGE) > 0:
        text = content["text"]
        return {**content, "text": text[:HALF_MESSAGE] + text[-HALF_MESSAGE:], LEFT_OUT: excess}
    if "data" in content and (size := _size(content["data"])) > MAX_DISPLAY:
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


_taps: list[Tap] = globals().get("_taps", [])  # kept when the module is sent again


def answer(request: str) -> None:
    from IPython.core.getipython import get_ipython

    if not _taps:
        _taps.append(Tap(get_ipython()))
    name, *arguments = json.loads(request)
    getattr(_taps[0], name)(*arguments)
