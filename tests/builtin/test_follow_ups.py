"""Problems of several sentences, follow-ups and answers, from words to files, with no key."""

import asyncio
import json
from pathlib import Path

import pandas as pd
import pytest

from builtin.synthetic import amounts, completed, model_of, run
from corpus.tables import TABLES
from nbpilot_client import service
from nbpilot_client.runner.session import Session
from nbpilot_client.store.records import Decided
from support.runs import prose_of, result_in, runs_again, sources
from support.serving import nbpilot


@pytest.fixture(scope="module")
def orders(tmp_path_factory):
    path = tmp_path_factory.mktemp("orders") / "orders.csv"
    TABLES["orders"]().to_csv(path, index=False)
    return path


def ask(folder, message):
    done = nbpilot("ask", folder, message, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def table(folder, name):
    return pd.read_csv(Path(folder) / result_in(folder)["tables"][name], index_col=0).iloc[:, -1]


def test_several_sentences_make_one_notebook_with_one_summary(tmp_path, orders):
    problem = "Our top 10 customers by revenue. Is discount related to units? Units by region."
    result = completed(tmp_path, orders, problem)

    rows = pd.read_csv(orders)
    totals = rows.groupby("customer_name")["revenue"].sum().nlargest(10)
    assert table(result.folder, "answer").to_dict() == pytest.approx(totals.to_dict())
    assert table(result.folder, "answer_2").sum() == rows["units"].sum()
    assert all(name in result.answer for name in totals.index)
    assert [spec.kind for spec in result.specs] == ["query", "explore", "query"]
    top = sources(result.folder, "markdown")[1:4]
    assert [text.partition("\n")[0] for text in top] == ["## Summary", "---", "---"]
    assert runs_again(result.folder)


def test_a_follow_up_adds_a_section_or_redoes_the_last(tmp_path, orders):
    folder, rows = completed(tmp_path, orders, "revenue by region").folder, pd.read_csv(orders)
    before = table(folder, "answer")

    reply = ask(folder, "mean cost by channel")["reply"]
    means = rows.groupby("channel")["cost"].mean()
    assert f"{means['online']:,.2f}" in reply
    assert table(folder, "answer_2").to_dict() == pytest.approx(means.to_dict())

    ask(folder, "now only for 2024")
    means = rows[rows["order_date"].str.startswith("2024")].groupby("channel")["cost"].mean()
    assert table(folder, "answer_2").to_dict() == pytest.approx(means.to_dict())
    assert table(folder, "answer").equals(before)
    assert [bool(spec.get("where")) for spec in result_in(folder)["specs"]] == [False, True]
    assert prose_of(folder).count("The question was read as") == 2

    unread = ask(folder, "mean turnip by channel")
    assert "“turnip”" in unread["reply"]
    assert not unread["diff"]
    assert nbpilot("verify", folder).returncode == 0


def test_a_change_to_a_prediction_refits_its_model(tmp_path):
    result = completed(tmp_path, amounts(150))
    ask(result.folder, "mean y by c")

    ask(result.folder, "leave out a")

    after = result_in(result.folder)
    assert list(model_of(result).feature_names_in_) == ["b", "c"]
    assert after["metrics"]["rmse"] > 1.5 * result.metrics["rmse"]
    assert (after["task"]["target"], list(after["excluded_columns"])) == ("y", ["a"])
    assert [spec["kind"] for spec in after["specs"]] == ["predict", "query"]
    assert prose_of(result.folder).count("## Summary") == 1


def test_unread_words_stop_the_run_and_an_answer_settles_it(tmp_path, orders):
    stopped = run(tmp_path, orders, "total revenue for the Nrth")
    assert (stopped.status, sources(stopped.folder)) == ("needs_input", [])

    [wording, *_] = stopped.clarification.options
    assert nbpilot("resume", stopped.folder, "--answer", wording).returncode == 0

    north = pd.read_csv(orders).query("region == 'North'")["revenue"].sum()
    assert f"{north:,.2f}" in result_in(stopped.folder)["answer"]


def test_feedback_changes_the_spec_or_adds_one_and_the_run_goes_back_for_it(tmp_path, orders):
    feedback = {"Pick out the answer": ["only for the North", "also units by product"]}

    class Reviewer:
        async def decide(self, decision, ledger, look):
            if decision.kind == "code" and feedback.get(decision.title):
                return Decided(action="regenerate", feedback=feedback[decision.title].pop(0))
            return Decided(action="accept")

    options = {"out": tmp_path, "engine": "builtin"}
    session = Session(pilot=Reviewer())
    result = asyncio.run(service.start(session, "top 2 channels by revenue", orders, options))

    rows = pd.read_csv(orders)
    north = rows.query("region == 'North'").groupby("channel")["revenue"].sum().nlargest(2)
    assert result.status == "completed", result.message
    assert table(tmp_path, "answer").to_dict() == pytest.approx(north.to_dict())
    assert table(tmp_path, "answer_2").sum() == rows["units"].sum()
