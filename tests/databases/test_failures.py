"""Nothing is written to a database, and whatever goes wrong leaves no snapshot."""

import asyncio
import socket
import sqlite3
from contextlib import closing
from threading import Event

import pytest

from databases.shop import SHOP, duckdb_file, profiles, sqlite_file, taken_in
from nbpilot_client import InputError
from nbpilot_client.arguments import given_data
from nbpilot_client.databases import fetching
from nbpilot_client.databases.engines import connection, postgresql
from nbpilot_client.runner import inputs
from nbpilot_protocols.request import Run
from support.postgres import PASSWORD, free_port

WRITES = [
    "DELETE FROM staff",
    "DROP TABLE staff",
    "UPDATE staff SET salary = 0 RETURNING *",
    "CREATE TEMPORARY TABLE copy AS SELECT * FROM staff",
    "SELECT 1; DELETE FROM staff",
    "SELECT 1; COMMIT; BEGIN; DELETE FROM staff; COMMIT",
    "/* SELECT */ WITH one AS (SELECT 1) INSERT INTO staff VALUES (9, 'x', 1) RETURNING id",
]
OWN_WRITES = {
    "sqlite": ["VACUUM INTO '{file}'", "ATTACH '{file}' AS other", "PRAGMA user_version = 5"],
    "duckdb": ["COPY staff TO '{file}'", "ATTACH '{file}' AS other", "EXPORT DATABASE '{file}'"],
    "postgresql": [
        "WITH gone AS (DELETE FROM staff RETURNING *) SELECT * FROM gone",
        "SELECT * INTO copy FROM staff",
        "SELECT * FROM staff FOR UPDATE",
        "COPY staff TO '{file}'",
    ],
}
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n"


def refusal(folder, data, **arguments):
    with pytest.raises(InputError) as raised:
        taken_in(folder, data, **arguments)
    assert not list(folder.glob("data/*"))
    assert PASSWORD[-3:] not in str(raised.value)
    return str(raised.value)


def test_a_query_that_writes_is_refused(engine, shop, tmp_path):
    before = engine != "postgresql" and shop.read_bytes()
    for query in WRITES + OWN_WRITES[engine]:
        said = refusal(tmp_path, shop, query=query.format(file=tmp_path / "data" / "made"))
        assert "Access is read-only" in said, query
    assert profiles(shop, table="staff")[0].column("salary").sum == 70
    if before:
        assert (shop.read_bytes(), list(shop.parent.iterdir())) == (before, [shop])


def test_a_function_that_writes_is_stopped_by_the_server(create, tmp_path):
    function = "CREATE FUNCTION purge() RETURNS int AS 'DELETE FROM staff RETURNING 1' LANGUAGE sql"
    url = create("postgresql", f"{SHOP} {function}; CREATE SEQUENCE tickets")
    for query in ("SELECT purge()", "SELECT nextval('tickets')"):
        assert "read-only transaction" in refusal(tmp_path, url, query=query)


def test_words_that_look_like_writing_are_only_words(shop):
    query = """-- delete; drop\nSELECT 'x; DELETE 100%s :a ?' AS "update" FROM staff;\n"""
    assert profiles(shop, query=query)[0].column("update").examples == ["x; DELETE 100%s :a ?"]


def test_duckdb_reads_no_other_file(tmp_path):
    (other := tmp_path / "other.csv").write_text("a\n1\n")
    file = duckdb_file(tmp_path / "a.db", f"CREATE VIEW seen AS SELECT * FROM '{other}'")
    assert "no other file" in refusal(tmp_path, file, table="seen")
    assert "no other file" in refusal(tmp_path, file, query=f"FROM read_csv('{other}')")


def test_a_sqlite_file_with_a_log_is_read_as_it_stands_and_left_alone(tmp_path):
    file = sqlite_file(tmp_path / "shop.db", f"PRAGMA journal_mode = WAL; {SHOP}")
    before = file.read_bytes()
    assert profiles(file, table="staff")[0].rows == 3
    assert list(tmp_path.iterdir()) == [file]
    with closing(sqlite3.connect(file)) as writer:
        writer.executescript("INSERT INTO staff VALUES (4, 'red', 1)")
        assert profiles(file, table="staff")[0].rows == 4
        assert file.read_bytes() == before


def test_a_missing_table_or_column_is_named(shop, tmp_path):
    assert "did you mean 'orders'" in refusal(tmp_path, shop, table=["staff", "ordrs"])
    assert "it has customers, items" in refusal(tmp_path, shop, table="x; DROP TABLE staff")
    assert "wages" in refusal(tmp_path, shop, query="SELECT wages FROM staff")


def test_an_empty_result_takes_the_other_snapshots_with_it(engine, create, tmp_path):
    data = create(engine, f"{SHOP} DELETE FROM staff")
    assert "staff is empty" in refusal(tmp_path, data, table=["orders", "staff"])
    assert "query is empty" in refusal(tmp_path, data, query="SELECT * FROM orders WHERE id < 0")


@pytest.mark.parametrize("make", [sqlite_file, duckdb_file])
def test_a_damaged_file_and_one_with_no_table(make, tmp_path):
    file = make(tmp_path / "a.db", "CREATE TABLE a (b INTEGER); DROP TABLE a")
    assert "has no table" in refusal(tmp_path, file)
    file.write_bytes(make(tmp_path / "b.db", SHOP).read_bytes()[:600])
    assert "Cannot read a.db" in refusal(tmp_path, file)


def test_a_wrong_password_or_database(server, tmp_path, monkeypatch):
    said = refusal(tmp_path, server.url("postgres", password=f"not {PASSWORD}"))
    assert "password authentication failed" in said
    assert '"absent" does not exist' in refusal(tmp_path, server.url("absent"))
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "none"))
    assert "PGPASSWORD" in refusal(tmp_path, server.url("postgres", password=None))


@pytest.mark.parametrize("scheme", ["postgresql", "mysql"])
def test_a_host_that_refuses_or_never_answers(scheme, tmp_path, monkeypatch):
    url = f"{scheme}://ann:x{PASSWORD[-3:]}@127.0.0.1:{{}}/shop"
    assert "Connection refused" in refusal(tmp_path, url.format(free_port()))
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 1)
    monkeypatch.setitem(postgresql._DEFAULTS, "connect_timeout", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        said = refusal(tmp_path, url.format(silent.getsockname()[1]))
    assert "timeout expired" in said or "does not answer" in said


def test_a_connection_that_is_lost_half_way(postgres_shop, tmp_path):
    query = """SELECT n, CASE WHEN n = 20000 THEN pg_terminate_backend(pg_backend_pid()) END
    FROM generate_series(1, 40000) AS n"""
    assert "was lost, so nothing was kept" in refusal(tmp_path, postgres_shop, query=query)


def test_an_error_in_a_late_row(engine, shop, tmp_path):
    bad = "abs(-9223372036854775807 - 1)" if engine == "sqlite" else "CAST('x' || i AS INTEGER)"
    query = f"""WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)
    SELECT CASE WHEN i < 300 THEN i ELSE {bad} END FROM n"""
    assert "Cannot read" in refusal(tmp_path, shop, query=query)


def test_cancelling_stops_a_query_that_would_never_end(shop, tmp_path):
    async def cancelled():
        begun, given = asyncio.Event(), given_data(shop, {"query": ENDLESS})
        work = inputs.take_in(given, tmp_path, Run(problem=""), lambda _: begun.set())
        task = asyncio.create_task(work)
        await begun.wait()
        task.cancel()
        await asyncio.wait([task])
        return task.cancelled()

    assert asyncio.run(cancelled())
    assert not list(tmp_path.glob("data/*"))


def test_all_tables_are_of_one_moment(create, server, tmp_path):
    url = create("postgresql", SHOP)
    [selection] = given_data(url, {"table": ["orders", "staff"]}).selections

    def meanwhile(_):
        with server.connect(selection.address.name) as other:
            other.execute("DELETE FROM staff")

    assert len(fetching.fetch(selection, tmp_path, "", Event(), meanwhile)) == 2
