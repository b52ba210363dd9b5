"""What a sandboxed cell can and cannot reach, of things that these tests put there."""

import os
import socket
import subprocess
import sys
import venv
from collections.abc import AsyncIterator
from pathlib import Path

import pytest

from kernels.driving import failure, needs_sandbox, printed, started
from nbpilot_client.errors import InputError
from nbpilot_client.kernels import sandbox
from nbpilot_client.kernels.local import LocalKernel

pytestmark = [pytest.mark.anyio, needs_sandbox]


@pytest.fixture(scope="module")
def run_folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("around") / "run {cwd} å"
    folder.mkdir()
    (folder.parent / "outside.txt").write_text("private")
    (folder / ".env").write_text("private")
    return folder


@pytest.fixture(scope="module")
async def boxed(run_folder: Path) -> AsyncIterator[LocalKernel]:
    async with started(LocalKernel(run_folder, sandbox=True)) as kernel:
        # As in a run, all this comes only while the kernel starts.
        for name in ("linked", "hard"):
            (run_folder.parent / name).write_text(name)
        (run_folder / "data" / "linked").symlink_to(run_folder.parent / "linked")
        (run_folder / "data" / "hard").hardlink_to(run_folder.parent / "hard")
        await printed(kernel, "import os, socket; from pathlib import Path")
        with (run_folder / "journal.jsonl").open("a") as journal:
            journal.write("a record\n")
        yield kernel


async def test_a_loopback_listener_is_out_of_reach(boxed: LocalKernel) -> None:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        socket.create_connection(listener.getsockname()).close()
        code = f"socket.create_connection({listener.getsockname()!r})"
        assert await failure(boxed, code) == "ConnectionRefusedError"


async def test_a_file_outside_cannot_be_read_or_written(
    boxed: LocalKernel, run_folder: Path
) -> None:
    outside = run_folder.parent / "outside.txt"
    assert await failure(boxed, f"open({str(outside)!r})") == "FileNotFoundError"
    assert await failure(boxed, f"open({str(outside)!r}, 'w')") == "OSError"
    assert await failure(boxed, "os.symlink('../outside.txt', 'way'); open('way')")
    assert outside.read_text() == "private"


@pytest.mark.parametrize(
    "code",
    [
        "open('journal.jsonl')",
        "open('journal.jsonl', 'w')",
        "os.remove('journal.jsonl')",
        "Path('new').touch(); os.replace('new', 'journal.jsonl')",
        "open('.lock')",
        "os.remove('.lock')",
        "open('.env')",
        "open('data/hard', 'a')",
        "open('data/linked', 'a')",
        "os.link('data/hard', 'writable')",
        "os.rename('data', 'old')",
        "open('transitions/0001.xml', 'w')",
        "os.rmdir('versions')",
    ],
)
async def test_our_own_files_are_protected(boxed: LocalKernel, run_folder: Path, code: str) -> None:
    assert await failure(boxed, code) in ("OSError", "PermissionError")
    assert (run_folder / "journal.jsonl").read_text() == "a record\n"


async def test_inputs_can_be_read_and_results_written(boxed: LocalKernel, run_folder: Path) -> None:
    code = "Path('both').write_text(open('data/linked').read() + open('data/hard').read())"
    await printed(boxed, code)
    assert (run_folder / "both").read_text() == "linkedhard"


async def test_it_has_its_own_home_and_processes_and_no_privileges(boxed: LocalKernel) -> None:
    assert await printed(boxed, "print(Path.home())") == sandbox.HOME
    assert await printed(boxed, "len([p for p in os.listdir('/proc') if p.isdigit()])") == "2"
    assert "CapEff:\t0000000000000000" in await printed(
        boxed, "print(open('/proc/self/status').read())"
    )
    assert await printed(boxed, "any(Path.home().glob('.cache/matplotlib/fontlist*'))") == "True"


async def test_worker_processes_and_temporary_files_work(boxed: LocalKernel) -> None:
    code = """
import multiprocessing, tempfile
with multiprocessing.Pool(1) as pool, tempfile.TemporaryFile():
    print(pool.map(abs, [-1]))"""
    assert await printed(boxed, code) == "[1]"


def test_an_editable_install_shows_its_package_and_not_its_checkout(tmp_path: Path) -> None:
    checkout, folder = tmp_path / "checkout", tmp_path / "run"
    venv.create(checkout, symlinks=True)  # the worst case: the checkout is the prefix too
    (checkout / "mine").mkdir()
    (checkout / "mine" / "__init__.py").write_text("print('imported')")
    next(checkout.glob("lib/*/site-packages")).joinpath("mine.pth").write_text(str(checkout))
    hidden = [checkout / ".env", checkout / "notes.txt", checkout / "mine" / ".env"]
    for path in hidden:
        path.write_text("private")
    folder.mkdir()
    code = "import mine, subprocess, sys; subprocess.run(['cat', *sys.argv[1:]])"
    command = sandbox.wrap([str(checkout / "bin/python"), "-c", code, *map(str, hidden)], folder)
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "imported\n"
    assert result.stderr.count("cat: ") == len(hidden)


def test_wrap_adds_what_it_is_given_and_drops_the_environment(tmp_path: Path) -> None:
    folder, given, out = tmp_path / "run", tmp_path / "given", tmp_path / "out"
    folder.mkdir()
    out.mkdir()
    given.write_text("rows")
    code = """
import os, shutil, sys, nbpilot_protocols
shutil.copy(*sys.argv[1:])
print(os.access(sys.argv[1], os.W_OK), 'UNRELATED' in os.environ)"""
    argv = [sys.executable, "-c", code, str(given), str(out)]
    command = sandbox.wrap(argv, folder, writable=[out], readable=[given])
    assert subprocess.check_output(command, env=os.environ | {"UNRELATED": "1"}) == b"False False\n"
    assert (out / "given").read_text() == "rows"


async def test_a_linked_data_folder_is_refused(tmp_path: Path) -> None:
    (tmp_path / "data").symlink_to(tmp_path)
    with pytest.raises(InputError, match="data is a symbolic link"):
        await LocalKernel(tmp_path, sandbox=True).start()


async def test_without_bubblewrap_it_is_an_error(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sandbox, "unavailable", sandbox.unavailable.__wrapped__)
    with pytest.raises(InputError, match="bubblewrap is not installed"):
        await LocalKernel(tmp_path, sandbox=True).start()
