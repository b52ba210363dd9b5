"""Jobs files, the batch command, and a real cluster on loopback."""

import csv
import json
import os
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import psutil

from support.serving import wait_for

QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def jobs_file(folder, *jobs):
    lines = [job if isinstance(job, str) else json.dumps(job) for job in jobs]
    (file := folder / "jobs.jsonl").write_text("\n".join(lines) + "\n")
    return file


def summary_in(out):
    with (out / "summary.csv").open(newline="", encoding="utf-8") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def statuses_in(out):
    return {name: row["status"] for name, row in summary_in(out).items()}


def listening(pid):
    """The addresses on which a process and its descendants listen."""
    family = [process := psutil.Process(pid), *process.children(recursive=True)]
    sockets = [socket for member in family for socket in member.net_connections("tcp")]
    return {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN}


@contextmanager
def cluster(folder, workers=2):
    """Each worker has a working and a temporary folder of its own."""
    with ExitStack() as stack:

        def start(name, *arguments):
            (home := folder / name).mkdir(parents=True)
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *QUIET],
                cwd=home,
                env=os.environ | {"TMPDIR": str(home), "WORKER_NAME": name},
                stderr=stack.enter_context((home / "log").open("w")),
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        contact = folder / "contact.json"
        scheduler = start("scheduler", "scheduler", "--port=0", f"--scheduler-file={contact}")
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        names = [f"worker{number}" for number in range(workers)]
        started = {n: start(n, "worker", address, "--nthreads=1", "--no-nanny") for n in names}
        wait_for(lambda: all("Registered to" in (folder / n / "log").read_text() for n in names))
        yield SimpleNamespace(address=address, scheduler=scheduler, workers=started)
