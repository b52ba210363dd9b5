"""One behavior: its actions are carried out as their lines arrive, and then the step is checked."""

import asyncio
from contextlib import aclosing
from typing import Any

from nbpilot_client.errors import Stopped
from nbpilot_client.kernels.probe import checks
from nbpilot_client.planner import Planner
from nbpilot_client.runner.effects import BadAction, cell_named, effect_of
from nbpilot_client.runner.executor import CellFailed, Executor
from nbpilot_client.runner.recorder import Recorder
from nbpilot_client.runner.side_effects import loop_names
from nbpilot_client.runner.stepper import Stepper
from nbpilot_client.store import records as r
from nbpilot_client.store.privacy import is_private
from nbpilot_client.store.views import generating_request
from nbpilot_protocols.actions import Action, Done, Exec, Heading, Retract, StreamError
from nbpilot_protocols.context_filter import MAX_INCLUDED_CHARACTERS
from nbpilot_protocols.feedback import Check, Failure, Feedback
from nbpilot_protocols.planning import ContextFilter
from nbpilot_protocols.result import Usage

MAX_ACTIONS = 2000  # in one behavior: a server that streams without end is at fault
_FREE = Usage()


class Performer:
    def __init__(
        self,
        recorder: Recorder,
        planner: Planner,
        executor: Executor,
        stepper: Stepper,
        max_actions: int,
    ) -> None:
        self._recorder, self._ledger = recorder, recorder.ledger
        self._planner, self._executor, self._stepper = planner, executor, stepper
        self._max_actions, self._actions_done = max_actions, 0
        self._arrived = asyncio.Event()
        self._variables: tuple[object, dict[str, Any]] | None = None

    async def perform(self) -> None:
        if self._ledger.behavior.streaming:
            self._recorder.record(r.Generated(whole=False, reason="their stream was cut"))
        self.withdraw_if_void()
        if not self._ledger.behavior.whole:
            reading = asyncio.create_task(self._read(await self._request()))
            reading.add_done_callback(lambda _: self._arrived.set())
            try:
                await self._carry_out(reading)
            finally:
                reading.cancel()
                await asyncio.gather(reading, return_exceptions=True)
        if self._ledger.looks or await self._stepper.consult():
            return
        await self._carry_out(None)
        if not self._ledger.behavior.failure:
            await self._attempt(None)
        if (failure := self._ledger.behavior.failure) and self._ledger.behavior.edits:
            self._stepper.hand_back(failure)
        else:
            await self._check()

    async def feedback_on(self, acceptance: list[str] | None) -> Feedback:
        """The last behavior's feedback, checked anew if the planner has changed the acceptance."""
        feedback, criteria = self._ledger.step.feedback, self.criteria(acceptance)
        assert feedback
        if criteria != [check.expression for check in feedback.criteria]:
            results = await self._executor.ask(lambda probe: probe.check(criteria))
            feedback = feedback.replace(criteria=await self._doubted(results))
            self._recorder.record(r.Checked(feedback=feedback))
        return feedback

    def criteria(self, acceptance: list[str] | None = None) -> list[str]:
        """The step's acceptance, or the one that replaces it, and what is required besides."""
        step = self._ledger.current_step
        assert step
        acceptance = step.acceptance if acceptance is None else acceptance
        required = self._ledger.step.tracking.validation_required
        return list(dict.fromkeys([*acceptance, *required, *self._ledger.draft.required(step.id)]))

    async def variables(self) -> dict[str, Any]:
        """The kernel's variables. It is asked only if they may have changed."""
        is_empty = not self._ledger.draft.code_ids and not self._executor.is_borrowed
        if is_empty or (self._ledger.is_opening_turn and not self._executor.is_in_use):
            return {}  # a follow-up that needs no variable should not wait for a replay
        if self._variables is None or self._variables[0] != self._notebook_version():
            self._remember(await self._executor.ask(lambda probe: probe.calls(*self._inventory())))
        assert self._variables
        return self._variables[1]

    async def _check(self) -> None:
        step, behavior, location = (
            self._ledger.step,
            self._ledger.behavior,
            self._ledger.state.location,
        )
        expected = [output.name for output in location.progress.steps.current_outputs.expected]
        names = list(dict.fromkeys([*step.tracking.expected_variables, *expected]))
        criteria = self.criteria()
        calls = [["check", criteria], ["origins", names], *self._inventory()]
        results, existing, *variables = await self._executor.ask(lambda probe: probe.calls(*calls))
        self._remember(variables)
        flaws = [cell.flaw for cell in self._ledger.draft.cells.values() if cell.flaw]
        flaws += behavior.lost_reports
        error = behavior.failure or next(iter(flaws), None)
        feedback = Feedback(
            behavior_id=location.current.behavior_id,
            actions_executed=behavior.done + bool(behavior.failure),
            actions_succeeded=behavior.done,
            sections_added=sum(isinstance(a, Heading) for a in behavior.actions[: behavior.done]),
            last_action_result="error" if error else "success",
            criteria=await self._doubted(checks(criteria, results)),
            produced=[name for name in names if name in existing],
            missing=[name for name in names if name not in existing],
            error=error,
            flaws=flaws,
            cells_run=step.cells_run + behavior.cells_run,
            failures=step.failures + bool(error),
        )
        self._recorder.record(r.Checked(feedback=feedback))

    async def _doubted(self, results: list[Check]) -> list[Check]:
        if not self._ledger.step.is_strict:
            return results
        return await self._executor.ask(lambda probe: probe.doubted(results))

    def _notebook_version(self) -> object:
        return self._ledger.draft.revision, len(self._ledger.draft.code_ids)

    def _inventory(self) -> list[list[Any]]:
        included = (self._ledger.step.filter or ContextFilter()).variables_to_include or []
        rules = self._allowed(dict.fromkeys(included, "whole"))
        with_values = not is_private(self._ledger)
        return [["inventory", with_values], ["look", rules, MAX_INCLUDED_CHARACTERS]]

    def _allowed(self, rules: dict[str, str]) -> dict[str, str]:
        return dict.fromkeys(rules, "shape_only") if is_private(self._ledger) else rules

    def _remember(self, replies: list[dict[str, Any]]) -> None:
        (listed, included), draft = replies, self._ledger.draft
        if self._ledger.engine == "claude":
            noise = loop_names(draft.cells[id].source for id in draft.code_ids)
            listed = {name: value for name, value in listed.items() if name not in noise}
        self._variables = (self._notebook_version(), listed | included)

    async def _request(self) -> dict[str, Any]:
        rules = self._ledger.step.filter if self._ledger.step.filter_is_fresh else None
        if rules is None or not rules.selects_variables:
            return generating_request(self._ledger, await self.variables())
        named = (rules.variables_to_summarize or {}) | dict.fromkeys(
            rules.variables_to_include or [], "whole"
        )
        seen = await self._executor.ask(lambda probe: probe.look(self._allowed(named)))
        return generating_request(self._ledger, seen)

    async def _read(self, request: dict[str, Any]) -> None:
        received = 0
        async with aclosing(self._planner.generate(request)) as lines:
            async for line in lines:
                match line:
                    case Done(usage=usage):
                        ended = r.Generated(whole=not line.tool_calls, **line.sequel)
                        self._recorder.record(
                            ended.replace(usage=None if usage == _FREE else usage)
                        )
                    case Retract(reason=reason):
                        self._recorder.record(r.Generated(whole=False, reason=reason))
                    case StreamError():
                        self._recorder.record(r.Generated(whole=False, usage=line.usage))
                        raise Stopped(line.message, line.status)
                    case _:
                        self._recorder.record(r.Received(action=line))
                if (received := received + 1) > MAX_ACTIONS:
                    raise Stopped(f"The server sent more than {MAX_ACTIONS} actions in one reply.")
                self._arrived.set()

    async def _carry_out(self, reading: asyncio.Task[None] | None) -> None:
        """Ends only when the stream has, so that a reply that was paid for is stored whole."""
        while True:
            self.withdraw_if_void()
            behavior = self._ledger.behavior
            if reading and reading.done():
                reading.result()
            if self._ledger.looks:
                return
            # Someone who steps through the run sees all of the code before any of it runs.
            action = None if reading and self._stepper.is_on else behavior.next_action
            at_limit = 0 < self._max_actions <= self._actions_done
            if action and not at_limit:
                self._actions_done += 1
                await self._attempt(action)
            elif not behavior.whole:
                self._arrived.clear()
                await self._arrived.wait()
            elif action:
                raise Stopped(f"Paused after {self._max_actions} actions (--max-steps).", "paused")
            else:
                return

    def withdraw_if_void(self) -> None:
        if self._ledger.behavior.void is not None:
            self._recorder.record(r.Withdrawn())

    async def _attempt(self, action: Action | None) -> None:
        """Carries out the action, or with none, runs whatever was added and not yet run."""
        try:
            if isinstance(action, Exec):
                cell = cell_named(action.codecell_id, self._ledger)
                if cell.kind != "code":
                    raise BadAction(f"exec needs a code cell, and {cell.id!r} is markdown")
                await self._executor.catch_up(through=cell.id)
            effect = action and effect_of(action, self._ledger)
            if effect:
                self._recorder.record(effect)
            # In the midst of edits the notebook may not make sense yet.
            is_claim = effect and effect.put and effect.put.is_claim
            if not effect or (is_claim and not self._ledger.behavior_rewrote):
                await self._executor.catch_up()
        except CellFailed as failed:
            self._recorder.record(r.Failed(failure=failed.failure, cell=failed.cell))
        except BadAction as error:
            self._recorder.record(r.Failed(failure=Failure(name="BadAction", message=str(error))))
