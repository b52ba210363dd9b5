"""What holds for every engine."""

import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing

from nbpilot_protocols import actions
from nbpilot_protocols.actions import Done, Line, StreamError
from nbpilot_protocols.documents import Reflection
from nbpilot_protocols.feedback import Feedback
from nbpilot_protocols.planning import PlanningReply, Transition
from nbpilot_protocols.request import Capability, Request
from nbpilot_protocols.states import State
from nbpilot_protocols.xml_writer import write_reflection
from nbpilot_server.engines.engine import Engine
from nbpilot_server.engines.foreign.memory import STOPPED

log = logging.getLogger(__name__)

_ACTION_NEEDS = {
    actions.Report: Capability.REPORT,
    actions.ReplaceCell: Capability.EDITS,
    actions.PatchCell: Capability.EDITS,
    actions.MoveCell: Capability.EDITS,
    actions.DeleteCell: Capability.EDITS,
    actions.DeleteSteps: Capability.EDITS,
}
_REPLY_NEEDS = {
    "acceptance": Capability.ACCEPTANCE,
    "reflection": Capability.REFLECTION,
    "clarification": Capability.CLARIFICATION,
    "candidates": Capability.CLARIFICATION,
    "tool_calls": Capability.TOOLS,
    "tool_results": Capability.TOOLS,
}


class EngineStopped(Exception):
    """The engine cannot go on, and the client has no way to hear that but an HTTP error."""


async def plan(engine: Engine, request: Request) -> PlanningReply:
    reply = await _judged(engine, request)
    if reply.stop and not request.understands(Capability.CLARIFICATION):
        raise EngineStopped(reply.stop.message)
    unknown = [part for part, needed in _REPLY_NEEDS.items() if not request.understands(needed)]
    strict = reply.strict and request.understands(Capability.ACCEPTANCE)
    transition = reply.transition or _transition(reply, request.observation.state)
    return reply.replace(**dict.fromkeys(unknown), strict=strict, transition=transition)


async def reflect(engine: Engine, request: Request) -> str:
    if _feedback(request) is None:
        reasoning = "No behavior has finished, so there is nothing to judge."
        return write_reflection(Reflection.of(Feedback(), achieved=False, reasoning=reasoning))
    reply = await _judged(engine, request)
    if reply.stop:
        raise EngineStopped(reply.stop.message)
    return reply.reflection or _reflection(reply, _feedback(request) or Feedback())


async def generate(engine: Engine, request: Request) -> AsyncGenerator[Line]:
    """The engine's lines, always ending in `Done` or `StreamError`."""
    try:
        async with aclosing(engine.generate(request)) as lines:
            async for line in lines:
                if isinstance(line, Done) and not request.understands(Capability.LOOKS):
                    line = Done(usage=line.usage)
                needed = _ACTION_NEEDS.get(type(line))
                if needed is None or request.understands(needed):
                    yield line
                if isinstance(line, Done | StreamError):
                    return
    except Exception as error:
        log.exception("the engine failed while generating")
        yield StreamError(status="failed", message=engine_fault(error))
    else:
        yield Done()


def engine_fault(error: Exception) -> str:
    return f"The engine failed with {type(error).__name__}; the server's log has the details."


async def _judged(engine: Engine, request: Request) -> PlanningReply:
    progress = request.observation.location.progress
    is_sound = not request.observation.context.variables.get(STOPPED)
    # Between steps and stages `targetAchieved` speaks of the level above: no engine is asked.
    match request.observation.state:
        case State.STEP_COMPLETED:
            return PlanningReply(target_achieved=is_sound and not progress.steps.remaining)
        case State.STAGE_COMPLETED | State.WORKFLOW_COMPLETED:
            return PlanningReply(target_achieved=is_sound and not progress.stages.remaining)
    feedback = _feedback(request)
    reply = await engine.plan(request.replace(behavior_feedback=feedback))
    if feedback is None or reply.stop or reply.clarification or reply.tool_calls or reply.reply:
        return reply
    reply = reply.concluding(reply.achieved and feedback.passed)
    return reply.replace(reflection=_reflection(reply, feedback))


def _transition(reply: PlanningReply, state: State) -> Transition:
    is_held_up = reply.stop or reply.clarification or reply.tool_calls
    goes_on = state is State.STEP_RUNNING and not (reply.achieved or is_held_up)
    return Transition(continue_behaviors=goes_on, target_achieved=reply.achieved)


def _reflection(reply: PlanningReply, feedback: Feedback) -> str:
    """It is all of the reply of `/reflecting`, so it has the variables too."""
    variables = (reply.context_update and reply.context_update.variables) or {}
    reflection = Reflection.of(feedback, achieved=reply.achieved, reasoning=reply.explanation or "")
    texts = {name: value for name, value in variables.items() if isinstance(value, str)}
    return write_reflection(reflection.replace(variables=texts))


def _feedback(request: Request) -> Feedback | None:
    has_acted = request.observation.state in (State.ACTION_COMPLETED, State.BEHAVIOR_COMPLETED)
    return request.behavior_feedback or (Feedback() if has_acted else None)
