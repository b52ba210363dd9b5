"""Writes an observation in the shape of a request, or of a state file."""

from typing import Any

from pydantic import ValidationError

from nbpilot_protocols.observation import (
    LEVELS,
    Context,
    Level,
    Location,
    Observation,
    with_context_inside,
)
from nbpilot_protocols.plan import Entry
from nbpilot_protocols.wire import ProtocolError, explain

Json = dict[str, Any]


def as_request(observation: Observation) -> Json:
    """The shape of the specification: ids, names and effects are strings."""
    return {
        "location": _location(observation.location, ids_only=True),
        "context": _context(observation.context, texts_only=True),
    }


def as_state_file(observation: Observation) -> Json:
    return {
        "observation": {"location": _location(observation.location, ids_only=False)},
        "state": _context(observation.context, texts_only=False),
    }


def read_state_file(data: Any) -> Observation:
    """Reads a state file, or a request."""
    if not isinstance(data, dict) or "observation" not in data:
        raise ProtocolError("expected a JSON object with an `observation`")
    try:
        return Observation.model_validate(with_context_inside(data)["observation"])
    except ValidationError as error:
        raise ProtocolError(explain(error)) from None


def rewrite_state_file(original: Json, after: Observation) -> Json:
    """`original`, changed only where `after` differs from it, and in its own shapes."""
    location = original["observation"]["location"]
    ids_only = _has_bare_ids(location)

    def spelled(observation: Observation) -> Json:
        new = _location(observation.location, ids_only=ids_only)
        if isinstance(location.get("goals"), str):
            new["goals"] = observation.location.goals.innermost
        context = _context(observation.context, texts_only=ids_only)
        if "state" in original and "context" not in original["observation"]:
            return {"observation": {"location": new}, "state": context}
        return {"observation": {"location": new, "context": context}}

    result: Json = _patched(original, spelled(read_state_file(original)), spelled(after))
    context = result["observation"].get("context") or result.get("state", {})
    if context.get("FSM"):
        context["FSM"] = context["FSM"] | {"state": after.state.value}
    return result


def _patched(original: Any, before: Any, after: Any) -> Any:
    """A three-way merge. `before` is `original` as we would have written it."""
    if before == after and type(before) is type(after):
        return original
    if all(isinstance(part, dict) for part in (original, before, after)):
        if _entry_ids(before) != _entry_ids(after):
            return after  # an entry inherits nothing from the one that it replaces
        kept = {key: value for key, value in original.items() if key in after or key not in before}
        return kept | {
            key: _patched(original.get(key), before.get(key), value) if key in original else value
            for key, value in after.items()
            if key in original or key not in before or before[key] != value
        }
    if all(isinstance(part, list) for part in (original, before, after)):
        return [original[before.index(item)] if item in before else item for item in after]
    return after


def _entry_ids(data: Json) -> list[str | None]:
    is_position = "behavior_iteration" in data
    return [] if is_position else [data.get(f"{one}_id") for one in LEVELS.values()]


def _has_bare_ids(location: Json) -> bool:
    levels = [level for name, level in location.get("progress", {}).items() if name in LEVELS]
    return any(
        isinstance(entry, str)
        for level in levels
        for entry in [
            level.get("current"),
            *level.get("completed", []),
            *level.get("remaining", []),
        ]
    )


def _context(context: Context, *, texts_only: bool) -> Json:
    spelled = context.model_dump(mode="json")
    if texts_only:
        spelled["effects"]["current"] = [str(effect) for effect in context.effects.current]
        spelled["effects"]["history"] = [str(effect) for effect in context.effects.history]
    return spelled


def _location(location: Location, *, ids_only: bool) -> Json:
    progress = {
        name: _level(getattr(location.progress, name), one, ids_only)
        for name, one in LEVELS.items()
    }
    return location.model_dump(mode="json", exclude={"progress"}) | {"progress": progress}


def _level(level: Level[Any], one: str, ids_only: bool) -> Json:
    def spell(entry: Entry) -> Any:
        return entry.id if ids_only else _entry(entry.wire(), one)

    outputs = level.current_outputs.model_dump(mode="json")
    for key in outputs.keys() & {"expected", "produced", "in_progress", "remaining"}:
        if ids_only or not (key == "expected" or (key, one) == ("produced", "stage")):
            outputs[key] = [artifact["name"] for artifact in outputs[key]]
    entries = {
        "completed": [spell(entry) for entry in level.completed],
        "current": level.current and spell(level.current),
        "remaining": [spell(entry) for entry in level.remaining],
    }
    rest = level.model_dump(mode="json", exclude={*entries, "current_outputs"})
    if one == "behavior":
        del entries["remaining"]
    return entries | rest | {"current_outputs": outputs}


def _entry(entry: Json, one: str) -> Json:
    """State files say `stage_id` and `goal` where plans say `id` and `description`."""
    names = {"id": f"{one}_id", "description": "goal"}
    steps = [_entry(step, "step") for step in entry.pop("steps", [])] if one == "stage" else []
    spelled = {names.get(key, key): value for key, value in entry.items()}
    return spelled | {"steps": steps} if steps else spelled
