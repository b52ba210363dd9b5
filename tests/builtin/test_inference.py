"""What the statistical analyses share."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from builtin.stepping import Bench
from nbpilot_protocols.criteria import sentence_of
from nbpilot_server.analyses.render import render
from nbpilot_server.engines.builtin.reading import read_run


@pytest.fixture(scope="module")
def clustered():
    kernel = {"np": np, "pd": pd}
    exec(render("inference/clustered"), kernel)
    return kernel["clustered"]


def test_even_clusters_give_the_t_test_of_their_means(clustered):
    rng = np.random.default_rng(0)
    units = pd.Series(np.repeat(np.arange(10), 7))
    X = pd.DataFrame({"Intercept": 1.0, "arm": (units >= 5) * 1.0})
    y = rng.normal(size=10)[units] + rng.normal(size=70) + X["arm"]
    means = y.groupby(units).mean()
    known = stats.ttest_ind(means[5:], means[:5])
    for fit in (sm.OLS(y, X).fit(), sm.GLM(y, X).fit()):
        row = clustered(fit, units)[0].loc["arm"]
        assert (row["df"], row["p"]) == pytest.approx((8, known.pvalue))
        assert (row["low"], row["high"]) == pytest.approx(tuple(known.confidence_interval()))


def test_units_of_one_row_give_hc2_errors(clustered):
    rng = np.random.default_rng(1)
    X = pd.DataFrame({"Intercept": 1.0, "x": rng.exponential(size=40)})
    fit = sm.OLS(rng.normal(size=40) * X["x"], X).fit()
    table, _ = clustered(fit, pd.Series(range(40)))
    assert table["error"].to_numpy() == pytest.approx(fit.HC2_se)


def clean_table():
    rng, rows = np.random.default_rng(2), 240
    sites = np.array([f"Site {letter}" for letter in "ABCDEFGHIJKLMNOPQRST"])
    site = np.arange(rows) % 20
    return pd.DataFrame(
        {
            "arm": np.where(site % 2, "Treated", "Control"),
            "region": rng.choice(["East", "North", "South"], rows),
            "site": sites[site],
            "phase": rng.choice(["Before", "After"], rows),
            "cured": rng.choice(["Yes", "No"], rows),
            "status": rng.choice(["Dead", "Alive"], rows),
            "days": rng.exponential(100, rows).round(1),
        }
    )


@pytest.fixture(scope="module")
def benches(tmp_path_factory):
    messy = clean_table()
    draws = np.random.default_rng(3).random(len(messy))
    for name in messy.columns.drop("days"):
        messy.loc[draws < 0.2, name] = messy[name].str.lower()
        messy.loc[draws > 0.9, name] = messy[name].str.upper()
    # The commonest spelling of the first level would sort last.
    messy.loc[(draws < 0.7) & messy["region"].eq("East"), "region"] = "east"
    return [Bench(tmp_path_factory.mktemp("case"), table) for table in (clean_table(), messy)]


NOT_EAST = {"where": [{"column": "region", "op": "!=", "value": "east"}]}
SPECS = [
    ("compare", {"outcome": "cured", "group": "arm"}),
    ("compare", {"outcome": "region", "positive_class": "NORTH", "group": "phase"}),
    ("compare", {"outcome": "days", "group": "arm", "control": "treated", "cluster": "site"}),
    ("compare", {"outcome": "days", "group": "region", **NOT_EAST}),
    ("regress", {"outcome": "cured", "terms": ["region", "days"], "cluster": "site"}),
    ("regress", {"outcome": "region", "positive_class": "north", "terms": ["arm"], **NOT_EAST}),
    ("regress", {"outcome": "days", "terms": ["region"], "reference": {"region": "SOUTH"}}),
    ("effect", {"outcome": "cured", "treatment": "arm", "adjust": ["region"]}),
    ("effect", {"outcome": "days", "treatment": "cured", "control": "YES", "randomised": True}),
    ("effect", {"outcome": "days", "treatment": "arm", "period": "phase", "cluster": "site"}),
    ("survival", {"time": "days", "group": "arm", "adjust": ["region"], "cluster": "site"}),
    ("survival", {"time": "days", "event": "cured", "event_value": "no", **NOT_EAST}),
]


@pytest.mark.parametrize(("kind", "spec"), SPECS)
def test_letter_case_changes_no_estimate(benches, kind, spec):
    clean, messy = (bench.analyse(kind=kind, **spec) for bench in benches)
    assert clean.estimates and messy.estimates == clean.estimates
    assert messy.rows_used == clean.rows_used and all(map(sentence_of, messy.criteria))
    [said] = [warning for warning in messy.warnings if warning not in clean.warnings]
    assert "letter case are merged" in said


@pytest.mark.parametrize(
    "problem", ["Is days significantly higher for Treated?", "Compare days between North and South"]
)
def test_letter_case_changes_no_reading(benches, problem):
    clean, messy = (read_run(each.run.replace(problem=problem), each.table) for each in benches)
    assert clean.specs and messy.specs == clean.specs


def test_identifiers_that_differ_in_case_are_different_units(tmp_path):
    users = [f"{prefix}{number}" for prefix in ("aB", "Ab") for number in range(20)]
    table = clean_table().assign(user_id=users * 6)
    spec = {"kind": "compare", "outcome": "days", "group": "arm", "cluster": "user_id"}
    found = Bench(tmp_path, table).analyse(**spec)
    assert found.kernel["units"].nunique() == 40 and found.warned("kept apart")


@pytest.mark.parametrize(
    "spec",
    [
        {"kind": "effect", "outcome": "y", "treatment": "treated"},
        {"kind": "survival", "time": "days", "event": "died", "group": "treated"},
    ],
)
def test_many_adjusted_amounts_fit_in_a_request(tmp_path, spec):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, 95, (600, 45)) + 0.123456789).add_prefix("x")
    adjust, treated = list(table), rng.integers(0, 2, 600)
    table = table.assign(treated=treated, y=rng.normal(size=600), died=rng.integers(0, 2, 600))
    table["days"] = rng.exponential(size=600)
    assert Bench(tmp_path, table).analyse(adjust=adjust, **spec).rows_used == 600
