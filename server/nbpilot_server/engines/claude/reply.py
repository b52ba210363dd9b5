"""One reply of the Messages API, gathered from its stream.

The SDK's own gatherer raises on tool input that is not JSON, and is silent on a cut stream.
"""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

Block = dict[str, Any]


class InputSoFar(NamedTuple):
    """A tool call's input has grown."""

    block: int
    tool: str
    text: str


class Call(NamedTuple):
    id: str | None  # None if the model wrote the call as text
    tool: str
    input: Any  # None if it is not JSON


@dataclass
class Reply:
    blocks: dict[int, Block] = field(default_factory=dict)
    usage: dict[str, int] = field(default_factory=dict)
    stop_reason: str | None = None
    refusal_category: str | None = None
    is_whole: bool = False
    _inputs: dict[int, str] = field(default_factory=dict)

    def take(self, event: dict[str, Any]) -> InputSoFar | None:
        match event:
            case {"type": "message_start", "message": message}:
                self._count(message.get("usage"))
            case {"type": "content_block_start", "index": index, "content_block": block}:
                self.blocks[index] = block
            case {"type": "content_block_delta", "index": index, "delta": delta} if (
                index in self.blocks
            ):
                return self._extend(index, delta)
            case {"type": "message_delta", "delta": delta}:
                self.stop_reason = delta.get("stop_reason")
                self.refusal_category = (delta.get("stop_details") or {}).get("category")
                self._count(event.get("usage"))
            case {"type": "message_stop"}:
                self.is_whole = self.stop_reason is not None
        return None

    @property
    def text(self) -> str:
        return "".join(block["text"] for block in self.blocks.values() if block["type"] == "text")

    @property
    def calls(self) -> list[Call]:
        return [
            Call(block["id"], block["name"], self._input(index))
            for index, block in self.blocks.items()
            if block["type"] == "tool_use"
        ]

    @property
    def content(self) -> list[Block]:
        """For the history. Thinking blocks go back unchanged, even empty ones: they are signed."""
        return [
            block | {"input": self._input(index) or {}} if block["type"] == "tool_use" else block
            for index, block in self.blocks.items()
            if block["type"] != "text" or block["text"].strip()
        ]

    @property
    def characters(self) -> int:
        prose = (block.get("text") or block.get("thinking") or "" for block in self.blocks.values())
        return sum(map(len, [*prose, *self._inputs.values()]))

    def _extend(self, index: int, delta: dict[str, Any]) -> InputSoFar | None:
        block = self.blocks[index]
        if delta["type"] == "input_json_delta":
            self._inputs[index] = self._inputs.get(index, "") + delta["partial_json"]
            return InputSoFar(index, block.get("name", ""), self._inputs[index])
        part = delta["type"].removesuffix("_delta")
        if part in ("text", "thinking", "signature"):
            block[part] = (block.get(part) or "") + delta[part]
        return None

    def _input(self, index: int) -> Any:
        written = self._inputs.get(index, "").strip()
        return first_object(written) if written else self.blocks[index].get("input", {})

    def _count(self, usage: dict[str, Any] | None) -> None:
        # Later counts are totals, not additions.
        self.usage |= {name: n for name, n in (usage or {}).items() if isinstance(n, int)}


def first_object(text: str) -> dict[str, Any] | None:
    """The JSON object that starts at the first brace, whatever prose stands around it."""
    try:
        found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(text, text.index("{"))[0]
        json.dumps(found, ensure_ascii=False).encode()  # half a surrogate pair cannot be sent on
    except (ValueError, RecursionError):
        return None
    return found
