"""What `--data` takes for a database, and where its password goes."""

from pathlib import Path

import pytest

from databases.shop import profiles
from nbpilot_client import InputError, service
from nbpilot_client.databases import engines
from nbpilot_client.databases.address import address_of
from nbpilot_client.kernels.environment import environment

PLAIN = "postgresql://ann@db.invalid:6000/shop"


@pytest.mark.parametrize(
    ("url", "password", "stored"),
    [
        ("postgresql://ann:pw@db.invalid:6000/shop", "pw", PLAIN),
        (Path("postgres://ann:pw@db.invalid:6000/shop"), "pw", PLAIN),
        ("postgresql+psycopg2://ann:p%40w%2F%23@db.invalid:6000/shop", "p@w/#", PLAIN),
        ("postgresql://ann:p@w:+%@db.invalid:6000/shop", "p@w:+%", PLAIN),
        (f"jdbc:{PLAIN}?password=a+b%26&sslmode=require", "a+b&", f"{PLAIN}?sslmode=require"),
        ("mariadb://a%40b@[::1]/my%20shop?PWD=pw", "pw", "mysql://a%40b@[::1]/my%20shop"),
        ("postgresql:///shop?host=/run/pg", None, "postgresql:///shop?host=%2Frun%2Fpg"),
    ],
)
def test_the_password_is_parted_from_the_rest(url, password, stored):
    address = address_of(url)
    assert (address.secrets.get("password"), address.stored) == (password, stored)
    assert address_of(stored).stored == stored
    assert "secrets" not in repr(address)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("postgresql://ann:hunter/2x@db.invalid/shop", "percent-encoded"),
        ("postgresql://ann:123/hunter@db.invalid/shop", "percent-encoded"),
        ("postgresql://ann:123?hunter@db.invalid/shop", "percent-encoded"),
        ("postgresql://ann:123#hunter@db.invalid/shop", "percent-encoded"),
        ("postgresql://ann:[hunter@db.invalid/shop", "percent-encoded"),
        ("postgresql://db.invalid/shop?password=a&hunter", "percent-encoded"),
        ("oracle://ann:hunter@db.invalid/shop", "cannot read oracle://"),
        ("ann:hunter@db.invalid/shop", "no such file"),
        ("postgresql//ann:hunter@db.invalid/shop", "no such file"),
        ("host=db.invalid password='my hunter'", "no such file"),
        ("sqlite://ann:hunter@absent.db", "no such sqlite database"),
    ],
)
def test_a_bad_address_is_refused_without_its_password(data, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        service.check("total", data, {})
    assert "hunter" not in str(refusal.value)


def test_a_password_in_the_problem_is_not_kept():
    problem = "total in mysql://ann:hunter@db.invalid/shop, or postgres://db/x?password=hunter now"
    kept = service.check(problem, [], {}).problem
    assert kept == problem.replace("hunter", "***")


def test_no_kernel_inherits_a_password(monkeypatch):
    secrets = {"PGPASSWORD": "a-long-password", "MYSQL_PWD": "pw", "DB_PASSWORD": "pw"}
    secrets |= {"DATABASE_URL": "postgres://ann:pw@db.invalid/shop", "COPY": "a-long-password"}
    for name, value in (secrets | {"PGHOST": "db.invalid"}).items():
        monkeypatch.setenv(name, value)
    assert environment().keys() & {*secrets, "PGHOST"} == {"PGHOST"}


def test_a_file_is_told_by_its_bytes_or_named_by_a_url(sqlite_shop, tmp_path):
    odd = tmp_path / "a?b#c%20 d.csv"
    odd.write_bytes(sqlite_shop.read_bytes())
    assert service.tables(odd) == service.tables(f"sqlite:///{sqlite_shop}")
    assert service.tables(odd) == ["customers", "items", "orders", "products", "staff"]
    (tmp_path / "ducks.db").write_text("number, DUCKS\n1,2\n")
    assert service.tables(tmp_path / "ducks.db") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"table": "orders", "query": "SELECT 1"}, "not both"),
        ({"query": " ; "}, "expected a SELECT"),
        ({"query": "SELECT 1\0"}, "expected a SELECT"),
        ({"query": "SELECT " + "1" * 20_000}, "longer than 20,000"),
        ({"query": "SELECT dblink('postgres://ann:pw@db.invalid')"}, "a query is stored"),
        ({"table": [1]}, "expected text"),
    ],
)
def test_bad_arguments_are_refused(sqlite_shop, arguments, cause):
    with pytest.raises(InputError, match=cause):
        service.check("total", sqlite_shop, arguments)


def test_a_query_is_not_ignored_for_a_plain_file(tmp_path):
    (tmp_path / "a.csv").write_text("a\n1\n")
    with pytest.raises(InputError, match="--query is for a database"):
        service.check("total", tmp_path / "a.csv", {"query": "SELECT 1"})


@pytest.mark.parametrize(("scheme", "extra"), [("postgresql", "postgres"), ("mysql", "mysql")])
def test_a_missing_driver_names_its_extra(monkeypatch, scheme, extra):
    monkeypatch.setattr(engines, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=rf"pip install '\.\[{extra}\]'"):
        profiles(f"{scheme}://127.0.0.1/shop")
