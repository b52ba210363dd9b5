"""Explorations in real kernels, on seeded tables with planted facts."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import nbpilot_client
from nbpilot_protocols.result import Result
from support.runs import notebook_in, prose_of, runs_again, sources
from support.serving import nbpilot

IMAGE = "<img src=x onerror=alert(1)>"


def run(problem: str, table: pd.DataFrame, folder: Path) -> Result:
    """Also holds the notebook to what every one must meet."""
    result = nbpilot_client.run(
        problem, data=[table], out=folder / "run", engine="builtin", time_budget=3
    )
    assert result.status == "completed", result.message
    outputs = [out for cell in notebook_in(result.folder).cells for out in cell.get("outputs", [])]
    assert [out.text for out in outputs if out.get("name") == "stderr"] == []
    assert not any("nbpilot" in source for source in sources(result.folder))
    return result


def summary_of(result: Result) -> str:
    summary: str = sources(result.folder, "markdown")[1]
    assert summary.startswith("## Summary")
    return summary


@pytest.fixture(scope="module")
def shop() -> pd.DataFrame:
    rng, rows = np.random.default_rng(0), 730
    day = pd.date_range("2021-01-01", periods=rows)
    region = rng.choice(["north", "south", "east"], rows)
    height = rng.normal(170, 10, rows)
    table = pd.DataFrame(
        {
            "order_id": np.arange(rows) + 1,
            "day": day,
            "region": region,
            "height": height,
            "weight": height - 100 + rng.normal(0, 6, rows),
            "fare": rng.normal(50, 10, rows) + 15 * (region == "north"),
            "sales": 100 + 0.1 * np.arange(rows) + rng.normal(0, 5, rows),
            "wait": rng.normal(20, 2, rows),
            "rating": rng.normal(3, 1, rows),
            "returned": rng.random(rows) < np.where(region == "east", 0.5, 0.1),
            "channel": rng.choice(["web", "store"], rows),
        }
    )
    table.loc[123, "wait"] = 900
    table.loc[(region == "south") & (rng.random(rows) < 0.6), "rating"] = np.nan
    return table


def test_an_exploration_finds_what_was_planted_and_runs_again(
    shop: pd.DataFrame, tmp_path: Path
) -> None:
    result = run("Explore the data", shop, tmp_path)
    summary, prose = summary_of(result), prose_of(result.folder)
    rho = stats.spearmanr(shop["height"], shop["weight"]).statistic
    assert f"`weight` rises with `height` (very strong: Spearman {rho:.2f})" in summary
    assert "`wait` has one far-out value, 900 at index 123" in summary
    assert "The mean of `sales` rises over `day`" in summary
    assert "36 pairs of columns were screened" in summary
    assert "random halves" in summary
    assert "`fare` differs by `region`" in prose
    assert "The gaps in `rating` are not random: they go with `region`" in prose
    assert "no distinct segments" in prose
    assert not re.search(r"(with|by) `channel`|`channel` goes", prose)
    assert result.task and result.task.kind == "exploration"
    assert result.excluded_columns == {"order_id": "identifier"}
    assert runs_again(result.folder)


def test_bands_of_a_number_are_no_discovery(shop: pd.DataFrame, tmp_path: Path) -> None:
    size = pd.qcut(shop["height"], 3, labels=["short", "medium", "tall"]).astype(str)
    summary = summary_of(run("Explore", shop[["height", "fare"]].assign(size=size), tmp_path))
    assert "all but determines the other: `size` with `height`" in summary
    assert "differs by `size`" not in summary


def test_a_rerun_keeps_each_figure_with_its_columns(shop: pd.DataFrame, tmp_path: Path) -> None:
    table = shop[["height", "weight", "fare", "wait", "rating"]]
    first = run("What is the mean rating? Explore the data", table, tmp_path)
    # Fewer rows, no outlier, and another pair that is now the strongest.
    later = table[200:].assign(fare=lambda table: table["wait"] + table["fare"] / 20)
    later.to_csv(tmp_path / "later.csv", index=False)
    out = tmp_path / "later"

    done = nbpilot("rerun", first.folder, "--data", tmp_path / "later.csv", "--out", out)

    assert done.returncode == 0, done.stderr
    rho = stats.spearmanr(later["height"], later["weight"]).statistic
    assert f"`weight` rises with `height` (very strong: Spearman {rho:.2f})" in prose_of(out)
    assert "`wait` has one far-out value, n/a at index n/a" in prose_of(out)


def test_questions_get_estimates_and_tests(shop: pd.DataFrame, tmp_path: Path) -> None:
    questions = (
        "Fare by channel? Median fare by region? Returned rate by region? Channel by region? "
        "Is weight related to height? Total sales per month?"
    )
    result = run(questions, shop.iloc[:-20].drop(columns=["wait", "rating"]), tmp_path)
    used, answer = shop.iloc[:-20], result.answer
    welch = stats.ttest_ind(
        *(fares for _, fares in used.groupby("channel")["fare"]), equal_var=False
    )
    assert f"differences of this size (Welch's t-test, p = {welch.pvalue:.3f}" in answer
    north = used.loc[used["region"] == "north", "fare"].median()
    assert f"is {north:.2f} for north (95% interval" in answer
    assert "Kruskal-Wallis test, p < 0.001" in answer
    east = used.loc[used["region"] == "east", "returned"].mean()
    assert f"is {east:.1%} for east" in answer
    crossed = stats.chi2_contingency(pd.crosstab(used["channel"], used["region"]))
    assert f"chi-squared test, p = {crossed.pvalue:.3f}" in answer
    assert "weight rises with height" in answer
    assert " in November 2022" in answer
    assert "December 2022" not in answer, "a part of a month would look like a fall"
    assert "Overall it rises" in answer
    assert result.task and result.task.kind == "question"


def test_plain_questions_get_exact_answers_even_if_the_file_is_sampled(
    shop: pd.DataFrame, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("nbpilot_client.intake.size.SAMPLE_ROWS", (100, 100))
    questions = (
        "What is the mean fare where region is north and height > 170? How many rows per channel? "
        "Total sales in 2022? Top 2 rows by wait? Mean fare where height > 900? "
        "What is the median rating of visitors?"
    )
    result = run(questions, shop, tmp_path)
    mean = shop.query("region == 'north' and height > 170")["fare"].mean()
    assert f"height is above 170 is {mean:.2f}" in result.answer
    assert f"web has {(shop['channel'] == 'web').sum()} " in result.answer
    assert f"{shop['sales'][365:].sum():,.2f}" in result.answer
    assert "row 123 (900)" in result.answer
    assert "No row was found where height is above 900" in result.answer
    assert result.answer.startswith('The built-in engine did not understand "visitors"')
    assert f"{shop['rating'].isna().sum()} with no `rating`" in summary_of(result)
    assert "The answer comes from all rows" in summary_of(result)
    assert "Patterns" not in prose_of(result.folder)


def test_a_rerun_of_a_sampled_table_takes_a_small_one_with_other_gaps(
    shop: pd.DataFrame, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr("nbpilot_client.intake.size.SAMPLE_ROWS", (100, 100))
    first, later, out = run("Mean rating?", shop, tmp_path), shop[:300], tmp_path / "later"
    later.to_csv(tmp_path / "later.csv", index=False)
    done = nbpilot("rerun", first.folder, "--data", tmp_path / "later.csv", "--out", out)
    assert done.returncode == 0, done.stderr
    assert f"{later['rating'].mean():.3f}" in done.stdout
    assert f'✓ `whole["rating"].isna().sum() == {later["rating"].isna().sum()}`' in prose_of(out)


def test_an_unreadable_question_is_refused(shop: pd.DataFrame, tmp_path: Path) -> None:
    result = nbpilot_client.run(
        "What is the mean fare for students of law?", data=[shop], out=tmp_path, engine="builtin"
    )
    assert (result.status, result.answer) == ("failed", "")
    assert "cannot answer" in result.message and "--engine claude" in result.message


def test_noise_in_many_columns_is_no_finding(tmp_path: Path) -> None:
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(50, 120))).add_prefix("gene_")
    result = run("Explore the data", noise, tmp_path)
    assert "No pair of columns is clearly related" in result.answer
    assert "7,140 pairs of columns were screened" in summary_of(result)
    assert max(len(source.splitlines()) for source in sources(result.folder)) < 40


def test_segments_and_curves_are_found_and_users_text_stays_text(tmp_path: Path) -> None:
    rng, rows = np.random.default_rng(2), 240
    kind = rng.integers(0, 2, rows)
    dose = rng.uniform(-1, 1, rows)
    table = pd.DataFrame(
        {
            IMAGE: np.array(["{{1 + 1}} $a_$", '_"it\'s" `x`'])[kind],
            "价格 $\\frac$": rng.normal(0, 1, rows) + 9 * kind,
            '{{len(df)}}"': rng.normal(0, 1, rows) + 9 * kind,
            "dose": dose,
            "yield": np.r_[np.inf, (dose**2).round(1)[1:]],
        }
    )
    result = run("Is yield related to dose?", table, tmp_path)
    prose = prose_of(result.folder)
    assert "along a curve" in result.answer
    assert "leaving out 1 with no `yield`" in prose
    assert f"2 segments, which largely follow `{IMAGE}`" in prose
    assert r"\{\{len(df)}}" in prose and r"\{\{1 + 1}}" in prose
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
def test_a_table_with_little_in_it_says_so(
    columns: dict[str, list[object]], expected: str, tmp_path: Path
) -> None:
    result = run("Explore the data", pd.DataFrame(columns), tmp_path)
    assert expected in result.answer
    assert "Relationships" not in prose_of(result.folder)
