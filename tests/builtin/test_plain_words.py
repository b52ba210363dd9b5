"""What the everyday analyses say never disagrees with their figures, however close the case."""

import re

import numpy as np
import pandas as pd
import pytest

from builtin import exploring, forecasting, synthetic
from builtin.stepping import Bench
from nbpilot_protocols.criteria import sentence_of
from nbpilot_server.analyses.presenting import rounding_note, share_format
from nbpilot_server.engines.builtin.reading import read_run
from nbpilot_server.table import Table


def said(outcome):
    return "\n".join(outcome.prose).replace("\\", "").replace("`", "").replace("**", "")


@pytest.fixture
def ask(tmp_path):
    def ask(table, kind, draws=False, **spec):
        outcome = Bench(tmp_path, pd.DataFrame(table)).analyse(draws, kind=kind, **spec)
        assert all(map(sentence_of, outcome.criteria))
        return said(outcome)

    return ask


def of(column, aggregate="sum", **fields):
    return [{"aggregate": aggregate, "column": column, **fields}]


@pytest.mark.parametrize(
    ("shares", "shown"),
    [([0.5], ["50.0%"]), ([0.9997], ["99.97%"]), ([0.0014, 0.0006], ["0.14%", "0.06%"])],
)
def test_a_share_never_looks_like_all_or_none_or_another(shares, shown):
    assert [format(share, share_format(*shares)) for share in shares] == shown


def test_rounded_shares_that_miss_100_say_so(ask):
    assert not rounding_note([0.25, 0.75], 0)
    text = ask({"g": [*"abc"], "x": [5.5] * 3}, "query", measures=of("x", show="share"), by=["g"])
    assert "| a | 5.5 | 33.3% |" in text
    assert "add up to 99.9%" in text


def test_a_winner_by_a_hair_has_the_digits_that_show_it(ask):
    table = {"g": [*"abc"], "x": [47.30011, 47.30042, 12.5]}
    text = ask(
        table, "query", True, measures=of("x", "mean"), by=["g"], order="descending", limit=1
    )
    assert "is b: 47.3004." in text
    assert "After it comes a (47.3001)" in text


def test_a_figure_above_a_threshold_looks_above_it(ask):
    measures = of("x", "mean", having=[{"op": ">", "value": 100}])
    assert "a (100.001)" in ask(
        {"g": [*"ab"], "x": [100.001, 3.5]}, "query", measures=measures, by=["g"]
    )


def test_equal_groups_have_no_highest(ask):
    text = ask(
        {"g": [f"g{n}" for n in range(20)]}, "query", True, measures=of(None, "count"), by=["g"]
    )
    assert "is 1 for every g" in text
    assert not re.search("highest|lowest|ranges", text)


@pytest.mark.parametrize(
    ("values", "total"),
    [(["$10.25", "$2.25"], "$12.50"), ([49.999, 50], "99.999"), ([1000.125, 234.442], "1,234.567")],
)
def test_a_total_is_exact_and_in_its_unit(ask, values, total):
    assert f"is {total}." in ask({"x": values, "y": [1, 2]}, "query", measures=of("x"))


def test_counts_and_ratios_take_no_unit(ask):
    table = {"cost": ["$10.50", "$4.50"], "weight_kg": [2.5, 7.5]}
    measures = of("cost", "count") + of("cost", per={"aggregate": "sum", "column": "weight_kg"})
    assert re.search(r"cost is 2 and .* is 1\.5\.", ask(table, "query", measures=measures))


def test_a_cross_table_keeps_each_figure_under_its_heading(ask):
    table = {"g": [*"abbb"], "h": [*"zxyz"], "x": [1.5, 2.5, 3.5, 4.5]}
    text = ask(table, "query", measures=of("x", "mean"), by=["g"], across="h")
    assert "| g | x | y | z |" in text
    assert "| a |  |  | 1.5 |\n| b | 2.5 | 3.5 | 4.5 |" in text


def test_a_rise_that_ends_below_its_start_says_so(ask):
    y = 100 + np.arange(60) + np.random.default_rng(0).normal(0, 3, 60)
    y[0], y[-1] = 140, 120
    days = pd.date_range("2024-01-01", periods=60)
    text = ask({"day": days, "y": y}, "explore", columns=["y", "day"])
    assert "Those ends are not typical: overall it rises" in text


def test_a_smooth_climb_is_not_said_to_have_no_trend(ask):
    table = {"year": np.arange(1980, 2020), "y": 1.04 ** np.arange(40)}
    for text in (ask(table, "explore", columns=["y", "year"]), ask(table, "explore")):
        assert "moves steadily" in text
        assert not re.search("no clear trend|No steady trend", text)


def test_a_test_and_an_interval_that_disagree_are_borderline(ask):
    table = {"g": ["a"] * 10 + ["b"] * 10, "won": ["yes"] * 4 + ["no"] * 16}
    text = ask(table, "explore", columns=["won", "g"])
    assert "The difference is borderline" in text
    assert "Chance alone" not in text


def test_a_slope_against_the_ranks_is_pointed_out(ask):
    x = np.arange(60) + 0.5
    text = ask({"y": np.where(x < 2, 5000, x * 1.5), "x": x}, "explore", columns=["y", "x"])
    assert "y rises with x" in text
    assert "points the other way" in text


def test_groups_with_one_median_are_told_apart_by_their_means(ask):
    rng = np.random.default_rng(0)
    group = np.repeat(["a", "b"], 300)
    spent = rng.gamma(5, 10, 600) * (rng.random(600) < np.where(group == "a", 0.05, 0.4))
    assert re.search(r"from a mean of \S+ for a .* for b", ask({"g": group, "x": spent}, "explore"))


def test_segments_that_lie_close_have_the_digits_that_part_them(ask):
    rng, side = np.random.default_rng(0), np.repeat([0, 1], [70, 50])
    table = {
        "north": 40.71 + 0.03 * side + rng.normal(0, 0.002, 120),
        "east": 73.91 + 0.03 * side + rng.normal(0, 0.002, 120),
    }
    text = ask(table, "segment")
    assert re.search(r"low north \(about 40\.7[01]", text)
    assert re.search(r"high north \(about 40\.7[34]", text)


def test_a_forecast_is_in_its_unit_and_as_precise_as_its_interval(ask):
    table = forecasting.monthly()
    table["sales"] = (100 * table["sales"]).map("${:,.2f}".format)
    text = ask(table, "forecast", True, target="sales", time="date", horizon=3)
    assert re.search(r"\| Jan 2022 \| \$2\d,\d[\d]0 \| \$2\d,\d\d0 to ", text)
    ours, naive = re.search(r"off by \$([\d,]+) on average, .* by \$([\d,]+)\.", text).groups()
    assert int(ours.replace(",", "")) < int(naive.replace(",", ""))
    assert "below that of the seasonal naive" in text


@pytest.mark.parametrize(
    "spec",
    [
        {"kind": "outliers", "columns": ["wait", "fare"]},
        {"kind": "outliers", "columns": ["sales"], "time": "day", "interval": "month"},
        {"kind": "cohorts", "entity": "region", "time": "day", "interval": "quarter"},
        {"kind": "explore", "columns": ["fare", "region"]},
    ],
)
def test_every_check_has_its_sentence_and_no_figure_is_unreadable(ask, spec):
    assert not re.search(r"n/a|nan|-0\.0+\b(?!\.)|\de[+-]\d", ask(exploring.shop(), **spec))


def test_when_something_will_happen_is_not_read_as_a_forecast(tmp_path):
    problem = "When will amount be highest in the next 6 months?"
    run = synthetic.described(tmp_path, forecasting.orders(), problem)
    assert "When will" in read_run(run, Table(run.files)).unread
