"""What happens before any job runs, and the parts that need no cluster."""

import sys

import pytest
from typer.testing import CliRunner

from batch.batching import jobs_file, summary_in
from nbpilot_client import InputError
from nbpilot_client.batch import mirror
from nbpilot_client.batch.budget import Budget
from nbpilot_client.batch.jobs import read_jobs
from nbpilot_client.batch.summary import write_summary
from nbpilot_client.cli.batch import commands
from nbpilot_protocols.result import Result

GOOD = {"name": "good", "problem": "Describe it", "data": "table.csv"}


@pytest.fixture(autouse=True)
def table(tmp_path):
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")


def test_paths_are_relative_to_the_jobs_file(tmp_path):
    more = {"exclude": "a", "positive_class": 1, "time_budget": 5, "seed": None}
    [job] = read_jobs(jobs_file(tmp_path, "", GOOD | more))
    assert job.data == [tmp_path / "table.csv"]
    assert job.arguments == {"exclude": ["a"], "positive_class": 1, "time_budget": 5}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{oops", "not valid JSON"),
        ("[1]", "expected an object"),
        ('{"name": "x"}', "problem"),
        ({"name": "GOOD"}, "taken by line 1"),
        ({"name": "summary.csv"}, "taken by the summary"),
        *(({"name": name}, "cannot name a folder") for name in ("../up", "a/b", ".", "", "-x")),
        ({"problem": " "}, "problem is empty"),
        ({"problem": "a\0b"}, "null character"),
        ({"data": ["absent.csv"]}, "no such file"),
        ({"knowledge": "absent"}, "not a folder with"),
        ({"tagret": "a"}, "tagret"),
        ({"spec": {"kind": "predict"}}, "target"),
        ({"seed": "one"}, "seed"),
        ({"split": "sideways"}, "expected random"),
        ({"cell_timeout": 0}, "above 0"),
        ({"out": "elsewhere"}, "folder is its name"),
        ({"jupyter_url": "http://127.0.0.1:9/?token=hush"}, "tokens are not sent"),
    ],
)
def test_a_bad_line_is_refused_before_any_work(tmp_path, line, cause):
    line = line if isinstance(line, str) else GOOD | {"name": "other"} | line
    file = jobs_file(tmp_path, GOOD, "", line)
    error = CliRunner().invoke(commands, [str(file), f"--out={tmp_path / 'out'}"]).exception
    assert isinstance(error, InputError)
    assert "line 3: " in str(error) and cause in str(error) and "hush" not in str(error)
    assert not (tmp_path / "out").exists()


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    error = CliRunner().invoke(commands, ["jobs.jsonl", f"--out={tmp_path}"]).exception
    assert isinstance(error, InputError) and ".[batch]" in str(error)


def test_limits_never_add_up_to_more_than_the_cap():
    budget = Budget(10)
    for name, spent in {"done": 2, "resumed": 1, "modest": 0, "late": 0}.items():
        budget.settle(name, spent)
    assert budget.grant("modest", 1, sharers=2) == 1
    assert budget.grant("resumed", 50, sharers=1) == 7
    assert budget.grant("late", 5, sharers=1) == 0
    budget.settle("resumed", 4)
    assert budget.grant("late", 5, sharers=1) == 3


def test_the_summary_is_text_in_spreadsheets(tmp_path):
    result = Result(
        status="failed", engine="builtin", answer=" =A1", message="-2+3", metrics={"r2": -0.5}
    )
    result = result.replace(warnings=["@one, two", "three"])
    write_summary(tmp_path / "summary.csv", {"one": result, "two": None})
    one, two = summary_in(tmp_path).values()
    assert (one["answer"], one["message"], one["r2"]) == ("' =A1", "'-2+3", "-0.5")
    assert one["warnings"] == "'@one, two\nthree"
    assert (two["status"], two["r2"]) == ("pending", "")


class DirectLine:
    def __init__(self, original):
        self.ask = lambda method, *arguments: getattr(original, method)(*arguments)


def test_a_mirror_follows_changes_in_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(mirror, "BLOCK_BYTES", 4)
    home, copy = tmp_path / "home", tmp_path / "away" / "run"
    (home / "data").mkdir(parents=True)
    (home / "data" / "table.csv").symlink_to(tmp_path / "table.csv")
    (home / "journal.jsonl").write_text("first\ntorn")
    (home / "old.txt").touch()
    original = mirror.Original(home, None)
    mirror.fetch(line := DirectLine(original), list(original.offered), copy.parent)
    assert (copy / "data" / "table.csv").read_text() == "a,b\n1,2\n"

    sender = mirror.Sender(line, copy)
    (copy / "journal.jsonl").write_text("first\nsecond\nhalf")
    (copy / "old.txt").unlink()
    (copy / "plots").mkdir()
    (copy / "plots" / "new.txt").write_text("12345678")
    (copy / "link").symlink_to(tmp_path / "table.csv")
    sender.send_changes()
    assert {name: path.read_text() for name, path in mirror.files_in(home).items()} == {
        "journal.jsonl": "first\nsecond\n",
        "data/table.csv": "a,b\n1,2\n",
        "plots/new.txt": "12345678",
    }
    for name in ("../table.csv", str(tmp_path / "table.csv"), "data/table.csv"):
        with pytest.raises(ValueError, match="no place"):
            original.write(name, 0, b"", True)
