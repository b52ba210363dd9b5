"""Whole runs on databases."""

import json
import os
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

import nbpilot_client
from batch.batching import jobs_file, summary_in
from databases.shop import SHOP
from nbpilot_client.batch import standing
from nbpilot_client.batch.jobs import read_jobs
from support.postgres import PASSWORD
from support.runs import journal_of, result_in, sources
from support.serving import nbpilot


def holders_of_the_password(folder, *commands):
    """The start of the password is the same with and without percent-encoding."""
    texts = {str(path): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    texts |= {done.args[2]: (done.stdout + done.stderr).encode() for done in commands}
    return [name for name, text in texts.items() if PASSWORD[:6].encode() in text]


def answer_in(folder):
    return pd.read_csv(folder / "results" / "answer.csv").to_numpy().tolist()


def test_a_run_stands_without_its_database_and_rerun_fetches_afresh(create, server, tmp_path):
    url, first = create("postgresql", SHOP), tmp_path / "first"
    name = url.rpartition("/")[2]
    ran = nbpilot(
        "run", "total quantity by region", "--data", url, "--out", first, env={"LOG_LEVEL": "DEBUG"}
    )
    assert answer_in(first) == [["North", 28], ["South", 3]], ran.stderr
    assert 'SELECT * FROM "customers"' in "".join(sources(first))

    with server.connect(name) as database:
        database.execute("INSERT INTO items VALUES (1, '007', 100)")
    no_file = {"PGPASSFILE": os.devnull}
    refused = nbpilot("rerun", first, "--out", tmp_path / "again", env=no_file)
    assert refused.returncode == 2 and "PGPASSWORD" in refused.stderr
    assert not (tmp_path / "again").exists()
    again = nbpilot("rerun", first, "--out", tmp_path / "again", env={"PGPASSWORD": PASSWORD})
    assert dict(answer_in(tmp_path / "again")) == {"North": 28, "South": 103}, again.stderr

    with server.connect() as database:
        database.execute(f"DROP DATABASE {name}")
    verified = nbpilot("verify", first)
    assert verified.returncode == 0, verified.stdout
    assert not holders_of_the_password(tmp_path, ran, refused, again, verified)


def test_a_run_asks_which_table_and_goes_on_with_the_answer(create, tmp_path):
    data = create("sqlite", f"{SHOP} CREATE TABLE refunds (sale REFERENCES orders, quantity INT)")
    problem, out = "total quantity by status", tmp_path / "run"
    assert nbpilot_client.plan(problem, data).options == ["items", "refunds"]
    asked = nbpilot_client.run(problem, data, out=out)
    assert (asked.status, asked.clarification.options) == ("needs_input", ["items", "refunds"])
    assert nbpilot("resume", out).returncode == 3
    wrong = nbpilot("resume", out, "--answer", "itms")
    assert wrong.returncode == 2 and "did you mean 'items'" in wrong.stderr
    done = nbpilot("resume", out, "--answer", "items")
    assert result_in(out)["status"] == "completed", done.stderr
    assert dict(answer_in(out)) == {"open": 8, "paid": 23}


def test_rerun_asks_another_database_the_same_query_and_keeps_the_overrides(create, tmp_path):
    query = "SELECT id, salary\nFROM staff -- all of them\rraise SystemExit\nWHERE id > 1"
    first, other = tmp_path / "first", create("sqlite", SHOP)
    given = {"query": query, "column_kind": {"salary": "number", "id": "category"}}
    result = nbpilot_client.run("total salary", create("sqlite", SHOP), out=first, **given)
    assert result.status == "completed" and "60" in result.answer
    assert "#     WHERE id > 1\n" in "".join(sources(first))
    with closing(sqlite3.connect(other)) as database:
        database.executescript("UPDATE staff SET salary = salary + 1")
    done = nbpilot(
        "rerun",
        first,
        "--data",
        other,
        "--out",
        tmp_path / "again",
        "--column-kind",
        "id=identifier",
    )
    assert "62" in result_in(tmp_path / "again")["answer"], done.stderr
    [started] = journal_of(tmp_path / "again", "started")
    assert started["read_as"] == {"kinds": {"salary": "number", "id": "identifier"}}


def test_profile_shows_a_table_or_lists_them(sqlite_shop):
    found = json.loads(nbpilot("profile", sqlite_shop, "--table", "staff", "--json").stdout)
    assert (found["rows"], found["origin"]["query"]) == (3, 'SELECT * FROM "staff"')
    asked = nbpilot("profile", sqlite_shop)
    assert asked.returncode == 2 and "customers, items, orders, products, staff" in asked.stderr


def test_a_batch_fetches_for_its_workers(postgres_shop, tmp_path):
    good = {"name": "good", "problem": "total shipping by region", "data": postgres_shop}
    good["column_kind"] = {"region": "category"}
    bad = good | {"name": "bad", "table": "absent"}
    out = tmp_path / "out"
    done = nbpilot("batch", jobs_file(tmp_path, good, bad), "--out", out, "--workers", "1")
    rows = summary_in(out)
    assert rows["good"]["status"] == "completed", done.stderr
    assert dict(answer_in(out / "good")) == {"North": 9.65, "South": 5.1}
    assert "has no table 'absent'" in rows["bad"]["message"] and not (out / "bad").exists()
    assert not holders_of_the_password(out, done)

    started = standing.ledger_in(out / "good").started
    standing.require_same(*read_jobs(jobs_file(tmp_path, good)), started, out)
    for change in ({"table": "staff"}, {"query": "SELECT 1"}, {"column_kind": {}}):
        with pytest.raises(nbpilot_client.InputError, match="differs in its"):
            standing.require_same(*read_jobs(jobs_file(tmp_path, good | change)), started, out)
