"""Collects one cell's outputs in notebook format, in bounded memory."""

import math
import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from nbpilot_client.kernels.output_source import LEFT_OUT
from nbpilot_protocols.feedback import Failure

Output = dict[str, Any]

MAX_STREAM_CHARACTERS = 40_000
MAX_OUTPUTS = 200
MAX_CHARACTERS = 16 * 2**20

_ANSI = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Sink(Protocol):
    """What a kernel tells of the code that it runs."""

    def receive(self, kind: str, content: dict[str, Any]) -> None: ...

    def fail(self, content: dict[str, Any]) -> None: ...


@dataclass
class _Item:
    output: Output
    size: int
    display_id: str | None = None
    cut: int = 0  # characters left out of the middle of a stream


class Outputs:
    """Keeps the head and the tail of too much output, and marks each cut."""

    def __init__(
        self,
        on_output: Callable[[Output], None] | None = None,
        max_stream: int = MAX_STREAM_CHARACTERS,
    ) -> None:
        self.error: Failure | None = None
        self.updates_elsewhere: dict[str, Output] = {}  # to displays that earlier cells made
        self._on_output, self._half = on_output, max_stream // 2
        self._clear_on_next = False
        self._growth = 0  # by updates
        self._clear()

    def receive(self, kind: str, content: dict[str, Any]) -> None:
        """Takes one IOPub message."""
        display_id = (content.get("transient") or {}).get("display_id")
        match kind:
            case "stream":
                self._add_text(content["name"], content["text"], content.get(LEFT_OUT, 0))
            case "execute_result" | "display_data":
                self._add_display(kind, content, display_id)
            case "update_display_data" if display_id:
                self._update_display(content, display_id)
            case "clear_output" if content.get("wait"):
                self._clear_on_next = True
            case "clear_output":
                self._clear()
            case "error":
                self._add_error(content)

    def fail(self, content: dict[str, Any]) -> None:
        """Takes the error of a reply. A traceback that was only displayed is no failure."""
        traceback = without_colours("\n".join(content.get("traceback") or []))
        self.error = Failure(
            name=_valid(content.get("ename") or "Error"),
            message=shortened(_valid(content.get("evalue") or ""), 2000),
            traceback=shortened(_valid(traceback), 6000),
        )

    def collected(self) -> list[Output]:
        gap = [_note(f"{self._dropped:,} outputs left out")] if self._dropped else []
        return [*map(self._finished, self._head), *gap, *map(self._finished, self._tail)]

    def displays(self) -> dict[str, list[int]]:
        """Where each display that can be updated is, in `collected`."""
        places: dict[str, list[int]] = {}
        gap = [None] if self._dropped else []
        for index, item in enumerate([*self._head, *gap, *self._tail]):
            if item and item.display_id:
                places.setdefault(item.display_id, []).append(index)
        return places

    def _clear(self) -> None:
        self._head: list[_Item] = []
        self._tail: deque[_Item] = deque()
        self._head_size = self._tail_size = self._dropped = 0

    def _add_text(self, name: str, text: str, already_cut: int) -> None:
        last = self._tail[-1] if self._tail else self._head[-1] if self._head else None
        if last is None or last.output.get("name") != name or self._clear_on_next:
            last = _Item({"output_type": "stream", "name": name, "text": ""}, size=0)
            self._add(last, announce=False)
        if self._on_output:
            self._on_output(last.output | {"text": _valid(shortened(text, 2 * self._half))})
        last.cut += already_cut
        whole = last.output["text"] + text
        if "\r" in whole[-len(text) - 1 :]:
            start = whole.rfind("\n", 0, len(last.output["text"])) + 1
            start = max(start, self._half if last.cut else 0)  # what precedes a cut stays in place
            whole = whole[:start] + "\n".join(map(_last_state, whole[start:].split("\n")))
        # Trimmed only at twice the limit, so that a flood of short lines is not copied each time.
        last.output["text"] = whole
        if len(whole) > 4 * self._half:
            self._trim(last)

    def _trim(self, item: _Item) -> None:
        text = item.output["text"]
        if (excess := len(text) - 2 * self._half) > 0:
            item.output["text"] = text[: self._half] + text[-self._half :]
            item.cut += excess

    def _add_display(self, kind: str, content: dict[str, Any], display_id: str | None) -> None:
        output = {"output_type": kind, **_bundle(content)}
        if kind == "execute_result":
            output["execution_count"] = None
        self._add(_Item(output, _size(output), display_id))

    def _update_display(self, content: dict[str, Any], display_id: str) -> None:
        bundle = _bundle(content)
        shown = [item for item in (*self._head, *self._tail) if item.display_id == display_id]
        before = shown[0].output if shown else self.updates_elsewhere.get(display_id)
        # Many small displays, each updated to a large one, must not get round the limit.
        growth = (_size(bundle) - (_size(before) if before else -1000)) * max(len(shown), 1)
        if self._growth + growth > MAX_CHARACTERS:
            return
        self._growth += growth
        for item in shown:
            item.output |= bundle
        if not shown:
            self.updates_elsewhere[display_id] = bundle

    def _add_error(self, content: dict[str, Any]) -> None:
        output = {
            "output_type": "error",
            "ename": _valid(content["ename"]),
            "evalue": shortened(_valid(content["evalue"]), 2000),
            "traceback": [shortened(_valid(line), 4000) for line in content["traceback"][-50:]],
        }
        self._add(_Item(output, size=0))

    def _add(self, item: _Item, *, announce: bool = True) -> None:
        if self._clear_on_next:
            self._clear_on_next = False
            self._clear()
        if announce and self._on_output:
            self._on_output(item.output)
        count, size = MAX_OUTPUTS // 2, MAX_CHARACTERS // 2
        if not self._tail and len(self._head) < count and self._head_size + item.size <= size:
            self._head.append(item)
            self._head_size += item.size
            return
        self._tail.append(item)
        self._tail_size += item.size
        while len(self._tail) > count or self._tail_size > size:
            self._tail_size -= self._tail.popleft().size
            self._dropped += 1

    def _finished(self, item: _Item) -> Output:
        if item.output["output_type"] != "stream":
            return item.output
        self._trim(item)
        text = item.output["text"]
        if item.cut:
            mark = f"\n[… {item.cut:,} characters left out …]\n"
            text = text[: self._half] + mark + text[self._half :]
        return item.output | {"text": _valid(text)}


def text_of(output: Output) -> str:
    """An output as plain text. An image is named, never spelled out."""
    match output:
        case {"output_type": "stream", "text": text}:
            return without_colours("".join(text))
        case {"output_type": "error"}:
            return f"{output['ename']}: {output['evalue']}"
        case {"data": data} if any(mime.startswith("image/") for mime in data):
            return "[image]"
    data = output.get("data", {})
    return "".join(data.get("text/markdown") or data.get("text/plain") or "[rich output]")


def without_colours(text: str) -> str:
    return _ANSI.sub("", text)


def shortened(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters left out …]\n{text[-half:]}"


def _last_state(line: str) -> str:
    """Of a progress bar, which draws itself anew after each carriage return."""
    return line[line.rstrip("\r").rfind("\r") + 1 :]


def _bundle(content: dict[str, Any]) -> Output:
    data = _valid_throughout(content.get("data") or {})
    if isinstance(data.get("text/plain"), str):
        data["text/plain"] = shortened(data["text/plain"], MAX_STREAM_CHARACTERS)
    bundle = {"data": data, "metadata": _valid_throughout(content.get("metadata") or {})}
    if (size := _size(bundle)) > MAX_CHARACTERS // 2:
        return {
            "data": {"text/plain": f"[… an output of {size:,} bytes left out …]"},
            "metadata": {},
        }
    return bundle


def _size(output: Output) -> int:
    return sum(len(str(value)) for value in (*output["data"].values(), output["metadata"]))


def _note(text: str) -> Output:
    return {"output_type": "stream", "name": "stderr", "text": f"[… {text} …]\n"}


def _valid_throughout(value: Any) -> Any:
    match value:
        case str():
            return _valid(value)
        case dict():
            return {_valid(key): _valid_throughout(item) for key, item in value.items()}
        case list():
            return [_valid_throughout(item) for item in value]
        case int() if value.bit_length() > 63:  # more than the notebook's writer takes
            return str(value)
        case float() if not math.isfinite(value):
            return None
    return value


def _valid(text: str) -> str:
    """A cell can print half of a surrogate pair, which no UTF-8 file can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
