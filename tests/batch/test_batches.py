"""Whole batches, through the command."""

import json
import re
import signal

import psutil
import pytest
from joblib import cpu_count
from typer.testing import CliRunner

from batch.batching import cluster, jobs_file, listening, statuses_in, summary_in
from nbpilot_client import InputError
from nbpilot_client.cli.batch import commands
from support.claude import FARES
from support.runs import journal_of, notebook_in, result_in
from support.scripted import Script, code, step
from support.serving import nbpilot, serving, started, wait_for

NOTE_SURROUNDINGS = """
import json, os, pathlib
seen = dict(os.environ, cwd=os.getcwd(), data=open("data/fares.csv").read(), pid=os.getpid())
pathlib.Path("seen.json").write_text(json.dumps(seen));
"""


@pytest.fixture
def out(tmp_path):
    (tmp_path / "fares.csv").write_text(FARES)
    return tmp_path / "out"


def job(name, **more):
    return {"name": name, "problem": f"-{name}", "data": "fares.csv", **more}


def seen_by(folder):
    return json.loads((folder / "seen.json").read_text())


def gated(gate):
    """Its second step waits for `gate`, in the job named `slow` only."""
    wait = f"import time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.05)"
    return Script(
        step("first", code(NOTE_SURROUNDINGS)),
        step("second", lambda request: code(wait if problem_of(request) == "-slow" else "pass")),
    )


def problem_of(request):
    return request["run"]["problem"]


def steps_written(script, problem):
    requests = [request for request in script.generatings if problem_of(request) == problem]
    return [request["observation"]["location"]["current"]["step_id"] for request in requests]


def refusal(command):
    error = CliRunner().invoke(commands, [*map(str, command[1:])]).exception
    assert isinstance(error, InputError)
    return str(error)


def is_at_gate(folder):
    journal = folder / "journal.jsonl"
    return journal.exists() and "time.sleep" in journal.read_text()


def test_a_local_batch_is_stopped_resumed_and_then_skipped(tmp_path, out):
    script = gated(gate := tmp_path / "gate")
    with serving(script.app) as url:
        jobs = [job("slow", server=url), job("bad", target="absent"), job("quick", server=url)]
        command = ["batch", jobs_file(tmp_path, *jobs), "--out", out, "--workers=2"]
        with started(*command) as batch:
            wait_for(lambda: is_at_gate(out / "slow") and statuses_in(out)["quick"] != "pending")
            assert listening(batch.pid) == {"127.0.0.1"}
            assert "another batch" in refusal(command)
            batch.send_signal(signal.SIGINT)
            _, said = batch.communicate()
        assert batch.returncode == 130 and "Traceback" not in said, said
        assert statuses_in(out) == {"slow": "cancelled", "bad": "failed", "quick": "completed"}
        assert "no column 'absent'" in summary_in(out)["bad"]["message"]
        assert not (out / "bad").exists()
        seen = seen_by(out / "slow")
        assert not psutil.pid_exists(seen["pid"])
        assert (
            seen["OMP_NUM_THREADS"] == seen["LOKY_MAX_CPU_COUNT"] == str(max(1, cpu_count() // 2))
        )

        gate.touch()
        jobs_file(tmp_path, jobs[0], jobs[2])
        again = nbpilot(*command)
    assert again.returncode == 0, again.stderr
    assert "quick: completed earlier" in again.stderr and "[2/2] slow: completed" in again.stderr
    assert steps_written(script, "-slow").count("first") == 1
    assert steps_written(script, "-quick") == ["first", "second"]

    (tmp_path / "fares.csv").write_text(FARES + "first,9,Flo\n")
    assert re.search("line 1: .* differs in its data", refusal(command))


def test_a_cluster_loses_a_worker(tmp_path, out):
    script = gated(gate := tmp_path / "gate")
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "rules.md").write_text("Fares are in pounds.")
    with serving(script.app) as url, cluster(tmp_path / "cluster") as dask:
        jobs = [job("slow", server=url), job("quick", server=url, knowledge="notes")]
        command = ["batch", jobs_file(tmp_path, *jobs), "--out", out, "--scheduler", dask.address]
        with started(*command, env={"DRIVER_ONLY": "1", "ANTHROPIC_API_KEY": "not-real"}) as batch:
            wait_for(lambda: is_at_gate(out / "slow") and statuses_in(out)["quick"] != "pending")
            before = seen_by(out / "slow")
            dask.workers[before["WORKER_NAME"]].kill()
            wait_for(lambda: not psutil.pid_exists(before["pid"]))
            gate.touch()
            _, said = batch.communicate()
    assert batch.returncode == 0 and "slow: lost its worker" in said, said
    assert statuses_in(out) == {"slow": "completed", "quick": "completed"}
    assert steps_written(script, "-slow").count("first") == 1

    after = seen_by(out / "slow")
    assert after["WORKER_NAME"] != before["WORKER_NAME"] and "DRIVER_ONLY" not in after
    assert after["cwd"].startswith(str(tmp_path / "cluster" / after["WORKER_NAME"]))
    assert after["data"] == FARES
    assert before["OMP_NUM_THREADS"] == str(max(1, cpu_count() // 2))
    assert journal_of(out / "quick")[0]["run"]["pages"][0]["text"] == "Fares are in pounds."
    for folder in (out / "slow", out / "quick"):
        assert result_in(folder)["folder"] == str(folder)
        assert journal_of(folder, "noted")[0]["text"].endswith(f" in {folder}")
        assert notebook_in(folder).cells and (folder / "report.html").exists()
        assert (folder / "data" / "fares.csv").read_text() == FARES
        assert "*" in (folder / ".gitignore").read_text().split()


def test_one_cost_cap_covers_the_batch(tmp_path, out):
    def judge(request):
        """Any job costs 0.25 to plan, and `dear` needs a limit of 0.7 to go on."""
        if request["observation"]["location"]["current"]["stage_id"] is not None:
            return None
        if problem_of(request) == "-dear" and request["run"]["options"]["max_cost"] < 0.7:
            return {"targetAchieved": False, "stop": {"status": "paused", "message": "No money."}}
        return script._plan(request) | {"usage": {"cost_usd": 0.25}}

    def limits(name):
        asked = (r["run"] for r in script.plannings if problem_of(r) == f"-{name}")
        return list(dict.fromkeys(run["options"]["max_cost"] for run in asked))

    script = Script(step("only", code("pass")), judge=judge)
    with serving(script.app) as url:
        jobs = [job("dear", server=url), job("cheap", server=url)]
        command = ["batch", jobs_file(tmp_path, *jobs), "--out", out, "--workers=2", "--max-cost=1"]
        assert nbpilot(*command).returncode == 0
        assert (limits("dear"), limits("cheap")) == ([0.5, 0.75], [0.5])

        jobs_file(tmp_path, *jobs, job("late", server=url, problem="-dear"))
        assert nbpilot(*command).returncode == 3
    assert script.plannings[-1]["run"]["options"]["max_cost"] == 0.5
    assert [float(row["cost_usd"]) for row in summary_in(out).values()] == [0.25, 0.25, 0]


def test_a_job_may_be_a_spec_and_another_spec_is_another_job(tmp_path, out):
    explore = {"kind": "explore", "columns": ["fare"]}
    (tmp_path / "spec.json").write_text(json.dumps(explore))
    script = Script(step("only", code("pass")))
    with serving(script.app) as url:
        given = {"name": "a", "data": "fares.csv", "server": url}
        command = ["batch", jobs_file(tmp_path, given | {"spec": "spec.json"}), "--out", out]
        assert nbpilot(*command).returncode == 0
        assert script.plannings[0]["run"]["specs"] == [explore]
        jobs_file(tmp_path, given | {"spec": {"kind": "explore"}})
        assert "differs in its spec" in refusal(command)
