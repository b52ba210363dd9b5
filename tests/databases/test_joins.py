"""Which tables a problem picks, how their keys join them, and what a join may not do to a total."""

import pytest

from databases.shop import SHOP, Joined, profiles
from nbpilot_client import InputError
from nbpilot_client.errors import Unchosen
from nbpilot_protocols.request import Answer

ALL = ["customers", "products", "items", "orders"]
FLIGHTS = """
CREATE TABLE airports (code TEXT PRIMARY KEY, city TEXT);
CREATE TABLE flights (origin TEXT REFERENCES AIRPORTS, dest TEXT REFERENCES airports, delay INT);
INSERT INTO airports VALUES ('OSL', 'Oslo'), ('FCO', 'Rome');
INSERT INTO flights VALUES ('OSL', 'FCO', 1), ('OSL', 'FCO', 2), ('FCO', 'OSL', 4);
"""


def roles(files):
    return {file.origin.table: file.role for file in files}


def test_declared_keys_lead_through_a_chain_of_unlike_names(shop, tmp_path):
    bench = Joined(tmp_path, shop, "total quantity by region")
    assert roles(bench.run.files) == {"items": "main", "orders": "lookup", "customers": "lookup"}
    assert bench.figures() == {"North": 28, "South": 3}


@pytest.mark.parametrize(
    ("problem", "tables"),
    [
        ("average salary by team", ["staff"]),
        ("How many customers are there in each region?", ["customers"]),
        ("how many orders by region", ["orders", "customers"]),
        ("total credit limit by region", ["customers"]),
        ("total quantity by month", ["items", "orders"]),
        ("total quantity by product name", ["items", "products"]),
        ("predict status", ["orders"]),
        ("explore the products", ["products"]),
    ],
)
def test_the_problem_picks_the_tables(sqlite_shop, problem, tables):
    assert list(roles(profiles(sqlite_shop, problem))) == tables


@pytest.mark.parametrize(
    ("problem", "options"),
    [
        ("explore this", ["customers", "items", "orders", "products", "refunds", "staff"]),
        ("total quantity by region", ["items", "refunds"]),
        ("how many purchases by region", ["customers", "items", "orders", "refunds"]),
    ],
)
def test_a_problem_that_fits_several_tables_is_asked_about(create, problem, options):
    data = create("sqlite", f"{SHOP} CREATE TABLE refunds (sale REFERENCES orders, quantity INT)")
    with pytest.raises(Unchosen) as asked:
        profiles(data, problem)
    assert asked.value.options == options


@pytest.mark.parametrize(
    ("problem", "figures"),
    [
        (
            "total quantity by category",
            {"kitchen": 10, "office": 21},
        ),  # '12' is a code, as '007' is
        ("total quantity by product name", {"Ink": 21, "Mug": 10}),
        ("total quantity by customer name", {"Ada": 12, "Bo": 16, "Cy": 3}),
        ("total quantity by customer region", {"North": 28, "South": 3}),
        ("total quantity times price by region", {"North": 144, "South": 20}),
        ("total credit_limit by region", {"North": 300.5, "South": 1200}),
        ("total shipping by region", {"North": 9.65, "South": 5.1}),
        ("how many orders by region", {"North": 3, "South": 1}),
        ("how many customers by status", {"open": 1, "paid": 3}),
        ("how many customers by region", {"North": 2, "South": 2}),
    ],
)
def test_of_given_tables_the_main_one_is_that_which_is_counted(
    sqlite_shop, tmp_path, problem, figures
):
    assert Joined(tmp_path, sqlite_shop, problem, table=ALL).figures() == pytest.approx(figures)


def test_rows_of_a_look_up_are_counted_once_whatever_its_key_is_called(create, tmp_path):
    data = create("sqlite", f"{SHOP} INSERT INTO items VALUES (1, '007', 1)")
    bench = Joined(tmp_path, data, "how many orders by category")
    assert bench.figures() == {"kitchen": 2, "office": 3}


def test_a_table_with_several_rows_for_each_is_not_joined(sqlite_shop):
    customers, orders = profiles(sqlite_shop, "predict region", table=["customers", "orders"])
    assert (customers.role, orders.role) == ("main", "other")
    assert "Sum it up first, with --query" in orders.warnings[-1]


def test_a_table_with_one_row_for_each_is(create, tmp_path):
    script = """CREATE TABLE cards (holder INT REFERENCES customers, tier TEXT);
    INSERT INTO cards VALUES (1, 'gold'), (4, 'gold'), (NULL, 'tin'), (NULL, 'tin')"""
    bench = Joined(
        tmp_path, create("sqlite", SHOP + script), "predict region", table=["customers", "cards"]
    )
    assert bench.loaded["df"]["tier"].fillna("").tolist() == ["gold", "", "", "gold"]


def test_a_total_that_the_join_would_multiply_is_asked_about(sqlite_shop, tmp_path):
    bench = Joined(tmp_path, sqlite_shop, "total credit_limit by status")
    reading = bench.reading()
    assert "would multiply its total" in reading.question
    answer = Answer(question=reading.question, answer=reading.options[0])
    assert bench.figures(answer) == {"open": 100.5, "paid": 700.5}
    assert bench.outcome.warned("counts once for every row of orders.parquet")


def test_so_is_one_of_plain_files_and_a_mean_is_warned_of(tmp_path):
    (tmp_path / "orders.csv").write_text("customer_id,status\n1,a\n1,a\n2,a\n2,b\n")
    (tmp_path / "customers.csv").write_text("customer_id,credit\n1,10\n2,40\n")
    files = [tmp_path / "orders.csv", tmp_path / "customers.csv"]
    assert "would multiply" in Joined(tmp_path, files, "total credit by status").reading().question
    bench = Joined(tmp_path, files, "mean credit by status")
    assert bench.figures() == {"a": 20, "b": 40}
    assert bench.outcome.warned("counts once for every row of orders.csv")


def test_a_key_of_two_columns(engine, create, tmp_path):
    script = """
    CREATE TABLE shelves (hall TEXT, no INTEGER, topic TEXT, PRIMARY KEY (hall, no));
    CREATE TABLE books (
        pages INTEGER, shelf INTEGER, room TEXT,
        FOREIGN KEY (room, shelf) REFERENCES shelves (hall, no));
    INSERT INTO shelves VALUES ('a', 1, 'art'), ('a', 2, 'law'), ('b', 1, 'law');
    INSERT INTO books VALUES (1, 1, 'a'), (2, 2, 'a'), (4, 1, 'b'), (8, 1, 'a'), (0, NULL, 'a')"""
    figures = Joined(tmp_path, create(engine, script), "total pages by topic").figures()
    assert (figures["art"], figures["law"]) == (9, 6)


def test_of_two_keys_to_one_table_the_problem_names_one(create, tmp_path):
    data = create("sqlite", FLIGHTS)
    with pytest.raises(InputError, match=r"airports can be joined by flights\.\w+ or by flights\."):
        profiles(data, "total delay by city")
    joined = Joined(tmp_path, data, "total delay by dest city").loaded["df"]
    assert joined["city"].tolist() == ["Rome", "Rome", "Oslo"]
    _, airports = profiles(data, "total delay", table=["flights", "airports"])
    assert airports.role == "other" and "Use --query" in airports.warnings[-1]


def test_without_declared_keys_names_suggest_them_and_the_data_must_agree(create, tmp_path):
    script = """
    CREATE TABLE countries (id, continent); CREATE TABLE shops (shop_id, country_id);
    CREATE TABLE sales (shop_id, amount);
    INSERT INTO countries VALUES (1, 'Asia'), (2, 'Africa');
    INSERT INTO shops VALUES (5, 2), (6, 1);
    INSERT INTO sales VALUES (5, 1), (5, 2), (6, 4);"""
    problem = "total amount by continent"
    assert Joined(tmp_path, create("sqlite", script), problem).figures() == {"Africa": 3, "Asia": 4}
    repeating = profiles(create("sqlite", f"{script} INSERT INTO shops VALUES (5, 1)"), problem)
    assert roles(repeating) == {"sales": "main", "shops": "other", "countries": "other"}


def test_a_primary_key_suggests_the_columns_of_its_name(engine, create, tmp_path):
    script = """
    CREATE TABLE makers (gln INTEGER PRIMARY KEY, land TEXT);
    CREATE TABLE goods (sku TEXT PRIMARY KEY, gln INTEGER);
    CREATE TABLE sales (sku TEXT, amount INT);
    INSERT INTO makers VALUES (1, 'Peru'), (2, 'Chad'); INSERT INTO goods VALUES ('a', 2), ('b', 1);
    INSERT INTO sales VALUES ('a', 1), ('a', 2), ('b', 4);"""
    bench = Joined(tmp_path, create(engine, script), "total amount by land")
    assert bench.figures() == {"Chad": 3, "Peru": 4}


def test_a_role_that_may_only_select_sees_its_tables_and_their_keys(create, server):
    grants = "CREATE ROLE analyst LOGIN PASSWORD 'pw'; GRANT SELECT ON orders, customers TO analyst"
    name = create("postgresql", SHOP + grants).rpartition("/")[2]
    files = profiles(server.url(name, "pw", "analyst"), "total shipping by region")
    assert roles(files) == {"orders": "main", "customers": "lookup"}
    assert not files[0].origin.notes
