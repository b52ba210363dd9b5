"""A follow-up. The model chooses, by its tool calls, to reply, to look, to edit or to ask."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import LAST_CELL, Action
from nbpilot_protocols.conversation import Reply, Source, ToolResult
from nbpilot_protocols.planning import ContextFilter, PlanningReply
from nbpilot_server.engines.claude import talk_tools as talk
from nbpilot_server.engines.claude import tools
from nbpilot_server.engines.claude.analyses import Analyses
from nbpilot_server.engines.claude.analysis_tool import RunAnalysis
from nbpilot_server.engines.claude.dialogue import Dialogue
from nbpilot_server.engines.claude.memory import Memory
from nbpilot_server.engines.claude.prompt import instructions
from nbpilot_server.engines.claude.registry import Input
from nbpilot_server.engines.claude.turn import Turn

_EDITS = (talk.EDIT_NOTEBOOK.name, talk.REGENERATE_STEP.name)
_MAY_BE_RETRIED = (*_EDITS, talk.REPLY.name, tools.RUN_CODE.name, "run_analysis")


class Conversant:
    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._edit_results = list(_edit_result(turn))
        turn.take_results(self._edit_results)
        self._evidence = turn.evidence
        offered = [talk.REPLY, talk.READ_NOTEBOOK, *turn.looks, talk.EDIT_NOTEBOOK]
        offered += [talk.REGENERATE_STEP, *turn.analyses(in_full=False), tools.ASK_USER]
        offered += turn.lookups
        self._dialogue: Dialogue = turn.dialogue(
            "follow_up", instructions("follow_up"), offered, self._objection
        )

    async def reply(self) -> PlanningReply:
        decisions = await self._dialogue.decide()
        results = [*self._edit_results, *self._dialogue.results]
        reply = self._edit(decisions) or self._dialogue.looks()
        if not reply and (calls := [each for each in decisions if isinstance(each, RunAnalysis)]):
            reply = Analyses(self._turn).begin(calls, Memory())
            # If one fails, the turn ends there, so whoever reads these may believe them.
            done = ToolResult(name="run_analysis", status="ok", text="Its chapters are added.")
            results += [done.replace(arguments={"spec": given.spec}) for given in calls]
        reply = reply or self._answer(decisions[0])
        memory = reply.engine_state or Memory().wire()
        return reply.replace(tool_results=results or None, engine_state=memory)

    def _edit(self, decisions: list[Input]) -> PlanningReply | None:
        edits = [given for given in decisions if isinstance(given, talk.EditNotebook)]
        rewrite = next(
            (given for given in decisions if isinstance(given, talk.RegenerateStep)), None
        )
        reply = PlanningReply(target_achieved=False).concluding(False)
        if edits:
            patches = [self._marked(patch) for edit in edits for patch in edit.patches]
            added = [criterion for edit in edits for criterion in edit.acceptance]
            memory = Memory(patches=[patch.model_dump(exclude_defaults=True) for patch in patches])
            return reply.replace(engine_state=memory.wire(), acceptance=self._acceptance(added))
        if rewrite:
            rules = ContextFilter(include_notebook=True, include_step=rewrite.step_id)
            memory = Memory(rewriting=rewrite.step_id, instruction=rewrite.instruction)
            acceptance = self._acceptance([])
            return reply.replace(
                engine_state=memory.wire(), context_filter=rules, acceptance=acceptance
            )
        return None

    def _acceptance(self, added: list[str]) -> list[str] | None:
        """An earlier edit's criteria stay, unless it was taken back or new ones replace them."""
        feedback = self._turn.request.behavior_feedback
        return added if added or (feedback and feedback.error) else None

    def _marked(self, patch: talk.Patch) -> talk.Patch:
        if not self._is_prose(patch):
            return patch
        return patch.model_copy(update={"new": self._evidence.marked(patch.new)})

    def _answer(self, given: Input) -> PlanningReply:
        if isinstance(given, tools.AskUser):
            options = "".join(f"\n- {markdown.text(option)}" for option in given.options)
            reply = Reply(text=f"{markdown.text(given.question)}\n{options}".strip())
            return PlanningReply(target_achieved=True, reply=reply)
        assert isinstance(given, talk.SendReply)
        results = [*self._turn.run.tool_results, *self._dialogue.results]
        failures = [
            f"*{markdown.text(result.name)} failed: {markdown.text(result.text)}*"
            for result in results
            if result.status == "error" and result.name not in _MAY_BE_RETRIED
        ]
        feedback = self._turn.request.behavior_feedback
        if feedback and feedback.error:
            failures.append("*The last edit failed, and was taken back.*")
        text = "\n\n".join([self._evidence.marked(given.text), *dict.fromkeys(failures)])
        sources = list(self._sources(given.sources, results))
        return PlanningReply(target_achieved=True, reply=Reply(text=text, sources=sources))

    def _sources(self, cited: list[str], results: list[ToolResult]) -> Iterator[Source]:
        """Only what the model was really shown can be cited."""
        retrieved = [*self._turn.guidance, *(page for result in results for page in result.pages)]
        pages = {page.id: page for page in retrieved}
        seen = "\n".join(block.get("text", "") for block in self._dialogue.prompt.content)
        cells = {cell.id: cell for cell in self._turn.request.observation.context.notebook.cells}
        for id in dict.fromkeys(cited):
            if id in pages:
                yield Source(kind="page", id=id, title=pages[id].title, url=pages[id].url)
            elif id in cells and f"[{cells[id].type} {id}" in seen:
                yield Source(kind="cell", id=id, title=f"Cell in {cells[id].step}")

    def _objection(self, given: Input) -> str | None:
        cells = self._turn.request.observation.context.notebook.cells
        feedback = self._turn.request.behavior_feedback
        self._evidence.add_text(*(r.text for r in self._dialogue.results if r.status == "ok"))
        match given:
            case talk.RegenerateStep() if all(cell.step != given.step_id for cell in cells):
                return f"No cell belongs to a step {given.step_id!r}."
            case RunAnalysis() if feedback and not feedback.passed:
                return "Your edit has to hold first."
            case RunAnalysis():
                return Analyses(self._turn).objection(given)
            case talk.SendReply():
                return self._evidence.objection([given.text])
            case talk.EditNotebook():
                prose = [patch.new for patch in given.patches if self._is_prose(patch)]
                self._evidence.add_code(p.new for p in given.patches if not self._is_prose(p))
                return self._evidence.objection(prose)
        return None

    def _is_prose(self, patch: talk.Patch) -> bool:
        cells = self._turn.request.observation.context.notebook.cells
        in_prose = any(cell.id == patch.cell_id and cell.type == "markdown" for cell in cells)
        return patch.op == "insert_markdown" or (patch.op == "replace_text" and in_prose)


def patch_actions(memory: Memory) -> list[Action]:
    """Cells inserted after the same one keep their order."""
    patches = [talk.Patch.model_validate(patch) for patch in memory.patches]
    actions: list[Action] = []
    for index, patch in enumerate(patches):
        earlier = patches[index - 1] if index else None
        inserts = earlier and earlier.op.startswith("insert") and patch.op.startswith("insert")
        follows = inserts and earlier and patch.after and patch.after == earlier.after
        actions.append(
            (patch.model_copy(update={"after": LAST_CELL}) if follows else patch).action()
        )
    return actions


def _edit_result(turn: Turn) -> Iterator[ToolResult]:
    """How the edit that was waiting in memory went."""
    feedback, memory = turn.request.behavior_feedback, turn.memory
    if feedback is None or not (memory.patches or memory.rewriting):
        return
    cause = f"{feedback.error.name}: {feedback.error.message}" if feedback.error else ""
    yield ToolResult(
        name=_EDITS[bool(memory.rewriting)],
        arguments={"step_id": memory.rewriting}
        if memory.rewriting
        else {"patches": memory.patches},
        status="ok" if feedback.passed else "error",
        text=cause or ("Done." if feedback.passed else "It ran, but its acceptance failed."),
    )
