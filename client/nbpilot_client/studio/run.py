"""One run as the studio holds it: where it stands, and what the user may do to it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout
from starlette.exceptions import HTTPException

from nbpilot_client import service
from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import LOCK, RunFolder
from nbpilot_client.runner.decisions import Decision, decision_of, refusal
from nbpilot_client.runner.recorder import Recorder
from nbpilot_client.store import records as r
from nbpilot_client.store.journal import read_ledger
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.studio.bodies import Action
from nbpilot_client.studio.job import UNEXPECTED, Job, Work
from nbpilot_client.studio.transcript import Transcript
from nbpilot_client.studio.wording import on_the_page


class Standing(NamedTuple):
    status: str
    actions: list[str]
    decision: Decision | None = None
    note: str = ""


class OpenRun:
    """A run that waits needs no process: after a restart it is woken by the user's choice."""

    def __init__(self, folder: Path, launch: Callable[[Work], Job], job: Job | None = None) -> None:
        self.folder, self._launch, self._job = folder, launch, job
        self.transcript = Transcript(folder)

    @property
    def job(self) -> Job | None:
        return self._job if self._job and not self._job.task.done() else None

    @property
    def fault(self) -> str:
        """Why the last work here broke off without an end in the journal, if it did."""
        return on_the_page(self._job.fault, self.folder.parent) if self._job else ""

    def standing(self) -> Standing:
        self.transcript.catch_up()
        ledger = self.transcript.ledger
        if job := self.job:
            return _at_work(job)
        if ledger.ended is None and is_locked(self.folder):
            return Standing("active", [], note="Another nbpilot process is working on this run.")
        if decision := self.transcript.awaited():
            return Standing("waiting", [*decision.actions, "cancel"], decision)
        ledger = self.transcript.committed
        if ledger.ended is None:
            return Standing("paused", ["resume"], note="It was interrupted. Nothing was lost.")
        decision = decision_of(ledger)
        assert decision
        actions = ["ask"] if ledger.is_finished else ["resume"] * (not ledger.started.awaiting)
        return Standing(ledger.ended.status, [*actions, *decision.actions], decision)

    async def act(self, asked: Action) -> None:
        """Returns once the action is in the journal."""
        now = self.require(asked.action, asked.decision_id)
        match asked.action, self.job:
            case "cancel", _ if now.status == "waiting":
                await self._dismiss()
            case "cancel", Job() as job:
                await job.stop()
            case "step_in", Job() as job:
                job.step_in()
            case "resume", _:
                await self._resume(asked.hitl_enabled, max_cost=asked.max_cost)
            case "restore", None if _is_between_finished(self.transcript.committed, asked.version):
                job = self._begin(lambda s: service.restore(s, self.folder, asked.version))
                await self._journalled(job)
            case _:
                assert now.decision
                await self._decide(asked, now.decision)

    def require(self, action: str, decision_id: str | None = None) -> Standing:
        now = self.standing()
        if decision_id is not None and decision_id != (now.decision and now.decision.id):
            raise HTTPException(409, "the run has moved on since that decision; nothing changed")
        if action not in now.actions:
            only = f"; only {', '.join(now.actions)}" if now.actions else ""
            raise HTTPException(409, f"{action} is not possible now (status: {now.status}){only}")
        return now

    def ask(self, message: str, arguments: service.Arguments) -> Job:
        return self._begin(lambda session: service.ask(session, self.folder, message, arguments))

    async def look(self, name: str) -> str:
        if self.standing().status != "waiting" or not self.transcript.ledger.setup.interactive:
            raise HTTPException(409, "variables can be seen while a stepped run waits for you")
        job = self.job or await self._wake()
        if job.decision is None or (seen := await job.look(name)) is None:
            raise HTTPException(409, "the run moved on before the variable was read")
        return seen

    async def _decide(self, asked: Action, decision: Decision) -> None:
        ledger = self.transcript.committed
        choice = r.Decided(**asked.model_dump(include=set(r.Decided.model_fields)))
        if reason := refusal(choice, decision, ledger):
            raise InputError(reason)
        if decision.kind == "ended":
            # Going back unattended would only do the same again.
            stepping = asked.hitl_enabled
            if stepping is None and choice.action == "reset":
                stepping = True
            return await self._resume(stepping, choice=choice)
        if not ledger.setup.interactive or ledger.started.awaiting:
            return await self._resume(asked.hitl_enabled, answer=choice.feedback)
        job = self.job or await self._wake()
        if job.decision != decision:
            raise HTTPException(409, "the run has moved on since that decision; nothing changed")
        job.choose(choice)
        decisions = ledger.decisions
        await job.until(lambda: job.ledger and job.ledger.decisions > decisions)
        if choice.action == "quit":
            await job.until(lambda: False)
        return None

    async def _dismiss(self) -> None:
        """A run that only loses its process goes on waiting, so this has a record of its own."""
        if job := self.job:
            await job.stop()
        with (
            RunFolder(self.folder) as folder,
            Recorder(read_ledger(self.folder), folder, lambda _: None) as recorder,
        ):
            recorder.record(r.Ended(status="cancelled", message="Cancelled.", is_dismissed=True))
            recorder.save()

    async def _wake(self) -> Job:
        job = self._begin(lambda session: service.resume(session, self.folder, {}))
        await job.until(lambda: job.decision)
        raise_fault(job)
        return job

    async def _resume(
        self, stepping: bool | None, choice: r.Decided | None = None, **more: object
    ) -> None:
        arguments = {"interactive": stepping, **more}
        job = self._begin(lambda session: service.resume(session, self.folder, arguments, choice))
        await self._journalled(job)

    async def _journalled(self, job: Job) -> None:
        length = self.transcript.ledger.length
        await job.until(lambda: job.ledger and job.ledger.length > length)
        raise_fault(job)

    def _begin(self, work: Work) -> Job:
        self._job = self._launch(work)
        return self._job


def raise_fault(job: Job) -> None:
    if job.fault:
        raise HTTPException(500 if job.fault == UNEXPECTED else 422, job.fault)


def _is_between_finished(ledger: Ledger, version: int) -> bool:
    """Such a restore is all or nothing, as a follow-up is. Any other is a decision."""
    wanted = [each for number, each in enumerate(ledger.versions, 1) if number == version]
    return ledger.is_finished and all(each.is_complete for each in wanted)


def _at_work(job: Job) -> Standing:
    if job.is_closing:
        return Standing("active", [], note="Saving.")
    if job.decision:
        return Standing("waiting", [*job.decision.actions, "cancel"], job.decision)
    ledger = job.ledger
    is_unattended = ledger and not (ledger.setup.interactive or ledger.turn or ledger.ended)
    return Standing("active", ["step_in", "cancel"] if is_unattended else ["cancel"], note=job.note)


def is_locked(folder: Path) -> bool:
    try:
        with FileLock(folder / LOCK, blocking=False):
            return False
    except Timeout:
        return True
    except OSError:  # a folder that we may only read
        return False
