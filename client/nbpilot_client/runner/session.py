"""One process's turn at a run: it brings up the server and the kernel, runs, and leaves nothing."""

import asyncio
import os
import re
import shlex
from collections.abc import Awaitable, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from nbpilot_client.errors import InputError, StepFailed, Stopped
from nbpilot_client.kernels.kernel import Kernel, KernelDied
from nbpilot_client.kernels.local import LocalKernel
from nbpilot_client.planner import Planner
from nbpilot_client.runner import inputs
from nbpilot_client.runner.events import Listener
from nbpilot_client.runner.loop import Runner
from nbpilot_client.runner.scribe import Scribe
from nbpilot_client.runner.side_effects import imported_modules
from nbpilot_client.runner.workbench import Workbench
from nbpilot_client.settings import Settings, load_settings
from nbpilot_client.store import folder as names
from nbpilot_client.store import journal as journals
from nbpilot_client.store import records as r
from nbpilot_client.store.files import write_atomically
from nbpilot_client.store.folder import RunFolder
from nbpilot_client.store.journal import Journal, read_journal
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import missed_goals, result_of
from nbpilot_protocols.goals import read_goals
from nbpilot_protocols.request import Answer, EngineName, Run, RunOptions
from nbpilot_protocols.result import MODEL_FILE, Result
from nbpilot_protocols.wire import ProtocolError

_OURS = (names.NOTEBOOK, names.REPORT, names.RESULT, names.STATE, names.REQUIREMENTS, MODEL_FILE)

T = TypeVar("T")


@dataclass
class Session:
    listener: Listener = lambda _: None
    max_actions: int = 0
    settings: Settings = field(default_factory=load_settings)
    result: Result | None = None  # set even if the run is cancelled

    async def start(
        self,
        problem: str,
        data: Sequence[inputs.Data],
        out: Path | None,
        options: RunOptions,
        setup: r.Setup,
    ) -> Result:
        inputs.require_readable(data)
        path = out or _default_folder(problem)
        _require_unused(path)
        async with AsyncExitStack() as stack:
            planner, engine = await self._planner(stack, setup, options.engine)
            if engine == "builtin" and not data:
                raise InputError("the built-in engine needs data: give a table with --data")
            unwinding = await stack.enter_async_context(AsyncExitStack())
            _make_folder(path, unwinding)
            folder = RunFolder(path.resolve())
            stack.callback(folder.close)
            _require_unused(path)  # another process may have come first
            kernel, starting = self._kernel(stack, folder.path, setup)
            files, hashes = await _finishing(asyncio.to_thread(inputs.take_in, data, folder.path))
            options = inputs.resolved(options, files)
            await starting
            unwinding.pop_all()
            if engine in ("builtin", "claude"):
                options = options.replace(engine=engine)  # so that `resume` keeps to it
            run = Run(problem=problem, files=files, options=options, goals=read_goals(problem))
            started = r.Started(run=run, engine=engine, setup=setup, inputs=hashes)
            scribe = self._scribe(stack, Ledger(started), folder)
            scribe.begin()
            return await self._drive(scribe, planner, kernel)

    async def resume(
        self, path: Path, changes: dict[str, object], answer: str | None, max_cost: float | None
    ) -> Result:
        read_journal(path)  # before the lock, which would leave a file in a folder that is no run
        async with AsyncExitStack() as stack:
            folder = RunFolder(path.resolve())
            stack.callback(folder.close)
            ledger = Ledger.of(*read_journal(path))
            scribe = self._scribe(stack, ledger, folder)
            if ledger.is_finished:
                return self._conclude(scribe, None)
            if changed := inputs.changed_inputs(path, ledger.started.inputs):
                raise InputError(
                    f"{path / changed[0]} is not the file that this run began with. "
                    "Put that one back, or start a new run."
                )
            question = ledger.reply and ledger.reply.clarification
            if answer is not None and not question:
                raise InputError("--answer: this run is not waiting for an answer")
            setup = ledger.setup.replace(**changes)
            planner, _ = await self._planner(stack, setup, ledger.run.options.engine)
            kernel, starting = self._kernel(stack, folder.path, setup)
            await starting
            scribe.record(r.Resumed(setup=setup, max_cost=max_cost))
            if question and answer is not None:
                scribe.record(r.Answered(answer=Answer(question=question.question, answer=answer)))
            return await self._drive(scribe, planner, kernel)

    async def _drive(self, scribe: Scribe, planner: Planner, kernel: Kernel) -> Result:
        bench = Workbench(kernel, scribe)
        saving = asyncio.create_task(scribe.keep_saving())
        go_on = f"nbpilot resume {shlex.quote(scribe.folder.shown)}"
        try:
            await bench.open()
            await Runner(scribe, planner, bench, self.max_actions).run()
            ended = await _finish(scribe, bench)
        except asyncio.CancelledError:
            message = f"Cancelled. Go on with: {go_on}"
            self._conclude(scribe, r.Ended(status="cancelled", message=message))
            raise
        except Stopped as stop:
            how = f"Answer with: {go_on} --answer ANSWER" if stop.status == "needs_input" else ""
            message = f"{str(stop).rstrip()}\n{how or f'Go on with: {go_on}'}"
            step_failed = isinstance(stop, StepFailed)
            ended = r.Ended(status=stop.status, message=message, step_failed=step_failed)
        except (ProtocolError, InputError, KernelDied, OSError) as error:
            cause = "The server broke the protocol: " if isinstance(error, ProtocolError) else ""
            ended = r.Ended(status="failed", message=f"{cause}{error}\nGo on with: {go_on}")
        finally:
            saving.cancel()
        return self._conclude(scribe, ended)

    def _conclude(self, scribe: Scribe, ended: r.Ended | None) -> Result:
        try:
            if ended:
                scribe.record(ended)
            scribe.save()
        except OSError as error:
            message = f"Cannot write in {scribe.folder.path}: {error.strerror}. Resume after that."
            scribe.ledger.ended = r.Ended(status="failed", message=message)
        self.result = result_of(scribe.ledger, scribe.folder.path)
        return self.result

    async def _planner(
        self, stack: AsyncExitStack, setup: r.Setup, engine: EngineName
    ) -> tuple[Planner, str]:
        """The planner, and the name of the engine that will answer."""
        planning, generating = setup.planning_url, setup.generating_url
        token = self.settings.nbpilot_token
        if not (planning and generating):
            from nbpilot_client.startup import embedded_planner

            url, token = await stack.enter_async_context(embedded_planner(engine))
            planning, generating = f"{url}/planning", f"{url}/generating"
        planner = Planner(planning, generating, token)
        stack.push_async_callback(planner.close)
        health = await planner.health()
        offered = health.get("engines")
        if not isinstance(offered, list):
            return planner, "external"
        if engine != "auto" and engine not in offered:
            raise InputError(f"the server at {planning} does not offer the {engine} engine")
        return planner, str(health.get("engine")) if engine == "auto" else engine

    def _kernel(
        self, stack: AsyncExitStack, folder: Path, setup: r.Setup
    ) -> tuple[Kernel, asyncio.Task[None]]:
        kernel = LocalKernel(folder, setup.kernel)
        starting = asyncio.create_task(kernel.start())

        async def close() -> None:
            starting.cancel()
            await asyncio.gather(starting, return_exceptions=True)
            await kernel.close()

        stack.push_async_callback(close)
        return kernel, starting

    def _scribe(self, stack: AsyncExitStack, ledger: Ledger, folder: RunFolder) -> Scribe:
        journal = Journal(folder.path)
        stack.callback(journal.close)
        return Scribe(ledger, journal, folder, self.listener)


async def _finish(scribe: Scribe, bench: Workbench) -> r.Ended:
    draft, folder = scribe.ledger.draft, scribe.folder.path
    modules = imported_modules([draft.cells[id].source for id in draft.code_ids])
    has_model = (folder / MODEL_FILE).exists()
    if has_model:  # what any pickled model stands on, imported by name or not
        modules = sorted({*modules, "cloudpickle", "numpy", "pandas", "scipy"})
    found = await bench.ask(lambda probe: probe.call("environment", modules))
    if has_model:
        pins = "".join(f"{name}=={version}\n" for name, version in found["versions"].items())
        write_atomically(
            folder / names.REQUIREMENTS, f"# Python {found['python']}\n{pins}".encode()
        )
    missed = missed_goals(scribe.ledger)
    return r.Ended(
        status="goal_not_met" if missed else "completed",
        message="".join(f"Missed: {goal.goal}. " for goal in missed).strip(),
        environment={"Python": found["python"], **found["versions"]},
    )


def _require_unused(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise InputError(f"--out: {path} is a file, not a folder")
    journal = path / journals.FILE
    if journal.exists() and b"\n" in journal.read_bytes():
        raise InputError(
            f"--out: {path} already holds a run. Choose another folder, "
            f"or go on with that run: nbpilot resume {shlex.quote(str(path))}"
        )
    for name in _OURS:
        if (path / name).exists():
            raise InputError(f"--out: {path} already has a {name}, which the run would overwrite")


def _make_folder(path: Path, unwinding: AsyncExitStack) -> None:
    """Makes the folder. `unwinding` removes what was put there, should the input be refused."""
    made = [folder for folder in (path, *path.parents) if not folder.exists()]
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out: cannot make {path}: {error.strerror}") from None
    data = path / inputs.FOLDER
    made = made if data.exists() else [data, *made]
    there = {*data.glob("*"), *path.glob(names.LOCK)}

    def remove() -> None:
        if (path / journals.FILE).exists():
            return  # another process has made the folder its own
        for file in {*data.glob("*"), *path.glob(names.LOCK)} - there:
            file.unlink()
        for folder in made:
            with suppress(OSError):
                folder.rmdir()

    unwinding.callback(remove)


async def _finishing(work: Awaitable[T]) -> T:
    """A thread cannot be cancelled, so wait for it before its files are cleared away."""
    task = asyncio.ensure_future(work)
    try:
        return await asyncio.shield(task)
    except asyncio.CancelledError:
        await asyncio.gather(task, return_exceptions=True)
        raise


def _default_folder(problem: str) -> Path:
    words = "-".join(re.findall(r"\w+", problem.lower())[:4])[:40]
    path = Path("runs") / f"{datetime.now():%Y%m%d-%H%M%S}-{words}".rstrip("-")
    return path.with_name(f"{path.name}-{os.getpid()}") if path.exists() else path
