"""Leads a base client from the profile to the answer, or to a note on why there is none.

What comes next is in the memory and not in the client's position, since one client applies a new
plan and another only merges variables.
"""

from collections.abc import AsyncGenerator, Sequence
from typing import Protocol

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Add, Heading, Line, StreamError, code
from nbpilot_protocols.plan import WorkflowUpdate
from nbpilot_protocols.planning import ContextUpdate, PlanningReply, Stop
from nbpilot_protocols.request import Request
from nbpilot_protocols.states import State
from nbpilot_server.engines.foreign import asked, plans, profile, verdict
from nbpilot_server.engines.foreign.memory import Memory
from nbpilot_server.errors import Unanswerable

_BEHAVIORS_WITHOUT_MEMORY = 3
_UNSEEN_PROFILE = (
    "The data's profile did not reach the server. Either the cell above failed, or the client "
    "dropped its output, as it does once its state is long."
)
_UNCONFIRMED = (
    "The client did not confirm to the server that the work above ran well. "
    "The output of the last cell says whether it did."
)


class Author(Protocol):
    """Writes the work that follows the profile. Raises `Unanswerable` if it cannot."""

    is_model: bool
    """A model costs money. It can do a step of the client's own, and work with no file."""
    step_title: str

    async def prepare(
        self, request: Request, memory: Memory
    ) -> tuple[Memory, WorkflowUpdate | None]:
        """Before a behavior. With a new plan instead, the current step is done."""

    async def actions(self, request: Request, memory: Memory) -> Sequence[Action]: ...

    def passed(self, memory: Memory) -> Memory: ...

    def mending(self, memory: Memory, seen: verdict.Seen) -> Memory | None:
        """None if the step is not to be tried again."""


class ForeignEngine:
    def __init__(self, author: Author) -> None:
        self._author = author

    async def plan(self, request: Request) -> PlanningReply:
        memory = self._recall(request)
        if memory.task == "none" and not _is_judged(request, memory):
            return _stop("The analysis is finished, and this step is no part of it.")
        if _forgets(request):
            return _stop("This client does not send back the variables that the server has set.")
        update = plans.update(request, memory, self._author.step_title)
        if request.behavior_feedback and not _is_judged(request, memory):
            if memory.task == "explain" and memory.has_failed:
                return _stop(memory.stopped)
            memory = self._judged(request, memory).replace(judged=_behavior(request))
        achieved = memory.achieved and request.behavior_feedback is not None
        may_prepare = not self._author.is_model or (not achieved and _is_last_before_work(request))
        if memory.task == "work" and may_prepare:
            try:
                memory, workflow = await self._author.prepare(request, memory)
                if workflow:
                    achieved, update = True, ContextUpdate(workflow_update=workflow)
            except Unanswerable as reason:
                memory = memory.stopping(str(reason), has_failed=memory.failure is not None)
        if memory.stopped and not achieved:
            update = plans.ending_here(request)
        update = update.replace(variables=memory.variables(request))
        return PlanningReply(target_achieved=achieved, context_update=update)

    async def generate(self, request: Request) -> AsyncGenerator[Line]:
        memory = self._recall(request)
        try:
            lines: Sequence[Line] = await self._actions(request, memory)
        except Unanswerable as reason:
            lines = [StreamError(status="failed", message=str(reason))]
        for line in lines:
            yield line

    async def _actions(self, request: Request, memory: Memory) -> Sequence[Action]:
        match memory.task:
            case "profile":
                actions: Sequence[Action] = code(profile.cell(request))
            case "work":
                actions = await self._author.actions(request, memory)
            case "explain":
                is_open = memory.stopped == _UNCONFIRMED
                title = "Not confirmed" if is_open else "The problem was not answered"
                heading = Heading(action="new_chapter", content=title)
                return [heading, Add(content=markdown.text(memory.stopped))]
            case _:
                return []
        return verdict.again(request, actions) if memory.is_repeated else actions

    def _recall(self, request: Request) -> Memory:
        memory = Memory.of(request)
        if memory.task != "begin":
            return memory
        try:
            asked.problem(request)
            if not asked.paths(request) and not self._author.is_model:
                raise Unanswerable("No data file is named. List it in user_submit_files.")
            has_files = bool(asked.paths(request))
        except Unanswerable as reason:
            return memory.stopping(str(reason), has_failed=False)
        has_room = not has_files or profile.room(request) >= profile.LEAST_ROOM
        follows = self._author.is_model and has_room and plans.is_the_clients_own(request)
        return memory.replace(task="profile" if has_files else "work", owns_plan=not follows)

    def _judged(self, request: Request, memory: Memory) -> Memory:
        seen = verdict.seen(request.observation.context)
        was_repeated, memory = memory.is_repeated, memory.replace(is_repeated=False, achieved=False)
        if memory.task == "profile" and seen and (text := profile.found_in(seen.text)):
            return memory.replace(task="work", profile=text, achieved=memory.owns_plan)
        if memory.task == "work" and verdict.has_passed(request):
            return self._author.passed(memory).replace(achieved=True)
        if seen and seen.error:
            mended = memory.task == "work" and self._author.mending(memory, seen)
            return mended or memory.stopping(f"{memory.stopped} A cell raised {seen.cause}".strip())
        if memory.task == "explain":
            is_anothers = verdict.is_live(request) and not Memory.of(request).stopped
            return memory if is_anothers else memory.replace(task="none", achieved=True)
        if not was_repeated:
            return memory.replace(is_repeated=True)
        return memory.stopping(_UNSEEN_PROFILE if memory.task == "profile" else _UNCONFIRMED)


def _behavior(request: Request) -> str:
    position = request.observation.location.current
    return f"{position.stage_id} {position.step_id} {position.behavior_id}"


def _forgets(request: Request) -> bool:
    """Such a client would be given its first behavior without end."""
    iteration = request.observation.location.current.behavior_iteration or 0
    return iteration > _BEHAVIORS_WITHOUT_MEMORY and Memory.of(request).task == "begin"


def _is_judged(request: Request, memory: Memory) -> bool:
    is_second = request.observation.state is State.BEHAVIOR_COMPLETED
    return is_second and memory.judged == _behavior(request)


def _is_last_before_work(request: Request) -> bool:
    """The live loop sends feedback twice, and what costs money waits for the second time."""
    state = request.observation.state
    is_first_feedback = state is State.ACTION_COMPLETED and verdict.is_live(request)
    return not is_first_feedback and state not in (State.IDLE, State.STAGE_RUNNING)


def _stop(message: str) -> PlanningReply:
    """It becomes an HTTP error: the one way for that client to leave a step not achieved."""
    return PlanningReply(target_achieved=False, stop=Stop(status="failed", message=message))
