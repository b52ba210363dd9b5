"""One difference between two runs."""

from collections.abc import Iterator, Mapping
from textwrap import shorten
from typing import Any, Literal

import orjson
from pydantic import Field

from nbpilot_protocols.markdown import number
from nbpilot_protocols.wire import Wire

Verdict = Literal["better", "worse", "beyond noise", "within noise", "unclear"]
_MOST_NAMED = 5


class Change(Wire):
    kind: str
    name: str = Field(description="Of the file, column, metric or other thing that differs.")
    before: Any = None
    after: Any = None
    verdict: Verdict | None = Field(None, description="Of a metric or an estimate.")
    text: str = Field(description="Plain text, in which names stand between backticks.")


def differing(
    kind: str, before: Mapping[str, Any], after: Mapping[str, Any], label: str = "{}"
) -> Iterator[Change]:
    """Those entries that differ. `label` has a place for the entry's name."""
    for name in {**before, **after}:
        if (old := before.get(name)) != (new := after.get(name)):
            text = f"{label.replace('{}', name, 1)}: {' → '.join(both(old, new))}."
            yield Change(kind=kind, name=name, before=old, after=new, text=text)


def both(old: Any, new: Any) -> tuple[str, str]:
    """In full, if rounding would make them look alike."""
    return (repr(old), repr(new)) if shown(old) == shown(new) else (shown(old), shown(new))


def shown(value: Any) -> str:
    if value is None:
        return "none"
    if isinstance(value, list | dict | bool):
        return orjson.dumps(value).decode()
    return number(value) if isinstance(value, int | float) else " ".join(str(value).split())


def cited(text: str) -> str:
    return f"“{shorten(text, 300, placeholder=' …')}”" if text.strip() else "nothing"


def named(names: list[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in names[:_MOST_NAMED])
    return listed + (f" and {len(names) - _MOST_NAMED:,} more" if names[_MOST_NAMED:] else "")
