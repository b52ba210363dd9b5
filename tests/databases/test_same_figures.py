"""One question gives the same figures from a CSV file and from each engine."""

import pytest

from databases.shop import Joined

ORDERS = [
    (
        n,
        f"2024-{n % 5 + 1:02}-{n % 27 + 1:02}",
        ["North", "Süd", "0420"][n % 3],
        n % 4 == 0,
        n * 1.35,
    )
    for n in range(1, 61)
]
CSV = "id,placed,region,gift,amount\n" + "".join(
    f"{n},{day},{region},{gift},{f'{amount:.2f}' if n % 30 else ''}\n"
    for n, day, region, gift, amount in ORDERS
)
SQL = """CREATE TABLE orders (
    id INTEGER PRIMARY KEY, placed DATE, region TEXT, gift BOOLEAN, amount NUMERIC(9, 2));
INSERT INTO orders VALUES """ + ", ".join(
    f"({n}, '{day}', '{region}', {gift}, {f'{amount:.2f}' if n % 30 else 'NULL'})"
    for n, day, region, gift, amount in ORDERS
)
PROBLEMS = ["total amount by month", "median amount by region", "mean gift by region"]


def figures(folder, data):
    return [Joined(folder, data, problem).figures() for problem in PROBLEMS]


@pytest.fixture(scope="module")
def of_csv(tmp_path_factory):
    folder = tmp_path_factory.mktemp("csv")
    (folder / "orders.csv").write_text(CSV, encoding="utf-8")
    found = figures(folder, folder / "orders.csv")
    assert sum(found[0].values()) == pytest.approx(1.35 * (1830 - 90))
    return found


def test_the_figures_are_those_of_the_csv(engine, create, of_csv, tmp_path):
    assert figures(tmp_path, create(engine, SQL)) == of_csv
