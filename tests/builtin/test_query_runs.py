"""Whole runs in real kernels: planted faults, several sections, big files and look-ups."""

from pathlib import Path

import pandas as pd
import pytest

from builtin import synthetic
from builtin.planting import assert_caught, plant
from corpus.tables import TABLES

REVENUE = {"aggregate": "sum", "column": "revenue"}
MONTH = {"column": "order_date", "period": "month"}
TOP = {
    "where": [{"column": "status", "op": "!=", "value": "cancelled"}],
    "measures": [REVENUE],
    "by": ["product"],
    "within": ["region"],
    "limit": 3,
}
BUYERS = {"measures": [{"aggregate": "distinct", "column": "customer_name"}], "by": ["channel"]}
GROWTH = {"measures": [{"aggregate": "mean", "column": "revenue", "show": "growth"}], "by": [MONTH]}
MONTHLY = {"measures": [REVENUE], "by": [MONTH]}
SHARE = {"measures": [REVENUE | {"show": "share"}], "by": ["product"], "within": ["region"]}
LARGE = {"measures": [REVENUE | {"having": [{"op": ">", "value": 9000}]}], "by": ["product"]}
CROSS = {"measures": [REVENUE], "by": ["product"], "across": "region"}
ROWS = {"sort": "revenue", "limit": 5}

FAULTS = {
    "mean for sum": (TOP, ".sum()}", ".mean()}"),
    "dropped filter": (TOP, "selected.groupby", "df.groupby"),
    "wrong group": (BUYERS, 'groupby("channel"', 'groupby("status"'),
    "count for distinct": (BUYERS, ".nunique()", ".count()"),
    "dropped missing group": (BUYERS, "dropna=False", "dropna=True"),
    "bottom for top": (TOP, '"min", ascending=False', '"min", ascending=True'),
    "ascending for descending": (TOP, "ascending=[True, False]", "ascending=[True, True]"),
    "head before sorting": (ROWS, "ranked[place <= 5]", "ranked.head(5)"),
    "wrong threshold": (LARGE, "> 9000", "> 900"),
    "growth over a gap": (
        GROWTH,
        '.merge(earlier, how="left")',
        ".join(earlier.iloc[:, 1:].shift())",
    ),
    "lost empty period": (MONTHLY, "[measured, zeros]", "[measured]"),
    "share of the wrong whole": (SHARE, "whole_group.replace(0, np.nan)", 'df["revenue"].sum()'),
    "cross-table on its side": (CROSS, "fill_value=0)", "0, fill_value=0)"),
    "truncated file": (MONTHLY, "answer.to_csv", "answer.head(10).to_csv"),
}


@pytest.fixture(scope="module")
def orders():
    """With a month that has no orders, and some orders without a channel."""
    table = TABLES["orders"]()[::10]
    table = table[table["order_date"].dt.strftime("%Y-%m") != "2023-03"]
    return table.assign(channel=table["channel"].mask(table["units"] == 1))


def queries(*specs):
    return [{"kind": "query", **spec} for spec in specs]


def saved_table(result, name="answer"):
    return pd.read_csv(Path(result.folder) / result.tables[name])


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_stops_the_run(tmp_path, monkeypatch, orders, fault):
    spec, old, new = FAULTS[fault]
    changed = plant(monkeypatch, old, new)
    assert_caught(synthetic.run(tmp_path, orders, "", spec=queries(spec)), changed)


def test_several_queries_make_one_clean_notebook(tmp_path, orders):
    several = {"measures": [REVENUE, {"aggregate": "mean", "column": "units"}]}
    quarter = {"column": "order_date", "period": "quarter"}
    specs = [TOP, BUYERS, GROWTH, MONTHLY, SHARE, LARGE, CROSS, ROWS]
    specs += [
        several | {"by": ["region", quarter]},
        several | {"by": [{"column": "cost", "bands": 3}]},
    ]
    result = synthetic.completed(tmp_path, orders, "", spec=queries(*specs))
    assert result.task.kind == "question"
    assert result.rows_used == (orders["status"] != "cancelled").sum()
    assert len(saved_table(result)) == 12
    assert list(saved_table(result, "answer_8")["revenue"]) == sorted(orders["revenue"])[:-6:-1]
    assert len(result.tables) == len(specs) + 1


def test_a_sampled_file_is_answered_from_all_its_rows(tmp_path, monkeypatch, orders):
    monkeypatch.setattr("nbpilot_client.intake.size.SAMPLE_ROWS", (50, 50))
    rare = {"where": [{"column": "order_id", "value": "O10011"}]}
    specs = queries({"measures": [{"aggregate": "count"}]}, MONTHLY, ROWS, rare)
    result = synthetic.completed(tmp_path, synthetic.saved(tmp_path, big=orders), "", spec=specs)
    assert synthetic.warned(result, f"from all {len(orders)} rows, and not from the sample")
    assert f"There are {len(orders)} rows." in result.answer
    assert "There is 1 row where order_id is O10011." in result.answer
    assert saved_table(result, "answer_2")["revenue"].sum() == pytest.approx(sum(orders["revenue"]))
    assert saved_table(result, "answer_3")["revenue"][0] == max(orders["revenue"])


def test_rows_that_find_no_match_in_a_look_up_have_gaps(tmp_path):
    sales = pd.DataFrame({"shop_id": [f"S{n % 20}" for n in range(60)], "revenue": 2.5})
    shops = pd.DataFrame({"shop_id": [f"S{n}" for n in range(19)], "floors": [1, 2] * 9 + [3]})
    files = synthetic.saved(tmp_path, sales=sales, shops=shops.assign(open=shops["floors"] == 1))
    is_open = {"aggregate": "count", "where": [{"column": "open", "value": True}], "show": "share"}
    specs = queries({"measures": [REVENUE], "by": ["floors", "open"]}, {"measures": [is_open]})
    result = synthetic.completed(tmp_path, files, "", spec=specs)
    assert list(saved_table(result)["revenue"]) == [67.5, 67.5, 7.5, 7.5]
    assert "(27 of 57)" in result.answer
