"""Cohorts, against tables small enough to count, simulated truths, and SQL of the tests' own."""

import duckdb
import numpy as np
import pandas as pd
import pytest

from builtin import synthetic
from builtin.stepping import Bench, Caught
from nbpilot_server.errors import Unanswerable, Undecided
from support.serving import nbpilot


def orders(seed=0, customers=150, days=300, unit="D"):
    rng = np.random.default_rng(seed)
    joined = rng.uniform(0, days, customers)
    who = np.repeat(np.arange(customers), rng.geometric(0.25, customers))
    at = joined[who] + rng.exponential(days / 6, len(who))
    dates = pd.Timestamp("2023-11-20") + pd.to_timedelta(at, "D")
    table = pd.DataFrame(
        {
            "customer_id": [f"C{n}" for n in who],
            "date": dates.floor(unit),
            "signup": (pd.Timestamp("2023-11-20") + pd.to_timedelta(joined[who], "D")).floor("D"),
            "amount": rng.lognormal(3, 1, len(who)).round(2),
            "region": rng.choice(["north", "south"], len(who)),
        }
    )
    return table[at < days].sample(frac=1, random_state=seed).reset_index(drop=True)


def visits(*rows, columns=("user", "date")):
    return pd.DataFrame(rows, columns=list(columns))


def analysed(folder, table, **spec):
    return Bench(folder, table).analyse(kind="cohorts", **spec)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("shop"), orders())


SMALL = visits(
    *[("a", "2024-01-05"), ("a", "2024-01-20"), ("a", "2024-02-01"), ("a", "2024-04-02")],
    *[("b", "2024-01-31"), ("c", "2024-01-09"), ("d", "2024-02-29"), ("d", "2024-03-01")],
    *[("e", "2024-04-10"), (None, "2024-02-02"), ("f", None)],
)


def test_a_table_that_can_be_counted_by_eye(tmp_path):
    outcome = analysed(tmp_path, SMALL, interval="month", draws=True)
    assert outcome.files["cohorts"].read_text().splitlines() == [
        "cohort,period,active,size,retention,complete",
        "2024-01-01,0,3,3,1.0,True",
        f"2024-01-01,1,1,3,{1 / 3},True",
        "2024-01-01,2,0,3,0.0,True",
        f"2024-01-01,3,1,3,{1 / 3},False",
        "2024-02-01,0,1,1,1.0,True",
        "2024-02-01,1,1,1,1.0,True",
        "2024-02-01,2,0,1,0.0,False",
        "2024-04-01,0,1,1,1.0,False",
    ]
    assert outcome.table("retention")["retention"].tolist() == [1, 0.5, 0]
    # R's prop.test(2, 4, correct = FALSE) gives 0.150 to 0.850.
    assert outcome.answer.startswith(
        "50.0% of users were active in the month after their first (95% interval 15.0% to 85.0%)"
    )
    assert outcome.rows_used == 9
    assert outcome.warned("2 of the 11 rows have no")
    assert "; 2 of the 11 rows have no " in outcome.answer


def test_years_with_no_rows_and_keys_in_two_spellings_are_pointed_out(tmp_path):
    table = visits(*[(user, year, 2.5) for user in "abcA" for year in (2018, 2020)], columns="xyz")
    outcome = analysed(tmp_path, table, entity="x", time="y", value="z", draws=True)
    assert "Only 2 of the 3 years have any row" in outcome.answer
    assert outcome.warned("only in letter case")


@pytest.mark.parametrize(
    ("interval", "days"),
    [("hour", 2), ("day", 50), ("week", 200), ("month", 500), ("quarter", 900), ("year", 2000)],
)
def test_the_table_equals_a_computation_in_sql(tmp_path, interval, days):
    table = orders(days, days=days, unit="s")
    ours = analysed(tmp_path, table, interval=interval).table("cohorts", parse_dates=["cohort"])
    theirs = (
        duckdb.connect()
        .register("t", table)
        .sql(
            f"""
        WITH r AS (SELECT *, date_trunc('{interval}', date) AS p,
                   min(date_trunc('{interval}', date)) OVER (PARTITION BY customer_id) AS c FROM t),
        s AS (SELECT c, count(DISTINCT customer_id) AS size FROM r GROUP BY c)
        SELECT s.c AS cohort, n AS period, count(DISTINCT customer_id) AS active, size,
               coalesce(sum(amount), 0) AS amount
        FROM s CROSS JOIN range(60) AS ages(n)
        LEFT JOIN r ON r.c = s.c AND r.p = s.c + n * INTERVAL 1 {interval}
        WHERE s.c + n * INTERVAL 1 {interval} <= (SELECT max(p) FROM r)
        GROUP BY ALL ORDER BY 1, 2
        """
        )
        .df()
    )
    pd.testing.assert_frame_equal(ours[theirs.columns], theirs, check_dtype=False)


def test_a_known_rate_is_found_though_the_last_month_has_barely_begun(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        (f"u{month}-{n}", pd.Timestamp(2024, later, rng.integers(1, 29)))
        for month in range(1, 7)
        for n in range(300)
        for later in range(month, 7)
        if later == month or rng.random() < 0.4
    ]
    outcome = analysed(tmp_path, visits(*rows).query("date < '2024-06-03'"), interval="month")
    curve = outcome.table("retention").iloc[1:]
    assert len(curve) == 4
    assert ((curve["low"] < 0.4) & (curve["high"] > 0.4)).all()
    assert any("no clear sign" in each for each in outcome.prose)
    assert not outcome.warnings


@pytest.mark.parametrize(
    ("dates", "interval", "is_over"),
    [
        (["2024-01-10", "2024-02-28"], "month", False),
        (["2024-01-10", "2024-02-29"], "month", True),
        (["2024-01-01", "2024-02-01"], "month", True),
        (["2024-02-01", "2024-06-01"], "quarter", True),
        (["2024-02-01", "2024-05-01"], "quarter", False),
        (["2024-01-02", "2024-01-14"], "week", True),
        (["2024-01-02", "2024-01-13"], "week", False),
        (["2024-01-02 10:00", "2024-01-03 11:30"], "day", False),
        ([2020, 2021], "year", True),
    ],
)
def test_whether_the_last_period_is_over(tmp_path, dates, interval, is_over):
    table = visits(*[(user, date) for user in "abc" for date in dates])
    outcome = analysed(tmp_path, table, time="date", interval=interval, draws=True)
    assert outcome.table("cohorts")["complete"].tolist() == [True, is_over]
    assert ("cannot be told yet" in outcome.answer) != is_over


def test_periods_follow_the_column_s_own_time_zone(tmp_path):
    table = visits(
        *[(user, at) for user in "abc" for at in ("2024-01-31 23:30", "2024-02-01 00:30")]
    )
    table["date"] = pd.to_datetime(table["date"]).dt.tz_localize("America/New_York")
    outcome = Bench(tmp_path, table, ".parquet").analyse(kind="cohorts", interval="month")
    assert outcome.table("cohorts")[["cohort", "active"]].values.tolist() == [["2024-01-01", 3]] * 2


def test_a_start_sets_the_cohort(tmp_path):
    table = visits(
        ("a", "2024-02-05", "2024-02-01"),
        ("a", "2024-03-31", None),
        ("a", "2024-01-05", "2024-02-01"),
        ("b", None, "2024-02-11"),
        ("c", "2024-03-03", None),
        ("d", "2024-01-03", "2023-12-24"),
        columns=("user", "date", "signup"),
    )
    outcome = analysed(tmp_path, table, start="signup", interval="month", draws=True)
    cohorts = outcome.table("cohorts")
    assert cohorts.query("cohort == '2024-02-01'")["retention"].tolist() == [0.5, 0.5]
    assert cohorts.query("cohort == '2023-12-01'")["complete"].tolist() == [False, *[True] * 3]
    assert outcome.rows_used == 3
    assert all(map(outcome.warned, ["dated before", "has no signup", "began before"]))


def test_customers_from_before_the_data_are_pointed_out(tmp_path):
    months = pd.date_range("2023-11-25", periods=10, freq="30D")
    regulars = visits(
        *[(f"old{n}", at) for n in range(60) for at in months], columns=("customer_id", "date")
    )
    outcome = analysed(tmp_path, pd.concat([orders(), regulars]))
    assert outcome.warned("The first cohort is unlike the rest")
    assert outcome.warned("no amount")


def test_what_is_left_open_is_settled_from_the_table(shop, tmp_path):
    spec = shop.resolve(kind="cohorts")
    assert (spec.entity, spec.time, spec.value) == ("customer_id", "date", "amount")
    assert (spec.interval, spec.start) == ("month", None)
    assert shop.resolve(**spec.wire()) == spec
    table = orders().rename(columns={"customer_id": "who"})
    with pytest.raises(Undecided) as asked:
        Bench(tmp_path, table).resolve(kind="cohorts")
    assert asked.value.settle("WHO") == {"entity": "who"}


@pytest.mark.parametrize(
    ("table", "spec", "reason"),
    [
        (SMALL.assign(date=1.5), {}, "no column holds dates"),
        (SMALL.assign(n=range(11)), {"time": "n"}, "needs dates or years"),
        (SMALL.assign(year=2020), {"time": "year", "interval": "week"}, "only years"),
        (SMALL.assign(kind="x"), {"value": "kind"}, "needs numbers"),
        (SMALL, {"entity": "date"}, "only one of"),
        (SMALL.drop_duplicates("user"), {"entity": "user"}, "has one row"),
        (SMALL.tail(2), {"entity": "user", "time": "date"}, "No row has both"),
        (orders(days=3000), {"interval": "hour"}, "longer `interval`"),
    ],
)
def test_what_cannot_be_done_gets_a_reason(tmp_path, table, spec, reason):
    with pytest.raises(Unanswerable, match=reason):
        analysed(tmp_path, table, **spec)


@pytest.mark.parametrize(
    "fault",
    [
        ('by_period["entity"].nunique()', 'by_period["entity"].count()'),
        ('["during"].min()\n', '["during"].first()\n'),
        ('to_period("W")', 'to_period("W-SAT")'),
        (".end_time <= reach", ".start_time <= reach"),
        ('cohorts["active"] / cohorts["size"]', 'cohorts["active"] / cohorts["size"].max()'),
        ('by_period["value"].sum()', 'by_period["value"].mean()'),
        ('over = cohorts[cohorts["complete"]]', "over = cohorts"),
        ('"retention": active / size', '"retention": cells["retention"].mean()'),
        ('.sum() / curve["size"]', '.sum() / over.groupby("period")["active"].sum()'),
        ("selected[", "df["),
    ],
)
def test_a_planted_fault_is_caught(shop, fault):
    where = [{"column": "date", "op": "<", "value": "2024-05-02"}]
    with pytest.raises(Caught):
        shop.analyse(kind="cohorts", interval="week", where=where, fault=fault)


def test_without_duckdb_the_run_says_so(tmp_path):
    bench = Bench(tmp_path, SMALL, duckdb=False)
    assert bench.analyse(kind="cohorts").warned("not checked in SQL")


def test_a_whole_run_with_awkward_names_runs_again(tmp_path):
    names = {"customer_id": 'x"y', "date": "period", "amount": "$ value", "signup": "a b"}
    [data] = synthetic.saved(tmp_path, orders=orders().rename(columns=names))
    spec = {"kind": "cohorts", "entity": 'x"y', "time": "period", "value": "$ value"}
    spec["where"] = [{"column": "region", "value": "north"}]
    result = synthetic.completed(tmp_path, data, "", spec=spec)
    assert "where region is north" in result.answer
    assert result.task.kind == "cohorts"
    assert "$ value" in pd.read_csv(tmp_path / "run" / result.tables["cohorts"])
    assert nbpilot("verify", result.folder).returncode == 0
    page = (tmp_path / "run/report.html").read_text()
    first = [page.index(each) for each in ("were active", '<img class="plot"', "make it wrong")]
    assert first == sorted(first)
