"""Each kind of trap in a table, in a real kernel. The plan is cut after the integrity checks."""

import asyncio
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from builtin.synthetic import amounts, classes, completed, kinds, predicting, run, saved, warned
from nbpilot_client import service
from nbpilot_client.runner.session import Session
from nbpilot_client.store.records import Decided
from nbpilot_server.analyses import predict, registry
from support.runs import prose_of


@pytest.fixture(autouse=True)
def integrity_only(monkeypatch):
    cut = replace(predict.ANALYSIS, chapters=lambda facts: predict.chapters(facts)[:1])
    monkeypatch.setitem(registry.ANALYSES, "predict", cut)


def test_leaks_of_an_amount_in_any_form_and_columns_that_say_nothing(tmp_path):
    rng, table = np.random.default_rng(1), amounts(600)
    y = table["y"] = (100 * np.exp(table["y"] / 3)).round(2)
    leaks = {
        "copy": y,
        "logged": np.log(y),
        "inverted": 1 / y,
        "noisy": y * rng.normal(1, 0.01, 600),
        "is_high": y > y.median(),
        "band": pd.qcut(y, 4, labels=["low", "fair", "good", "top"]).astype(str),
        "y_per_b": y / table["b"],
    }
    identifiers = {
        "id": range(600),
        "token": [f"{number:x}-k9" for number in rng.integers(2**40, size=600)],
        "order_no": 70_000 + rng.permutation(600),
    }
    table = table.assign(
        **leaks,
        **identifiers,
        honest=y * rng.lognormal(0, 0.15, 600),
        unique_measurement=rng.normal(size=600),
        always=1,
        never=np.nan,
        private=rng.normal(size=600),
    )

    result = completed(tmp_path, table, **predicting(exclude=["private"]))

    assert kinds(result) == {
        **dict.fromkeys(leaks, "leak"),
        **dict.fromkeys(identifiers, "identifier"),
        "always": "constant",
        "never": "constant",
        "private": "requested",
    }
    assert "rank correlation 1.0000" in prose_of(result.folder)


def test_leaks_of_a_class_in_any_form(tmp_path):
    rng, table = np.random.default_rng(1), amounts(600)
    left = table["y"] > 1
    leaks = {
        "score": table["y"],
        "status": left.map({True: "gone", False: "here"}),
        "mostly": left ^ (rng.random(600) < 0.012),
        "refund": pd.Series(rng.uniform(1, 50, 600)).where(left),
        "note": [
            f"called on day {day} and {'cancelled' if gone else 'asked'} about plan {day % 7}"
            for day, gone in enumerate(left)
        ],
    }
    table = table.assign(**leaks, honest=table["y"] + rng.normal(0, 0.6, 600), y=left.astype(int))

    assert kinds(completed(tmp_path, table)) == dict.fromkeys(leaks, "leak")


def test_two_columns_that_dwarf_the_rest_are_kept_with_a_warning(tmp_path):
    rng, table = np.random.default_rng(1), amounts(600)
    joined = rng.random(600) < 0.6
    spent = rng.lognormal(4, 1, 600) * (joined & (rng.random(600) < 0.98))
    table = table.assign(y=joined, spent=spent, monthly=spent / rng.integers(1, 12, 600))

    result = completed(tmp_path, table)

    assert kinds(result) == {}
    assert warned(result, "`spent` is kept") and warned(result, "`monthly` is kept")


def test_parts_of_the_target_leak_but_a_column_named_as_an_input_stays(tmp_path):
    rng, table = np.random.default_rng(1), amounts(300)
    table["members"], table["guests"] = rng.poisson(40, 300), rng.poisson(30, 300)
    table["y"] = table["members"] + table["guests"]
    table["quote"] = 1.2 * table["y"]

    result = completed(tmp_path, table, **predicting(keep=["quote"]))

    assert kinds(result) == {"members": "leak", "guests": "leak"}
    assert warned(result, "`quote` is kept")


def test_whoever_steps_through_is_asked_about_a_leak_and_can_keep_it(tmp_path):
    offered = []

    class Keeper:
        async def decide(self, decision, ledger, look):
            offered.extend(candidate.id for candidate in decision.candidates)
            keep = "leak:keep:twin" if "leak:keep:twin" in offered[-2:] else ""
            return Decided(action="accept", candidate_id=keep)

    table = amounts(200).assign(twin=lambda table: 2 * table["y"])
    options = {"out": tmp_path, "engine": "builtin"}
    result = asyncio.run(service.start(Session(pilot=Keeper()), "Predict y", table, options))

    assert offered == ["leak:drop:twin", "leak:keep:twin"]
    assert (result.status, result.excluded_columns) == ("completed", {})
    assert warned(result, "`twin` is kept")


def test_a_sample_is_stated_and_rows_equal_by_chance_are_kept(tmp_path):
    table = classes(40_000).drop(columns="b")
    table["a"] = table["a"].round()

    result = completed(tmp_path, table, time_budget=1)

    assert warned(result, "seeded random sample")
    assert not warned(result, "duplicates")
    assert "separate observations" in prose_of(result.folder)


def customers():
    """Few plans and counts, and amounts that follow from them, so that most rows agree."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"seats": rng.integers(1, 30, 5000), "months": rng.integers(1, 6, 5000)})
    price = rng.choice([9, 25, 70], 5000)
    table = table.assign(plan=price, monthly=price * table["seats"])
    table = table.assign(total=table["monthly"] * table["months"], y=rng.random(5000) < 0.08)
    return table.assign(customer_id=[f"C{n}" for n in range(5000)])


def rows_split(result):
    return int(
        re.search(r"of ([\d,]+) rows\)\. It is set", prose_of(result.folder))[1].replace(",", "")
    )


@pytest.mark.parametrize(
    ("table", "spec", "rows", "said"),
    [
        (customers(), {}, 5000, "different identifiers are different rows"),
        (customers().drop(columns="customer_id"), {}, 5000, "set `duplicates` to `drop`"),
        (pd.concat([amounts(100)] * 2), {}, 100, "set `duplicates` to `keep`"),
        (pd.concat([amounts(100)] * 2), {"duplicates": "keep"}, 200, "As you asked"),
        (pd.concat([amounts(100)] * 3), {"duplicates": "drop"}, 100, "as you asked"),
    ],
    ids=["identified", "anonymous", "copied", "kept", "dropped"],
)
def test_only_copies_are_dropped_and_the_spec_can_overrule_that(tmp_path, table, spec, rows, said):
    result = completed(tmp_path, table.reset_index(drop=True), **predicting(**spec))
    assert rows_split(result) == rows
    assert said in prose_of(result.folder)


def test_named_features_alone_are_used_even_an_identifier_or_a_leak(tmp_path):
    table = amounts(200).assign(id=range(200), twin=lambda table: 2 * table["y"])

    result = completed(tmp_path, table, **predicting(features=["A", "id", "twin"]))

    assert kinds(result) == {"b": "requested", "c": "requested"}
    assert warned(result, "`twin` is kept") and warned(result, "identifier: `id`")


def test_a_filter_that_leaves_one_class_is_refused(tmp_path):
    table = classes(100).assign(sure=lambda table: table["y"] == "yes")
    result = run(tmp_path, table, **predicting(where=[{"column": "sure", "value": True}]))
    assert "only one value in the selected rows" in result.message


def test_of_many_columns_the_strongest_go_on(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(120, 150)).round(2)).add_prefix("gene")
    table["y"] = table["gene140"] + rng.normal(size=120)

    result = completed(tmp_path, table)

    assert warned(result, "100 strongest of 150")
    assert "the strongest, `gene140`" in prose_of(result.folder)


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        (amounts(8), "Only 8 rows"),
        (amounts(50).assign(y=3), "only one value"),
        (amounts(50).assign(y=[f"name {n}" for n in range(50)]), "too many to learn"),
        (amounts(16).assign(y=list("pqrs") * 4), "No class has 5 rows"),
    ],
)
def test_what_cannot_be_learned_is_refused_with_the_reason(tmp_path, table, reason):
    result = run(tmp_path, table)
    assert result.status == "failed"
    assert reason in result.message


def test_of_a_file_too_large_to_load_the_sample_and_the_whole_are_told_apart(tmp_path, monkeypatch):
    monkeypatch.setattr("nbpilot_client.intake.size.SAMPLE_ROWS", (200, 200))

    result = run(tmp_path, saved(tmp_path, large=amounts(1500)))

    assert result.status == "completed"
    assert warned(result, "of its 1,500 rows (seed 0), unless it says otherwise")
    assert "are exact, from all rows" in prose_of(result.folder)
