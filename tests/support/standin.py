"""A stand-in for the Messages API. It replays scripted turns, and refuses what the API would."""

import asyncio
import base64
import hashlib
import json
import struct
import threading
from dataclasses import dataclass, field

from starlette.applications import Starlette
from starlette.responses import JSONResponse, StreamingResponse
from starlette.routing import Route

KEY = "not-a-real-key"
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    408: "timeout_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
PAUSE = "⏸"  # in a tool's input: where the turn's `pause` is awaited


def call(tool, **arguments):
    return {"tool": tool, "json": json.dumps(arguments, ensure_ascii=False)}


@dataclass
class Turn:
    """Blocks are text or calls. `fault` strikes where the input has PAUSE, or else at the end."""

    blocks: list
    stop: str | None = None
    fault: str | None = None  # "cut", "reset", "stall", or the type of an error event
    pause: object = None
    piece: int = 23
    seconds_per_piece: float = 0


@dataclass
class Status:
    code: int
    headers: dict = field(default_factory=dict)
    message: str = ""
    error_code: str | None = None


def turn(*blocks, **options):
    return Turn(list(blocks), **options)


class StandIn:
    def __init__(self, *script):
        """Each item is a Turn, a Status, a lone call, or a function of the request giving one."""
        self.script, self.requests, self.violations = list(script), [], []
        self.hung_up = threading.Event()
        self._cache = set()
        self.app = Starlette(routes=[Route("/v1/messages", self._messages, methods=["POST"])])

    def prompt(self, index):
        """All the text of a request's messages."""
        return "\n".join(_texts(self.requests[index]["messages"]))

    def images(self, index):
        blocks = _blocks(self.requests[index]["messages"])
        return [image_size(block["source"]) for block in blocks if block["type"] == "image"]

    def tokens(self, index):
        body = self.requests[index]
        return _tokens([body["tools"], body["system"], body["messages"]])

    def next_item(self, body):
        item = self.script.pop(0) if self.script else Status(400)
        return item(body) if callable(item) else item

    async def _messages(self, http):
        body = await http.json()
        self.requests.append(body)
        if http.headers.get("authorization") != f"Bearer {KEY}":
            return _error(401, "invalid key")
        if broken := next(broken_rules(body), None):
            self.violations.append(broken)
            return _error(400, broken)
        item = self.next_item(body)
        if isinstance(item, Status):
            return _error(
                item.code, item.message or f"status {item.code}", item.headers, item.error_code
            )
        item = item if isinstance(item, Turn) else turn(item)
        return _Stream(self._events(item, body), item.fault == "reset")

    async def _events(self, script, body):
        try:
            async for event in events(script, body, self._usage(body), len(self.requests)):
                yield event
        except asyncio.CancelledError:
            self.hung_up.set()
            raise

    def _usage(self, body):
        """Tokens up to the last breakpoint are cached, if that very prefix was seen before."""
        blocks = [*body["tools"], *body["system"], *_blocks(body["messages"])]
        marks = [index + 1 for index, block in enumerate(blocks) if "cache_control" in block]
        prefixes = {_digest([body["model"], blocks[:end]]): _tokens(blocks[:end]) for end in marks}
        read = max((size for key, size in prefixes.items() if key in self._cache), default=0)
        cached = max(prefixes.values(), default=0)
        self._cache |= prefixes.keys()
        return {
            "input_tokens": _tokens(blocks) - cached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": cached - read,
            "output_tokens": 1,
        }


async def events(script, body, usage, number):
    message = {"id": f"m{number}", "type": "message", "role": "assistant", "content": []}
    yield _event("message_start", message=message | {"model": body["model"], "usage": usage})
    yield _event("content_block_start", index=0, content_block={"type": "thinking", "thinking": ""})
    signature = _signature(body, len(body["messages"]))
    yield _delta(0, type="signature_delta", signature=signature)
    yield _event("content_block_stop", index=0)
    yield _event("ping")
    for index, block in enumerate(script.blocks, 1):
        if isinstance(block, str):
            yield _event(
                "content_block_start", index=index, content_block={"type": "text", "text": ""}
            )
            yield _delta(index, type="text_delta", text=block)
        else:
            use = {
                "type": "tool_use",
                "id": f"t{number}_{index}",
                "name": block["tool"],
                "input": {},
            }
            yield _event("content_block_start", index=index, content_block=use)
            for part_number, part in enumerate(block["json"].split(PAUSE)):
                if part_number and script.pause:
                    await script.pause()
                if part_number and (script.fault or script.stop):
                    break
                for start in range(0, len(part), script.piece):
                    await asyncio.sleep(script.seconds_per_piece)
                    piece = part[start : start + script.piece]
                    yield _delta(index, type="input_json_delta", partial_json=piece)
        if not script.fault:
            yield _event("content_block_stop", index=index)
    if script.fault == "stall":
        await asyncio.Event().wait()
    if script.fault and script.fault.endswith("_error"):
        yield _event("error", error={"type": script.fault, "message": "in mid-stream"})
    if not script.fault:
        called = any(isinstance(block, dict) for block in script.blocks)
        delta = {"stop_reason": script.stop or ("tool_use" if called else "end_turn")}
        if script.stop == "refusal":
            delta["stop_details"] = {"type": "refusal", "category": "cyber"}
        yield _event("message_delta", delta=delta, usage={"output_tokens": _tokens(script.blocks)})
        yield _event("message_stop")


def broken_rules(body):
    messages = body["messages"]
    yield from (
        f"{name} is not supported" for name in ("temperature", "top_p", "top_k") if name in body
    )
    if body.get("tool_choice", {}).get("type") in ("any", "tool"):
        yield "forced tool_choice is not supported"
    if body.get("thinking", {}).get("type") in ("enabled", "disabled", "between_tools"):
        yield "this thinking type is not supported"
    if not body.get("stream") and body["max_tokens"] > 21_333:
        yield "long requests must stream"
    if "effort" in body.get("output_config", {}) and "haiku-4-5" in body["model"]:
        yield "this model does not support the effort parameter"
    for image in (block["source"] for block in _blocks(messages) if block["type"] == "image"):
        if max(image_size(image)) > 8000 or len(image["data"]) > 5 * 2**20:
            yield "an image exceeds 8000 pixels or 5 MB"
    if messages[-1]["role"] == "assistant":
        yield "prefill is not supported"
    if json.dumps(body).count('"cache_control"') > 4:
        yield "more than 4 cache breakpoints"
    if any(block["type"] == "text" and not block["text"].strip() for block in _blocks(messages)):
        yield "text blocks must not be empty"
    for index, message in enumerate(messages):
        before = messages[index - 1 : index]
        asked = {b["id"] for b in _blocks(before) if b["type"] == "tool_use"}
        if asked != {b["tool_use_id"] for b in _blocks([message]) if b["type"] == "tool_result"}:
            yield "each tool_use needs its tool_result in the next message"
        if message["role"] == "assistant":
            first = _blocks([message])[0]
            if first.get("signature") != _signature(body, index):
                yield "a thinking block is bound to a different conversation"
        if any(not isinstance(block.get("input", {}), dict) for block in _blocks([message])):
            yield "tool_use input must be an object"


def image_size(source):
    return struct.unpack(">II", base64.b64decode(source["data"][:32])[16:24])


class _Stream(StreamingResponse):
    def __init__(self, events, reset):
        super().__init__(events, media_type="text/event-stream")
        self._reset = reset

    async def __call__(self, scope, receive, send):
        async def send_or_drop(message):
            # Returning without the last chunk makes the server close the connection.
            if not (self._reset and message.get("more_body") is False):
                await send(message)

        # Under this version of the ASGI spec, Starlette watches for a disconnect.
        await super().__call__(scope | {"asgi": {"spec_version": "2.3"}}, receive, send_or_drop)


def _error(status, message, headers=None, code=None):
    error = {"type": ERROR_TYPES.get(status, "api_error"), "message": message}
    error |= {"details": {"error_code": code}} if code else {}
    return JSONResponse({"type": "error", "error": error}, status, headers)


def _event(kind, **fields):
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode()


def _delta(index, **delta):
    return _event("content_block_delta", index=index, delta=delta)


def _signature(body, message_count):
    return _digest([body.get("system"), body.get("tools"), body["messages"][:message_count]])


def _digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _blocks(messages):
    contents = (message["content"] for message in messages)
    return [
        block
        for content in contents
        for block in ([{"type": "text", "text": content}] if isinstance(content, str) else content)
    ]


def _texts(messages):
    return [block.get("text") or block.get("content") or "" for block in _blocks(messages)]


def _tokens(value):
    """Three characters a token, which is cautious, and a flat price for an image."""
    if isinstance(value, dict) and value.get("type") == "image":
        return 1600
    if isinstance(value, dict | list):
        return sum(
            1 + _tokens(item) for item in (value.values() if isinstance(value, dict) else value)
        )
    return len(str(value)) // 3
