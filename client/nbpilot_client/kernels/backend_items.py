"""The output items of the execution backend API, to and from Jupyter's."""

import json
import re
from datetime import datetime
from typing import Any

from nbpilot_client.kernels.output_source import OUTCOME, RELAYED
from nbpilot_client.kernels.outputs import Output, Sink, text_of, without_colours

Item = dict[str, Any]

STREAM_TYPE = "application/x-ndjson"
_IMAGE = re.compile(r"data:(image/[\w.+-]+);base64,(.*)", re.DOTALL)
_HEADING = re.compile(r"^(\w+) +Traceback \(most recent", re.MULTILINE)
_LAST_LINE = re.compile(r"^(\w+)(?::|$) ?", re.MULTILINE)


def item_of(output: Output) -> Item:
    """The item as the API has it, with the whole Jupyter output under `output`."""
    match output:
        case {"output_type": "error"}:
            kind, content = "error", "\n".join(output["traceback"])
        case {"output_type": "stream"}:
            kind, content = "text", output["text"]
        case {"data": {"image/png": str(image)}}:
            kind, content = "image", f"data:image/png;base64,{image}"
        case {"data": {"text/html": str(html)}}:
            kind, content = "html", html
        case _:
            kind, content = "text", text_of(output)
    return {"type": kind, "content": content, "timestamp": now(), "output": output}


def now() -> str:
    return datetime.now().isoformat()


def read_items(items: list[Item | None], outputs: Sink) -> bool:
    """Whether the code failed, which a backend's status does not say."""
    error, succeeded = None, None
    for kind, content in (message for item in items if item for message in _messages(item)):
        if kind == OUTCOME:
            succeeded = content["succeeded"]
            continue
        error = content if kind == "error" else error
        outputs.receive(kind, content)
    if succeeded or (succeeded is None and error is None):
        return False
    outputs.fail(error or {})
    return True


def _messages(item: Item) -> list[tuple[str, dict[str, Any]]]:
    content = str(item.get("content") or "")
    match item.get("type"):
        case "error":
            return [("error", _error_in(content))]
        case "html":
            return [("display_data", {"data": {"text/html": content}})]
        case "image" if image := _IMAGE.fullmatch(content):
            return [("display_data", {"data": {image[1]: image[2]}})]
    return [
        _in_text(part, index % 2 == 1) for index, part in enumerate(content.split(RELAYED)) if part
    ]


def _in_text(text: str, is_relayed: bool) -> tuple[str, dict[str, Any]]:
    if is_relayed:
        try:
            kind, content = json.loads(text)
        except ValueError:
            pass  # the backend cut it short
        else:
            return kind, content
    return "stream", {"name": "stdout", "text": text}


def _error_in(traceback: str) -> dict[str, Any]:
    """The name and message of the last exception in a traceback."""
    plain = without_colours(traceback)
    names = _HEADING.findall(plain)[-1:]
    lines = [line for line in _LAST_LINE.finditer(plain) if not names or line[1] in names]
    name, message = (lines[-1][1], plain[lines[-1].end() :]) if lines else ("Error", plain)
    return {"ename": name, "evalue": message.strip(), "traceback": [traceback]}
