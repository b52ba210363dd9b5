"""What the server remembers through a base client: variables that are too short to be cut."""

import base64
import zlib
from itertools import count, takewhile
from textwrap import wrap
from typing import Any, Literal

from typing_extensions import Self

from nbpilot_protocols.actions import Action
from nbpilot_protocols.feedback import Failure
from nbpilot_protocols.observation import CellView
from nbpilot_protocols.plan import Stage
from nbpilot_protocols.request import Request
from nbpilot_protocols.result import Usage
from nbpilot_protocols.wire import Wire

LONGEST_VARIABLE = 200
PREFIX = "nbpilot_"
STOPPED = f"{PREFIX}stopped"
"""The variable that says, in plain words, why the problem was not answered."""

_MOST_BYTES = 2**20


class Memory(Wire):
    task: Literal["begin", "profile", "work", "explain", "none"] = "begin"
    """Of the behavior that is under way, or that comes next."""
    is_repeated: bool = False  # its last cell is run again, since nothing was heard of it
    owns_plan: bool = False
    profile: str = ""  # as the kernel printed it
    stopped: str = ""
    has_failed: bool = False  # and so the step is not to be called achieved
    judged: str = ""  # the last behavior to be, since its feedback comes twice
    achieved: bool = False
    # Of Claude's work:
    plan: list[Stage] = []
    engine_state: Any = None
    spent: Usage = Usage()
    cells: list[CellView] = []  # the code that has run
    written: list[Action] = []  # for the next behavior
    failure: Failure | None = None  # of the last behavior
    failures: int = 0

    @classmethod
    def of(cls, request: Request) -> Self:
        variables = request.observation.context.variables
        pieces = takewhile(bool, (variables.get(f"{PREFIX}{number}") for number in count(1)))
        if not (packed := "".join(map(str, pieces))):
            return cls()
        try:
            content = zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_BYTES)
            return cls.model_validate_json(content)
        except (ValueError, zlib.error):
            return cls().stopping(f"The variables {PREFIX}1, {PREFIX}2 and so on were changed.")

    def stopping(self, reason: str, *, has_failed: bool = True) -> Self:
        return self.replace(task="explain", stopped=reason, has_failed=has_failed, written=[])

    def variables(self, request: Request) -> dict[str, str]:
        """The client only merges, so any that are left over are emptied."""
        content = self.model_dump_json(exclude_none=True).encode()
        pieces = wrap(base64.b64encode(zlib.compress(content, 9)).decode(), LONGEST_VARIABLE)
        old = [name for name in request.observation.context.variables if name.startswith(PREFIX)]
        new = {f"{PREFIX}{number}": piece for number, piece in enumerate(pieces, 1)}
        stopped = {STOPPED: self.stopped[:LONGEST_VARIABLE]} if self.stopped else {}
        return dict.fromkeys(old, "") | new | stopped
