"""The saved model's checks of a column, run as the notebook has them."""

import numpy as np
import pandas as pd
import pytest

from nbpilot_server.analyses.predict.inputs import moving_among
from nbpilot_server.analyses.render import Source, render


def accounts(rows, seed, month=0):
    rng, today = (
        np.random.default_rng(seed),
        pd.Timestamp("2024-12-31") + pd.DateOffset(months=month),
    )
    day = today - pd.to_timedelta(rng.integers(0, 31 if month else 700, rows), "D")
    return pd.DataFrame(
        {
            "fee": rng.lognormal(3.5, 0.7, rows).round(2),
            "refund": rng.lognormal(3, 1, rows) * (rng.random(rows) < 0.1),
            "used": np.where(rng.random(rows) < 0.05, np.nan, rng.beta(2, 3, rows)),
            "tenure_months": rng.integers(1, 48, rows) + month,
            "plan": rng.choice(["basic", "team", "business"], rows, p=[0.7, 0.25, 0.05]),
            "town": [f"town {n % 300}" for n in rng.zipf(1.5, rows)],
            "is_new": pd.array(rng.random(rows) < 0.3, "boolean"),
            "billed": day,
            "billYear": day.year,
            "month": day.month,
        }
    )


@pytest.fixture(scope="module")
def doubts():
    data = accounts(2000, 0)
    moving, kernel = moving_among(list(data), ["billed"]), {"pd": pd, "np": np, "data": data}
    assert moving == ["billYear", "month"]
    source = render("predict/usual", "moving", "dates", "alone", moving=moving, rows=Source("data"))
    exec(source, kernel := kernel | {"FEATURES": list(data)})
    return lambda table: list(kernel["doubts"](table, kernel["USUAL"]))


@pytest.mark.parametrize("rows", [1, 2, 10, 100, 5000])
@pytest.mark.parametrize("month", [0, 1])
def test_honest_rows_raise_no_doubt(doubts, rows, month):
    assert [doubts(accounts(rows, seed, month)) for seed in range(1, 4)] == [[], [], []]


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        ("fee", lambda x: x * 100, "The median was 32.115, and is 3191"),
        ("fee", lambda x: x / 1000, "100% (2% in training) are outside"),
        ("fee", lambda x: x.where(x.index % 3 > 0, x * 100), "far outside"),
        ("fee", lambda x: "$" + x.astype(str), "100% (0% in training) are missing or unreadable"),
        ("fee", lambda x: 30.0, "the same: 30.0"),
        ("refund", lambda x: x * 100, "outside"),
        ("used", lambda x: x * 100, "far outside 0.0"),
        ("used", lambda x: None, "100% (5% in training) are missing"),
        ("tenure_months", lambda x: x * 30, "outside 1 to 47"),
        ("plan", lambda x: x.str.upper(), "'BASIC'"),
        ("plan", lambda x: "team", "the same: team"),
        ("town", lambda x: x.str.title(), "are new"),
        ("is_new", lambda x: x.map({True: "yes", False: "no"}), "unreadable"),
        ("billed", lambda x: pd.to_datetime(x.astype("int64") // 10**6), "before 2023"),
        ("billYear", lambda x: x % 100, "far outside"),
        ("month", lambda x: np.nan, "missing"),
    ],
)
def test_a_fault_is_named_once(doubts, column, change, words):
    table = accounts(300, 1)
    [doubt] = doubts(table.assign(**{column: change(table[column])}))
    assert doubt.startswith(f"Column {column!r}: ") and words in doubt


def test_swapped_columns_are_both_named(doubts):
    swapped = accounts(20, 1).rename(columns={"fee": "used", "used": "fee"})
    assert [doubt.split("'")[1] for doubt in doubts(swapped)] == ["fee", "used"]


def test_one_row_can_be_enough(doubts):
    [doubt] = doubts(accounts(1, 1).assign(fee=4900.0))
    assert "and is 4900" in doubt


@pytest.mark.parametrize("dtype", ["int64", "float64", "object"])
def test_numbers_for_dates_are_refused(doubts, dtype):
    table = accounts(1, 1).assign(billed=1719705600000).astype({"billed": dtype})
    with pytest.raises(ValueError, match=r"'billed' had dates, but holds numbers .* 1719705600000"):
        doubts(table)
