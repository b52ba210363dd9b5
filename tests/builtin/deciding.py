"""Runs a prediction's steps in this process, and can run one of them again with a change."""

from contextlib import contextmanager
from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd
import pytest

from builtin.histories import DISPLAY
from builtin.stepping import Bench, Outcome, _steps
from nbpilot_client.intake import profile_files
from nbpilot_protocols.request import Run, RunOptions
from nbpilot_server.analyses.render import render
from nbpilot_server.table import Table
from support.business import saved

SKIPPED = ("gaps", "relationships", "residuals", "calibration", "segments", "stability")
"""No decision rests on these."""


class Deciding(Bench):
    def __init__(self, folder, tables, time_budget=2, **spec):
        """`tables` is one table, or a history's by name."""
        is_history = isinstance(tables, dict)
        paths = saved(tables if is_history else {"table": tables}, folder)
        files = profile_files(folder, [str(path) for path in paths])
        self.run = Run(problem="", files=files, options=RunOptions(time_budget=time_budget))
        self.folder, self.table, self.before = folder, Table.of(self.run), {}
        self.loaded = {"never_saw_holdout": lambda *names, target: True}  # it needs a real kernel
        self.loaded["__name__"] = "__main__"
        with self._as_in_a_kernel():
            if not is_history:
                exec(f"{render('setup', seed=0)}\n{files[0].load_code}", self.loaded)
                plt.rc("figure", dpi=20)
            self.outcome = self.analyse(kind="predict", **spec)
        self.kernel, self.summary = self.outcome.kernel, self.outcome.prose[-1]
        self.tables = {name: pd.read_csv(path) for name, path in self.outcome.files.items()}

    def again(self, step, old="", new="", **kept):
        """Raises `Caught` if a criterion of the step then fails."""
        facts, index, kernel = self.before[step]
        outcome = Outcome(facts.spec, dict(kernel))
        with self._as_in_a_kernel():
            self._run(replace(facts, kept=facts.kept | kept), index, outcome, (old, new))
        return outcome

    def effects(self, columns):
        """What is said of these, as if the model relied on them."""
        rises = {"index": columns, "columns": ["mean", "sem"], "data": [[1, 0]] * len(columns)}
        return self.again("effects", importance=rises).prose[-1]

    def _run(self, facts, index, outcome, fault):
        step = _steps(facts)[index].id
        if step in SKIPPED:
            return facts
        self.before.setdefault(step, (facts, index, dict(outcome.kernel)))
        return super()._run(facts, index, outcome, fault)

    @contextmanager
    def _as_in_a_kernel(self):
        with pytest.MonkeyPatch.context() as patch, plt.rc_context(), pd.option_context(*DISPLAY):
            patch.chdir(self.folder)
            try:
                yield
            finally:
                plt.close("all")
