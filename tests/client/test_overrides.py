"""The flags that overrule the reader, on their way in."""

import pytest

import nbpilot_client
from nbpilot_client import InputError, service
from nbpilot_client.cli import flags
from support.runs import journal_of, result_in
from support.serving import nbpilot


def test_the_choice_is_journalled_and_holds_for_rerun(tmp_path):
    for name, units in (("may", 1), ("june", 5)):
        (tmp_path / f"{name}.csv").write_text(f"sold|units\n01/02/2024|{units}\n01/03/2024|2\n")
    choice = {"separator": "|", "date_format": {"sold": "%d/%m/%Y"}}
    first, again = tmp_path / "first", tmp_path / "again"
    result = nbpilot_client.run(
        "total units in February 2024", tmp_path / "may.csv", out=first, **choice
    )
    assert result.status == "completed", result.message
    done = nbpilot(
        "rerun", first, "--data", tmp_path / "june.csv", "--out", again, "--encoding", "cp1250"
    )
    assert result_in(again)["answer"].endswith(" 5."), done.stderr
    [started] = journal_of(again, "started")
    stored = {"separator": "|", "encoding": "cp1250", "date_formats": choice["date_format"]}
    assert started["read_as"] == stored


def test_a_flags_pairs_become_a_mapping():
    given = flags.given({"column_kind": ["a=b=text"], "date_format": None})
    assert given == {"column_kind": {"a=b": "text"}, "date_format": {}}
    with pytest.raises(InputError, match="--date-format: expected COLUMN=FORMAT"):
        flags.given({"date_format": ["%d/%m"]})


@pytest.mark.parametrize(
    "arguments",
    [{"column_kind": {"a": "colour"}}, {"header_row": -1}, {"decimal": ";"}, {"sheet": [1]}],
)
def test_a_bad_choice_names_its_flag(arguments):
    with pytest.raises(InputError, match=f"^--{next(iter(arguments)).replace('_', '-')}: "):
        service.check("total", [], arguments)
