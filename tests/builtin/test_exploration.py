"""Open explorations in real kernels, on seeded tables with planted facts."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from builtin.exploring import asking, explored, shop, summary_of, table_of, where
from support.runs import prose_of, runs_again, sources

IMAGE = "<img src=x onerror=alert(1)>"


def test_an_exploration_finds_what_was_planted_and_runs_again(tmp_path):
    table = shop()
    result = explored(tmp_path, table, asking())
    summary, prose = summary_of(result), prose_of(result.folder)
    rho = stats.spearmanr(table["height"], table["weight"]).statistic
    assert f"`weight` rises with `height` (very strong: Spearman {rho:.2f})" in summary
    assert "`wait` has one far-out value, 900 at index 123" in summary
    assert "The mean of `sales` rises over `day`" in summary
    assert "36 pairs of columns were screened" in summary
    assert "random halves" in prose
    assert "`fare` differs by `region`" in prose
    assert "The gaps in `rating` are not random: they go with `region`" in prose
    assert "no distinct segments" in prose
    assert not re.search(r"(with|by) `channel`|`channel` goes", prose)
    assert (result.task.kind, result.rows_used) == ("exploration", 730)
    assert result.excluded_columns == {"order_id": "identifier"}
    assert runs_again(result.folder)


def test_a_focus_leads_and_the_filter_and_exclusions_hold(tmp_path):
    table = shop().drop(columns=["day", "height", "weight", "sales"])
    spec = asking(focus=["fare"], exclude=["wait"], where=where("channel", "==", "web"))
    result = explored(tmp_path, table, spec)
    web = table[table["channel"] == "web"]
    north = web.loc[web["region"] == "north", "fare"]
    assert f"the {len(web)} rows where channel is web. fare differs by region" in result.answer
    assert f"{north.median():.4g} for north (n = {len(north)})" in result.answer
    assert "3 pairs of columns were screened" in summary_of(result)
    assert "900" not in summary_of(result)
    assert (result.rows_used, result.excluded_columns["wait"]) == (len(web), "requested")


def test_every_topic_is_answered_even_if_nothing_was_found(tmp_path):
    topics = ["missing", "outliers", "segments", "trend", "relation"]
    result = explored(tmp_path, shop(), asking("height", "channel", topics=topics))
    assert result.answer == (
        "This is about 2 columns in the 730 rows. "
        "No value is missing in these rows and columns. "
        "In the 1 number examined, no value is far out, long tails aside. "
        "Segments were not sought: that takes two smooth, well-filled numbers and 60 rows. "
        "Trends were not sought: that takes an amount, several dates or years and 10 rows. "
        "No pair of the columns screened is clearly related, allowing for the number compared."
    )
    assert table_of(result, "outliers").empty


def test_a_range_over_groups_covers_rare_and_long_labels(tmp_path):
    rng, plan = np.random.default_rng(3), "Enterprise subscription plan - {}".format
    sizes = {plan(number): 25 for number in range(24)} | {plan("rare"): 2}
    labels = np.repeat(list(sizes), list(sizes.values()))
    price = np.repeat([*range(24), 40], list(sizes.values())) + rng.normal(0, 4, len(labels))
    table = pd.DataFrame({"plan": labels, "price": price})
    medians = table.groupby("plan")["price"].median()
    answer = explored(tmp_path, table, asking()).answer
    assert f"median of {medians.min():.4g} for {medians.idxmin()} (n = 25)" in answer
    assert f"to {medians.max():.4g} for {plan('rare')} (n = 2)" in answer


def test_a_sample_is_not_taken_for_the_table(tmp_path, monkeypatch):
    monkeypatch.setattr("nbpilot_client.intake.size.SAMPLE_ROWS", (100, 100))
    result = explored(tmp_path, shop()[["fare"]], asking(topics=["missing"]))
    assert result.answer.startswith(
        f"This is about 1 column in a random sample of {result.rows_used} rows, not about all rows."
    )


def test_repeats_and_outliers_say_which_columns_they_cover(tmp_path):
    table = shop(200)[["height", "wait"]].assign(refund=[0.0] * 197 + [5, 9, 1e6])
    table = pd.concat([table, table[:40]]).assign(serial=np.arange(240) / 7)
    spec = asking(exclude=["serial"], topics=["columns", "outliers"])
    result = explored(tmp_path, table, spec)
    assert "40 rows repeat another in the columns explored" in result.answer
    assert "In the 2 numbers examined, rows with a far-out value: 1." in result.answer
    assert "refund could not be examined" in result.answer
    assert list(table_of(result, "outliers")) == [
        "row",
        "height",
        "wait",
        "refund",
        "score",
        "reason",
    ]


def test_columns_that_do_not_fit_the_budget_are_named_in_the_answer(tmp_path):
    letters = np.random.default_rng(5).choice(list("abc"), (60, 56))
    result = explored(tmp_path, pd.DataFrame(letters).add_prefix("q"), asking())
    assert "No pair of the columns screened is clearly related" in result.answer
    assert "q49, q50, q51 and 4 more were examined only for gaps" in result.answer
    assert "the 49 categories examined" in prose_of(result.folder)


def test_bands_of_a_number_are_no_discovery(tmp_path):
    table = shop()[["height", "fare"]]
    size = pd.qcut(table["height"], 3, labels=["short", "medium", "tall"]).astype(str)
    summary = summary_of(explored(tmp_path, table.assign(size=size), asking()))
    assert "all but determines the other: `size` with `height`" in summary
    assert "differs by `size`" not in summary


def test_noise_in_many_columns_is_no_finding(tmp_path):
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(50, 120))).add_prefix("gene_")
    result = explored(tmp_path, noise, asking())
    assert "No pair of the columns screened is clearly related" in result.answer
    assert "7,140 pairs of columns were screened" in summary_of(result)
    assert "only the 200 strongest were tested" in summary_of(result)
    assert max(len(source.splitlines()) for source in sources(result.folder)) < 40


def test_segments_are_found_and_users_text_stays_text(tmp_path):
    rng, rows = np.random.default_rng(2), 240
    kind = rng.integers(0, 2, rows)
    table = pd.DataFrame(
        {
            IMAGE: np.array(["{{1 + 1}} $a_$", '_"it\'s" `x`'])[kind],
            "价格 $\\frac$": rng.normal(0, 1, rows) + 9 * kind,
            '{{len(df)}}"': rng.normal(0, 1, rows) + 9 * kind,
        }
    )
    result = explored(tmp_path, table, asking(), asking('{{len(df)}}"', IMAGE))
    prose = prose_of(result.folder)
    assert f"2 segments, which largely follow `{IMAGE}`" in prose
    assert r"\{\{len(df)}}" in prose and r"\{\{1 + 1}}" in prose
    assert result.estimates[0].name == IMAGE + "[{{1 + 1}} $a_$]"
    assert "<img src=x" not in (Path(result.folder) / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"a": [1.5], "b": ["x"]}, "With 1 row, there are too few"),
        (
            {"note": [f"parcel {n} came late and wet" if n % 4 == 0 else None for n in range(80)]}
            | {"who": [f"user{n}" for n in range(80)]},
            "note is missing in 75.0% of rows",
        ),
    ],
    ids=["one row", "text, mostly missing"],
)
def test_a_table_with_little_in_it_says_so(columns, expected, tmp_path):
    result = explored(tmp_path, pd.DataFrame(columns), asking())
    assert expected in result.answer
    assert "Relationships" not in prose_of(result.folder)
