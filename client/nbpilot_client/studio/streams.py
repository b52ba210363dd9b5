"""The two streams of server-sent events: a run's, and a follow-up's."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress

import orjson
from sse_starlette import EventSourceResponse
from starlette.exceptions import HTTPException

from nbpilot_client.errors import InputError
from nbpilot_client.store.work import Talk
from nbpilot_client.studio.job import Job
from nbpilot_client.studio.messages import Json
from nbpilot_client.studio.runs import Runs
from nbpilot_client.studio.views import revision_of, task_view
from nbpilot_protocols.conversation import ToolResult

TICK_SECONDS = 0.15
FAREWELL_SECONDS = 8  # for a follow-up that a shutdown cancels to say so
CANCELLED = "Cancelled. The notebook is as it was."


def run_events(runs: Runs, id: str, after: int) -> EventSourceResponse:
    return EventSourceResponse(_run_events(runs, id, after), sep="\n")


def conversation_events(job: Job) -> EventSourceResponse:
    """The AI SDK's UI message stream. The follow-up goes on if the reader leaves."""
    headers = {"x-vercel-ai-ui-message-stream": "v1"}
    return EventSourceResponse(
        _conversation(job), headers=headers, sep="\n", shutdown_grace_period=FAREWELL_SECONDS
    )


async def _run_events(runs: Runs, id: str, after: int) -> AsyncIterator[Json]:
    # The journal is polled, since the process that writes it may not be this one.
    revision = None
    with suppress(HTTPException, InputError, OSError):  # removed or damaged: the next GET says so
        while True:
            run = runs.get(id)
            now = run.standing()
            fresh = run.transcript.messages[after:]
            task = task_view(run, now) if revision != revision_of(run, now) else None
            for message in fresh:
                after = message["id"]
                yield {"id": str(after), "event": "message", "data": _text(message)}
            if task:
                revision = task["revision"]
                yield {"event": "task", "data": _text(task)}
            if now.status not in ("active", "waiting"):
                return
            await asyncio.sleep(TICK_SECONDS)


async def _conversation(job: Job) -> AsyncIterator[str]:
    yield _text({"type": "start", "messageId": uuid.uuid4().hex})
    told = 0
    while told < len(job.tools) or not job.task.done():
        if told == len(job.tools):
            await asyncio.wait([job.task], timeout=TICK_SECONDS)
            continue
        told += 1
        for part in _tool_parts(f"call-{told}", job.tools[told - 1]):
            yield _text(part)
    talk = job.outcome if isinstance(job.outcome, Talk) else None
    if talk and talk.status == "completed":
        for part in _answer_parts(talk):
            yield _text(part)
        yield _text({"type": "finish", "finishReason": "stop"})
    else:
        yield _text({"type": "error", "errorText": talk.reply if talk else job.fault or CANCELLED})
        yield _text({"type": "finish", "finishReason": "error"})
    yield "[DONE]"


def _tool_parts(id: str, result: ToolResult) -> Iterator[Json]:
    call = {"toolCallId": id, "toolName": result.name}
    yield {"type": "tool-input-start", **call}
    yield {"type": "tool-input-available", **call, "input": result.arguments}
    output = {"status": result.status, "text": result.text}
    yield {"type": "tool-output-available", "toolCallId": id, "output": output}


def _answer_parts(talk: Talk) -> Iterator[Json]:
    # The text comes whole: its numbers are filled in by the kernel after the model has spoken.
    yield {"type": "text-start", "id": "reply"}
    yield {"type": "text-delta", "id": "reply", "delta": talk.reply}
    yield {"type": "text-end", "id": "reply"}
    for source in talk.sources:
        yield {
            "type": "source-document",
            "sourceId": source.id,
            "mediaType": "text/markdown" if source.kind == "page" else "application/x-ipynb+json",
            "title": source.title or source.id,
        }
    if talk.version:
        yield {"type": "data-version", "data": {"version": talk.version, "diff": talk.diff}}


def _text(data: Json) -> str:
    return orjson.dumps(data).decode()
