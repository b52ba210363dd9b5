"""Whether a behavior's cells ran well, as far as a base client lets that be known.

The last cell raises if any before it did. Where the client has dropped the outputs, it still sends
the time of each transition, so that cell also waits before it raises. A quick one has then passed
for certain, while a slow one may only have met a busy machine, and is run again.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from nbpilot_protocols.actions import Action, Exec, code
from nbpilot_protocols.observation import Context
from nbpilot_protocols.request import Request
from nbpilot_server.analyses.render import Source, render

PASSED = "Every cell ran, and every check held."
PAUSE_SECONDS = 3

_MARK = "last_value"  # in the cells of ours that begin or end a behavior
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_RAISED = re.compile(r"(?m)^[\w.]*(?:Error|Exception|Interrupt|Exit)\b(?::.*)?$")


@dataclass(frozen=True)
class Seen:
    text: str = ""
    """What the last cell printed."""
    error: str = ""
    """The traceback of the first cell that raised."""

    @property
    def cause(self) -> str:
        lines = _RAISED.findall(self.error) or self.error.strip().splitlines()
        return str(lines[-1][:300])


def closing(findings: Sequence[str]) -> list[Action]:
    """`findings` are the variables that hold the answers, as text."""
    source = render(
        "nbpilot_server.engines.foreign:verdict",
        findings and "findings",
        findings=Source(", ".join(findings)),
        seconds=PAUSE_SECONDS,
        passed=PASSED,
    )
    return code(source)


def again(request: Request, actions: Sequence[Action]) -> Sequence[Action]:
    """Runs the last cell once more. A state file's cells are gone by then."""
    return [Exec()] if is_live(request) else actions[-2:]


def is_live(request: Request) -> bool:
    return bool(_history(request))


def has_passed(request: Request) -> bool:
    shown = seen(request.observation.context)
    if shown is not None:
        return PASSED in shown.text and not shown.error
    history = _history(request)
    ends = [at for at, move in enumerate(history) if at and move.get("event") == "COMPLETE_ACTION"]
    match [move.get("timestamp") for at in ends[-1:] for move in history[at - 1 : at + 1]]:
        case [int() | float() as start, int() | float() as end]:
            return end - start < PAUSE_SECONDS
    return False


def seen(context: Context) -> Seen | None:
    """None if the client has dropped both the notebook and the effects."""
    if cells := [cell for cell in context.notebook.cells if cell.type == "code"]:
        earlier = takewhile(lambda cell: _MARK not in (cell.content or ""), cells[-2::-1])
        outputs = [each for cell in [*[*earlier][::-1], cells[-1]] for each in cell.outputs]
        errors = ("".join(o.text or "") or "Error" for o in outputs if o.output_type == "error")
        text = "".join("".join(output.text or "") for output in cells[-1].outputs)
        return Seen(text, _COLOUR.sub("", next(errors, "")))
    if effects := context.effects.current:
        text = _COLOUR.sub("", str(effects[-1]))
        return Seen(text, text if effects[-1].error or _RAISED.search(text) else "")
    return None


def _history(request: Request) -> list[dict[str, object]]:
    machine = request.observation.context.machine
    moves = (machine.model_extra or {}).get("transition") if machine else None
    return [move for move in moves if isinstance(move, dict)] if isinstance(moves, list) else []
