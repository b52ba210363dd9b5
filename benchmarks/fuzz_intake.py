"""Damages small tables of every format at random, and checks that intake stays sound.

    python benchmarks/fuzz_intake.py [--cases N] [--seed N]

A case passes if it is refused with a cause, or if its profile is valid JSON, describes the table
that its load code gives, and lets `read_like` give that table again.
"""

import argparse
import faulthandler
import json
import random
import tempfile
import traceback
import warnings
from collections import Counter
from pathlib import Path

import pandas as pd

from nbpilot_client.intake import IntakeError, profile_file, read_like

HANG_SECONDS = 30
TABLE = pd.DataFrame(
    {
        "id": range(1, 7),
        "city": ["Köln", "NA", "None", 'a "b", c', "two\nlines", None],
        "day": ["01/02/2024", "13/02/2024", None, "05/06/2024", "07/08/2024", "09/10/2024"],
        "price": ["$1,200.50", "($3.00)", "-", "$4", "$5", "$6"],
        "rate": [0.5, 1.234, None, -4.0, 1e9, 0.0],
        "zip": ["02134", "10001"] * 3,
        "paid": [True, False] * 3,
    }
)
PIECES = [
    *",;\t|\"'\\\n\r\0 #%$-.{}[]:",
    *("\n\n", ",,,,,,\n", "Total", "NA", "inf", "1e999", "9" * 25, "0001-01-01", "null", "\ufeff"),
    *("2024-01-01T00:00+05:00", "1.234,5", "１２", "é", "True", "sep=;\n", "[]", "{}"),
]


def seeds(folder: Path) -> dict[str, bytes]:
    TABLE.to_csv(folder / "comma.csv", index=False)
    TABLE.to_csv(folder / "german.csv", sep=";", decimal=",", encoding="cp1252")
    TABLE.to_csv(folder / "bare.tsv", sep="\t", header=False, index=False)
    TABLE[["id", "rate", "zip"]].dropna().to_csv(folder / "spaces.txt", sep=" ", index=False)
    TABLE[["rate"]].to_csv(folder / "single.csv", index=False)
    TABLE.to_csv(folder / "packed.csv.gz", compression={"method": "gzip", "mtime": 0})
    TABLE.to_json(folder / "columns.json")
    TABLE.to_json(folder / "records.jsonl", orient="records", lines=True)
    TABLE.to_excel(folder / "book.xlsx", startrow=2)
    TABLE.to_parquet(folder / "table.parquet")
    return {file.name: file.read_bytes() for file in sorted(folder.iterdir())}


def damaged(content: bytes, rng: random.Random) -> bytes:
    for _ in range(rng.randint(1, 5)):
        start = rng.randrange(len(content) + 1)
        end = start + rng.choice([0, 0, 1, 1, 5, 40])
        patch = rng.choice([b"", rng.randbytes(1), content[start:end] * 2, None, None, None])
        patch = rng.choice(PIECES).encode() if patch is None else patch
        content = content[:start] + patch + content[end:]
    return content


def outcome(file: Path) -> str:
    try:
        profile = profile_file(file)
    except IntakeError as error:
        # A reader may give up on a damaged file; intake's own code may not.
        cause = error.__cause__
        if isinstance(cause, LookupError | AttributeError | TypeError | SyntaxError | NameError):
            frames = traceback.extract_tb(cause.__traceback__)
            if not any(
                frame.name.startswith("read_") and "pandas" in frame.filename for frame in frames
            ):
                raise
        return "refused"
    json.dumps(profile.wire(), allow_nan=False)
    names: dict[str, object] = {"pd": pd}
    exec(profile.load_code, names)
    table = names["df"]
    assert isinstance(table, pd.DataFrame) and len(table) == profile.rows
    table = table.drop(columns=[name for c in profile.columns for name in c.companions])
    assert [(c.name, c.dtype) for c in profile.columns] == [
        (name, str(dtype)) for name, dtype in table.dtypes.items()
    ]
    again, _ = read_like(file, profile, list(table.columns))
    pd.testing.assert_frame_equal(again[table.columns], table)
    return "read"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        originals = seeds(Path(folder))
        for case in range(arguments.cases):
            rng = random.Random(f"{arguments.seed}-{case}")
            file = Path(folder, rng.choice(list(originals)))
            file.write_bytes(content := damaged(originals[file.name], rng))
            faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
            try:
                outcomes[outcome(file)] += 1
            except Exception as error:
                outcomes["failed"] += 1
                print(f"case {case}, {file.name}: {error!r:.300}\n  {content!r:.600}")
    print(dict(outcomes))
    return int(outcomes["failed"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
