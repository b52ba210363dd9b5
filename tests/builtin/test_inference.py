"""What the statistical analyses share."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from nbpilot_server.analyses.render import render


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
