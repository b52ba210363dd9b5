"""The size of requests and prompts, with and without the context filter.

    python benchmarks/context.py

Tokens are the stand-in's count, at three characters each.
"""

import statistics
import tempfile
from pathlib import Path
from unittest import mock

import orjson
import tomli
from common import print_table

import nbpilot_client
from nbpilot_client import planner
from nbpilot_protocols.planning import ContextFilter
from nbpilot_server.engines.claude.planning import Planner

from claude.recorded import AMES, SESSIONS  # isort: skip
from support.claude import answer, plan, planned, standing_in, text, write  # isort: skip
from support.standin import StandIn, call  # isort: skip


def sizes(problem: str, script: list, *, filtered: bool) -> tuple[list[int], list[int]]:
    """The bytes of each observation sent to /generating, and the tokens of each prompt."""
    observations, generate = [], planner.Planner.generate

    def measuring(self, request):
        observations.append(len(orjson.dumps(request["observation"])))
        return generate(self, request)

    def keep_everything(self) -> ContextFilter:
        names = list(self.turn.request.observation.context.variables)
        return ContextFilter(variables_to_include=names, include_notebook=True)

    with (
        tempfile.TemporaryDirectory() as folder,
        standing_in(StandIn(*script)) as model,
        mock.patch.object(planner.Planner, "generate", measuring),
        mock.patch.object(Planner, "_filter", Planner._filter if filtered else keep_everything),
    ):
        assert (
            nbpilot_client.run(problem, AMES, out=Path(folder), max_cost=100).status == "completed"
        )
    return observations, [model.tokens(index) for index in range(len(model.requests))]


def hundred_behaviors() -> list:
    steps = [planned(f"s{n}", f"len(part_{n}) > 0") for n in range(100)]
    cells = [
        write(
            f"part_{n} = df[['price', 'area']][{n}::100]\npart_{n}['price'].describe()",
            text(f"Its median is {{{{part_{n}['price'].median()}}}}."),
        )
        for n in range(100)
    ]
    return [plan(*steps), *cells, answer("Done.")]


if __name__ == "__main__":
    session = tomli.loads((SESSIONS / "modelling.toml").read_text(encoding="utf-8"))
    runs = {
        "Ames, a modelling job": (
            session["problem"],
            [call(**r) for r in session["reply"]],
        ),
        "Ames, 100 behaviors": ("Go", hundred_behaviors()),
    }
    rows = []
    for name, (problem, script) in runs.items():
        for filtered in (True, False):
            observed, tokens = sizes(problem, script, filtered=filtered)
            late = f"{tokens[10]:,} and {tokens[100]:,}" if len(tokens) > 100 else ""
            prompt = f"{statistics.mean(tokens):,.0f}, {max(tokens):,}"
            rows.append(
                [name, "on" if filtered else "off", f"{max(observed) / 1000:,.0f} kB", prompt, late]
            )
    header = [
        "Run",
        "Filter",
        "Largest observation",
        "Prompt tokens: mean, most",
        "At behaviors 10 and 100",
    ]
    print_table(header, rows)
