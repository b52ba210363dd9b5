"""A local kernel's life and death, with and without the sandbox."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil
import pytest

from kernels.driving import is_running, needs_sandbox, printed, run, started, until
from nbpilot_client.errors import InputError
from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.local import LocalKernel
from nbpilot_client.kernels.scratch import PREFIX, Scratch

pytestmark = pytest.mark.anyio
both = pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=needs_sandbox)])

DAEMON = "import subprocess; subprocess.run('sleep 600 &', shell=True, start_new_session=True)\n"
HOLD_THE_GIL = "import re; open('began', 'w').close(); re.match('(a*)*b', 'a' * 99)"
CLIENT = """
import asyncio, pathlib, sys
from nbpilot_client.kernels.local import LocalKernel
from nbpilot_client.kernels.outputs import Outputs
async def main(folder, sandbox, code):
    kernel = LocalKernel(pathlib.Path(folder), sandbox=sandbox == 'True')
    await kernel.start()
    await kernel.execute(code, Outputs())
asyncio.run(main(*sys.argv[1:]))
"""


@pytest.fixture
def temporary(monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    """A temporary folder that no other test uses, with a path short enough for sockets."""
    with tempfile.TemporaryDirectory(dir="/tmp") as path:
        monkeypatch.setenv("TMPDIR", path)
        monkeypatch.setattr(tempfile, "tempdir", path)
        yield Path(path)


def working_in(folder: Path) -> list[psutil.Process]:
    return [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(folder.resolve())]


def install_kernel(folder: Path, name: str, argv: list[str], language: str = "python") -> None:
    (folder / "kernels" / name).mkdir(parents=True)
    spec = {"argv": argv, "language": language, "display_name": name, "env": {"FLAVOUR": name}}
    (folder / "kernels" / name / "kernel.json").write_text(json.dumps(spec))


@both
async def test_many_starts_leave_nothing(tmp_path: Path, temporary: Path, sandbox: bool) -> None:
    counts = []
    for _ in range(3):
        async with started(LocalKernel(tmp_path, sandbox=sandbox)) as kernel:
            await printed(kernel, DAEMON)
            # The shell returns once it has forked, which may be before its child becomes `sleep`.
            await until(lambda: "sleep" in [process.name() for process in working_in(tmp_path)])
        assert working_in(tmp_path) == list(temporary.iterdir()) == []
        counts.append(psutil.Process().num_fds())  # which has the ports too
    assert counts[-1] <= counts[0]


@both
@pytest.mark.parametrize("moment", ["starting", "holding the GIL"])
async def test_a_killed_client_leaves_nothing(
    tmp_path: Path, temporary: Path, sandbox: bool, moment: str
) -> None:
    command = [sys.executable, "-c", CLIENT, str(tmp_path), str(sandbox), DAEMON + HOLD_THE_GIL]
    with subprocess.Popen(command) as client:
        try:
            is_early = moment == "starting"
            await until(lambda: working_in(tmp_path) if is_early else (tmp_path / "began").exists())
        finally:
            client.kill()
    await until(lambda: not working_in(tmp_path))
    assert list(temporary.iterdir()) == []


async def test_a_cancelled_start_leaves_nothing(tmp_path: Path, temporary: Path) -> None:
    starting = asyncio.create_task(LocalKernel(tmp_path).start())
    await until(lambda: working_in(tmp_path))
    starting.cancel()
    await asyncio.wait([starting])
    assert working_in(tmp_path) == list(temporary.iterdir()) == []


async def test_a_killed_supervisor_takes_the_kernel_along(tmp_path: Path) -> None:
    async with started(LocalKernel(tmp_path)) as kernel:
        process = psutil.Process(int(await printed(kernel, "import os; os.getpid()")))
        os.kill(process.ppid(), 9)
        await until(lambda: not is_running(process))
        with pytest.raises(KernelDied, match="was killed") as death:
            await run(kernel, "1")
        assert not death.value.by_cell


def test_abandoned_scratch_folders_are_swept_and_those_in_use_are_not(temporary: Path) -> None:
    in_use, abandoned = Scratch(), temporary / f"{PREFIX}old"
    abandoned.mkdir()
    for path in (in_use.path, abandoned):
        os.utime(path, (0, 0))
    Scratch().remove()
    assert list(temporary.resolve().iterdir()) == [in_use.path]
    in_use.remove()


@both
async def test_an_interrupt_reaches_c_code_and_a_crash_is_named(
    tmp_path: Path, sandbox: bool
) -> None:
    async with started(LocalKernel(tmp_path, sandbox=sandbox)) as kernel:
        running = asyncio.create_task(run(kernel, HOLD_THE_GIL))
        await until((tmp_path / "began").exists)
        await kernel.interrupt()
        error = (await running).error
        assert error and error.name == "KeyboardInterrupt"
        with pytest.raises(KernelDied, match="Segmentation fault") as death:
            await run(kernel, "import ctypes; ctypes.string_at(0)")
        assert death.value.by_cell


async def test_exit_is_blamed_on_its_own_cell_and_open_files_are_flushed(tmp_path: Path) -> None:
    async with started(LocalKernel(tmp_path)) as kernel:
        with pytest.raises(KernelDied, match=r"called exit\(\)"):
            await run(kernel, "file = open('note', 'w'); file.write('kept'); exit()")
    assert (tmp_path / "note").read_text() == "kept"


async def test_closing_finalises_what_only_a_cycle_holds(tmp_path: Path) -> None:
    code = """
class Log:
    def __del__(self, open=open):
        with open('note', 'w') as file: file.write('kept')
log = Log(); log.itself = log"""
    async with started(LocalKernel(tmp_path)) as kernel:
        await run(kernel, code)
    assert (tmp_path / "note").read_text() == "kept"


@both
async def test_the_memory_limit_counts_what_cells_start(tmp_path: Path, sandbox: bool) -> None:
    async with started(LocalKernel(tmp_path, sandbox=sandbox, memory_limit=200 * 2**20)) as kernel:
        assert await printed(kernel, "import mmap; len(mmap.mmap(-1, 2**30))") == str(2**30)
        greedy = "import time; held = b'x' * 2**28; time.sleep(600)"
        with pytest.raises(KernelDied, match=r"more memory than 200 MiB") as death:
            await run(
                kernel,
                f"import subprocess, sys; subprocess.run([sys.executable, '-c', {greedy!r}])",
            )
        assert death.value.by_cell


@needs_sandbox
async def test_numerical_libraries_work_under_a_limit_in_the_sandbox(tmp_path: Path) -> None:
    code = """
import lightgbm, numpy, pyarrow
x = numpy.random.default_rng(0).random((200, 3))
lightgbm.train({'verbose': -1}, lightgbm.Dataset(x, x[:, 0]), 2)
pyarrow.array((x @ x.T)[0]).to_numpy().shape"""
    async with started(LocalKernel(tmp_path, sandbox=True, memory_limit=2**30)) as kernel:
        assert await printed(kernel, code) == "(200,)"


@both
async def test_a_named_kernel_has_its_settings_and_none_of_our_keys(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, sandbox: bool
) -> None:
    install_kernel(
        tmp_path, "mine", ["python", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    for name in ("ANTHROPIC_API_KEY", "NBPILOT_TOKEN", "JUPYTER_TOKEN", "AN_ALIAS"):
        monkeypatch.setenv(name, "made-up-for-this-test")
    code = "import os; print(os.environ['FLAVOUR'], 'made-up' in str(os.environ))"
    async with started(LocalKernel(tmp_path, "mine", sandbox=sandbox)) as kernel:
        assert await printed(kernel, code) == "mine False"
        for process in working_in(tmp_path):
            assert "made-up" not in str(process.environ())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "no kernel is named 'absent'; installed: .*broken"),
        ("other", "runs R"),
        ("broken", "exited with code 1\nno luck"),
        ("moved", "/no/such/python: No such file"),
    ],
)
async def test_a_kernel_that_cannot_be_had_says_why(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch, name: str, cause: str
) -> None:
    install_kernel(tmp_path, "other", ["R"], "R")
    install_kernel(tmp_path, "broken", [sys.executable, "-c", "raise SystemExit('no luck')"])
    install_kernel(tmp_path, "moved", ["/no/such/python"])
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    with pytest.raises(InputError, match=cause):
        await LocalKernel(tmp_path, name).start()
