"""Stopping a run in every way, and going on."""

import errno
import json
import signal
from contextlib import contextmanager

import psutil
import pytest

from kernels.servers import jupyter_server, our_backend
from nbpilot_client.store.journal import Journal
from support.runs import journal_of, notebook_in, result_in, shown, sources
from support.scripted import Script, code, step
from support.serving import nbpilot, serving, started, wait_for

COUNTED = "import os, time\nopen('starts', 'a').write('x')\nx = 6"
WAITS = "open('waiting', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.02)"


@contextmanager
def served(*steps):
    script = Script(*steps)
    with serving(script.app) as url:
        script.url = url
        yield script


def waiting_script():
    return served(step("a", code(COUNTED)), step("b", code(WAITS) + code("x * 7")))


def gone(processes):
    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return wait_for(lambda: not any(map(is_alive, processes)))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
def test_after_a_signal_no_kernel_stays_and_no_call_is_repeated(tmp_path, number):
    with waiting_script() as script:
        with started("run", "Go", "--out", tmp_path, "--server", script.url) as process:
            wait_for((tmp_path / "waiting").exists)
            assert "another nbpilot process" in nbpilot("resume", tmp_path).stderr
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(number)
            _, said = process.communicate()
        assert children and gone(children)
        if number != signal.SIGKILL:
            assert (process.returncode, result_in(tmp_path)["status"]) == (130, "cancelled")
            assert "nbpilot resume" in said and "Traceback" not in said
            assert sources(tmp_path) == [COUNTED, WAITS]
        with (tmp_path / "journal.jsonl").open("ab") as journal:
            journal.write(b'{"record": "ran", "cell": {"id": "to')
        (tmp_path / "go").touch()
        assert nbpilot("resume", tmp_path).returncode == 0
    assert shown(notebook_in(tmp_path)) == ["", "", "42"]
    assert (len(script.plannings), len(script.generatings)) == (5, 2)


@pytest.mark.parametrize(
    ("server", "flag", "variable"),
    [
        (jupyter_server, "--jupyter-url", "JUPYTER_TOKEN"),
        (our_backend, "--backend-url", "NBPILOT_TOKEN"),
    ],
    ids=["jupyter", "backend"],
)
def test_a_remote_kernel_that_is_still_alive_is_used_again(tmp_path, server, flag, variable):
    (tmp_path / "in.csv").write_text("a,b\n1,2\n3,4\n")
    (tmp_path / "remote").mkdir()
    out = tmp_path / "run"
    ending = "open('out.txt', 'w').write(open('data/in.csv').read());\nx * 7"
    steps = step("a", code(COUNTED)), step("b", code(WAITS) + code(ending))
    with served(*steps) as script, server(tmp_path / "remote") as remote:
        arguments = ["--data", tmp_path / "in.csv", "--out", out, "--server", script.url]
        env = {variable: remote.token}
        with started("run", "Go", *arguments, flag, remote.url, env=env) as process:
            waiting = wait_for(lambda: next(remote.root.rglob("waiting"), None))
            process.kill()
        (waiting.parent / "go").touch()
        done = nbpilot("resume", out, env=env)
    assert done.returncode == 0, done.stderr
    assert shown(notebook_in(out))[-1] == "42"
    assert (out / "starts").read_text() == "x", "the first cell was not run again"
    assert (out / "out.txt").read_text() == "a,b\n1,2\n3,4\n"
    assert remote.token not in (out / "journal.jsonl").read_text()


def test_max_steps_pauses_and_resume_does_not_inherit_it(tmp_path):
    data, out = tmp_path / "in.csv", tmp_path / "run"
    data.write_text("a,b\n1,2\n3,4\n")
    with served(step("a", code("x = 1") + code("x + 1") + code("x + 2"))) as script:
        env = {"MAX_EXECUTION_STEPS": "2", "DSLC_BASE_URL": script.url}
        paused = nbpilot("run", "Go", "--data", data, "--out", out, "--json", env=env)
        assert (paused.returncode, json.loads(paused.stdout)["status"]) == (3, "paused")
        assert sources(out) == ["x = 1"]
        (out / "data" / "in.csv").write_text("a,b\n9,9\n")
        refused = nbpilot("resume", out)
        assert (refused.returncode, "in.csv is not the file" in refused.stderr) == (2, True)
        (out / "data" / "in.csv").write_text(data.read_text())
        moved = out.rename(tmp_path / "moved")
        assert nbpilot("resume", moved, env=env).returncode == 0
    assert (shown(notebook_in(moved)), len(script.generatings)) == (["", "2", "3"], 1)


def test_a_full_disk_ends_the_run_with_its_cause_and_loses_nothing(tmp_path, monkeypatch):
    class FillsUp:
        def __init__(self, file):
            self.file, self.truncate, self.close, self.fileno = (
                file,
                file.truncate,
                file.close,
                file.fileno,
            )

        def write(self, data):
            if b"second" in bytes(data) and b'"ran"' in bytes(data):
                self.file.write(data[:20])
                raise OSError(errno.ENOSPC, "No space left on device")
            return self.file.write(data)

    def opened(journal, folder, opening=Journal.__init__):
        opening(journal, folder)
        journal._file = FillsUp(journal._file)

    import nbpilot_client

    monkeypatch.setattr(Journal, "__init__", opened)
    with served(step("a", code("x = 1") + code("'second', x"))) as script:
        result = nbpilot_client.run("Go", out=tmp_path, server=script.url)
        assert (result.status, "No space left" in result.message) == ("failed", True)
        assert nbpilot("resume", tmp_path).returncode == 0
    assert shown(notebook_in(tmp_path)) == ["", "('second', 1)"]


def test_a_step_that_failed_is_started_anew(tmp_path):
    with served(
        step("a", code("x = 1")), step("b", code("y = 2") + code("open('fixed').close()"))
    ) as script:
        assert nbpilot("run", "Go", "--out", tmp_path, "--server", script.url).returncode == 1
        (tmp_path / "fixed").touch()
        assert nbpilot("resume", tmp_path).returncode == 0
    assert sources(tmp_path) == ["x = 1", "y = 2", "open('fixed').close()"]


def test_a_kernel_that_is_killed_from_outside_is_replaced_without_troubling_the_planner(tmp_path):
    dies_once = "if not os.path.exists('died'): open('died', 'w').close(); os.kill(os.getpid(), 9)"
    script = Script(step("a", code(COUNTED) + code(dies_once) + code("x")))
    assert script.run(tmp_path).status == "completed"
    assert (shown(notebook_in(tmp_path)), journal_of(tmp_path, "failed")) == (["", "", "6"], [])
