"""Kills the client, the server and the kernel, and cuts streams, at seeded random points.

    python benchmarks/faults.py [--faults 200] [--seed 0]

Each run must resume to the cells and results of an undisturbed one, and leave no process.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from common import NBPILOT, free_port, start_server

from kernels.servers import relay_to  # isort: skip

KINDS = ("client", "server", "kernel", "stream")
FAULTS_PER_RUN = 5


class Trial:
    def __init__(self, folder: Path, relay, port: int) -> None:
        self.folder, self.relay, self.port = folder, relay, port
        self.server: subprocess.Popen | None = None
        self.seen: set[psutil.Process] = set()

    def start_server(self) -> None:
        script = str(Path(__file__).with_name("fixed_server.py"))
        self.server = start_server([sys.executable, script, str(self.port)], self.port)

    def stop_server(self) -> None:
        self.server.kill()
        self.server.wait()

    def journal(self) -> list[bytes]:
        path = self.folder / "journal.jsonl"
        return path.read_bytes().split(b"\n")[:-1] if path.exists() else []

    def run(self, faults: list[tuple[int, str, float]]) -> Counter:
        """Each fault strikes a little after the journal has reached its length."""
        struck: Counter = Counter()
        for _ in range(len(faults) + 3):
            anew = ["run", "stateful", "--out", self.folder, "--server", self.relay.url]
            command = [*NBPILOT, *map(str, ["resume", self.folder] if self.journal() else anew)]
            with subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as client:
                while client.poll() is None:
                    with suppress(psutil.Error):
                        self.seen |= set(psutil.Process(client.pid).children(recursive=True))
                    if faults and self.is_due(*faults[0][:2]):
                        _, kind, delay = faults.pop(0)
                        time.sleep(delay * (kind != "stream"))
                        struck[kind] += self.strike(kind, client)
                    time.sleep(0.01)
            if client.returncode == 0:
                return struck
        raise AssertionError(f"{self.folder} did not complete")

    def is_due(self, length: int, kind: str) -> bool:
        journal = self.journal()
        streaming = [line for line in journal if b'"received"' in line or b'"generated"' in line]
        is_open = bool(streaming) and b'"received"' in streaming[-1]
        return len(journal) >= length and (kind != "stream" or is_open)

    def strike(self, kind: str, client: subprocess.Popen) -> bool:
        """Whether there was anything to strike."""
        if client.poll() is not None:
            return False
        if kind == "client":
            client.kill()
            client.wait()
            with suppress(FileNotFoundError), (self.folder / "journal.jsonl").open("ab") as journal:
                journal.write(b'{"record":"ra' * random.randrange(2))
        elif kind == "server":
            self.stop_server()
            self.start_server()
        elif kind == "stream":
            self.relay.cut()
        else:
            with suppress(psutil.Error, IndexError):
                psutil.Process(client.pid).children(recursive=True)[-1].kill()
                return True
            return False
        return True

    def outcome(self) -> tuple:
        cells = json.loads((self.folder / "notebook.ipynb").read_text(encoding="utf-8"))["cells"]
        result = json.loads((self.folder / "result.json").read_text(encoding="utf-8"))
        return cells, result | {"folder": ""}

    def survivors(self) -> list[psutil.Process]:
        alive = psutil.wait_procs(self.seen, timeout=0)[1]
        deadline = time.monotonic() + 30
        while alive and time.monotonic() < deadline:
            time.sleep(0.1)
            alive = [process for process in alive if _is_running(process)]
        return alive


def _is_running(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def campaign(wanted: int, seed: int, work: Path) -> tuple[Counter, int]:
    """The faults that struck, and the number of runs. Raises AssertionError if a run suffers."""
    random.seed(seed)
    port, struck, runs = free_port(), Counter(), 0
    with relay_to(f"http://127.0.0.1:{port}") as relay:
        trial = Trial(work / "undisturbed", relay, port)
        trial.start_server()
        try:
            trial.run([])
            expected, length = trial.outcome(), len(trial.journal())
            while struck.total() < wanted:
                runs += 1
                trial.folder, trial.seen = work / str(runs), set()
                kinds = [*KINDS, *random.choices(KINDS, k=FAULTS_PER_RUN - len(KINDS))]
                faults = [(random.randrange(length), kind, random.random() / 20) for kind in kinds]
                struck += trial.run(sorted(faults))
                assert trial.outcome() == expected, f"{trial.folder} differs, after {faults}"
                assert not trial.survivors(), f"{trial.folder} left a process"
        finally:
            trial.stop_server()
    return struck, runs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    struck, runs = campaign(options.faults, options.seed, Path(tempfile.mkdtemp()))
    print(f"{struck.total()} faults ({dict(struck)}) in {runs} runs: none suffered.")
