"""The command and the Python API as a user meets them."""

import asyncio
import json
import socket
import subprocess
import sys

import pandas as pd
import pytest
import tomli

import nbpilot_client
from kernels.servers import nothing_listening
from nbpilot_client import InputError
from nbpilot_client.kernels import sandbox
from support.runs import notebook_in, shown
from support.scripted import Script, code, step
from support.serving import ROOT, nbpilot, serving


@pytest.fixture
def table(tmp_path):
    rows = [f"{n % 7},{n % 5},{2 * (n % 7) + n % 5 + n % 3}" for n in range(80)]
    (tmp_path / "t.csv").write_text("\n".join(["rooms,age,price", *rows]))
    return tmp_path / "t.csv"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"data": "absent.csv"}, "absent.csv: no such file"),
        ({"data": ROOT}, "expected a file"),
        ({"data": []}, "needs data"),
        ({"data": 5}, "paths, URLs or DataFrames"),
        ({"problem": " "}, "problem is empty"),
        ({"target": "prise"}, "did you mean 'price'"),
        ({"exclude": ["colour"]}, "--exclude: the data has no column 'colour'"),
        ({"split": "sideways"}, "grouped:COLUMN"),
        ({"metric": "vibes"}, "unknown metric"),
        ({"time_budget": 0}, "--time-budget"),
        ({"memory_limit": "plenty"}, "--memory-limit"),
        ({"engine": "claude"}, "ANTHROPIC_API_KEY"),
        ({"kernel": "absent"}, "no kernel is named"),
        ({"server": "somewhere"}, "starts with http"),
        ({"knowledge": "absent"}, "--knowledge"),
    ],
    ids=lambda value: str(value)[:30] if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_leaves_nothing_behind(table, tmp_path, arguments, cause):
    given = {"problem": "Predict price", "data": table, "out": tmp_path / "a" / "b"} | arguments
    with pytest.raises(InputError, match=cause):
        nbpilot_client.run(**given)
    assert list(tmp_path.iterdir()) == [table]


def test_an_unreadable_file_is_named_as_the_user_gave_it(tmp_path):
    (tmp_path / "paper.csv").write_text("%PDF-1.7")
    done = nbpilot("run", "Go", "--data", "paper.csv", cwd=tmp_path)
    assert done.stderr == "nbpilot: Cannot read paper.csv: it is a PDF document.\n"


def test_letters_that_the_terminal_lacks_are_escaped(tmp_path):
    (tmp_path / "t.csv").write_text("größe,b\n1,x\n2,y\n", encoding="utf-8")
    done = nbpilot("profile", tmp_path / "t.csv", env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, r"gr\xf6\xdfe" in done.stdout) == (0, True)


def test_a_port_in_use_is_exit_2_with_a_way_out():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = nbpilot("serve", "--port", taken.getsockname()[1])
    assert (done.returncode, "choose another with --port" in done.stderr) == (2, True)


def test_the_version_is_the_projects():
    project = tomli.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert nbpilot("--version").stdout == f"nbpilot {project['version']}\n"


def test_an_unreachable_server_is_exit_2_without_a_traceback(table, tmp_path):
    with nothing_listening() as nowhere:
        done = nbpilot("run", "Go", "--data", table, "--out", tmp_path / "o", "--server", nowhere)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (2, "", [table])
    assert nowhere in done.stderr and "Traceback" not in done.stderr


def test_an_unclear_target_is_exit_3_and_the_answer_takes_the_run_to_its_end(table, tmp_path):
    out = tmp_path / "run"
    problem = "Build a predictive model with R² > 0.99999"
    asked = nbpilot("run", problem, "--data", table, "--out", out, "--time-budget", 3)
    assert (asked.returncode, "price" in asked.stdout, "--answer" in asked.stderr) == (
        3,
        True,
        True,
    )
    journal = (out / "journal.jsonl").read_bytes()
    again = nbpilot("run", problem, "--data", table, "--out", out)
    assert (again.returncode, "already holds a run" in again.stderr) == (2, True)
    assert (out / "journal.jsonl").read_bytes() == journal
    done = nbpilot("resume", out, "--answer", "price", "--json")
    result = json.loads(done.stdout)
    assert (done.returncode, result["task"]["target"], result["goals"][0]["met"]) == (
        4,
        "price",
        False,
    )
    assert "Step 1 of" in done.stderr and "\x1b" not in done.stderr


def test_the_api_takes_a_dataframe_inside_a_running_event_loop(tmp_path):
    frame = pd.DataFrame({"v": [1.5, 2.5]}, index=pd.Index(["p", "q"], name="key"))

    def loading(request):
        return code(f"import pandas as pd\n{request['run']['files'][0]['load_code']}\nlist(df)")

    async def as_in_a_notebook():
        return Script(step("s", loading)).run(tmp_path, data=frame)

    assert asyncio.run(as_in_a_notebook()).status == "completed"
    assert shown(notebook_in(tmp_path)) == ["['key', 'v']"]


def test_settings_come_from_a_dot_env_file_and_flags_win(tmp_path):
    with serving(Script(step("s", code("1") + code("2"))).app) as url:
        (tmp_path / ".env").write_text(f"FEEDBACK_API_URL={url}/planning\nMAX_EXECUTION_STEPS=1\n")
        assert nbpilot("run", "Go", cwd=tmp_path).returncode == 3
        assert nbpilot("run", "Go", "--max-steps", 0, cwd=tmp_path).returncode == 0
    assert len(list((tmp_path / "runs").iterdir())) == 2


@pytest.mark.skipif(bool(sandbox.unavailable()), reason="bubblewrap cannot be used here")
def test_resume_and_verify_keep_the_sandbox(tmp_path):
    (tmp_path / "secret").touch()
    looking = code(f"import os; os.path.exists({str(tmp_path / 'secret')!r})")
    with serving(Script(step("s", looking + looking)).app) as url:
        arguments = ["--out", tmp_path / "run", "--server", url, "--sandbox", "--max-steps", 2]
        assert nbpilot("run", "Go", *arguments).returncode == 3
        assert nbpilot("resume", tmp_path / "run").returncode == 0
    assert shown(notebook_in(tmp_path / "run")) == ["False", "False"]
    assert nbpilot("verify", tmp_path / "run").returncode == 0


@pytest.mark.parametrize("command", ["--help", "apply-transition"])
def test_light_commands_load_nothing_heavy(tmp_path, command):
    examples = ROOT / "examples" / "states"
    files = ["--state-file", examples / "idle.json", "--transition-file", examples / "1-stages.xml"]
    arguments = [command, *files, "--output", tmp_path / "o"] if command != "--help" else [command]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", ROOT / "main.py", *arguments],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "typer" in imported) == (0, True)
    assert imported.isdisjoint({"pandas", "numpy", "anthropic", "jupyter_client", "starlette"})
