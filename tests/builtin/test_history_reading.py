"""A history's question: how it is read, what is asked back, and what is refused."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from threading import Event

import pandas as pd
import pytest

from builtin.histories import Firm
from corpus.firms import FIRMS, gym, software
from nbpilot_client.databases.fetching import fetch
from nbpilot_client.databases.profiling import profile_tables
from nbpilot_client.databases.snapshot import origin_of
from nbpilot_client.given import item_of
from nbpilot_client.intake import profile_files
from nbpilot_server.analyses import registry
from nbpilot_server.engines.builtin.reading import read_message
from nbpilot_server.errors import Unanswerable
from support.business import saved, shop

WORDINGS = (Path(__file__).parents[1] / "corpus/histories/wordings.jsonl").read_text().splitlines()
CHURN = "Who will churn in the 60 days after 2024-06-30?"


@pytest.fixture(scope="module")
def firms(tmp_path_factory):
    return {name: Firm(tmp_path_factory.mktemp(name), make(100)) for name, make in FIRMS.items()}


@pytest.mark.parametrize("name", FIRMS)
def test_wordings_are_read_and_near_misses_are_not(firms, name):
    cases = [case for line in WORDINGS if (case := json.loads(line))["firm"] == name]
    found = {}
    for case in cases:
        reading = firms[name].read(case["problem"])
        histories = [s for s in reading.specs if s.kind == "predict" and not reading.question]
        fields = [json.loads(json.dumps(dict(s), default=lambda c: c.wire())) for s in histories]
        found[case["problem"]] = [{n: each[n] for n in case["history"] or each} for each in fields]
        assert [registry.resolve(spec, firms[name].table) for spec in histories] == histories
    assert found == {case["problem"]: [*filter(None, [case["history"]])] for case in cases}


@pytest.mark.parametrize(
    ("name", "problem", "answers", "wanted"),
    [
        ("software", "Who will churn?", ["two months"], {"within_days": 60}),
        ("gym", "Who will come back in the next 30 days?", ["visits"], {"target": "visits.date"}),
        ("retail", "Who will churn next month?", ["No more orders"], {"outcome": "none"}),
        ("flagged", "Predict churned", ["30 June 2024"], {"as_of": "2024-06-30"}),
        ("flagged", "Predict churned", ["All of it was known before"], {"all_history": True}),
        ("flagged", CHURN, ["churned, as it stands"], {"target": "churned", "within_days": None}),
    ],
)
def test_what_is_open_is_asked_and_an_answer_settles_it(firms, name, problem, answers, wanted):
    assert firms[name].read(problem).question
    reading = firms[name].read(problem, answers)
    assert not reading.question
    assert {field: getattr(reading.specs[0], field) for field in wanted} == wanted


def test_the_reading_says_what_it_chose(firms):
    reading = firms["orders_alone"].read("Who will churn in the next 3 months?")
    assert reading.notes == [
        '"3 months" was read as 90 days.',
        'No column says who left, so "churn" was read as no more orders.',
    ]
    assert "after the last day of the data" in reading.descriptions[0]
    assert "with one in the 90 days up to then" in reading.descriptions[0]


@pytest.mark.parametrize(
    ("message", "wanted"),
    [
        ("Use 90 days instead", {"within_days": 90}),
        ("What about as of 2024-03-31?", {"as_of": "2024-03-31"}),
        ("Leave out priority", {"exclude": ["priority"]}),
    ],
)
def test_a_later_message_changes_it(firms, message, wanted):
    [spec] = firms["software"].read(CHURN).specs
    changed = read_message(message, [spec], firms["software"].table)
    assert (changed.changes, changed.reading.specs) == (0, [spec.replace(**wanted)])


def without(column):
    return lambda table: table.drop(columns=column)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (without(["opened_date", "closed_date"]), "tickets has no date"),
        (without("customer_id"), "tickets has no key"),
    ],
)
def test_a_table_that_cannot_be_used_is_left_out_only_on_request(tmp_path, spoil, reason):
    tables = software(100)
    firm = Firm(tmp_path, tables | {"tickets": spoil(tables["tickets"])})
    assert reason in firm.read(CHURN).question
    assert firm.read(CHURN, ["Leave out tickets"]).specs[0].exclude == ["tickets"]


def test_silence_cannot_be_seen_in_rows_without_a_date(tmp_path):
    firm = Firm(tmp_path, {"orders": shop(40)["orders"].drop(columns="ordered_at")})
    with pytest.raises(Unanswerable, match="orders has no date"):
        firm.read("Who will stop ordering in the next 90 days?")


@pytest.mark.parametrize("prefix", ["X", "9"])
def test_keys_that_do_not_match_are_refused_with_examples(tmp_path, prefix):
    tables = software(100)
    tables["tickets"]["customer_id"] = prefix + tables["tickets"]["customer_id"].str[1:]
    with pytest.raises(Unanswerable, match=f"keys do not match: none .* tickets .*{prefix}0.*'C0"):
        Firm(tmp_path, tables).read(CHURN)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"as_of": "2019-01-01"}, "before all the data, which runs from 2022-10"),
        ({"as_of": "2025-06-30"}, "data ends on 2024-08"),
        ({"as_of": "June"}, "a day such as 2024-06-30"),
        ({"entity": "custmer_id"}, "Did you mean 'customer_id'"),
        ({"target": "amount"}, "ask for a forecast"),
        ({"split": "random"}, "no other split"),
        ({"dated_by": ["plan"]}, "no column of dates"),
        ({"where": [{"column": "paid_date", "op": "missing"}]}, "may lie after the day"),
    ],
)
def test_a_spec_that_does_not_fit_is_refused_with_its_cause(firms, fields, reason):
    with pytest.raises(Unanswerable, match=reason):
        firms["software"].read(**{"target": "churn_date", "within_days": 60} | fields)


def test_two_dates_that_could_each_be_a_rows_own_are_asked_about(tmp_path):
    tables = software(100)
    bills = tables["invoices"].rename(columns={"invoice_date": "posted"})
    firm = Firm(tmp_path, tables | {"invoices": bills.assign(valued=bills["posted"])})
    assert firm.read(CHURN).options == ["posted", "valued"]
    assert "valued" in firm.read(CHURN, ["valued"]).specs[0].dated_by


def test_a_table_of_labelled_snapshots_is_cut_at_the_day_and_split_by_time(tmp_path):
    days = pd.date_range("2024-01-31", periods=6, freq="ME")
    rows = pd.MultiIndex.from_product([range(40), days], names=["user_id", "month"]).to_frame()
    firm = Firm(tmp_path, {"panel": rows.assign(usage=range(240), lost=[0, 1, 0, 0] * 60)})
    [spec] = firm.read(target="lost", entity="user_id", as_of="2024-04-30").specs
    assert (spec.entity, spec.split) == (None, "temporal:month")
    assert [(each.column, each.op, each.value) for each in spec.where] == [
        ("month", "<=", "2024-04-30")
    ]


def as_sheets(tables, folder):
    with pd.ExcelWriter(path := folder / "export.xlsx") as book:
        for name, table in tables.items():
            table.to_excel(book, sheet_name=name.title(), index=False)
    return profile_files(folder, [str(path)], wanted=CHURN)


def as_a_database(tables, folder):
    with closing(sqlite3.connect(path := folder / "firm.db")) as database:
        for name, table in (tables | {"holidays": pd.DataFrame({"day": ["2024-01-01"]})}).items():
            table.to_sql(name, database, index=False)
    origins = {str(f): origin_of(f) for f in fetch(item_of(path), folder, CHURN, Event(), str)}
    return profile_tables(folder, [*origins], origins, wanted=CHURN)


def as_yearly_files(tables, folder):
    bills = tables["invoices"]
    years = {f"invoices_{y}": rows for y, rows in bills.groupby(bills["invoice_date"].dt.year)}
    others = {name: table for name, table in tables.items() if name != "invoices"}
    return profile_files(folder, [str(path) for path in saved(others | years, folder)])


@pytest.mark.parametrize("keep", [as_sheets, as_a_database, as_yearly_files])
def test_it_makes_no_difference_how_the_tables_are_kept(firms, tmp_path, keep):
    files = keep(software(100), tmp_path)
    found, wanted = Firm(tmp_path, files=files).build(CHURN), firms["software"].build(CHURN)
    pd.testing.assert_frame_equal(found.rows, wanted.rows, check_like=True)
    assert not any(word in " ".join(found.prose) for word in ("left out", "not combined", "joined"))


def test_a_rerun_finds_a_shared_column_under_next_months_file_names(firms, tmp_path):
    [spec] = firms["gym"].read("Who will stop visiting in the next 90 days?").specs
    later = Firm(tmp_path, {f"{name}_July_2024": table for name, table in gym(100).items()})
    assert registry.resolve(spec, later.table) == spec
