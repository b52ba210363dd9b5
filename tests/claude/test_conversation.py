"""Follow-ups to a finished notebook, with a real kernel. The model's turns are model-written."""

import asyncio
import json
import shutil

import pytest

from nbpilot_client.export.folder import output_path
from nbpilot_client.runner.session import Session
from nbpilot_client.store.records import Asked, Restored
from support.claude import MEAN, Golden, answer, plan, planned, standing_in, text, write
from support.runs import journal_of, notebook_in, prose_of, result_in, shown, sources
from support.serving import nbpilot, started, wait_for
from support.standin import StandIn, call, turn

SAVE = "doubled = 2 * mean_fare\nopen('model.pkl', 'w').write(str(doubled))\ndoubled"
PLOT = "import matplotlib.pyplot as plt\nplt.hist(df['fare']);"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    golden = Golden(tmp_path_factory.mktemp("finished"))
    golden.run(
        plan(planned(), planned("double", "doubled > mean_fare")),
        write(MEAN),
        write(SAVE, text("Twice the mean fare is {{doubled:.1f}}.")),
        answer(),
    )
    return golden.out


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def ask(run, message, *script, max_cost=None, **asked):
    with standing_in(StandIn(*script)) as model:
        turn = Asked(message=message, **asked)
        talk = asyncio.run(Session().follow_up(run, turn, {}, max_cost=max_cost))
    assert model.script == [], talk.reply
    return talk, model


def reply(said, *cited):
    return call("reply", text=said, sources=list(cited))


def edit(*patches, **more):
    return call("edit_notebook", patches=list(patches), **more)


def replacing(old, new, cell_id="mean-1-1"):
    return {"op": "replace_text", "cell_id": cell_id, "old": old, "new": new}


def tools(talk):
    return [(tool.name, tool.status) for tool in talk.tools]


def files(run):
    return [(run / name).read_bytes() for name in ("notebook.ipynb", "model.pkl")]


def test_a_question_is_answered_from_the_kernel_with_only_real_citations(run):
    before = files(run)
    talk, model = ask(
        run,
        "What is the highest fare, and what is a median?",
        turn(call("lookup_concept_card", query="median")),
        call("inspect_variable", name="df"),
        reply("It is {{df['fare'].max()}}.", "card/median", "mean-1-1", "card/rmse", "invented"),
    )
    assert (talk.reply, talk.version) == ("It is 80.5.", None)
    assert [source.id for source in talk.sources] == ["card/median", "mean-1-1"]
    assert tools(talk) == [("lookup_concept_card", "ok"), ("inspect_variable", "ok")]
    assert "80.5" in model.prompt(2)
    assert files(run) == before
    assert result_in(run)["usage"]["model_calls"] == 7


def test_an_added_plot_is_one_version(run):
    added = [{"op": "insert_markdown", "new": "### Fares"}, {"op": "insert_code", "new": PLOT}]
    patches = [patch | {"after": "mean-1-1"} for patch in added]
    talk, _ = ask(
        run, "Plot the fares", edit(*patches, acceptance=["len(df) == 5"]), reply("Done.")
    )
    cells = notebook_in(run).cells
    place = [cell.source for cell in cells].index(PLOT)
    assert [cell.source for cell in cells[place - 2 : place]] == [MEAN, "### Fares"]
    assert "image/png" in cells[place].outputs[0].data
    assert (talk.version, "+plt.hist" in talk.diff) == (2, True)
    assert result_in(run)["criteria"][-1] == {
        "step": "follow_up_1",
        "expression": "len(df) == 5",
        "passed": True,
    }


def test_an_edit_changes_later_results_verifies_and_can_be_restored(run):
    before = files(run)
    talk, model = ask(
        run, "Use the median", edit(replacing(".mean()", ".median()")), reply("Done.")
    )
    assert shown(notebook_in(run))[-1].endswith("79.6)")
    assert "Twice the mean fare is 79.6." in prose_of(run)
    assert "+Twice the mean fare is 79.6." in talk.diff
    assert "+Twice the mean fare is 79.6." in model.prompt(1)
    assert result_in(run)["answer"] == "The mean fare is 39.80."
    assert nbpilot("verify", run).returncode == 0
    assert nbpilot("versions", run).stdout.split("\n")[:2] == [
        "  1  The finished run",
        "  2  Use the median",
    ]
    assert asyncio.run(Session().follow_up(run, Restored(version=1), {})).version == 3
    assert files(run) == before


def test_a_patch_that_does_not_apply_is_followed_by_writing_the_step_again(run):
    rewritten = "mean_fare = df['fare'].fillna(0).mean()"
    talk, model = ask(
        run,
        "Count a missing fare as zero",
        edit(replacing("no such text", "x")),
        call("regenerate_step", step_id="mean", instruction="Fill gaps with zero."),
        write(rewritten, text("Gaps count as nothing.")),
        reply("Now {{mean_fare:.1f}}."),
    )
    assert "occurs 0 times" in model.prompt(1)
    assert MEAN in model.prompt(2) and "Fill gaps with zero." in model.prompt(2)
    assert tools(talk) == [("edit_notebook", "error"), ("regenerate_step", "ok")]
    assert (sources(run)[1:], talk.reply) == ([rewritten, SAVE], "Now 33.6.")
    assert all(criterion["passed"] for criterion in result_in(run)["criteria"])


def test_an_edit_that_breaks_an_earlier_criterion_is_taken_back_and_disclosed(run):
    before = files(run)
    talk, model = ask(run, "Halve it", edit(replacing("2 *", "0.5 *", "double-1-1")), reply("No."))
    assert "doubled > mean_fare, of the step double, no longer holds" in model.prompt(1)
    assert (talk.version, "taken back" in talk.reply) == (None, True)
    assert files(run) == before


def test_a_clarification_is_remembered_in_the_next_turn(run):
    talk, _ = ask(run, "Change it", call("ask_user", question="Which cell?", options=["a", "b"]))
    assert talk.reply == "Which cell?\n\n- a\n- b"
    _, model = ask(run, "a", reply("Fine."))
    assert "User: Change it\nYou: Which cell?" in model.prompt(0)


def test_an_exhausted_budget_undoes_the_whole_turn(run):
    before = files(run)
    costly = turn("word " * 30_000, edit(replacing(".mean()", ".median()")))
    talk, _ = ask(run, "Use the median", costly, max_cost=0.3)
    assert (talk.status, "--max-cost" in talk.reply) == ("paused", True)
    assert (files(run), result_in(run)["status"]) == (before, "completed")
    assert result_in(run)["usage"]["cost_usd"] > 0.3


def test_finding_nothing_and_failing_to_search_differ_and_a_failure_is_disclosed(run):
    searches = turn(
        call("search_knowledge_base", query="sourdough"), call("search_wikipedia", query="Fare")
    )
    talk, _ = ask(run, "Background?", searches, reply("I found none."), wikipedia=True)
    assert tools(talk) == [("search_knowledge_base", "no_result"), ("search_wikipedia", "error")]
    assert "search_wikipedia failed: Could not search" in talk.reply
    _, model = ask(run, "And now?", reply("No."))
    assert "search_wikipedia" not in [tool["name"] for tool in model.requests[0]["tools"]]


def test_a_number_from_memory_and_a_bad_placeholder_are_sent_back(run):
    talk, model = ask(run, "The top?", reply("{{top}}"), reply("512.3"), reply("About 512.3"))
    assert "supports 512.3" in model.prompt(2)
    assert "NameError" in model.prompt(1)
    assert talk.reply == "About 512.3 (unverified)"


def test_thirty_turns_stay_within_the_budget_and_keep_the_latest_change(run):
    ask(run, "Use the median", edit(replacing(".mean()", ".median()")), reply("Done."))
    script = [
        part
        for _ in range(30)
        for part in (call("search_knowledge_base", query="leakage"), reply("Well. " * 400))
    ]
    with standing_in(StandIn(*script)) as model:
        for number in range(30):
            asked = Asked(message=f"Question {number}: " + "and more " * 300)
            assert asyncio.run(Session().follow_up(run, asked, {})).status == "completed"
    last = model.prompt(58)
    assert max(map(model.tokens, range(60))) <= 20_000
    assert "User: Use the median" in last and "User: Question 28" in last
    assert "User: Question 3:" not in last
    assert last.count("search_knowledge_base(") == last.count('"leakage"}) -> ok') > 0


def test_a_kill_during_a_turn_leaves_the_previous_version_whole(run):
    before = files(run)
    slow = {"op": "insert_code", "new": "import time; open('begun', 'w').close(); time.sleep(600)"}
    with standing_in(StandIn(edit(replacing(".mean()", ".median()"), slow))):  # noqa: SIM117
        with started("ask", run, "Use the median") as process:
            wait_for((run / "begun").exists)
            process.kill()
    assert [
        (run / "notebook.ipynb").read_bytes(),
        output_path(run, "model.pkl").read_bytes(),
    ] == before
    assert nbpilot("resume", run).returncode == 0
    assert files(run) == before
    assert nbpilot("verify", run).returncode == 0


def test_the_users_own_pages_reach_the_step_which_names_those_that_it_used(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "rules.md").write_text("# House rules\n\nAlways give fares in guineas.")
    (tmp_path / "notes" / "plots.md").write_text("# Plots\n\nAlways draw in green.")
    golden = Golden(tmp_path)
    cells = write(MEAN, guidance_used=["user/rules.md", "card/never-shown"])
    golden.run(plan(), cells, answer(), knowledge=tmp_path / "notes")
    assert "in guineas" in golden.model.prompt(1) and "in green" in golden.model.prompt(1)
    used = [cell for cell in sources(golden.out, "markdown") if "Guidance used" in cell]
    assert used == ["*Guidance used: House rules.*"]


def test_with_no_key_the_answer_is_cards_and_findings_cited(run):
    talk = json.loads(nbpilot("ask", run, "What is a median, and twice the fare?", "--json").stdout)
    assert {"card/median", "double-1-2"} <= {source["id"] for source in talk["sources"]}
    assert "Twice the mean fare is 84.0." in talk["reply"]
    assert "needs one" in talk["reply"]
    assert (talk["version"], journal_of(run, "asked")[0]["engine"]) == (None, "builtin")


@pytest.mark.parametrize(
    ("message", "is_change"),
    [("Leave out the fare", True), ("Could you plot it?", True), ("Use mean or median?", False)],
)
def test_with_no_key_a_change_is_declined_rather_than_searched_for(run, message, is_change):
    assert nbpilot("ask", run, message).stdout.startswith("Nothing was changed") == is_change
