"""A prompt within its token budget: a prefix that stays the same for a whole run, then the rest."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from nbpilot_server.engines.claude.budget import tokens_in

CACHED = {"cache_control": {"type": "ephemeral"}}


@dataclass(frozen=True)
class Prompt:
    system: list[dict[str, Any]]
    content: list[dict[str, Any]]
    looks: Sequence[dict[str, Any]] = ()  # those blocks of `content` that the model asked for

    def without_looks(self, reason: str) -> "Prompt":
        """Without the plots, or if there are none, without all that the looks showed."""
        gone = [block for block in self.looks if block["type"] == "image"] or self.looks
        note = {"type": "text", "text": f"[Left out, since {reason}. Go on without it.]"}
        content = [note if block in gone else block for block in self.content]
        return Prompt(self.system, content, [block for block in self.looks if block not in gone])


@cache
def instructions(name: str) -> str:
    path = files("nbpilot_server.engines.claude") / "prompts" / f"{name}.md"
    return path.read_text(encoding="utf-8").strip()


def framed(name: str, text: str, tokens: int) -> str:
    """Marks `text` as data. It cannot close its own frame."""
    inside = re.sub(r"<(?=\s*/?\s*data\b)", "‹", clipped(text, tokens), flags=re.IGNORECASE)
    return f'<data name="{name}">\n{inside}\n</data>'


def clipped(text: str, tokens: int) -> str:
    """The start and the end of a text that is too long."""
    if (size := tokens_in(text)) <= tokens:
        return text
    half = max(len(text) * (tokens - 15) // size // 2, 1)
    return f"{text[:half]} [… {len(text) - 2 * half:,} characters left out …] {text[-half:]}"


def fitting(items: Sequence[str], tokens: int) -> list[str]:
    """As many whole items, from the first on, as the tokens allow."""
    for count, item in enumerate(items):
        tokens -= tokens_in(item)
        if tokens < 0:
            return list(items[:count])
    return list(items)


def as_json(value: Any) -> str:
    return json.dumps(_rounded(value), ensure_ascii=False)


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return float(f"{value:.10g}") if isinstance(value, float) else value
