"""Each short form, through the live loop, against figures that are worked out another way."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from nbpilot_server.engines.foreign import verdict
from support.business import shop

approx = pytest.approx


@pytest.fixture(scope="module")
def people():
    random, size = np.random.default_rng(0), 200
    table = pd.DataFrame({"age": random.integers(20, 70, size)})
    table["variant"], table["smoker"] = (
        random.choice(["A", "B"], size),
        random.choice(["yes", "no"], size),
    )
    table["region"] = random.choice(["North", "South", "West"], size)
    is_b = table["variant"] == "B"
    table["income"] = (20000 + 500 * table["age"] + random.normal(0, 3000 * (1 + is_b))).round()
    table["income"] += 8000 * is_b
    table["spend"] = (table["income"] - 500 + random.normal(0, 900, size)).round()
    table["churned"] = (random.random(size) < 0.3 + 0.3 * (table["smoker"] == "yes")).astype(int)
    table["tenure"] = random.exponential(20 / (1 + 2 * is_b)).round(3)
    table["visits"] = random.poisson(2, size)
    return table


@pytest.fixture
def figures(ask, kernel):
    """The first row of the estimates, without its labels."""

    def run(problem, table, *columns):
        client = ask(problem, table)
        assert verdict.PASSED in client.answer, client.errors or client.answer
        return kernel.value(f"estimates.iloc[0][{list(columns)}].astype(float).tolist()")

    return run


def test_means_are_compared_by_welch_and_pairs_by_their_differences(figures, people):
    a, b = (part["income"] for _, part in people.groupby("variant"))
    welch = stats.ttest_ind(b, a, equal_var=False)
    found = figures("A/B test of income by variant", people, "difference", "low", "high", "p")
    assert found == approx([b.mean() - a.mean(), *welch.confidence_interval(), welch.pvalue])
    paired = stats.ttest_1samp(people["income"] - people["spend"], 0).pvalue
    assert figures("paired t-test of income and spend", people, "p") == approx([paired])


def test_rates_are_the_same_from_rows_and_from_counts(figures, people):
    counts = people.groupby("variant")["churned"].agg(conversions="sum", visitors="size")
    columns = ("difference", "low", "high", "p")
    by_rows = figures("A/B test of churned by variant", people, *columns)
    problem = "Did variant B win on conversions out of visitors?"
    assert figures(problem, counts.reset_index(), *columns) == approx(by_rows)
    assert by_rows[3] == approx(stats.fisher_exact(pd.crosstab(people.variant, people.churned))[1])


def test_rows_of_one_patient_do_not_count_as_many(figures, people):
    repeated = pd.concat([people.rename_axis("patient_id").reset_index()] * 9)
    once, often = (
        figures("A/B test of income by variant", table, "low", "high")
        for table in (people, repeated)
    )
    assert often == approx(once, rel=0.01)


def test_labels_are_compared_by_their_shares(ask, people):
    p = stats.chi2_contingency(pd.crosstab(people["smoker"], people["region"])).pvalue
    assert f"p = {p:.3g}" in ask("test whether region differs by smoker", people).answer


def test_regressions_and_an_effect(figures, people):
    south = people.query("region == 'South'")
    fit = smf.ols("np.log(income) ~ age + variant", south).fit(cov_type="HC3")
    problem = "regress log income on age and variant where region is South"
    assert figures(problem, people, "low", "high") == approx(fit.conf_int().loc["age"].tolist())
    odds = np.exp(smf.logit("churned ~ age + smoker", people).fit(disp=0).params["age"])
    problem = "logistic regression of churned on age and smoker"
    assert figures(problem, people, "odds ratio") == approx([odds])
    rate = np.exp(smf.poisson("visits ~ age", people).fit(disp=0).params["age"])
    assert figures("poisson regression of visits on age", people, "rate ratio") == approx([rate])
    effect = smf.ols("churned ~ smoker + age", people).fit().params["smoker[T.yes]"]
    problem = "effect of smoker on churned, adjusting for age"
    assert figures(problem, people, "difference") == approx([effect])


def test_a_term_that_repeats_another_gives_no_estimate(ask, people, monkeypatch):
    monkeypatch.setattr(verdict, "PAUSE_SECONDS", 0)
    client = ask("regress income on age and months", people.assign(months=12 * people["age"]))
    assert "A term repeats the others" in client.errors[0] and len(client.achieved) == 1


def test_survival_from_durations_and_from_dates(figures, kernel, people):
    [ratio] = figures("survival of tenure until churned by variant", people, "hazard ratio")
    assert 2 < max(ratio, 1 / ratio) < 4.5  # it is 3
    part = people.query("variant == 'A'")
    curve = stats.ecdf(stats.CensoredData.right_censored(part["tenure"], part["churned"] == 0)).sf
    median = curve.quantiles[curve.probabilities <= 0.5][0]
    assert kernel.value("float(medians.loc['A', 'median'])") == median
    dated = pd.DataFrame({"signup_date": "2024-01-01", "plan": ["basic", "pro"] * 4})
    dated["cancel_date"] = [f"2024-01-{day}" for day in (11, 13, 21, 23, 25, 31)] + [None] * 2
    figures("How long until they cancel, by plan?", dated)
    assert kernel.value("medians.values.tolist()") == [[4, 3, 20], [4, 3, 22]]


def test_cohorts_leave_out_those_that_are_too_young(ask, kernel):
    orders = [("a", 1), ("b", 1), ("a", 2), ("c", 2), ("c", 3), ("b", 3), ("d", 3), ("d", 3)]
    rows = [(who, f"2024-0{month}-10", 10) for who, month in orders]
    table = pd.DataFrame(rows, columns=["customer_id", "order_date", "revenue"])
    assert not ask("monthly cohort retention", table).errors
    assert kernel.value("curve['share active'].tolist()") == approx([1, 2 / 3, 1 / 2])


def test_explorations(ask, people):
    gaps = people.assign(visits=people["visits"].mask(people.index < 7))
    found = ask("explore the data", gaps).answer
    rho = stats.spearmanr(people["income"], people["spend"]).statistic
    assert "visits 7" in " ".join(found.split()) and f"income with spend {rho:.4g}" in " ".join(
        found.split()
    )
    r = np.corrcoef(people["age"], people["income"])[0, 1]
    assert f"a correlation of {r:.2f}" in ask("Is age related to income?", people).answer


def test_a_classifier_is_tested_on_other_customers_than_it_learned_from(ask, kernel, people):
    table = pd.concat([people.head(60).rename_axis("customer_id").reset_index()] * 2)
    client = ask("predict smoker from age and churned", table)
    assert "grouped holdout (by customer_id)" in client.answer, client.errors
    assert kernel.value("set(train['customer_id']) & set(holdout['customer_id'])") == set()
    assert kernel.value("FEATURES") == ["age", "churned"]


def test_two_questions_get_two_answers(ask, people):
    found = ask("Count the rows by region. Is age related to income?", people).answer
    assert str(people["region"].eq("West").sum()) in found and "a correlation of" in found


@pytest.mark.parametrize("problem", ["find outliers", "segment the rows", "forecast income"])
def test_a_kind_with_no_short_form_names_the_command(ask, people, problem):
    client = ask(problem, people.assign(date=pd.date_range("2024-01-01", periods=len(people))))
    assert "nbpilot run" in client.answer and len(client.cells) == 3


def test_a_prediction_as_of_a_date_is_refused_and_not_made_without_the_date(ask):
    client = ask("Who will stop ordering in the 60 days after 2024-03-31?", shop(60)["orders"])
    assert "cannot heed entity" in client.answer and len(client.cells) == 3
