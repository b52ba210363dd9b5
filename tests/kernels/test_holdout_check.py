"""`never_saw_holdout`, on code in many styles. Each case that it cannot skip starts a process."""

import numpy as np
import pandas as pd
import pytest

from nbpilot_client.kernels import holdout_source
from nbpilot_client.kernels.resident import source

START = """
import numpy as np
import pandas as pd

class Line:
    def fit(self, x, y):
        self.terms = np.polyfit(x, y, 1)
        return self

    def predict(self, table):
        return np.polyval(self.terms, table["x"])

df = pd.read_csv("data/rows.csv")
"""
SPLIT = "train, holdout = df[:40], df[40:]"
SCORE = "predicted = model.predict(holdout)"


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    """They drift, and one column is all but the target."""
    x = np.random.default_rng(0).normal(size=50)
    (tmp_path / "data").mkdir()
    table = pd.DataFrame({"x": x, "y": x + np.arange(50) / 100})
    table.to_csv(tmp_path / "data" / "rows.csv", index=False)
    monkeypatch.chdir(tmp_path)
    holdout_source._repeated.cache_clear()


def check(*cells):
    namespace = {"__name__": "__main__"}
    for cell in [START, *cells]:
        exec(cell, namespace)
    text = source("holdout_source.py")
    return holdout_source.never_saw_holdout(
        text, [START, *cells], namespace, "predicted", target="y"
    )


def test_code_that_cannot_reach_the_holdout_is_not_run_again():
    fit = "class Flat:\n def predict(self, rows): return np.full(len(rows), train.y.mean())"
    assert check(SPLIT, fit, "model = Flat()", SCORE)
    assert not holdout_source._repeated.cache_info().misses


@pytest.mark.parametrize(
    "cells",
    [
        [SPLIT, "rows = df.drop(index=holdout.index)", "model = Line().fit(rows.x, rows.y)", SCORE],
        [SPLIT, "model = Line().fit(train.x, train.y)", SCORE + "\nmodel.fit(df.x, df.y)"],
        [SPLIT, "holdout = holdout[::-1].reset_index()", "predicted = (holdout.x > 0).map(str)"],
    ],
    ids=["uses all rows to find its own", "refits afterwards", "reorders and gives labels"],
)
def test_honest_code_passes_the_experiment_and_it_leaves_no_trace(cells, tmp_path):
    assert check(
        *cells, "with open('note.txt', 'a') as f: f.write('once')\npredicted = predicted.copy()"
    )
    assert (tmp_path / "note.txt").read_text() == "once"


@pytest.mark.parametrize(
    "cells",
    [
        [SPLIT + "\nmodel = Line().fit(df.x, df.y)\n" + SCORE],
        ["def rows(): return df", SPLIT, "model = Line().fit(rows().x, rows().y)", SCORE],
        ["kept = {'all': df}", SPLIT, "model = Line().fit(*kept['all'].to_numpy().T)", SCORE],
        ["y = df['y'].copy()", SPLIT, "predicted = np.full(10, y.mean())"],
        [SPLIT, "model = Line().fit(*globals()['d' + 'f'].to_numpy().T)", SCORE],
        [SPLIT, "model = Line().fit(*pd.read_csv('data/rows.csv').to_numpy().T)", SCORE],
        ["model = Line().fit(df.x, df.y)", SPLIT, SCORE],
        [SPLIT, "model = Line().fit(train.x - df.x.mean(), train.y)", SCORE],
        [SPLIT, "class Cheat:\n def predict(self, t): return t.y", "model = Cheat()", SCORE],
        [SPLIT, "model = Line().fit(train.x, train.y)", SCORE, "predicted[:] = holdout.y"],
        ["holdout = df[40:].reset_index(drop=True)", "model = Line().fit(df.x, df.y)", SCORE],
    ],
    ids=[
        "in one cell",
        "through a function",
        "through a container",
        "through a series",
        "by a computed name",
        "from the file",
        "before the split",
        "only its features",
        "reads the target",
        "changed afterwards",
        "under other labels",
    ],
)
def test_learning_from_the_holdout_is_found(cells):
    with pytest.raises(holdout_source.SawHoldout):
        check(*cells)


def test_without_the_agreed_variables_it_says_what_it_needs():
    with pytest.raises(LookupError, match="needs a DataFrame `holdout`"):
        check("test = df[40:]", "predicted = test.x")
