"""Kept words and instants reach the analyses that need them, and are data to none."""

import numpy as np
import pandas as pd
import pytest

from builtin.stepping import Bench

ZONES = ["Asia/Tokyo", "America/New_York", "Europe/Berlin"]


def written(times, zones):
    return [time.tz_convert(zones[at % len(zones)]).isoformat() for at, time in enumerate(times)]


@pytest.mark.parametrize(
    ("starts_in", "ends_in"), [(ZONES, ZONES[::-1]), (ZONES[:1], ZONES[:1]), (ZONES[:1], ZONES[1:])]
)
def test_a_duration_follows_the_instants(tmp_path, starts_in, ends_in):
    start = pd.date_range("2024-03-01 05:00", periods=60, freq="17h", tz="UTC")
    hours = np.arange(60) * 11 + 2
    end = start + pd.to_timedelta(hours, "h")
    table = pd.DataFrame({"opened": written(start, starts_in), "closed": written(end, ends_in)})
    found = Bench(tmp_path, table).analyse(
        kind="survival", start="opened", end="closed", uncensored=True
    )
    assert list(found.kernel["spans"]["time"]) == pytest.approx(hours / 24)


def test_days_follow_the_clock_as_written(tmp_path):
    opened = pd.date_range("2024-01-01", periods=40)
    closed = (opened + pd.to_timedelta(np.arange(40) * 24 + 8, "h")).tz_localize("Asia/Tokyo")
    bench = Bench(tmp_path, pd.DataFrame({"opened": opened, "closed": closed}))
    found = bench.analyse(kind="survival", start="opened", end="closed", as_of="2024-02-09")
    spans = found.kernel["spans"]
    assert list(spans["time"][spans["event"]]) == list(range(20))


def test_the_last_day_ends_at_its_own_midnight(tmp_path):
    opened = pd.date_range("2024-01-01 08:00", periods=40, tz="Asia/Tokyo")
    table = pd.DataFrame({"opened": opened, "closed": opened + pd.to_timedelta(np.arange(40), "D")})
    found = Bench(tmp_path, table).analyse(
        kind="survival", start="opened", end="closed", as_of="2024-02-09"
    )
    assert found.kernel["spans"]["event"].sum() == 20


@pytest.fixture(params=[".csv", ".parquet"])
def hourly(request, tmp_path):
    """Across the night when Berlin's clocks show two o'clock twice."""
    hours = pd.date_range("2024-10-14", "2024-11-03 23:00", freq="h", tz="Europe/Berlin")
    load = 100 + np.random.default_rng(0).normal(size=len(hours))
    return Bench(tmp_path, pd.DataFrame({"at": hours, "load": load}), request.param), load


def test_an_hourly_forecast_has_every_hour_once(hourly):
    bench, load = hourly
    found = bench.analyse(kind="forecast", target="load", time="at", horizon=3, aggregate="sum")
    assert list(found.kernel["history"].iloc[:, 0]) == pytest.approx(load)
    assert found.table("forecast")["at"][0] == "2024-11-04 00:00:00"
    assert not found.warned("share")


def test_a_repeated_hour_is_no_outlier(hourly):
    bench, load = hourly
    spec = {"columns": ["load"], "time": "at", "interval": "hour", "aggregate": "sum"}
    found = bench.analyse(kind="outliers", **spec)
    assert list(found.kernel["periods"]["load"]) == pytest.approx(load)


def test_a_monthly_forecast_keeps_each_month(tmp_path):
    months = pd.date_range("2021-01-01", periods=36, freq="MS", tz="Europe/Berlin")
    bench = Bench(tmp_path, pd.DataFrame({"month": months, "sales": np.arange(36.0) + 10}))
    found = bench.analyse(kind="forecast", target="sales", time="month", horizon=2)
    assert list(found.table("forecast")["month"]) == ["2024-01-01", "2024-02-01"]


@pytest.fixture
def measured(tmp_path):
    random = np.random.default_rng(0)
    x = random.normal(20, 5, 200).round(1)
    y = (2 * x + random.normal(size=200)).round().astype(object)
    y[::25] = "n.d."
    at = written(pd.date_range("2024-01-01", periods=200, freq="7h", tz="UTC"), ZONES)
    bench = Bench(tmp_path, pd.DataFrame({"at": at, "x": x, "z": random.random(200), "y": y}))
    assert bench.table.companions == ["at (UTC)", "y (as written)"]
    return bench


@pytest.mark.parametrize("kind", ["explore", "segment", "outliers"])
def test_no_analysis_takes_a_companion_for_data(measured, kind):
    found = measured.analyse(kind=kind)
    tables = [each for each in found.kernel.values() if isinstance(each, pd.DataFrame | pd.Series)]
    said = f"{found.answer} {[list(each.index) for each in tables]}"
    assert not any(name in said for name in measured.table.companions)
