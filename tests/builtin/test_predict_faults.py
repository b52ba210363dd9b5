"""Plausible wrong edits of a prediction's cells. A criterion must stop each."""

import numpy as np
import pandas as pd
import pytest

from builtin.planting import assert_caught, plant
from builtin.synthetic import amounts, classes, predicting, run, saved

FIT = "voting).fit(train, y)"
ON_ALL = "blend = clone(blend).fit(data, answers(data))"
SCORE = "predicted = blend.predict(holdout)"
OWN_MODEL = """
from sklearn.linear_model import LinearRegression

columns = make_column_transformer(("passthrough", ["a"]))
blend = make_pipeline(columns, LinearRegression()).fit(data, data[TARGET])
"""
TUNED = """
risks = blend.predict_proba(holdout)[:, POSITIVE]
hits = {cut: np.mean((risks >= cut) == answers(holdout)) for cut in risks}
THRESHOLD = max(hits, key=hits.get)
"""
WRITE = 'Path("model.pkl").write_bytes(cloudpickle.dumps(model))'
NORTH = [{"column": "c", "op": "in", "value": ["north", "east"]}]


def table_for(kind):
    table = classes(150) if kind == "classes" else amounts(150)
    table.loc[::7, "b"] = np.nan
    return table.assign(
        ward=[f"W{n % 15}" for n in range(150)] if kind == "grouped" else "W",
        day=pd.date_range("2021-01-01", periods=150)[::-1] if kind == "temporal" else "D",
    )


def fault(name, old, new, stopped_by, kind="amounts", **spec):
    return pytest.param(old, new, stopped_by, kind, spec, id=name)


@pytest.mark.parametrize(
    ("old", "new", "stopped_by", "kind", "spec"),
    [
        fault("fit on all rows", FIT, "voting).fit(data, answers(data))", "never_saw_holdout"),
        fault(
            "fit on both parts",
            FIT,
            "voting).fit(both := pd.concat([train, holdout], ignore_index=True), answers(both))",
            "never_saw_holdout",
            "classes",
        ),
        fault(
            "train renamed", FIT, "voting).fit(train := data, answers(train))", "never_saw_holdout"
        ),
        fault("refit to score", SCORE, f"{ON_ALL}\n{SCORE}", "never_saw_holdout"),
        fault("the user's own model", FIT, FIT + OWN_MODEL, "never_saw_holdout"),
        fault("threshold tuned", FIT, FIT + TUNED, "`THRESHOLD` changes", "classes"),
        fault(
            "fill from all rows",
            "in train[FEATURES].items()",
            "in data[FEATURES].items()",
            "never_saw_holdout",
            missing="fill",
        ),
        fault(
            "impute before the split",
            "side = ",
            'data["b"] = data["b"].fillna(data["b"].mean())\nside = ',
            "part.drop(columns=TARGET).equals",
        ),
        fault(
            "scale each table by itself",
            "numbers.where(np.isfinite(numbers))",
            "numbers / numbers.std()",
            "prepare(",
        ),
        fault("filter dropped", "data = selected", "data = df", "len(data)", where=NORTH),
        fault("rows with gaps dropped", "dropna(subset=[TARGET])", "dropna()", "len(data)"),
        fault("target as a feature", 'NUMBERS = ["a", ', 'NUMBERS = ["y", "a", ', "prepare("),
        fault("excluded column", '= ["a"]', '= ["a", "b"]', "prepare(", exclude=["b"]),
        fault(
            "groups ignored",
            "groups=data[GROUP].factorize()[0]",
            "groups=data.index",
            "GROUP",
            "grouped",
            split="grouped:ward",
        ),
        fault(
            "time ignored",
            "data[TIME].rank(",
            "data.index.to_series().rank(",
            "TIME",
            "temporal",
            split="temporal:day",
        ),
        fault(
            "holdout in the folds",
            "prepare(train), answers(train)",
            "prepare(data), answers(data)",
            "prepare(",
        ),
        fault("folds see their check", ".fit(X.iloc[fit], y[fit])", ".fit(X, y)", "out_of_fold"),
        fault(
            "positive class swapped",
            'get_loc("yes")',
            'get_loc("no")',
            "CLASSES[POSITIVE]",
            "classes",
        ),
        fault(
            "scores from training rows",
            "holdout_metrics = measure(y_holdout, predicted)",
            "holdout_metrics = measure(y, blend.predict(train))",
            "holdout_metrics",
        ),
        fault(
            "a metric mislabelled",
            '"rmse": root_mean_squared_error',
            '"rmse": mean_absolute_error',
            'holdout_metrics["rmse"]',
        ),
        fault(
            "another model saved",
            WRITE,
            "other = Model()\nother.blend = clone(blend).fit(data[:50], answers(data[:50]))\n"
            + WRITE.replace("(model)", "(other)"),
            "read_pickle",
        ),
    ],
)
def test_a_planted_fault_stops_the_run(tmp_path, monkeypatch, old, new, stopped_by, kind, spec):
    changed = plant(monkeypatch, old, new)
    result = run(tmp_path, table_for(kind), **predicting(**spec))
    assert_caught(result, changed)
    failed = [criterion.expression for criterion in result.criteria if not criterion.passed]
    assert stopped_by in " ".join([result.message, *failed])


def test_a_join_that_multiplies_rows_stops_the_run(tmp_path, monkeypatch):
    regions = pd.DataFrame({"c": ["north", "south", "east", "west"], "size": [4, 3, 3, 1]})
    join = 'table.join(regions_df, on="c", validate="many_to_one")'
    changed = plant(monkeypatch, join, 'table.join(pd.concat([regions_df] * 2), on="c")')
    files = saved(tmp_path, sales=amounts(100), regions=regions)
    assert_caught(run(tmp_path, files, **predicting()), changed)


def test_an_honest_edit_that_looks_at_all_rows_passes(tmp_path, monkeypatch):
    changed = plant(monkeypatch, FIT, "voting).fit(data.drop(index=holdout.index), y)")
    result = run(tmp_path, table_for("classes"), **predicting())
    assert changed
    assert result.status == "completed", result.message
