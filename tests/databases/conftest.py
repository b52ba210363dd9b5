from itertools import count

import pytest

from databases.shop import SHOP, duckdb_file, sqlite_file
from support import postgres

_NUMBERS = count()


@pytest.fixture(scope="session")
def server():
    if not postgres.programs():
        pytest.skip("needs PostgreSQL")
    with postgres.postgres() as running:
        yield running


@pytest.fixture(scope="session")
def create(request, tmp_path_factory):
    """Makes a database of an engine from a script, and gives what `--data` takes."""

    def created(engine, script):
        if engine == "postgresql":
            return request.getfixturevalue("server").create(f"db{next(_NUMBERS)}", script)
        make = sqlite_file if engine == "sqlite" else duckdb_file
        return make(tmp_path_factory.mktemp(engine) / "shop.db", script)

    return created


@pytest.fixture(scope="session", params=["sqlite", "duckdb", "postgresql"])
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def shop(create, engine):
    return create(engine, SHOP)


@pytest.fixture(scope="session")
def sqlite_shop(create):
    return create("sqlite", SHOP)


@pytest.fixture(scope="session")
def postgres_shop(create):
    return create("postgresql", SHOP)
