"""Plans, and judges each behavior. The model is asked only when the kernel leaves a question."""

import re
from dataclasses import dataclass
from typing import Any

from nbpilot_protocols.criteria import expression_of
from nbpilot_protocols.feedback import Feedback
from nbpilot_protocols.goals import metrics_named
from nbpilot_protocols.plan import Stage, StepsUpdate, Workflow, WorkflowUpdate
from nbpilot_protocols.planning import (
    ContextFilter,
    ContextUpdate,
    EffectsConfig,
    PlanningReply,
    ProgressUpdate,
)
from nbpilot_protocols.request import Capability
from nbpilot_protocols.result import Clarification, Task
from nbpilot_protocols.states import State
from nbpilot_server.engines.claude import plans, tools
from nbpilot_server.engines.claude.analyses import Analyses
from nbpilot_server.engines.claude.analysis_tool import RunAnalysis
from nbpilot_server.engines.claude.budget import Halt
from nbpilot_server.engines.claude.prompt import instructions
from nbpilot_server.engines.claude.registry import Input
from nbpilot_server.engines.claude.turn import Turn

MAX_WHOLE_ROWS = 60


@dataclass
class Planner:
    turn: Turn

    async def reply(self) -> PlanningReply:
        request = self.turn.request
        location, state = request.observation.location, request.observation.state
        if state is State.IDLE:
            return await self._plan()
        if state is State.STAGE_RUNNING:
            steps = location.progress.steps
            has_steps = steps.current or steps.remaining
            return PlanningReply(target_achieved=False) if has_steps else await self._plan()
        if request.behavior_feedback:
            return await self._judge(request.behavior_feedback)
        return await self._plan() if self.turn.is_concluding else self._start_step()

    async def _plan(self) -> PlanningReply:
        """At the start, and again after built-in analyses, when the model may also answer."""
        turn, location = self.turn, self.turn.request.observation.location
        stage = None if turn.is_concluding else location.progress.stages.current
        if turn.is_concluding:
            purpose, offered = "conclude", [tools.GIVE_ANSWER, tools.SET_PLAN]
            offered += turn.analyses(in_full=False)
            task = [instructions("conclude"), instructions("plan")]
        else:
            analyses = [] if stage else turn.analyses(in_full=True)
            purpose, offered = "plan", [tools.SET_PLAN, *analyses]
            task = ["# Now\nDecide how the notebook is to answer the problem."]
            task += [instructions("analyses")] * len(analyses) + [instructions("plan")]
        if stage:
            goal = stage.description or location.goals.stage or stage.label
            task.append(f"Plan only this stage: {goal}")
        offered += turn.if_understood(Capability.CLARIFICATION, tools.ASK_USER) + turn.looks
        dialogue = turn.dialogue(purpose, "\n\n".join(task), offered, self._objection)
        decisions = await dialogue.decide()
        reply = dialogue.looks() or self._planned(decisions, stage)
        return reply.replace(tool_results=dialogue.results or None)

    def _planned(self, decisions: list[Input], stage: Stage | None) -> PlanningReply:
        turn, [decision, *_] = self.turn, decisions
        memory, analyses = turn.remembering(decisions), Analyses(turn)
        if calls := [given for given in decisions if isinstance(given, RunAnalysis)]:
            return analyses.begin(calls, memory)  # the rest is planned when they have run
        if isinstance(decision, tools.GiveAnswer):
            memory = memory.replace(answering=True, answer=decision.model_dump())
            return PlanningReply(target_achieved=False, engine_state=memory.wire())
        if not isinstance(decision, tools.SetPlan):
            return _question(decision)
        past = turn.run.plan if turn.is_concluding else []
        taken = {each.id for one in past for each in (one, *one.steps)} | analyses.ids
        stages = plans.stages(decision.stages, taken)
        if stage:
            steps = [step for planned in stages for step in planned.steps]
            update = ContextUpdate(stage_steps_update=StepsUpdate(stage_id=stage.id, steps=steps))
        else:
            workflow = Workflow(name=decision.title, stages=stages)
            update = ContextUpdate(workflow_update=WorkflowUpdate(workflow=workflow))
        memory = memory.replace(
            title=decision.title,
            reading=decision.explanation,
            task=_task(decision),
            first_step=stages[0].steps[0].id if turn.is_concluding else "",
        )
        return PlanningReply(
            target_achieved=turn.is_concluding,
            context_update=update,
            explanation=decision.explanation,
            engine_state=memory.wire(),
        )

    def _start_step(self) -> PlanningReply:
        step = self.turn.run.step
        extra = (step.model_extra or {}) if step else {}
        candidates = plans.candidates(step, self.turn.run.choices) if step else []
        picked = [c for c in candidates if c.selected and not c.recommended]
        focus = f"The user chose this way instead: {picked[0].rationale}" if picked else ""
        reply = self._continue(focus, extra.get("why"))
        return reply.replace(transition=None, candidates=candidates or None)

    async def _judge(self, feedback: Feedback) -> PlanningReply:
        turn, step = self.turn, self.turn.run.step
        iteration = turn.request.observation.location.current.behavior_iteration or 1
        wants_review = bool(step and (step.model_extra or {}).get("review"))
        if feedback.passed and (feedback.cells_run != 0 or turn.is_concluding):
            if turn.is_last_step and turn.request.understands(Capability.REPORT):
                return self._conclude()
            if step and step.acceptance and not wants_review:
                return PlanningReply(target_achieved=True)
        elif iteration == 1 or _is_easily_mended(feedback) or turn.is_concluding:
            return self._continue("Mend what failed.", _trouble(feedback), turn.memory.answering)
        return await self._review(feedback)

    def _conclude(self) -> PlanningReply:
        if self.turn.has_answered:
            return PlanningReply(target_achieved=True)
        return self._continue("", "The results are in, so the answer can be written.", True)

    async def _review(self, feedback: Feedback) -> PlanningReply:
        turn = self.turn
        offered = [tools.DECIDE, *turn.if_understood(Capability.CLARIFICATION, tools.ASK_USER)]
        dialogue = turn.dialogue(
            "review", instructions("review"), offered + turn.looks, self._objection
        )
        decisions = await dialogue.decide()
        decision = next((given for given in decisions if isinstance(given, tools.Decide)), None)
        if decision is None:
            return dialogue.looks() or _question(decisions[0])
        if decision.verdict == "give_up":
            raise Halt(f"Claude gave up: {decision.explanation}")
        # With no step left to write the answer in, this one has to go on.
        answering = decision.verdict == "done" and self._ends_unanswered(decision)
        focus = decision.focus or decision.explanation
        turn.memory = turn.remembering(decisions)
        reply = self._continue(focus, decision.explanation, answering)
        assert reply.context_update
        update = reply.context_update.replace(**self._replanned(decision))
        reply = reply.replace(context_update=update, acceptance=decision.acceptance or None)
        return reply.concluding(decision.verdict == "done" and not answering)

    def _ends_unanswered(self, decision: tools.Decide) -> bool:
        turn = self.turn
        progress = turn.request.observation.location.progress
        steps = progress.steps.remaining if decision.next_steps is None else decision.next_steps
        stages = progress.stages.remaining if decision.next_stages is None else decision.next_stages
        answers = turn.request.understands(Capability.REPORT)
        return answers and not (steps or stages or turn.has_answered)

    def _replanned(self, decision: tools.Decide) -> dict[str, Any]:
        run, position = self.turn.run, self.turn.request.observation.location.current
        current = next((stage for stage in run.plan if stage.id == position.stage_id), None)
        if current is None or run.step is None:
            return {}
        steps = [step for stage in run.plan for step in stage.steps]
        taken = {run.step.id, *(step.id for step in steps if step.completion_status)}
        taken |= Analyses(self.turn).ids
        changes: dict[str, Any] = {}
        if decision.next_steps is not None:
            new = [run.step, *(plans.step(planned, taken) for planned in decision.next_steps)]
            current = current.replace(steps=new)
            changes = {"stage_steps_update": StepsUpdate(stage_id=current.id, steps=new)}
        if decision.next_stages is not None:
            taken |= {step.id for step in current.steps}
            taken |= {stage.id for stage in run.plan if stage.completion_status} | {current.id}
            workflow = Workflow(stages=[current, *plans.stages(decision.next_stages, taken)])
            changes = {"workflow_update": WorkflowUpdate(workflow=workflow)}
        return changes

    def _continue(self, focus: str, why: str | None, answering: bool = False) -> PlanningReply:
        return PlanningReply(
            target_achieved=False,
            context_update=ContextUpdate(
                progress_update=ProgressUpdate(level="behaviors", focus=focus)
            ),
            context_filter=self._filter(),
            explanation=why,
            engine_state=self.turn.memory.replace(answering=answering, answer=None).wire(),
        ).concluding(False)

    def _filter(self) -> ContextFilter:
        """Small values and needed ones whole, the head of a needed table, and shapes otherwise."""
        step, variables = self.turn.run.step, self.turn.request.observation.context.variables
        is_loaded = self.turn.request.observation.context.notebook.execution_count
        needs = (step.model_extra or {}).get("needs", []) if step and is_loaded else []
        summaries = {
            name: "head_only" if name in needs else "shape_only"
            for name, value in variables.items()
            if isinstance(value, dict)
            and value.keys() >= {"type"}
            and "data" not in value
            and (name not in needs or (value.get("shape") or [0])[0] > MAX_WHOLE_ROWS)
        }
        return ContextFilter(
            variables_to_include=[
                n for n in dict.fromkeys([*variables, *needs]) if n not in summaries
            ],
            variables_to_summarize=summaries,
            effects_config=EffectsConfig(current_limit=5),
            focus_to_include=["behaviors", "steps"],
            include_notebook=True,
        )

    def _objection(self, given: Input) -> str | None:
        feedback = self.turn.request.behavior_feedback
        match given:
            case RunAnalysis():
                return Analyses(self.turn).objection(given)
            case tools.GiveAnswer():
                return self.turn.evidence.objection([given.answer, given.details])
            case tools.SetPlan():
                criteria = [c for stage in given.stages for s in stage.steps for c in s.acceptance]
            case tools.Decide(verdict="done") if feedback and (
                feedback.error or feedback.cells_run == 0
            ):
                return "The step cannot be done: its code has not run without an error."
            case tools.Decide(verdict="done", acceptance=[]) if feedback and not feedback.passed:
                return "The step cannot be done while a criterion fails."
            case tools.Decide():
                stages = given.next_stages or []
                steps = [*(given.next_steps or []), *(s for stage in stages for s in stage.steps)]
                criteria = [*given.acceptance, *(c for step in steps for c in step.acceptance)]
            case _:
                return None
        return next(filter(None, map(self._restates_goal, map(expression_of, criteria))), None)

    def _restates_goal(self, criterion: str) -> str | None:
        """As acceptance, a goal would make the run try again until the holdout gave way."""
        numbers = {float(n) for n in re.findall(r"\d*\.?\d+", criterion.replace("_0", "0"))}
        named = metrics_named(criterion.replace("_", " ")) + metrics_named(criterion)
        for goal in self.turn.run.goals:
            if goal.metric in named and goal.threshold in numbers:
                return f"{criterion!r} restates the goal {goal.text}, which may be missed."
        return None


def _question(given: Input) -> PlanningReply:
    assert isinstance(given, tools.AskUser)
    clarification = Clarification(question=given.question, options=given.options)
    return PlanningReply(target_achieved=False, clarification=clarification)


def _is_easily_mended(feedback: Feedback) -> bool:
    """The writer sees the same traceback and checks, so a first repair needs no judge."""
    return feedback.error is not None and (
        feedback.failures == 1 or feedback.error in feedback.flaws
    )


def _trouble(feedback: Feedback) -> str:
    if feedback.error in feedback.flaws:
        return "A placeholder could not be filled, so its text is written again."
    if feedback.error:
        return f"A cell failed with {feedback.error.name}, so it is written again."
    return "No code ran." if feedback.passed else "A check failed, so the step goes on."


def _task(plan: tools.SetPlan) -> Task:
    metric = next(iter(metrics_named(plan.metric or "")), None)
    return Task(kind=plan.kind, target=plan.target, metric=metric, validation=plan.validation)
