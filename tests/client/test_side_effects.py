import pytest

from nbpilot_client.runner.side_effects import is_harmless
from nbpilot_protocols.libraries import imported_modules

BEFORE = {"df": "pandas", "pd": "module", "names": "simple"}


@pytest.mark.parametrize(
    "source",
    ["df['nope'].mean()", "import pandas as pd\nout = df[names].dropna()", "def f(:", "print(new)"],
)
def test_code_that_only_reads_needs_no_replay(source):
    assert is_harmless(source, BEFORE)


@pytest.mark.parametrize(
    "source",
    [
        "df = df.head()",
        "df['x'] = 1",
        "alias = df\nalias.loc[0] = 1",
        "alias = names\nalias += ['x']",
        "df.dropna(inplace=True)",
        "df.dropna(**options)",
        "names.append('x')",
        "del df",
        "for df in []: pass",
        "def df(): pass",
        "import os as df",
        "from os import *",
        "pd.set_option('a', 1)",
        "np.random.rand()",
        "exec('df = 1')",
        "%reset -f",
    ],
)
def test_code_that_may_change_what_exists_needs_one(source):
    assert not is_harmless(source, BEFORE)


def test_any_use_of_an_unknown_object_needs_one():
    assert not is_harmless("model.anything()", {"model": "other"})


def test_imported_modules():
    cells = ["import numpy as np, os.path\n%time 1", "def f():\n    from sklearn.svm import SVR"]
    assert imported_modules(cells) == ["numpy", "os", "sklearn"]
