"""Plausible wrong edits of an exploration's cells. A criterion must stop each."""

import pandas as pd
import pytest

from builtin.exploring import asking, shop, where
from builtin.planting import assert_caught, plant
from builtin.synthetic import run, saved

PAIR, TREND = asking("fare", "channel"), asking("sales", "day")
FAULTS = {
    "the filter is dropped": (
        asking("fare", where=where("region", "==", "north")),
        "rows = selected[",
        "rows = df[",
    ),
    "gaps count as zero": (asking("rating"), "]].dropna()", "]].fillna(0)"),
    "labels are cut so that they merge": (
        asking("fare", "plan"),
        'rows["plan"],',
        'rows["plan"].str[:24],',
    ),
    "the median is given as the mean": (PAIR, 'mean="mean"', 'mean="median"'),
    "the groups are swapped": (PAIR, "first, second = parts", "second, first = parts"),
    "the variances are pooled": (
        PAIR,
        "stats.f.sf(statistic, k - 1, 1 / (3 * unevenness))",
        "stats.f_oneway(*parts).pvalue",
    ),
    "no is counted for yes": (asking("returned", "region"), ".eq(True)", ".eq(False)"),
    "the line's columns are swapped": (
        asking("weight", "height"),
        "linregress(x, y)",
        "linregress(y, x)",
    ),
    "the shares run the wrong way": (
        asking("region", "channel"),
        "observed.div(observed.sum(axis=1), axis=0)",
        "observed / observed.sum()",
    ),
    "the periods are not sorted": (TREND, "groupby(period)", "groupby(period, sort=False)"),
    "the periods are not those named": (TREND, 'to_period("W")', 'to_period("M")'),
    "empty periods take no time": (
        TREND,
        'series.index.astype("int64").to_numpy()',
        "np.arange(len(series))",
    ),
    "only high outliers are sought": (
        asking("wait", topics=["outliers"]),
        "values.clip(low, high)",
        "values.clip(upper=high)",
    ),
    "only some outliers are written": (
        asking("wait", topics=["outliers"]),
        "flagged.to_csv",
        "flagged.head(1).to_csv",
    ),
    "incomplete rows are dropped": (asking(), "data = df", "data = df.dropna()"),
    "Pearson is given as Spearman": (
        asking("height", "weight", topics=["relation"]),
        "spearmanr",
        "pearsonr",
    ),
}


@pytest.fixture(scope="module")
def table():
    table = shop(300).drop(index=range(150, 220)).sample(frac=1, random_state=0)
    table.loc[7, "wait"] = -300
    return table.assign(plan="Enterprise subscription plan - " + table["channel"])


@pytest.mark.parametrize(("spec", "old", "new"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_stopped(table, spec, old, new, tmp_path, monkeypatch):
    changed = plant(monkeypatch, old, new)
    assert_caught(run(tmp_path, table, "", spec=spec), changed)


def test_rows_lost_in_a_join_are_noticed(tmp_path, monkeypatch):
    orders = shop(200)[["order_id", "fare"]].assign(shop_id=[f"S{n % 20}" for n in range(200)])
    shops = pd.DataFrame(
        {"shop_id": [f"S{n}" for n in range(19)], "size": ["big", "small"] * 9 + ["big"]}
    )
    changed = plant(monkeypatch, 'validate="many_to_one"', 'how="inner"')
    files = saved(tmp_path, orders=orders, shops=shops)
    assert_caught(run(tmp_path, files, "", spec=asking("fare", "size")), changed)
