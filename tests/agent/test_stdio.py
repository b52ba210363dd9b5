"""`nbpilot mcp` as an agent starts it: a process, spoken to by the SDK's client."""

import base64
import io
import json
import os
import select
import signal
import socket
import subprocess
import sys
from pathlib import Path

import anyio
import psutil
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image

from agent.calling import TOTALS, reply, sales
from support.runs import journal_of, result_in

NBPILOT = [sys.executable, "-c", "from nbpilot_client.cli import main; main()", "mcp"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    (folder := tmp_path / "project").mkdir()
    sales().to_csv(folder / "sales.csv", index=False)
    return folder


def agent(project, **variables):
    command, *arguments = NBPILOT
    environment = os.environ | variables
    return Client(
        StdioServerParameters(command=command, args=arguments, env=environment, cwd=project)
    )


def kernels_in(project):
    found = psutil.Process().children(recursive=True)
    return [each for each in found if _works_in(each, project / "runs")]


def _works_in(process, folder):
    try:
        return Path(process.cwd()).is_relative_to(folder)
    except psutil.Error:
        return False


@pytest.mark.anyio
async def test_a_forecast_and_a_follow_up_give_plots_and_call_no_one(project):
    told = []

    async def on_progress(progress, total, message):
        told.append((progress, message))

    with socket.create_server(("127.0.0.1", 0)) as elsewhere:
        url = f"http://127.0.0.1:{elsewhere.getsockname()[1]}"
        settings = {
            "ANTHROPIC_API_KEY": "not-a-key",
            "ANTHROPIC_BASE_URL": url,
            "DSLC_BASE_URL": url,
        }
        async with agent(project, **settings) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            asked = {"data": ["sales.csv"], "problem": "forecast sales for the next 6 months"}
            first = await client.call_tool("run_analysis", asked, progress_callback=on_progress)
            run = first.structured_content["run"]
            second = await client.call_tool("ask", {"run": run, "message": "total sales by region"})
        assert not select.select([elsewhere], [], [], 0)[0]

    assert names == [
        "profile",
        "list_analyses",
        "run_analysis",
        "ask",
        "verify",
        "get_run",
        "export",
    ]
    found, totals = first.structured_content, second.structured_content
    assert found["specs"][0]["horizon"] == 6
    assert "a forecast of `sales`" in found["details"]
    assert found["answer"] in result_in(run)["answer"]
    assert [row[1] for row in found["tables"]["forecast"]["rows"]] == pytest.approx(
        [100 + 2 * month for month in range(36, 42)], rel=0.06
    )
    assert list(totals["tables"]) == ["answer"]
    assert dict(totals["tables"]["answer"]["rows"]) == dict(
        sales().groupby("region")["sales"].sum()
    )
    pictures = [image.data for result in (first, second) for image in result.content[1:]]
    assert len(set(pictures)) == 2
    for picture in pictures:
        assert 400 < Image.open(io.BytesIO(base64.b64decode(picture))).width <= 1200
    assert [number for number, _ in told] == sorted({number for number, _ in told})
    assert any(message.startswith("Step 2 of") for _, message in told)


@pytest.mark.anyio
async def test_a_cancelled_call_stops_its_kernel_and_can_be_resumed(project):
    kernels = []
    async with agent(project) as client:
        with anyio.CancelScope() as call:

            async def on_progress(progress, total, message):
                if message.startswith("Step") and not kernels:
                    kernels.extend(kernels_in(project))
                    call.cancel()

            asked = {"data": "sales.csv", "spec": TOTALS}
            await client.call_tool("run_analysis", asked, progress_callback=on_progress)
        assert kernels
        with anyio.fail_after(60):
            while any(kernel.is_running() for kernel in kernels):
                await anyio.sleep(0.05)
            while (listed := (await reply(client, "get_run"))["runs"][0])["status"] != "cancelled":
                await anyio.sleep(0.05)
        found = await reply(client, "run_analysis", run=listed["run"])
    assert found["status"] == "completed"
    assert not journal_of(listed["run"], "resumed")[0]["setup"].get("sandbox")


@pytest.mark.parametrize("ending", ["stdin closes", "SIGTERM"])
def test_stdout_is_all_protocol_and_an_ending_saves_the_run(project, ending):
    client = {"name": "test", "version": "1"}
    opening = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    call = {"name": "run_analysis", "arguments": {"data": ["sales.csv"], "spec": TOTALS}}
    messages = [
        {"id": 1, "method": "initialize", "params": opening},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call | {"_meta": {"progressToken": 1}}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*NBPILOT, project], **pipes) as server:
        server.stdin.writelines(json.dumps({"jsonrpc": "2.0"} | each) + "\n" for each in messages)
        server.stdin.flush()
        lines = [server.stdout.readline()]
        while lines[-1] and "Step 1" not in lines[-1]:
            lines.append(server.stdout.readline())
        kernels = kernels_in(project)
        server.send_signal(signal.SIGTERM) if ending == "SIGTERM" else server.stdin.close()
        assert server.wait(60) == 0
        lines += server.stdout.readlines()
    assert all(json.loads(line)["jsonrpc"] == "2.0" for line in lines)
    assert kernels
    assert not any(kernel.is_running() for kernel in kernels)
    [run] = (project / "runs").iterdir()
    assert result_in(run)["status"] == "cancelled"
    assert "*" in (run / ".gitignore").read_text().split()
