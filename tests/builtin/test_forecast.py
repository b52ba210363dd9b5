"""Forecasts against a known truth, their checks against planted faults, and a whole run."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.arima.model import ARIMA

from builtin import synthetic
from builtin.forecasting import FIGURES, analyse, monthly, orders, stores, truth
from builtin.stepping import Caught
from support.serving import nbpilot


def dated(values, step):
    """A long table of the columns of `values`."""
    dates = pd.date_range("2000-01-03", periods=len(values), freq=step, name="date")
    return (
        pd.DataFrame(values, dates)
        .add_prefix("S")
        .melt(var_name="key", ignore_index=False)
        .reset_index()
    )


def test_a_trend_and_a_season_are_carried_on(tmp_path):
    outcome = analyse(tmp_path, monthly(), until="2022-12-31", draws=True)
    expected, total = truth(np.arange(36, 48)), outcome.estimates[0]
    assert np.allclose(outcome.table("forecast")["forecast"], expected, rtol=0.04)
    assert total.low < expected.sum() < total.high
    assert "Over the 12 months from Jan 2022 to Dec 2022, the forecast of sales" in outcome.answer
    assert "below that of the seasonal naive" in outcome.answer


def test_one_mixture_gives_the_exact_forecast_of_its_arima(tmp_path):
    kernel = analyse(tmp_path, monthly(), horizon=4).kernel
    kernel["mixtures"] = lambda count: [np.r_[1 + 0.6**2, -0.6, np.zeros(40)]]
    sales = monthly()["sales"].to_numpy()
    forecast, spread = kernel["structural"](sales[:, None])
    exact = ARIMA(sales, order=(0, 1, 1)).filter([-0.6, 1]).get_forecast(4)
    assert np.allclose(forecast[:, 0], exact.predicted_mean, rtol=1e-5)
    assert np.allclose(spread[:4, 0] / spread[0, 0], exact.se_mean / exact.se_mean[0])


def test_hours_have_a_daily_and_a_weekly_season(tmp_path):
    hours = np.arange(24 * 21)
    expected = 50 + 20 * np.sin(2 * np.pi * hours / 24) - 15 * (hours // 24 % 7 >= 5)
    noisy = expected[:-48] + np.random.default_rng(0).normal(size=len(hours) - 48)
    forecast = analyse(tmp_path, dated(noisy, "h"), horizon=2, unit="day").table("forecast")
    assert abs(forecast["forecast"] - expected[-48:]).mean() < 2


def test_a_season_is_found_where_periods_are_only_numbered(tmp_path):
    expected = np.tile([10, 30, 20, 50, 15], 11)
    noisy = expected[:50] + np.random.default_rng(0).normal(size=50)
    outcome = analyse(tmp_path, pd.DataFrame({"period": range(50), "y": noisy}), horizon=5)
    assert np.allclose(outcome.table("forecast")["forecast"], expected[50:], atol=2)


def test_intervals_hold_on_yearly_random_walks_and_parts_add_up(tmp_path):
    walks = 500 + np.random.default_rng(0).normal(2, 10, (30, 300)).cumsum(axis=0)
    outcome = analyse(tmp_path, dated(walks[:24], "YS"), series=["key"], horizon=6)
    future = dated(walks, "YS").astype({"date": str})
    both = outcome.table("forecast").merge(future)
    totals = outcome.table("forecast_by_series").set_index("key")
    totals["value"] = both.groupby("key")["value"].sum()
    for table in (both, totals):
        assert 0.74 < table["value"].between(table["lower_80"], table["upper_80"]).mean() < 0.86
        assert 0.91 < table["value"].between(table["lower_95"], table["upper_95"]).mean() < 0.985
    whole, summed = outcome.table("forecast_all_series"), both.groupby("date")[FIGURES].sum()
    assert np.allclose(whole["forecast"], summed["forecast"])
    assert outcome.estimates[0].value == pytest.approx(totals["forecast"].sum())
    widths = [(each["upper_80"] - each["lower_80"]).mean() for each in (whole, summed)]
    assert widths[0] < 0.2 * widths[1]  # independent errors mostly cancel


def test_short_noisy_series_learn_the_season_that_they_share(tmp_path):
    rng = np.random.default_rng(0)
    values = 100 + np.tile(rng.normal(0, 10, 12), 3)[:, None] + rng.normal(0, 15, (36, 80))
    scores = analyse(tmp_path, dated(values, "MS"), series=["key"], horizon=3).kernel["scores"]
    assert scores.loc["across series", "MASE"] < scores.loc["structural", "MASE"]


def promoted():
    rng = np.random.default_rng(0)
    promo = np.r_[rng.random(60) < 0.25, [False, True, False, False]]
    sales = np.r_[100 + 50 * promo[:60] + rng.normal(0, 3, 60), [np.nan] * 4]
    weeks = pd.date_range("2022-01-03", periods=64, freq="7D")
    return pd.DataFrame({"week": weeks, "sales": sales, "promo": np.where(promo, "on", "off")})


def test_a_promotion_calendar_shapes_the_forecast_and_sets_its_horizon(tmp_path):
    forecast = analyse(tmp_path, promoted(), known=["promo"]).table("forecast")
    assert np.allclose(forecast["forecast"], [100, 150, 100, 100], atol=5)


def test_it_says_when_the_naive_forecast_is_not_beaten(tmp_path):
    walks = np.random.default_rng(0).normal(size=(40, 30)).cumsum(axis=0)
    outcome = analyse(tmp_path, dated(walks, "YS"), series=["key"])
    assert "does not clearly beat the naive forecast" in outcome.answer


def test_a_seasonal_rival_that_is_too_easy_does_not_flatter_the_forecast(tmp_path):
    walks = np.random.default_rng(0).normal(size=(40, 30)).cumsum(axis=0)
    outcome = analyse(tmp_path, dated(walks, "QS"), series=["key"], horizon=2)
    assert "but not clearly below that of the last value" in outcome.answer


@pytest.mark.parametrize("level", [0, 7, -2.5])
def test_a_constant_series_is_repeated_and_called_constant(tmp_path, level):
    outcome = analyse(tmp_path, monthly().assign(sales=level), target="sales", draws=True)
    assert np.allclose(outcome.table("forecast")[FIGURES], level)
    assert "never changes" in outcome.answer


def test_a_series_that_was_never_negative_stays_so(tmp_path):
    falling = monthly().assign(sales=lambda table: np.linspace(350, 2, 36) + table.index % 2)
    assert analyse(tmp_path, falling).table("forecast")[FIGURES].ge(0).all(axis=None)


CASES = {
    "stores": (stores(3).drop(40), {"series": ["store"], "horizon": 3}),
    "orders": (orders(), {"target": "amount", "horizon": 3, "unit": "month"}),
    "walks": (
        dated(np.random.default_rng(0).normal(size=(20, 60)).cumsum(axis=0), "YS"),
        {"series": ["key"], "horizon": 3},
    ),
}
FAULTS = {
    "the backtest sees one period ahead": (
        "stores",
        "(values, origin) for",
        "(values, origin + 1) for",
    ),
    "the backtest sees everything": ("stores", "(values, origin) for", "(values, len(values)) for"),
    "weights see later errors": (
        "stores",
        "values[:origin], np.minimum(origins, origin)",
        "values, origins",
    ),
    "gaps are bridged before the cut": (
        "stores",
        "= history.to_numpy()",
        "= history.interpolate().to_numpy()",
    ),
    "trials are scored on their past": (
        "stores",
        "after(values, ORIGINS)",
        "after(values, np.array(ORIGINS) - 1)",
    ),
    "gaps become zeros": ("stores", 'axis=1, how="all")', 'axis=1, how="all").fillna(0)'),
    "labels are mixed up": ("stores", "groups.ngroup()", "groups.ngroup(ascending=False)"),
    "the total is forecast by itself": ("stores", "expected[..., -1] = np.nansum", "_ = np.nansum"),
    "steps and series are swapped": ("stores", "bound[step, column]", "bound[column, step]"),
    "dates are a period early": ("stores", "len(history) + step", "len(history) - 1 + step"),
    "bounds are swapped": ("stores", '"lower": -1, "upper": 1', '"lower": 1, "upper": -1'),
    "a mean for a sum": ("orders", "sum(min_count=1)", "mean()"),
    "amounts are rounded": ("orders", '["amount"].astype(float)', '["amount"].astype(int)'),
    "rows go to the next period": ("orders", 'to_period("M")', 'to_period("M") + 1'),
    "the unfinished month is kept": ("orders", "seen.index[-2]", "seen.index[-1]"),
    "a period is skipped": ("orders", "calendar > last]", "calendar > last + 1]"),
    "the total is a mean": ("orders", "each.sum(axis=1, keep", "each.mean(axis=1, keep"),
    "the wrong quantile": ("walks", "(found, share)", "(found, 1 - share)"),
}


@pytest.mark.parametrize(("case", "old", "new"), FAULTS.values(), ids=FAULTS)
def test_a_planted_fault_is_caught(tmp_path, case, old, new):
    with pytest.raises(Caught):
        analyse(tmp_path, CASES[case][0], **CASES[case][1], fault=(old, new))


@pytest.mark.parametrize(("table", "spec"), CASES.values(), ids=CASES)
def test_without_a_fault_those_tables_pass(tmp_path, table, spec):
    assert analyse(tmp_path, table, **spec).table("forecast").notna().all(axis=None)


def test_a_whole_run_with_awkward_names_opens_with_the_chart_and_runs_again(tmp_path):
    names = {"date": "value", "sales": 'x"{{y}} $', "store": "time"}
    [data] = synthetic.saved(tmp_path, sales=stores(3).rename(columns=names))
    spec = {"kind": "forecast", "target": names["sales"], "horizon": 3}
    specs = [spec | {"series": ["time"]}, spec | {"where": [{"column": "time", "value": "S1"}]}]
    result = synthetic.completed(tmp_path, data, "", spec=specs)
    assert (result.task.kind, result.rows_used) == ("forecast", 108)
    assert result.estimates[0].value == pytest.approx(3 * truth(np.arange(36, 39)).sum(), rel=0.03)
    assert list(pd.read_csv(tmp_path / "run/results/forecast.csv")) == ["time", "value", *FIGURES]
    report = (tmp_path / "run/report.html").read_text()
    assert report.index("3 series together is") < report.index("<img") < report.index("<article")
    assert nbpilot("verify", result.folder).returncode == 0
