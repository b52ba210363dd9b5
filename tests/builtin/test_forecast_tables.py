"""The tables that people have, each turned into the right series."""

import numpy as np
import pandas as pd
import pytest

from builtin.forecasting import FIGURES, MONTHS, monthly, orders, stores
from builtin.stepping import Bench
from nbpilot_server.errors import Unanswerable, Undecided


def analyse(folder, table, **spec):
    """With few mixtures, as accuracy is not the point here."""
    fewer = ("mixtures(256)", "mixtures(16)")
    return Bench(folder, table).analyse(kind="forecast", fault=fewer, **spec)


QUARTERS = pd.period_range("2012Q1", periods=36, freq="Q")
WEEKS = pd.date_range("2020-04-27", periods=36, freq="7D")  # to 2020-W53
FORMS = {
    "month ends": ({"date": MONTHS + pd.offsets.MonthEnd()}, ["2022-01-31"]),
    "mid-month": ({"date": MONTHS + pd.Timedelta(days=14)}, ["2022-01-15"]),
    "year and month": ({"Year": MONTHS.year, "Month": MONTHS.month}, [2022, 1]),
    "month names": ({"yr": MONTHS.year, "mon": MONTHS.strftime("%B")}, [2022, "January"]),
    "coded": ({"period": MONTHS.year * 100 + MONTHS.month}, [202201]),
    "year.month": ({"date": (MONTHS.year + MONTHS.month / 100).astype("float32")}, [2022.01]),
    "month/year": ({"month": MONTHS.strftime("%m/%y")}, ["2022-01-01"]),
    "decimal years": ({"time": (2019 + np.arange(36) / 12).round(3)}, [2022.0]),
    "quarters in words": ({"q": QUARTERS.strftime("Q%q %Y")}, ["Q1 2021"]),
    "year and quarter": ({"year": QUARTERS.year, "q": QUARTERS.strftime("Q%q")}, [2021, "Q1"]),
    "weeks in words": ({"w": WEEKS.strftime("%G-W%V")}, ["2021-W01"]),
    "Fridays": ({"date": WEEKS + pd.Timedelta(days=4)}, ["2021-01-08"]),
    "fortnights": (
        {"date": pd.date_range(end="2021-01-04", periods=36, freq="14D")},
        ["2021-01-18"],
    ),
    "years": ({"year": range(1980, 2016)}, [2016]),
    "decades": ({"year": range(1650, 2010, 10)}, [2010]),
    "school years": ({"year": [f"{y}/{y % 100 + 1}" for y in range(1950, 1986)]}, [1986]),
    "period numbers": ({"t": range(1, 37)}, [37]),
}


@pytest.mark.parametrize(("times", "following"), FORMS.values(), ids=FORMS)
def test_time_is_read_and_written_in_the_tables_own_form(tmp_path, times, following):
    table = pd.DataFrame(times).assign(sales=monthly()["sales"])
    outcome = analyse(tmp_path, table.sample(frac=1, random_state=0), target="sales")
    assert outcome.kernel["history"][0].tolist() == table["sales"].tolist()
    assert list(outcome.table("forecast")) == [*times, *FIGURES]
    assert outcome.table("forecast").iloc[0, : len(times)].tolist() == following


def test_wide_tables_give_what_the_long_one_gives(tmp_path):
    long = stores(3)
    wide = long.pivot(index="date", columns="store", values="sales")
    expected = analyse(tmp_path, long, series=["store"]).table("forecast")["forecast"]
    by_period = analyse(tmp_path, wide.T.set_axis(MONTHS.strftime("%b %Y"), axis=1).reset_index())
    assert by_period.spec.series == ["store"]
    assert np.allclose(by_period.table("forecast")["forecast"], expected)
    by_series = analyse(tmp_path, wide.reset_index(), target="S0", more_targets=["S1", "S2"])
    assert np.allclose(by_series.table("forecast")["forecast"], expected, rtol=0.02)
    assert "forecast_all_series" not in by_series.files  # columns may be in different units


def test_a_row_for_each_year_and_a_column_for_each_month(tmp_path):
    sales = monthly()["sales"].to_numpy()
    table = pd.DataFrame(sales.reshape(3, 12), columns=MONTHS[:12].strftime("%b"))
    outcome = analyse(tmp_path, table.assign(Year=[2019, 2020, 2021]))
    assert outcome.kernel["history"][0].tolist() == sales.tolist()


def test_orders_are_summed_and_partial_months_do_not_read_as_a_collapse(tmp_path):
    table = orders()
    outcome = analyse(tmp_path, table, target="amount", horizon=1, unit="quarter")
    sums = table.resample("MS", on="ordered")["amount"].sum()[1:-1]
    assert np.allclose(outcome.kernel["history"][0], sums)
    assert outcome.table("forecast")["ordered"].tolist() == [
        "2022-03-01",
        "2022-04-01",
        "2022-05-01",
    ]
    assert outcome.estimates[0].value == pytest.approx(3 * sums.mean(), rel=0.1)
    assert outcome.warned("Mar 2022 seems incomplete")
    assert outcome.rows_used == table["ordered"].between("2020-02-01", "2022-03-01").sum()
    assert f"{outcome.rows_used:,} of {len(table):,} rows" in outcome.answer


def test_a_last_month_that_only_its_figure_gives_away_is_pointed_out(tmp_path):
    table = monthly()
    assert not analyse(tmp_path, table).warned("far below")
    table.loc[35, "sales"] *= 0.3
    assert analyse(tmp_path, table).warned("Dec 2021 is far below")


def test_a_month_for_which_some_stores_have_not_reported_is_left_out(tmp_path):
    outcome = analyse(tmp_path, stores(4).iloc[:-1])
    assert outcome.warned("Dec 2021 seems incomplete")
    assert "over all of `store`" in outcome.prose[-1]


def test_business_days_stay_business_days(tmp_path):
    days = pd.bdate_range("2023-01-02", "2023-03-31").delete(20)
    table = pd.DataFrame({"date": days, "price": 100 + np.sin(np.arange(len(days)))})
    outcome = analyse(tmp_path, table, horizon=2, unit="week")
    assert outcome.table("forecast")["date"].tolist() == [
        f"{day:%F}" for day in pd.bdate_range("2023-04-03", "2023-04-14")
    ]
    assert outcome.estimates[0].measure == "mean"
    assert outcome.kernel["history"][0].isna().sum() == 1


def test_saturdays_that_were_open_long_ago_are_not_forecast_as_zeros(tmp_path):
    days = pd.date_range("2019-01-01", "2023-06-30")
    days = days[days.day_of_week < np.where(days.year == 2019, 6, 5)].delete(slice(0, None, 25))
    table = pd.DataFrame({"date": days, "value": np.geomspace(1, 1000, len(days))})
    outcome = analyse(tmp_path, table, horizon=10)
    assert outcome.table("forecast")["forecast"].gt(950).all()
    assert "no longer have rows" in outcome.answer


@pytest.mark.parametrize(("gaps", "is_zero"), [(None, False), ("zero", True)])
def test_a_missing_month_of_a_steady_series_is_unknown(tmp_path, gaps, is_zero):
    outcome = analyse(tmp_path, monthly().drop([10, 20]), gaps=gaps)
    assert outcome.kernel["history"][0].eq(0).sum() == 2 * is_zero
    assert outcome.warned("taken as unknown") != is_zero


def test_days_with_no_sale_are_zeros(tmp_path):
    sold = np.random.default_rng(0).poisson(0.5, 200)
    table = pd.DataFrame({"date": pd.date_range("2023-01-01", periods=200), "units": sold})
    outcome = analyse(tmp_path, table[sold > 0], horizon=20, interval="day")
    assert outcome.estimates[0].value == pytest.approx(10, rel=0.3)
    assert outcome.table("forecast")["lower_80"].eq(0).all()


def test_a_copied_row_counts_once_and_a_repeated_date_is_pointed_out(tmp_path):
    table = monthly()
    copied = analyse(tmp_path, pd.concat([table, table.tail(1)]))
    assert copied.kernel["history"][0].tolist() == table["sales"].tolist()
    assert analyse(tmp_path, pd.concat([table, table.tail(1).assign(sales=1)])).warned("added up")


def test_series_that_have_ended_or_only_just_begun(tmp_path):
    table = stores(5).query(
        "(store != 'S0' or date < '2021') and (store != 'S1' or date > '2021-10-15')"
    )
    outcome = analyse(tmp_path, table, series=["store"])
    forecast = outcome.table("forecast")
    assert set(forecast["store"]) == {"S1", "S2", "S3", "S4"}
    assert (forecast["upper_80"] > forecast["lower_80"]).all()
    assert outcome.warned("S0")
    assert outcome.warned("fewer than 4 values")


def test_series_that_all_end_at_different_times_go_on_from_their_own_ends(tmp_path):
    table = stores(3).query(
        "store == 'S0' or (store == 'S1' and date < '2021') or date < '2020-07'"
    )
    outcome = analyse(tmp_path, table, series=["store"], horizon=2, draws=True)
    starts = outcome.table("forecast").groupby("store")["date"].min()
    assert starts.tolist() == ["2022-01-01", "2021-01-01", "2020-07-01"]


def test_series_that_the_spec_does_not_split_are_asked_about(tmp_path):
    bench = Bench(tmp_path, stores(3).rename(columns={"sales": "reading"}))
    with pytest.raises(Undecided) as asked:
        bench.resolve(kind="forecast")
    assert asked.value.settle("each store") == {"series": ["store"]}
    one = bench.resolve(kind="forecast", where=[{"column": "store", "value": "S1"}])
    assert bench.resolve(**one.model_dump()) == one


def test_rows_are_not_summed_on_a_guess(tmp_path):
    bench = Bench(tmp_path, stores(3).drop(columns="store").rename(columns={"sales": "vocabulary"}))
    with pytest.raises(Undecided, match="sum, or their mean"):
        bench.resolve(kind="forecast")


def test_a_row_for_the_total_is_never_added_to_its_parts(tmp_path):
    table = stores(3).replace({"store": {"S0": "Total"}})
    with pytest.raises(Undecided, match="counted twice"):
        analyse(tmp_path, table)
    assert "forecast_all_series" not in analyse(tmp_path, table, series=["store"]).files


@pytest.mark.parametrize(
    ("table", "spec", "reason"),
    [
        (monthly().drop(columns="date"), {}, "needs a column that tells the time"),
        (monthly().head(3), {}, "values for 3 times"),
        (monthly(), {"horizon": 37}, "longer than the history of 36 months"),
        (monthly(), {"interval": "day"}, "by month, so it cannot be forecast by day"),
        (monthly(), {"interval": "year"}, "3 whole years"),
        (monthly(), {"until": "2021-06-30"}, "already reaches"),
        (monthly(), {"until": "soon"}, "must be a date"),
        (monthly().assign(sales=np.nan), {"target": "sales"}, "numbers|0 times"),
        (stores(2), {"target": "store"}, "does not hold numbers"),
        (stores(2), {"time": "store"}, "cannot be read from"),
        (monthly().assign(promo=1), {"target": "sales", "known": ["promo"]}, "must be given"),
        (monthly().assign(date=[*MONTHS[:-1], pd.Timestamp("2201")]), {}, "mistyped"),
    ],
)
def test_what_cannot_be_forecast_gets_a_reason(tmp_path, table, spec, reason):
    with pytest.raises(Unanswerable, match=reason):
        analyse(tmp_path, table, **spec)
