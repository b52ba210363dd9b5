"""A saved model of histories, given a later export."""

import io

import pandas as pd
import pytest

from builtin.gathering import FAULTS, gathering
from builtin.pickled import assert_holds_no_rows
from corpus import firms
from support.business import business, by_hand

DAY = "2024-09-30"
LATER = business(300, until=DAY)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("gathering")


@pytest.fixture(scope="module")
def gathered(folder):
    return gathering(folder, business(300), "Who will churn in the 60 days after 2024-06-30?")


def as_read(tables):
    return {name: pd.read_csv(io.StringIO(t.to_csv(index=False))) for name, t in tables.items()}


def test_tables_from_a_plain_read_csv_give_those_at_risk(gathered):
    rows, doubts = gathered(*as_read(LATER).values(), as_of=DAY)
    assert rows["customer_id"].tolist() == by_hand(LATER, DAY, 60).index.tolist()
    pd.testing.assert_frame_equal(rows, gathered(**LATER, as_of=DAY)[0], check_dtype=False)
    assert doubts == []


def test_some_customers_may_come_with_everyones_history(gathered):
    some = LATER["customers"].query("churn_date.isna()")[:20]
    assert gathered(**LATER | {"customers": some}, as_of=DAY)[1] == []
    rows, [doubt] = gathered(**LATER | {"customers": some.drop(columns="churn_date")}, as_of=DAY)
    assert len(rows) == 20 and "'churn_date' is absent" in doubt


@pytest.mark.parametrize(("change", "words"), FAULTS.values(), ids=list(FAULTS))
def test_a_fault_is_named_once(gathered, change, words):
    try:
        [said] = gathered(**LATER | {"invoices": change(LATER["invoices"])}, as_of=DAY)[1]
    except ValueError as refusal:
        said = str(refusal)
        assert "had dates" in said or "keys do not match: in 'invoices'" in said
    assert words in said


@pytest.mark.parametrize(
    ("change", "as_of", "cause"),
    [
        ({}, None, "Give the day"),
        ({}, "2020-01-01", "2020-01-01 is before all the data, which runs from 2022-10"),
        ({"invoice_date": "30/09/2024"}, DAY, "'invoice_date' of 'invoices' has '30/09/2024'"),
        ({"amount": "$12"}, DAY, r"'amount' of 'invoices' has '\$12'"),
    ],
)
def test_what_is_meaningless_is_refused(gathered, change, as_of, cause):
    with pytest.raises(ValueError, match=cause):
        gathered(**LATER | {"invoices": LATER["invoices"].assign(**change)}, as_of=as_of)


@pytest.mark.parametrize(
    ("firm", "spec"),
    [
        (firms.orders_alone, {"problem": "Who will not order in the 60 days after 2024-06-30?"}),
        (firms.gym, {"problem": "Who will cancel in the 60 days after 2024-06-30?"}),
        (firms.log, {"problem": "Who will cancel in the 60 days after 2024-06-30?"}),
        (firms.retail, {"problem": "Who will order in the 60 days after 2024-06-30?"}),
        (firms.flagged, {"target": "churned", "entity": "customer_id", "as_of": "2024-06-30"}),
    ],
)
def test_other_firms_next_month_raises_no_doubt(tmp_path, firm, spec):
    gathered = gathering(tmp_path, firm(), **spec)
    rows, doubts = gathered(**as_read(firm(seed=1, until=DAY)), as_of=DAY)
    assert len(rows) > 50 and doubts == []


def test_a_customer_who_is_listed_twice_counts_once_or_is_refused(gathered):
    people = LATER["customers"]
    rows, _ = gathered(**LATER | {"customers": pd.concat([people, people[:9]])}, as_of=DAY)
    assert rows.equals(gathered(**LATER, as_of=DAY)[0])
    torn = pd.concat([people, people[:1].assign(plan="other")])
    with pytest.raises(ValueError, match="'customer_id' repeats, as C000001 does"):
        gathered(**LATER | {"customers": torn}, as_of=DAY)


def test_nobody_is_held(folder, gathered):
    tables = business(300)
    amounts = tables["invoices"]["amount"].drop_duplicates()
    assert_holds_no_rows(folder / "gathered.pkl", tables["customers"]["customer_id"], amounts)
