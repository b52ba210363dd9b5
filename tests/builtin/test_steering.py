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
    base = described(tmp_path_factory.mktemp("steering"), table)

    async def start(step, choices=(), said=None, skipped=None, problem="Predict y"):
        engine, run = BuiltinEngine(), base.replace(problem=problem)
        proposal = await engine.plan(asking(run, "IDLE"))
        plan = proposal.context_update.workflow_update.workflow.stages
        steps = [each.id for stage in plan for each in stage.steps]
        done = [each for each in steps[: steps.index(step)] if each != skipped]
        run = run.replace(
            plan=plan,
            choices=list(choices),
            guidance=[Guidance(step=step, text=said)] if said else [],
            engine_state=proposal.engine_state | {"kept": KEPT if done else {}, "done": done},
        )
        reply = await engine.plan(asking(run, "STEP_RUNNING", step))
        run = run.replace(engine_state=reply.engine_state or run.engine_state)
        lines = [line async for line in engine.generate(asking(run, "BEHAVIOR_RUNNING", step))]
        return reply, "\n".join(line.content for line in lines if getattr(line, "is_code", False))

    return lambda *arguments, **options: asyncio.run(start(*arguments, **options))


@pytest.mark.parametrize(
    ("step", "recommended", "other"),
    [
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
    assert 'NUMBERS = ["a"]' in at("features", ["missing:drop"])[1]


@pytest.mark.parametrize(("choices", "said"), [(["target:c"], None), ([], "predict c")])
def test_another_kind_of_target_changes_the_plan(at, choices, said):
    reply, _ = at("load", choices, said)
    name = reply.context_update.workflow_update.workflow.name
    assert name.startswith("predict c (classification)")


@pytest.mark.parametrize(
    ("step", "said", "understood", "code"),
    [
        ("features", "leave out b", "without b", 'NUMBERS = ["a"]'),
        ("features", "impute the gaps", "gaps", "FILL = "),
        ("split", "split by c", "grouped split by c", 'GROUP = "c"'),
        ("evaluation", "use MAE", "judged by MAE", "return np.abs(actual - predicted)"),
    ],
)
def test_feedback_is_acted_on_and_acknowledged(at, step, said, understood, code):
    reply, written = at(step, said=said)
    assert reply.user_message.startswith("Understood: predict y")
    assert understood in reply.user_message
    assert code in written


@pytest.mark.parametrize(
    ("said", "step"), [("use a random split", "split"), ("only for the north", "select")]
)
def test_feedback_on_what_an_earlier_step_settled_goes_back_to_it(at, said, step):
    stop = at("evaluation", said=said)[0].stop
    assert (stop.status, stop.go_back) == ("paused", step)


def test_feedback_that_is_a_further_question_adds_a_section(at):
    reply, _ = at("features", said="also mean a by c")
    stages = reply.context_update.workflow_update.workflow.stages
    assert [step.id for stage in stages for step in stage.steps][-1] == "summary-2"


def test_feedback_that_is_not_understood_changes_nothing_and_says_so(at):
    reply, code = at("evaluation", said="try harder")
    assert reply.user_message.startswith("That feedback changes nothing")
    assert "“harder”" in reply.user_message
    assert code == at("evaluation")[1]


def test_only_skipping_an_essential_step_stops_the_run(at):
    assert "'Split off the holdout' was skipped" in at("screen", skipped="split")[0].stop.message
    assert at("features", skipped="gaps")[0].stop is None
    filtered = at("rows", skipped="select", problem="Predict y for the north")[0]
    assert "'Select the rows' was skipped" in filtered.stop.message
