"""Our planning server with an engine that follows a fixed script: `fixed_server.py PORT`.

The problem names the script: "trivial STEPS CELLS" or "stateful".
"""

import asyncio
import gc
import sys
from collections.abc import AsyncGenerator

from nbpilot_protocols.actions import Add, Line, Report, code
from nbpilot_protocols.plan import Stage, Step, Workflow, WorkflowUpdate
from nbpilot_protocols.planning import ContextUpdate, PlanningReply
from nbpilot_protocols.request import Request
from nbpilot_server import hosting
from nbpilot_server.app import create_app
from nbpilot_server.engines.choice import Engines
from nbpilot_server.guard import Guard

STATEFUL_STEPS = 8


def trivial_cell(step: int, cell: int) -> str:
    return f"x = {step} * 1000 + {cell}\nx"


class Fixed(Engines):
    def choose(self, request: Request) -> tuple[str, "Fixed"]:
        return "fixed", self

    def describe(self) -> dict:
        return {}

    async def plan(self, request: Request) -> PlanningReply:
        if request.observation.location.current.stage_id:
            return PlanningReply(target_achieved=request.behavior_feedback is not None)
        kind, *sizes = request.run.problem.split()
        if kind == "trivial":
            criteria = [f"x >= {number} * 1000" for number in range(int(sizes[0]))]
        else:
            criteria = [f"len(seen) == {2 * number + 2}" for number in range(STATEFUL_STEPS)]
        steps = [Step(id=str(n), acceptance=[criterion]) for n, criterion in enumerate(criteria)]
        update = WorkflowUpdate(workflow=Workflow(stages=[Stage(id="all", steps=steps)]))
        return PlanningReply(
            target_achieved=False, context_update=ContextUpdate(workflow_update=update)
        )

    async def generate(self, request: Request) -> AsyncGenerator[Line]:
        kind, *sizes = request.run.problem.split()
        position = request.observation.location.current
        step = int(position.step_id)
        if kind == "trivial":
            for cell in range(int(sizes[1])):
                for action in code(trivial_cell(step, cell)):
                    yield action
            return
        for action in stateful(step, position.behavior_iteration):
            await asyncio.sleep(0.02)  # so that there is a stream to cut
            yield action


def stateful(step: int, iteration: int) -> list[Line]:
    """Cells whose results change if any is lost, run twice, or run in part."""
    if step % 4 == 2 and iteration == 1:
        return code("seen.append('spoiled')\nraise ValueError('half done')")
    setup = code("import random, time\nseen, draws = [], random.Random(0)") if step == 0 else []
    return [
        *setup,
        *code("seen.append(draws.randrange(1000))\ntime.sleep(0.03)\nprint(seen)"),
        Add(content="So far {{len(seen)}}, with a sum of {{sum(seen)}}.", template=True),
        *code(f"time.sleep(0.02)\nseen += [{step}]\nsum(seen)"),
        Report(answer="The sum is {{sum(seen)}}.", metrics=f"{{'part_{step}': sum(seen)}}"),
    ]


if __name__ == "__main__":
    gc.set_threshold(50_000)  # as `nbpilot serve` does
    hosting.serve(
        Guard(create_app(Fixed("builtin"))), hosting.listen("127.0.0.1", int(sys.argv[1]))
    )
