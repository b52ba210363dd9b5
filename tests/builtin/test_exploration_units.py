"""An exploration allows for repeated rows of one unit, and points out a reversal."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from builtin.stepping import Bench


def visits(seed, patients=30, each=60, effect=0.0):
    """Nothing is related but by `effect`, yet each column is nearly fixed within a patient."""
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(patients), each)

    def of_patients():
        return rng.normal(size=patients)[patient] + rng.normal(0, 0.3, len(patient))

    arm = np.where(patient % 2, "b", "a")
    return pd.DataFrame(
        {
            "patient_id": [f"P{number}" for number in patient],
            "arm": arm,
            "ward": np.array(["x", "y", "z"])[patient % 3],
            "dose": of_patients(),
            "pain": of_patients() + effect * (arm == "b"),
            "cured": of_patients() > 0,
            "mood": np.where(of_patients() > 0, "good", "bad"),
        }
    )


def explored(folder, table, *columns, **fields):
    return Bench(folder, table).analyse(kind="explore", columns=list(columns), **fields)


def test_the_error_of_a_difference_is_that_of_the_patients_means(tmp_path):
    table = visits(0, effect=1)
    found = explored(tmp_path, table, "pain", "arm")
    means = table.groupby(["arm", "patient_id"])["pain"].mean()
    expected = stats.ttest_ind(means["b"], means["a"]).confidence_interval()
    gap = found.estimates[0]
    assert gap.high - gap.low == pytest.approx(expected.high - expected.low, rel=0.03)
    groups = found.table("groups", index_col=0)
    one = stats.ttest_1samp(means["a"], 0).confidence_interval()
    assert groups.loc["a", ["low", "high"]].tolist() == pytest.approx([one.low, one.high])
    assert "30 values of `patient_id`" in found.prose[-1]


@pytest.mark.parametrize(
    ("columns", "result", "seed"),
    [
        (("pain", "dose"), "correlation", 4),
        (("pain", "ward"), "test", 0),
        (("cured", "arm"), "test", 0),
        (("mood", "ward"), "test", 0),
    ],
)
def test_unrelated_columns_are_not_called_related(tmp_path, columns, result, seed):
    """This table misleads a test that takes the rows as independent."""

    bench = Bench(tmp_path, visits(seed))
    allowed, naive = (
        bench.analyse(kind="explore", columns=list(columns), independent=said).kernel[result]["p"]
        for said in (False, True)
    )
    assert naive < 0.05 < allowed


def test_the_screen_counts_a_patients_rows_as_fewer(tmp_path):
    table = visits(1, effect=3)
    pairs = explored(tmp_path, table).kernel["leading"]
    assert pairs[["a", "b"]].to_numpy().tolist() == [["arm", "pain"]]
    assert len(explored(tmp_path, table, independent=True).kernel["leading"]) > 1


def test_stores_whose_rows_are_not_alike_change_nothing(tmp_path):
    table = visits(2).drop(columns="patient_id").sample(frac=1, random_state=0)
    with_stores = table.assign(store=[f"S{row % 9}" for row in range(len(table))])
    first, second = (explored(tmp_path, t, "pain", "dose") for t in (table, with_stores))
    assert first.estimates == second.estimates


@pytest.mark.parametrize("by", ["treated", "hours"])
def test_a_link_that_reverses_within_groups_is_in_the_answer(tmp_path, by):
    rng = np.random.default_rng(0)
    severe = rng.random(600) < 0.5
    treated = rng.random(600) < np.where(severe, 0.85, 0.15)
    table = pd.DataFrame(
        {
            "case": np.where(severe, "severe", "mild"),
            "treated": treated,
            "hours": treated + rng.normal(0, 0.1, 600),
            "pain": 5 * severe - 1.0 * treated + rng.normal(size=600),
        }
    )
    assert (
        "reverses within case" in explored(tmp_path, table[["case", "pain", by]], "pain", by).answer
    )
