"""Built-in analyses inside Claude's run.

Their steps are the built-in engine's to plan and write, so they come out as they would with no
model. Its memory rides inside ours. After them comes one step in which Claude sees the results.
An analysis that cannot finish is taken back, and Claude is told why in that step.
"""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from functools import cached_property

from nbpilot_protocols.actions import Done, Line, StreamError
from nbpilot_protocols.plan import Stage, Step, StepsUpdate, Workflow, WorkflowUpdate
from nbpilot_protocols.planning import ContextUpdate, PlanningReply, Stop
from nbpilot_protocols.request import Request
from nbpilot_protocols.specs import MOST_SPECS, Spec
from nbpilot_server.engines.builtin import BuiltinEngine
from nbpilot_server.engines.builtin.memory import Memory as Theirs
from nbpilot_server.engines.builtin.notebook import Notebook, extended, has_other_code, in_words
from nbpilot_server.engines.claude.analysis_tool import RunAnalysis, resolved
from nbpilot_server.engines.claude.memory import Failed, Memory
from nbpilot_server.engines.claude.turn import CONCLUSION, Turn
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table


@dataclass
class Analyses:
    turn: Turn

    @property
    def own_this_step(self) -> bool:
        if self.turn.memory.back_to:
            return True
        return bool(self.turn.memory.analyses) and self._step_id in self.ids

    @cached_property
    def ids(self) -> set[str]:
        """Of their stages and steps."""
        notebook = self._notebook(self._theirs)
        placed = [step for each in self._theirs.sections for step in notebook.steps(each)]
        return {id for step in placed for id in (step.id, step.chapter_id)}

    def objection(self, given: RunAnalysis) -> str | None:
        memory = self.turn.memory
        try:
            spec = resolved(given, self.turn.run)
            list(self._notebook(self._with([spec])).stages())  # planning it may refuse it too
        except Unanswerable as reason:
            return str(reason)
        if spec in [each.spec for each in self._theirs.sections] + [f.spec for f in memory.failed]:
            return "That has been run already."
        return "No more analyses fit this notebook." if memory.last_section >= MOST_SPECS else None

    def begin(self, calls: list[RunAnalysis], memory: Memory) -> PlanningReply:
        """The reply that plans them. Any step that is current is left."""
        turn, specs = self.turn, [resolved(given, self.turn.run) for given in calls]
        theirs = self._with([spec for at, spec in enumerate(specs) if spec not in specs[:at]])
        stages = [*self._notebook(theirs).stages(), self._conclusion(theirs.sections[-1].number)]
        update = _replanned(stages)
        if turn.run.conversation:
            steps = [step for stage in stages for step in stage.steps]
            stage_id = turn.request.observation.location.current.stage_id or ""
            update = ContextUpdate(stage_steps_update=StepsUpdate(stage_id=stage_id, steps=steps))
        memory = memory.replace(
            analyses=theirs.model_dump(mode="json"), last_section=theirs.sections[-1].number
        )
        return PlanningReply(
            target_achieved=turn.run.step is not None,
            context_update=update,
            explanation=" ".join(dict.fromkeys(given.explanation for given in calls)).strip(),
            user_message=f"Built in, with no model: {'; '.join(map(in_words, specs))}.",
            engine_state=memory.wire(),
        )

    async def plan(self) -> PlanningReply:
        memory = self.turn.memory
        if memory.back_to:
            return self._go_back(memory)
        reply = await BuiltinEngine().plan(self._request)
        if reply.stop and reply.stop.status == "failed" and not self.turn.run.conversation:
            return self._go_back(self._after_failure(reply.stop.message))
        if reply.context_update and (update := reply.context_update.workflow_update):
            ours = self._conclusion(memory.last_section)  # the user has steered them
            reply = reply.replace(context_update=_replanned([*update.workflow.stages, ours]))
        if reply.engine_state is None:
            return reply
        return reply.replace(engine_state=memory.replace(analyses=reply.engine_state).wire())

    async def lines(self) -> AsyncGenerator[Line]:
        if self.turn.memory.back_to:
            return
        async for line in BuiltinEngine().generate(self._request):
            if isinstance(line, StreamError) and not self.turn.run.conversation:
                yield Done(engine_state=self._after_failure(line.message).wire())
            else:
                yield line

    def _with(self, specs: list[Spec]) -> Theirs:
        """No number is used twice, not even that of a section that was taken back."""
        turn = self.turn
        theirs = Theirs() if turn.run.conversation else self._theirs
        new = extended(theirs.sections, specs, turn.run)[len(theirs.sections) :]
        gap = max(turn.memory.last_section + 1 - new[0].number, 0)
        new = [section.replace(number=section.number + gap) for section in new]
        is_loaded = not has_other_code(turn.request) if turn.run.conversation else theirs.sections
        return theirs.model_copy(
            update={
                "asked": theirs.asked + new,
                "sections": theirs.sections + new,
                "loading": theirs.loading + [new[0].number] * (not is_loaded),
            }
        )

    def _after_failure(self, reason: str) -> Memory:
        """Without the current section and those after it."""
        memory, theirs = self.turn.memory, self._theirs
        placed, earlier = self._notebook(theirs).find(self._step_id)
        kept = theirs.sections.index(placed.section)
        rest = {"asked": theirs.asked[:kept], "sections": theirs.sections[:kept]}
        return memory.replace(
            analyses=theirs.model_copy(update=rest).model_dump(mode="json") if kept else None,
            failed=[*memory.failed, Failed(spec=placed.section.spec, reason=reason)],
            back_to=next(iter(earlier), placed).id,
        )

    def _go_back(self, memory: Memory) -> PlanningReply:
        if self._step_id == memory.back_to and not self.turn.request.behavior_feedback:
            return PlanningReply(
                target_achieved=True,
                acceptance=[],
                context_update=_replanned([self._conclusion(memory.last_section)]),
                engine_state=memory.replace(back_to="").wire(),
            )
        message = f"The built-in analysis is taken back. {memory.failed[-1].reason}"
        stop = Stop(status="paused", message=message, go_back=memory.back_to)
        return PlanningReply(target_achieved=False, stop=stop, engine_state=memory.wire())

    def _conclusion(self, number: int) -> Stage:
        step = Step(id=f"{CONCLUSION}{number}", title="Read the results")
        return Stage(id=step.id, title="Conclusion", steps=[step])

    def _notebook(self, theirs: Theirs) -> Notebook:
        return Notebook(self.turn.run, Table.of(self.turn.run), theirs)

    @cached_property
    def _theirs(self) -> Theirs:
        return Theirs.model_validate(self.turn.memory.analyses or {})

    @property
    def _request(self) -> Request:
        run = self.turn.run.replace(engine_state=self.turn.memory.analyses)
        return self.turn.request.replace(run=run)

    @property
    def _step_id(self) -> str | None:
        return self.turn.request.observation.location.current.step_id


def _replanned(stages: list[Stage]) -> ContextUpdate:
    return ContextUpdate(workflow_update=WorkflowUpdate(workflow=Workflow(stages=stages)))
