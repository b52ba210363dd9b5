"""Compares the reader's readings with those that the corpus accepts.

python tests/corpus/scoring.py [FILE ...]
"""

import json
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from nbpilot_client.intake import profile_file
from nbpilot_protocols.goals import read_goals
from nbpilot_protocols.request import Run
from nbpilot_protocols.specs import read_specs
from nbpilot_server.analyses import registry
from nbpilot_server.engines.builtin.reading import read_run
from nbpilot_server.errors import Unanswerable, Undecided
from nbpilot_server.table import Table, labels

HERE = Path(__file__).parent


def problems(*files):
    files = files or sorted(HERE.glob("*.jsonl"))
    return [json.loads(line) for file in files for line in Path(file).read_text().splitlines()]


@cache
def profile(name):
    from corpus.studies import STUDIES
    from corpus.tables import TABLES

    with tempfile.TemporaryDirectory() as folder:
        (TABLES | STUDIES)[name]().to_csv(path := Path(folder) / f"{name}.csv", index=False)
        return profile_file(path)


def read(name, problem):
    run = Run(problem=problem, files=[profile(name)], goals=read_goals(problem))
    return read_run(run, Table.of(run))


def verdict(case):
    """`read`, `missed` (it asks, though a spec would do), `stopped` (rightly) or `wrong`."""
    try:
        reading = read(case["table"], case["problem"])
    except Unanswerable as reason:
        return "missed" if case["readings"] else "stopped", str(reason)
    if reading.question and (reading.unread or not reading.specs):
        return "missed" if case["readings"] else "stopped", reading.question
    table = Table([profile(case["table"])])
    accepted = [[_meaning(spec, table) for spec in read_specs(each)] for each in case["readings"]]
    found = [_meaning(spec, table) for spec in reading.specs]
    is_right = any(each in accepted for each in [found, *_either(found)])
    if not is_right and len(reading.specs) == 1 and getattr(reading.specs[0], "control", None):
        is_right = [_meaning(reading.specs[0].replace(control=None), table)] in accepted
    return "read" if is_right else "wrong", [spec.wire() for spec in reading.specs]


def _either(found):
    """Giving both the total and the mean of a column is right where either would be."""
    measures = [measure for spec in found for measure in spec.get("measures", [])]
    for one in measures:
        other = {"sum": "mean", "mean": "sum"}.get(one["aggregate"])
        if other and one | {"aggregate": other} in measures:
            specs = [
                spec | {"measures": [m for m in spec.get("measures", []) if m != one]}
                for spec in found
            ]
            yield [spec for spec in specs if spec["measures"]]


def _meaning(spec, table):
    """Alike for specs that give the same answer."""
    data = _settled(spec, table).wire()
    if spec.kind == "forecast" and data.get("unit") == data.get("interval"):
        data.pop("unit", None)
    data["where"] = _conditions(data.get("where", []), table)
    for name in ("features", "exclude", "keep", "topics", "adjust", "logs", "series", "known"):
        data[name] = sorted(data.get(name, []))
    if spec.kind in ("explore", "outliers"):
        data["columns"] = sorted(data.get("columns", []))
    if spec.kind == "query":
        data["measures"] = sorted((_statistic(m, table) for m in data.get("measures", [])), key=str)
        if spec.order:
            data["ranked"] = spec.measures and _statistic(spec.measures[0].wire(), table)
        data["by"] = sorted(
            [*data.get("by", []), *filter(None, [data.pop("across", None)])], key=str
        )
    return data


def _settled(spec, table):
    """What the table leaves open is asked after the reading. Here it gets the same answer."""
    try:
        return registry.resolve(spec, table)
    except Undecided as matter:
        answer = matter.options[-1 if spec.kind in ("survival", "effect") else 0]
        return _settled(spec.replace(**matter.settle(answer)), table)
    except Unanswerable:
        return spec


def _statistic(data, table):
    data = data | {"where": _conditions(data.get("where", []), table)}
    column = table.columns.get(data.get("column"))
    if data["aggregate"] in ("count", "distinct") and column and column.distinct == table.rows:
        data = {name: value for name, value in data.items() if name != "column"}
        data["aggregate"] = "count"
    if "per" in data:
        data["per"] = _statistic(data["per"], table)
    return dict(sorted(data.items()))


def _conditions(conditions, table):
    return sorted(each for condition in conditions for each in _tests(condition, table))


def _tests(condition, table):
    name, op, value = condition["column"], condition["op"], condition.get("value")
    column, values = table.columns[name], value if isinstance(value, list) else [value]
    name += condition.get("part", "")
    if op == "between":
        return [f"{name} >= {values[0]}", f"{name} <= {values[1]}"]
    if op in ("<", ">") and "part" not in condition and (column.kind == "datetime" or column.whole):
        step = 1 if op == ">" else -1
        value = (
            date.fromisoformat(value) + timedelta(step) if isinstance(value, str) else value + step
        )
        return [f"{name} {op}= {value}"]
    if op in ("!=", "not_in") and not column.missing and len(labels(column)) == column.distinct:
        op, values = "in", [label for label in labels(column) if label not in values]
    if op == "in" and not column.missing and len(values) == column.distinct:
        return []
    if op in ("==", "in"):
        return [f"{name} in {sorted(values)}"]
    return [f"{name} {op} {value}"]


if __name__ == "__main__":
    sys.path.insert(0, str(HERE.parent))
    counts = Counter()
    for case in problems(*sys.argv[1:]):
        outcome, found = verdict(case)
        counts[outcome] += 1
        if outcome in ("missed", "wrong"):
            print(f"{outcome}: {case['table']}: {case['problem']}\n    {found}")
            print(f"    wanted {case['readings']}\n" * (outcome == "wrong"), end="")
    print(dict(counts))
