"""One process's spell of work on a run: it opens what the run needs, drives it, leaves nothing."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbpilot_client.errors import InputError, Stopped, Unchosen
from nbpilot_client.export import gitignore
from nbpilot_client.export.folder import RunFolder
from nbpilot_client.given import Given
from nbpilot_client.runner import awaiting, connections, inputs, placement, requirements
from nbpilot_client.runner.connections import Launch, Server
from nbpilot_client.runner.decisions import Pilot, decision_of, refusal
from nbpilot_client.runner.driver import drive
from nbpilot_client.runner.events import Event, Listener
from nbpilot_client.runner.recorder import Recorder
from nbpilot_client.settings import Settings, load_settings
from nbpilot_client.store import records as r
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.journal import read_journal, read_ledger
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_client.store.views import planning_request
from nbpilot_client.store.work import Talk
from nbpilot_protocols.request import Answer, EngineName, Run
from nbpilot_protocols.result import Result
from nbpilot_protocols.specs import Reading, Spec
from nbpilot_protocols.states import State

_ENGINES = {"builtin": "the built-in engine", "claude": "Claude"}


@dataclass
class Session:
    listener: Listener = lambda _: None
    pilot: Pilot | None = None
    max_actions: int = 0
    settings: Settings = field(default_factory=load_settings)
    recorder: Recorder | None = None  # from the moment that there is a run

    @property
    def result(self) -> Result | None:
        """There is one even if the run was cancelled."""
        if self.recorder is None or self.recorder.ledger.ended is None:
            return None
        return result_of(self.recorder.ledger, self.recorder.folder.path)

    async def read(self, run: Run, setup: r.Setup) -> Reading:
        """The built-in engine's first reply to a run that has its profiles. No kernel starts."""
        _require_data("builtin", run.files)
        async with AsyncExitStack() as stack:
            server = await self._server(stack, setup, "builtin")
            if notice := connections.sharing_notice(server, run.options.share):
                self.listener(Event("note", notice))
            started = r.Started(run=run, engine=server.engine, setup=setup, inputs={})
            reply = await server.planner.plan(planning_request(Ledger(started), {}))
        if reply.stop:
            raise Stopped(reply.stop.message)
        if reply.reading is None:
            raise Stopped("The planning server does not say how it reads a problem.")
        return reply.reading

    async def start(
        self,
        run: Run,
        given: Given,
        path: Path,
        setup: r.Setup,
        *,
        adopt: Callable[[Run], r.Adopted] | None = None,
        vet: Callable[[Run], None] = lambda _: None,
        earlier: r.Earlier | None = None,
    ) -> Result:
        """With `adopt`, the notebook is the one that it gives, and no planner is asked.

        `vet` may refuse the run once its files are profiled, and nothing is then left behind.
        """
        placement.require_unused(path)
        async with AsyncExitStack() as stack:
            wanted = "builtin" if run.specs else run.options.engine
            server = None if adopt else await self._server(stack, setup, wanted)
            engine = server.engine if server else run.options.engine.replace("auto", "external")
            _require_data(engine, given.data)
            setup, notices = _settled(setup, engine, server, run.options.share)
            if server and wanted != run.options.engine:
                notices.insert(0, "Specs are carried out by the built-in engine, with no model.")
            stack.enter_context(placement.made(path))
            folder = stack.enter_context(RunFolder(path))
            placement.require_unused(path)  # another process may have come first
            notices += filter(None, [gitignore.notice(path)])
            launch = connections.launch_kernel(stack, folder.path, setup, self.settings, None)
            if engine in _ENGINES:  # so that `resume` keeps to it
                run = run.replace(options=run.options.replace(engine=engine))
            started = r.Started(
                run=run,
                engine=engine,
                setup=setup,
                inputs={},
                earlier=earlier,
                read_as=given.read_as,
            )
            try:
                started = await self._with_data(started, given, folder.path)
            except Unchosen as matter:
                if earlier or not (sources := awaiting.sources(given)):
                    raise
                recorder = self._begin(stack, started.replace(awaiting=sources), folder)
                return awaiting.ask(recorder, matter, given)
            vet(started.run)
            adopted = adopt and adopt(started.run)
            started = await _fitted(started, launch, adopted.cells if adopted else [])
            recorder = self._begin(stack, started, folder)
            if adopted:
                recorder.record(adopted)
            return await self._drive(server, launch, notices)

    async def _with_data(self, started: r.Started, given: Given, folder: Path) -> r.Started:
        files, hashes = await inputs.take_in(
            given, folder, started.run, lambda text: self.listener(Event("note", text))
        )
        run = started.run.replace(files=files, options=inputs.resolved(started.run.options, files))
        return started.replace(run=run, inputs=hashes, awaiting=[])

    def _begin(self, stack: AsyncExitStack, started: r.Started, folder: RunFolder) -> Recorder:
        self.recorder = stack.enter_context(Recorder(Ledger(started), folder, self.listener))
        self.recorder.begin()
        return self.recorder

    async def resume(
        self,
        path: Path,
        changes: dict[str, Any],
        *,
        max_cost: float | None = None,
        answer: str | None = None,
        specs: Sequence[Spec] = (),
        choice: r.Decided | None = None,
    ) -> Result:
        async with AsyncExitStack() as stack:
            recorder = self._reopen(stack, path)
            ledger = recorder.ledger
            question = ledger.reply and ledger.reply.clarification
            if answer is not None and not question:
                raise InputError("--answer: this run is not waiting for an answer")
            is_unread = ledger.state.state is State.IDLE or (ledger.reply and ledger.reply.reading)
            if specs and not is_unread:
                raise InputError("--spec: this run has its plan already; start a new one")
            if specs and ledger.engine == "claude":
                raise InputError("--spec: this run is Claude's; start a new one with the spec")
            if choice and (reason := _refusal(choice, ledger)):
                raise InputError(reason)
            if choice:
                recorder.record(choice)
            if ledger.is_finished:
                recorder.save()
                return result_of(ledger, recorder.folder.path)
            if ledger.started.awaiting:
                return await self._with_tables(stack, changes, max_cost, answer, specs)
            plans = ledger.state.state is not State.WORKFLOW_COMPLETED
            engine = ledger.run.options.engine if plans else None
            server, launch, notices = await self._reconnect(stack, changes, engine, max_cost)
            if specs:
                recorder.record(r.Specified(specs=list(specs)))
            elif question and answer is not None:
                recorder.record(
                    r.Answered(answer=Answer(question=question.question, answer=answer))
                )
            return await self._drive(server, launch, notices)

    async def _with_tables(
        self,
        stack: AsyncExitStack,
        changes: dict[str, Any],
        max_cost: float | None,
        answer: str | None,
        specs: Sequence[Spec],
    ) -> Result:
        """Begins a run that has asked which tables are meant."""
        assert self.recorder
        ledger, folder = self.recorder.ledger, self.recorder.folder.path
        if answer is None and not specs:
            return result_of(ledger, folder)
        given = awaiting.answered(ledger, answer)
        run = ledger.run.replace(specs=list(specs) or ledger.run.specs)
        started = await self._with_data(ledger.started.replace(run=run), given, folder)
        self.recorder.record(started)
        return await self._drive(
            *await self._reconnect(stack, changes, run.options.engine, max_cost)
        )

    async def follow_up(
        self,
        path: Path,
        turn: r.Asked | r.Restored,
        changes: dict[str, Any],
        *,
        engine: EngineName = "auto",
        max_cost: float | None = None,
    ) -> Talk:
        async with AsyncExitStack() as stack:
            recorder = self._reopen(stack, path)
            ledger = recorder.ledger
            if not ledger.is_finished:
                raise InputError(f"the run is unfinished; first: nbpilot resume {path}")
            if isinstance(turn, r.Restored):
                complete = [
                    n for n, version in enumerate(ledger.versions, 1) if version.is_complete
                ]
                if turn.version not in complete:
                    raise InputError(f"only these versions can be restored: {complete}")
            asks = engine if isinstance(turn, r.Asked) else None
            server, launch, notices = await self._reconnect(stack, changes, asks, max_cost)
            recorder.folder.set_outputs_aside(ledger)
            recorder.record(turn.replace(engine=server.engine) if server else turn)
            await self._drive(server, launch, notices)
            return ledger.talks[-1]

    def _reopen(self, stack: AsyncExitStack, path: Path) -> Recorder:
        if not placement.holds_run(path):
            read_journal(path)  # says why, before the lock leaves a file in a folder that is no run
        folder = stack.enter_context(RunFolder(path))
        ledger = read_ledger(path)
        self.recorder = stack.enter_context(Recorder(ledger, folder, self.listener))
        if ledger.turn:
            self.recorder.record(r.Ended(status="cancelled", message="It was cut short."))
        folder.settle_outputs(ledger)
        return self.recorder

    async def _reconnect(
        self,
        stack: AsyncExitStack,
        changes: dict[str, Any],
        engine: EngineName | None,
        max_cost: float | None,
    ) -> tuple[Server | None, Launch, list[str]]:
        assert self.recorder
        ledger, folder = self.recorder.ledger, self.recorder.folder.path
        if changed := await asyncio.to_thread(inputs.changed, folder, ledger.started.inputs):
            raise InputError(
                f"{folder / changed[0]} is not the file that this run began with. "
                "Put that one back, or use `nbpilot rerun` for new data."
            )
        setup = ledger.setup.changed(changes)
        server = await self._server(stack, setup, engine) if engine else None
        name = server.engine if server else ledger.started.engine
        setup, notices = _settled(setup, name, server, ledger.run.options.share)
        address = ledger.address if setup.place == ledger.setup.place else None
        launch = connections.launch_kernel(stack, folder, setup, self.settings, address)
        cells = ledger.draft.cells.values()
        now = await requirements.fitted(launch, setup, ledger.started.engine, ledger.run, cells)
        self.recorder.record(r.Resumed(setup=setup, max_cost=max_cost, libraries=now.libraries))
        return server, launch, notices

    async def _server(self, stack: AsyncExitStack, setup: r.Setup, engine: EngineName) -> Server:
        return await connections.connect_server(stack, setup, engine, self.settings)

    async def _drive(self, server: Server | None, launch: Launch, notices: list[str]) -> Result:
        assert self.recorder
        if server:
            engine = _ENGINES.get(server.engine, "the server's own engine")
            notices = [f"Working with {engine}, in {self.recorder.folder.shown}", *notices]
        for notice in notices:
            self.recorder.record(r.Noted(text=notice))
        await drive(self.recorder, server and server.planner, launch, self.pilot, self.max_actions)
        return result_of(self.recorder.ledger, self.recorder.folder.path)


def _settled(
    setup: r.Setup, engine: str, server: Server | None, share: str
) -> tuple[r.Setup, list[str]]:
    """The setup with the sandbox decided, and what the user is told before work begins."""
    setup, confinement = connections.with_sandbox(setup, engine)
    sharing = server and connections.sharing_notice(server, share)
    return setup, [notice for notice in (sharing, confinement) if notice]


async def _fitted(started: r.Started, launch: Launch, cells: Sequence[Cell]) -> r.Started:
    options = await requirements.fitted(launch, started.setup, started.engine, started.run, cells)
    return started.replace(run=started.run.replace(options=options))


def _require_data(engine: str, data: Sequence[object]) -> None:
    if engine == "builtin" and not data:
        raise InputError("the built-in engine needs data: give a table with --data")


def _refusal(choice: r.Decided, ledger: Ledger) -> str | None:
    decision = decision_of(ledger)
    return refusal(choice, decision, ledger) if decision else "the run waits for no decision"
