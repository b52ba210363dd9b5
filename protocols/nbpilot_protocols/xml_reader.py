"""Reads the XML documents."""

from collections.abc import Callable
from typing import Any

from lxml.etree import _Element as Element
from pydantic import ValidationError

from nbpilot_protocols import loose_xml
from nbpilot_protocols.documents import (
    Document,
    OutputsTracked,
    Reflection,
    StageReflection,
    StagesDocument,
    StepsDocument,
)
from nbpilot_protocols.feedback import Check
from nbpilot_protocols.observation import Artifact
from nbpilot_protocols.plan import Behavior, Stage, Step
from nbpilot_protocols.states import State
from nbpilot_protocols.wire import ProtocolError, explain

# Taking one of these for text when its partner is missing would lose part of the document.
_STRUCTURE = {
    *("stages", "stage", "steps", "step", "behavior", "reflection", "stage_reflection"),
    *("decision", "next_state", "evaluation", "acceptance_validation", "acceptance", "criterion"),
    *("context_for_next", "variables_produced", "variable", "artifacts_produced", "artifact"),
    *("outputs_tracking_update", "produced", "in_progress", "remaining", "workflow"),
}
_FAILED = {"failed", "fail", "false", "error", "not_passed", "not_met", "unmet"}


def read_document(text: str) -> Document:
    root = loose_xml.parse(text, _STRUCTURE)
    reader = _READERS.get(str(root.tag))
    if reader is None:
        known = ", ".join(f"<{name}>" for name in _READERS)
        raise ProtocolError(f"unknown root <{root.tag!s}>; expected one of {known}")
    try:
        return reader(root)
    except ValidationError as error:
        raise ProtocolError(f"invalid <{root.tag!s}>: {explain(error)}") from None


def read_reflection(text: str) -> Reflection:
    document = read_document(text)
    if not isinstance(document, Reflection):
        raise ProtocolError(f"expected a <reflection>, and got a {type(document).__name__}")
    return document


def _stages(root: Element) -> StagesDocument:
    stages = [
        Stage(**_planned(stage), steps=[_step(step) for step in stage.iterfind(".//step")])
        for stage in _at_least_one(root, "stage")
    ]
    return StagesDocument(stages=stages, focus=_text(root, "focus") or _text(root, "stages/focus"))


def _steps(root: Element) -> StepsDocument:
    steps = [_step(step) for step in _at_least_one(root, "step")]
    return StepsDocument(steps=steps, focus=_text(root, "focus"), goals=_text(root, "goals"))


def _step(step: Element) -> Step:
    return Step(
        **_planned(step),
        pcs_considerations=_by_tag(step, "pcs_considerations"),
        acceptance=_texts(step, "acceptance/criterion"),
    )


def _planned(entry: Element) -> dict[str, Any]:
    return {
        "id": _attribute(entry, "id"),
        "title": entry.get("title"),
        "description": _text(entry, "goal"),
        "verified_artifacts": _by_name(entry, "verified_artifacts/variable"),
        "required_variables": _by_name(entry, "required_variables/variable"),
    }


def _behavior(root: Element) -> Behavior:
    return Behavior(
        id=_attribute(root, "id"),
        step_id=root.get("step_id"),
        agent=_text(root, "agent"),
        task=_text(root, "task"),
        inputs=_by_name(root, "inputs/variable"),
        outputs=_by_name(root, "outputs/artifact"),
        acceptance=_texts(root, "acceptance/criterion"),
        whathappened=_by_tag(root, "whathappened"),
    )


def _reflection(root: Element) -> Reflection:
    artifacts = _by_name(root, "evaluation/artifacts_produced/artifact")
    return Reflection(
        complete=_flag(root, "current_step_is_complete", "current_behavior_is_complete"),
        next_state=_next_state(root),
        reasoning=_text(root, "decision/reasoning"),
        artifacts=[Artifact(name=name, description=text) for name, text in artifacts.items()],
        criteria=[
            Check(
                expression=_text(criterion),
                passed=criterion.get("status", "").strip().lower() not in _FAILED,
            )
            for criterion in root.iterfind(".//acceptance_validation/criterion")
        ],
        variables={
            _attribute(variable, "name"): variable.get("value", _text(variable))
            for variable in root.iterfind("context_for_next/variables_produced/variable")
        },
        outputs=_outputs(root.find("outputs_tracking_update")),
    )


def _stage_reflection(root: Element) -> StageReflection:
    review = root.find("stage_goal_review")
    wanted = "" if review is None else review.get("needs_update", _text(review, "needs_update"))
    return StageReflection(
        complete=_flag(root, "stage_is_complete"),
        next_state=_next_state(root),
        next_step_id=_text(root, ".//if_continuing_stage/next_step_id"),
        next_step_focus=_text(root, ".//if_continuing_stage/next_step_focus"),
        proposed_goal=_text(root, ".//proposed_goal") if wanted.lower() == "true" else "",
        outputs=_outputs(root.find("outputs_tracking_update/stage_level")),
    )


def _outputs(tracking: Element | None) -> OutputsTracked | None:
    if tracking is None:
        return None
    lists = {
        name: [item.get("name") or _text(item) for item in tracking.iterfind(f"{name}/artifact")]
        for name in OutputsTracked.model_fields
        if tracking.find(name) is not None
    }
    return OutputsTracked(**lists)


def _next_state(root: Element) -> State | None:
    name = _text(root, "decision/next_state") or _text(root, "next_state")
    try:
        return State(name) if name else None
    except ValueError:
        raise ProtocolError(f"<next_state> names an unknown state: {name[:80]!r}") from None


def _flag(root: Element, *names: str) -> bool:
    values = {root.get(name, "").strip().lower() for name in names} - {""}
    if values not in ({"true"}, {"false"}):
        found = " and ".join(map(repr, sorted(values))) or "nothing"
        raise ProtocolError(f'<{root.tag!s}> needs {names[0]}="true" or "false", and has {found}')
    return values == {"true"}


def _at_least_one(root: Element, tag: str) -> list[Element]:
    # Later clients wrap the entries in <remaining>.
    entries = root.findall(f".//{tag}")
    if not entries:
        raise ProtocolError(f"<{root.tag!s}> holds no <{tag}>")
    return entries


def _attribute(element: Element, name: str) -> str:
    if not (value := element.get(name, "").strip()):
        raise ProtocolError(f"a <{element.tag!s}> has no {name}")
    return value


def _text(parent: Element, path: str = ".") -> str:
    element = parent.find(path)
    return "" if element is None else "".join(element.itertext()).strip()


def _texts(parent: Element, path: str) -> list[str]:
    return [_text(element) for element in parent.iterfind(path)]


def _by_name(parent: Element, path: str) -> dict[str, str]:
    return {_attribute(element, "name"): _text(element) for element in parent.iterfind(path)}


def _by_tag(parent: Element, path: str) -> dict[str, str]:
    return {str(element.tag): _text(element) for element in parent.iterfind(f"{path}/*")}


_READERS: dict[str, Callable[[Element], Document]] = {
    "reflection": _reflection,
    "stage_reflection": _stage_reflection,
    "stages": _stages,
    "workflow": _stages,
    "steps": _steps,
    "behavior": _behavior,
}
