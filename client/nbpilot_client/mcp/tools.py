"""The seven tools. Each checks what it was given, calls `service`, and words a reply."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbpilot_client import service
from nbpilot_client.errors import InputError, Unchosen
from nbpilot_client.export import report
from nbpilot_client.export.folder import VERSIONS
from nbpilot_client.files import write_atomically
from nbpilot_client.mcp import calls, parts, replies, trust
from nbpilot_client.mcp.folders import Folders
from nbpilot_client.mcp.replies import Reply
from nbpilot_client.mcp.work import Progress, Work
from nbpilot_client.runner.session import Session
from nbpilot_client.store import journal
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.specs import KINDS, Spec, read_specs
from nbpilot_protocols.wire import ProtocolError

MAX_LISTED = 15
MAX_ROWS = 100


@dataclass
class Tools:
    folders: Folders
    sandbox: bool | None = None
    """None: only for a run that this server did not write."""
    memory_limit: int | None = None
    work: Work = field(default_factory=Work)

    async def profile(self, call: calls.Profile, progress: Progress) -> Reply:
        data = list(map(self.folders.data, call.data))
        try:
            files = await self.work.do(lambda _: service.profile(data, call.reading()), progress)
        except Unchosen as matter:
            return Reply({"tables": matter.options, "next": "Call it again with `table`."})
        return replies.of_profiles(files, call.columns)

    async def list_analyses(self, call: calls.ListAnalyses, _: Progress) -> Reply:
        if call.kind and call.kind not in KINDS:
            raise InputError(f"There is no analysis {call.kind!r}; choose from {', '.join(KINDS)}.")
        if call.kind:
            return Reply({"kind": call.kind, "schema": KINDS[call.kind].model_json_schema()})
        schemas = {kind: spec.model_json_schema() for kind, spec in KINDS.items()}
        analyses = [
            {
                "kind": kind,
                "description": schema["description"],
                "example": schema["examples"][0],
                "fields": list(schema["properties"]),
            }
            for kind, schema in schemas.items()
        ]
        return Reply({"analyses": analyses})

    async def run_analysis(self, call: calls.RunAnalysis, progress: Progress) -> Reply:
        specs = _specs(call.spec) if call.spec else None
        if call.run:
            folder = await self._resume(call, specs, progress)
        else:
            folder = await self._start(call, specs, progress)
        _, ledger = self.folders.run(str(folder))
        reply = replies.of_run(folder, ledger)
        return reply._replace(is_error=replies.status_of(ledger) == "failed")

    async def ask(self, call: calls.Ask, progress: Progress) -> Reply:
        message = call.message or json.dumps([spec.wire() for spec in _specs(call.spec)])
        folder, _ = self.folders.run(call.run)

        async def follow_up(session: Session) -> Reply:
            with self._reopened(folder, must_be_finished=True) as (before, arguments):
                talk = await service.ask(session, folder, message, arguments)
            return replies.of_talk(folder, before, self.folders.run(str(folder))[1], talk)

        return await self.work.do(follow_up, progress, folder)

    async def verify(self, call: calls.Verify, progress: Progress) -> Reply:
        folder, _ = self.folders.run(call.run)

        async def check(session: Session) -> Reply:
            with self._reopened(folder, must_be_finished=True) as (_, arguments):
                verdict = await service.verify(session, folder, arguments)
            content = {"run": str(folder), "passed": verdict.passed, "message": verdict.message}
            return Reply(content | {"sandboxed": bool(arguments["sandbox"])})

        return await self.work.do(check, progress, folder)

    async def get_run(self, call: calls.GetRun, _: Progress) -> Reply:
        return await asyncio.to_thread(self._part_of_run if call.run else self._latest, call)

    async def export(self, call: calls.Export, _: Progress) -> Reply:
        return await asyncio.to_thread(self._export, call)

    async def _start(
        self, call: calls.RunAnalysis, specs: list[Spec] | None, progress: Progress
    ) -> Path:
        data = list(map(self.folders.data, call.data))
        arguments = call.reading() | call.model_dump(include={"seed", "time_budget"})
        arguments |= {"spec": specs, "engine": "builtin"}
        folder = self.folders.new_run(service.check(call.problem, data, arguments))

        async def start(session: Session) -> None:
            with self._executing(folder) as setup:
                await service.start(
                    session, call.problem, data, arguments | setup | {"out": folder}
                )

        try:
            await self.work.do(start, progress, folder)
        finally:
            with suppress(OSError):
                folder.rmdir()  # It is empty if no run began.
        return folder

    async def _resume(
        self, call: calls.RunAnalysis, specs: list[Spec] | None, progress: Progress
    ) -> Path:
        folder, _ = self.folders.run(call.run)

        async def resume(session: Session) -> None:
            with self._reopened(folder, must_be_finished=False) as (ledger, arguments):
                if ledger.run.options.engine != "builtin":
                    raise InputError(
                        "This run is not the built-in engine's, and this server calls no model. "
                        "The user can go on with `nbpilot resume`."
                    )
                self.folders.require_sources(ledger.started.awaiting)
                arguments |= {"answer": call.answer or None, "spec": specs, "interactive": False}
                await service.resume(session, folder, arguments)

        await self.work.do(resume, progress, folder)
        return folder

    @contextmanager
    def _executing(self, folder: Path) -> Iterator[dict[str, Any]]:
        with trust.executing(folder, self.sandbox) as sandbox:
            yield {"engine": "builtin", "sandbox": sandbox, "memory_limit": self.memory_limit}

    @contextmanager
    def _reopened(
        self, folder: Path, must_be_finished: bool
    ) -> Iterator[tuple[Ledger, dict[str, Any]]]:
        """It is read anew, since the call may have waited its turn."""
        _, ledger = self.folders.run(str(folder))
        if must_be_finished and not ledger.is_finished:
            raise InputError(
                f"The run is not finished: its status is {replies.status_of(ledger)}. "
                "First call `run_analysis` with this `run`, and an `answer` if it asked a question."
            )
        trust.require_local(ledger.setup)
        with self._executing(folder) as arguments:
            yield ledger, arguments

    def _part_of_run(self, call: calls.GetRun) -> Reply:
        folder, ledger = self.folders.run(call.run)
        if call.notebook:
            return Reply(parts.notebook(ledger.draft, call.start))
        if call.table:
            if call.table not in (tables := ledger.findings.tables):
                raise InputError(f"There is no table {call.table!r}; the run has {list(tables)}.")
            return Reply(parts.table(folder, tables[call.table], call.start, MAX_ROWS))
        if call.plots:
            plots = {plot.number: plot for plot in parts.plots(ledger.draft)}
            if absent := set(call.plots) - plots.keys():
                raise InputError(f"There is no plot {min(absent)}; the run has {list(plots)}.")
            chosen = [plots[number] for number in call.plots]
            entries = [plot.entry(is_attached=True) for plot in chosen]
            return Reply({"plots": entries}, [plot.image() for plot in chosen])
        return replies.of_run(folder, ledger)

    def _export(self, call: calls.Export) -> Reply:
        """Named by its version, since a follow-up does not write it again."""
        folder, ledger = self.folders.run(call.run)
        if not ledger.is_finished:
            raise InputError(f"The run has not finished: it is {replies.status_of(ledger)}.")
        path = folder / VERSIONS / f"{len(ledger.versions)}-{report.FILES[call.format]}"
        content = report.written(call.format, ledger, folder)
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, content)
        return Reply({"path": str(path)})

    def _latest(self, _: calls.GetRun) -> Reply:
        names = sorted(file.parent for file in self.folders.runs.glob(f"*/{journal.FILE}"))
        names.sort(key=lambda folder: (folder / journal.FILE).lstat().st_mtime_ns)
        runs = []
        for name in reversed(names[-MAX_LISTED:]):
            with suppress(InputError):
                folder, ledger = self.folders.run(str(name))
                kinds = ", ".join(spec.kind for spec in ledger.run.specs)
                status, asked = replies.status_of(ledger), (ledger.question or kinds)[:200]
                runs.append({"run": str(folder), "status": status, "asked": asked})
        return Reply({"runs": runs, "total": len(names)})


def _specs(given: list[dict[str, Any]]) -> list[Spec]:
    try:
        return read_specs(given)
    except ProtocolError as error:
        raise InputError(f"{error}. `list_analyses` with a `kind` gives its fields.") from None
