"""One request to the Claude engine: what it knows, and what it may spend."""

from collections.abc import Callable
from functools import cached_property

from nbpilot_protocols.conversation import Page, ToolResult
from nbpilot_protocols.feedback import Feedback
from nbpilot_protocols.goals import read_goals
from nbpilot_protocols.request import Capability, Request, Run
from nbpilot_server.engines.claude import talk_tools, tools
from nbpilot_server.engines.claude.briefing import prompt_for
from nbpilot_server.engines.claude.budget import Budget
from nbpilot_server.engines.claude.dialogue import Dialogue
from nbpilot_server.engines.claude.memory import Memory
from nbpilot_server.engines.claude.model import Model
from nbpilot_server.engines.claude.prompt import instructions
from nbpilot_server.engines.claude.registry import Input, Tool, Toolset
from nbpilot_server.knowledge import Library

LOAD_CELL = "load"


class Turn:
    def __init__(self, request: Request, model: Model) -> None:
        run = request.run or _run_of_base_client(request)
        self.memory = Memory.of(run)
        # The first step is written before the task has been reported.
        findings = run.findings.replace(task=run.findings.task or self.memory.task)
        self.run = run.replace(findings=findings)
        self.request = request.replace(run=self.run, behavior_feedback=_own_feedback(request))
        self._model = model
        self.budget = Budget(model.config, self.run)

    def take_results(self, results: list[ToolResult]) -> None:
        self.run = self.run.replace(tool_results=self.run.tool_results + results)
        self.request = self.request.replace(run=self.run)

    @cached_property
    def guidance(self) -> list[Page]:
        """The pages that fit the work at hand. They are always in the prompt."""
        run = self.run
        if run.conversation:
            subject = run.conversation.message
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
    def has_drafts(self) -> bool:
        return bool(self.run.files) and self.shares_values

    @property
    def looks(self) -> list[Tool]:
        offered = (tools.INSPECT_VARIABLE, tools.VIEW_PLOT) if self.shares_values else ()
        return self.if_understood(Capability.TOOLS, *offered)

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
        return Dialogue(self._model, self.budget, self.request, purpose, prompt, toolset, objection)


def _own_feedback(request: Request) -> Feedback | None:
    """The cell that loads the data is ours, and does not count as the step's code."""
    feedback, position = request.behavior_feedback, request.observation.location.current
    cells = request.observation.context.notebook.cells
    has_load = any(cell.id == LOAD_CELL and cell.step == position.step_id for cell in cells)
    if feedback and feedback.cells_run and has_load:
        return feedback.replace(cells_run=feedback.cells_run - 1)
    return feedback


def _run_of_base_client(request: Request) -> Run:
    """Such a client keeps the problem among its variables, and sends only the ids of its plan."""
    location, variables = request.observation.location, request.observation.context.variables
    stated = (variables.get(name) for name in ("user_problem", "user_goal", "problem_description"))
    problem = str(next(filter(None, stated), location.goals.innermost))
    step = location.progress.steps.current
    if step:
        step = step.replace(description=step.description or location.goals.innermost, acceptance=[])
    return Run(problem=problem, goals=read_goals(problem), step=step)
