"""What is said of a model agrees with its figures, and what is saved of it holds no rows."""

import re

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from builtin.deciding import Deciding
from builtin.synthetic import amounts, classes

FIGURES = re.compile(r"is (\S+) \(95% interval (\S+) to (\S+)\), against (\S+) for a baseline")
BY_ROW = re.compile(r"row by row it removes \d+% of .*? \(95% interval (\S+)% to")


class Guesser:
    """Follows `a`, with a noise and a confidence that depend on the seed."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.noise = rng.normal(0, [0.3, 0.7, 3][seed % 3], 1000)
        self.confidence = [0.3, 1, 8, 20][seed // 3]

    def predict(self, table):
        return np.sqrt(self.confidence) * (table["a"].to_numpy() + self.noise[table.index] / 2)

    def predict_proba(self, table):
        chance = expit(self.confidence * (table["a"].to_numpy() + self.noise[table.index]))
        return np.column_stack([1 - chance, chance])


@pytest.mark.parametrize("table", [classes(110), amounts(110)], ids=["classes", "amounts"])
def test_the_verdict_on_a_small_holdout_agrees_with_its_figures(tmp_path, table):
    done, seen = Deciding(tmp_path, table, target="y"), set()
    for seed in range(12):
        done.before["holdout"][2]["blend"] = Guesser(seed)
        outcome = done.again("holdout")
        prose, is_refused = " ".join(outcome.prose), outcome.warned("no better than the baseline")
        model, low, high, baseline = map(float, FIGURES.search(prose).groups())
        is_ahead = low > baseline if "ROC AUC" in prose else high < baseline
        by_row = BY_ROW.search(prose)

        assert "n/a" not in prose
        assert low <= model <= high and low < high
        assert is_refused == (not is_ahead and not by_row)
        assert not by_row or (not is_ahead and float(by_row[1]) >= 0)
        if is_ahead and outcome.kernel["scores"].loc["skill", "95% from"] <= 0:
            assert "less sure" in prose
            seen.add("ahead, though its loss is not")
        seen.add("refused" if is_refused else "accepted")
    assert {"refused", "accepted"} <= seen
    assert "ahead, though its loss is not" in seen or "RMSE" in prose


def test_a_perfect_score_on_a_few_rows_is_not_called_certain(tmp_path):
    table = amounts(30).assign(y=lambda table: np.where(table["a"] > 0.1, "yes", "no"))
    scores = Deciding(tmp_path, table, target="y", keep=["a"]).tables["scores"].set_index("metric")
    assert scores.loc["roc_auc", "model"] == 1
    assert scores.loc["roc_auc", "95% from"] < 0.6


def test_the_fitted_model_holds_no_rare_label_no_word_and_no_row(tmp_path):
    rng, table = np.random.default_rng(0), amounts(300)
    table["town"] = [f"town {chr(97 + n)}" for n in rng.integers(12, size=300)]
    table.loc[:59, "town"] = [f"hamlet {chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(60)]
    table["note"] = [
        f"spoke to Quimby{n} about a parcel that was {n % 7} days late" for n in table.index
    ]

    kernel = Deciding(tmp_path, table, target="y", split="random").kernel

    assert {"town", "note"} <= set(kernel["FEATURES"])
    pickled = cloudpickle.dumps(kernel["blend"])
    assert b"town a" in pickled
    assert b"hamlet" not in pickled and b"quimby" not in pickled.lower()
    assert kernel["y"][:3].tobytes() not in pickled


def test_snapshots_of_the_same_customers_are_tested_on_the_last_date(tmp_path):
    months = pd.date_range("2024-01-31", periods=4, freq="ME")
    table = amounts(240).assign(customer=[f"C{n % 60}" for n in range(240)], on=months.repeat(60))

    kernel = Deciding(tmp_path, table, target="y").kernel

    assert set(kernel["holdout"]["on"]) == {months[-1]}
    assert [set(kernel["train"]["on"].iloc[check]) for _, check in kernel["folds"]] == [
        {months[1]},
        {months[2]},
    ]


def test_a_class_that_only_the_holdout_has_counts_against_the_model(tmp_path):
    table = classes(150).assign(day=pd.date_range("2021-01-01", periods=150))
    table.loc[140:, "y"] = "moved"

    done = Deciding(tmp_path, table, target="y")

    assert done.kernel["predicted"][:, 0].max() == 0
    assert done.kernel["holdout_metrics"]["accuracy"] <= 20 / 30
    assert list(done.kernel["model"].classes_) == ["moved", "no", "yes"]


def test_a_model_that_leaves_out_the_customer_says_how_to_get_one_that_uses_them(tmp_path):
    table = amounts(300).assign(customer_id=[f"C{n % 30}" for n in range(300)])

    for_new = Deciding(tmp_path, table, target="y")
    for_known = Deciding(tmp_path, table, target="y", split="random")

    assert "`--split random`" in for_new.summary
    assert "customer_id" not in for_new.kernel["FEATURES"]
    assert "`--split random`" not in for_known.summary
    assert "customer_id" in for_known.kernel["FEATURES"]
