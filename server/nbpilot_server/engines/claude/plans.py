"""The model's plan in the protocol's types."""

import re

from nbpilot_protocols.plan import Stage, Step
from nbpilot_protocols.planning import Candidate
from nbpilot_server.engines.claude import tools


def candidates(step: Step, choices: list[str]) -> list[Candidate]:
    ways = (step.model_extra or {}).get("alternatives", [])[:2]
    if not ways:
        return []
    ids = [f"{step.id}:{number}" for number in range(len(ways) + 1)]
    chosen = next((choice for choice in reversed(choices) if choice in ids), ids[0])
    titles = ["As planned", *(re.split(r"[:;.] ", way)[0][:80] for way in ways)]
    return [
        Candidate(
            id=id, title=title, rationale=way, recommended=id == ids[0], selected=id == chosen
        )
        for id, title, way in zip(ids, titles, [step.description or "", *ways], strict=True)
    ]


def stages(planned: list[tools.PlannedStage], taken: set[str]) -> list[Stage]:
    return [
        Stage(
            id=_free_id(f"stage {stage.title}", taken),
            title=stage.title,
            description=stage.title,
            steps=[step(one, taken) for one in stage.steps],
        )
        for stage in planned
    ]


def step(planned: tools.PlannedStep, taken: set[str]) -> Step:
    """`why`, `needs` and the like ride on the step, and come back with it in each request."""
    return Step.model_validate(
        planned.model_dump(exclude_defaults=True) | {"id": _free_id(planned.id, taken)}
    )


def _free_id(wanted: str, taken: set[str]) -> str:
    stem = free = re.sub(r"[^a-z0-9]+", "_", wanted.lower()).strip("_")[:40] or "part"
    number = 1
    while free in taken:
        number += 1
        free = f"{stem}_{number}"
    taken.add(free)
    return free
