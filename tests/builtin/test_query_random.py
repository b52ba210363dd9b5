"""Random valid specs on an awkward table: every cell runs, and pandas agrees with SQL."""

import contextlib
import random

import numpy as np
import pandas as pd
import pytest

from builtin.querying import Bench
from nbpilot_protocols.wire import ProtocolError
from nbpilot_server.errors import Unanswerable

LABELS = ['O\'Neil "x"', "{{a}}", "=SUM(A1)", "北京", "a\\b", "A", "a", "`t` | *"]
TEXTS, NUMBERS = ["Shop", "shop", 'it\'s "{x}"', "count"], ["值", "row", "t b", "share"]
DATES, FLAGS = ["when", "zoned", "end"], ["ok", "said"]


def awkward(rows=70):
    rng = np.random.default_rng(0)

    def gappy(values):
        return pd.Series(values).mask(rng.random(rows) < 0.15)

    start = pd.Timestamp("2022-11-20") + pd.to_timedelta(rng.integers(0, 500 * 24, rows), "h")
    zoned = pd.Timestamp("2024-03-29", tz="UTC") + pd.to_timedelta(rng.integers(0, 120, rows), "h")
    return pd.DataFrame(
        {
            "Shop": gappy(rng.choice(LABELS, rows)),
            "shop": rng.choice(LABELS[:3], rows),
            'it\'s "{x}"': gappy(rng.choice(LABELS[3:], rows)),
            "count": rng.choice(["u", "v"], rows),
            "值": gappy(rng.choice([-0.3, 0, 0.1, 0.2, 0.3, 1e6], rows)),
            "row": rng.integers(0, 4, rows),
            "t b": gappy(rng.integers(1, 50, rows)).astype("Int64"),
            "share": rng.normal(size=rows).astype("float32"),
            "year": gappy(rng.choice([2019, 2020, 2022, 2023], rows)),
            "when": gappy(start),
            "end": start.normalize() + pd.to_timedelta(rng.integers(0, 9, rows), "D"),
            "zoned": gappy(zoned.tz_convert("Europe/Berlin")),
            "ok": gappy(rng.random(rows) < 0.4).astype("boolean"),
            "said": gappy(rng.choice(["yes", "no"], rows)),
        }
    )


class Specs(random.Random):
    def maybe(self, chance, **fields):
        return fields if self.random() < chance else {}

    def condition(self):
        day, pick = self.choice(["2023-06-15", "2024-03-31", "2024-03-31T12:00"]), self.choice
        column, op, value = pick(
            [
                (pick(TEXTS[:2]), pick(["==", "!=", "contains"]), pick(LABELS[:3])),
                ("Shop", pick(["in", "not_in"]), self.sample(LABELS, 3)),
                (pick(NUMBERS), pick(["<", ">=", "!=", "=="]), pick([0, 0.2, 2, 1e9])),
                (pick(NUMBERS), "between", [0, 3]),
                (pick(DATES), pick(["<", "<=", ">", "!="]), day),
                (pick(DATES), "not_in", [day]),
                (pick(FLAGS), pick(["==", "!="]), True),
                (pick([*TEXTS, *NUMBERS, *DATES]), pick(["missing", "not_missing"]), None),
                (pick(DATES), "part", 3),
            ]
        )
        if op == "part":
            return {"column": column, "op": "<=", "value": 3, "part": pick(["weekday", "month"])}
        return {"column": column, "op": op, "value": value}

    def where(self, chance):
        return self.maybe(chance, where=[self.condition() for _ in range(self.randint(1, 2))])

    def group(self):
        periods = ["day", "week", "month", "quarter", "year"]
        parts = ["hour", "weekday", "day", "month", "quarter"]
        return self.choice(
            [
                self.choice(TEXTS),
                self.choice([*TEXTS, *FLAGS, "row", "t b", "值", "year"]),
                {"column": self.choice(DATES), "period": self.choice(periods)},
                {"column": "zoned", "period": self.choice(["hour", "day"])},
                {"column": self.choice(DATES), "part": self.choice(parts)},
                {"column": self.choice(NUMBERS), "bands": self.randint(2, 5)},
            ]
        )

    def statistic(self):
        names = "count count sum sum sum distinct mean mean median min max std quantile"
        aggregate, pick = self.choice(names.split()), self.choice
        statistic = {"aggregate": aggregate, **self.where(0.3)}
        if aggregate == "count" and self.random() < 0.7:
            return statistic
        column = pick([*NUMBERS, *NUMBERS, *FLAGS, *DATES, "Shop"])
        operand = {"op": "-", "column": pick(DATES)}
        operand = operand if column in DATES else {"op": pick("+-*/"), "column": pick(NUMBERS)}
        return (
            statistic
            | {"column": column}
            | self.maybe(0.25, combine=operand)
            | self.maybe(0.4 * (aggregate == "mean"), weight=pick(["row", "t b"]))
            | self.maybe(aggregate == "quantile", quantile=pick([0, 0.25, 0.9]))
            | self.maybe(aggregate == "distinct" and column in DATES, period="week")
        )

    def measure(self):
        show = self.choice(["share", "share", "change", "growth", "cumulative"])
        bound = {"op": self.choice([">", "<=", "!=", "=="]), "value": self.choice([0, 0.3, 1, 4])}
        return (
            self.statistic()
            | self.maybe(0.15, per=self.statistic())
            | self.maybe(0.5, show=show, **self.maybe(0.3 * (show == "growth"), lag=2))
            | self.maybe(0.15, having=[bound])
        )

    def spec(self):
        spec = (
            self.where(0.3)
            | self.maybe(0.25, within=[self.group()])
            | self.maybe(0.4, order=self.choice(["ascending", "descending"]))
            | self.maybe(0.35, limit=self.choice([1, 1, 3, 20]))
        )
        if self.random() < 0.08:
            columns = [*TEXTS, *NUMBERS, *DATES, *FLAGS]
            shown = self.maybe(0.5, columns=self.sample(columns, 2))
            return spec | shown | self.maybe(0.8, sort=self.choice(columns))
        return (
            spec
            | {"measures": [self.measure() for _ in range(self.choice([1, 1, 1, 2]))]}
            | self.maybe(0.7, by=[self.group() for _ in range(self.choice([1, 1, 2]))])
            | self.maybe(0.15, across=self.group())
        )

    def valid(self, bench):
        while True:
            with contextlib.suppress(ProtocolError, Unanswerable):
                bench.resolve(**(spec := self.spec()))
                return spec


@pytest.fixture(scope="module")
def benches(tmp_path_factory):
    """Parquet keeps the time zone and the nullable types, which a CSV file loses."""
    return [Bench(tmp_path_factory.mktemp("b"), awkward(), end) for end in (".parquet", ".csv")]


@pytest.mark.filterwarnings("ignore:Glyph")
@pytest.mark.parametrize("seed", range(150))
def test_a_random_spec_runs_and_passes_its_checks(benches, seed):
    bench = benches[seed % 2]
    outcome = bench.ask(draws=seed % 5 == 0, **Specs(seed).valid(bench))
    assert outcome.answer.endswith(".")
    assert "n/a" not in outcome.answer
