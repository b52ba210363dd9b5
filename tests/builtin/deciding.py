"""Runs a prediction's steps in this process, and can run one of them again with a change."""

from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from builtin.stepping import Bench, Outcome
from nbpilot_server.analyses.render import render


class Deciding(Bench):
    def __init__(self, folder, table, time_budget=2, **spec):
        super().__init__(folder, table, time_budget=time_budget)
        exec(render("setup", seed=0), self.loaded)
        self.loaded["never_saw_holdout"] = lambda *names, target: True  # it needs a real kernel
        self.before = {}
        with plt.rc_context({"figure.dpi": 20}):
            self.outcome = self.analyse(kind="predict", **spec)
        self.kernel, self.summary = self.outcome.kernel, self.outcome.prose[-1]
        self.tables = {name: pd.read_csv(path) for name, path in self.outcome.files.items()}

    def _run(self, facts, index, outcome, fault):
        kernel = dict(outcome.kernel)
        after = super()._run(facts, index, outcome, fault)
        self.before.setdefault(after.done[-1], (facts, index, kernel))
        return after

    def again(self, step, old="", new="", **kept):
        """Raises `Caught` if a criterion of the step then fails."""
        facts, index, kernel = self.before[step]
        outcome = Outcome(facts.spec, dict(kernel))
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.folder)
            try:
                self._run(replace(facts, kept=facts.kept | kept), index, outcome, (old, new))
            finally:
                plt.close("all")
        return outcome

    def effects(self, columns):
        """What is said of these, as if the model relied on them."""
        rises = {"index": columns, "columns": ["mean", "sem"], "data": [[1, 0]] * len(columns)}
        return self.again("effects", importance=rises).prose[-1]
