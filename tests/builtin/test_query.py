"""Known answers, worked out by hand or in plain Python."""

import json
import statistics
from collections import Counter, defaultdict
from pathlib import Path

import pandas as pd
import pytest

from builtin.querying import Bench
from corpus.tables import TABLES
from nbpilot_server.analyses import registry
from nbpilot_server.errors import Unanswerable

COUNT = {"aggregate": "count"}
MONTH = {"column": "day", "period": "month"}


def of(aggregate, column, **more):
    return {"aggregate": aggregate, "column": column, **more}


def when(column, op, value=None, **more):
    return [{"column": column, "op": op, "value": value, **more}]


SALES = of("sum", "sales")
RUNNING = of("sum", "x", show="cumulative")
CAP, PEN_OR_INK = when("item", "==", "cap"), when("item", "!=", "cap")


def close(rows):
    return [pytest.approx(row) for row in rows]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """March has no rows, `c` has no sales figure, and the rows without a region sell most."""
    rows = [
        ("A1", "2024-01-01", "a", "pen", 10, 1, "yes", 2020),
        ("A2", "2024-01-20", "a", "ink", 30, 3, "no", 2020),
        ("A3", "2024-02-05", "b", "pen", 20, 0, "yes", 2021),
        ("A4", "2024-02-06", "a", "pen", 60, 2, None, 2021),
        ("A5", "2024-04-10", "b", "ink", 20, None, "no", 2023),
        ("A6", "2024-04-11", None, "ink", 200, 4, "no", 2023),
        ("A7", "2024-05-01", "c", "cap", None, 5, "yes", 2024),
        ("A8", "2024-05-02", "b", "cap", 60, 1, "no", 2024),
    ]
    columns = ["id", "day", "region", "item", "sales", "units", "gift", "year"]
    return Bench(tmp_path_factory.mktemp("shop"), pd.DataFrame(rows, columns=columns))


@pytest.mark.parametrize(
    ("measure", "expected", "rows_used"),
    [
        (COUNT, 8, 8),
        (of("count", "sales"), 7, 7),
        (of("distinct", "region"), 3, 7),
        (of("distinct", "day", period="month"), 4, 8),
        (SALES, 400, 7),
        (of("mean", "sales"), 400 / 7, 7),
        (of("median", "sales"), 30, 7),
        (of("std", "sales"), statistics.stdev([10, 30, 20, 60, 20, 200, 60]), 7),
        (of("quantile", "sales", quantile=0.25), 20, 7),
        (of("max", "day"), "2024-05-02", 8),
        (of("sum", "gift"), 3, 7),
        (of("mean", "gift"), 3 / 7, 7),
        (of("mean", "sales", weight="units"), (10 + 90 + 120 + 800 + 60) / 11, 6),
        (of("mean", "sales", combine={"op": "/", "column": "units"}), 160 / 5, 5),
        (of("sum", "sales", per=COUNT), 400 / 8, 8),
        (of("sum", "sales", where=when("item", "==", "pen")), 90, 7),
        (COUNT | {"where": when("gift", "!=", "yes"), "show": "share"}, 4 / 7, 7),
        (COUNT | {"where": when("gift", "missing"), "show": "share"}, 1 / 8, 8),
        (of("sum", "sales", where=when("gift", "==", "yes"), show="share"), 30 / 340, 6),
    ],
)
def test_one_number(shop, measure, expected, rows_used):
    outcome = shop.ask(measures=[measure])
    assert outcome.rows()[0][-1] == pytest.approx(expected)
    assert outcome.rows_used == rows_used


def test_gaps_stay_gaps_and_totals_add_up(shop):
    outcome = shop.ask(measures=[SALES], by=["region"])
    assert list(outcome.saved) == ["region", "sales"]
    assert outcome.rows() == [(None, 200), ("a", 100), ("b", 100), ("c", None)]
    assert outcome.warnings == [
        "1 of the 8 rows has no sales and is left out.",
        "1 of the 8 rows has no region and is kept as a separate group.",
    ]


def test_ties_are_kept_and_rows_without_a_label_win_nothing(shop):
    outcome = shop.ask(measures=[SALES], by=["region"], limit=1)
    assert outcome.rows() == [("a", 100), ("b", 100)]
    assert outcome.answer == (
        "By region, a and b tie for the highest total of sales: 100 each; 1 of the 8 rows has no "
        "sales and is left out; 1 of the 8 rows has no region and is left out of the ranking. "
        "Groups that lack a label are not ranked: region missing (200)."
    )


def test_a_total_of_no_rows_is_zero_and_one_of_only_gaps_is_missing(shop):
    outcome = shop.ask(measures=[SALES | {"where": when("item", "==", "cap")}], by=["region"])
    assert dict(outcome.rows()) == {"b": 60, "a": 0, None: 0, "c": None}


def test_growth_is_against_the_true_previous_period(shop):
    outcome = shop.ask(measures=[SALES | {"show": "growth"}], by=[MONTH])
    assert list(outcome.saved) == ["day", "sales", "growth"]
    assert outcome.rows() == close(
        [
            ("2024-01", 40, None),
            ("2024-02", 80, 1),
            ("2024-03", 0, -1),
            ("2024-04", 220, None),
            ("2024-05", 60, 60 / 220 - 1),
        ]
    )


@pytest.mark.parametrize(
    ("measure", "by", "expected"),
    [
        (of("mean", "sales", show="change"), MONTH, [None, 20, None, -50]),
        (SALES | {"show": "change", "lag": 2}, MONTH, [None, None, -40, 140, 60]),
        (SALES | {"show": "change"}, "year", [None, 40, None, -160]),
        (COUNT | {"show": "cumulative"}, MONTH, [2, 4, 4, 6, 8]),
    ],
)
def test_figures_that_follow_time(shop, measure, by, expected):
    assert [row[-1] for row in shop.ask(measures=[measure], by=[by]).rows()] == expected


def test_each_series_changes_on_its_own_and_ranking_skips_periods_without_a_figure(shop):
    change = SALES | {"show": "change"}
    outcome = shop.ask(measures=[change], by=[MONTH], within=["item"], limit=1, where=PEN_OR_INK)
    assert outcome.rows() == [("ink", "2024-04", 220, 220), ("pen", "2024-02", 80, 70)]


def test_periods_that_the_filter_rules_out_are_not_zero(shop):
    outcome = shop.ask(measures=[COUNT], by=[MONTH], where=when("day", "in", [1, 4], part="month"))
    assert outcome.rows() == [("2024-01", 2), ("2024-04", 2)]


def test_a_share_is_taken_before_the_limit_and_the_threshold(shop):
    share = SALES | {"show": "share"}
    assert shop.ask(measures=[share], by=["item"], limit=1).rows() == [("ink", 250, 0.625)]
    outcome = shop.ask(measures=[share | {"having": [{"op": ">", "value": 0.2}]}], by=["item"])
    assert outcome.rows() == [("ink", 250, 0.625), ("pen", 90, 0.225)]
    assert "is above 20% for 2 of the 3 groups by item" in outcome.answer


def test_a_share_of_distinct_values_is_of_all_of_them_and_not_of_their_sum(shop):
    outcome = shop.ask(measures=[of("distinct", "region", show="share")], by=["item"])
    assert [row[-1] for row in outcome.rows()] == pytest.approx([2 / 3] * 3)


def test_weekdays_and_bands_come_in_their_own_order(shop):
    days = shop.ask(measures=[COUNT], by=[{"column": "day", "part": "weekday"}]).rows()
    assert days == [
        ("Monday", 2),
        ("Tuesday", 1),
        ("Wednesday", 2),
        ("Thursday", 2),
        ("Saturday", 1),
    ]
    bands = shop.ask(measures=[COUNT], by=[{"column": "sales", "bands": 2}]).rows()
    assert bands == [("10 to 30", 4), ("60 to 200", 3), (None, 1)]


def test_a_cross_table_is_saved_both_long_and_wide(shop):
    outcome = shop.ask(draws=True, measures=[COUNT], by=["item"], across="year")
    assert list(outcome.saved) == ["item", "year", "count"]
    assert "Other combinations have no rows." in outcome.answer
    assert (shop.folder / "results/cross_table.csv").read_text().splitlines() == [
        "item,2020,2021,2023,2024",
        "cap,0,0,0,2",
        "ink,1,0,2,0",
        "pen,1,2,0,0",
    ]


def test_rows_are_ranked_and_named(shop):
    outcome = shop.ask(sort="sales", limit=2, columns=["id"])
    assert outcome.rows() == [("A6", 200), ("A4", 60), ("A8", 60)]
    assert "A6 (200), A4 (60) and A8 (60); 1 of the 8 rows has no sales" in outcome.answer
    assert outcome.answer.endswith("Ties for the last place are kept.")
    assert "There are 2 rows where item is cap. They are A7 and A8." in shop.ask(where=CAP).answer


@pytest.mark.parametrize("spec", [{}, {"measures": [SALES], "by": [MONTH]}, {"measures": [COUNT]}])
def test_no_matching_row_is_an_answer(shop, spec):
    outcome = shop.ask(draws=True, where=when("sales", ">", 500), **spec)
    assert outcome.answer.startswith("There is no row where sales is above 500")
    assert outcome.rows() == ([(0,)] if spec == {"measures": [COUNT]} else [])


def test_the_lowest_count_warns_of_groups_that_the_filter_emptied(shop):
    outcome = shop.ask(
        measures=[COUNT], by=["item"], order="ascending", where=when("year", "<", 2022)
    )
    assert outcome.warnings == ["Values of item that the filter leaves no row of are not listed."]


def test_rounding_noise_breaks_no_tie_and_crosses_no_threshold(tmp_path):
    bench = Bench(tmp_path, pd.DataFrame({"g": list("aabc"), "x": [0.1, 0.2, 0.3, 0.25]}))
    assert len(bench.ask(measures=[of("sum", "x")], by=["g"], limit=1).rows()) == 2
    above = of("sum", "x", having=[{"op": ">", "value": 0.3}])
    assert bench.ask(measures=[above], by=["g"]).rows() == []


def test_large_integers_do_not_wrap_round(tmp_path):
    bench = Bench(tmp_path, pd.DataFrame({"x": [4 * 10**18] * 3, "y": [4 * 10**9] * 3}))
    squares = of("sum", "y", combine={"op": "*", "column": "y"})
    assert bench.ask(measures=[of("sum", "x"), squares]).rows() == close([(1.2e19, 4.8e19)])


def test_periods_are_those_of_the_columns_own_time_zone(tmp_path):
    times = pd.to_datetime(["2024-03-31 23:30", "2024-04-01 00:30"]).tz_localize("Europe/Berlin")
    bench = Bench(tmp_path, pd.DataFrame({"day": times}), ".parquet")
    assert bench.ask(measures=[COUNT], by=[MONTH]).rows() == [("2024-03", 1), ("2024-04", 1)]


@pytest.mark.parametrize(
    ("days", "where", "partial"),
    [
        (pd.date_range("2024-01-01", "2024-03-31"), [], None),
        (pd.bdate_range("2023-04-01", "2023-09-30"), [], None),
        (pd.date_range("2024-01-01", "2024-12-01", freq="MS"), [], None),
        (pd.date_range("2024-01-09", "2024-03-20"), [], "2024-01 and 2024-03 are"),
        (pd.date_range("2024-01-01", "2024-03-31"), when("day", "<=", "2024-02-29"), None),
        (pd.date_range("2024-01-01", "2024-03-31"), when("day", "<", "2024-02-29"), "2024-02 is"),
        (pd.date_range("2024-01-01", "2024-03-31"), when("day", ">", "2024-02-01"), "2024-02 is"),
    ],
)
def test_a_partly_covered_period_is_warned_of(tmp_path, days, where, partial):
    outcome = Bench(tmp_path, pd.DataFrame({"day": days})).ask(
        measures=[COUNT], by=[MONTH], where=where
    )
    assert [each.partition(" only partly")[0] for each in outcome.warnings] == [partial] * bool(
        partial
    )


def test_intervals_match_published_ones(tmp_path):
    """Student's sleep data, as R's `t.test` has it, and Newcombe's 81 of 263."""
    extra = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]
    outcome = Bench(tmp_path, pd.DataFrame({"x": extra})).ask(measures=[of("mean", "x")])
    assert "0.70 to 2.46" in outcome.prose[-1]
    bench = Bench(tmp_path, pd.DataFrame({"x": ["hit"] * 81 + ["miss"] * 182}))
    outcome = bench.ask(measures=[COUNT | {"where": when("x", "==", "hit"), "show": "share"}])
    assert "25.5% to 36.6%" in outcome.prose[-1]


def test_a_leader_with_few_rows_is_warned_of(shop):
    outcome = shop.ask(measures=[of("mean", "year")], by=["item"], limit=1)
    assert outcome.answer == "The item with the highest mean of year is cap: 2024."
    assert outcome.warnings == ["The highest figure, that of cap, rests on only 2 rows."]


def test_labels_stay_whole_and_stay_text(tmp_path):
    labels = [f"Enterprise subscription plan - {end}" for end in ("monthly", "annual")]
    bench = Bench(
        tmp_path, pd.DataFrame({"@plan": [*labels, "=1+1", "{{1/0}}"], "x": [4, 3, -2, -3]})
    )
    outcome = bench.ask(measures=[of("sum", "x")], by=["@plan"])
    assert list(outcome.saved) == ["'@plan", "x"]
    assert outcome.rows() == [(labels[0], 4), (labels[1], 3), ("'=1+1", -2), ("{{1/0}}", -3)]
    assert "=1+1 (-2) and {{1/0}} (-3)" in outcome.answer


def test_long_texts_as_labels_fit_in_a_request(tmp_path):
    texts = [f"Review {n}: " + "so very long " * 400 + "end" for n in range(30)]
    outcome = Bench(tmp_path, pd.DataFrame({"review": texts})).ask(measures=[COUNT], by=["review"])
    assert set(outcome.saved["review"]) == set(texts)
    assert len(outcome.answer) < 1500


def test_without_duckdb_the_answer_comes_with_a_warning(tmp_path):
    bench = Bench(tmp_path, pd.DataFrame({"g": list("aab")}), duckdb=False)
    outcome = bench.ask(measures=[COUNT | {"show": "share"}], by=["g"])
    assert "duckdb" not in " ".join(outcome.criteria)
    assert outcome.warnings == ["DuckDB cannot be loaded, so the figures were not checked in SQL."]


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"measures": [of("mean", "item")]}, "`mean` needs numbers, which 'item' does not hold"),
        ({"measures": [of("sum", "day")]}, "`sum` needs numbers"),
        ({"measures": [of("max", "item")]}, "needs numbers or dates"),
        ({"measures": [of("sum", "sale")]}, "Did you mean 'sales'"),
        ({"measures": [of("mean", "sales", weight="item")]}, "`weight` needs numbers"),
        ({"measures": [of("sum", "day", combine={"op": "+", "column": "day"})]}, "one date from"),
        ({"measures": [of("max", "day", per=COUNT)]}, "is a date"),
        ({"measures": [SALES | {"where": when("item", "==", "pin")}]}, "No row has 'pin'"),
        ({"measures": [SALES | {"show": "growth"}], "by": ["item"]}, "needs a group in time"),
        ({"measures": [SALES | {"show": "share"}]}, "A share needs `by`"),
        ({"measures": [SALES | {"lag": 2}], "by": [MONTH]}, "`lag` needs"),
        ({"measures": [SALES | {"having": [{"op": ">", "value": 1}]}]}, "needs `by`"),
        ({"measures": [of("mean", "sales", show="share")], "by": ["item"]}, "`share` needs"),
        ({"measures": [of("distinct", "item", show="cumulative")], "by": [MONTH]}, "adds up"),
        ({"measures": [COUNT], "by": [{"column": "year", "period": "year"}]}, "needs dates"),
        ({"measures": [COUNT], "by": [{"column": "item", "bands": 2}]}, "needs numbers"),
        ({"measures": [COUNT], "by": ["item"], "within": ["Item"]}, "'item' twice"),
    ],
)
def test_a_spec_that_does_not_fit_the_table_is_refused(shop, spec, complaint):
    with pytest.raises(Unanswerable, match=complaint):
        shop.resolve(**spec)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (
            {"measures": [SALES], "by": ["item"], "within": ["region"], "limit": 3},
            "the total of `sales` for each `item`, highest first, the top 3 within each `region`",
        ),
        (
            {"measures": [of("mean", "sales")], "by": ["day"], "order": "ascending", "limit": 1},
            "the mean of `sales` for each day of `day`, only the lowest",
        ),
        (
            {"measures": [SALES | {"show": "growth", "lag": 12}], "by": [MONTH]},
            "the 12-month growth in the total of `sales` for each month of `day`",
        ),
        ({"sort": "sales", "limit": 5}, "the 5 rows with the highest `sales`"),
    ],
)
def test_a_spec_in_words(shop, spec, words):
    assert registry.describe(shop.resolve(**spec)) == words


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("orders"), TABLES["orders"]())


ORDERS = TABLES["orders"]().to_dict("records")
REVENUE = of("sum", "revenue")


def totals(key, rows=ORDERS):
    """Revenue by `key`, highest first."""
    found = Counter()
    for row in rows:
        found[key(row)] += row["revenue"]
    return found.most_common()


def test_the_region_with_the_highest_revenue_has_the_highest_total(orders):
    region, total = totals(lambda row: row["region"])[0]
    outcome = orders.ask(measures=[REVENUE], by=["region"], limit=1)
    assert (
        outcome.answer == f"The region with the highest total of revenue is {region}: {total:,.2f}."
    )


def test_the_top_ten_customers_are_all_named(orders):
    top = totals(lambda row: row["customer_name"])[:10]
    outcome = orders.ask(measures=[REVENUE], by=["customer_name"], limit=10)
    assert outcome.rows() == close(top)
    assert all(f"{name} ({total:,.2f})" in outcome.answer for name, total in top)


def test_the_top_three_products_in_each_region_are_all_named(orders):
    top = defaultdict(list)
    for (region, product), total in totals(lambda row: (row["region"], row["product"])):
        top[region].append((region, product, total))
    expected = [row for region in sorted(top) for row in top[region][:3]]
    outcome = orders.ask(measures=[REVENUE], by=["product"], within=["region"], limit=3)
    assert outcome.rows() == close(expected)
    assert all(f"{product} ({total:,.2f})" in outcome.answer for _, product, total in expected)


def test_a_long_answer_gives_its_true_ends(orders):
    ranked = totals(lambda row: row["customer_name"])
    answer = orders.ask(measures=[REVENUE], by=["customer_name"]).answer
    assert f"Of the {len(ranked)} groups" in answer
    assert f"highest for {ranked[0][0]}" in answer
    assert f"lowest for {ranked[-1][0]}" in answer
    assert "results/answer.csv" in answer


def test_shares_by_quarter_in_a_range_of_dates_excluding_a_status(orders):
    rows = [
        row for row in ORDERS if row["order_date"].year == 2023 and row["status"] != "cancelled"
    ]
    quarters = sorted(totals(lambda row: f"2023Q{(row['order_date'].month + 2) // 3}", rows))
    whole = sum(total for _, total in quarters)
    where = when("order_date", "between", ["2023-01-01", "2023-12-31"])
    outcome = orders.ask(
        measures=[REVENUE | {"show": "share"}],
        by=[{"column": "order_date", "period": "quarter"}],
        where=where + when("status", "!=", "cancelled"),
    )
    assert outcome.rows() == close([(name, total, total / whole) for name, total in quarters])
    assert outcome.rows_used == len(rows)
    assert "status is not cancelled" in outcome.answer


def test_yearly_growth_orders_over_a_thousand_and_a_weighted_mean(orders):
    years = dict(totals(lambda row: row["order_date"].year))
    year = {"column": "order_date", "period": "year"}
    growth = orders.ask(measures=[REVENUE | {"show": "growth"}], by=[year]).rows()[-1]
    assert growth == pytest.approx((2024, years[2024], years[2024] / years[2023] - 1))
    over = orders.ask(measures=[COUNT], where=when("revenue", ">", 1000))
    assert over.rows() == [(sum(row["revenue"] > 1000 for row in ORDERS),)]
    prices, units = ([row[name] for row in ORDERS] for name in ("unit_price", "units"))
    weighted = orders.ask(measures=[of("mean", "unit_price", weight="units")])
    assert weighted.rows() == close(
        [(sum(p * u for p, u in zip(prices, units, strict=True)) / sum(units),)]
    )


@pytest.mark.parametrize("name", TABLES)
def test_the_queries_of_the_corpus_run(tmp_path, name):
    bench, corpus = Bench(tmp_path, TABLES[name]()), Path(__file__).parents[1] / "corpus"
    for problem in map(json.loads, (corpus / "first.jsonl").read_text("utf-8").splitlines()):
        for spec in next(iter(problem["readings"]), []):
            if problem["table"] == name and spec["kind"] == "query":
                assert bench.ask(**spec).answer


def test_amounts_that_cancel_out_pass_the_checks(tmp_path):
    amounts = [round(1e9 / (n + 3), 2) for n in range(500)]
    days = pd.date_range("2024-01-01", periods=1000)
    ledger = pd.DataFrame({"day": days, "x": [*amounts, *(-each for each in amounts)]})
    bench = Bench(tmp_path, ledger)
    for spec in ({"measures": [of("sum", "x")]}, {"measures": [RUNNING], "by": ["day"]}):
        assert bench.ask(**spec).rows()[-1][-1] == pytest.approx(0, abs=0.001)
