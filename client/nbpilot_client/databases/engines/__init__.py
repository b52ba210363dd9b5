"""Opens each kind of database so that the database itself refuses to write."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec

from nbpilot_client.databases.address import Address
from nbpilot_client.databases.engines.connection import Connection
from nbpilot_client.errors import InputError

_DRIVERS = {"postgresql": ("psycopg", "postgres"), "mysql": ("pymysql", "mysql")}


@contextmanager
def connected(address: Address) -> Iterator[Connection]:
    """All that is read through it is of one moment. A driver's errors become `InputError`."""
    driver, extra = _DRIVERS.get(address.engine, (None, None))
    if driver and not find_spec(driver):
        raise InputError(
            f"{address} needs the driver {driver}, in the extra nbpilot[{extra}]: "
            f"in nbpilot's clone, run pip install '.[{extra}]'"
        )
    with import_module(f"{__name__}.{address.engine}").connected(address) as connection:
        yield connection
