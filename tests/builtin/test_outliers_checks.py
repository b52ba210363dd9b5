"""A search for outliers stops on wrong work and on wrong specs, and runs whatever the names."""

import numpy as np
import pandas as pd
import pytest

from builtin import synthetic
from builtin.odd_tables import PLANTED
from builtin.stepping import Bench, Caught
from nbpilot_server.errors import Unanswerable, Undecided
from support.serving import nbpilot


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    rng = np.random.default_rng(0)
    table = PLANTED["pairs"](rng, 400)[0].assign(
        shop=rng.choice(["a", "b", None], 400),
        at=pd.Timestamp("2024-01-04") + pd.to_timedelta(rng.integers(0, 55, 400), "D"),
        sales=rng.lognormal(3, 0.5, 400).round(2),
    )
    table.loc[:2, "sales"] = [4000, -999, np.nan]
    return Bench(tmp_path_factory.mktemp("orders"), table)


ROWS, GROUPS = {"columns": ["x0", "x1", "sales"]}, {"columns": ["sales"], "series": ["shop"]}
DAYS, WEEKS = {"columns": ["x0"], "time": "at"}, {"columns": ["sales"], "interval": "week"}
FAULTS = {
    "gaps count as zeros": (ROWS, "]].astype(float)", "]].astype(float).fillna(0)"),
    "outliers set their own yardstick": (
        ROWS,
        "np.median(among)) <= 3.5",
        "np.median(among)) < 99",
    ),
    "only high values are tested": (ROWS, "upper_tail(-x, -ordinary))", "0)"),
    "a long tail is taken for a normal one": (ROWS, "max(stretch, 1e-6)", "1e-6"),
    "three sigmas, however many tests": (ROWS, "norm.isf(0.1 / tests / 2)", "3"),
    "codes are judged as values": (ROWS, "values.mask(coded)", "values.copy()"),
    "the mean is expected": (GROUPS, 'transform("median"), 1', 'transform("mean"), 1'),
    "the groups are ignored": (
        GROUPS,
        'x.groupby(groups).transform("median"), 1',
        "x * 0 + x.median(), 1",
    ),
    "rows with no group are lost": (GROUPS, "dropna=False, observed", "dropna=True, observed"),
    "one spread for all groups": (GROUPS, "noise / (noise + between)", "1"),
    "gross values widen the spread": (GROUPS, "sizes <= 3.5 *", "sizes <= 3.5e9 *"),
    "the ordinary range holds the outliers": (
        ROWS,
        'judged["value"][judged["score"] <= CUT]',
        'judged["value"]',
    ),
    "a column foretells itself": (ROWS, "gains[[place, place + width]] = 0", "pass"),
    "plain least squares": (ROWS, "few[errors <= width * np.quantile(errors, 0.75)]", "few"),
    "distances on two scales": (
        ROWS,
        "array_split(Z.to_numpy() @ whitening",
        "array_split(Z.to_numpy()",
    ),
    "time runs in the order of the rows": (
        DAYS,
        '"when"]).ngroup()',
        '"when"], sort=False).ngroup()',
    ),
    "spikes bend the trend": (DAYS, "    for _ in range(2):", "    for trusted in [y == y] * 2:"),
    "the season is forgotten": (DAYS, "drift + trend + season", "drift + trend"),
    "unfinished weeks are judged": (
        WEEKS,
        'periods[periods["at"].isin(edges.index[~is_short])]',
        "periods",
    ),
    "means for sums": (WEEKS, ".sum(min_count=1)", ".mean()"),
    "sums for means": (
        WEEKS | {"aggregate": "mean", "columns": ["x0"]},
        '"x0"].mean()',
        '"x0"].sum()',
    ),
    "the least unusual come first": (ROWS, '"score", ascending=False, kind', '"score", kind'),
    "only the top is kept": (
        ROWS,
        "first = found.groupby(level=0).head(1)",
        "first = found.head(3)",
    ),
    "rows are taken by position": (
        ROWS,
        "rows.loc[first.index].copy()",
        "rows.iloc[: len(first)].set_axis(first.index)",
    ),
    "reasons beside the wrong rows": (ROWS, ".sum().str.strip()", ".sum().str.strip().to_numpy()"),
}


@pytest.mark.parametrize("spec", [ROWS, GROUPS, DAYS, WEEKS, WEEKS | {"aggregate": "mean"}])
def test_sound_cells_pass(orders, spec):
    assert "unusual" in orders.analyse(kind="outliers", **spec).answer


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_caught(orders, fault):
    spec, *edit = FAULTS[fault]
    with pytest.raises(Caught):
        orders.analyse(fault=edit, kind="outliers", **spec)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"columns": ["shop"]}, "give it as `series`"),
        ({"columns": ["sale"]}, "Did you mean 'sales'"),
        ({"columns": ["x0"], "exclude": ["x0"]}, "also in `exclude`"),
        ({"exclude": ["x0", "x1", "x2", "sales"]}, "No column holds measurements"),
        ({"time": "shop"}, "cannot be read"),
        ({"time": "x0", "interval": "day"}, "takes dates"),
        ({"time": "at", "series": ["at"]}, "cannot be both"),
        ({"aggregate": "sum"}, "needs an `interval`"),
        ({"interval": "month"}, "Choose a shorter `interval`"),
        ({"columns": ["x0"], "series": ["x1"]}, "within any one `x1`"),
        ({"time": "at", "where": [{"column": "at", "value": "2024-01-05"}]}, "no trend"),
    ],
)
def test_what_cannot_be_done_gets_a_reason(orders, spec, words):
    with pytest.raises(Unanswerable, match=words):
        orders.analyse(kind="outliers", **spec)


def test_resolving_fills_in_its_choices_once(orders):
    spec = orders.resolve(kind="outliers", interval="week", series=["SHOP"])
    assert (spec.time, spec.series, spec.columns) == ("at", ["shop"], ["x0", "x1", "x2", "sales"])
    assert orders.resolve(**spec.model_dump()) == spec


def test_two_dates_are_asked_about(tmp_path):
    days = pd.date_range("2024-01-01", periods=20)
    bench = Bench(tmp_path, pd.DataFrame({"paid": days, "sent": days[::-1]}))
    with pytest.raises(Undecided) as asked:
        bench.resolve(kind="outliers", interval="day")
    assert asked.value.options == ["paid", "sent"]


def test_a_constant_column_has_no_outliers(tmp_path):
    table = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=30), "x": 5})
    for spec in ({}, {"time": "day"}):
        outcome = Bench(tmp_path, table).analyse(draws=True, kind="outliers", columns=["x"], **spec)
        assert outcome.answer.startswith("None of the 30 rows is unusual.")


def test_one_notebook_holds_every_kind_whatever_the_names(tmp_path):
    rng = np.random.default_rng(1)
    table, _, planted = PLANTED["pairs"](rng, 300)
    time, series = 'the "day" {{1}}', "it's $a$"
    table = table.set_axis(["score", "rows", "{x}"], axis=1).assign(
        **{time: pd.date_range("2024-01-01", periods=300), series: rng.choice(["=1+1", "b"], 300)}
    )
    table.loc[7, "{x}"] = 999
    specs = [
        {"kind": "outliers"},
        {"kind": "outliers", "time": time, "series": [series]},
        {"kind": "outliers", "interval": "week", "columns": ["{x}"]},
    ]
    result = synthetic.completed(tmp_path, synthetic.saved(tmp_path, table=table), "", spec=specs)
    found = pd.read_csv(tmp_path / "run" / result.tables["outliers"])
    assert set(found["row"]) == {7, *planted}
    assert found["score"].tolist() == pytest.approx(table["score"][found["row"]].tolist())
    assert found["outlier_score"].is_monotonic_decreasing
    assert (result.task.kind, result.rows_used, len(result.tables)) == ("outliers", 300, 3)
    assert nbpilot("verify", result.folder).returncode == 0
