"""Keeps the kernel in step with the notebook.

The invariant: the kernel has run a prefix of the notebook's code cells, in order, and nothing else
that left a trace. So the notebook gives the same results in a fresh kernel. Failed cells, cuts,
edits, a dead kernel and `resume` all come down to restoring it.
"""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from nbpilot_client.errors import Stopped
from nbpilot_client.kernels.kernel import Kernel, KernelDied
from nbpilot_client.kernels.outputs import Outputs
from nbpilot_client.kernels.probe import Probe, ProbeFailed, execute_within
from nbpilot_client.kernels.transfer import Transfer
from nbpilot_client.runner import claims, side_effects
from nbpilot_client.runner.events import Event
from nbpilot_client.runner.recorder import Recorder
from nbpilot_client.store import records as r
from nbpilot_client.store.cells import Cell
from nbpilot_protocols.feedback import Failure

DEATHS_TOLERATED = 3

T = TypeVar("T")


class CellFailed(Exception):
    def __init__(self, cell: Cell, failure: Failure) -> None:
        super().__init__(f"{failure.name}: {failure.message}")
        self.cell = cell
        self.failure = failure.replace(source=cell.template or cell.source)


class Executor:
    def __init__(self, kernel: Kernel, started: Awaitable[None], recorder: Recorder) -> None:
        self._kernel, self._recorder, self._ledger = kernel, recorder, recorder.ledger
        self._starting: Awaitable[None] | None = started
        self._probe = Probe(
            kernel, self._ledger.setup.cell_timeout, lambda: [cell.source for cell in self._history]
        )
        self._transfer = Transfer(kernel, recorder.folder.path)
        self._history: list[Cell] = []  # what the kernel has run to the end
        self._attempt: Cell | None = None  # what it began after that, and did not finish
        self._revision: object = None  # of the draft that `_history` is known to be a prefix of
        self._is_lost = False

    @property
    def is_borrowed(self) -> bool:
        return self._kernel.is_borrowed

    @property
    def is_in_use(self) -> bool:
        """If not, a question to it may first cost a replay of the whole notebook."""
        return self._starting is None

    async def fetch_files(self) -> None:
        """Runs the notebook to its end, and brings what it wrote into the run folder."""
        await self.ask(lambda _: self._transfer.pull())

    async def ask(self, question: Callable[[Probe], Awaitable[T]]) -> T:
        """Puts a question to a kernel that has run the whole notebook."""
        for _ in range(DEATHS_TOLERATED):
            try:
                await self.catch_up()
                return await question(self._probe)
            except KernelDied as death:
                self._lose(death)
            except CellFailed as failed:
                raise Stopped(f"The cell {failed.cell.id} failed with {failed}") from None
            except ProbeFailed as error:
                raise Stopped(f"The kernel did not answer: {error}") from None
        raise Stopped("The kernel keeps dying.")

    async def catch_up(self, through: str | None = None) -> None:
        """Runs what the kernel has not, up to that cell or to the end. Raises CellFailed."""
        deaths = 0
        while True:
            try:
                return await self._run_through(through)
            except KernelDied as death:
                cell, deaths = self._attempt, deaths + 1
                self._lose(death)
                # One death may have come from outside; a second at the same place is the cell's.
                if cell and cell.status != "ran" and (death.by_cell or deaths > 1):
                    failure = Failure(name="KernelDied", message=str(death))
                    raise CellFailed(cell, failure) from None
                if deaths >= DEATHS_TOLERATED:
                    raise Stopped(f"The kernel keeps dying: {death}.") from None

    async def _run_through(self, through: str | None) -> None:
        draft = self._ledger.draft
        if starting := self._starting:
            self._starting = None
            await starting
            await self._prepare()
            if self._kernel.is_reattached:
                await self._recall()
        if self._is_lost or self._attempt or self._revision is not draft.revision:
            await self._take_back()
        await self._fill_claims()
        if through and draft.cells[through].status == "ran":
            return
        while len(self._history) < len(draft.code_ids):
            cell = draft.cells[draft.code_ids[len(self._history)]]
            await self._run(cell)
            await self._fill_claims()
            if cell.id == through:
                return

    async def _run(self, cell: Cell) -> None:
        is_replay = cell.status == "ran"
        if not is_replay:
            self._recorder.emit(Event("running", cell=cell))
        outputs = Outputs(None if is_replay else self._recorder.emit_output)
        await self._leave_trail(cell)
        self._attempt = cell
        try:
            await execute_within(
                self._kernel, cell.source, outputs, self._ledger.setup.cell_timeout
            )
        finally:
            shown = cell.replace(outputs=outputs.collected(), displays=outputs.displays())
            self._attempt = shown
        if outputs.error and is_replay:
            raise Stopped(
                f"Code cell {len(self._history) + 1} ran well before, and now fails with "
                f"{outputs.error.name}: {outputs.error.message}"
            )
        if outputs.error:
            raise CellFailed(shown, outputs.error)
        self._attempt = None
        self._history.append(cell)
        if not is_replay:
            self._recorder.record(r.Ran(cell=shown.replace(status="ran")))
            self._update_displays(outputs)

    def _update_displays(self, outputs: Outputs) -> None:
        for display_id, bundle in outputs.updates_elsewhere.items():
            for cell in list(self._ledger.draft.cells.values()):
                if places := cell.displays.get(display_id):
                    shown = [o | bundle if i in places else o for i, o in enumerate(cell.outputs)]
                    self._recorder.record(r.Ran(cell=cell.replace(outputs=shown)))

    async def _fill_claims(self) -> None:
        here = self._history[-1].id if self._history else None
        # A rerun goes to the end, and then names every criterion that the new data breaks.
        is_rerunning = self._ledger.is_rerun and not self._ledger.turn
        for claim in [c for c in self._ledger.draft.unfilled.values() if c.after == here]:
            try:
                filled = await claims.evaluated(claim, self._probe, lenient=is_rerunning)
            except ProbeFailed as error:
                failure = Failure(name="PlaceholderError", message=f"in {claim.id}: {error}")
                # A follow-up is all or nothing, and a rerun has no planner to mend it.
                if not claim.mendable or self._ledger.turn or self._ledger.is_rerun:
                    raise CellFailed(claim, failure) from None
                self._recorder.record(r.Ran(cell=claims.flawed(claim, failure)))
                continue
            if (broken := claims.broken_criteria(filled)) and not is_rerunning:
                message = f"{broken[0]}, of the step {claim.step}, no longer holds"
                raise CellFailed(claim, Failure(name="CriterionBroken", message=message))
            if claim.report and claim.report.tables:
                await self._transfer.pull()  # now, since the run may stop before its end
            self._recorder.record(r.Ran(cell=filled))

    async def _take_back(self) -> None:
        """Rids the kernel of code that the notebook no longer has in that place."""
        draft = self._ledger.draft
        kept = 0
        for ran, wanted in zip(
            self._history, (draft.cells[id] for id in draft.code_ids), strict=False
        ):
            if ran.id != wanted.id or ran.source != wanted.source or wanted.status != "ran":
                break
            kept += 1
        extra = self._history[kept:] + ([self._attempt] if self._attempt else [])
        if self._is_lost or not await self._undo(extra, self._history[:kept]):
            await self._restart()
        else:
            del self._history[kept:]
        self._attempt, self._revision = None, draft.revision
        await self._leave_trail(None)
        due = draft.code_ids[len(self._history) :]
        if replayed := sum(draft.cells[id].status == "ran" for id in due):
            cells = "cell" if replayed == 1 else "cells"
            self._recorder.emit(Event("note", f"Running {replayed} earlier {cells} again."))

    async def _undo(self, extra: list[Cell], earlier: list[Cell]) -> bool:
        """Deletes the names that `extra` made, if that is all that it can have done."""
        if not extra:
            return True
        names = {name for cell in extra for name in side_effects.names_in(cell.source)}
        known = {name for cell in earlier for name in side_effects.names_in(cell.source)}
        try:
            before = await self._probe.call("origins", sorted(names & known))
            if not all(side_effects.is_harmless(cell.source, before) for cell in extra):
                return False
            if not self._kernel.is_borrowed:  # its other names may be the user's
                await self._probe.call("forget", sorted(names - known))
        except ProbeFailed:
            return False
        return True

    async def _restart(self) -> None:
        if not self._kernel.is_borrowed:
            await self._kernel.restart()
        elif self._is_lost:
            raise Stopped("Your kernel no longer answers. Restart it, then resume.")
        else:
            text = (
                "Your kernel is not restarted, so it may keep traces of code that was taken back."
            )
            self._recorder.record(r.Noted(text=text))
        await self._prepare()
        self._history, self._is_lost = [], False

    async def _prepare(self) -> None:
        address = self._kernel.address
        if address and address != self._ledger.address:
            self._recorder.record(r.Attached(address=address))
        try:
            await self._probe.install()
        except ProbeFailed as error:
            raise Stopped(f"The kernel cannot run the probe: {error}") from None
        await self._transfer.push(list(self._ledger.started.inputs))

    async def _leave_trail(self, cell: Cell | None) -> None:
        """A kernel that can outlive this process is told what it runs, for the next to read."""
        if self._kernel.address:
            begun = cell and {"id": cell.id, "source": cell.source, "replay": cell.status == "ran"}
            await self._probe.call("leave_trail", len(self._history), begun)

    async def _recall(self) -> None:
        """The last cell of the trail may have been cut short, unless the journal has its end."""
        trail = await self._probe.call("read_trail")
        self._history = [Cell(id=c["id"], kind="code", source=c["source"]) for c in trail["cells"]]
        if trail["is_open"]:
            known = self._ledger.draft.cells.get(self._history[-1].id)
            if trail["cells"][-1]["replay"] or not known or known.status != "ran":
                self._attempt = self._history.pop()
        self._recorder.emit(Event("note", "Found the run's kernel still alive."))

    def _lose(self, death: KernelDied) -> None:
        self._is_lost, self._attempt = True, None
        self._recorder.emit(Event("note", f"The kernel is lost: {death}."))
