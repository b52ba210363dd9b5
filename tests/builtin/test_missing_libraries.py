"""A kernel is asked for what the run's cells need. Without the rest, the recipe changes."""

import json
import sys

import numpy as np
import pandas as pd
import pytest

from builtin.stepping import Bench
from builtin.synthetic import amounts, completed, run, saved, warned
from nbpilot_client import InputError
from nbpilot_protocols import libraries
from nbpilot_protocols.actions import code
from nbpilot_protocols.request import RunOptions
from nbpilot_server.analyses import needs
from nbpilot_server.errors import Unanswerable
from support.runs import result_in, sources
from support.serving import nbpilot

ALL_BUT_STATSMODELS = {name: at for name, at in libraries.FLOORS.items() if name != "statsmodels"}
OPTIONAL = ["lightgbm", "duckdb", "statsmodels", "pyarrow", "cloudpickle"]
REGRESSION = {"kind": "regress", "outcome": "y", "terms": ["a"]}


@pytest.fixture
def kernel_without(tmp_path, monkeypatch):
    def install(*modules):
        hiding = f"import runpy, sys; sys.modules.update(dict.fromkeys({modules}))"
        start = f"{hiding}; runpy.run_module('ipykernel_launcher', run_name='__main__')"
        argv = [sys.executable, "-c", start, "-f", "{connection_file}"]
        folder = tmp_path / "kernels" / "theirs"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "kernel.json").write_text(json.dumps({"argv": argv, "language": "python"}))
        return "theirs"

    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    return install


def test_a_question_needs_no_more_than_pandas_and_matplotlib(tmp_path, kernel_without):
    kernel = kernel_without(*OPTIONAL, "sklearn", "scipy", "joblib")
    result = completed(tmp_path, saved(tmp_path, t=amounts(60)), "total y by c", kernel=kernel)
    assert warned(result, "DuckDB")


def test_an_analysis_stops_before_any_cell_and_goes_on_once_it_has_all(tmp_path, kernel_without):
    kernel = kernel_without("statsmodels")
    result = run(tmp_path, saved(tmp_path, t=amounts(60)), "", spec=REGRESSION, kernel=kernel)
    assert result.status == "failed"
    assert result.message.endswith('run: pip install "statsmodels>=0.14"')
    assert sources(result.folder) == []

    kernel_without("lightgbm")
    assert nbpilot("resume", result.folder).returncode == 0
    assert result_in(result.folder)["estimates"]

    kernel_without("statsmodels")
    refused = nbpilot("verify", result.folder)
    assert refused.returncode == 2 and "the kernel lacks statsmodels" in refused.stderr


def test_what_every_run_needs_is_named_and_nothing_is_left(tmp_path, kernel_without):
    with pytest.raises(InputError, match=r'pip install "matplotlib>=3.8"$'):
        run(tmp_path, saved(tmp_path, t=amounts(60)), kernel=kernel_without("matplotlib"))
    assert not (tmp_path / "run").exists()


def test_a_release_that_is_too_old_is_named_with_its_floor():
    versions = {"pandas": "2.1.4", "numpy": "2.0.0rc1", "scipy": "unknown", "matplotlib": "3.10.0"}
    said = libraries.shortfall(versions, [*versions, "pyarrow"], "this run")
    assert said.startswith("kernel lacks pandas>=2.2 (it has 2.1.4), pyarrow, which this run")
    assert said.endswith('pip install "pandas>=2.2" "pyarrow"')


def test_a_step_that_would_import_what_is_not_there_stops_first():
    cell = code("import os\nfrom sklearn.neighbors import NearestNeighbors")
    needs.require_imports(RunOptions(), cell)
    needs.require_imports(RunOptions(libraries={"scikit-learn": "1.4.0"}), cell)
    with pytest.raises(Unanswerable, match=r"scikit-learn>=1.4 \(it has 1.2.2\)"):
        needs.require_imports(RunOptions(libraries={"scikit-learn": "1.2.2"}), cell)


@pytest.mark.parametrize(
    ("outcome", "formulas"),
    [
        ("amount", ["multipletests", "anova_oneway"]),
        ("bought", ["proportion_confint"]),
        ("faults", ["confint_poisson"]),
        ("opinion", ["rank_compare_2indep"]),
    ],
)
def test_a_comparison_gives_the_same_without_statsmodels(tmp_path, outcome, formulas):
    rng, arm = np.random.default_rng(0), np.repeat([0, 1, 2], [50, 70, 90])
    opinions = np.array(["Disagree", "Neutral", "Agree"])
    table = pd.DataFrame(
        {
            "arm": np.array(["a", "b", "c"])[arm],
            "amount": rng.normal(10 + arm / 2, 1 + arm),
            "bought": rng.random(len(arm)) < 0.2 * arm,
            "faults": rng.poisson(0.1 + 0.15 * arm),
            "opinion": opinions[rng.binomial(2, 0.3 + 0.1 * arm)],
        }
    )
    spec = {"kind": "compare", "outcome": outcome, "group": "arm"}
    usual = Bench(tmp_path, table).analyse(**spec)
    bare = Bench(tmp_path, table, libraries=ALL_BUT_STATSMODELS).analyse(**spec)

    written = "\n".join(bare.cells)
    assert "statsmodels" not in written and all(f"def {name}(" in written for name in formulas)
    assert bare.warned("lacks statsmodels") and bare.answer == usual.answer
    pd.testing.assert_frame_equal(bare.kernel["contrasts"], usual.kernel["contrasts"], rtol=1e-9)
    assert bare.kernel["omnibus"] == pytest.approx(usual.kernel["omnibus"], rel=1e-9)


def test_a_comparison_by_regression_needs_statsmodels(tmp_path):
    bench = Bench(tmp_path, amounts(60), libraries=ALL_BUT_STATSMODELS)
    with pytest.raises(Unanswerable, match=r'pip install "statsmodels>=0\.14"'):
        bench.analyse(kind="compare", outcome="y", group="c", baseline="a")
