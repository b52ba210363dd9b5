"""Every kind of analysis, on a kernel with the oldest libraries that nbpilot accepts.

NBPILOT_OLDEST_KERNEL is the folder of an environment made from `tests/oldest/kernel.txt`. It has
nothing of nbpilot, and neither pyarrow nor cloudpickle.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nbpilot_client
from builtin.stepping import Bench
from builtin.synthetic import amounts, classes, completed, run, saved
from nbpilot_client import InputError
from nbpilot_client.given import Given
from nbpilot_client.scoring import scored
from nbpilot_protocols.libraries import FLOORS, OLDEST_PYTHON
from support.runs import notebook_in
from support.serving import nbpilot

KERNEL = os.environ.get("NBPILOT_OLDEST_KERNEL")
pytestmark = pytest.mark.skipif(not KERNEL, reason="needs NBPILOT_OLDEST_KERNEL")

ALONE = {"independent": True}
SPECS = [
    {
        "kind": "query",
        "measures": [{"aggregate": "sum", "column": "amount"}],
        "by": [{"column": "region"}],
    },
    {"kind": "explore", "columns": ["amount", "region"], **ALONE},
    {"kind": "compare", "outcome": "amount", "group": "region", **ALONE},
    {"kind": "regress", "outcome": "left", "terms": ["age", "region"], **ALONE},
    {"kind": "effect", "outcome": "amount", "treatment": "coupon", "adjust": ["age"], **ALONE},
    {"kind": "survival", "time": "tenure", "event": "left", "group": "region", **ALONE},
    {"kind": "forecast", "target": "amount", "interval": "month", "aggregate": "sum", "horizon": 3},
    {"kind": "outliers", "columns": ["amount", "age"]},
    {"kind": "cohorts", "entity": "customer", "time": "day", "interval": "quarter"},
    {"kind": "segment", "features": ["age", "tenure", "region"], "count": 2},
]
MODEL = {
    "kind": "predict",
    "target": "amount",
    "features": ["age", "region", "member", "day", "town"],
    "split": "grouped:customer",
    "missing": "fill",
}


def orders(rows=360):
    """With gaps in labels, in flags and in numbers, which pandas 2 and 3 hold differently."""
    rng = np.random.default_rng(0)
    age, region = rng.integers(18, 80, rows), rng.choice(["north", "south", "east"], rows)
    coupon = rng.random(rows) < age / 100
    amount = 20 + age / 2 + 8 * (region == "north") + 5 * coupon + rng.normal(0, 3, rows)
    table = pd.DataFrame(
        {
            "customer": [f"C{n}" for n in rng.integers(90, size=rows)],
            "day": pd.date_range("2021-01-01", periods=rows, freq="3D"),
            "region": region,
            "town": [f"town {n}" for n in rng.integers(45, size=rows)],
            "member": pd.array(rng.random(rows) < 0.4, dtype="boolean"),
            "age": age,
            "coupon": coupon,
            "tenure": rng.exponential(30, rows).round(1) + 1,
            "left": rng.random(rows) < 0.6,
            "amount": amount.round(2),
        }
    )
    table.loc[7, "amount"] = 95
    for start, name in enumerate(["region", "member", "age"]):
        table[name] = table[name].mask(table.index % 23 == start)
    return table


def test_the_pins_are_the_floors():
    lines = (Path(__file__).parents[1] / "oldest" / "kernel.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    assert {name: pins[name].rpartition(".")[0] for name in FLOORS} == FLOORS


def test_each_kind_gives_the_same_figures_as_here_and_runs_again(tmp_path):
    bench = Bench(tmp_path, orders())
    file = tmp_path / "table.csv"

    result = run(tmp_path, file, "", spec=[MODEL, *SPECS], kernel=KERNEL, time_budget=3)

    assert result.status == "completed", result.message
    outputs = [out for cell in notebook_in(result.folder).cells for out in cell.get("outputs", [])]
    assert [out.text for out in outputs if out.get("name") == "stderr"] == []
    for spec in SPECS:
        here = bench.analyse(**spec)
        assert here.answer in result.answer and here.files
        suffix = "_2" * (spec["kind"] == "compare")  # the exploration has a `groups.csv` too
        for name in here.files:
            theirs = pd.read_csv(Path(result.folder) / result.tables[name + suffix])
            pd.testing.assert_frame_equal(theirs, here.table(name), rtol=1e-4, obj=name)
    assert result.metrics["mae"] < 6
    assert f"# Python {OLDEST_PYTHON}." in (Path(result.folder) / "requirements.txt").read_text()
    verified = nbpilot("verify", result.folder)
    assert verified.returncode == 0, verified.stdout + verified.stderr

    found, warnings = scored(Path(result.folder), Given([file]))
    assert (len(found), warnings) == (360, [])
    assert found["prediction"].corr(orders()["amount"]) > 0.85


@pytest.mark.parametrize("table", [amounts(200), classes(200)], ids=["amounts", "classes"])
def test_the_models_of_a_longer_budget_run_there_too(tmp_path, table):
    result = completed(tmp_path, saved(tmp_path, table=table), kernel=KERNEL, time_budget=15)
    scores = result.table("scores").set_index("metric")["model"]
    assert scores["skill"] > 0.45


def test_a_file_that_the_kernel_cannot_read_is_refused_before_work_starts(tmp_path):
    orders().to_parquet(file := tmp_path / "orders.parquet")
    with pytest.raises(InputError, match=r'lacks pyarrow.*pip install "pyarrow"'):
        nbpilot_client.run("mean amount", file, out=tmp_path / "run", kernel=KERNEL)
    assert not (tmp_path / "run").exists()
