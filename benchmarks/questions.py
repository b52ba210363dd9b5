"""Scores the Claude engine on questions with known answers. It needs a key, and costs money.

    python benchmarks/questions.py benchmarks/questions.jsonl [--out DIR] [--max-cost USD]

Each line is {"question", "files", "expected", "tolerance"?}, with paths relative to the file.
A number must be the last one in the answer, within the relative tolerance (0.005); text must be
the whole answer, whatever its case. A list needs each of its items somewhere in the answer.
"""

import argparse
import json
import math
import re
import tempfile
from pathlib import Path

from common import print_table

import nbpilot_client

ASKING = "Give as the answer only the value, with no sentence around it."


def is_right(answer: str, expected: object, tolerance: float, *, alone: bool = True) -> bool:
    if isinstance(expected, list):
        return all(is_right(answer, item, tolerance, alone=False) for item in expected)
    if isinstance(expected, str):
        said, wanted = answer.strip(" .\n").casefold(), expected.casefold()
        return said == wanted if alone else wanted in said
    numbers = re.findall(r"-?\d+\.?\d*(?:e-?\d+)?", re.sub(r"(?<=\d),(?=\d{3}\b)", "", answer))
    return any(
        math.isclose(float(n), expected, rel_tol=tolerance) for n in numbers[-1 if alone else 0 :]
    )


def score(questions: Path, out: Path, max_cost: float) -> list[tuple[bool, nbpilot_client.Result]]:
    scored = []
    for number, line in enumerate(filter(str.strip, questions.read_text("utf-8").splitlines()), 1):
        case = json.loads(line)
        files = [questions.parent / file for file in case["files"]]
        problem = f"{case['question']} {ASKING}"
        result = nbpilot_client.run(
            problem, files, out=out / str(number), engine="claude", max_cost=max_cost
        )
        scored.append(
            (is_right(result.answer, case["expected"], case.get("tolerance", 0.005)), result)
        )
    return scored


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("questions", type=Path)
    parser.add_argument("--out", type=Path)
    parser.add_argument("--max-cost", type=float, default=0.5, help="For each question.")
    options = parser.parse_args()
    scored = score(options.questions, options.out or Path(tempfile.mkdtemp()), options.max_cost)
    rows = [
        [
            r.folder,
            "yes" if right else "no",
            " ".join((r.answer or r.message).split())[:50],
            r.usage.model_calls,
            f"{r.usage.cost_usd:.3f}",
        ]
        for right, r in scored
    ]
    print_table(["Run", "Right", "Answer", "Calls", "US$"], rows)
    right, calls = sum(right for right, _ in scored), sum(r.usage.model_calls for _, r in scored)
    cost = sum(r.usage.cost_usd for _, r in scored)
    print(f"\n{right} of {len(scored)} right, with {calls} calls, for US$ {cost:.2f}")
