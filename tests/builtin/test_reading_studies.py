"""How the statistical analyses, forecasts and the everyday ones are asked for in words."""

import pytest

from corpus import scoring
from nbpilot_protocols.request import Answer, Run
from nbpilot_server.engines.builtin.reading import read_message, read_run
from nbpilot_server.table import Table


def read(table, problem, *answers):
    run = Run(problem=problem, files=[scoring.profile(table)])
    for answer in answers:
        asked = Answer(question=read_run(run, Table.of(run)).question, answer=answer)
        run = run.replace(answers=[*run.answers, asked])
    return read_run(run, Table.of(run))


def spec(table, problem, *answers):
    reading = read(table, problem, *answers)
    assert reading.question is None
    [only] = reading.specs
    return only


def where(column, value):
    return [{"column": column, "op": "in" if isinstance(value, list) else "==", "value": value}]


@pytest.mark.parametrize(
    ("table", "problem", "kind", "fields"),
    [
        ("checkout_test", "Did variant B increase revenue?", "compare", {"control": "A"}),
        (
            "checkout_test",
            "A/B test: revenue and converted",
            "compare",
            {"group": "variant", "more_outcomes": ["converted"], "randomised": True},
        ),
        (
            "checkout_test",
            "Does revenue differ by variant among users who converted?",
            "compare",
            {"outcome": "revenue", "where": where("converted", 1)},
        ),
        ("checkout_test", "Compare revenue across countries", "query", {}),
        ("births", "Is bwt lower for smokers?", "compare", {"group": "smoke", "where": None}),
        ("births", "Do smokers have lower bwt than non-smokers?", "compare", {"outcome": "bwt"}),
        ("births", "Regress bwt on age for smokers", "regress", {"where": where("smoke", 1)}),
        ("births", "odds ratio of smoke on low", "regress", {"outcome": "low", "terms": ["smoke"]}),
        (
            "births",
            "odds ratio for low by smoke",
            "regress",
            {"outcome": "low", "terms": ["smoke"]},
        ),
        (
            "births",
            "Effect of smoke on bwt using linear regression, controlling for age",
            "regress",
            {"outcome": "bwt", "terms": ["smoke", "age"]},
        ),
        (
            "stores",
            "Difference-in-differences of pilot on sales, starting January 2024",
            "effect",
            {"treatment": "pilot", "period": "month", "after": "2024-01-01"},
        ),
        ("births", "What affects bwt?", "predict", {"target": "bwt"}),
        (
            "employees",
            "Does salary differ by gender after controlling for job level?",
            "effect",
            {"treatment": "Gender", "outcome": "Annual Salary", "adjust": ["Job Level"]},
        ),
        (
            "followup",
            "Is survival longer for women? Status 2 means died.",
            "survival",
            {"group": "sex", "control": "male", "event_value": 2, "where": None},
        ),
        (
            "followup",
            "Cox regression of time and status on age and sex. Status 1 means censored.",
            "survival",
            {"time": "time", "event_value": 2, "adjust": ["age", "sex"]},
        ),
        (
            "orders",
            "Forecast revenue for the North and South",
            "forecast",
            {"series": ["region"], "where": where("region", ["North", "South"])},
        ),
        (
            "orders",
            "Forecast returns for the next 3 months",
            "forecast",
            {"aggregate": "count", "where": where("returned", "yes")},
        ),
        (
            "orders",
            "What will revenue be in June 2025?",
            "forecast",
            {"time": "order_date", "interval": "month", "until": "2025-06-30"},
        ),
        ("sales", "sales forecast for next quarter", "forecast", {"target": "sales"}),
        ("sales", "Segment the data into 3 groups", "segment", {"count": 3}),
        ("sales", "Is profit different by segment?", "compare", {"group": "segment"}),
        ("orders", "Are there any outliers in the data?", "outliers", {"series": None}),
        ("orders", "Who comes back?", "cohorts", {"entity": "customer_name"}),
    ],
)
def test_a_question_is_read(table, problem, kind, fields):
    found = spec(table, problem).wire()
    assert (found["kind"], {name: found.get(name) for name in fields}) == (kind, fields)


@pytest.mark.parametrize(
    ("table", "problem", "said"),
    [
        ("checkout_test", "Did variant B win?", "“Did variant B win on "),
        ("checkout_test", "Is revenue significantly higher on desktop?", "and the groups"),
        ("checkout_test", "Is median revenue significantly different by variant?", "“median”"),
        ("checkout_test", "t-test of revenue by variant and device", "those of one column"),
        ("checkout_test", "chi-square test of revenue by variant", "holds amounts"),
        ("checkout_test", "Does revenue increase with clicks?", "could not read"),
        ("births", "bwt ~ age:smoke", "write *"),
        ("births", "bwt ~ (age + educ) * smoke", "A formula may use"),
        ("births", "bwt ~ log(income + 1)", "A formula may use"),
        ("births", "low ~ age + smoke - 1", "“- 1”"),
        ("births", "Regress bwt on age by race", "It fits one model"),
        ("births", "Is smoke associated with bwt, adjusting for age?", "which is the outcome"),
        ("births", "Effect of smoke on bwt by race", "“by race”"),
        ("births", "Effect of smoke on bwt and low", "“low”"),
        ("trial", "Effect of High dose on WeightChange", "which other value"),
        ("followup", "Kaplan-Meier by sex and stage", "Curves go by one column"),
        ("followup", "Is survival longer in stage 2?", "Name the groups"),
        ("stores", "total sales for 3 months", "does not say its unit"),
        ("orders", "Forecast revenue for 2026", "“Forecast revenue until 2026”"),
        ("orders", "Forecast revenue for 2024", "holds that period already"),
        ("orders", "Forecast the number of customers next month", "number of rows"),
        ("orders", "Forecast revenue per customer", "divides by none"),
        ("orders", "Which customers are unusual?", "rows or periods"),
        ("orders", "Segment customers by region", "has its groups already"),
        ("orders", "cohort retention by region", "“region”"),
    ],
)
def test_what_would_be_another_question_is_asked_about(table, problem, said):
    reading = read(table, problem)
    assert reading.unread and said in reading.question


def test_what_only_the_user_can_settle_is_asked_and_the_answer_is_used():
    problem = "Kaplan-Meier by sex"
    assert read("followup", problem).options == ["1", "2"]
    assert spec("followup", problem, "2").event_value == 2
    assert read("followup", problem, "3").options == ["1", "2"]
    assert spec("births", "Effect of smoke on bwt", "age and educ").adjust == ["age", "educ"]


def test_words_are_mended_first_and_the_spec_is_settled_after():
    assert spec("births", "Effect of smoke on heft", "bwt", "age").adjust == ["age"]


@pytest.mark.parametrize(
    ("table", "first", "message", "whole"),
    [
        ("trial", "Compare BMI by arm", "by sex instead", "Compare BMI by sex"),
        ("trial", "Compare BMI by arm", "what about age?", "Compare age by arm"),
        ("trial", "Compare BMI by arm", "cluster by site", "Compare BMI by arm, cluster by site"),
        ("trial", "Compare BMI by sex", "only placebo", "Compare BMI by sex for placebo"),
        ("births", "bwt ~ age", "also control for educ", "bwt ~ age + educ"),
        ("births", "bwt ~ age * smoke", "leave out smoke", "bwt ~ age"),
        ("births", "bwt ~ age + income", "use the log of income", "bwt ~ age + log(income)"),
        ("births", "bwt ~ age + race", "treat race as categorical", "bwt ~ age + C(race)"),
        ("births", "bwt ~ age + ht", "add an interaction of age and ht", "bwt ~ age * ht"),
        (
            "births",
            "Effect of smoke on bwt, adjusting for age",
            "also adjust for educ",
            "Effect of smoke on bwt, adjusting for age and educ",
        ),
        ("accounts", "Survival by plan", "by source instead", "Survival by source"),
        (
            "accounts",
            "Survival by plan",
            "adjust for seats",
            "Survival by plan, adjusting for seats",
        ),
        (
            "stores",
            "Forecast sales for 3 months",
            "make it 12 months",
            "Forecast sales for the next 12 months",
        ),
        ("stores", "Forecast sales", "by region", "Forecast sales by region"),
        ("houses", "Segment the houses", "use 5 segments", "Segment the houses into 5 groups"),
        ("houses", "Find outliers", "leave out bedrooms", "Find outliers, ignoring bedrooms"),
        ("orders", "Monthly cohorts", "by quarter instead", "Quarterly cohorts"),
    ],
)
def test_a_message_changes_the_last_spec(table, first, message, whole):
    found = read_message(message, [spec(table, first)], Table([scoring.profile(table)]))
    assert (found.reading.question, found.changes) == (None, 0)
    assert found.reading.specs == [spec(table, whole)]
