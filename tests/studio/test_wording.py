"""The page speaks of its own controls."""

import re
from pathlib import Path

import pytest

import nbpilot_client
import nbpilot_server
from nbpilot_client.studio.wording import CONTROLS, on_the_page

CLIENT, SERVER = (Path(package.__file__).parent for package in (nbpilot_client, nbpilot_server))


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("If that is wrong, give --encoding.", "If that is wrong, set “Encoding”."),
        ("Give --decimal ','.", "Set “Decimal mark” to ','."),
        ("give --date-format sold=%m/%d/%Y.", "set “Date format” of sold to %m/%d/%Y."),
        ("`--column-kind zip code=text` keeps it", "“Kind” of zip code set to text keeps it"),
        ("--separator ';' splits no line", "“Separator” ';' splits no line"),
        ("--target: no column 'c'", "“Target column”: no column 'c'"),
        ("Paused.\nGo on with: nbpilot resume /srv/runs/a --interactive", "Paused."),
        ("/srv/runs/a-1/data/t.csv is not the file", "t.csv is not the file"),
        ("the run in /srv/runs/a-1 saved no model", "this run saved no model"),
        ("/tmp/nbpilot-ab_12cd3/0123456789abcdef/t.csv: it is empty", "t.csv: it is empty"),
        ("a--table, --tables and 3--2", "a--table, --tables and 3--2"),
    ],
)
def test_flags_and_paths_give_way(said, shown):
    assert on_the_page(said, Path("/srv/runs")) == shown


def test_each_control_that_is_named_is_on_the_page():
    page = "".join(path.read_text("utf-8") for path in CLIENT.glob("studio/static/*.*"))
    assert [label for label in CONTROLS.values() if not re.search(f'[>"]{label}', page)] == []


def test_each_flag_that_the_reader_or_an_analysis_names_has_its_control():
    sources = [*CLIENT.glob("intake/**/*.py"), *SERVER.glob("analyses/**/*.py")]
    text = "".join(path.read_text("utf-8") for path in sources)
    flags = set(re.findall(r"[ `\"]--([a-z][a-z-]+)", text))
    assert flags - CONTROLS.keys() == {"engine", "output"}  # which go with their whole phrase
