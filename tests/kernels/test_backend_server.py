"""Our backend, as a client of the reference API meets it."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import httpx2
import psutil
import pytest

from kernels.driving import is_running, until
from kernels.servers import Server, our_backend
from nbpilot_client.backend import execution
from nbpilot_client.backend.app import MAX_BODY_BYTES
from nbpilot_client.backend.execution import Execution
from nbpilot_client.backend.files import MAX_UPLOAD_BYTES

pytestmark = pytest.mark.anyio


def client_of(server: Server) -> httpx2.AsyncClient:
    headers = {"Authorization": f"Bearer {server.token}"}
    return httpx2.AsyncClient(base_url=server.url, headers=headers, timeout=120, trust_env=False)


async def execute(http: httpx2.AsyncClient, id: str, code: str) -> Any:
    response = await http.post("/execute", json={"notebook_id": id, "code": code, "codecell_id": 1})
    return response.raise_for_status().json()


async def kernel_process(http: httpx2.AsyncClient, id: str) -> psutil.Process:
    reply = await execute(http, id, "import os; os.getpid()")
    return psutil.Process(int(reply["outputs"][0]["content"]))


@pytest.fixture(scope="module")
async def http(ours: Server) -> AsyncIterator[httpx2.AsyncClient]:
    async with client_of(ours) as client:
        yield client


@pytest.fixture(scope="module")
async def id(http: httpx2.AsyncClient) -> str:
    return str((await http.post("/initialize", json={})).json()["notebook_id"])


async def test_outputs_have_the_shapes_of_the_api(http: httpx2.AsyncClient, id: str) -> None:
    code = """
print('a', flush=True)
for data in ({'text/html': '<p>'}, {'image/png': 'AAAA'}, {'application/json': {}}):
    display(data, raw=True)
1 / 0"""
    reply = await execute(http, id, code)
    assert [(item["type"], item["content"]) for item in reply["outputs"][:4]] == [
        ("text", "a\n"),
        ("html", "<p>"),
        ("image", "data:image/png;base64,AAAA"),
        ("text", "[rich output]"),
    ]
    assert (reply["status"], reply["error"], reply["outputs"][4]["type"]) == ("ok", None, "error")
    assert "division by zero" in reply["outputs"][4]["content"]
    polled = (await http.get(f"/execution_status/{id}")).json()
    assert (polled["status"], polled["data"]["outputs"][4]["type"]) == ("idle", "error")
    assert (await http.get(f"/check_notebook_id/{id}")).json() == {"exists": True}


async def test_values_that_json_lacks_are_no_trouble(http: httpx2.AsyncClient, id: str) -> None:
    code = "display({'application/json': {'a': float('nan'), 'b': '\\udcff'}}, raw=True)"
    assert (await execute(http, id, code))["status"] == "ok"


@pytest.mark.parametrize(
    ("path", "status"),
    [("/cancel_execution/{}", "cancelled"), ("/restart_kernel?notebook_id={}", "error")],
)
async def test_a_running_cell_is_watched_and_ended(
    http: httpx2.AsyncClient, id: str, path: str, status: str
) -> None:
    running = asyncio.create_task(execute(http, id, "import time; print('on'); time.sleep(600)"))
    polled: dict[str, Any] = {}
    while not (polled.get("is_running") and polled["data"]["outputs"]):
        await asyncio.sleep(0.02)
        polled = (await http.get(f"/execution_status/{id}")).json()
    assert (await http.post(path.format(id))).json()["status"] == "ok"
    assert (await running)["status"] == status
    assert (await execute(http, id, "1"))["status"] == "ok"
    assert (await http.get(f"/get_status?notebook_id={id}")).json()["status"] == "idle"


async def test_a_death_is_reported_and_the_next_cell_runs(
    http: httpx2.AsyncClient, id: str
) -> None:
    reply = await execute(http, id, "import os; os._exit(3)")
    assert reply["death"] == {"cause": "the kernel exited with code 3", "by_cell": True}
    assert (await execute(http, id, "1"))["status"] == "ok"


async def test_files_are_stored_listed_and_served(http: httpx2.AsyncClient, id: str) -> None:
    form = {"notebook_id": id, "mode": "unrestricted", "target_dir": ".assets"}
    uploaded = await http.post("/upload_file", data=form, files={"files": ("../t.bin", b"\0\xff")})
    assert uploaded.json()["files"] == ["t.bin"]
    body = {"notebook_id": id, "filename": "assets/å.csv", "content": "a,b"}
    assert (await http.post("/create_file", json=body)).json()["file"]["size"] == 3
    assert (await http.post("/create_file", json=body | {"overwrite": False})).status_code == 409
    listed = (await http.get(f"/list_files/{id}")).json()["files"]
    paths = [file["path"] for folder in listed for file in folder.get("children", [])]
    assert paths == [".assets/t.bin", "assets/å.csv"]
    assert (await http.get(f"/download_file/{id}/.assets/t.bin")).content == b"\0\xff"


async def test_no_path_leaves_the_folder(
    http: httpx2.AsyncClient, id: str, ours: Server, tmp_path: Path
) -> None:
    (tmp_path / "private").write_text("private")
    (ours.root / id / "way").symlink_to(tmp_path)
    (ours.root / id / "loop").symlink_to("loop")
    (ours.root / "linked").symlink_to(tmp_path)
    for name in ("../x", str(tmp_path / "x"), "way/private", "loop/x", "", "a\0", "x" * 300):
        body = {"notebook_id": id, "filename": name, "content": "x"}
        assert (await http.post("/create_file", json=body)).status_code == 422, name
    form = {"notebook_id": id, "target_dir": "way"}
    assert (await http.post("/upload_file", data=form, files={"files": b"x"})).status_code == 422
    for path in (f"{id}/way/private", f"{id}/%2e%2e/linked/private", "linked/private", "%2e%2e/x"):
        assert (await http.get(f"/download_file/{path}")).status_code in (404, 422), path
    assert "private" not in (await http.get(f"/list_files/{id}")).text
    assert [path.read_text() for path in tmp_path.iterdir()] == ["private"]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"[]",
        b"\xff",
        pytest.param(b"[" * 100_000, id="deep"),
        b'{"code": "1"}',
        b'{"code": 1, "notebook_id": "a"}',
        b'{"code": "\\ud800", "notebook_id": "a"}',
        b'{"code": "1", "notebook_id": ".."}',
        b'{"code": "1", "notebook_id": "a\\n"}',
    ],
)
async def test_a_bad_body_gets_422(http: httpx2.AsyncClient, body: bytes) -> None:
    for path in ("/execute", "/create_file", "/upload_file"):
        response = await http.post(path, content=body)
        assert (response.status_code, list(response.json())) == (422, ["detail"])


@pytest.mark.parametrize(
    ("path", "limit"), [("/execute", MAX_BODY_BYTES), ("/upload_file", MAX_UPLOAD_BYTES)]
)
async def test_too_large_a_body_gets_413_unread(ours: Server, path: str, limit: int) -> None:
    url = httpx2.URL(ours.url)
    reader, writer = await asyncio.open_connection(url.host, url.port)
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {ours.token}\r\n"
    writer.write(f"{head}Content-Length: {limit + 1}\r\n\r\n".encode())
    assert b" 413 " in await reader.readline()
    writer.close()
    await writer.wait_closed()


@pytest.mark.parametrize("parameters", ["", "; boundary=b", "; boundary=b; charset=hex"])
@pytest.mark.parametrize(
    "body",
    [b"\xff", b"--b\r\n\r\n", b'--b\r\nContent-Disposition: x; name="\xff"\r\n\r\n\r\n--b--'],
)
async def test_a_broken_form_is_refused(
    http: httpx2.AsyncClient, parameters: str, body: bytes
) -> None:
    headers = {"Content-Type": f"multipart/form-data{parameters}"}
    response = await http.post("/upload_file", content=body, headers=headers)
    assert response.status_code in (400, 422)


async def test_kernels_are_capped_and_stopped_with_the_server(tmp_path: Path) -> None:
    with our_backend(tmp_path, max_kernels=1) as server:
        async with client_of(server) as http:
            first = await kernel_process(http, "first")
            assert (await http.post("/initialize")).status_code == 429
            assert (await http.post("/shutdown", json={"notebook_id": "first"})).is_success
            assert not is_running(first) and (tmp_path / "first").is_dir()
            second = await kernel_process(http, "second")
    assert not is_running(second)


async def test_an_idle_kernel_is_stopped_and_a_busy_one_is_not(tmp_path: Path) -> None:
    with our_backend(tmp_path, idle_seconds=0.1) as server:
        async with client_of(server) as http:
            reply = await execute(http, "a", "import os, time; time.sleep(0.5); os.getpid()")
            pid = int(reply["outputs"][0]["content"])
            await until(lambda: not psutil.pid_exists(pid))
            assert (await http.get("/execution_status/a")).status_code == 404


async def test_a_silent_stream_has_keep_alives_and_a_lagging_one_a_bound(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    monkeypatch.setattr(execution, "KEEP_ALIVE_SECONDS", 0)
    monkeypatch.setattr(execution, "MAX_BACKLOG_BYTES", 1000)
    running = Execution(is_streamed=True)
    lines = running.lines()
    assert await anext(lines) == b"\n"
    for number in range(100):
        running.receive("stream", {"name": "stdout", "text": f"line {number}"})
    running.end(None)
    note, *kept, end = [line async for line in lines]
    assert f"{100 - len(kept)} outputs left out".encode() in note
    assert b"line 99" in kept[-1] and b'"end"' in end
