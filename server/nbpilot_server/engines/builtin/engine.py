"""Walks the recipes of a plan. It knows the protocol, and nothing about analysis."""

from collections.abc import AsyncGenerator

from pydantic import BaseModel, JsonValue

from nbpilot_protocols.actions import Heading, Line, StreamError
from nbpilot_protocols.feedback import Feedback
from nbpilot_protocols.plan import Stage, Step, Workflow, WorkflowUpdate
from nbpilot_protocols.planning import (
    ContextFilter,
    ContextUpdate,
    OutputsTracking,
    PlanningReply,
    Stop,
)
from nbpilot_protocols.request import Request
from nbpilot_protocols.states import State
from nbpilot_protocols.wire import ProtocolError
from nbpilot_server.engines.builtin import exploration, prediction
from nbpilot_server.engines.builtin.acknowledgement import acknowledge
from nbpilot_server.engines.builtin.problem import read_problem
from nbpilot_server.engines.builtin.recipe import Chapter, Facts, Recipe
from nbpilot_server.engines.builtin.table import Table
from nbpilot_server.engines.builtin.target import Unanswerable, Unclear


class Memory(BaseModel):
    """The `engine_state`."""

    kept: dict[str, JsonValue] = {}
    done: list[str] = []
    chapter: str | None = None  # the last one whose heading is in the notebook
    behavior: int = 0  # the next one of the current recipe


class BuiltinEngine:
    async def plan(self, request: Request) -> PlanningReply:
        try:
            return _plan(request)
        except Unclear as unclear:
            return PlanningReply(target_achieved=False, clarification=unclear.clarification)
        except Unanswerable as reason:
            stop = Stop(status="failed", message=str(reason))
            return PlanningReply(target_achieved=False, stop=stop)

    async def generate(self, request: Request) -> AsyncGenerator[Line]:
        try:
            facts, memory = _recall(request)
            chapter, recipe = _current(request, _chapters(facts))
            behavior = recipe.behaviors[min(memory.behavior, len(recipe.behaviors) - 1)]
            actions = list(behavior(facts))
        except (Unanswerable, Unclear) as reason:
            yield StreamError(status="failed", message=str(reason))
            return
        if memory.chapter != chapter.id:
            yield Heading(action="new_chapter", content=chapter.title)
        for action in actions:
            yield action


def _plan(request: Request) -> PlanningReply:
    facts, memory = _recall(request)
    chapters = _chapters(facts)
    match request.observation.state:
        case State.IDLE:
            update = _workflow_update(facts, chapters)
            return PlanningReply(
                target_achieved=False,
                context_update=ContextUpdate(workflow_update=update),
                explanation=f"The problem was read as: {update.workflow.name}.",
                engine_state=Memory().model_dump(),
            )
        case State.STAGE_RUNNING:  # ours all have steps, so this one has been emptied
            return PlanningReply(target_achieved=True)
    chapter, recipe = _current(request, chapters)
    if request.behavior_feedback:
        return _conclude(request, request.behavior_feedback, chapter, recipe, memory)
    return _start(recipe, chapters, facts, memory)


def _recall(request: Request) -> tuple[Facts, Memory]:
    if not (run := request.run) or not run.files:
        raise ProtocolError("the built-in engine needs `run` with at least one file profile")
    table, memory = Table.of(run), Memory.model_validate(run.engine_state or {})
    return Facts(run, table, read_problem(run, table), memory.kept, memory.done), memory


def _chapters(facts: Facts) -> list[Chapter]:
    return prediction.chapters(facts) if facts.problem.target else exploration.chapters(facts)


def _current(request: Request, chapters: list[Chapter]) -> tuple[Chapter, Recipe]:
    step_id = request.observation.location.current.step_id
    for chapter in chapters:
        for recipe in chapter.recipes:
            if recipe.id == step_id:
                return chapter, recipe
    raise Unanswerable(f"The built-in engine has no recipe for the step {step_id!r}.")


def _workflow_update(facts: Facts, chapters: list[Chapter]) -> WorkflowUpdate:
    stages = [
        Stage(
            id=chapter.id,
            title=chapter.title,
            steps=[
                Step(id=r.id, title=r.title, description=r.why, acceptance=r.criteria(facts))
                for r in chapter.recipes
            ],
        )
        for chapter in chapters
    ]
    problem = facts.problem
    name = (
        f"Predict {problem.target} ({problem.kind})" if problem.target else exploration.name(facts)
    )
    return WorkflowUpdate(workflow=Workflow(name=name, stages=stages))


def _start(recipe: Recipe, chapters: list[Chapter], facts: Facts, memory: Memory) -> PlanningReply:
    recipes = [each for chapter in chapters for each in chapter.recipes]
    for earlier in recipes[: recipes.index(recipe)]:
        if earlier.is_essential and earlier.id not in memory.done:
            raise Unanswerable(
                f"The step {earlier.title!r} was skipped, and the later ones build on it. "
                "Go back to that step to go on."
            )
    if not recipe.needed(facts):
        return PlanningReply(
            target_achieved=True, acceptance=[], explanation="This data does not need it."
        )
    planned = [step.id for stage in facts.run.plan for step in stage.steps]
    is_steered = bool(facts.run.choices or facts.run.guidance)
    update = None
    if is_steered and not memory.done and planned != [each.id for each in recipes]:
        update = ContextUpdate(workflow_update=_workflow_update(facts, chapters))
    return PlanningReply(
        target_achieved=False,
        acceptance=recipe.criteria(facts),
        explanation=recipe.why,
        user_message=acknowledge(facts, recipe.id),
        candidates=list(recipe.candidates(facts)) or None,
        context_update=update,
        context_filter=_filter(recipe),
        engine_state=memory.model_dump() | {"behavior": 0},
    )


def _conclude(
    request: Request, feedback: Feedback, chapter: Chapter, recipe: Recipe, memory: Memory
) -> PlanningReply:
    is_last = memory.behavior + 1 >= len(recipe.behaviors)
    if feedback.error or (is_last and not feedback.passed):
        raise Unanswerable(f"The step {recipe.title!r} failed, as {_cause(feedback)}")
    variables = request.observation.context.variables
    after = Memory(
        kept=memory.kept | {name: variables[name] for name in recipe.keeps if name in variables},
        done=[*memory.done, recipe.id] if is_last else memory.done,
        chapter=chapter.id,
        behavior=0 if is_last else memory.behavior + 1,
    )
    return PlanningReply(
        target_achieved=is_last,
        context_filter=None if is_last else _filter(recipe),
        engine_state=after.model_dump(),
    ).concluding(is_last)


def _filter(recipe: Recipe) -> ContextFilter:
    kept = list(recipe.keeps)
    return ContextFilter(
        variables_to_include=kept, outputs_tracking=OutputsTracking(expected_variables=kept)
    )


def _cause(feedback: Feedback) -> str:
    if error := feedback.error:
        return f"its cell raised {error.name}: {error.message}"
    failed = [check.expression for check in feedback.criteria if not check.passed]
    return f"this does not hold: {'; '.join(failed)}"
