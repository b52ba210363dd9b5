"""The notebook as a file to take away."""

import asyncio
import copy
import shutil
import tempfile
from pathlib import Path

import orjson
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response

from nbpilot_client.export import report
from nbpilot_client.export.bundle import write_bundle
from nbpilot_client.export.document import markdown_of
from nbpilot_client.export.ipynb import notebook_of, version_of
from nbpilot_client.export.script import script_of
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_client.store.records import Ended
from nbpilot_client.studio.messages import Json

_MEDIA_TYPES = {
    "ipynb": "application/x-ipynb+json",
    "html": "text/html",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "md": "text/markdown",
    "py": "text/x-python",
}


async def exported(ledger: Ledger, folder: Path, form: str) -> Response:
    so_far = copy.copy(ledger)
    so_far.ended = ledger.ended or Ended(status="paused", message="It is still under way.")
    match form:
        case "html" | "docx" | "xlsx":
            so_far.draft = ledger.draft.copy()  # the run may go on while the thread writes
            content = await asyncio.to_thread(report.written, form, so_far, folder)
            return _download(content, Path(report.FILES[form]).stem, form)
        case "md":
            text = markdown_of(so_far, result_of(so_far, folder))
            return _download(text.encode(), "notebook", form)
    return await _runnable(ledger, folder, notebook_of(ledger), "notebook", form)


async def exported_version(ledger: Ledger, folder: Path, number: int, form: str) -> Response:
    if not 1 <= number <= len(ledger.versions):
        raise HTTPException(404, f"there is no version {number}")
    notebook = version_of(ledger, ledger.versions[number - 1])
    return await _runnable(ledger, folder, notebook, f"version-{number}", form)


async def _runnable(ledger: Ledger, folder: Path, notebook: Json, stem: str, form: str) -> Response:
    match form:
        case "ipynb":
            return _download(orjson.dumps(notebook, option=orjson.OPT_INDENT_2), stem, form)
        case "py":
            return _download(script_of(notebook).encode(), stem, form)
        case "ipynb.zip" | "py.zip":
            scratch = Path(tempfile.mkdtemp(prefix="nbpilot-"))
            path, clearing = scratch / f"{stem}.zip", BackgroundTask(shutil.rmtree, scratch)
            try:
                await asyncio.to_thread(
                    write_bundle,
                    ledger,
                    folder,
                    notebook,
                    "py" if form == "py.zip" else "ipynb",
                    path,
                )
            except BaseException:
                await clearing()
                raise
            return FileResponse(path, filename=path.name, background=clearing)
    forms = ", ".join([*_MEDIA_TYPES, "ipynb.zip", "py.zip"])
    raise HTTPException(404, f"there is no such export; only {forms}")


def _download(content: bytes, stem: str, form: str) -> Response:
    disposition = {"Content-Disposition": f'attachment; filename="{stem}.{form}"'}
    return Response(content, headers=disposition, media_type=_MEDIA_TYPES[form])
