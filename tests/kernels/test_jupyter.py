"""A kernel on a real Jupyter server, over a network that fails."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any

import httpx2
import pytest

from kernels.driving import failure, printed, run, started, text, until
from kernels.servers import Relay, Server, jupyter_server, nothing_listening, relay_to
from nbpilot_client.errors import InputError
from nbpilot_client.kernels import channel
from nbpilot_client.kernels import jupyter as jupyter_module
from nbpilot_client.kernels.jupyter import JupyterKernel
from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.outputs import Output, Outputs

pytestmark = pytest.mark.anyio

WAIT = "while not os.path.exists({!r}): time.sleep(0.01)\n"


def call(server: Server, method: str, path: str = "") -> Any:
    headers = {"Authorization": f"token {server.token}"}
    url = f"{server.url}/api/kernels{path}"
    response = httpx2.request(method, url, headers=headers, timeout=60, trust_env=False)
    return response.raise_for_status().content and response.json()


def id_and_folder(kernel: JupyterKernel, server: Server) -> tuple[str, Path]:
    id, folder = str(kernel.address).split("/")
    return id, server.root / folder


@pytest.fixture(scope="module")
def relay(jupyter: Server) -> Iterator[Relay]:
    with relay_to(jupyter.url) as relay:
        yield relay


@pytest.fixture(scope="module")
async def relayed(jupyter: Server, relay: Relay) -> AsyncIterator[JupyterKernel]:
    async with started(JupyterKernel(f"{relay.url}/lab?token={jupyter.token}", None)) as kernel:
        await printed(kernel, "import os, time")
        yield kernel


async def test_it_works_in_a_folder_of_its_own_without_the_token(
    relayed: JupyterKernel, jupyter: Server
) -> None:
    assert await printed(relayed, "print(os.getcwd())") == str(id_and_folder(relayed, jupyter)[1])
    assert str(jupyter.token) not in await printed(relayed, "print(dict(os.environ))")


async def test_a_server_with_authentication_off(tmp_path: Path) -> None:
    with jupyter_server(tmp_path, "/", is_open=True) as server:
        async with started(JupyterKernel(server.url, None)) as kernel:
            assert await printed(kernel, "6 * 7") == "42"
        async with started(JupyterKernel(server.url, "meant for another server")) as kernel:
            assert await printed(kernel, "6 * 7") == "42"
        assert httpx2.get(f"{server.url}/api/kernels", trust_env=False).json() == []


async def test_a_socket_dropped_between_cells_is_opened_again(
    relayed: JupyterKernel, relay: Relay, jupyter: Server, caplog: pytest.LogCaptureFixture
) -> None:
    caplog.set_level(logging.DEBUG)
    await printed(relayed, "runs = 0")
    relay.cut()
    assert await printed(relayed, "runs += 1; runs") == "1"
    assert str(jupyter.token) not in caplog.text


async def test_a_lost_request_is_sent_again(relayed: JupyterKernel, relay: Relay) -> None:
    await printed(relayed, "runs = 0")
    relay.loses_requests, relay.lost = True, b""
    running = asyncio.create_task(run(relayed, "runs += 1", silent=True))
    await until(lambda: relay.lost)
    relay.cut()
    await running
    assert await printed(relayed, "runs") == "1"


@pytest.mark.parametrize(
    "last_lost", [b"wo\\n", b'"execute_reply"'], ids=["mid-cell", "at its end"]
)
async def test_lost_replies_are_made_up_for_and_nothing_runs_twice(
    relayed: JupyterKernel, relay: Relay, jupyter: Server, last_lost: bytes
) -> None:
    folder, seen = id_and_folder(relayed, jupyter)[1], list[Output]()
    await printed(relayed, "runs = 0")
    code = f"runs += 1; print('one')\n{WAIT.format('a')}print('two')\n{WAIT.format('b')}1 / 0"
    outputs = Outputs(seen.append)
    running = asyncio.create_task(relayed.execute(code, outputs))
    await until(lambda: seen)
    relay.loses_replies, relay.lost = True, b""
    (folder / "a").touch()
    if b"reply" in last_lost:
        (folder / "b").touch()
    await until(lambda: last_lost in relay.lost)
    relay.cut()
    (folder / "b").touch()
    await running
    assert text(outputs) == "one\ntwo\nZeroDivisionError: division by zero"
    assert outputs.error and outputs.error.name == "ZeroDivisionError"
    assert await printed(relayed, "os.remove('a'); os.remove('b'); runs") == "1"


async def test_pings_find_a_socket_that_went_silent(
    relayed: JupyterKernel, relay: Relay, monkeypatch: pytest.MonkeyPatch
) -> None:
    with monkeypatch.context() as patch:
        patch.setattr(channel, "PING_SECONDS", 0.05)
        relay.cut()
        await printed(relayed, "runs = 0")
    monkeypatch.setattr(jupyter_module, "POLL_SECONDS", float("inf"))
    relay.loses_replies, relay.lost = True, b""
    running = asyncio.create_task(printed(relayed, "runs += 1; runs"))
    await until(lambda: b"HTTP/1.1 200" in relay.lost)  # it has begun to reconnect
    relay.cut()
    assert await running == "1"


async def test_a_restart_by_someone_else_is_a_death(
    relayed: JupyterKernel, relay: Relay, jupyter: Server
) -> None:
    id, folder = id_and_folder(relayed, jupyter)
    relay.cut()  # so that nothing announces it
    call(jupyter, "POST", f"/{id}/restart")
    with pytest.raises(KernelDied, match="restarted"):
        await run(relayed, "open('stray', 'w').close()")
    await relayed.restart()
    assert await printed(relayed, "import os, time; print(os.getcwd())") == str(folder)
    assert not (jupyter.root / "stray").exists()


async def test_a_server_that_stays_away_is_given_up(
    jupyter: Server, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(jupyter_module, "RECONNECT_SECONDS", 0.1)
    with relay_to(jupyter.url) as relay:
        first = JupyterKernel(relay.url, jupyter.token)
        await first.start()
        id, folder = id_and_folder(first, jupyter)
        code = "import time; kept = 7; open('began', 'w').close(); time.sleep(600)"
        address, running = first.address, asyncio.create_task(run(first, code))
        await until((folder / "began").exists)
    with pytest.raises(KernelDied, match="connection to the kernel was lost"):
        await running
    await first.close()

    # The kernel is still busy, as after a kill of the client. Its address finds it again.
    monkeypatch.setattr(jupyter_module, "YIELD_SECONDS", 60)
    async with started(JupyterKernel(jupyter.url, jupyter.token, address=address)) as second:
        assert (second.is_reattached, second.address) == (True, address)
        assert await printed(second, "kept") == "7"
        call(jupyter, "DELETE", f"/{id}")
        with pytest.raises(KernelDied):
            await run(second, "kept")
    assert not folder.exists()


async def test_a_stale_address_gives_a_new_kernel_and_close_leaves_nothing(jupyter: Server) -> None:
    before = {kernel["id"] for kernel in call(jupyter, "GET")}
    stale = "0-0-0-0-0/nbpilot-00"
    async with started(JupyterKernel(jupyter.url, jupyter.token, address=stale)) as kernel:
        assert not kernel.is_reattached
        assert await failure(kernel, "kept") == "NameError"
        folder = id_and_folder(kernel, jupyter)[1]
        code = "import time; open('began', 'w').close(); time.sleep(600)"
        running = asyncio.create_task(run(kernel, code))
        await until((folder / "began").exists)
        running.cancel()
    assert {kernel["id"] for kernel in call(jupyter, "GET")} == before
    assert not folder.exists()


async def test_what_is_wrong_is_said_without_the_token(jupyter: Server) -> None:
    with nothing_listening() as closed:
        cases = {
            "refused the token: set JUPYTER_TOKEN": JupyterKernel(jupyter.url, "hush"),
            "needs a token": JupyterKernel(jupyter.url, None),
            "cannot reach the Jupyter server": JupyterKernel(f"{closed}/?token=hush", None),
            "HTTP 404": JupyterKernel(f"{jupyter.url}/wrong", jupyter.token),
            "no Python kernel 'r'; it has: .*python3": JupyterKernel(
                jupyter.url, jupyter.token, "r"
            ),
            "starts with http": JupyterKernel("ftp://127.0.0.1?token=hush", None),
        }
        for cause, kernel in cases.items():
            with pytest.raises(InputError, match=cause) as refusal:
                async with started(kernel):
                    pass
            assert "hush" not in str(refusal.value)
