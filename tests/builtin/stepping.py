"""Runs a spec's steps in this process, which is quick enough to try hundreds of them."""

import json
import warnings
from dataclasses import dataclass, field, replace

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from nbpilot_client.intake import profile_file
from nbpilot_client.kernels import probe_source
from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Add, Report
from nbpilot_protocols.context_filter import MAX_INCLUDED_CHARACTERS
from nbpilot_protocols.request import Run, RunOptions
from nbpilot_protocols.result import Estimate
from nbpilot_protocols.specs import read_specs
from nbpilot_server.analyses import registry
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.table import Table

SETUP = "import numpy as np, pandas as pd, matplotlib.pyplot as plt\nSEED = 0\n"


class Caught(AssertionError):
    """A criterion did not hold."""


@dataclass
class Outcome:
    spec: object
    kernel: dict
    cells: list = field(default_factory=list)
    criteria: list = field(default_factory=list)
    prose: list = field(default_factory=list)
    answer: str = ""
    warnings: list = field(default_factory=list)
    rows_used: int = 0
    estimates: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    loss: str = ""
    """Why a real run would have asked before it went on."""

    def estimate(self, name, measure=None):
        """The first of that name."""
        return next(e for e in self.estimates if e.name == name and measure in (None, e.measure))

    def table(self, name, **options):
        return pd.read_csv(self.files[name], **options)

    def warned(self, words):
        return any(words in warning for warning in self.warnings)


class Bench:
    """A table that is saved and profiled as a user's would be."""

    def __init__(self, folder, table, suffix=".csv", **options):
        path = folder / f"table{suffix}"
        table.to_csv(path, index=False) if suffix == ".csv" else table.to_parquet(path)
        self.folder, profile = folder, profile_file(path)
        self.run = Run(problem="", files=[profile], options=RunOptions(**options))
        self.table, self.loaded = Table.of(self.run), {}
        exec(SETUP + profile.load_code, self.loaded)

    def resolve(self, **spec):
        return registry.resolve(read_specs(spec)[0], self.table)

    def analyse(self, draws=False, fault=None, **spec):
        """Steps whose id ends in `chart` only draw, and run only with `draws`.

        `fault` is an old and a new piece of code, to swap in the cells. Raises `Caught` if a
        criterion fails, and `Unanswerable` if the analysis gives a reason to stop.
        """
        resolved = self.resolve(**spec)
        outcome = Outcome(resolved, dict(self.loaded))
        facts = Facts(self.run, self.table, resolved, resolved)
        planned = _steps(facts)
        assert all(isinstance(step.acceptance(), list) for step in planned)
        try:
            with pytest.MonkeyPatch.context() as patch:
                patch.chdir(self.folder)
                for index, id in enumerate(step.id for step in planned):
                    step = _steps(facts)[index]
                    assert step.id == id
                    if step.is_needed() and (draws or not id.endswith("chart")):
                        facts = self._run(facts, index, outcome, fault)
        finally:
            plt.close("all")
        return outcome

    def _run(self, facts, index, outcome, fault):
        step, kernel = _steps(facts)[index], outcome.kernel
        criteria = step.acceptance()
        for behavior in range(1 + len(step.follow_ups())):
            step = _steps(facts)[index]
            for action in list([step.work, *step.follow_ups()][behavior]()):
                self._perform(action, outcome, fault)
                criteria += getattr(action, "requires", [])
            rules = dict.fromkeys(step.keeps, "whole")
            kept = json.loads(json.dumps(probe_source.look(kernel, rules, MAX_INCLUDED_CHARACTERS)))
            facts = replace(facts, kept={**facts.kept, **kept}, warnings=[*outcome.warnings])
        outcome.loss += getattr(_steps(facts)[index], "loss", "")
        with warnings.catch_warnings():  # as in a kernel
            warnings.simplefilter("ignore")
            results = probe_source.check(kernel, criteria)
        for criterion, result in zip(criteria, results, strict=True):
            if result != {"value": True}:
                raise Caught(step.id, criterion, result)
        outcome.criteria += criteria
        return replace(facts, done=[*facts.done, step.id])

    def _perform(self, action, outcome, fault):
        kernel = outcome.kernel
        if isinstance(action, Add) and action.is_code:
            source = action.content.replace(*fault) if fault else action.content
            outcome.cells.append(source)
            exec(source.replace("plt.show()", "plt.gcf().canvas.draw()"), kernel)
        elif isinstance(action, Add):
            outcome.prose.append(_filled(action.content, kernel, plain=False))
        elif isinstance(action, Report):
            outcome.warnings += [_filled(warning, kernel) for warning in action.warnings]
            outcome.files |= {name: self.folder / path for name, path in action.tables.items()}
            outcome.answer = _filled(action.answer, kernel) if action.answer else outcome.answer
            if action.rows_used:
                [outcome.rows_used] = _values([action.rows_used], kernel)
            if action.estimates:
                outcome.estimates += [Estimate(**e) for e in _values([action.estimates], kernel)[0]]


def _steps(facts):
    chapters = registry.ANALYSES[facts.spec.kind].chapters(facts)
    return [step for chapter in chapters for step in chapter.steps]


def _values(expressions, kernel):
    results = probe_source.evaluate(kernel, expressions)
    assert all("value" in result for result in results), (expressions, results)
    return [result["value"] for result in results]


def _filled(template, kernel, plain=True):
    expressions = markdown.expressions(template)
    values = dict(zip(expressions, _values(expressions, kernel), strict=True))
    return markdown.fill(template, values, plain=plain)
