"""One small shop, in SQL that every engine takes, and ways to put it in each."""

import asyncio
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import duckdb
import pandas as pd
import pytest

from builtin.stepping import SETUP, Bench
from nbpilot_client import service
from nbpilot_client.arguments import given_data
from nbpilot_client.runner import inputs
from nbpilot_protocols.actions import Add
from nbpilot_protocols.request import Run
from nbpilot_protocols.specs import Explore
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.joining import Join
from nbpilot_server.engines.builtin.reading import read_run
from nbpilot_server.table import Table

SHOP = """
CREATE TABLE customers (
    id INTEGER PRIMARY KEY, name TEXT, region TEXT, credit_limit NUMERIC(9, 2));
CREATE TABLE products (sku VARCHAR(8) PRIMARY KEY, name TEXT, category TEXT, price NUMERIC(9, 2));
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, buyer INTEGER REFERENCES customers (id), placed DATE, status TEXT,
    shipping NUMERIC(9, 2));
CREATE TABLE items (
    sale INTEGER REFERENCES orders (id), article VARCHAR(8) REFERENCES products (sku),
    quantity INTEGER);
CREATE TABLE staff (id INTEGER PRIMARY KEY, team TEXT, salary INTEGER);
INSERT INTO customers VALUES
    (1, 'Ada', 'North', 100.50), (2, 'Bo', 'North', 200), (3, 'Cy', 'South', 400),
    (4, 'Di', 'South', 800);
INSERT INTO products VALUES
    ('007', 'Pen', 'office', 1.25), ('12', 'Ink', 'office', 4), ('30', 'Mug', 'kitchen', 8);
INSERT INTO orders VALUES
    (1, 3, '2024-01-05', 'paid', 5.10), (2, 1, '2024-01-20', 'paid', 7.25),
    (3, 1, '2024-02-02', 'open', NULL), (4, 2, '2024-03-31', 'paid', 2.40);
INSERT INTO items VALUES (1, '12', 1), (1, '30', 2), (2, '12', 4), (3, '30', 8), (4, '12', 16);
INSERT INTO staff VALUES (1, 'red', 10), (2, 'blue', 20), (3, 'red', 40);
"""


def sqlite_file(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


def duckdb_file(path, script):
    with duckdb.connect(path) as database:
        database.execute(script)
    return path


def profiles(data, problem="", **arguments):
    return asyncio.run(service.profile(data, arguments, Run(problem=problem)))


def taken_in(folder, data, problem="", **arguments):
    files, _ = asyncio.run(
        inputs.take_in(given_data(data, arguments), folder, Run(problem=problem))
    )
    return files


def loaded(folder, data, **arguments):
    """The table as a notebook gets it, and its profile."""
    [file] = taken_in(folder, data, **arguments)
    names = {"pd": pd}
    exec(file.load_code.replace(f'"{file.path}"', repr(str(folder / file.path))), names)
    return names["df"], file


class Joined(Bench):
    """A bench whose `df` is a database's tables, as the notebook joins them."""

    def __init__(self, folder, data, problem="", **arguments):
        self.folder = folder
        self.run = Run(problem=problem, files=taken_in(folder, data, problem, **arguments))
        self.table, self.loaded = Table.of(self.run), {}
        step = Join(Facts(self.run, self.table, Explore(), Explore()))
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(folder)
            exec(SETUP + self.table.main.load_code, self.loaded)
            if self.table.having("lookup"):
                outcome = SimpleNamespace(kernel=self.loaded, cells=[], prose=[])
                for action in (each for each in step.work() if isinstance(each, Add)):
                    self._perform(action, outcome, None)
                assert all(eval(criterion, self.loaded) for criterion in step.acceptance())

    def reading(self, *answers):
        return read_run(self.run.replace(answers=list(answers)), self.table)

    def figures(self, *answers):
        reading = self.reading(*answers)
        assert reading.question is None
        self.outcome = self.analyse(**reading.specs[0].wire())
        table = self.outcome.table("answer")
        return dict(zip(table.iloc[:, 0], table.iloc[:, -1], strict=True))
