"""What the short forms share. Each starts from `rows`, and leaves its answer in `found`."""

from typing import Any

from nbpilot_protocols.specs import BaseSpec
from nbpilot_server.analyses.render import Source, render
from nbpilot_server.errors import Unanswerable

FULL_FORM = "The command nbpilot run PROBLEM --data FILE does the full analysis."


def cell(template: str, /, *parts: object, **slots: Any) -> Source:
    return render(f"nbpilot_server.engines.foreign:short/{template}", *parts, **slots)


def beyond(what: str) -> Unanswerable:
    return Unanswerable(
        f"This client does not show the server what cells print, and without that the built-in "
        f"engine cannot {what}. {FULL_FORM}"
    )


def honour(spec: BaseSpec, fields: str) -> None:
    """Refuses a spec that sets any other field: to ignore it would answer another question."""
    known = ["kind", "where", *fields.split()]
    for name, value in spec:
        if name not in known and not (value is None or value is False or value in ([], {})):
            raise beyond(f"heed {name} ({value}) in a {spec.kind} analysis")
