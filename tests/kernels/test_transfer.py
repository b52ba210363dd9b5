"""What is fetched from a remote kernel, and what never is."""

import json
import os
import shutil
from collections.abc import AsyncIterator
from pathlib import Path
from unittest.mock import AsyncMock

import pytest

from kernels.driving import printed, started
from kernels.servers import Server
from nbpilot_client.export import folder as names
from nbpilot_client.kernels import reserved
from nbpilot_client.kernels.backend import BackendKernel
from nbpilot_client.kernels.files_source import MAX_LISTED
from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.outputs import Sink
from nbpilot_client.kernels.transfer import Transfer
from nbpilot_client.store import journal

pytestmark = pytest.mark.anyio


@pytest.fixture(scope="module")
async def remote(ours: Server) -> AsyncIterator[BackendKernel]:
    async with started(BackendKernel(ours.url, ours.token)) as kernel:
        yield kernel


@pytest.fixture
def far(remote: BackendKernel, ours: Server) -> Path:
    """The kernel's folder, emptied of what other tests made."""
    folder = ours.root / str(remote.address)
    for path in folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return folder


class Scripted(BackendKernel):
    """Claims to have the given files, each holding `x`."""

    def __init__(self, files: list[str], size: int = 1) -> None:
        self.is_borrowed, self._files, self._size = False, files, size

    async def execute(self, code: str, outputs: Sink, *, silent: bool = False) -> None:
        value: object = "eA=="
        if '["changes", ' in code:
            value = {name: [self._size, 0, 0] for name in self._files[:MAX_LISTED]}
            self._files = self._files[MAX_LISTED:]
        outputs.receive("display_data", {"data": {"text/html": json.dumps({"value": value})}})


async def test_only_what_differs_is_moved(remote: BackendKernel, far: Path, tmp_path: Path) -> None:
    transfer = Transfer(remote, tmp_path)
    (tmp_path / "input").write_text("one")
    await transfer.push(["input"])
    inode = (far / "input").stat().st_ino
    await transfer.push(["input"])
    assert (far / "input").stat().st_ino == inode
    (tmp_path / "input").write_text("two")
    await transfer.push(["input"])
    assert (far / "input").read_text() == "two"

    for version, (content, fetched) in enumerate([("a", ["made"]), ("b", ["made"]), ("b", [])]):
        (far / "made").write_text(content)
        os.utime(far / "made", (version, version))
        assert await transfer.pull() == fetched
        assert (tmp_path / "made").read_text() == content


async def test_files_go_as_code_where_there_is_no_upload(
    remote: BackendKernel, far: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(remote, "upload", AsyncMock(return_value=False))
    monkeypatch.setattr("nbpilot_client.kernels.transfer.PIECE_BYTES", 100)
    (tmp_path / "input").write_bytes(bytes(range(256)))
    await Transfer(remote, tmp_path).push(["input"])
    assert [path.read_bytes() for path in far.iterdir()] == [bytes(range(256))]


async def test_a_cell_may_change_folder_and_its_links_stay_behind(
    remote: BackendKernel, far: Path, tmp_path: Path
) -> None:
    transfer = Transfer(remote, tmp_path)
    await transfer.push([])
    await printed(remote, "import os; os.mkdir('sub'); os.chdir('sub')")
    await printed(remote, "open('a', 'w').close(); os.symlink('a', 'b'); os.mkfifo('c')")
    assert await transfer.pull() == ["sub/a"]
    await printed(remote, "os.chdir('..')")


async def test_a_restart_is_noticed_and_pushing_again_mends_it(
    remote: BackendKernel, far: Path, tmp_path: Path
) -> None:
    transfer = Transfer(remote, tmp_path)
    await transfer.push([])
    await remote.restart()
    with pytest.raises(KernelDied):
        await transfer.pull()
    await transfer.push([])
    (far / "after").touch()
    assert await transfer.pull() == ["after"]


async def test_a_remote_cannot_write_outside_or_over_our_files(tmp_path: Path) -> None:
    folder = tmp_path / "run"
    folder.mkdir()
    (folder / "way").symlink_to(tmp_path)
    (folder / "file").write_text("kept")
    refused = [
        *(
            "../up",
            "a/../../up",
            str(tmp_path / "up"),
            "way/up",
            "way",
            "",
            "a//b",
            "a\0",
            "x" * 300,
        ),
        *(*reserved.NAMES, "data/a.csv", "./journal.jsonl", "Journal.JSONL", "report.html. "),
        *(".env", ".git/hooks/pre-commit", "file/under"),
    ]
    assert await Transfer(Scripted([*refused, "fine/a"]), folder).pull() == ["fine/a"]
    there = sorted(str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*"))
    assert there == ["run", "run/file", "run/fine", "run/fine/a", "run/way"]


async def test_a_file_arrives_whole_or_not_at_all(tmp_path: Path) -> None:
    (tmp_path / "a").write_text("old")
    assert await Transfer(Scripted(["a"], size=2), tmp_path).pull() == []
    with pytest.raises(OSError, match="no room here for a"):
        await Transfer(Scripted(["a"], size=2**70), tmp_path).pull()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


async def test_more_files_than_one_listing_holds(tmp_path: Path) -> None:
    files = [str(number) for number in range(MAX_LISTED + 1)]
    assert await Transfer(Scripted(files), tmp_path).pull() == files


def test_the_reserved_names_cover_the_run_folder() -> None:
    written = (names.NOTEBOOK, names.REPORT, names.RESULT, names.STATE, names.TRANSITIONS)
    assert {*written, names.LOCK, journal.FILE} <= reserved.NAMES
