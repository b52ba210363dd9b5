"""Real models, of a table with look-ups and of histories, applied from each side."""

import io
import json
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from builtin.pickled import assert_holds_no_rows
from builtin.synthetic import classes, completed, saved
from nbpilot_client import InputError
from nbpilot_client.arguments import given_data
from nbpilot_client.scoring import rows, scored
from support.business import business, by_hand
from support.serving import nbpilot

REGIONS = pd.DataFrame({"c": ["north", "south", "east", "west"], "shops": [40, 30, 20, 10]})
_rng = np.random.default_rng(0)
CUSTOMERS = pd.DataFrame(
    {
        "customer_id": [f"CUST-{n:05}" for n in range(150)],
        "email": [f"person{n}@example.org" for n in range(150)],
        "income": _rng.lognormal(10, 0.4, 150).round(3),
        "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(_rng.integers(0, 900, 150), "D"),
    }
)


def invoices(count, seed):
    rng = np.random.default_rng(seed)
    return classes(count, seed).assign(
        invoice_id=[f"INV-{seed}-{n:05}" for n in range(count)],
        customer_id=rng.choice(CUSTOMERS["customer_id"], count),
        amount=rng.lognormal(4, 0.5, count).round(7),
    )


NEW = invoices(120, 1).drop(columns="y")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lookups")
    files = saved(folder, invoices=invoices(600, 0), customers=CUSTOMERS, regions=REGIONS)
    assert completed(folder, files).task.validation == "grouped"
    return folder / "run"


@pytest.fixture(scope="module")
def model(run):
    return pd.read_pickle(run / "model.pkl")


def score(run, *data, as_of=None, **arguments):
    return scored(run, given_data(list(data), arguments), as_of)


def test_the_model_holds_nobody(run):
    old = invoices(600, 0)
    texts = [*CUSTOMERS["customer_id"], *CUSTOMERS["email"], *old["invoice_id"]]
    assert_holds_no_rows(run / "model.pkl", texts, CUSTOMERS["income"], old["amount"])


def test_the_model_alone_takes_the_people_and_keeps_the_regions(run, model):
    expected = score(run, NEW)[0]["proba_yes"]
    as_text = CUSTOMERS.astype({"joined": str})
    assert np.allclose(model.predict_proba(NEW, customers=as_text)[:, 1], expected)
    joined = NEW.merge(CUSTOMERS, how="left").merge(REGIONS, how="left")
    assert np.allclose(model.predict_table(joined)["proba_yes"], expected)
    assert model.doubts == []
    for given, cause in [
        ([NEW], "'customers' is missing"),
        ([CUSTOMERS, NEW], "given as 'invoices' lacks"),
        ([NEW, pd.concat([CUSTOMERS] * 2)], r"\['customer_id'\] repeats"),
        ([NEW, CUSTOMERS.assign(joined=1719705600000)], "'joined' had dates"),
    ]:
        with pytest.raises(ValueError, match=cause):
            model.predict(*given)
    with pytest.warns(UserWarning, match="Column 'amount': .* outside"):
        model.predict(NEW.assign(amount=NEW["amount"] * 100), CUSTOMERS)


def test_the_command_matches_files_by_their_columns(run, tmp_path):
    strangers = NEW.assign(customer_id="NEW" + NEW["customer_id"])
    people = CUSTOMERS.assign(customer_id="NEW" + CUSTOMERS["customer_id"])
    files = saved(tmp_path, x=people, y=strangers[:50], z=strangers[50:])
    done = nbpilot("predict", run, *files, "--output", tmp_path / "out.csv")
    assert (done.returncode, done.stderr) == (0, "")
    found, (expected, warnings) = pd.read_csv(tmp_path / "out.csv"), score(run, NEW)
    assert found.columns[0] == "prediction" and not warnings
    assert list(found)[-2:] == ["invoice_id", "customer_id"]
    assert found["invoice_id"].tolist() == NEW["invoice_id"].tolist()
    assert np.allclose(found["proba_yes"], expected["proba_yes"])
    assert found.sort_values("rank")["proba_yes"].is_monotonic_decreasing

    [doubt] = score(run, strangers)[1]
    assert "'customer_id': 100.0% (0.0% in training) have no match in 'customers'" in doubt


def test_sheets_and_a_database_are_tables_too(run, tmp_path):
    expected = score(run, NEW, CUSTOMERS[::-1].assign(income=CUSTOMERS["income"].to_numpy()))[0]
    assert not np.allclose(expected["proba_yes"], score(run, NEW)[0]["proba_yes"])
    tables = {"who": CUSTOMERS[::-1].assign(income=CUSTOMERS["income"].to_numpy()), "what": NEW}
    with (
        pd.ExcelWriter(tmp_path / "book.xlsx") as book,
        closing(sqlite3.connect(tmp_path / "shop.db")) as database,
    ):
        pd.DataFrame({"note": ["draft"], "by": ["accounts"]}).to_excel(book, index=False)
        for name, table in tables.items():
            table.to_excel(book, sheet_name=name, index=False)
            table.to_sql(name, database, index=False)
    for found, _ in (
        score(run, tmp_path / "book.xlsx"),
        score(run, tmp_path / "shop.db", table=[*tables]),
    ):
        assert np.allclose(found["proba_yes"], expected["proba_yes"])


def test_blocks_are_judged_and_ranked_as_one_file(run, monkeypatch):
    in_order = NEW.sort_values("c").set_axis(NEW.index * 2)  # each block has one region
    faulty = in_order.assign(a=in_order["a"] + 9)
    whole, doubts = score(run, faulty)
    assert ["'a'" in doubts[0], "mean prediction for 'yes' is 9" in doubts[1]] == [True] * len(
        doubts
    )

    monkeypatch.setattr(rows, "BLOCK_ROWS", 45)
    streamed, again = score(run, faulty)
    pd.testing.assert_frame_equal(streamed, whole)
    assert [doubt[:20] for doubt in again] == [doubt[:20] for doubt in doubts]
    assert whole.index.equals(faulty.index) and score(run, in_order)[1] == []


def test_a_model_in_another_python_says_the_same(run, tmp_path):
    copy = shutil.copytree(run, tmp_path / "run")
    first, *others = (copy / "journal.jsonl").read_text().splitlines(keepends=True)
    started = json.loads(first)
    started.setdefault("setup", {})["kernel"] = sys.executable
    (copy / "journal.jsonl").write_text("".join([json.dumps(started) + "\n", *others]))
    faulty = NEW.assign(b=None)
    (here, said), (there, also) = score(run, faulty), score(copy, faulty)
    assert there.to_csv() == here.to_csv()
    assert also == said == ["Column 'b': 100% (0% in training) are missing or unreadable."]


def test_what_cannot_be_scored_is_refused(run):
    for data, as_of, cause in [
        ([], None, "give new rows like those of invoices.csv"),
        ([CUSTOMERS], None, r"also needs a table like invoices\.csv.*taken as customers\.csv"),
        ([NEW, NEW], None, "DataFrame 2 repeats DataFrame 1"),
        ([NEW, pd.DataFrame({"p": [1], "q": [2]})], None, "DataFrame 2: it lacks the columns"),
        ([NEW.drop(columns="a")], None, "DataFrame 1: it lacks 1 column .* 'a'"),
        ([NEW], "2024-09-30", "--as-of: this model takes each row as it stands"),
    ]:
        with pytest.raises(InputError, match=cause):
            score(run, *data, as_of=as_of)


def test_histories_are_scored_from_next_months_export(tmp_path):
    old, day = business(400), "2024-09-30"
    problem = "Who will churn in the 120 days after 2024-04-30? We can call 20."
    run = Path(completed(tmp_path, saved(tmp_path, **old), problem).folder)
    amounts = old["invoices"]["amount"].drop_duplicates()
    assert_holds_no_rows(run / "model.pkl", old["customers"]["customer_id"], amounts)

    new = business(400, until=day)
    files = saved(tmp_path, a=new["tickets"], b=new["customers"], c=new["invoices"])
    done = nbpilot("predict", run, *files, "--as-of", day)
    assert (done.returncode, done.stderr) == (0, "")
    found = pd.read_csv(io.StringIO(done.stdout))
    assert sorted(found["customer_id"]) == by_hand(new, day, 120).index.tolist()
    assert found["act"].tolist() == [place < 20 for place in range(len(found))]
    assert found["proba_1"].is_monotonic_decreasing and found["reason 1"][:5].notna().all()
    alone = pd.read_pickle(run / "model.pkl").predict_proba(**new, as_of=day)[1]
    assert np.allclose(alone[found["customer_id"]], found["proba_1"])

    for tables, as_of, cause in [
        (files[1:], day, r"also needs a table like tickets\.csv"),
        (files, None, "give --as-of"),
        (files, "30/09/2024", "expected a date such as"),
    ]:
        with pytest.raises(InputError, match=cause):
            score(run, *tables, as_of=as_of)
