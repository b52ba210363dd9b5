"""Whole prediction runs, in real kernels."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from builtin.synthetic import (
    amounts,
    classes,
    completed,
    kinds,
    model_of,
    predicting,
    run,
    saved,
    warned,
)
from support.runs import notebook_in, prose_of, runs_again, sources

HOSTILE = {"a": '=it\'s "a" {{1/0}} \\', "b": "self", "c": "<img src=x> $c$", "y": "价格 $"}


@pytest.fixture(scope="module")
def regression(tmp_path_factory):
    """A skewed target, gaps and awkward names, with enough budget for every kind of model."""
    table = amounts(800)
    table["y"] = (100 * np.exp(table["y"] / 3)).round(2)
    table.loc[::9, "b"] = np.nan
    table.loc[:9, "y"] = np.nan
    table = table.rename(columns=HOSTILE)
    folder = tmp_path_factory.mktemp("regression")
    return table, completed(
        folder, table, "R² > 0.7", time_budget=20, **predicting(target=HOSTILE["y"], metric="R²")
    )


def test_a_regression_is_scored_explained_and_summarised_on_top(regression):
    _, result = regression
    prose, cells = prose_of(result.folder), notebook_in(result.folder).cells
    assert (result.task.target, result.task.metric) == (HOSTILE["y"], "r2")
    assert 0.8 < result.metrics["r2"] < 0.95
    assert [warning[:23] for warning in result.warnings if "left out" in warning] == [
        "10 of the 800 rows have"
    ]
    assert cells[1].source.startswith("## Summary")
    assert f"{result.metrics['r2']:.3f}" in cells[1].source
    assert f"relying most on {HOSTILE['a']}" in result.answer
    for finding in ("log scale", "90% prediction intervals hold", "is weakest where", "Model card"):
        assert finding in prose
    plots = [
        o for cell in cells for o in cell.get("outputs", []) if "image/png" in o.get("data", {})
    ]
    assert len(plots) >= 5


def test_the_scores_and_the_importance_are_tables_that_no_spreadsheet_runs(regression):
    _, result = regression
    paths = (Path(result.folder, result.tables[name]) for name in ("scores", "importance"))
    scores, importance = map(pd.read_csv, paths)
    assert scores.set_index("metric")["model"][:-1].to_dict() == pytest.approx(result.metrics)
    assert importance["column"][0] == "'" + HOSTILE["a"]
    assert result.rows_used == 790


def test_every_step_is_checked_and_no_cell_is_long(regression):
    _, result = regression
    cells = [cell for cell in notebook_in(result.folder).cells if cell.cell_type == "code"]
    assert {cell.metadata.nbpilot.step for cell in cells} <= {c.step for c in result.criteria}
    assert max(cell.source.count("\n") for cell in cells) < 60


def test_the_model_loads_without_nbpilot_and_copes_with_new_values(regression):
    table, result = regression
    rows = table.head(3).drop(columns=HOSTILE["y"]).assign(**{HOSTILE["c"]: "unseen"})
    rows[HOSTILE["a"]] = [np.nan, 1e9, 0.0]
    rows.to_pickle(Path(result.folder) / "rows.pkl")
    script = """
import pickle, sys, warnings
warnings.filterwarnings("ignore", "Column ")
sys.modules["nbpilot_client"] = sys.modules["nbpilot_server"] = None
model, rows = (pickle.load(open(name, "rb")) for name in ("model.pkl", "rows.pkl"))
low, high = model.predict_interval(rows)
print(*low, *model.predict(rows), *high)
assert len(model.doubts) == 2, model.doubts
"""
    shown = subprocess.check_output(
        [sys.executable, "-W", "error", "-c", script], cwd=result.folder
    )
    low, predicted, high = np.array(shown.split(), dtype=float).reshape(3, 3)
    assert ((low < predicted) & (predicted < high)).all()
    assert 0 < predicted.min() < predicted.max() < 2 * table[HOSTILE["y"]].max()


def test_rare_classes_text_and_many_valued_categories(tmp_path):
    rng, table = np.random.default_rng(2), amounts(500)
    mood = rng.choice(["angry", "calm", "glad"], 500)
    words = {"angry": ["awful", "rude"], "calm": ["okay", "plain"], "glad": ["great", "kind"]}
    said = np.where(rng.random(500) < 0.85, mood, rng.permutation(mood))
    table["review"] = [
        " ".join([*(f"word{n}" for n in rng.integers(60, size=6)), rng.choice(words[tone])])
        for tone in said
    ]
    table["town"] = [
        f"{chr(97 + n % 26)}{chr(97 + n // 26)}ville" for n in rng.integers(60, size=500)
    ]
    table["y"] = ["lonely", "paired", "paired", *mood[3:]]

    result = completed(tmp_path, table)

    assert warned(result, "`paired` and `lonely`. Their rows all go to training")
    assert result.metrics["accuracy"] > 0.75
    model = model_of(result)
    assert list(model.classes_) == ["angry", "calm", "glad", "lonely", "paired"]
    assert np.allclose(model.predict_proba(table.head()).sum(axis=1), 1)
    assert runs_again(result.folder)


def test_a_tiny_table_with_a_two_row_class_where_lightgbm_does_not_load(tmp_path, monkeypatch):
    monkeypatch.setattr("nbpilot_client.kernels.probe_source.lightgbm_loads", lambda _: False)
    table = amounts(20).assign(y=[1, 1] + [0] * 18, once=[2.5] + [np.nan] * 19)

    result = completed(tmp_path, table)

    assert warned(result, "LightGBM does not load")
    assert "lightgbm" not in "".join(sources(result.folder))
    assert result.excluded_columns == {}
    assert warned(result, "Rare classes")
    assert warned(result, "ROC AUC cannot be measured")
    assert warned(result, "only 4 rows")


def test_repeated_entities_are_kept_apart_so_memorising_them_earns_nothing(tmp_path):
    rng = np.random.default_rng(3)
    visits = rng.integers(70, size=500)
    traits = pd.DataFrame(rng.normal(size=(70, 3)).round(2), columns=["p", "q", "r"])
    traits = traits.assign(donor=[f"D{n}" for n in range(70)], y=rng.random(70) < 0.5)
    table = traits.iloc[visits].assign(pulse=rng.normal(size=500).round(3))

    result = completed(tmp_path, table)

    assert result.task.validation == "grouped"
    assert kinds(result) == {"donor": "identifier"}
    assert warned(result, "no better than the baseline")
    assert "Do not use this model" in prose_of(result.folder)


def test_dated_rows_are_split_in_time_and_the_calendar_is_learned(tmp_path):
    table = amounts(600).assign(day=pd.date_range("2021-01-01", periods=600))
    table["y"] += 5 * (table["day"].dt.day_of_week >= 5)

    result = completed(tmp_path, table.sample(frac=1, random_state=0))

    assert result.task.validation == "temporal"
    assert any("train[TIME].max() < holdout[TIME].min()" in c.expression for c in result.criteria)
    assert result.metrics["rmse"] < 1.3


def test_parts_are_stacked_look_ups_joined_and_the_test_file_predicted(tmp_path):
    rng, table = np.random.default_rng(4), amounts(900)
    shops = pd.DataFrame({"shop": [f"S{n}" for n in range(8)], "a": np.linspace(-4, 4, 8).round(1)})
    chosen = rng.integers(8, size=900)
    table = table.assign(shop=shops["shop"].to_numpy()[chosen], id=range(900))
    table["y"] = np.where(table["y"] + shops["a"].to_numpy()[chosen] > 0, "stays", "leaves")
    test = table[700:].drop(columns="y")
    files = saved(tmp_path, train1=table[:400], train2=table[400:700], test=test, shops=shops)

    result = completed(
        tmp_path, files, "F1 > 0.85", **predicting(metric="f1", positive_class="leaves")
    )

    assert "could go the other way" in prose_of(result.folder)
    assert "700 rows" in prose_of(result.folder)
    assert "The positive class is `leaves`" in prose_of(result.folder)
    assert any("shops_a" in source for source in sources(result.folder))
    predictions = pd.read_csv(Path(result.folder) / "predictions.csv")
    assert list(predictions)[:4] == ["id", "prediction", "proba_leaves", "proba_stays"]
    assert (predictions["prediction"] == table["y"][700:].to_numpy()).mean() > 0.85
    assert list(model_of(result).feature_names_in_) == ["a", "b", "c", "shop"]


def test_a_labelled_test_file_is_the_holdout_and_a_missed_goal_stays_missed(tmp_path):
    table = amounts(600)
    table.loc[::7, "b"] = np.nan
    table["sparse"] = table["b"].where(table.index % 4 == 0) * 2
    files = saved(tmp_path, train=table[:500], test=table[470:])

    result = run(tmp_path, files, "RMSE < 0.3", **predicting(missing="fill", metric="mae"))

    assert result.status == "goal_not_met"
    assert result.task.metric == "mae"
    assert "could go the other way" not in prose_of(result.folder)
    assert result.goals[0].value == result.metrics["rmse"] > 0.6
    assert "On 130 rows that it never saw" in result.answer
    assert warned(result, "30 rows are duplicates")
    assert "gaps are filled" in prose_of(result.folder)


def test_a_filter_holds_for_the_test_file_and_two_models_stay_apart(tmp_path):
    table = amounts(400).assign(high=lambda table: table["b"] > 5)
    files = saved(tmp_path, train=table[:300], test=table[300:])
    where = [{"column": "c", "op": "!=", "value": "west"}]
    specs = [
        {"kind": "predict", "target": "y", "where": where, "features": ["a", "b"]},
        {"kind": "predict", "target": "high", "exclude": ["b"]},
    ]

    result = completed(tmp_path, files, spec=specs)

    is_meant, prose = table["c"] != "west", prose_of(result.folder)
    assert (result.rows_used, result.task.target) == (is_meant.sum(), "y")
    assert set(result.metrics) == {"rmse", "mae", "r2"}
    assert result.answer.startswith("For rows where c is not west, the model predicts y")
    assert f"On {is_meant[300:].sum()} rows that it never saw" in result.answer
    assert model_of(result).scope == "rows where c is not west"
    assert list(model_of(result).feature_names_in_) == ["a", "b"]
    assert list(pd.read_pickle(Path(result.folder, "model_2.pkl")).classes_) == [False, True]
    assert "## Predicting high" in prose and "**To use it:** unpickle `model_2.pkl`" in prose
    assert {"scores", "importance", "scores_2", "importance_2"} <= set(result.tables)


def test_a_table_with_only_leaks_stops_with_the_reason(tmp_path):
    table = classes(100)[["y"]].assign(id=range(100), reply=lambda t: t["y"].str.upper() + "!")

    result = run(tmp_path, table)

    assert result.status == "failed"
    assert "No column is left" in result.message
    assert "'reply' (leak" in result.message
