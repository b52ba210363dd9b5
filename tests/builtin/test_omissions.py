"""Rows that lack a value are counted beside the figure, and most are not lost unasked."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from builtin import synthetic
from builtin.asked import Files
from builtin.stepping import Bench, Caught
from nbpilot_client.cli import app

TOTAL = [{"aggregate": "sum", "column": "sales"}]
NO_SALES = "12 of the 240 rows have no sales and are left out"
NO_SALES_OR = "16 of the 240 rows have no sales (12) or no {} (4) and are left out"


def orders(**gaps):
    """Each column lacks the rows in its slice."""
    rng, rows = np.random.default_rng(0), 240
    table = pd.DataFrame(
        {
            "customer": [f"c{n}" for n in rng.integers(0, 40, rows)],
            "date": pd.Timestamp("2022-01-01") + pd.to_timedelta(rng.integers(0, 730, rows), "D"),
            "region": ["North", "South"] * 120,
            "age": rng.normal(40, 9, rows).round(1),
            "left": rng.integers(0, 2, rows),
            "sales": rng.gamma(4, 10, rows).round(2),
        }
    )
    for name, span in gaps.items():
        table.loc[table.index[span], name] = None
    return table


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    gaps = {"region": slice(12, 16), "date": slice(16, 20), "age": slice(20, 24)}
    table = orders(sales=slice(12), customer=slice(24, 26), **gaps)
    return Bench(tmp_path_factory.mktemp("gaps"), table)


def headline(text):
    return next(each for each in re.split(r"(?<=\.)\s+(?![a-z])", text) if re.search(r"\d", each))


@pytest.mark.parametrize(
    ("spec", "wanted"),
    [
        ({"kind": "query", "measures": TOTAL}, NO_SALES),
        ({"kind": "query", "sort": "sales", "limit": 1}, f"{NO_SALES} of the ranking"),
        ({"kind": "explore", "columns": ["sales", "region"]}, NO_SALES_OR.format("region")),
        ({"kind": "compare", "outcome": "sales", "group": "region"}, NO_SALES_OR.format("region")),
        ({"kind": "regress", "outcome": "sales", "terms": ["age"]}, NO_SALES_OR.format("age")),
        (
            {"kind": "effect", "outcome": "sales", "treatment": "left", "adjust": ["age"]},
            NO_SALES_OR.format("age"),
        ),
        ({"kind": "survival", "time": "sales", "event": "left", "independent": True}, NO_SALES),
        (
            {"kind": "forecast", "target": "sales", "time": "date", "interval": "quarter"},
            NO_SALES_OR.format("date"),
        ),
        (
            {"kind": "cohorts", "entity": "customer", "time": "date"},
            "6 of the 240 rows have no date (4) or no customer (2) and are left out",
        ),
        (
            {"kind": "segment", "entity": "customer", "time": "date", "value": "sales"},
            "2 of the 240 rows have no customer and are left out",
        ),
        ({"kind": "outliers", "columns": ["sales"]}, NO_SALES),
    ],
)
def test_the_sentence_with_the_figure_says_how_many(bench, spec, wanted):
    outcome = bench.analyse(**spec)
    assert wanted in headline(outcome.answer) and outcome.warned(wanted) and not outcome.loss
    assert wanted in outcome.prose[-1].partition("How far")[0].replace("`", "")


def test_the_parts_of_a_grouped_total_add_up(bench):
    parts = bench.analyse(kind="query", measures=TOTAL, by=["region"])
    assert parts.table("answer")["sales"].sum() == pytest.approx(orders()["sales"][12:].sum())
    assert re.search(r"region missing \(.*; 4 of the 240 rows have no region and", parts.answer)
    assert "agree" not in parts.prose[-1]


@pytest.mark.parametrize(
    ("test", "wanted"),
    [
        ({"value": "North"}, "; 4 other rows have no region and are left out by the filter."),
        ({"op": "!=", "value": "North"}, "; 4 of the 122 rows have no region and are let through"),
        ({"op": "not_missing"}, "; 4 other rows have no region and are left out as asked."),
        ({"op": "missing"}, "There are 4 rows where region is missing."),
    ],
)
def test_rows_that_a_filter_cannot_test(bench, test, wanted):
    where = [{"column": "region", **test}]
    outcome = bench.analyse(kind="query", measures=[{"aggregate": "count"}], where=where)
    assert wanted in outcome.answer


def test_a_wrong_count_is_caught(bench):
    with pytest.raises(Caught, match="omitted"):
        bench.analyse(kind="explore", columns=["sales", "age"], fault=("absent.any", "absent.all"))


THIRDS = {"sales": slice(80), "region": slice(80, 160)}
NORTH = [{"column": "region", "value": "North"}]


@pytest.mark.parametrize(
    ("gaps", "spec", "loss"),
    [
        ({"sales": slice(236)}, {}, "236 of the 240 rows have no 'sales'"),
        ({"region": slice(236)}, {"by": ["region"]}, "236 of the 240 rows have no 'region'"),
        ({"region": slice(236)}, {"where": NORTH}, "236 of the 240 rows have no 'region'"),
        (THIRDS, {"by": ["region"]}, "160 of the 240 rows have no 'sales' (80) or no 'region'"),
        (THIRDS, {"where": NORTH}, "in what the filter leaves, 40 of the 80 rows have no 'sales'"),
        ({"sales": slice(0, 200, 2)}, {"where": NORTH}, "100 of the 120 rows have no 'sales'"),
        ({"sales": slice(120)}, {}, ""),
        ({"sales": slice(236)}, {"allow_gaps": True}, ""),
        ({"sales": slice(236)}, {"where": [{"column": "sales", "op": "not_missing"}]}, ""),
        ({"sales": slice(236)}, {"measures": [{"aggregate": "count", "column": "sales"}]}, ""),
        (THIRDS, {"measures": [*TOTAL, {"aggregate": "count", "where": NORTH}]}, ""),
    ],
)
def test_it_asks_only_when_most_rows_are_lost(tmp_path, gaps, spec, loss):
    found = Bench(tmp_path, orders(**gaps)).analyse(**{"kind": "query", "measures": TOTAL, **spec})
    assert loss in found.loss and bool(loss) == bool(found.loss)


def test_a_sampled_file_is_counted_in_full(tmp_path, monkeypatch):
    monkeypatch.setattr("nbpilot_client.intake.size.SAMPLE_ROWS", (50, 50))
    paths = synthetic.saved(tmp_path, big=orders(sales=slice(12), region=slice(239, 240)))
    files = Files(tmp_path, paths, "Total sales by region")
    assert files.table.main.sample
    assert f"{NO_SALES}; 1 of the 240 rows has no region" in files.answer().answer


def test_the_run_asks_and_the_answer_or_a_phrase_lets_it_go_on(tmp_path):
    def nbpilot(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)))

    [data], out = synthetic.saved(tmp_path, orders=orders(**THIRDS)), tmp_path / "run"
    problem = "Total sales by region"
    asked = nbpilot("run", problem, "--data", data, "--out", out, "--engine", "builtin")
    assert asked.exit_code == 3 and "160 of the 240 rows" in asked.stderr
    assert "The total" not in asked.stdout
    done = nbpilot("resume", out, "--answer", "yes")
    assert done.exit_code == 0 and "; 80 of the 240 rows have no sales and" in done.stdout
    assert json.loads((out / "result.json").read_text())["specs"][0]["allow_gaps"]
    again = nbpilot("ask", out, "Median sales by region and left")
    assert again.exit_code == 3 and "despite the gaps" in again.output
    assert nbpilot("ask", out, "Median sales by region and left, despite the gaps").exit_code == 0


def test_a_model_says_how_many_rows_had_no_target(tmp_path):
    table = synthetic.amounts(120)
    result = synthetic.completed(tmp_path, table.assign(y=table["y"].mask(table.index < 9)))
    assert re.search(r"RMSE is .* columns; 9 of the 120 rows have no y and are left", result.answer)
