"""Scores the Claude engine on questions in InfiAgent-DABench's format. It needs a key, and costs.

    python benchmarks/dabench.py FOLDER --out DIR --max-cost USD

FOLDER holds, at any depth, one `*questions.jsonl`, one `*labels.jsonl`, and the tables. A question
is {"id", "question", "constraints", "format", "file_name"}, and its label {"id", "common_answers":
[[name, value], ...]}. It is right if the answer has `@name[value]` for each pair, as the same text
or a number within 1e-6. The questions run as one `nbpilot batch`, so the same command goes on after
a stop or with a higher cap, and pays for nothing twice.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from common import NBPILOT, print_table

ENDED = ("completed", "goal_not_met", "failed", "needs_input")


class Case(NamedTuple):
    name: str
    problem: str
    table: Path
    expected: list[tuple[str, str]]


def cases_in(folder: Path) -> list[Case]:
    """Exits, naming the fault, before anything is paid for."""
    questions, labels = (_lines(_only(folder, f"*{end}.jsonl")) for end in ("questions", "labels"))
    files = {path.name: path for path in sorted(folder.rglob("*")) if path.is_file()}
    try:
        answers = {str(label["id"]): label["common_answers"] for label in labels}
        cases = []
        for asked in questions:
            id, table = str(asked["id"]), asked["file_name"]
            if not answers.get(id) or table not in files:
                sys.exit(
                    f"Question {id} has no {f'table {table}' if answers.get(id) else 'label'}."
                )
            problem = "\n\n".join(
                [
                    asked["question"],
                    f"Constraints: {asked.get('constraints') or 'none'}",
                    f"Answer in this format: {asked['format']}",
                ]
            )
            expected = [(name, str(value)) for name, value in answers[id]]
            cases.append(Case(f"q{id}", problem, files[table].resolve(), expected))
    except KeyError as field:
        sys.exit(f"A question or a label lacks the field {field}.")
    return cases


def right_parts(answer: str, expected: list[tuple[str, str]]) -> int:
    said = dict(re.findall(r"@(\w+)\[((?:[^\[\]]|\[[^\[\]]*\])*)\]", answer))
    return sum(name in said and _agree(said[name].strip(), value) for name, value in expected)


def run(cases: list[Case], out: Path, max_cost: float, each: float, workers: int | None) -> None:
    common = {"engine": "claude", "max_cost": each}
    jobs = [{"name": c.name, "problem": c.problem, "data": str(c.table), **common} for c in cases]
    out.mkdir(parents=True, exist_ok=True)
    (out / "jobs.jsonl").write_text("".join(f"{json.dumps(job)}\n" for job in jobs))
    flags = ["--out", out, "--max-cost", max_cost, *(["--workers", workers] if workers else [])]
    command = [*NBPILOT, "batch", out / "jobs.jsonl", *flags]
    if subprocess.run([*map(str, command)], stdout=subprocess.DEVNULL).returncode == 2:
        sys.exit(2)  # it has said why


def report(cases: list[Case], out: Path) -> None:
    rows, right, parts, unfinished, calls, cost = [], 0, 0, 0, 0, 0.0
    for case in cases:
        file = out / case.name / "result.json"
        result = json.loads(file.read_text("utf-8")) if file.exists() else {}
        status, usage = result.get("status", "pending"), result.get("usage", {})
        found = right_parts(result.get("answer", ""), case.expected) * (status in ENDED[:2])
        right, parts = right + (found == len(case.expected)), parts + found
        unfinished += status not in ENDED
        calls, cost = calls + usage.get("model_calls", 0), cost + usage.get("cost_usd", 0)
        said = " ".join((result.get("answer") or result.get("message", "")).split())[:60]
        spent = [usage.get("model_calls", 0), f"{usage.get('cost_usd', 0):.3f}"]
        rows.append([case.name, status, f"{found} of {len(case.expected)}", said, *spent])
    print_table(["Question", "Status", "Right", "Answer", "Calls", "US$"], rows)
    all_parts = sum(len(case.expected) for case in cases)
    print(f"\nAccuracy: {right} of {len(cases)} questions ({right / len(cases):.1%}), ", end="")
    print(f"{parts} of {all_parts} parts\nCalls:    {calls}\nCost:     US$ {cost:.2f}")
    if unfinished:
        print(f"{unfinished} did not finish, and count as wrong. Raise the cap and run it again.")


def _agree(said: str, expected: str) -> bool:
    try:
        return said == expected or abs(float(said) - float(expected)) < 1e-6
    except ValueError:
        return False


def _only(folder: Path, pattern: str) -> Path:
    found = list(folder.rglob(pattern))
    if len(found) != 1:
        sys.exit(f"{folder} should hold one {pattern}, and holds {len(found)}.")
    return found[0]


def _lines(file: Path) -> list[dict]:
    try:
        return [
            json.loads(line) for line in file.read_text("utf-8-sig").split("\n") if line.strip()
        ]
    except ValueError as error:
        sys.exit(f"{file} is not JSON Lines: {error}")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="Gets a run for each question.")
    parser.add_argument("--max-cost", type=float, required=True, help="For all of them together.")
    parser.add_argument("--each", type=float, default=0.5, help="The cap of one question.")
    parser.add_argument("--first", type=int, help="Only so many questions.")
    parser.add_argument("--workers", type=int, help="Questions at a time.")
    options = parser.parse_args(arguments)
    if not (cases := cases_in(options.folder)[: options.first]):
        sys.exit("There is no question to ask.")
    run(cases, options.out, options.max_cost, options.each, options.workers)
    report(cases, options.out)


if __name__ == "__main__":
    main()
