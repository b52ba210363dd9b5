"""The API."""

import asyncio
from functools import partial

from pydantic import TypeAdapter
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from nbpilot_client import service, startup
from nbpilot_client.arguments import checked_text
from nbpilot_client.errors import InputError
from nbpilot_client.runner.session import Session
from nbpilot_client.store.work import Talk
from nbpilot_client.studio import bodies, exports, listing, streams, uploads, views
from nbpilot_client.studio.beginning import choices_made, files_given
from nbpilot_client.studio.cells import prose_html
from nbpilot_client.studio.job import Job
from nbpilot_client.studio.messages import talk_details, tool_details
from nbpilot_client.studio.predictions import predictions
from nbpilot_client.studio.preview import preview
from nbpilot_client.studio.run import OpenRun, raise_fault
from nbpilot_client.studio.runs import Runs
from nbpilot_client.studio.wording import on_the_page
from nbpilot_protocols.specs import Spec

_SESSION = "/api/sessions/{id}"


class Api:
    def __init__(self, runs: Runs, kept: uploads.Uploads, wikipedia: bool) -> None:
        self._runs, self._uploads, self._wikipedia = runs, kept, wikipedia
        taking_files = partial(Route, methods=["POST"], max_body_size=uploads.MAX_UPLOAD_BYTES)
        self.routes = [
            Route("/health", self.health),
            Route("/api/studio", self.describe),
            taking_files("/api/uploads", self.upload),
            taking_files("/api/profile", self.profile),
            taking_files("/api/plan", self.plan),
            Route("/api/sessions", self.list_sessions),
            taking_files("/api/sessions", self.start),
            Route(_SESSION, self.show),
            Route(_SESSION, self.rename, methods=["PATCH"]),
            Route(_SESSION, self.delete, methods=["DELETE"]),
            Route(f"{_SESSION}/uploads", self.upload_again, methods=["POST"]),
            taking_files(f"{_SESSION}/predict", self.predict),
            taking_files(f"{_SESSION}/rerun", self.rerun),
            Route(f"{_SESSION}/actions", self.act, methods=["POST"]),
            Route(f"{_SESSION}/files", self.edit, methods=["PUT"]),
            Route(f"{_SESSION}/events", self.events),
            Route(f"{_SESSION}/cells", self.cells),
            Route(f"{_SESSION}/variables", self.variables, methods=["POST"]),
            Route(f"{_SESSION}/tools", self.search, methods=["POST"]),
            Route(f"{_SESSION}/export/{{form}}", self.export),
            Route(f"{_SESSION}/versions/{{number:int}}", self.version),
            Route(f"{_SESSION}/versions/{{number:int}}/{{form}}", self.version),
            Route(f"{_SESSION}/artifacts/{{name:path}}", self.artifact),
            Route("/api/conversation", self.converse, methods=["POST"]),
            Route("/api/conversation/stream", self.converse_streaming, methods=["POST"]),
        ]

    async def health(self, _: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def describe(self, _: Request) -> Response:
        terms = await asyncio.to_thread(startup.terms)
        schema = TypeAdapter(list[Spec]).json_schema() | {"title": "Analysis"}
        offered = {"wikipedia": self._wikipedia, "terms": terms, "spec_schema": schema}
        return JSONResponse(await self._runs.planner() | offered)

    async def upload(self, request: Request) -> Response:
        async with self._uploads.received(request) as (_, files):
            return JSONResponse({"uploads": await self._uploads.keep(files)})

    async def upload_again(self, request: Request) -> Response:
        run = self._run(request)
        started = run.transcript.ledger.started
        files = [uploads.Upload(path.name, path) for path in files_given(started, run.folder)]
        kept = await self._uploads.keep(files)
        return JSONResponse({"uploads": kept, "asked": choices_made(started, run.folder)})

    async def profile(self, request: Request) -> Response:
        async with self._uploads.on_disk(request) as (asked, paths):
            return JSONResponse(await preview(paths, asked.arguments()))

    async def plan(self, request: Request) -> Response:
        async with self._uploads.on_disk(request) as (asked, paths):
            reading, columns = await service.plan(
                Session(), asked.problem, paths, asked.arguments()
            )
        # An answer names its question, so that has to go back as it came.
        shown = {
            "question": reading.question and on_the_page(reading.question),
            "notes": [on_the_page(note) for note in reading.notes],
        }
        return JSONResponse(reading.model_dump(mode="json") | {"columns": columns, "shown": shown})

    async def list_sessions(self, _: Request) -> Response:
        return JSONResponse({"sessions": self._runs.listing()})

    async def start(self, request: Request) -> Response:
        async with self._uploads.received(request) as (asked, files):
            return JSONResponse(views.session_view(await self._runs.start(asked, files)))

    async def rerun(self, request: Request) -> Response:
        async with self._uploads.received(request) as (asked, files):
            run = await self._runs.rerun(self._run(request), asked, files)
        return JSONResponse(views.session_view(run))

    async def predict(self, request: Request) -> Response:
        async with self._uploads.on_disk(request) as (asked, paths):
            run = self._run(request)
            if not run.transcript.committed.is_finished:
                raise HTTPException(409, "the run is unfinished, so its model may yet change")
            return JSONResponse(await predictions(run.folder, paths, asked.arguments()))

    async def rename(self, request: Request) -> Response:
        name = (await bodies.read(request, bodies.Naming)).name
        listing.rename(self._runs.get(request.path_params["id"]).folder, name)
        return JSONResponse({"name": name})

    async def delete(self, request: Request) -> Response:
        await self._runs.delete(request.path_params["id"])
        return JSONResponse({"deleted": request.path_params["id"]})

    async def show(self, request: Request) -> Response:
        after = bodies.Bookmark.model_validate(request.query_params).after
        return JSONResponse(views.session_view(self._run(request), after))

    async def act(self, request: Request) -> Response:
        asked = await bodies.read(request, bodies.Action)
        await self._run(request).act(asked)
        return JSONResponse(views.session_view(self._run(request)))

    async def edit(self, request: Request) -> Response:
        asked = await bodies.read(request, bodies.Edits)
        run = self._run(request)
        shown = views.cells_of(run, run.require("edit", asked.decision_id))
        cells = {each.file: each.cell for each in shown}
        if unknown := [file.name for file in asked.files if file.name not in cells]:
            raise InputError(f"{unknown[0][:100]!r} is not one of the virtual files")
        changed = [file for file in asked.files if file.content != cells[file.name].source]
        if any(file.was not in (None, cells[file.name].source) for file in changed):
            raise HTTPException(409, "the cell has changed since you began; nothing was saved")
        if len(changed) > 1:
            raise InputError("change one file at a time: an edit redoes the cells after it")
        for file in changed:
            edit = bodies.Action(action="edit", cell_id=cells[file.name].id, source=file.content)
            await run.act(edit)
        return JSONResponse(views.session_view(run))

    async def events(self, request: Request) -> Response:
        last = request.headers.get("last-event-id") or request.query_params.get("after", "0")
        after = bodies.Bookmark.model_validate({"after": last}).after
        return streams.run_events(self._runs, self._run(request).folder.name, after)

    async def cells(self, request: Request) -> Response:
        run, wanted = self._run(request), request.query_params.getlist("key")
        shown = {each.key: each for each in views.cells_of(run, run.standing())}
        return JSONResponse({key: shown[key].content() for key in wanted or shown if key in shown})

    async def variables(self, request: Request) -> Response:
        # A POST, since it can start a kernel, and browsers send no Origin with a plain GET.
        name = (await bodies.read(request, bodies.Variable)).name
        return JSONResponse({"text": await self._run(request).look(name)})

    async def search(self, request: Request) -> Response:
        asked = await bodies.read(request, bodies.Search)
        own = self._run(request).transcript.ledger.run.pages
        result = await startup.look_up(asked.tool, asked.query, own, wikipedia=self._wikipedia)
        pages = [page.model_dump() | {"html": prose_html(page.text)} for page in result.pages]
        found = {"type": "tool_status", "text": result.text, "pages": pages}
        return JSONResponse(found | tool_details(result))

    async def export(self, request: Request) -> Response:
        run, form = self._run(request), request.path_params["form"]
        return await exports.exported(run.transcript.committed, run.folder, form)

    async def version(self, request: Request) -> Response:
        run, given = self._run(request), request.path_params
        number, form = given["number"], given.get("form", "ipynb")
        return await exports.exported_version(run.transcript.committed, run.folder, number, form)

    async def artifact(self, request: Request) -> Response:
        name = request.path_params["name"]
        if (path := views.artifacts_in(self._run(request)).get(name)) is None:
            raise HTTPException(404, f"the run has no file {name[:100]!r}")
        return FileResponse(path, media_type="application/octet-stream", filename=path.name)

    async def converse(self, request: Request) -> Response:
        id, job = await self._ask(request)
        await asyncio.wait([job.task])
        raise_fault(job)
        if not isinstance(talk := job.outcome, Talk):
            talk = Talk(message="", reply=streams.CANCELLED, status="cancelled")
        said = {"conversationId": id, "reply": talk.reply, **talk_details(talk)}
        return JSONResponse(said | {"tools": list(map(tool_details, talk.tools))})

    async def converse_streaming(self, request: Request) -> Response:
        _, job = await self._ask(request)
        return streams.conversation_events(job)

    async def _ask(self, request: Request) -> tuple[str, Job]:
        asked = await bodies.read(request, bodies.Question)
        message = checked_text(asked.message, "message")  # now, before a stream has begun
        run = self._runs.get(asked.conversation_id)
        run.require("ask")
        arguments = {"engine": self._runs.engine, "wikipedia": self._wikipedia}
        return asked.conversation_id, run.ask(message, arguments)

    def _run(self, request: Request) -> OpenRun:
        run = self._runs.get(request.path_params["id"])
        run.transcript.catch_up()
        return run
