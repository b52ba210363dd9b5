"""Explorations of one, two or three named columns."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from builtin.exploring import asking, explored, shop, summary_of, table_of, where
from builtin.synthetic import described
from nbpilot_protocols.specs import Explore
from nbpilot_server.analyses import registry
from nbpilot_server.analyses.explore.question import questions
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table
from support.runs import prose_of, runs_again

NO_CAUSE = "does not show a cause"


@pytest.fixture(scope="module")
def profiled(tmp_path_factory):
    table = shop().assign(stars=np.arange(730) % 5, year=2000 + np.arange(730) % 9)
    table = table.assign(town=[f"T{n % 60}" for n in range(730)], paid=table["day"])
    return Table.of(described(tmp_path_factory.mktemp("profile"), table))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("fare", "distribution fare"),
        ("returned", "counts returned"),
        ("day", "span day"),
        ("fare region", "groups fare region"),
        ("region fare", "groups fare region"),
        ("region returned", "groups returned region"),
        ("returned height", "groups returned height"),
        ("height returned", "groups height returned"),
        ("region channel", "crosstab region channel"),
        ("weight height", "relation weight height"),
        ("fare stars", "relation fare stars; groups fare stars"),
        ("day sales", "trend sales day"),
        ("year returned", "trend returned year"),
        ("region day sales", "trend sales region day"),
        ("height day sales", ""),
        ("fare region channel", ""),
    ],
)
def test_what_the_columns_hold_decides_the_question(profiled, columns, expected):
    asked = questions(Explore(columns=columns.split()), profiled)
    assert "; ".join(" ".join([each.form, *each.columns]) for each in asked) == expected


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        (asking("fair"), "Did you mean 'fare'"),
        (asking("fare", exclude=["Fare"]), "to be left out"),
        (asking("fare", "order_id"), "only labels the rows"),
        (asking(focus=["order_id"]), "only labels the rows"),
        (asking("town", "region"), "60 different values"),
        (asking("day", "paid"), "both hold dates"),
        (asking("region", topics=["outliers"]), "distribution of region"),
        (asking("fare", topics=["segments"]), "at least two"),
        (asking("day", topics=["trend"]), "tells the time"),
    ],
)
def test_what_the_columns_cannot_answer_is_refused(profiled, spec, reason):
    with pytest.raises(Unanswerable, match=reason):
        registry.resolve(Explore(**spec), profiled)


def test_one_column_gets_its_distribution_its_counts_or_its_span(tmp_path):
    table = shop().assign(town=[f"={n % 30}+1" if n % 2 else "Leeds" for n in range(730)])
    result = explored(tmp_path, table, asking("rating"), asking("town"), asking("day"))
    rating = table["rating"].dropna()
    assert f"median of {rating.median():.4g} and a mean of {rating.mean():.4g}" in result.answer
    assert f"; {730 - len(rating)} of the 730 rows have no rating" in result.answer
    assert "Leeds has 365 (50.0%)" in result.answer
    assert "16 different ones, and none of the others has more than 24" in result.answer
    assert "day runs from 2021-01-01 to 2022-12-31" in result.answer
    assert set(table_of(result, "counts_2")["town"].str[:2]) == {"Le", "'="}
    assert (result.task.kind, result.rows_used) == ("question", len(rating))
    assert "## The distribution of town" in prose_of(result.folder)
    assert "Patterns" not in prose_of(result.folder)


def test_outliers_are_named_and_all_written_even_if_the_file_is_sampled(tmp_path, monkeypatch):
    monkeypatch.setattr("nbpilot_client.intake.size.SAMPLE_ROWS", (100, 100))
    table, planted = shop().rename(columns={"sales": "score"}), list(range(50, 700, 50))
    table.loc[planted, "score"] = [-1000, *np.arange(12) + 2000]
    result = explored(tmp_path, table, asking("score", topics=["outliers", "missing"]))
    flagged = table_of(result, "outliers")
    assert flagged["row"].tolist() == planted[::-1]
    assert flagged["order_id"].tolist() == (flagged["row"] + 1).tolist()
    assert flagged["outlier_score"].is_monotonic_decreasing
    assert flagged["reason"].iloc[-1] == "score is unusually low"
    assert "13 are far out, the farthest being 2,011 at index 650 (order_id 651)" in result.answer
    assert "score is missing in none of the 730 rows" in result.answer
    assert "from the whole file" in summary_of(result)
    assert result.rows_used == 730


def test_outliers_say_what_their_rule_cannot_tell(tmp_path):
    tail = np.exp(stats.norm.ppf(np.linspace(0.001, 0.999, 400)))
    table = pd.DataFrame({"income": tail, "refund": [0.0] * 397 + [1, 2, 5000]})
    specs = [asking(name, topics=["outliers"]) for name in table]
    answer = explored(tmp_path, table, *specs).answer
    low, high = np.percentile(tail, [25, 75])
    far = (tail > high + 3 * (high - low)).sum()
    assert f"Of the 400 values of income, {far} are far out" in answer
    assert f"In logarithms, {far} of the far-out values would be ordinary" in answer
    assert "Outliers in refund cannot be told" in answer and "from 0 to 5,000" in answer


def test_two_columns_get_estimates_and_tests(tmp_path):
    table = shop()
    specs = [
        asking("channel", "fare", where=where("region", "!=", "north")),
        asking("weight", "height"),
        asking("returned", "region"),
        asking("channel", "region"),
    ]
    result = explored(tmp_path, table, *specs)
    gap, slope = result.estimates
    used = table[table["region"] != "north"]
    store, web = (fares for _, fares in used.groupby("channel")["fare"])
    errors = np.array([store.sem(), web.sem()]) ** 2
    free = errors.sum() ** 2 / (errors**2 / [len(store) - 1, len(web) - 1]).sum()
    welch = stats.t(free, web.mean() - store.mean(), errors.sum() ** 0.5)
    assert (gap.name, gap.measure) == ("channel[web]", "difference")
    assert [gap.low, gap.value, gap.high] == pytest.approx(welch.ppf([0.025, 0.5, 0.975]))
    assert gap.p == pytest.approx(2 * min(welch.cdf(0), welch.sf(0)))
    (fitted, _), covariance = np.polyfit(table["height"], table["weight"], 1, cov=True)
    expected = stats.t(728, fitted, covariance[0, 0] ** 0.5).ppf([0.025, 0.5, 0.975])
    assert [slope.low, slope.value, slope.high] == pytest.approx(expected)
    assert (
        f"{table.loc[table['region'] == 'east', 'returned'].mean():.1%} for east" in result.answer
    )
    crossed = stats.chi2_contingency(pd.crosstab(table["channel"], table["region"]))
    assert f"chi-squared test, p = {crossed.pvalue:.2f}" in result.answer
    assert result.answer.startswith(f"This is about the {len(used)} rows where region is not north")
    assert result.answer.count(NO_CAUSE) == 4
    assert result.rows_used == len(used)
    assert runs_again(result.folder)


def test_long_labels_stay_apart_and_shares_get_newcombes_interval(tmp_path):
    """Newcombe (1998), method 10: 56/70 less 48/80 lies between 0.0524 and 0.3339."""
    plans = [f"Enterprise subscription plan - {term}" for term in ("annual", "monthly")]
    churned = ["yes"] * 48 + ["no"] * 32 + ["yes"] * 56 + ["no"] * 14
    table = pd.DataFrame({"plan": np.repeat(plans, [80, 70]), "churned": churned})
    result = explored(tmp_path, table, asking("plan", "churned"))
    [gap] = result.estimates
    assert gap.name == f"plan[{plans[1]}]"
    assert [gap.low, gap.value, gap.high] == pytest.approx([0.0524, 0.2, 0.3339], abs=1e-4)
    assert f"80.0% for {plans[1]}" in result.answer and f"60.0% for {plans[0]}" in result.answer


def test_many_groups_are_all_compared_and_a_tie_is_no_lead(tmp_path):
    town = np.arange(600) % 60
    table = pd.DataFrame({"town": [f"T{n}" for n in town], "fee": np.minimum(town, 58) * 1.5})
    result = explored(tmp_path, table, asking("fee", "town"))
    assert "down to 0 for T0 (0 to 0), over 60 groups" in result.answer
    assert "above all the other groups in 0 of " in summary_of(result)
    assert len(table_of(result, "groups")) == 60


def test_a_curve_is_not_taken_for_no_relationship(tmp_path):
    dose = np.random.default_rng(2).uniform(-1, 1, 240)
    table = pd.DataFrame({"dose": dose, "yield": np.r_[np.inf, (dose**2).round(1)[1:]]})
    result = explored(tmp_path, table, asking("yield", "dose"))
    assert "along a curve" in result.answer and "1 of the 240 rows has no yield" in result.answer
    assert not result.estimates


def test_trends_go_by_the_calendar_and_cover_every_group(tmp_path):
    rng, months = np.random.default_rng(5), np.r_[0:20, 40:60]
    table = pd.DataFrame([(m, s) for m in months for s in range(8)], columns=["month", "number"])
    table = pd.DataFrame(
        {
            "day": pd.date_range("2015-01-01", periods=60, freq="MS")[table["month"]],
            "shop": "shop " + table["number"].astype(str),
            "sales": np.where(table["number"] == 7, -1, 2) * table["month"] + rng.normal(size=320),
        }
    ).sample(frac=1, random_state=0)
    first = where("shop", "==", "shop 0")
    specs = asking("sales", topics=["trend"], where=first), asking("day", "shop", "sales")
    result = explored(tmp_path, table, *specs)
    own = table[table["shop"] == "shop 0"]
    slope = np.polyfit(12 * own["day"].dt.year + own["day"].dt.month, own["sales"], 1)[0]
    assert (result.estimates[0].name, result.estimates[0].value) == ("day", pytest.approx(slope))
    assert "in January 2015 to" in result.answer and NO_CAUSE in result.answer
    assert "clearly rises for 7 and falls for 1 of the 8 values" in result.answer
    assert table_of(result, "trend_2").shape == (40, 9)


def test_the_period_suits_the_selected_rows(tmp_path):
    spec = asking("sales", "day", where=where("day", "==", "2022-03"))
    result = explored(tmp_path, shop(), spec)
    assert "per day (by day)" in result.answer
    assert len(table_of(result, "trend")) == result.rows_used == 31
