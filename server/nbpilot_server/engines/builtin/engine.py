"""Walks the recipes of a plan. It knows the protocol, and nothing about analysis."""

from collections.abc import AsyncGenerator
from typing import Any

from pydantic import BaseModel

from nbpilot_protocols.actions import Heading, Line
from nbpilot_protocols.plan import Stage, Step, Workflow, WorkflowUpdate
from nbpilot_protocols.planning import ContextFilter, ContextUpdate, OutputsTracking, PlanningReply, Stop
from nbpilot_protocols.request import Feedback, Request
from nbpilot_protocols.states import State
from nbpilot_protocols.wire import ProtocolError
from nbpilot_server.engines.builtin import exploration, prediction
from nbpilot_server.engines.builtin.problem import read_problem
from nbpilot_server.engines.builtin.recipe import Chapter, Facts, Recipe
from nbpilot_server.engines.builtin.table import Table
from nbpilot_server.engines.builtin.target import Unanswerable, Unclear


class Memory(BaseModel):
    """The `engine_state`."""

    kept: dict[str, Any] = {}
    chapter: str | None = None  # the last one whose heading is in the notebook
    behavior: int = 0  # the next one of the current recipe


class BuiltinEngine:
    async def plan(self, request: Request) -> PlanningReply:
        try:
            return _plan(request)
        except Unclear as unclear:
            return PlanningReply(target_achieved=False, clarification=unclear.clarification)
        except Unanswerable as reason:
            return _stop(str(reason))

    async def generate(self, request: Request) -> AsyncGenerator[Line]:
        facts, memory = facts_of(request), _memory(request)
        chapter, recipe = _current(request, facts)
        if memory.chapter != chapter.id:
            yield Heading(action="new_chapter", content=chapter.title)
        for action in recipe.behaviors[min(memory.behavior, len(recipe.behaviors) - 1)](facts):
            yield action


def facts_of(request: Request) -> Facts:
    if not request.run or not request.run.files:
        raise ProtocolError("the built-in engine needs `run` with at least one file profile")
    table = Table(request.run.files)
    return Facts(request.run, table, read_problem(request.run, table), _memory(request).kept)


def _plan(request: Request) -> PlanningReply:
    facts, memory = facts_of(request), _memory(request)
    match request.observation.state:
        case State.IDLE:
            return _propose(facts)
        case State.STAGE_RUNNING | State.STEP_COMPLETED | State.STAGE_COMPLETED:
            progress = request.observation.location.progress
            is_last = request.observation.state == State.STAGE_COMPLETED
            remaining = progress.stages.remaining if is_last else progress.steps.remaining
            return PlanningReply(target_achieved=not remaining)
    chapter, recipe = _current(request, facts)
    if not request.behavior_feedback:
        return _start(recipe, facts, memory)
    if not request.behavior_feedback.passed and (
        request.behavior_feedback.error or memory.behavior + 1 >= len(recipe.behaviors)
    ):
        return _stop(_failure(recipe, request.behavior_feedback))
    variables = request.observation.context.variables
    kept = memory.kept | {name: variables[name] for name in recipe.keeps if name in variables}
    is_done = memory.behavior + 1 >= len(recipe.behaviors)
    after = Memory(kept=kept, chapter=chapter.id, behavior=0 if is_done else memory.behavior + 1)
    return PlanningReply(
        target_achieved=is_done,
        context_filter=None if is_done else _filter(recipe),
        engine_state=after.model_dump(),
    ).concluding(is_done)


def _propose(facts: Facts) -> PlanningReply:
    stages = [
        Stage(
            id=chapter.id,
            title=chapter.title,
            steps=[
                Step(id=r.id, title=r.title, description=r.why, acceptance=r.criteria(facts))
                for r in chapter.recipes
            ],
        )
        for chapter in _chapters(facts)
    ]
    problem = facts.problem
    name = f"Predict {problem.target} ({problem.kind})" if problem.target else "Explore the data"
    update = WorkflowUpdate(workflow=Workflow(name=name, stages=stages))
    return PlanningReply(
        target_achieved=False,
        context_update=ContextUpdate(workflow_update=update),
        explanation=f"The problem was read as: {name}.",
        engine_state=Memory().model_dump(),
    )


def _start(recipe: Recipe, facts: Facts, memory: Memory) -> PlanningReply:
    if not recipe.needed(facts):
        return PlanningReply(
            target_achieved=True, acceptance=[], explanation="This data does not need it."
        )
    return PlanningReply(
        target_achieved=False,
        acceptance=recipe.criteria(facts),
        explanation=recipe.why,
        context_filter=_filter(recipe),
        engine_state=memory.model_dump() | {"behavior": 0},
    )


def _chapters(facts: Facts) -> list[Chapter]:
    return prediction.chapters(facts) if facts.problem.target else exploration.chapters(facts)


def _current(request: Request, facts: Facts) -> tuple[Chapter, Recipe]:
    step_id = request.observation.location.current.step_id
    for chapter in _chapters(facts):
        for recipe in chapter.recipes:
            if recipe.id == step_id:
                return chapter, recipe
    raise Unanswerable(f"The built-in engine has no recipe for the step {step_id!r}.")


def _memory(request: Request) -> Memory:
    return Memory.model_validate((request.run and request.run.engine_state) or {})


def _filter(recipe: Recipe) -> ContextFilter:
    kept = list(recipe.keeps)
    return ContextFilter(
        variables_to_include=kept, outputs_tracking=OutputsTracking(expected_variables=kept)
    )


def _failure(recipe: Recipe, feedback: Feedback) -> str:
    if error := feedback.error:
        cause = f"its cell raised {error.name}: {error.message}"
    else:
        failed = [check.expression for check in feedback.criteria if not check.passed]
        cause = f"this does not hold: {'; '.join(failed)}"
    return f"The step {recipe.title!r} failed, as {cause}"


def _stop(message: str) -> PlanningReply:
    return PlanningReply(target_achieved=False, stop=Stop(status="failed", message=message))
