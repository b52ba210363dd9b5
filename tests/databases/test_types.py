"""What each engine's types and names become in the notebook."""

import pandas as pd
import pytest

from databases.shop import loaded, profiles
from nbpilot_client import InputError, service

UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
COUNTED = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 300)"
TYPED = {
    "CAST(12.30 AS NUMERIC(9, 2))": 12.3,
    "CAST(12 AS NUMERIC(9, 0))": 12,
    "CAST('0.1' AS REAL)": 0.1,
    "CAST(9007199254740993 AS BIGINT)": "9007199254740993",
    "true": True,
    "DATE '2024-02-29'": pd.Timestamp("2024-02-29"),
    "DATE '9999-12-31'": pd.Timestamp("9999-12-31"),
    "TIMESTAMP '2024-02-29 23:59:58.5'": pd.Timestamp("2024-02-29 23:59:58.5"),
    "TIMESTAMPTZ '2024-01-01 08:00:00+09'": pd.Timestamp("2023-12-31 23:00Z"),
    "INTERVAL '1 day 2 seconds'": 86_402,
    "TIME '08:30:00'": "08:30:00",
    f"CAST('{UUID}' AS UUID)": UUID,
    """CAST('{"a": [1]}' AS JSON)""": '{"a": [1]}',
    "ARRAY['a', NULL, 'ü']": '["a", null, "ü"]',
    "CAST('ab' AS BYTEA)": r"\x6162",
    "CAST('101' AS VARCHAR) || 'x'": "101x",
}


@pytest.mark.parametrize("engine", ["duckdb", "postgresql"], indirect=True, scope="session")
def test_types_keep_their_meaning(shop, tmp_path):
    values = ", ".join(f"{sql} AS c{at}" for at, sql in enumerate(TYPED))
    query = f"SELECT 1 AS n, {values} UNION ALL SELECT 2{', NULL' * len(TYPED)} ORDER BY n"
    table, _ = loaded(tmp_path, shop, query=query)
    assert dict(zip(TYPED, table.iloc[0, 1:], strict=True)) == TYPED
    assert table.iloc[1, 1:].isna().all()


@pytest.mark.parametrize("engine", ["duckdb", "postgresql"], indirect=True, scope="session")
def test_what_no_type_holds_is_kept_apart_or_told(shop, tmp_path):
    query = """SELECT CAST(day AS DATE) AS day, CAST(day AS TIMESTAMP) AS moment,
      CAST(code AS NUMERIC(22, 0)) AS code, CAST(repeat(code, 9) AS BYTEA) AS photo
    FROM (VALUES ('2024-01-01', '100000000000000000001'), ('infinity', '100000000000000000002'))
      AS given (day, code)"""
    table, file = loaded(tmp_path, shop, query=query)
    assert table["day"].isna().tolist() == table["moment"].isna().tolist() == [False, True]
    assert table["code"].nunique() == table["photo"].nunique() == 2
    said = " ".join(file.warnings)
    assert "'day': 1 of its values are no day" in said and "'photo' is binary" in said


def test_days_are_those_of_the_sessions_zone(postgres_shop, tmp_path):
    url = f"{postgres_shop}?options=-c%20TimeZone%3DAsia/Tokyo%20-c%20DateStyle%3DGerman"
    table, file = loaded(tmp_path, url, query="SELECT TIMESTAMPTZ '2024-01-01 08:00:00+09' AS sold")
    assert table["sold"].dt.strftime("%F %H").tolist() == ["2024-01-01 08"]
    assert "those of Asia/Tokyo" in " ".join(file.warnings)


def test_a_type_is_settled_by_all_the_rows(shop, tmp_path):
    query = f"""{COUNTED} SELECT CASE WHEN i = 300 THEN 'late' END AS word,
      CASE WHEN i = 300 THEN 0.5 ELSE i END AS amount, NULL AS void FROM n"""
    table, _ = loaded(tmp_path, shop, query=query)
    assert (table["word"].dropna().tolist(), table["amount"].sum()) == (["late"], 44_850.5)
    assert table["void"].isna().all()


def test_sqlites_loose_columns_are_read_as_a_csvs_would_be(sqlite_shop, tmp_path):
    query = f"""{COUNTED} SELECT date('2024-01-01', i || ' days') AS day, printf('%05d', i) AS zip,
      CASE i WHEN 200 THEN '' WHEN 300 THEN '2.5' ELSE 1 END AS amount,
      CASE i WHEN 300 THEN 'B7' ELSE i END AS seat FROM n"""
    table, file = loaded(tmp_path, sqlite_shop, query=query)
    assert (table["day"][0], table["zip"][0]) == (pd.Timestamp("2024-01-02"), "00001")
    assert (table["amount"].sum(), table["amount"].count()) == (300.5, 299)
    assert "B7" in " ".join([*file.warnings, str(table.iloc[-1].tolist())])


def test_columns_of_one_name_are_all_kept(shop, tmp_path):
    query = "SELECT c.id, o.id FROM customers c JOIN orders o ON buyer = c.id ORDER BY o.id"
    table, file = loaded(tmp_path, shop, query=query)
    assert table.to_dict("list") == {"id": [3, 1, 1, 2], "id.1": [1, 2, 3, 4]}
    assert "Several columns are called 'id'" in file.warnings[-1]


def test_awkward_names_stay_names(engine, create, tmp_path):
    name, quoted = '../Or"der.s %s\nraise 1', '"../Or""der.s %s\nraise 1"'
    script = f"""CREATE TABLE {quoted} ("select" INTEGER, "größe %" TEXT);
    INSERT INTO {quoted} VALUES (1, 'a'); CREATE VIEW "Group" AS SELECT * FROM {quoted}"""
    data = create(engine, script)
    for table in (name, "group"):
        frame, file = loaded(tmp_path, data, table=table)
        assert frame.to_dict("list") == {"select": [1], "größe %": ["a"]}
        assert (tmp_path / file.path).resolve().parent == tmp_path / "data"


@pytest.mark.parametrize("engine", ["duckdb", "postgresql"], indirect=True, scope="session")
def test_tables_of_other_schemas(engine, create):
    script = """CREATE SCHEMA eu; CREATE SCHEMA us; CREATE TABLE eu.sales AS SELECT 1 AS n;
    CREATE TABLE us.sales AS SELECT 2 AS n; CREATE VIEW us.stock AS SELECT 3 AS n"""
    data = create(engine, script)
    assert service.tables(data) == ["eu.sales", "us.sales", "us.stock"]
    assert [profiles(data, table=name)[0].columns[0].max for name in ("US.sales", "stock")] == [
        2,
        3,
    ]
    with pytest.raises(InputError, match=r"any of eu\.sales, us\.sales"):
        profiles(data, table="sales")
