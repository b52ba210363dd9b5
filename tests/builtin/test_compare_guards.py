"""What a comparison refuses, what its criteria catch, and the odd tables that it takes."""

import numpy as np
import pandas as pd
import pytest

from builtin import synthetic
from builtin.stepping import Bench, Caught
from nbpilot_protocols.specs import Compare
from nbpilot_server.analyses.compare import labels
from nbpilot_server.errors import Unanswerable
from support.serving import nbpilot

ANSWERS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def trial(rows=120):
    rng = np.random.default_rng(0)
    arm, before = np.where(np.arange(rows) < rows // 4, "B", "A"), rng.normal(size=rows)
    return pd.DataFrame(
        {
            "arm": arm,
            "town": rng.choice(["x", "y", "z"], rows),
            "ward": np.arange(rows) // 6,
            "before": before,
            "score": before + rng.normal(size=rows) + 2 * rng.normal(size=rows // 6).repeat(6),
            "spent": rng.lognormal(0, 1.2, rows),
            "cured": rng.choice(["yes", "no"], rows, p=[0.3, 0.7]),
            "cured_before": rng.choice(["yes", "no"], rows),
            "opinion": rng.choice(ANSWERS, rows),
            "tries": rng.integers(5, 9, rows),
            "hits": rng.binomial(5, 0.5, rows),
            "gappy": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(5, size=rows)),
            "same": 3,
            "day": pd.date_range("2024-01-01", periods=rows),
            "row_id": np.arange(rows) + 1,
        }
    )


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("trial"), trial())


def analyse(bench, outcome, fault=None, **fields):
    base = {} if "against" in fields else {"group": "arm"}
    base |= {} if {"cluster", "pair"} & fields.keys() else {"independent": True}
    return bench.analyse(kind="compare", outcome=outcome, fault=fault, **base | fields)


@pytest.mark.parametrize(
    ("old", "new", "outcome", "fields"),
    [
        ("| welch(name, level, control)", "| welch(name, control, level)", "score", {}),
        (".dropna(subset=columns)", ".fillna(0)", "gappy", {}),
        ('.eq("yes")', '.eq("no")', "cured", {}),
        ('"Agree": 4', '"Agree": 1', "opinion", {}),
        ("spread**2 / n", "spread**2 / n.sum()", "score", {}),
        ("stats.t.ppf([0.975, 0.025], df)", "stats.norm.ppf([0.975, 0.025])", "score", {}),
        ("np.diag(variance), df, skew", "np.diag(variance), df, -skew", "spent", {}),
        ('method="wilson"', 'method="normal"', "cured", {}),
        ('data["hits"] / data["tries"]', 'data["hits"] / 10', "hits", {"trials": "tries"}),
        ("2 * test.prob1 - 1", "test.prob1", "opinion", {}),
        ('"p": test.pvalue', '"p": test.pvalue / 2', "opinion", {}),
        ("both.cov().to_numpy()", "np.diag(both.var())", "score", {"against": "before"}),
        ("binomtest(up, up + down)", "binomtest(up, n)", "cured", {"against": "cured_before"}),
        (
            "unit = units.loc[data.index]",
            "unit = data.index.to_series()",
            "score",
            {"cluster": "ward"},
        ),
        (".groupby(group).nunique()", ".groupby(group).size()", "score", {"cluster": "ward"}),
        (
            "baseline[y.index] - baseline[y.index].mean()",
            "y.index",
            "score",
            {"baseline": "before"},
        ),
        ('method="holm"', 'method="fdr_bh"', "score", {"more_outcomes": ["spent", "cured"]}),
        ("groups[n + 1 :]", "groups[n + 1 : n + 2]", "score", {"group": "town"}),
        ('use_var="unequal"', 'use_var="equal"', "score", {"group": "town"}),
        ("contingency(table, correction=False)\n", "contingency(table + 1)\n", "town", {}),
        ('"planned": planned / planned.sum()', '"planned": sizes / sizes.sum()', "score", {}),
        ("data = data[~unpaired]", "pass", "score", {"pair": "ward", "group": "cured"}),
    ],
)
def test_a_planted_fault_is_caught(bench, old, new, outcome, fields):
    assert any(old in cell for cell in analyse(bench, outcome, **fields).cells)
    with pytest.raises(Caught):
        analyse(bench, outcome, (old, new), **fields)


def only(column, value):
    return {"where": [{"column": column, "value": value}]}


@pytest.mark.parametrize(
    ("outcome", "fields", "reason"),
    [
        ("score", {"group": "same"}, "only one group"),
        ("score", only("arm", "A"), "only one group"),
        ("score", {"group": "before"}, "120 values.*regress"),
        ("score", {"control": "C"}, "No row has 'C' in 'arm'"),
        ("score", {"allocation": {"A": 1}}, "no share for the group 'B'"),
        ("same", {}, "'same' is constant"),
        ("tries", only("tries", 6), "'tries' is constant"),
        ("cured", only("cured", "no") | {"positive_class": "no"}, "'cured' is constant"),
        ("hits", only("hits", 0) | {"trials": "tries", "group": "cured"}, "has no events"),
        ("day", {}, "holds dates"),
        ("row_id", {}, "holds identifiers"),
        ("arm", {}, "cannot be both"),
        ("cured", {"positive_class": "maybe"}, "No row has 'maybe'"),
        ("opinion", {"order": ANSWERS[1:]}, "lacks 'Strongly disagree'"),
        ("opinion", {"baseline": "before"}, "Only amounts and rates"),
        ("score", {"baseline": "town"}, "needs numbers"),
        ("score", {"baseline": "same"}, "nothing to adjust for"),
        ("score", {"against": "cured"}, "one holds numbers"),
        ("score", {"more_outcomes": ["town"]}, "on its own"),
        ("score", {"trials": "tries"}, "must hold counts"),
        ("tries", {"trials": "same"}, "'tries' is more than 'same'"),
        ("score", {"pair": "ward"}, "no pairs"),
        ("ward", {"group": "cured", "pair": "day"}, "no pairs"),
    ],
)
def test_what_cannot_be_compared_gets_a_reason(bench, outcome, fields, reason):
    with pytest.raises(Unanswerable, match=reason):
        analyse(bench, outcome, **fields)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ({"arm": ["A", "B"], "y": [200, 260]}, "name the column of attempts as `trials`"),
        ({"arm": ["A", "B"] * 4, "y": [0.1, 0.7] * 4}, "follows exactly from 'arm'"),
        (
            {"arm": ["A", "B"] * 10, "user": np.arange(20) // 2, "y": np.arange(20) // 2 * 0.3},
            "exactly",
        ),
    ],
)
def test_a_table_with_no_chance_in_it_gets_a_reason(tmp_path, table, reason):
    with pytest.raises(Unanswerable, match=reason):
        Bench(tmp_path, pd.DataFrame(table)).analyse(kind="compare", outcome="y", group="arm")


def test_fields_that_contradict_each_other_are_refused():
    for fields in (
        {"against": "x", "pair": "id"},
        {"group": "g", "frequency": "n", "cluster": "c"},
    ):
        with pytest.raises(ValueError, match="takes no"):
            Compare(outcome="y", **fields)


@pytest.mark.parametrize(
    "order",
    [
        ANSWERS,
        ["very dissatisfied", "somewhat_dissatisfied", "Neither", "Satisfied"],
        ["Never", "Sometimes", "Always"],
        ["Not useful", "Useful", "Very useful"],
        ["Low", "Medium", "High"],
        ["2 - poor", "9 - good", "10 - best"],
    ],
)
def test_an_order_is_read_from_the_words(order):
    assert labels.in_order(sorted(order)) == order
    assert labels.in_order([*order, "Paris"]) is None


def test_letter_case_changes_nothing(tmp_path, bench):
    table = trial().replace({"arm": {"A": "control", "B": "treated"}})
    for name in ("arm", "cured"):
        table.loc[::7, name] = table[name].str.upper()
    found = analyse(Bench(tmp_path, table), "cured")
    assert found.estimates[0].replace(name="arm[B]") == analyse(bench, "cured").estimates[0]
    assert found.warned("letter case are merged")


@pytest.mark.parametrize(
    "names", [("group", "outcome", "mean", "index"), ('a "{{b}}"', "$c$ \\d", "`e` 1", "=f'")]
)
def test_any_names_and_types_will_do(tmp_path, bench, names):
    table = trial().assign(cured=lambda rows: rows["cured"].eq("yes").astype("boolean"))
    table = table.astype({"tries": "Int64", "before": "Float64", "arm": "category"})
    table.loc[0, ["cured", "tries"]] = pd.NA
    group, outcome, baseline, second = names
    table = table.rename(
        columns={"arm": group, "score": outcome, "before": baseline, "cured": second}
    )
    fields = {"group": group, "baseline": baseline, "more_outcomes": [second, "tries"]}
    found = analyse(Bench(tmp_path, table, ".parquet"), outcome, draws=True, **fields)
    plain = analyse(bench, "score", baseline="before").estimates[0]
    assert (found.estimates[0].name, found.rows_used) == (f"{group}[B]", 120)
    assert found.estimates[0].high == pytest.approx(plain.high)


def test_a_real_run_of_several_comparisons_runs_again(tmp_path):
    [data] = synthetic.saved(tmp_path, trial=trial())
    specs = [
        {"kind": "compare", "outcome": "score", "group": "arm"},
        {"kind": "compare", "outcome": "opinion", "group": "town", "independent": True},
        {"kind": "compare", "outcome": "spent", "against": "before", "independent": True},
    ]
    result = synthetic.completed(tmp_path, data, "", spec=specs)
    means = trial().groupby("arm")["score"].mean()
    assert (result.task.kind, result.rows_used) == ("compare", 120)
    assert result.estimates[0].value == pytest.approx(means["B"] - means["A"])
    assert {"contrasts", "groups", "answers_2", "contrasts_3"} <= result.tables.keys()
    assert nbpilot("verify", result.folder).returncode == 0
