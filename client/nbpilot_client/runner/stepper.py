"""Step-through as a policy on the runner: it asks the pilot wherever a decision is due."""

from nbpilot_client.errors import Stopped
from nbpilot_client.kernels.outputs import shortened
from nbpilot_client.runner.decisions import Pilot, decision_of
from nbpilot_client.runner.executor import Executor
from nbpilot_client.runner.recorder import Recorder
from nbpilot_client.store.records import Decided, HandedBack
from nbpilot_protocols.feedback import Failure


class Stepper:
    def __init__(self, recorder: Recorder, executor: Executor, pilot: Pilot | None) -> None:
        self._recorder, self._ledger, self._executor, self._pilot = (
            recorder,
            recorder.ledger,
            executor,
            pilot,
        )
        self._accepts_next = False

    @property
    def is_on(self) -> bool:
        ledger = self._ledger
        return self._pilot is not None and ledger.setup.interactive and ledger.turn is None

    async def consult(self) -> bool:
        """Whether the user decided something, after which the run may be somewhere else."""
        decision = decision_of(self._ledger) if self.is_on else None
        if decision is None or self._pilot is None:
            return False
        # A change of plan that leaves the same steps ahead is not worth a question.
        if decision.kind == "plan" and decision.steps_now == decision.steps_proposed:
            return False
        if self._accepts_next and decision.kind in ("code", "plan"):
            self._accepts_next = decision.kind != "code"
            self._recorder.record(Decided(action="accept"))
            return True
        if self._ledger.is_just_restored:
            await self._executor.fetch_files()
        self._recorder.save()  # the user may open the notebook while they think
        choice = await self._pilot.decide(decision, self._ledger, self._look)
        selected = [candidate.id for candidate in decision.candidates if candidate.selected]
        if choice.action == "accept" and choice.candidate_id not in ("", *selected):
            choice, self._accepts_next = choice.replace(action="select_candidate"), True
        self._recorder.record(choice)
        if choice.action == "quit":
            raise Stopped("Paused at your request.", "paused")
        return True

    def hand_back(self, failure: Failure) -> None:
        """A planner would write over the user's edit, or give up. So the user is asked."""
        self._recorder.record(HandedBack(failure=failure))
        if not self.is_on:
            cause = f"{failure.name}: {failure.message}"
            raise Stopped(f"Your edit failed, and is kept for you to mend. {cause}", "paused")

    async def _look(self, name: str) -> str:
        if name:
            shown: str = await self._executor.ask(lambda probe: probe.call("show", name))
            return shortened(shown, 6000)
        variables = await self._executor.ask(lambda probe: probe.call("inventory", False))
        lines = (f"{name}: {v['type']} {v.get('shape', '')}" for name, v in variables.items())
        return "\n".join(map(str.rstrip, lines)) or "There are no variables yet."
