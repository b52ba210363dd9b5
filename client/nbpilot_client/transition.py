"""`apply-transition`: the state machine, from file to file."""

import codecs
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError
from pydantic_core import from_json

import nbpilot_fsm as fsm
from nbpilot_client.errors import InputError
from nbpilot_client.files import write_atomically
from nbpilot_protocols.documents import Document
from nbpilot_protocols.observation import Observation
from nbpilot_protocols.shapes import read_state_file, rewrite_state_file
from nbpilot_protocols.states import State
from nbpilot_protocols.wire import ProtocolError, explain
from nbpilot_protocols.xml_reader import read_document

if TYPE_CHECKING:
    from nbpilot_protocols.planning import PlanningReply

MAX_BYTES = 256 * 2**20


def apply_transition(
    state_file: Path, transition_file: Path, output: Path, *, indent: bool
) -> tuple[State, State]:
    """Returns the states before and after. If it raises InputError, nothing was written."""
    try:
        original = _json(_text(state_file))
        before = read_state_file(original)
    except ProtocolError as error:
        raise InputError(f"{state_file}: {error}") from None
    try:
        after = _applied(before, _transition(_text(transition_file)))
    except ProtocolError as error:
        raise InputError(f"{transition_file}: {error}") from None
    rewritten = rewrite_state_file(original, after)
    text = json.dumps(rewritten, ensure_ascii=False, indent=2 if indent else None)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(output, f"{text}\n".encode())
    except OSError as error:
        raise InputError(f"cannot write {output}: {error.strerror}") from None
    return before.state, after.state


def _applied(before: Observation, document: "Document | PlanningReply") -> Observation:
    """With no loop around it, a reply whose `transition` is not achieved starts what is next."""
    after = fsm.apply(before, document)
    if isinstance(document, Document) or not document.transition or document.achieved:
        return after
    progress = after.location.progress
    match before.state if after.state is before.state else None:
        case State.STAGE_RUNNING if progress.steps.current or progress.steps.remaining:
            return fsm.fire(after, fsm.Event.START_STEP)
        case State.STEP_RUNNING if document.transition.continue_behaviors:
            return fsm.fire(after, fsm.Event.START_BEHAVIOR)
        case State.STEP_COMPLETED if progress.steps.remaining:
            return fsm.fire(after, fsm.Event.NEXT_STEP)
        case State.STAGE_COMPLETED if progress.stages.remaining:
            return fsm.fire(after, fsm.Event.NEXT_STAGE)
    return after


def _transition(text: str) -> "Document | PlanningReply":
    unfenced = text.strip().removeprefix("```json").removesuffix("```").strip()
    if not unfenced.startswith(("{", "[")):
        return read_document(text)
    from nbpilot_protocols.planning import PlanningReply  # slow, and of no use for XML

    reply = _json(unfenced)
    if isinstance(reply, dict) and reply.keys() & {"transition", "context_update"}:
        reply = {"targetAchieved": False} | reply  # the reference client's files may omit it
    try:
        return PlanningReply.model_validate(reply)
    except ValidationError as error:
        raise ProtocolError(f"not a planning reply: {explain(error)}") from None


def _json(text: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        raise ProtocolError(f"not JSON: {error}") from None


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ProtocolError(f"larger than {MAX_BYTES // 2**20} MiB")
        content = path.read_bytes()
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        return content.decode("utf-16" if is_utf16 else "utf-8-sig")
    except OSError as error:
        raise ProtocolError(error.strerror) from None
    except UnicodeDecodeError as error:
        raise ProtocolError(f"not UTF-8 text, at byte {error.start}") from None
