"""The models of a full budget, which the other tests are too brief to get."""

import cloudpickle
import numpy as np
import pandas as pd
import pytest

from builtin.deciding import Deciding
from builtin.synthetic import amounts, classes, described
from nbpilot_protocols.request import Request
from nbpilot_server.engines.builtin.drafts import draft


def modelled(folder, table, **spec):
    """With the longest budget that starts no workers."""
    return Deciding(folder, table, time_budget=19, target="y", **spec).kernel


def models_for(folder, table, **options):
    run = described(folder, table, **options)
    request = Request.model_validate({"observation": {"location": {"current": {}}}, "run": run})
    return "\n".join(draft(request, "models"))


def test_a_smooth_interaction_is_learned_almost_down_to_its_noise(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 3)).round(3), columns=["a", "b", "c"])
    table["y"] = table["a"] * table["b"] + np.sin(2 * table["c"]) + rng.normal(0, 0.2, 400)

    kernel = modelled(tmp_path, table)

    assert {"sloped trees", "neural networks"} <= set(kernel["candidates"])
    assert kernel["holdout_metrics"]["rmse"] < 0.35
    pickled = cloudpickle.dumps(kernel["blend"])
    assert kernel["y"][:3].tobytes() not in pickled
    assert kernel["X"].to_numpy()[0].tobytes() not in pickled


@pytest.mark.parametrize(("budget", "is_tuned", "most"), [(19, True, 1.15), (2, False, 1.25)])
def test_many_useless_columns_do_not_make_the_linear_model_overconfident(
    tmp_path, budget, is_tuned, most
):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 60)).round(2)).add_prefix("x")
    table = noise.assign(y=np.random.default_rng(1).choice(["yes", "no"], 150))

    kernel = Deciding(tmp_path, table, time_budget=budget, target="y").kernel

    assert ("logistic" in kernel) == is_tuned
    assert kernel["board"].loc["linear", "log_loss"] < most * np.log(2)


def test_a_class_too_rare_for_every_inner_fold_does_not_stop_the_tuning(tmp_path):
    table = classes(160)
    table.loc[:2, "y"] = "maybe"

    kernel = modelled(tmp_path, table)

    assert "logistic" in kernel
    assert kernel["holdout_metrics"]["accuracy"] > 0.75


def test_a_pair_of_words_can_mean_the_opposite_of_each(tmp_path):
    rng = np.random.default_rng(0)
    opening, verdict = rng.choice(["not", "very"], 300), rng.choice(["good", "bad"], 300)
    notes = [
        f"the parcel number {n} came today and it was {a} {b} in my view"
        for n, (a, b) in enumerate(zip(opening, verdict, strict=True))
    ]
    table = pd.DataFrame({"note": notes, "y": (opening == "very") == (verdict == "good")})

    kernel = Deciding(tmp_path, table, target="y", keep=["note"]).kernel

    assert kernel["holdout_metrics"]["roc_auc"] > 0.95


def test_a_holiday_is_learned_once_it_has_come_round_a_few_times(tmp_path):
    days = pd.date_range("2012-01-01", "2021-12-31")
    is_shut = days.strftime("%m-%d").isin(["01-01", "07-04", "12-25"])
    noise = np.random.default_rng(0).normal(0, 1, len(days))
    table = pd.DataFrame({"day": days, "y": (100 - 80 * is_shut + noise).round(1)})

    blend = Deciding(tmp_path, table, time_budget=9, target="y").kernel["blend"]

    eve, holiday = blend.predict(pd.DataFrame({"day": ["2022-07-02", "2022-07-04"]}))
    assert holiday < 50 < 90 < eve


def test_two_years_of_dates_are_not_told_apart_day_by_day(tmp_path):
    table = amounts(730).assign(day=pd.date_range("2020-01-01", periods=730))

    parts = Deciding(tmp_path, table, target="y").kernel["X"].filter(like="day (")

    assert list(parts) == ["day (year)", "day (month)", "day (day_of_week)"]


@pytest.mark.parametrize(
    ("table", "budget", "has", "lacks"),
    [
        (amounts(500), 5, ["boosted trees", "linear"], ["sloped trees", "additive curves"]),
        (amounts(500), 60, ["sloped trees", "boosted trees", "neural networks"], ["kernel"]),
        (classes(500), 60, ["randomised trees", "boosted trees", "kernel"], ["neural networks"]),
        (classes(9000), 60, ["sloped trees", "cautious trees", "deep trees"], ["kernel"]),
    ],
)
def test_the_candidates_follow_the_table_and_the_budget(tmp_path, table, budget, has, lacks):
    source = models_for(tmp_path, table, time_budget=budget)
    assert [name for name in has + lacks if f'"{name}":' in source] == has
    assert source == models_for(tmp_path, table, time_budget=budget)
    assert max(map(len, source.splitlines())) <= 100
