"""From a user's files and words to the figures, through the real reader, loading and cells."""

import math
import re
import shutil

import pytest

from builtin import habits, stepping
from nbpilot_client.intake import IntakeError, profile_files
from nbpilot_protocols.profile import ReadAs
from nbpilot_protocols.request import Run
from nbpilot_server.analyses import loading
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.engines.builtin.reading import read_run
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table


class Stopped(Exception):
    """A real run would end here with this message, and give no figure."""


class Files(stepping.Bench):
    def __init__(self, folder, paths, problem, read_as=None):
        self.folder = folder
        names = [shutil.copy(path, folder) if path.parent != folder else path for path in paths]
        names = [str(name).removeprefix(f"{folder}/") for name in names]
        self.run = Run(problem=problem, files=profile_files(folder, names, 0, read_as, problem))
        self.table, self.loaded = Table.of(self.run), {}
        exec(stepping.SETUP, self.loaded)

    def answer(self, problem=None):
        reading = read_run(self.run.replace(problem=problem or self.run.problem), self.table)
        if reading.question:
            raise Stopped(reading.question)
        [spec], loaded = reading.specs, stepping.Outcome(None, self.loaded)
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.folder)
            for step in loading.chapter(Facts(self.run, self.table, spec, spec)).steps:
                for action in list(step.work())[2 * (step.id == "load") :]:  # less the styles
                    self._perform(action, loaded, None)
                assert all(eval(criterion, self.loaded) for criterion in step.acceptance())
            outcome = self.analyse(**spec.wire())
        if outcome.loss:
            raise Stopped(outcome.loss)
        return outcome


def ask(folder, paths, problem, read_as=None):
    try:
        return Files(folder, paths, problem, read_as).answer()
    except (IntakeError, Unanswerable) as reason:
        raise Stopped(str(reason)) from None


def figures(outcome):
    """A grouped answer as it is saved, by each group's text."""
    saved = outcome.table("answer", dtype=str, keep_default_na=False)
    return {row[0]: float(row[-1] or 0) for row in saved.to_numpy().tolist()}


def check_habits(folder, seed, chosen):
    """Raises `Stopped`, or `AssertionError` if a total is wrong or its gaps go untold."""
    rows, by = habits.sales(seed, chosen), ["region", "version", "region", "year"][seed % 4]
    paths, problem = habits.save(folder, rows, chosen), f"Total sales by {by}"
    outcome, wanted = ask(folder, paths, problem), habits.totals(rows, by)
    if figures(outcome).keys() != wanted.keys() and "--encoding" in outcome.prose[-1]:
        # A few letters can be too few to tell an encoding by. The summary gave the remedy.
        outcome = ask(folder, paths, problem, ReadAs(encoding=chosen["encoding"]))
    found = figures(outcome)
    assert found.keys() == wanted.keys(), (found, wanted)
    assert all(math.isclose(found[group], wanted[group]) for group in wanted), (found, wanted)
    headline = re.split(r"\. (?=[A-Z])", outcome.answer)[0]
    for name in {"sales", by} - {"year"}:
        if gaps := sum(getattr(row, name) is None for row in rows):
            told = rf"\b{gaps} of the {len(rows)} rows ha\w+ no [^;]*{name}"
            assert re.search(told, headline), headline
