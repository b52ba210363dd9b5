"""Segments, against seeded tables whose groups are known, and tables that have none."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from builtin import grouped, synthetic
from builtin.stepping import Bench, Caught
from nbpilot_client.intake import read_like
from nbpilot_client.scoring import models, rows
from nbpilot_server.analyses.segment import searching
from nbpilot_server.errors import Unanswerable, Undecided
from support.serving import nbpilot


def analysed(folder, table, **spec):
    return Bench(folder, table).analyse(kind="segment", **spec)


def people(rows=120):
    """Students, families and the retired, in that order of size."""
    rng = np.random.default_rng(0)
    truth = rng.permutation(np.repeat([0, 1, 2], [rows // 2, rows * 3 // 10, rows // 5]))
    table = pd.DataFrame(
        {
            "id": np.arange(rows) + 1,
            "age": rng.normal(np.array([21, 42, 71])[truth], 2.5).round(),
            "income": rng.lognormal(np.array([9, 11.5, 10])[truth], 0.2).round(),
            "plan": np.array(["basic", "family", "basic"])[truth],
            "region": rng.choice(["north", "south"], rows),
        }
    )
    table.loc[[3, 50], "income"] = np.nan
    return table, truth


@pytest.fixture
def hasty(monkeypatch):
    """For tests that are not of the search itself."""
    monkeypatch.setattr(searching, "TRIES", 2)
    monkeypatch.setattr(searching, "MOST_SEGMENTS", 5)


@pytest.mark.parametrize(
    "kind",
    ["unequal", "noise_columns", "elongated", "outliers", "many_gaps", "in_categories", "ratings"],
)
def test_distinct_groups_are_found(tmp_path, kind):
    table, truth = grouped.GROUPED[kind](np.random.default_rng(1), 400)
    found = analysed(tmp_path, table).table("segments")["segment"]
    assert adjusted_rand_score(truth[truth >= 0], found[truth >= 0]) >= 0.9
    assert found.max() == truth.max() + 1


@pytest.mark.parametrize("kind", ["skewed_cloud", "zeros", "only_categories"])
def test_data_with_no_groups_is_called_that(tmp_path, kind):
    table = grouped.STRUCTURELESS[kind](np.random.default_rng(1), 400)
    outcome = analysed(tmp_path, table, draws=kind == "skewed_cloud")
    assert outcome.answer.startswith("There are no real groups among the 400 rows")
    assert outcome.table("segments")["segment"].tolist() == [1] * 400


def test_a_chance_dip_in_flat_noise_is_no_gap(tmp_path):
    table = grouped.STRUCTURELESS["uniform"](np.random.default_rng([7, 0]), 600)
    assert "no real groups" in analysed(tmp_path, table).answer


def test_each_segment_has_a_size_and_a_description(tmp_path, hasty):
    table, truth = people()
    outcome = analysed(tmp_path, table.assign(segment="old"), draws=True)
    segments = outcome.table("segments")
    assert segments.pop("segment").tolist() == list(truth + 1)
    pd.testing.assert_frame_equal(segments, table.assign(segment_before="old"))
    profiles = outcome.table("profiles")
    assert profiles["size"].tolist() == [60, 36, 24]
    students, families, retired = profiles["description"]
    low, high = np.quantile(table["age"][truth == 0], [0.1, 0.9], method="nearest")
    assert f"low age (mostly {low:g} to {high:g})" in students
    assert "plan mostly family (100%, against 0% of the rest)" in families
    assert "high age" in retired
    assert "`id` (identifier)" in outcome.prose[-1]
    assert "No part is played by `region`" in outcome.prose[-1]


def test_a_repeated_serial_number_makes_no_segments(tmp_path, hasty):
    cloud = grouped.frame(grouped.correlated(np.random.default_rng(0), 200))
    cloud["nr"] = np.repeat([*range(100, 125), *range(9000, 9025)], 4)
    assert "no real groups" in analysed(tmp_path, cloud).answer


def test_a_count_that_the_data_does_not_bear_out_is_given_and_doubted(tmp_path, hasty):
    outcome = analysed(tmp_path, people()[0], count=5)
    assert "as asked, but the count that the data bears out is 3" in outcome.answer
    cloud = grouped.frame(grouped.correlated(np.random.default_rng(0), 200))
    outcome = analysed(tmp_path, cloud, count=4)
    assert "there are no real groups" in outcome.answer
    assert outcome.table("profiles")["share"].between(0.05, 0.5).tolist() == [True] * 4


def test_a_group_that_always_lacks_a_number_is_found(tmp_path, hasty):
    table, truth = people(200)
    table.loc[truth == 2, "income"] = np.nan
    assert analysed(tmp_path, table).table("segments")["segment"].tolist() == list(truth + 1)


def test_a_code_or_a_clock_makes_no_groups(tmp_path, hasty):
    rng = np.random.default_rng(0)
    status, year = rng.choice(3, 300, p=[0.7, 0.05, 0.25]), rng.choice([1990, 1991, 2020], 300)
    table = grouped.frame(grouped.correlated(rng, 300)).assign(status=status, year=year)
    outcome = analysed(tmp_path, table)
    assert "no real groups" in outcome.answer
    assert "`year` (date)" in outcome.prose[-1]


def test_a_category_and_its_restatement_make_no_groups(tmp_path, hasty):
    rng = np.random.default_rng(0)
    city = pd.Series(rng.choice(["Lyon", "Nice", "Bonn", "Ulm"], 200))
    country = city.isin(["Lyon", "Nice"]).map({True: "France", False: "Germany"})
    table = grouped.frame(grouped.correlated(rng, 200)).assign(city=city, country=country)
    assert "no real groups" in analysed(tmp_path, table).answer


def test_order_lines_are_summed_up_by_customer(tmp_path, hasty):
    table, _ = grouped.purchases(np.random.default_rng(0), 60)
    table = table.rename(columns={"amount": "UnitPrice"}).assign(InvoiceNo=table.index + 1000)
    table = pd.concat([table.assign(Quantity=1), table.assign(Quantity=2)], ignore_index=True)
    table.loc[0, "customer_id"] = None
    outcome = analysed(tmp_path, table)
    own = table[table["customer_id"] == "C7"]
    summed = outcome.table("customers", index_col=0).loc["C7"]
    assert summed["recency_days"] == (table["date"].max() - own["date"].max()).days
    assert summed["frequency"] == len(own) / 2
    assert summed["value"] == pytest.approx(own["UnitPrice"].sum() * 1.5)
    assert "rows has no customer_id and is left out" in outcome.answer
    assert outcome.rows_used == len(table) - 1


def test_transactions_are_noticed_unless_the_spec_asks_for_rows(tmp_path):
    table, _ = grouped.purchases(np.random.default_rng(0), 30)
    bench = Bench(tmp_path, table)
    spec = bench.resolve(kind="segment")
    assert (spec.entity, spec.time, spec.value) == ("customer_id", "date", "amount")
    assert bench.resolve(**spec.wire()) == spec
    assert bench.resolve(kind="segment", features=["amount"]).entity is None
    assert bench.resolve(kind="segment", exclude=["customer_id"]).entity is None
    once = table.drop_duplicates("customer_id")
    assert Bench(tmp_path, pd.concat([once, once.head(2)])).resolve(kind="segment").entity is None
    with pytest.raises(Undecided) as asked:
        Bench(tmp_path, table.assign(shipped=table["date"])).resolve(kind="segment")
    assert asked.value.settle("shipped") == {"time": "shipped"}


@pytest.mark.parametrize(
    ("rows", "spec", "reason"),
    [
        (12, {}, "at least 20 rows"),
        (120, {"features": ["id"]}, r"'id' \(identifier\)"),
        (120, {"features": ["plan"], "count": 3}, "too few for 3"),
        (120, {"features": ["age"], "exclude": ["AGE"]}, "in both"),
        (120, {"value": "income"}, "need an `entity`"),
        (120, {"entity": "age", "value": "age"}, "only one of"),
    ],
)
def test_what_cannot_be_done_gets_a_reason(tmp_path, rows, spec, reason):
    with pytest.raises(Unanswerable, match=reason):
        analysed(tmp_path, people()[0].head(rows), **spec)


@pytest.mark.parametrize(
    "fault",
    [
        ('measure(selected).dropna(how="all")', "measure(selected).dropna()"),
        ("measure(selected)", "measure(df)"),
        ("(unskewed(table) - centre) / scale", "unskewed(table) - centre"),
        ("np.arcsinh(table[NUMBERS] / knees).fillna(table[NUMBERS])", "table[NUMBERS]"),
        (
            "(unskewed(table) - centre) / scale",
            "(unskewed(table) - unskewed(table).mean()) / scale",
        ),
        ('== ""] = normal', '== ""] = x'),
        ("known[rows[0]])[0].argmax", "known[rows[0]])[1].argmax"),
        ("*blocks]), measured.index)", "*blocks]), measured.index[::-1])"),
        ('rename("segment"))', 'rename("segment")).sort_values("segment")'),
        ("groupby(segment).median()", "groupby(segment).mean()"),
        ('"all")).map(numbering)', '"all"))'),
    ],
)
def test_a_planted_fault_is_caught(tmp_path, hasty, fault):
    with pytest.raises(Caught):
        analysed(
            tmp_path, people()[0], where=[{"column": "id", "op": ">", "value": 2}], fault=fault
        )


@pytest.mark.parametrize(
    "fault",
    [
        ("observed=True).max()", "observed=True).last()"),
        (".sum(min_count=1)", ".mean()"),
        ("owner.value_counts()", "time.groupby(owner).nunique()"),
    ],
)
def test_a_fault_in_summing_up_is_caught(tmp_path, fault):
    with pytest.raises(Caught, match="sum_up"):
        analysed(tmp_path, grouped.purchases(np.random.default_rng(0), 40)[0], fault=fault)


def test_a_whole_run_places_new_rows_and_runs_again(tmp_path):
    names = {"age": 'x"y {{1}}', "income": "$ size", "plan": "segment 1"}
    table = (
        people()[0].rename(columns=names).assign(shop_id=lambda t: "S" + (t["id"] % 12).astype(str))
    )
    shops = pd.DataFrame({"shop_id": [f"S{n}" for n in range(12)], "floor": np.arange(12) * 1.5})
    new = table.drop(columns="id").head(5).astype(object)
    new.iloc[3], new.iloc[4, 2] = None, "unheard of"
    *data, fresh = synthetic.saved(tmp_path, people=table, shops=shops, new=new.assign(extra=1))
    result = synthetic.completed(tmp_path, data, "", spec={"kind": "segment"})
    assert (result.task.kind, result.rows_used) == ("segment", 120)
    assert result.excluded_columns == {"id": "identifier", "shop_id": "identifier"}
    assert "median floor" in pd.read_csv(tmp_path / "run" / result.tables["profiles"])
    own = pd.read_csv(tmp_path / "run" / result.tables["segments"])["segment"].tolist()
    assert (
        nbpilot("predict", result.folder, fresh, "--output", tmp_path / "out.csv").returncode == 0
    )
    placed = pd.read_csv(tmp_path / "out.csv", dtype=str)["prediction"].fillna("")
    assert placed.tolist() == [*map(str, own[:3]), "", str(own[4])]
    assert nbpilot("verify", result.folder).returncode == 0


def test_new_transactions_are_summed_up_over_the_whole_file(tmp_path, hasty, monkeypatch):
    table, truth = grouped.purchases(np.random.default_rng(0), 150)
    bench = Bench(tmp_path, table)
    own = bench.analyse(kind="segment").table("segments")["segment"]
    assert adjusted_rand_score(truth, own) >= 0.9
    # The lapsed are still lapsed in a file that has no later date than theirs.
    [lapsed] = synthetic.saved(tmp_path, lapsed=table[truth == 2])
    monkeypatch.setattr(rows, "BLOCK_ROWS", 7)
    for file, expected in ((tmp_path / "table.csv", own), (lapsed, own[truth == 2])):
        new, _ = read_like(file, bench.run.files[0], [])
        [placed] = rows.Scoring(models.load(tmp_path / "model.pkl"), [], []).predictions([new])
        assert placed["prediction"].tolist() == expected.tolist()
