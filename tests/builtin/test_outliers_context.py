"""Time and groups are used without being named, where the table plainly calls for them."""

import numpy as np
import pandas as pd
import pytest

from builtin.stepping import Bench
from nbpilot_server.analyses import registry
from nbpilot_server.errors import Unanswerable

SPIKES = list(range(150, 600, 45))


@pytest.fixture
def search(tmp_path):
    return lambda table, **spec: Bench(tmp_path, table).analyse(kind="outliers", **spec)


@pytest.fixture
def rng():
    return np.random.default_rng(11)


def flags(outcome):
    return outcome.table("outliers").set_index("row")


def daily(rng, level=100):
    days, t = pd.date_range("2022-01-01", periods=730), np.arange(730)
    usual = level + 0.2 * t + 30 * np.sin(2 * np.pi * t / 365) + 15 * (days.day_of_week > 4)
    return pd.DataFrame({"date": days, "sales": rng.normal(usual, 3).round(1)})


def prices(rng):
    product = np.tile(["desk", "pen", "laptop"], 270)
    price = np.tile([200, 2, 1000], 270) * rng.lognormal(0, 0.08, 810)
    region = rng.choice(["north", "south"], 810)
    return pd.DataFrame({"region": region, "product": product, "price": price.round(2)})


def test_spikes_inside_the_range_of_a_series_are_found(search, rng):
    table = daily(rng)
    by_chance = set(flags(search(table)).index)
    assert len(by_chance) <= 1
    table.loc[SPIKES, "sales"] += [20, -20] * 5
    outcome = search(table, draws=True)
    assert set(flags(outcome).index) - by_chance == set(SPIKES)
    assert "trend and season in `date`" in registry.describe(outcome.spec)
    assert "also judged against the trend and season in date" in outcome.answer
    assert flags(search(table, time_series=[])).empty
    assert flags(search(table, time_series=["date"], exclude=["date"])).empty


def test_a_series_keeps_what_the_plain_search_finds(search, rng):
    table = daily(rng)
    table["cost"] = (table["sales"] * 0.6).round(2)
    table.loc[300:329, ["sales", "cost"]] *= 100  # long enough to pass for a shift in level
    table.loc[50, "cost"] *= 1.04
    table.loc[500, "sales"] = -999
    table.loc[7, "date"] = pd.NaT
    plain, both = flags(search(table, time_series=[])), flags(search(table))
    assert {50, 500, *range(300, 330)} <= set(plain.index)
    assert both.loc[plain.index, "verdict"].equals(plain["verdict"])
    assert len(both) <= len(plain) + 2


def test_each_value_of_a_category_can_have_its_series(search, rng):
    shops = [daily(rng, level).head(200).assign(shop=f"s{level}") for level in (100, 130, 160)]
    table = pd.concat(shops, ignore_index=True)
    table.loc[300, "sales"] -= 25
    [reason] = flags(search(table, draws=True))["reason"]
    assert "for shop s130 on Mon 2022-04-11, but from the trend" in reason


def test_only_a_regular_calendar_makes_a_time_series(tmp_path, rng):
    def found(name, dates):
        shop = rng.choice(list("abc"), 300)
        table = pd.DataFrame({name: dates, "shop": shop, "amount": rng.normal(size=300)})
        return Bench(tmp_path, table).resolve(kind="outliers").time_series

    start = pd.Timestamp("2001-01-01")
    for step in ("h", "B", "W", "MS", "ME"):
        assert found("date", pd.date_range(start, periods=300, freq=step)) == ["date"]
    for days in (100, 300, 2100, 9000):
        assert not found("date", start + pd.to_timedelta(rng.integers(0, days, 300), "D"))
    assert not found("date", start + pd.to_timedelta(rng.integers(0, 300 * 3600, 300), "s"))
    for name in ("date_of_birth", "hire_date"):
        assert not found(name, pd.date_range(start, periods=300))


def test_a_time_series_needs_enough_dates(search, rng):
    where = [{"column": "date", "op": "<", "value": "2022-01-12"}]
    assert "not judged against the trend" in search(daily(rng), where=where).answer
    with pytest.raises(Unanswerable, match="must begin with a column of dates"):
        search(prices(rng), time_series=["product"])


def test_desks_at_the_price_of_a_laptop_are_found(search, rng):
    table = prices(rng)
    assert flags(search(table)).empty
    desks = list(range(0, 30, 3))
    table.loc[desks, "price"] = (1000 * rng.lognormal(0, 0.08, 10)).round(2)
    table.loc[3, "product"] = "DESK"
    outcome = search(table, draws=True)
    assert set(flags(outcome).index) == set(desks)
    assert "for product desk, but there the median is" in flags(outcome)["reason"][0]
    assert "within each product, which sets the level of price" in outcome.answer
    plain = search(table, exclude=["product"])
    assert flags(plain).empty
    assert "also judged" not in plain.answer


def test_bands_of_a_number_are_no_groups_for_it(search, rng):
    income = rng.lognormal(10, 0.6, 1000).round()
    table = pd.DataFrame({"income": income, "band": pd.qcut(income, 4, list("abcd"))})
    assert "also judged" not in search(table).answer
