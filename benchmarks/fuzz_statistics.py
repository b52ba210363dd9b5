"""Damages Stata, SPSS and SAS files at random. Each must be read or refused, and nothing crash.

python benchmarks/fuzz_statistics.py [TRIALS]

Their reader is written in C, so each trial runs in a fork (Linux and macOS).
"""

import gzip
import os
import random
import signal
import sys
from collections import Counter
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyreadstat

from nbpilot_client.intake import IntakeError, profile_file

CPU_SECONDS = 10
SAS = Path(__file__).parents[1] / "tests/intake/sas/trial.sas7bdat.gz"
LABELS = {"variable_value_labels": {"Q": {1: "Low", 2: "Middling", 3: "High"}}}
WRITERS = {
    "dta": partial(pyreadstat.write_dta, **LABELS),
    "old dta": partial(pyreadstat.write_dta, version=12, **LABELS),
    "sav": partial(pyreadstat.write_sav, row_compress=True, missing_ranges={"Q": [3]}, **LABELS),
    "zsav": partial(pyreadstat.write_sav, compress=True, **LABELS),
    "por": pyreadstat.write_por,
    "xpt": pyreadstat.write_xport,
    "sas7bdat": lambda _, file: file.write_bytes(gzip.decompress(SAS.read_bytes())),
}


def damaged(content: bytes, dice: random.Random) -> bytes:
    """Changes bytes in and beside those that are in use, since much of a file is padding."""
    changed, used = bytearray(content), [at for at, byte in enumerate(content) if byte]
    for _ in range(dice.choice([1, 2, 8])):
        at = min(dice.choice(used) + dice.randrange(4), len(content) - 1)
        changed[at] = dice.choice([0, 127, 255, dice.randrange(256)])
    return bytes(changed)


def outcome(file: Path) -> str:
    if not (child := os.fork()):
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        status = 2
        try:
            profile_file(file)
            status = 0
        except IntakeError:
            status = 1
        finally:
            os._exit(status)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {0: "read", 1: "refused", -signal.SIGPROF: "slow"}.get(status, f"crashed ({status})")


def main(trials: int) -> None:
    rows = np.arange(12)
    table = pd.DataFrame({"Q": rows % 3 + 1, "X": rows / 7, "T": ["some text", "b"] * 6})
    with TemporaryDirectory() as folder:
        file = Path(folder, "table")
        for name, write in WRITERS.items():
            write(table, file)
            content, tally = file.read_bytes(), Counter[str]()
            for trial in range(trials):
                file.write_bytes(damaged(content, random.Random(trial)))
                tally[outcome(file)] += 1
            print(name, dict(tally), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
