"""The loop. The state says what to do next, so going on after a stop is the same loop."""

import logging

from nbpilot_client.errors import StepFailed, Stopped
from nbpilot_client.planner import Planner
from nbpilot_client.runner.behavior import Performer
from nbpilot_client.runner.decisions import Pilot
from nbpilot_client.runner.executor import Executor
from nbpilot_client.runner.recorder import Recorder
from nbpilot_client.runner.stepper import Stepper
from nbpilot_client.runner.tools import carry_out, filled_reply
from nbpilot_client.store import records as r
from nbpilot_client.store.edits import edited_in_step
from nbpilot_client.store.views import planning_request
from nbpilot_fsm import Event
from nbpilot_protocols.conversation import ToolResult
from nbpilot_protocols.criteria import in_words
from nbpilot_protocols.documents import Reflection
from nbpilot_protocols.feedback import Check, Failure, Feedback
from nbpilot_protocols.planning import ContextUpdate, PlanningReply, Stop
from nbpilot_protocols.states import State
from nbpilot_protocols.xml_reader import read_reflection
from nbpilot_protocols.xml_writer import write_reflection

MAX_REPAIRS = 3  # behaviors of one step that may follow a failed cell
MAX_REJECTIONS = 8  # behaviors of one step that run well and still fail a check
MAX_BEHAVIORS = 150  # of one step, for a planner that is never satisfied
MAX_LOOKS = 20  # tool calls before one decision, or in one follow-up

log = logging.getLogger(__name__)


class Runner:
    def __init__(
        self,
        recorder: Recorder,
        planner: Planner,
        executor: Executor,
        pilot: Pilot | None,
        max_actions: int,
    ) -> None:
        self._ledger, self._record = recorder.ledger, recorder.record
        self._planner, self._executor = planner, executor
        planner.on_spending = lambda usage: recorder.record(r.Spent(usage=usage))
        self._stepper = Stepper(recorder, executor, pilot)
        self._performer = Performer(recorder, planner, executor, self._stepper, max_actions)

    async def run(self) -> None:
        """Returns when the workflow is complete. Raises Stopped otherwise."""
        while self._ledger.state.state is not State.WORKFLOW_COMPLETED:
            try:
                await self._advance()
            except StepFailed as failed:
                if self._ledger.turn or not edited_in_step(self._ledger):
                    raise
                self._stepper.hand_back(self._cause_of(failed))

    def _cause_of(self, failed: StepFailed) -> Failure:
        feedback = self._ledger.step.feedback
        if feedback and feedback.error:  # of a cell that came after the edited one
            return feedback.error
        unmet = [
            in_words(check.expression) + (f" ({check.error})" if check.error else "")
            for check in (feedback.criteria if feedback else [])
            if not check.passed
        ]
        message = (
            "\n".join(["with this edit, these do not hold:", *unmet]) if unmet else str(failed)
        )
        return Failure(name="ChecksFailed", message=message)

    async def _advance(self) -> None:
        state, progress = self._ledger.state.state, self._ledger.state.location.progress
        log.debug("in %s at %s", state, self._ledger.state.location.current)
        match state:
            case State.WORKFLOW_UPDATE_PENDING | State.STEP_UPDATE_PENDING:
                if not await self._stepper.consult():
                    self._move(Event.ACCEPT_PROPOSAL)
            case _ if self._ledger.looks:
                await self._take_looks()
            case _ if self._ledger.reply:
                await self._follow(self._ledger.reply)
            case State.STAGE_RUNNING if progress.steps.remaining:
                self._move(Event.START_STEP)
            case State.BEHAVIOR_RUNNING | State.ACTION_COMPLETED:
                await self._performer.perform()
            case State.STEP_COMPLETED:
                self._move(Event.NEXT_STEP if progress.steps.remaining else Event.COMPLETE_STAGE)
            case State.STAGE_COMPLETED:
                self._move(
                    Event.NEXT_STAGE if progress.stages.remaining else Event.COMPLETE_WORKFLOW
                )
            case _:
                request = planning_request(self._ledger, await self._performer.variables())
                self._record(r.Planned(reply=await self._planner.plan(request)))

    def _move(self, event: Event) -> None:
        self._record(r.Moved(event=event))

    async def _follow(self, reply: PlanningReply) -> None:
        state, update = self._ledger.state.state, reply.context_update or ContextUpdate()
        feedback = self._ledger.step.feedback
        if reply.stop and reply.stop.status == "failed" and feedback and not feedback.passed:
            raise StepFailed(reply.stop.message)
        if reply.stop:
            self._go_back_or_stop(reply.stop)
        elif reply.clarification:
            if not await self._stepper.consult():
                raise Stopped(reply.clarification.question, "needs_input")
        elif reply.reply and self._ledger.turn:
            await self._end_turn(reply, reply.reply.text)
        elif state is State.IDLE:
            if not update.workflow_update:
                raise Stopped("The server's first reply has no plan (workflow_update).")
            self._apply(reply.concluding(False).replace(reflection=None))
        elif update.workflow_update or update.stage_steps_update:
            self._record(r.Proposed())
        elif state is State.STAGE_RUNNING:
            self._apply(reply.concluding(False).replace(reflection=None))
        elif state is State.STEP_RUNNING:
            await self._start_step(reply.replace(reflection=None))
        else:
            await self._judge_behavior(reply)

    def _go_back_or_stop(self, stop: Stop) -> None:
        """Only once to each step until the user has a say, so that no planner can loop."""
        ledger = self._ledger
        if ledger.turn or stop.go_back not in ledger.step_starts().keys() - ledger.sent_back:
            raise Stopped(stop.message, stop.status)
        assert stop.go_back
        self._record(r.SentBack(step_id=stop.go_back, reason=stop.message))

    async def _take_looks(self) -> None:
        self._performer.withdraw_if_void()
        if not await self._stepper.consult():
            ledger = self._ledger
            self._look([await carry_out(call, ledger, self._executor) for call in ledger.looks])

    def _look(self, results: list[ToolResult]) -> None:
        if len(self._ledger.run.tool_results) + len(results) > MAX_LOOKS:
            raise Stopped(f"The planner made more than {MAX_LOOKS} tool calls in a row.")
        self._record(r.Looked(results=results))

    def _apply(
        self, reply: PlanningReply, checks: list[Check] | None = None, said: str = ""
    ) -> None:
        stored_already = {"engine_state": None, "usage": None, "tool_results": None}
        self._record(
            r.Applied(reply=reply.replace(**stored_already), checks=checks or [], said=said)
        )

    async def _end_turn(self, reply: PlanningReply, template: str) -> None:
        feedback = self._ledger.step.feedback
        if feedback and not feedback.error and not feedback.passed:
            unmet = "; ".join(in_words(c.expression) for c in feedback.criteria if not c.passed)
            raise Stopped(f"The change did not meet its acceptance: {unmet}")
        said = await filled_reply(template, self._executor)
        if isinstance(said, ToolResult):
            return self._look([said])
        return self._apply(reply.concluding(True).replace(reflection=None), said=said)

    async def _start_step(self, reply: PlanningReply) -> None:
        """A step is skipped only if its acceptance already holds."""
        if reply.achieved:
            criteria = self._performer.criteria(reply.acceptance)
            checks = await self._executor.ask(lambda p: p.check(criteria)) if criteria else []
            if all(check.passed for check in checks):
                return self._apply(reply, checks)
        return self._apply(reply.concluding(False))

    async def _judge_behavior(self, reply: PlanningReply) -> None:
        feedback = await self._performer.feedback_on(reply.acceptance)
        given = read_reflection(reply.reflection) if reply.reflection else None
        achieved = (given.complete if given else reply.achieved) and feedback.passed
        if not (given and given.next_state and given.complete == achieved):
            reasoning = reply.explanation or ""
            derived = Reflection.of(feedback, achieved=achieved, reasoning=reasoning)
            variables = given.variables if given else {}
            reply = reply.replace(reflection=write_reflection(derived.replace(variables=variables)))
        if not achieved:
            self._require_hope(feedback)
        self._apply(reply.concluding(achieved))

    def _require_hope(self, feedback: Feedback) -> None:
        step, position = self._ledger.current_step, self._ledger.state.location.current
        assert step
        if feedback.error and feedback.failures > MAX_REPAIRS:
            error = feedback.error
            problem = f"failed {feedback.failures} times, last with {error.name}: {error.message}"
        elif self._ledger.step.rejections >= MAX_REJECTIONS and not feedback.passed:
            unmet = [in_words(c.expression) for c in feedback.criteria if not c.passed]
            problem = f"did not meet its acceptance in {MAX_REJECTIONS} tries: {'; '.join(unmet)}"
        elif (position.behavior_iteration or 0) >= MAX_BEHAVIORS:
            problem = f"was not done after {MAX_BEHAVIORS} behaviors"
        else:
            return
        raise StepFailed(f"The step “{step.label}” {problem}")
