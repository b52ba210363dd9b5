"""Candidates, feedback and skipped steps, as the engine's replies. No kernel runs here."""

import asyncio

import numpy as np
import pandas as pd
import pytest

from builtin.synthetic import amounts, described
from nbpilot_protocols.request import Guidance, Request
from nbpilot_server.engines.builtin import BuiltinEngine


def frame(**rows):
    columns = list(next(iter(rows.values())))
    return {"index": list(rows), "columns": columns, "data": [[*r.values()] for r in rows.values()]}


KEPT = {
    "clocks": frame(day={"values": 200, "in file order": True}),
    "constant": [],
    "notable": frame(twin={"explains target": 0.99, "rank correlation": 1.0}),
    "strongest": {"index": ["twin", "a", "b", "c"], "data": [0.99, 0.7, 0.1, 0.1]},
}


def asking(run, state, step=None):
    location = {"current": {"stage_id": step and "stage", "step_id": step}}
    observation = {"location": location, "context": {"FSM": {"state": state}}}
    return Request.model_validate({"observation": observation, "run": run})


@pytest.fixture(scope="module")
def at(tmp_path_factory):
    """The reply as a step starts, and the code that it then writes."""
    table = amounts(200).assign(day=pd.date_range("2022-01-01", periods=200))
    table = table.assign(twin=table["y"], b=table["b"].where(np.arange(200) % 3 == 0))
    run = described(tmp_path_factory.mktemp("steering"), table, "Predict y for each c")
    proposal = asyncio.run(BuiltinEngine().plan(asking(run, "IDLE")))
    plan = proposal.context_update.workflow_update.workflow.stages
    steps = [step.id for stage in plan for step in stage.steps]

    async def start(step, choices=(), said=None, skipped=None):
        done = [each for each in steps[: steps.index(step)] if each != skipped]
        steered = run.replace(
            plan=plan,
            choices=list(choices),
            guidance=[Guidance(step=step, text=said)] if said else [],
            engine_state={"kept": KEPT if done else {}, "done": done},
        )
        request = asking(steered, "STEP_RUNNING", step)
        lines = [line async for line in BuiltinEngine().generate(request)]
        code = "\n".join(line.content for line in lines if getattr(line, "is_code", False))
        return await BuiltinEngine().plan(request), code

    return lambda *arguments, **options: asyncio.run(start(*arguments, **options))


@pytest.mark.parametrize(
    ("step", "recommended", "other"),
    [
        ("load", "target:y", "target:c"),
        ("split", "split:temporal:day", "split:random"),
        ("exclude", "leak:drop:twin", "leak:keep:twin"),
        ("features", "missing:flag", "missing:drop"),
        ("evaluation", "metric:rmse", "metric:mae"),
    ],
)
def test_a_judgement_call_offers_candidates_and_follows_the_pick(at, step, recommended, other):
    for choices, selected in [
        ([], recommended),
        ([other], other),
        ([other, recommended], recommended),
    ]:
        candidates = at(step, choices)[0].candidates
        assert 2 <= len(candidates) <= 3
        assert [each.id for each in candidates if each.recommended] == [recommended]
        assert [each.id for each in candidates if each.selected] == [selected]


def test_picks_shape_the_code(at):
    assert "train_test_split" in at("split", ["split:random"])[1]
    assert 'NUMBERS = ["a", "b"]' in at("features")[1]
    assert 'NUMBERS = ["a", "twin"]' in at("features", ["leak:keep:twin", "missing:drop"])[1]


def test_another_kind_of_target_changes_the_plan(at):
    reply, _ = at("load", ["target:c"])
    assert reply.context_update.workflow_update.workflow.name == "Predict c (classification)"


@pytest.mark.parametrize(
    ("step", "said", "understood", "code"),
    [
        ("features", "leave out b but keep twin", "leave out b and keep twin", '["a", "twin"]'),
        ("features", "impute the gaps", "fill the gaps", "FILL = "),
        ("split", "split by c", "use a grouped split by c", 'GROUP = "c"'),
        ("evaluation", "use MAE", "rank models by MAE", "return np.abs(actual - predicted)"),
    ],
)
def test_feedback_is_acted_on_and_acknowledged(at, step, said, understood, code):
    reply, written = at(step, said=said)
    assert reply.user_message == f"Understood: {understood}."
    assert code in written


def test_feedback_that_comes_too_late_or_means_nothing_says_what_would_work(at):
    reply, code = at("evaluation", said="use a random split")
    assert "changes nothing" in reply.user_message
    assert reply.user_message.endswith('can act on the metric ("use MAE").')
    assert code == at("evaluation")[1]
    assert "go back to that step" in at("compare", said="try harder")[0].user_message


def test_only_skipping_an_essential_step_stops_the_run(at):
    assert "'Split off the holdout' was skipped" in at("screen", skipped="split")[0].stop.message
    assert at("features", skipped="gaps")[0].stop is None
