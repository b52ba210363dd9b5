"""Claude's work for a base client. The engine is asked as our own client would ask it.

A step is written in the planning request before it, since only that can leave something in the
memory, and later steps must know its code when the client no longer sends the notebook.
"""

import ast
import re
from collections.abc import Iterator, Sequence

from nbpilot_protocols import actions as a
from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.feedback import Failure, Feedback
from nbpilot_protocols.observation import CellView, Context, Location, Machine, Position
from nbpilot_protocols.plan import Stage, Step, WorkflowUpdate
from nbpilot_protocols.request import Request
from nbpilot_protocols.result import Usage
from nbpilot_protocols.states import State
from nbpilot_server.analyses.render import lines
from nbpilot_server.engines.engine import Engine
from nbpilot_server.engines.foreign import plans, profile, verdict
from nbpilot_server.engines.foreign.memory import PREFIX, Memory
from nbpilot_server.errors import Unanswerable

MOST_REPAIRS = 2
_TRACEBACK_CHARACTERS = 1500
_FORGET_ERRORS = "import sys\n\nsys.last_value = None  # The kernel keeps its last error here."
_LENT = {"os": "import os", "np": "import numpy as np", "pd": "import pandas as pd"}


class ClaudeAuthor:
    is_model = True
    step_title = "Plan the analysis"

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    async def prepare(
        self, request: Request, memory: Memory
    ) -> tuple[Memory, WorkflowUpdate | None]:
        if memory.owns_plan and not (memory.plan or request.behavior_feedback):
            return await self._planned(request, memory)
        return (memory if memory.written else await self._written(request, memory)), None

    async def actions(self, request: Request, memory: Memory) -> Sequence[Action]:
        return memory.written or (await self._written(request, memory)).written

    def passed(self, memory: Memory) -> Memory:
        cells = [*memory.cells, *_own_code(memory)]
        return memory.replace(cells=cells, written=[], failure=None, failures=0)

    def mending(self, memory: Memory, seen: verdict.Seen) -> Memory | None:
        if memory.failures >= MOST_REPAIRS:
            return None
        name, _, message = seen.cause.partition(": ")
        failure = Failure(
            name=name,
            message=message,
            traceback=seen.error[-_TRACEBACK_CHARACTERS:],
            source="\n\n".join(cell.content or "" for cell in _own_code(memory)),
        )
        return memory.replace(written=[], failure=failure, failures=memory.failures + 1)

    async def _planned(self, request: Request, memory: Memory) -> tuple[Memory, WorkflowUpdate]:
        whole = _as_our_own(request, memory, None)
        start = whole.observation.replace(
            location=Location(current=Position()),
            context=whole.observation.context.replace(machine=Machine(state=State.IDLE)),
        )
        reply = await self._engine.plan(whole.replace(observation=start))
        if reply.stop:
            raise Unanswerable(reply.stop.message)
        assert reply.context_update and reply.context_update.workflow_update
        stages = reply.context_update.workflow_update.workflow.stages
        spent = memory.spent + (reply.usage or Usage())
        memory = memory.replace(plan=stages, engine_state=reply.engine_state, spent=spent)
        return memory, plans.workflow(request, self.step_title, stages=[*map(_outline, stages)])

    async def _written(self, request: Request, memory: Memory) -> Memory:
        step = _step(request, memory)
        actions: list[Action] = []
        async for line in self._engine.generate(_as_our_own(request, memory, step)):
            match line:
                case a.StreamError():
                    raise Unanswerable(line.message)
                case a.Retract():
                    actions.clear()
                case a.Done():
                    state = line.engine_state or memory.engine_state
                    memory = memory.replace(engine_state=state, spent=memory.spent + line.usage)
                case _:
                    actions.append(line)
        is_clean = (memory.profile or memory.cells) and not memory.failure
        written = [
            *([] if is_clean else a.code(_FORGET_ERRORS)),
            *_plain(actions),
            *_checks(step.acceptance),
            *verdict.closing([]),
        ]
        return memory.replace(written=written)


def _own_code(memory: Memory) -> list[CellView]:
    """Of the cells that were last written, Claude's have ids."""
    added = [each for each in memory.written if isinstance(each, a.Add) and each.is_code]
    return [CellView(id=c.store_id, type="code", content=c.content) for c in added if c.store_id]


def _outline(stage: Stage) -> Stage:
    steps = [Step(id=s.id, title=s.title, description=s.description) for s in stage.steps]
    return stage.replace(steps=steps)


def _step(request: Request, memory: Memory) -> Step:
    """One of Claude's, or else the client's own, which may be only an id and a goal."""
    location = request.observation.location
    own = location.progress.steps.current or Step(id="analysis")
    for step in (step for stage in memory.plan for step in stage.steps if step.id == own.id):
        return step
    title = own.title or re.sub(r"[\W_]+", " ", own.id).strip().capitalize()
    goal = own.description or location.goals.innermost
    return own.replace(title=title, description=goal, acceptance=[])


def _as_our_own(request: Request, memory: Memory, step: Step | None) -> Request:
    context = request.observation.context
    shown = {cell.content: cell for cell in context.notebook.cells}
    cells = [shown.get(cell.content, cell) for cell in memory.cells]
    notebook = context.notebook.replace(
        cells=cells, title="Notebook" * bool(cells), execution_count=1 + len(cells)
    )
    variables = {k: v for k, v in context.variables.items() if not k.startswith(PREFIX)}
    run = profile.read(request, memory.profile).run.replace(
        plan=list(_with_progress(memory.plan, step)),
        step=step,
        engine_state=memory.engine_state,
        spent=memory.spent,
        behaviors=len({cell.id.rpartition("-")[0] for cell in memory.cells}),
    )
    return Request(
        observation=request.observation.replace(
            context=Context(variables=variables, notebook=notebook, machine=context.machine)
        ),
        behavior_feedback=memory.failure and Feedback(error=memory.failure),
        run=run,
    )


def _with_progress(plan: list[Stage], current: Step | None) -> Iterator[Stage]:
    ids = [step.id for stage in plan for step in stage.steps]
    done = ids[: ids.index(current.id)] if current and current.id in ids else []
    for stage in plan:
        steps = [s.replace(completion_status="done") if s.id in done else s for s in stage.steps]
        yield stage.replace(steps=steps)


def _plain(actions: list[Action]) -> Iterator[Action]:
    """With the edits made beforehand, and the warnings as notes."""
    edits = {each.cell_id: each.content for each in actions if isinstance(each, a.ReplaceCell)}
    for action in actions:
        match action:
            case a.Add():
                yield action.replace(content=edits.get(action.store_id or "", action.content))
            case a.Report():
                for warning in action.warnings:
                    yield a.Add(content=f"**Note.** {markdown.without_placeholders(warning)}")
            case a.Exec() | a.Heading() | a.UpdateTitle():
                yield action


def _checks(criteria: list[str]) -> list[Action]:
    trees = [ast.parse(criterion.strip(), mode="eval") for criterion in criteria]
    used = {node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)}
    imports = [statement for name, statement in _LENT.items() if name in used]
    asserts = [ast.unparse(ast.Assert(tree.body, None)) for tree in trees]
    return a.code(lines([*imports, *[""] * bool(imports), *asserts])) if criteria else []
