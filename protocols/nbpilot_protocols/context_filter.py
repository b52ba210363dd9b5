"""Applies a planning reply's `context_filter` to the next `/generating` request."""

import json
import logging
import re
from collections.abc import Mapping
from typing import Any

from nbpilot_protocols.planning import ContextFilter, EffectsConfig, Patterns

MAX_INCLUDED_CHARACTERS = 50_000
HEAD_ROWS = 5

log = logging.getLogger(__name__)

Json = dict[str, Any]


def apply_filter(observation: Json, rules: ContextFilter, live: Mapping[str, Any]) -> Json:
    """Filters an observation that is in the shape of a request.

    `live` has the kernel's answer for each variable that `rules` names and the kernel holds,
    since summaries are computed on the live object. Other names are looked up in the observation.
    """
    location, context = observation["location"], observation["context"]
    variables, warnings = _variables(context["variables"], rules, live)
    effects = _effects(context["effects"], rules.effects_config)
    progress = location["progress"]
    if rules.focus_to_include is not None:
        progress = {
            level: {key: progress[level][key] for key in ("focus", "current_outputs")}
            for level in rules.focus_to_include
        }
    return {
        "location": {"current": location["current"], "progress": progress},
        "context": {
            "variables": variables,
            "effects": effects | {"current": effects["current"] + warnings},
            **({"notebook": context["notebook"]} if rules.include_notebook else {}),
        },
    }


def _variables(
    known: Json, rules: ContextFilter, live: Mapping[str, Any]
) -> tuple[Json, list[str]]:
    if not rules.selects_variables:
        return known, []
    included, summarized = rules.variables_to_include or [], rules.variables_to_summarize or {}
    to_come = rules.outputs_tracking.expected_variables if rules.outputs_tracking else []
    variables: Json = {}
    warnings = []
    for name in dict.fromkeys([*live, *included, *summarized]):
        if name in live:
            variables[name] = live[name]
        elif name in known:
            value = known[name] if name in included else _summary(known[name], summarized[name])
            variables[name] = _capped(value)
        elif name in included:
            warnings.append(f"⚠️ WARN: the variable '{name}' was asked for and does not exist")
            # It is no surprise that a variable does not exist before the code that makes it.
            level = logging.DEBUG if name in to_come else logging.WARNING
            log.log(level, "the planner asked for the variable %r, which does not exist", name)
            if name in summarized:
                variables[name] = f"<{name}: not available for {summarized[name]}>"
    return variables, warnings


def _summary(value: Any, rule: str) -> Any:
    """A summary of plain JSON, such as a variable that a planner set."""
    if not isinstance(value, list | dict | str):
        return value
    if rule in ("shape_only", "describe_only"):
        summary: Json = {"type": type(value).__name__, "shape": [len(value)]}
        numbers = [item for item in value if isinstance(item, int | float)]
        if rule == "describe_only" and numbers:
            mean = sum(numbers) / len(numbers)
            summary |= {"min": min(numbers), "mean": mean, "max": max(numbers)}
        return summary
    items = value.splitlines(keepends=True) if isinstance(value, str) else list(value)
    kept = items[:HEAD_ROWS] if rule == "head_only" else _newest(items, int(rule.split("_")[1]))
    if isinstance(value, dict):
        return {key: value[key] for key in kept}
    return "".join(kept) if isinstance(value, str) else kept


def _capped(value: Any) -> Any:
    text = json.dumps(value, ensure_ascii=False)
    if len(text) <= MAX_INCLUDED_CHARACTERS:
        return value
    return {
        "type": type(value).__name__,
        "text": text[:MAX_INCLUDED_CHARACTERS],
        "cut": f"the first {MAX_INCLUDED_CHARACTERS:,} of {len(text):,} characters",
    }


def _effects(effects: Json, config: EffectsConfig | None) -> Json:
    if config is None:
        return effects

    def kept(key: str, include: bool, limit: int | None) -> list[str]:
        matching = [text for text in effects[key] if _matches(text, config.patterns or Patterns())]
        return _newest(matching, limit) if include else []

    return {
        "current": kept("current", config.include_current, config.current_limit),
        "history": kept("history", config.include_history, config.history_limit),
    }


def _matches(text: str, patterns: Patterns) -> bool:
    def found(pattern: str) -> bool:
        try:
            return bool(re.search(pattern, text))
        except re.error:
            return pattern in text

    wanted = not patterns.include or any(map(found, patterns.include))
    return wanted and not any(map(found, patterns.exclude))


def _newest(items: list[Any], limit: int | None) -> list[Any]:
    return items if limit is None else items[max(len(items) - limit, 0) :]
