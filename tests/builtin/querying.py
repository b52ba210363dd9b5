"""Runs a query's steps in this process, which is quick enough to try hundreds of them."""

import contextlib
import json
from dataclasses import dataclass, field, replace

import matplotlib.pyplot as plt
import pandas as pd

from nbpilot_client.intake import profile_file
from nbpilot_client.kernels import probe_source
from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Add, Report
from nbpilot_protocols.context_filter import MAX_INCLUDED_CHARACTERS
from nbpilot_protocols.request import Run, RunOptions
from nbpilot_protocols.specs import read_specs
from nbpilot_server.analyses import query, registry
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.table import Table


@dataclass
class Outcome:
    cells: list = field(default_factory=list)
    criteria: list = field(default_factory=list)
    prose: list = field(default_factory=list)
    answer: str = ""
    warnings: list = field(default_factory=list)
    rows_used: int = 0
    table: pd.DataFrame | None = None
    """The saved answer, as text."""

    def rows(self):
        """Numbers as numbers, and an empty cell as None."""
        return [tuple(map(_parsed, row)) for row in self.table.to_numpy().tolist()]


class Bench:
    """A table that is saved and profiled as a user's would be."""

    def __init__(self, folder, table, suffix=".csv", **options):
        path = folder / f"table{suffix}"
        table.to_csv(path, index=False) if suffix == ".csv" else table.to_parquet(path)
        self.folder, profile = folder, profile_file(path)
        self.run = Run(problem="", files=[profile], options=RunOptions(**options))
        self.table, self.loaded = Table.of(self.run), {}
        imports = "import numpy as np, pandas as pd, matplotlib.pyplot as plt"
        exec(f"{imports}\n{profile.load_code}", self.loaded)

    def resolve(self, **spec):
        return registry.resolve(read_specs({"kind": "query", **spec})[0], self.table)

    def ask(self, draws=False, **spec):
        resolved, outcome, kernel = self.resolve(**spec), Outcome(), dict(self.loaded)
        facts = Facts(self.run, self.table, resolved, resolved)
        planned = _steps(facts)
        assert all(isinstance(step.acceptance(), list) for step in planned)
        with contextlib.chdir(self.folder):
            for index in range(len(planned)):
                step = _steps(facts)[index]
                if step.is_needed() and (draws or step.id != "chart"):
                    facts = _run(facts, index, kernel, outcome)
            path = "results/answer.csv"
            options = {"dtype": str, "keep_default_na": False, "skip_blank_lines": False}
            outcome.table = pd.read_csv(path, **options)
        plt.close("all")
        return outcome


def _steps(facts):
    return [step for chapter in query.chapters(facts) for step in chapter.steps]


def _run(facts, index, kernel, outcome):
    criteria = _steps(facts)[index].acceptance()
    for behavior in range(1 + len(_steps(facts)[index].follow_ups())):
        step = _steps(facts)[index]
        for action in [step.work, *step.follow_ups()][behavior]():
            _perform(action, kernel, outcome)
        rules = dict.fromkeys(step.keeps, "whole")
        kept = json.loads(json.dumps(probe_source.look(kernel, rules, MAX_INCLUDED_CHARACTERS)))
        facts = replace(facts, kept={**facts.kept, **kept})
    for criterion, result in zip(criteria, probe_source.check(kernel, criteria), strict=True):
        assert result == {"value": True}, (criterion, result)
    outcome.criteria += criteria
    return facts


def _perform(action, kernel, outcome):
    if isinstance(action, Add) and action.is_code:
        outcome.cells.append(action.content)
        exec(action.content.replace("plt.show()", "figure.canvas.draw()"), kernel)
    elif isinstance(action, Add):
        outcome.prose.append(_filled(action.content, kernel, plain=False))
    elif isinstance(action, Report):
        outcome.warnings += [_filled(warning, kernel) for warning in action.warnings]
        if action.answer:
            outcome.answer = _filled(action.answer, kernel)
            outcome.rows_used = eval(action.rows_used, kernel)


def _filled(template, kernel, plain=True):
    expressions = markdown.expressions(template)
    results = probe_source.evaluate(kernel, expressions)
    assert all("value" in result for result in results), (expressions, results)
    values = {name: result["value"] for name, result in zip(expressions, results, strict=True)}
    return markdown.fill(template, values, plain=plain)


def _parsed(text):
    try:
        return float(text)
    except ValueError:
        return text or None
