"""How often the knowledge search finds the right page, on model-written questions.

Run it as `python benchmarks/retrieval.py`; `--misses` lists the questions that it gets wrong.
"""

import argparse
from pathlib import Path

import tomli

from nbpilot_server.knowledge import Library

QUESTIONS = Path(__file__).resolve().parents[1] / "tests" / "knowledge" / "questions"


def report(file: Path, show_misses: bool) -> None:
    labels: dict[str, list[str]] = tomli.loads(file.read_text(encoding="utf-8"))
    found = {question: [page.id for page in Library().search(question)] for question in labels}
    if any(labels.values()):
        misses = [question for question, ids in found.items() if not {*ids} & {*labels[question]}]
        first = sum(ids[0] in labels[question] for question, ids in found.items() if ids)
        best = sum(labels[question][0] in ids for question, ids in found.items())
        result = f"have a right page in the top three ({first} first; {best} have the best page)"
    else:
        misses = [question for question, ids in found.items() if ids]
        result = "rightly find nothing"
    print(f"{file.stem}: {len(labels) - len(misses)} of {len(labels)} {result}")
    if show_misses:
        for question in misses:
            print(f"  {question}  wanted {labels[question]}, found {found[question]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true")
    arguments = parser.parse_args()
    for file in sorted(QUESTIONS.glob("*.toml")):
        report(file, arguments.misses)


if __name__ == "__main__":
    main()
