import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbpilot_fsm as fsm
from nbpilot_fsm import Event, IllegalTransition, table
from nbpilot_protocols.observation import Machine
from nbpilot_protocols.plan import StepsUpdate, WorkflowUpdate
from nbpilot_protocols.planning import ContextUpdate, PlanningReply
from nbpilot_protocols.states import State
from support.serving import ROOT


def workflow(next_stage=None, **stages):
    listed = [{"id": id, "steps": steps.split()} for id, steps in stages.items()]
    return WorkflowUpdate(workflow={"stages": listed}, next_stage_id=next_stage)


def after(*events):
    update = ContextUpdate(workflow_update=workflow(one="a b", two="c", three="d"))
    state = fsm.apply(fsm.initial({}), PlanningReply(targetAchieved=False, context_update=update))
    for event in events:
        state = fsm.fire(state, Event(event))
    return state


def plan(state):
    return {stage.id: " ".join(step.id for step in stage.steps) for stage in fsm.plan_of(state)}


def adopted(state, update):
    return fsm.fire(fsm.propose(state, update), Event.ACCEPT_PROPOSAL)


def test_the_reference_table_is_whole_and_ours_only_adds_to_it():
    assert len(table.REFERENCE) == 14
    assert sum(map(len, table.REFERENCE.values())) == 45
    assert len({event for row in table.REFERENCE.values() for event in row}) == 22
    assert all(row.keys().isdisjoint(table.REFERENCE[state]) for state, row in table.ADDED.items())


def test_the_diagram_in_the_docs_is_the_table():
    assert table.diagram() in (ROOT / "docs" / "protocol.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("state", State)
def test_an_illegal_event_raises_and_changes_nothing(state):
    running = after("START_STEP")
    there = running.replace(context=running.context.replace(machine=Machine(state=state)))
    before = there.model_dump()
    for event in set(Event) - table.TABLE[state].keys() - {Event.GO_BACK}:
        with pytest.raises(IllegalTransition, match=f"{event} is not allowed in {state}"):
            fsm.fire(there, event)
    assert there.model_dump() == before


@given(st.data())
def test_any_walk_keeps_the_hierarchy_sound(data):
    state = after()
    for _ in range(40):
        event = data.draw(
            st.sampled_from(
                sorted(table.TABLE[state.state].keys() - {Event.RESET} or [Event.RESET])
            )
        )
        before = state.model_dump()
        try:
            previous, state = state, fsm.fire(state, event)
        except IllegalTransition:
            assert state.model_dump() == before
            continue
        assert previous.model_dump() == before
        progress, position = state.location.progress, state.location.current
        assert position.step_id == (progress.steps.current and progress.steps.current.id)
        assert position.stage_id or not position.step_id
        assert position.step_id or not position.behavior_id
        steps = " ".join(plan(state).values()).split()
        assert steps == sorted(set(steps))
        assert list(plan(state)) in (["one", "two", "three"], [])


def test_there_is_no_next_step_after_the_last():
    with pytest.raises(IllegalTransition, match="no step remains"):
        after("START_STEP", "COMPLETE_STEP", "NEXT_STEP", "COMPLETE_STEP", "NEXT_STEP")


def test_behaviors_count_up_and_start_anew_in_each_step():
    twice = ("START_STEP", "START_BEHAVIOR", "COMPLETE_BEHAVIOR", "NEXT_BEHAVIOR")
    assert after(*twice).location.current.behavior_id == "a_b2"
    later = after(*twice, "COMPLETE_BEHAVIOR", "COMPLETE_STEP", "NEXT_STEP", "START_BEHAVIOR")
    assert later.location.current.behavior_iteration == 1
    assert later.location.progress.behaviors.completed == []


def test_a_proposal_waits_and_may_be_declined_even_across_a_cancel():
    state = after("START_STEP")
    pending = fsm.propose(state, StepsUpdate(stage_id="one", steps=["a", "x"]))
    assert (pending.state, plan(pending)) == (State.STEP_UPDATE_PENDING, plan(state))
    pending = fsm.fire(fsm.fire(pending, Event.CANCEL), Event.RESUME)
    accepted, declined = (
        fsm.fire(pending, e) for e in (Event.ACCEPT_PROPOSAL, Event.DECLINE_PROPOSAL)
    )
    assert (accepted.state, plan(accepted)["one"]) == (State.STEP_RUNNING, "a x")
    assert (declined.state, plan(declined)["one"]) == (State.STEP_RUNNING, "a b")


def test_an_update_during_an_action_takes_the_reference_path():
    pending = fsm.propose(after("START_STEP", "START_BEHAVIOR", "START_ACTION"), workflow(one="a"))
    confirmed = fsm.fire(pending, Event.UPDATE_WORKFLOW_CONFIRMED)
    assert (confirmed.state, plan(confirmed)) == (State.ACTION_COMPLETED, {"one": "a"})


def test_the_reference_path_is_closed_before_a_stage_has_begun_a_step():
    pending = fsm.propose(after(), StepsUpdate(stage_id="one", steps=["x"]))
    with pytest.raises(IllegalTransition, match="begun no step"):
        fsm.fire(pending, Event.UPDATE_STEP_CONFIRMED)


def test_a_new_plan_keeps_finished_work_and_the_current_step():
    state = after("START_STEP", "COMPLETE_STEP", "NEXT_STEP")
    assert plan(adopted(state, StepsUpdate(stage_id="one", steps=["x"])))["one"] == "a b x"
    assert plan(adopted(state, StepsUpdate(stage_id="two", steps=["y"])))["two"] == "y"
    assert plan(adopted(state, workflow(new="n"))) == {"one": "a b", "new": "n"}
    jumped = adopted(state, workflow("three", one="a b z", two="c", three="d"))
    assert plan(jumped) == {"one": "a b", "three": "d"}


def test_a_plan_cannot_name_a_stage_that_is_not_there():
    with pytest.raises(IllegalTransition, match="nowhere"):
        adopted(after(), workflow("nowhere", one="a"))
    with pytest.raises(IllegalTransition, match="nowhere"):
        adopted(after(), StepsUpdate(stage_id="nowhere", steps=[]))


def test_going_back_restores_the_plan_of_that_time():
    earlier = after("START_STEP")
    later = adopted(after("START_STEP", "COMPLETE_STEP", "NEXT_STEP"), workflow(new="n"))
    back = fsm.go_back(later, earlier)
    assert (back.location.current.step_id, plan(back)) == ("a", plan(earlier))
    assert back.context.machine.last_transition == "GO_BACK"
    with pytest.raises(IllegalTransition):
        fsm.go_back(fsm.initial({}), earlier)
