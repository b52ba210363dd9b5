"""One request to the Claude engine: what it knows, and what it may spend."""

from collections.abc import Callable

from nbpilot_protocols.goals import read_goals
from nbpilot_protocols.request import Capability, Request, Run
from nbpilot_server.engines.claude import tools
from nbpilot_server.engines.claude.briefing import prompt_for
from nbpilot_server.engines.claude.budget import Budget
from nbpilot_server.engines.claude.dialogue import Dialogue
from nbpilot_server.engines.claude.memory import Memory
from nbpilot_server.engines.claude.model import Model
from nbpilot_server.engines.claude.prompt import instructions
from nbpilot_server.engines.claude.registry import Input, Tool, Toolset


class Turn:
    def __init__(self, request: Request, model: Model) -> None:
        run = request.run or _run_of_base_client(request)
        self.memory = Memory.of(run)
        # The first step is written before the task has been reported.
        findings = run.findings.replace(task=run.findings.task or self.memory.task)
        self.run = run.replace(findings=findings)
        self.request, self._model = request.replace(run=self.run), model
        self.budget = Budget(model.config, self.run)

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
        tokens, whole_run = self._model.config.prompt_tokens, purpose == "answer"
        prompt = prompt_for(self.request, self.run, toolset, task, tokens, whole_run=whole_run)
        return Dialogue(self._model, self.budget, self.request, purpose, prompt, toolset, objection)


def _run_of_base_client(request: Request) -> Run:
    """Such a client keeps the problem among its variables, and sends only the ids of its plan."""
    location, variables = request.observation.location, request.observation.context.variables
    stated = (variables.get(name) for name in ("user_problem", "user_goal", "problem_description"))
    problem = str(next(filter(None, stated), location.goals.innermost))
    step = location.progress.steps.current
    if step:
        step = step.replace(description=step.description or location.goals.innermost, acceptance=[])
    return Run(problem=problem, goals=read_goals(problem), step=step)
