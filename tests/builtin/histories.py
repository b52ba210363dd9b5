"""Runs the steps that make a history's table, from raw tables that are saved as a user's are."""

import matplotlib.pyplot as plt
import pandas as pd

from builtin.stepping import Bench, Outcome, _steps
from nbpilot_client.intake import profile_files
from nbpilot_protocols.request import Answer, Run, RunOptions
from nbpilot_protocols.specs import read_specs
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.predict import history
from nbpilot_server.engines.builtin.reading import read_run
from nbpilot_server.table import Table
from support.business import saved

# The first cell sets these, which must not outlast a test.
_SET = ("display.float_format", "display.max_columns", "display.max_colwidth")
DISPLAY = [each for name in _SET for each in (name, pd.get_option(name))]


class Firm(Bench):
    def __init__(self, folder, tables=None, files=None):
        self.folder = folder
        files = files or profile_files(folder, [str(path) for path in saved(tables, folder)])
        self.run = Run(problem="", files=files, options=RunOptions())
        self.table = Table.of(self.run)

    def read(self, problem="", answers=(), **spec):
        """`answers` are given to the questions as they come."""
        specs = read_specs({"kind": "predict", **spec}) if spec else []
        run = self.run.replace(problem=problem, specs=specs)
        for answer in answers:
            said = Answer(question=read_run(run, self.table).question, answer=answer)
            run = run.replace(answers=[*run.answers, said])
        return read_run(run, self.table)

    def build(self, problem="", answers=(), fault=None, **spec):
        """The outcome has the kernel, with `snapshots`, and the `history`."""
        reading = self.read(problem, answers, **spec)
        assert not reading.question, reading.question
        [resolved] = reading.specs
        outcome, facts = Outcome(resolved, {}), Facts(self.run, self.table, resolved, resolved)
        with plt.rc_context(), pd.option_context(*DISPLAY):
            for index in range(3):
                if _steps(facts)[index].is_needed():
                    facts = self._run(facts, index, outcome, fault)
        outcome.history, outcome.rows = history.of(facts), outcome.kernel["snapshots"]
        return outcome
