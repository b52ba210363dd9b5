"""The ranked list, its reasons, the gains and the rule for acting, against a known truth."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from builtin.deciding import Deciding
from builtin.stepping import Caught
from builtin.synthetic import amounts
from nbpilot_server.analyses.render import render
from support.business import business, by_hand
from support.subscribers import chance, pushes, subscribers

TABLE = subscribers()
OPEN = TABLE.assign(churned=TABLE["churned"].where(TABLE.index < 1200))
REASONS = ["reason 1", "reason 2", "reason 3"]


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return Deciding(tmp_path_factory.mktemp("plain"), TABLE, target="churned")


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    """The last 300 have no outcome yet, and 60 of them can be called."""
    stakes = {"capacity": 60, "miss_cost": 100, "action_cost": 20, "false_alarm_cost": 5}
    return Deciding(tmp_path_factory.mktemp("limited"), OPEN, target="churned", **stakes)


def test_the_list_has_every_row_once_and_is_no_better_than_the_truth(plain):
    listed = plain.tables["ranking"].merge(TABLE, on="customer_id", validate="one_to_one")
    assert list(listed["rank"]) == list(range(1, len(TABLE) + 1))
    assert (listed["actual"] == listed["churned"]).all()
    assert listed["scored_by"].value_counts()["holdout"] == 300
    assert listed["probability"].corr(chance(listed)) > 0.9
    # Scores that had seen their own labels would follow what is pure luck in them.
    luck = (listed["churned"] == "yes") - chance(listed)
    seen = plain.kernel["model"].blend.predict_proba(listed)[:, 1]
    honest, flattered = (luck.corr(p - chance(listed)) for p in (listed["probability"], seen))
    assert honest < 0.15 < flattered


def test_reasons_can_be_checked_against_the_row_and_are_the_true_ones(plain):
    top = plain.tables["ranking"].head(200).merge(TABLE, on="customer_id")
    for _, row in top.iterrows():
        for reason in row[REASONS].dropna():
            name, said, median = re.fullmatch(
                r"(\w+) is (\w+)(?: \(median (.+)\))?", reason
            ).groups()
            assert said == str(row[name]).removesuffix(".0")
            assert not median or float(median) == pytest.approx(TABLE[name].median(), abs=1)
    named = top["reason 1"].str.split().str[0].replace("seats", "plan")
    assert (named == pushes(top).idxmax(axis=1)).mean() > 0.8
    assert named.isin(["region", "age"]).mean() < 0.03


def test_with_nothing_stated_the_usual_cut_stays_and_the_summary_says_what_it_finds(plain):
    held = plain.tables["ranking"].query("scored_by == 'holdout'")
    cases = held["actual"] == "yes"
    found, in_top = (held["probability"][cases] >= 0.5).mean(), cases[:90].sum() / cases.sum()
    assert plain.kernel["THRESHOLD"] == 0.5
    assert f"finds {found:.0%} of those cases" in plain.summary
    assert f"the top 30% of the list holds {in_top:.0%}" in plain.summary
    assert list(plain.tables["gains"]["cases"]) == list(cases.cumsum()[29::30])
    for name in plain.tables["ranking"]["customer_id"][:3]:
        assert name in plain.outcome.answer


def test_a_capacity_is_spent_on_the_rows_whose_outcome_is_open(limited):
    listed = limited.tables["unlabelled"]
    assert set(listed["customer_id"]) == set(OPEN["customer_id"][1200:])
    assert list(listed["act"]) == [True] * 60 + [False] * 240
    assert listed["reason 1"][:60].notna().all()
    assert listed["customer_id"][0] in limited.outcome.answer
    assert "the top 60 of the 300 rows with no `churned`" in limited.summary
    assert "`results/unlabelled.csv` has predictions for the 300 rows" in limited.summary


def test_the_rule_is_judged_on_the_holdout_in_the_users_terms(limited):
    held = limited.tables["ranking"].query("scored_by == 'holdout'")
    cases = (held["actual"] == "yes").to_numpy()
    hits, missed = cases[:48].sum(), cases[48:].sum()
    figures = limited.tables["decision"].set_index("figure")
    cost = (20 * 48 + 5 * (48 - hits) + 100 * missed) * 300 / 240
    assert figures.loc["cost by the rule", "holdout"] == pytest.approx(cost)
    assert figures.loc["cost on none", "holdout"] == pytest.approx(100 * cases.mean() * 300)
    assert f"picks 48 of 240 rows, and finds {hits} of the {cases.sum()}" in limited.summary
    assert "Whether acting changes the outcome, this data cannot say" in limited.summary


def test_costs_set_the_threshold_that_the_saved_model_uses(tmp_path):
    run = Deciding(tmp_path, TABLE[:600], target="churned", miss_cost=100, action_cost=20)
    model, new = pd.read_pickle(tmp_path / "model.pkl"), subscribers(2000, seed=1)
    acted = model.predict(new) == "yes"
    assert np.array_equal(acted, model.predict_proba(new)[:, 1] >= 0.2)
    cost = np.where(acted, 20, 100 * chance(new)).mean()
    assert cost < 1.1 * np.minimum(20, 100 * chance(new)).mean()
    with pytest.raises(Caught):
        run.again("threshold", "(ACTION + FALSE_ALARM) / (MISS", "(MISS - ACTION) / (MISS")


def test_amounts_are_ranked_and_their_empty_rows_predicted_with_names_that_stay_text(tmp_path):
    table = amounts(400).assign(order_id=[f"=A{n}+1" for n in range(400)])
    run = Deciding(tmp_path, table.assign(y=table["y"][:340]), target="y", capacity=0.1)
    listed = run.tables["unlabelled"]
    truth = table.set_index("'" + table["order_id"])["y"][listed["order_id"]].to_numpy()
    assert (len(listed), listed["act"].sum(), run.tables["ranking"]["act"].sum()) == (60, 6, 34)
    assert listed["prediction"].is_monotonic_decreasing
    assert np.corrcoef(truth, listed["prediction"])[0, 1] > 0.85
    assert ((listed["lower_90"] <= truth) & (truth <= listed["upper_90"])).mean() > 0.75
    with pytest.raises(Caught):
        run.again("ranking", "prediction=unseen", "prediction=blend.predict(rows)")


@pytest.mark.parametrize("as_of", ["2024-06-30", "2024-08-31"], ids=["known", "open"])
def test_a_history_lists_those_at_risk_on_the_day_that_was_asked_about(tmp_path, as_of):
    tables = business(500, 0, "2024-08-31")
    asked = {"entity": "customer_id", "as_of": as_of, "within_days": 60, "capacity": 50}
    run = Deciding(tmp_path, tables, target="churn_date", **asked)
    listed, at_risk = run.tables["ranking"], by_hand(tables, as_of, 60).index
    assert sorted(listed["customer_id"]) == sorted(at_risk)
    assert list(listed["act"]) == list(listed["rank"] <= 50)
    assert listed["reason 1"][:20].notna().all()
    assert f"the top 50 of the {len(at_risk)} customers at risk on {as_of}" in run.summary
    assert listed["customer_id"][0] in run.outcome.answer


@pytest.mark.parametrize(
    ("step", "old", "new"),
    [
        ("threshold", "1 - SHARE", "SHARE"),
        ("threshold", "np.argsort(-chance", "np.argsort(chance"),
        ("threshold", "60 / 300", "60 / 1200"),
        ("gains", "np.argsort(-predicted", "np.argsort(predicted"),
        ("gains", "y_holdout[in_order] == POSITIVE", "y_holdout[in_order] != POSITIVE"),
        ("decision", "y_holdout[rows] == POSITIVE", "y[rows] == POSITIVE"),
        ("decision", "ACTION + FALSE_ALARM * ~case", "(ACTION + FALSE_ALARM) * ~case"),
        ("reasons", "(own - other)", "(other - own)"),
        ("ranking", "(fold_model(k),", "(blend.predict_proba,"),
        ("ranking", "(blend.predict_proba, holdout)", "(model.blend.predict_proba, holdout)"),
        ("unlabelled", 'rows[["customer_id"]]', 'rows[["customer_id"]][::-1].set_axis(rows.index)'),
        ("unlabelled", "rows[TARGET].isna()]", "rows[TARGET].isna()][1:]"),
        ("effects", '.eq("yes")', '.eq("no")'),
    ],
)
def test_a_planted_fault_is_caught(limited, step, old, new):
    with pytest.raises(Caught):
        limited.again(step, old, new)


def test_an_effect_is_that_of_real_rows_where_one_column_settles_another(plain):
    rates = 100 * (TABLE["churned"] == "yes").groupby(TABLE["plan"]).mean()
    said = plain.effects(["plan", "seats", "tickets"])
    assert (
        f"`plan`: {rates['team']:.1f}% for `team` and {rates['basic']:.1f}% for `basic`. Its "
        "extremes hardly occur in rows that are alike"
    ) in said
    assert re.search(rf"`seats`: {rates['basic']:.1f}% at 1\b", said)
    assert "comes from" not in said


@pytest.mark.parametrize(("team_from", "overlaps"), [(40, False), (10, True)])
def test_rows_are_not_alike_for_lying_on_both_sides_of_a_gap_in_one_fifth(team_from, overlaps):
    rng = np.random.default_rng(0)
    is_team = rng.random(1000) < 0.5
    price = rng.uniform(0, 20, 1000) + np.where(is_team, team_from, 10)
    data = pd.DataFrame({"plan": np.where(is_team, "team", "basic"), "price": price})
    data["y"] = 5 * is_team + rng.normal(size=1000)
    kernel = {"np": np, "pd": pd, "plt": plt, "short": "{:.4g}".format, "TARGET": "y", "data": data}
    kernel |= {"train": data, "holdout": data[:0], "checked": np.arange(1000)}
    kernel |= {"blended": np.zeros(1000), "predicted": []}
    slots = {"fewest": 20, "down": 2, "across": 1, "height": 4, "label": ""}
    parts = "regression", "amounts", "alike", "shared_range"
    cell = render("predict/effects", *parts, columns=["plan", "price"], amounts=["price"], **slots)

    exec(cell.replace("plt.show()", "plt.close()"), kernel)

    found = kernel["alike"]["plan"]
    assert (found["overlap"] > 0) == overlaps
    assert found["gap"] == pytest.approx(5 * overlaps, abs=0.2)


def test_a_reversal_is_explained_and_a_turn_is_told(tmp_path):
    rng = np.random.default_rng(3)
    size = rng.choice(["small", "large"], 1000)
    table = pd.DataFrame({"size": size, "heat": rng.uniform(-2, 2, 1000).round(2)})
    table["offer"] = np.where(rng.random(1000) < np.where(size == "large", 0.8, 0.2), "on", "off")
    mean = 10 * (size == "large") - 2 * (table["offer"] == "on") + table["heat"] ** 2
    table["y"] = (mean + rng.normal(0, 1, 1000)).round(2)

    summary = Deciding(tmp_path, table, target="y", keep=["size"]).summary

    said = re.search(
        r"`offer`: (\S+) for `off` and (\S+) for `on`. That comes from `size`.* it is (\S+) lower "
        "for `on` than for `off`",
        summary,
    )
    assert [*map(float, said.groups()[:2])] == pytest.approx(
        [*table.groupby("offer")["y"].mean()], abs=0.01
    )
    assert float(said[3]) == pytest.approx(2, abs=0.25)
    first, turn, last = map(float, re.findall(r"(\S+) at ", re.search("`heat`:.*", summary)[0]))
    assert first > turn < last


def test_a_column_gets_no_credit_for_gaps_that_never_occur_alone(tmp_path):
    """Closing times are noise. They are missing where there was no ticket, and in a few cases."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(1500, 3)).round(2), columns=["use", "opened", "closed"])
    table.loc[rng.random(1500) < 0.3, ["opened", "closed"]] = np.nan
    table["y"] = (table["use"] + rng.normal(0, 1, 1500)).round(2)
    few = table.dropna().index[:12]
    table.loc[few, "closed"], table.loc[few, "y"] = np.nan, 4

    rises = Deciding(tmp_path, table, target="y").tables["importance"].set_index("column")

    assert rises["loss_increase"][["opened", "closed"]].max() < 0.05
    assert rises["loss_increase"]["use"] > 1


def test_a_list_that_was_asked_for_opens_the_summary(plain, limited):
    assert limited.summary.index("Most likely") < limited.summary.index("The model predicts")
    assert plain.summary.index("The model predicts") < plain.summary.index("Most likely")
