"""One request to the Claude engine: what it knows, and what it may spend."""

import re
from collections.abc import Callable
from functools import cached_property

from nbpilot_protocols.conversation import Page, ToolResult
from nbpilot_protocols.feedback import Feedback
from nbpilot_protocols.request import Capability, Request
from nbpilot_protocols.result import Task
from nbpilot_server.engines.claude import analysis_tool, talk_tools, tools
from nbpilot_server.engines.claude.briefing import prompt_for
from nbpilot_server.engines.claude.budget import Budget
from nbpilot_server.engines.claude.dialogue import Dialogue
from nbpilot_server.engines.claude.grounding import Evidence
from nbpilot_server.engines.claude.memory import Memory
from nbpilot_server.engines.claude.model import Model
from nbpilot_server.engines.claude.prompt import clipped, instructions
from nbpilot_server.engines.claude.registry import Input, Tool, Toolset
from nbpilot_server.knowledge import Library

LOAD_CELL = "load"
CONCLUSION = "conclusion-"  # starts the id of the step that follows built-in analyses
NOTE_TOKENS = 80
ROOM_FOR_ALL_SPECS = 16_000  # tokens of a prompt

_HOLDOUT = re.compile(r"(?m)^[^#\n]*\bholdout\b")
_ANALYSES_NEED = set(Capability) - {Capability.REFLECTION}


class Turn:
    def __init__(self, request: Request, model: Model) -> None:
        run = request.run
        assert run
        self.memory = Memory.of(run)
        # The first step is written before the task has been reported.
        planned = self.memory.task
        task = planned if _is_model(planned) else run.findings.task or planned
        findings = run.findings.replace(task=task)
        self.run = run.replace(findings=findings)
        self.request = request.replace(run=self.run, behavior_feedback=_own_feedback(request))
        self._model = model
        self.budget = Budget(model.config, self.run)

    def take_results(self, results: list[ToolResult]) -> None:
        self.run = self.run.replace(tool_results=self.run.tool_results + results)
        self.request = self.request.replace(run=self.run)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.request, self.run)

    def remembering(self, decisions: list[Input]) -> Memory:
        """With what the model noted. If it looked and noted nothing, with what it saw."""
        said = [note for each in decisions if isinstance(each, tools.Noting) for note in each.notes]
        looks = {tool.name for tool in self.looks}
        seen = [each for each in self.run.tool_results if each.name in looks]
        if seen and not said:
            said = [each.explanation for each in decisions if isinstance(each, tools.Decide)]
        notes = [self.evidence.marked(clipped(note, NOTE_TOKENS)) for note in said] or [
            f"{clipped(str(next(iter(each.arguments.values()), '')), 30)} gave: "
            + clipped(each.text, NOTE_TOKENS)
            for each in seen[-3:]
            if each.status == "ok" and not each.image
        ]
        return self.memory.noting(notes).replace(has_seen_plot=self.evidence.has_seen_plot)

    @cached_property
    def guidance(self) -> list[Page]:
        """The pages that fit the work at hand. They are always in the prompt."""
        run = self.run
        if run.conversation:
            subject = run.conversation.message
        elif self.is_concluding:
            subject = run.problem
        else:
            subject = f"{run.step.label}. {run.step.description or ''}" if run.step else run.problem
        return Library(run.pages).fitting(subject)

    @property
    def lookups(self) -> list[Tool]:
        ours = [talk_tools.SEARCH_KNOWLEDGE_BASE, talk_tools.LOOKUP_CONCEPT_CARD]
        return ours + [talk_tools.SEARCH_WIKIPEDIA] * self.run.options.wikipedia

    @property
    def is_last_step(self) -> bool:
        progress = self.request.observation.location.progress
        return not (progress.steps.remaining or progress.stages.remaining)

    @property
    def shares_values(self) -> bool:
        return self.run.options.share != "schema"

    @property
    def is_concluding(self) -> bool:
        return (self.request.observation.location.current.step_id or "").startswith(CONCLUSION)

    @property
    def has_answered(self) -> bool:
        """An analysis's own answer is not the model's."""
        is_ours = self.memory.has_answered or self.memory.answer or not self.memory.last_section
        return bool(self.run.findings.answer and is_ours)

    @property
    def is_modelling(self) -> bool:
        return _is_model(self.run.findings.task) or bool(self.run.options.target or self.run.goals)

    @property
    def drafts(self) -> list[Tool]:
        return [tools.GET_DRAFT] * bool(self.is_modelling and self.run.files and self.shares_values)

    @property
    def looks(self) -> list[Tool]:
        offered = (tools.INSPECT_VARIABLE, tools.VIEW_PLOT) if self.shares_values else ()
        scratch = self.if_understood(Capability.LOOKS, tools.RUN_CODE)
        return scratch + self.if_understood(Capability.TOOLS, *offered)

    def analyses(self, *, in_full: bool) -> list[Tool]:
        """They decide from the data's values, and so are not for `--share schema`."""
        can_run = self.run.files and all(map(self.request.understands, _ANALYSES_NEED))
        has_room = self._model.config.prompt_tokens >= ROOM_FOR_ALL_SPECS
        return [analysis_tool.tool(in_full and has_room)] if can_run and self.shares_values else []

    def if_understood(self, capability: Capability, *offered: Tool) -> list[Tool]:
        return list(offered) if self.request.understands(capability) else []

    def dialogue(
        self,
        purpose: str,
        task: str,
        offered: list[Tool],
        objection: Callable[[Input], str | None],
    ) -> Dialogue:
        toolset = Toolset(*offered, earlier=self.run.tool_results)
        if self.is_modelling and purpose in ("write", "rewrite", "review", "follow_up"):
            task = f"{instructions('models')}\n\n{task}"
        if not self.request.understands(Capability.TEMPLATES):
            task += "\n\n" + instructions("no_placeholders")
        if self.run.conversation:
            task += f"\n\nThe user's message: {self.run.conversation.message}"
        prompt = prompt_for(
            self.request,
            toolset,
            task,
            self.guidance,
            self._model.config.prompt_tokens,
            whole_run=purpose in ("answer", "follow_up"),
        )

        def fault(given: Input) -> str | None:
            return self._peeks(given) or objection(given)

        return Dialogue(self._model, self.budget, self.request, purpose, prompt, toolset, fault)

    def _peeks(self, given: Input) -> str | None:
        """A look leaves no trace, so the holdout check could not see one that guided a choice."""
        is_set_aside = "holdout" in self.request.observation.context.variables
        if isinstance(given, tools.RunCode | tools.InspectVariable) and is_set_aside:
            text = given.code if isinstance(given, tools.RunCode) else given.name
            if self.is_modelling and not self.run.findings.metrics and _HOLDOUT.search(text):
                return "The holdout may not be looked at before it is scored. Use the other rows."
        return None


def _is_model(task: Task | None) -> bool:
    return task is not None and task.kind in ("regression", "classification")


def _own_feedback(request: Request) -> Feedback | None:
    """The cell that loads the data is ours, and does not count as the step's code."""
    feedback, position = request.behavior_feedback, request.observation.location.current
    cells = request.observation.context.notebook.cells
    has_load = any(cell.id == LOAD_CELL and cell.step == position.step_id for cell in cells)
    if feedback and feedback.cells_run and has_load:
        return feedback.replace(cells_run=feedback.cells_run - 1)
    return feedback
