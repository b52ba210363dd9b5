"""Tells a database from a data file, and parts its password from its name.

The password lives in `Address.secrets` alone. No message repeats a URL as it was given, since in
a malformed one there is no telling which part is the password.
"""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from nbpilot_client.errors import InputError

Engine = Literal["sqlite", "duckdb", "postgresql", "mysql"]

_SCHEMES: dict[str, Engine] = {
    "sqlite": "sqlite",
    "duckdb": "duckdb",
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "mysql": "mysql",
    "mariadb": "mysql",
}
# `Path` makes one slash of two, and SQLAlchemy's URLs name a driver.
_URL = re.compile(r"(?is)\s*(?:jdbc:)?(?P<scheme>[a-z][a-z0-9]+)(?:\+\w+)?://?(?P<rest>.*?)\s*")
_SECRET_OPTIONS = ("password", "passwd", "pwd", "sslpassword")
_ANY_PASSWORD = re.compile(r"(?is)(:)(?!//).+(?=@)|((?:password|passwd|pwd)\s*=).*")
_URL_PASSWORD = re.compile(
    r"(?i)((?:postgres|mysql|mariadb)[\w+]*://(?:[^\s:/]*:(?=\S*@)|\S*[?&]password=))(?:\S+(?=@)|\S+)"
)
_MALFORMED = (
    "--data: the database URL is malformed. Expected postgresql://USER:PASSWORD@HOST:PORT/NAME, "
    "with any / ? # & [ ] in the password percent-encoded"
)


@dataclass(frozen=True)
class Address:
    engine: Engine
    name: str
    """A file's absolute path, or the database's name on its server."""
    host: str = ""
    port: int | None = None
    user: str = ""
    options: dict[str, str] = field(default_factory=dict)
    secrets: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def is_file(self) -> bool:
        return self.engine in ("sqlite", "duckdb")

    @property
    def stored(self) -> str:
        """What finds the database again, but for its password."""
        if self.is_file:
            return self.name
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        host = f"[{self.host}]" if ":" in self.host else quote(self.host, safe="")
        port = f":{self.port}" if self.port else ""
        options = f"?{urlencode(self.options, quote_via=quote)}" if self.options else ""
        return f"{self.engine}://{user}{host}{port}/{quote(self.name, safe='')}{options}"

    def __str__(self) -> str:
        return Path(self.name).name if self.is_file else self.stored.partition("?")[0]


@dataclass(frozen=True)
class Selection:
    """What to fetch. With neither `tables` nor a `query`, the problem picks the tables."""

    address: Address
    tables: tuple[str, ...] = ()
    query: str | None = None
    may_add: bool = False
    """Whether the problem may pick further tables, to be joined to these."""


def is_url(text: str) -> bool:
    return bool(_URL.fullmatch(text))


def address_of(item: object) -> Address | None:
    """None for anything that is no database."""
    if not isinstance(item, str | os.PathLike):
        return None
    text = os.fspath(item)
    if not (url := _URL.fullmatch(text)):
        return _of_file(Path(text))
    if (engine := _SCHEMES.get(url["scheme"].lower())) is None:
        raise InputError(
            f"--data: cannot read {url['scheme']}:// addresses. Give a file, or the URL of a "
            "PostgreSQL, MySQL, SQLite or DuckDB database"
        )
    if engine in ("postgresql", "mysql"):
        return _of_server(engine, url["rest"])
    file = Path(unquote(url["rest"].partition("?")[0].removeprefix("/")))
    if (found := _of_file(file)) is None:
        raise InputError(f"{masked(str(file))}: there is no such {engine} database")
    return found


def masked(name: str) -> str:
    """The name of a file that is not there may be a mistyped address."""
    return _ANY_PASSWORD.sub(r"\1\2***", name)


def without_url_passwords(text: str) -> str:
    return _URL_PASSWORD.sub(r"\1***", text)


def _of_file(file: Path) -> Address | None:
    if not os.path.isfile(file):  # noqa: PTH113 (`Path` raises for a name that is too long)
        return None
    try:
        with file.open("rb") as stream:
            start = stream.read(16)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    if start == b"SQLite format 3\0":
        return Address("sqlite", str(file.resolve()))
    if start[8:12] == b"DUCK" and b"\0" in start[12:]:
        return Address("duckdb", str(file.resolve()))
    return None


def _of_server(engine: Engine, rest: str) -> Address:
    try:
        parts = urlsplit(f"//{rest}")
        port = parts.port
        pairs = parts.query.replace("+", "%2B")  # in a password, a plus is no space
        options = dict(parse_qsl(pairs, keep_blank_values=True, strict_parsing=bool(pairs)))
    except ValueError:
        raise InputError(_MALFORMED) from None
    if "#" in rest or "@" in parts.path or not all(re.fullmatch(r"\w+", key) for key in options):
        raise InputError(_MALFORMED)
    secrets = {"password": unquote(parts.password)} if parts.password else {}
    for key in [key for key in options if key.lower() in _SECRET_OPTIONS]:
        secrets["sslpassword" if key.lower() == "sslpassword" else "password"] = options.pop(key)
    name, host, user = (
        unquote(part or "") for part in (parts.path[1:], parts.hostname, parts.username)
    )
    return Address(engine, name, host, port, user, options, secrets)
