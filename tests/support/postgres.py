"""A throw-away PostgreSQL on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import psycopg

from support.serving import wait_for

PASSWORD = "s3cr3t/@:#?&+% ü-Qx7"
"""With every sign that means something in a URL."""


def programs():
    """The folder of the server's programs, or None. Debian keeps them off the path."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).resolve().parent


@dataclass(frozen=True)
class Server:
    port: int

    def url(self, database, password=PASSWORD, user="owner"):
        secret = f":{quote(password, safe='')}" if password else ""
        return f"postgresql://{user}{secret}@127.0.0.1:{self.port}/{database}"

    def connect(self, database="postgres"):
        return psycopg.connect(self.url(database), autocommit=True)

    def create(self, database, script):
        with self.connect() as server:
            server.execute(f"CREATE DATABASE {database}")
        with self.connect(database) as connection:
            connection.execute(script)
        return self.url(database)

    def answers(self):
        try:
            self.connect().close()
        except psycopg.OperationalError:
            return False
        return True


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def postgres():
    with tempfile.TemporaryDirectory(prefix="nbpilot-postgres-") as name:
        home, server = Path(name), Server(free_port())
        (home / "password").write_text(PASSWORD, encoding="utf-8")
        how = {"cwd": home, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:  # it refuses to run as root
            how["user"] = "nobody"
            for path in (home, home / "password"):
                shutil.chown(path, "nobody")
        making = "-D data -U owner --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        subprocess.run([programs() / "initdb", *making.split()], check=True, **how)
        serving = f"-D data -F -h 127.0.0.1 -p {server.port} -k {home} -c timezone=UTC"
        with subprocess.Popen(
            [programs() / "postgres", *serving.split()], stderr=subprocess.DEVNULL, **how
        ) as process:
            try:
                wait_for(server.answers)
                yield server
            finally:
                process.send_signal(signal.SIGQUIT)  # at once, with its children
