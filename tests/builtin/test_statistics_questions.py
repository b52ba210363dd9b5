"""The same question of a CSV, a Stata and an SPSS file; and what only their codebooks allow."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from builtin.stepping import SETUP, Bench
from nbpilot_client.intake import profile_file
from nbpilot_protocols.request import Run
from nbpilot_server.engines.builtin.reading import read_message, read_run
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table

REGIONS = {1: "North", 2: "South", 3: "East"}
SCALE = {1: "Very poor", 2: "Poor", 3: "Fair", 4: "Good", 5: "Excellent"}
LABELS = {
    "region": REGIONS,
    "health": SCALE | {8: "Don't know"},
    "smokes": {1: "Yes", 2: "No"},
}
DESCRIPTIONS = {
    "v12": "Household income (EUR)",
    "v13": "Hours spent with children",
    "smokes": "Do you smoke every day?",
}


class Saved(Bench):
    def __init__(self, file):
        self.folder, profile = file.parent, profile_file(file)
        self.run = Run(problem="", files=[profile])
        self.table, self.loaded = Table.of(self.run), {}
        exec(SETUP + profile.load_code, self.loaded)


@pytest.fixture(scope="module")
def stored():
    random, rows = np.random.default_rng(0), 240
    table = pd.DataFrame(
        {
            "region": random.integers(1, 4, rows),
            "health": random.choice([1, 2, 3, 4, 5, 8], rows),
            "smokes": random.integers(1, 3, rows),
            "v12": random.normal(40_000, 9000, rows).round(2),
            "v13": random.integers(0, 40, rows),
        }
    )
    return table.assign(v12=table["v12"].mask(table.index % 9 == 0))


@pytest.fixture(scope="module")
def benches(stored, tmp_path_factory):
    """The CSV is as its owner would export it: the scale as numbers, and gaps left empty."""
    folder = tmp_path_factory.mktemp("survey")
    stored.assign(
        region=stored["region"].map(REGIONS),
        smokes=stored["smokes"].map(LABELS["smokes"]),
        health=stored["health"].replace(8, np.nan),
    ).to_csv(folder / "survey.csv", index=False)
    codebook = {"variable_value_labels": LABELS, "column_labels": DESCRIPTIONS}
    pyreadstat.write_dta(
        stored.assign(v12=stored["v12"].astype(object).where(stored["v12"].notna(), "a")),
        folder / "survey.dta",
        missing_user_values={"v12": ["a"]},
        **codebook,
    )
    pyreadstat.write_sav(
        stored.fillna(-99), folder / "survey.sav", missing_ranges={"v12": [-99]}, **codebook
    )
    return {end: Saved(folder / f"survey.{end}") for end in ("csv", "dta", "sav")}


def reading(bench, problem):
    return read_run(bench.run.replace(problem=problem), bench.table)


def asked(bench, problem, **options):
    found = reading(bench, problem)
    assert not found.question
    return bench.analyse(**found.specs[0].wire(), **options)


@pytest.mark.parametrize(
    "problem",
    [
        "average v12 by region",
        "average health by region",
        "median health where smokes is Yes",
        "total v12 by region where health >= 4",
        "what share of rows have smokes, by region?",
    ],
)
def test_a_query_gives_the_same_figures_from_each_format(benches, problem):
    tables = []
    for bench in benches.values():
        table = asked(bench, problem).table("answer")
        tables.append(table.sort_values(table.columns[0], ignore_index=True))
    for table in tables[1:]:
        pd.testing.assert_frame_equal(table, tables[0], check_dtype=False)


@pytest.mark.parametrize(
    "problem", ["regress health on v12 and region", "does average health differ by smokes?"]
)
def test_a_study_gives_the_same_estimates_from_each_format(benches, problem):
    csv, *others = (asked(bench, problem).estimates for bench in benches.values())
    assert csv
    assert others == [csv, csv]


def test_the_mean_of_a_scale_leaves_out_no_answer_and_names_the_codes(benches, stored):
    outcome = asked(benches["sav"], "average health")
    answered = stored["health"][stored["health"] != 8]
    assert outcome.table("answer").iloc[0, 0] == pytest.approx(answered.mean())
    assert outcome.warned("1 = Very poor, 2 = Poor")
    assert str(len(stored) - len(answered)) in outcome.answer
    assert set(outcome.kernel["df"]["health"]) == set(LABELS["health"].values())


def test_answers_are_listed_in_the_files_order(benches, stored):
    table = asked(benches["dta"], "count by health", draws=True).table("answer")
    assert table["health"].tolist() == list(LABELS["health"].values())
    assert table.iloc[:, 1].tolist() == stored["health"].value_counts().sort_index().tolist()


def test_a_filter_leaves_no_empty_answer_in_a_cross_table(benches, stored):
    where = [{"column": "health", "op": "in", "value": ["Good", "Poor"]}]
    spec = {"kind": "query", "measures": [{"aggregate": "count"}], "where": where}
    outcome = benches["sav"].analyse(**spec, by=["health"], across="region", draws=True)
    kept = stored[stored["health"].isin([2, 4])]
    expected = pd.crosstab(kept["health"], kept["region"])
    assert outcome.kernel["cross_table"].to_numpy().tolist() == expected.to_numpy().tolist()


@pytest.mark.parametrize(
    ("column", "op", "value", "codes"),
    [("health", ">=", "good", [4, 5]), ("region", "==", 2, [2]), ("smokes", "==", 2, [2])],
)
def test_a_filter_may_name_a_code_or_a_place_on_the_scale(
    benches, stored, column, op, value, codes
):
    where = [{"column": column, "op": op, "value": value}]
    outcome = benches["dta"].analyse(kind="query", measures=[{"aggregate": "count"}], where=where)
    assert outcome.table("answer").iloc[0, 0] == stored[column].isin(codes).sum()


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ({"kind": "explore", "use_codes": ["v12"]}, "stand for no numbers"),
        ({"kind": "predict", "target": "v12", "use_codes": ["health"]}, "--column-kind health"),
        (
            {"kind": "explore", "where": [{"column": "health", "op": ">", "value": "Don't know"}]},
            "stands for none",
        ),
    ],
)
def test_codes_that_cannot_be_used_are_refused(benches, spec, complaint):
    with pytest.raises(Unanswerable, match=complaint):
        benches["sav"].resolve(**spec)


@pytest.mark.parametrize(
    ("described", "named"),
    [
        ("average household income by region", "average v12 by region"),
        ("total income", "total v12"),
        ("average hours spent with children", "average v13"),
        ("count by do you smoke every day", "count by smokes"),
    ],
)
def test_a_column_may_be_named_by_its_variable_label(benches, described, named):
    found = reading(benches["sav"], described)
    assert not found.question
    assert found.specs == reading(benches["sav"], named).specs
    assert found.notes or "smoke" in described


@pytest.mark.parametrize("problem", ["average children", "total region"])
def test_a_stray_word_of_a_label_or_a_sum_of_codes_is_asked_about(benches, problem):
    assert reading(benches["sav"], problem).question


def test_a_follow_up_keeps_the_codes(benches):
    bench = benches["sav"]
    earlier = reading(bench, "average health by region").specs
    [spec] = read_message("by smokes instead", earlier, bench.table).reading.specs
    assert (spec.use_codes, spec.by[0].column) == (["health"], "smokes")


def test_only_the_question_that_needs_the_codes_gets_them(benches):
    specs = reading(benches["sav"], "average health by region. count by health").specs
    assert [spec.use_codes for spec in specs] == [["health"], []]
