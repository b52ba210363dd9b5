"""The Claude engine at the seam. Whatever happens, the client hears what was spent."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from nbpilot_protocols.actions import Action, Done, Line, StreamError
from nbpilot_protocols.planning import PlanningReply, Stop
from nbpilot_protocols.request import Request
from nbpilot_server.engines.claude.analyses import Analyses
from nbpilot_server.engines.claude.budget import Halt
from nbpilot_server.engines.claude.closing import answer_actions, doubts
from nbpilot_server.engines.claude.config import ClaudeConfig
from nbpilot_server.engines.claude.conversing import Conversant, patch_actions
from nbpilot_server.engines.claude.model import Model
from nbpilot_server.engines.claude.planning import Planner
from nbpilot_server.engines.claude.tools import GiveAnswer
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
        if (analyses := Analyses(turn)).own_this_step:
            return await analyses.plan()
        try:
            reply = await (Conversant(turn) if turn.run.conversation else Planner(turn)).reply()
        except Halt as halt:
            stop = Stop(status=halt.status, message=str(halt))
            reply = PlanningReply(target_achieved=False, stop=stop)
        said = dict.fromkeys(filter(None, [*turn.budget.notes, reply.user_message]))
        return reply.replace(
            strict=True,
            usage=turn.budget.usage if turn.budget.usage.model_calls else None,
            user_message=" ".join(said) or None,
        )

    async def generate(self, request: Request) -> AsyncGenerator[Line]:
        turn = Turn(request, self._model)
        if actions := _decided(turn):
            for action in actions:
                yield action
            return
        analyses = Analyses(turn)
        try:
            async with aclosing(
                (analyses if analyses.own_this_step else Writer(turn)).lines()
            ) as lines:
                async for line in lines:
                    yield line.replace(usage=turn.budget.usage) if isinstance(line, Done) else line
        except Halt as halt:
            yield StreamError(status=halt.status, message=str(halt), usage=turn.budget.usage)


def _decided(turn: Turn) -> list[Action]:
    """What the planning request before this one has written already."""
    if turn.memory.answer is None:
        return patch_actions(turn.memory)
    answer = GiveAnswer.model_validate(turn.memory.answer)
    return [*answer_actions(answer, turn), *doubts([answer.answer, answer.details], turn)]
