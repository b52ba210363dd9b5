"""The client of the backend API, against our server and the mock of the reference."""

import asyncio
from pathlib import Path

import httpx2
import pytest

from kernels.driving import failure, printed, run, started, text, until
from kernels.servers import Server, nothing_listening, relay_to
from nbpilot_client.errors import InputError
from nbpilot_client.kernels import backend
from nbpilot_client.kernels.backend import BackendKernel
from nbpilot_client.kernels.backend_items import read_items
from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.outputs import Outputs
from nbpilot_client.kernels.transfer import Transfer

pytestmark = pytest.mark.anyio


@pytest.fixture(params=["ours", "reference"])
def server(request: pytest.FixtureRequest) -> Server:
    found: Server = request.getfixturevalue(request.param)
    return found


def post(server: Server, path: str, **body: object) -> httpx2.Response:
    headers = {"Authorization": f"Bearer {server.token}"}
    return httpx2.post(server.url + path, json=body, headers=headers, timeout=60, trust_env=False)


async def test_a_borrowed_kernel_stays_the_users(server: Server, tmp_path: Path) -> None:
    async with started(BackendKernel(server.url, server.token)) as owner:
        await printed(owner, "theirs = 1; open('old.txt', 'w').write('theirs')")
        async with started(BackendKernel(server.url, server.token, owner.address)) as borrowed:
            assert borrowed.is_borrowed
            transfer = Transfer(borrowed, tmp_path)
            await transfer.push([])
            await printed(borrowed, "theirs += 1; open('new.txt', 'w').write('ours')")
            assert await transfer.pull() == ["new.txt"]
            (tmp_path / "old.txt").write_text("ours")
            with pytest.raises(InputError, match=r"another file named old\.txt"):
                await transfer.push(["old.txt"])
            with pytest.raises(InputError, match="never restarted"):
                await borrowed.restart()
        # What the user runs afterwards is shown as ever.
        reply = post(server, "/execute", notebook_id=owner.address, code="theirs").json()
        assert [item["content"] for item in reply["outputs"]] == ["2"]
    assert not any(server.root.glob("*/old.txt"))


async def test_an_address_finds_a_busy_kernel_again_until_it_is_gone(
    server: Server, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(backend, "YIELD_SECONDS", 60)
    with relay_to(server.url) as relay:
        first = BackendKernel(relay.url, server.token)
        await first.start()
        address = str(first.address)
        code = "import time; kept = 7; open('began', 'w').close(); time.sleep(600)"
        running = asyncio.create_task(run(first, code))
        await until((server.root / address / "began").exists)
    with pytest.raises(KernelDied, match="the execution backend"):
        await running
    await first.close()

    async with started(BackendKernel(server.url, server.token, address=address)) as second:
        assert (second.is_reattached, second.address) == (True, address)
        assert await printed(second, "kept") == "7"
    async with started(BackendKernel(server.url, server.token, address=address)) as third:
        assert not third.is_reattached
        assert await failure(third, "kept") == "NameError"


async def test_a_kernel_that_the_server_forgot_is_not_taken_for_the_same(server: Server) -> None:
    async with started(BackendKernel(server.url, server.token)) as kernel:
        post(server, "/shutdown", notebook_id=kernel.address)
        for _ in range(2):
            with pytest.raises(KernelDied):
                await run(kernel, "1")


async def test_what_is_wrong_is_said_without_the_token(ours: Server) -> None:
    with nothing_listening() as closed:
        cases = {
            "refused the token: set NBPILOT_TOKEN": BackendKernel(ours.url, "hush"),
            "cannot reach the execution backend": BackendKernel(closed, "hush"),
            "HTTP 404": BackendKernel(f"{ours.url}/wrong", ours.token),
            "a notebook_id has up to 64": BackendKernel(ours.url, ours.token, "../up"),
        }
        for cause, kernel in cases.items():
            with pytest.raises(InputError, match=cause) as refusal:
                async with started(kernel):
                    pass
            assert "hush" not in str(refusal.value)


def test_plain_items_are_read_too() -> None:
    outputs = Outputs()
    items = [
        {"type": "text", "content": "a\n"},
        None,
        {"type": "image", "content": "data:image/png;base64,AAAA"},
        {
            "type": "error",
            "content": "  Cell In[1], line 1\n    def (\n\x1b[31mSyntaxError\x1b[39m: no",
        },
    ]
    assert read_items(items, outputs)
    assert text(outputs) == "a\n[image]SyntaxError: no"
