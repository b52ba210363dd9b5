"""The Claude engine at the seam. Whatever happens, the client hears what was spent."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from nbpilot_protocols.actions import Done, Line, StreamError
from nbpilot_protocols.planning import PlanningReply, Stop
from nbpilot_protocols.request import Request
from nbpilot_server.engines.claude.budget import Halt
from nbpilot_server.engines.claude.config import ClaudeConfig
from nbpilot_server.engines.claude.conversing import Conversant, patch_actions
from nbpilot_server.engines.claude.model import Model
from nbpilot_server.engines.claude.planning import Planner
from nbpilot_server.engines.claude.turn import Turn
from nbpilot_server.engines.claude.writing import Writer
from nbpilot_server.metrics import Metrics


class ClaudeEngine:
    def __init__(self, config: ClaudeConfig, metrics: Metrics) -> None:
        self._model = Model(config, metrics)

    async def close(self) -> None:
        await self._model.close()

    async def plan(self, request: Request) -> PlanningReply:
        turn = Turn(request, self._model)
        try:
            reply = await (Conversant(turn) if turn.run.conversation else Planner(turn)).reply()
        except Halt as halt:
            stop = Stop(status=halt.status, message=str(halt))
            reply = PlanningReply(target_achieved=False, stop=stop)
        return reply.replace(
            usage=turn.budget.usage if turn.budget.usage.model_calls else None,
            user_message=" ".join(dict.fromkeys(turn.budget.notes)) or reply.user_message,
        )

    async def generate(self, request: Request) -> AsyncGenerator[Line]:
        turn = Turn(request, self._model)
        if turn.memory.patches:
            for action in patch_actions(turn.memory):
                yield action
            return
        try:
            async with aclosing(Writer(turn).lines()) as lines:
                async for line in lines:
                    yield line
        except Halt as halt:
            yield StreamError(status=halt.status, message=str(halt), usage=turn.budget.usage)
        else:
            yield Done(usage=turn.budget.usage)
