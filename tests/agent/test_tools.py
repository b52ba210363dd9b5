"""The tools' replies and refusals, with the server in this process."""

import asyncio
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import jsonschema
import pandas as pd
import pytest
from mcp import Client
from typer.testing import CliRunner

from agent.calling import TOTALS, refusal, reply, sales
from nbpilot_client.cli import app
from nbpilot_client.kernels import sandbox
from nbpilot_client.mcp import Folders
from nbpilot_client.mcp.server import create_server
from nbpilot_client.mcp.tools import Tools
from nbpilot_protocols.specs import KINDS
from support.runs import journal_of

pytestmark = pytest.mark.anyio

OUTSIDE = "outside the folders"


def agent(project, **databases):
    return Client(create_server(Tools(Folders([project], None, databases))))


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    top = tmp_path_factory.mktemp("agent").resolve()
    (folder := top / "project").mkdir()
    sales().to_csv(folder / "sales.csv", index=False)
    (top / "private.csv").write_text("word\nconfidential\n")
    with closing(sqlite3.connect(folder / "shop.sqlite")) as shop:
        sales().to_sql("orders", shop, index=False)
        sales().head(5).to_sql("returns", shop, index=False)
    shutil.copy(folder / "shop.sqlite", top)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(top / "config"))
        yield folder


@pytest.fixture(scope="module")
def asked_and_answered(project):
    async def converse():
        async with agent(project) as client:
            problem = "total blorp per month"
            asked = await reply(client, "run_analysis", data="sales.csv", problem=problem)
            early = await refusal(client, "verify", run=asked["run"])
            return (
                asked,
                early,
                await reply(client, "run_analysis", run=asked["run"], answer="sales"),
            )

    return asyncio.run(converse())


@pytest.fixture
def run(asked_and_answered):
    return Path(asked_and_answered[0]["run"])


@pytest.fixture
def strangers(run):
    """A run folder that came from someone else."""
    yield (copy := shutil.copytree(run, run.parents[1] / "received"))
    shutil.rmtree(copy)


def rewrite(run, change):
    """As if the run had begun otherwise, and been resumed with that setup."""
    records = journal_of(run)
    change(records[0])
    records = [
        each | {"setup": records[0]["setup"]} if "setup" in each else each for each in records
    ]
    (run / "journal.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))


def test_a_question_comes_back_and_its_answer_finishes_the_run(asked_and_answered):
    asked, early, answered = asked_and_answered
    assert asked["status"] == "needs_input"
    assert "blorp" in asked["question"]
    assert "needs_input" in early
    assert answered["status"] == "completed"
    assert answered["specs"][0]["measures"] == TOTALS["measures"]
    assert Path(answered["files"]["notebook"]).is_file()


async def test_a_run_is_read_in_parts_by_its_name(project, run, asked_and_answered):
    async with agent(project) as client:
        whole = await reply(client, "get_run", run=run.name)
        first = whole["tables"]["answer"]
        rest = await reply(
            client, "get_run", run=run.name, table="answer", start=first["next_start"]
        )
        plot = await client.call_tool("get_run", {"run": run.name, "plots": [1]})
        cells = (await reply(client, "get_run", run=run.name, notebook=True))["cells"]
        book = await reply(client, "export", run=run.name, format="xlsx")
        assert len(pd.read_excel(book["path"], "answer", engine="openpyxl")) == first["total_rows"]
        assert "no plot 9" in await refusal(client, "get_run", run=run.name, plots=[9])
        assert "['answer']" in await refusal(client, "get_run", run=run.name, table="nope")
    assert whole["answer"] == asked_and_answered[2]["answer"]
    assert [row[1] for row in first["rows"] + rest["rows"]] == sales()["sales"].tolist()
    assert (first["total_rows"], "next_start" in rest) == (36, False)
    assert [part.type for part in plot.content] == ["text", "image"]
    assert any("read_csv" in cell["source"] and cell["output"] for cell in cells)


async def test_calls_on_one_run_take_turns_and_its_own_needs_no_sandbox(project, run, monkeypatch):
    monkeypatch.setattr(sandbox, "unavailable", lambda: "it needs Linux")
    async with agent(project) as client:
        added, declined = await asyncio.gather(
            reply(client, "ask", run=str(run), spec=TOTALS),
            reply(client, "ask", run=str(run), spec={"kind": "forecast", "target": "nope"}),
        )
    assert added["changed"]
    assert dict(added["tables"]["answer_2"]["rows"]) == dict(
        sales().groupby("region")["sales"].sum()
    )
    assert [plot["number"] for plot in added["plots"]] == [2]
    assert not declined["changed"]
    assert "'nope'" in declined["reply"]


@pytest.mark.skipif(bool(sandbox.unavailable()), reason="needs bubblewrap")
async def test_a_strangers_run_is_verified_in_the_sandbox(project, strangers):
    async with agent(project) as client:
        verdict = await reply(client, "verify", run="received")
        assert (verdict["passed"], verdict["sandboxed"]) == (True, True)
        (strangers / "data/sales.csv").write_text("sales\n1\n")
        verdict = await reply(client, "verify", run="received")
        assert (verdict["passed"], verdict["sandboxed"]) == (False, True)


@pytest.mark.parametrize(
    "call", [{"": "verify"}, {"": "ask", "message": "x"}, {"": "run_analysis"}]
)
async def test_without_a_sandbox_a_strangers_run_is_only_read(
    project, strangers, monkeypatch, call
):
    monkeypatch.setattr(sandbox, "unavailable", lambda: "it needs Linux")
    arguments = {"run": "received", **call}
    async with agent(project) as client:
        assert "only in the sandbox" in await refusal(client, arguments.pop(""), **arguments)
        assert (await reply(client, "get_run", run="received"))["status"] == "completed"


async def test_a_changed_journal_is_a_strangers(project, run, monkeypatch):
    monkeypatch.setattr(sandbox, "unavailable", lambda: "it needs Linux")
    written = (run / "journal.jsonl").read_bytes()
    rewrite(run, lambda started: started["run"].update(problem="another"))
    async with agent(project) as client:
        said = await refusal(client, "verify", run=str(run))
    (run / "journal.jsonl").write_bytes(written)
    assert "only in the sandbox" in said


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda s: s["setup"].update(kernel="./program"), "does not start"),
        (lambda s: s["setup"].update(planning_url="http://127.0.0.1:9/planning"), "does not start"),
        (lambda s: s["setup"].update(jupyter_url="http://127.0.0.1:9"), "does not start"),
        (lambda s: s["inputs"].update({"../../private.csv": ""}), "outside it"),
        (lambda s: s["run"]["options"].update(engine="claude"), "calls no model"),
        (lambda s: s.update(awaiting=["../shop.sqlite"]), OUTSIDE),
        (lambda s: s.update(awaiting=["postgresql://127.0.0.1:9/shop"]), "Start anew"),
    ],
)
async def test_a_journal_cannot_send_the_server_elsewhere(project, strangers, change, complaint):
    rewrite(strangers, change)
    async with Client(create_server(Tools(Folders([project], None, {}), sandbox=False))) as client:
        assert complaint in await refusal(client, "run_analysis", run="received")


@pytest.mark.parametrize(
    "name", ["data/sales.csv", "results/answer.csv", "journal.jsonl", "state.json"]
)
async def test_a_run_with_a_link_that_leads_out_is_not_opened(project, strangers, name):
    (strangers / name).unlink()
    (strangers / name).symlink_to(project.parent / "private.csv")
    async with agent(project) as client:
        for tool in ("get_run", "verify"):
            said = await refusal(client, tool, run="received")
            assert OUTSIDE in said or "is a link" in said
    assert (project.parent / "private.csv").read_text() == "word\nconfidential\n"


async def test_nothing_outside_the_folders_is_read(project):
    private = project.parent / "private.csv"
    (project / "link.csv").symlink_to(private)
    (project / "up").symlink_to(project.parent)
    (project.parent / "project2").mkdir()
    names = [str(private), "../private.csv", "link.csv", "up/private.csv", "../project2/x", "../no"]
    async with agent(project) as client:
        for name in names:
            assert OUTSIDE in await refusal(client, "profile", data=["sales.csv", name])
            assert OUTSIDE in await refusal(client, "run_analysis", data=name, spec=TOTALS)
        for name in ("..", "up", str(project.parent)):
            assert OUTSIDE in await refusal(client, "get_run", run=name)
        assert "spec" in await refusal(client, "run_analysis", data="sales.csv", spec=str(private))
        for url in (
            f"sqlite:///{project.parent}/shop.sqlite",
            "postgresql://u:hunter2@127.0.0.1:9/x",
        ):
            said = await refusal(client, "profile", data=url)
            assert "A URL is not read" in said
            assert "hunter2" not in said


async def test_sql_reads_no_other_file(project):
    reading = f"SELECT * FROM read_csv('{project.parent / 'private.csv'}')"
    with duckdb.connect(project / "views.duckdb") as database:
        database.execute(f"CREATE VIEW words AS {reading}")
    attempts = [
        {"data": "views.duckdb", "table": "words"},
        {"data": "views.duckdb", "query": reading},
        {"data": "shop.sqlite", "query": f"ATTACH '{project.parent / 'shop.sqlite'}' AS other"},
    ]
    async with agent(project) as client:
        for attempt in attempts:
            assert "confidential" not in await refusal(client, "profile", **attempt)


async def test_a_database_of_the_users_is_known_by_its_name(project):
    async with agent(project, shop=f"sqlite:///{project.parent}/shop.sqlite") as client:
        assert "shop" in client.instructions
        assert (await reply(client, "profile", data="shop"))["tables"] == ["orders", "returns"]
        query = "SELECT region FROM orders WHERE region = 'North'"
        [found] = (await reply(client, "profile", data="shop", query=query))["files"]
    assert found["columns"][0]["counts"] == [["North", 18]]


async def test_a_profile_heeds_overrides_and_stays_small(project):
    names = [f"c{number}" for number in range(300)]
    (project / "wide.txt").write_text("\n".join("|".join(row) for row in (names, ["7"] * 300)))
    overrides = {"separator": "|", "column_kind": {"c0": "category"}, "sheet": None}
    async with agent(project) as client:
        [wide] = (await reply(client, "profile", data="wide.txt", **overrides))["files"]
        [one] = (await reply(client, "profile", data="wide.txt", columns=["c299"]))["files"]
    assert [column["kind"] for column in wide["columns"][:2]] == ["category", "number"]
    assert [column["name"] for column in wide["columns"]] + wide["other_columns"] == names
    assert len(json.dumps(wide)) < 12_000
    assert [column["name"] for column in one["columns"]] == ["c299"]


async def test_every_analysis_is_offered_with_an_example_that_fits_the_schemas(project):
    async with agent(project) as client:
        tools = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        analyses = (await reply(client, "list_analyses"))["analyses"]
        assert [each["kind"] for each in analyses] == list(KINDS)
        for each in analyses:
            schema = (await reply(client, "list_analyses", kind=each["kind"]))["schema"]
            jsonschema.validate(each["example"], schema)
            jsonschema.validate({"data": ["x"], "spec": each["example"]}, tools["run_analysis"])
    assert "$ref" not in json.dumps(tools)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"data": "sales.csv", "spec": TOTALS, "sheets": "2024"}, "sheets"),
        ({"data": "sales.csv", "spec": TOTALS | {"wher": []}}, "list_analyses"),
        ({"data": "sales.csv", "spec": '{"kind": "query", "limit": 0}'}, "limit"),
        ({"data": "sales.csv", "spec": TOTALS, "problem": "only 2024"}, "not both"),
        ({"data": "sales.csv"}, "give a `spec`"),
        ({"data": "sales.csv", "run": "earlier"}, "takes no data"),
        ({"data": "absent.csv", "spec": TOTALS}, "no such file"),
        ({"data": "sales.csv", "spec": TOTALS, "encoding": "nonsense"}, "nonsense"),
        ({"run": "absent"}, "holds no run"),
    ],
)
async def test_a_bad_call_names_its_fault_and_leaves_no_run(project, arguments, complaint):
    before = set(project.glob("runs/*"))
    async with agent(project) as client:
        assert complaint in await refusal(client, "run_analysis", **arguments)
    assert set(project.glob("runs/*")) == before


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "name the folders"),
        (["absent"], "is not a folder"),
        ([".", "--database", "postgresql://u:hunter2@127.0.0.1/x"], "expected NAME=URL"),
        ([".", "--database", "SHOP_URL"], "in the variable SHOP_URL"),
    ],
)
def test_the_command_refuses_what_it_cannot_serve(tmp_path, monkeypatch, arguments, complaint):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    said = str(CliRunner().invoke(app, ["mcp", *arguments]).exception)
    assert complaint in said
    assert "hunter2" not in said
