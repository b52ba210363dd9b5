import json

import pytest

from nbpilot_client import InputError
from nbpilot_client.transition import apply_transition
from support.serving import ROOT, nbpilot

EXAMPLES = ROOT / "examples" / "states"


@pytest.fixture
def apply(tmp_path):
    def applied(state, *documents):
        for document in documents:
            text = document if isinstance(document, str) else json.dumps(document)
            (tmp_path / "s.json").write_text(json.dumps(state), encoding="utf-8")
            (tmp_path / "t").write_text(text, encoding="utf-8")
            apply_transition(tmp_path / "s.json", tmp_path / "t", tmp_path / "o.json", indent=True)
            state = json.loads((tmp_path / "o.json").read_text(encoding="utf-8"))
        return state

    return applied


@pytest.fixture
def idle():
    return json.loads((EXAMPLES / "idle.json").read_text())


@pytest.fixture
def running(apply, idle):
    return apply(idle, *(path.read_text() for path in sorted(EXAMPLES.glob("[123]-*.xml"))))


def reflection(flag, next_state, status="passed", name="current_step_is_complete"):
    return (
        f'<reflection {name}="{flag}"><evaluation><acceptance_validation>'
        f'<criterion status="{status}">len(df) > 0</criterion></acceptance_validation></evaluation>'
        f"<decision><next_state>{next_state}</next_state></decision></reflection>"
    )


def where(state):
    current = state["observation"]["location"]["current"]
    return state["state"]["FSM"]["state"], current["stage_id"], current["step_id"]


def completed(state, level):
    entries = state["observation"]["location"]["progress"][level]["completed"]
    return [entry[f"{level[:-1]}_id"] for entry in entries]


def test_the_examples_lead_from_idle_to_the_second_step(apply, running):
    assert where(running) == ("BEHAVIOR_RUNNING", "data", "load")
    state = apply(running, (EXAMPLES / "4-reflection.xml").read_text())
    location = state["observation"]["location"]
    assert where(state) == ("STEP_RUNNING", "data", "gaps")
    assert (completed(state, "behaviors"), completed(state, "steps")) == (["load_b1"], ["load"])
    assert location["progress"]["steps"]["completed"][0]["artifacts_produced"] == ["df"]
    assert location["progress"]["stages"]["current_outputs"]["produced"][0]["name"] == "df"
    assert location["goals"] == "Count the missing values of each column."
    assert state["state"]["variables"]["df"] == "DataFrame, 2930 rows"


@pytest.mark.parametrize(
    ("flag", "next_state", "expected", "steps", "stages"),
    [
        ("true", "step_running", ("STEP_RUNNING", "data", "gaps"), ["load"], []),
        ("TRUE", "STEP_COMPLETE", ("STEP_COMPLETED", "data", None), ["load"], []),
        ("true", "STATE_Stage_Running", ("STAGE_RUNNING", "model", None), ["load"], ["data"]),
        ("true", "STAGE_COMPLETED", ("STAGE_COMPLETED", None, None), ["load"], ["data"]),
        ("false", "STATE_Behavior_Running", ("BEHAVIOR_RUNNING", "data", "load"), [], []),
        ("false", "STATE_Step_Running", ("BEHAVIOR_RUNNING", "data", "load"), [], []),
    ],
)
@pytest.mark.parametrize("name", ["current_step_is_complete", "current_behavior_is_complete"])
def test_the_table_of_the_spec(apply, running, name, flag, next_state, expected, steps, stages):
    state = apply(running, reflection(flag, next_state, name=name))
    assert where(state) == expected
    assert (completed(state, "steps"), completed(state, "stages")) == (steps, stages)


def test_the_last_step_ends_its_stage(apply, running):
    state = apply(running, *[reflection("true", "STEP_RUNNING")] * 2)
    assert where(state) == ("STAGE_COMPLETED", None, None)
    assert completed(state, "steps") == ["load", "gaps"]


def test_a_second_behavior_keeps_the_first(apply, running):
    second = '<behavior id="again" step_id="load"><task>Try a semicolon</task></behavior>'
    state = apply(running, reflection("false", "BEHAVIOR_RUNNING"), second)
    assert state["observation"]["location"]["current"]["behavior_id"] == "again"
    assert state["observation"]["location"]["current"]["behavior_iteration"] == 2
    assert completed(state, "behaviors") == ["load_b1"]


def test_a_stage_reflection(apply, running):
    def stage(flag, next_state, more=""):
        decision = f"<decision><next_state>{next_state}</next_state></decision>"
        return f'<stage_reflection stage_is_complete="{flag}">{decision}{more}</stage_reflection>'

    between = apply(running, reflection("true", "STEP_COMPLETED"))
    focus = "<if_continuing_stage><next_step_focus>Count</next_step_focus></if_continuing_stage>"
    state = apply(
        between, stage("false", "STEP_RUNNING", f"<context_for_next>{focus}</context_for_next>")
    )
    assert where(state) == ("STEP_RUNNING", "data", "gaps")
    assert state["observation"]["location"]["progress"]["steps"]["focus"] == "Count"
    assert where(apply(between, stage("true", "STAGE_COMPLETED")))[0] == "STAGE_COMPLETED"


def test_target_achieved_speaks_of_the_level_of_the_state(apply, running):
    reply = {"targetAchieved": True, "context_update": {"variables": {"k": 1}}}
    states = [where(apply(running, *[reply] * times))[0] for times in (1, 2, 3)]
    assert states == ["STEP_COMPLETED", "STAGE_COMPLETED", "WORKFLOW_COMPLETED"]
    assert apply(running, reply)["state"]["variables"]["k"] == 1


def test_a_live_request_keeps_its_envelope_its_ids_and_its_unknown_fields(apply):
    steps = {"completed": [], "current": "a", "remaining": ["b"], "colour": "red"}
    location = {
        "current": {"stage_id": "s", "step_id": "a", "behavior_id": "behavior_001", "extra": 1},
        "progress": {"stages": {"current": "s"}, "steps": steps},
        "goals": {"stage": "Big", "step": "Small", "behavior": None},
    }
    context = {
        "effects": {"current": ["42"]},
        "FSM": {"state": "action_completed", "transition": []},
    }
    request = {"observation": {"location": location, "context": context}, "options": {"x": None}}
    state = apply(request, reflection("true", "STEP_RUNNING"))
    after = state["observation"]["location"]
    assert state.keys() == request.keys()
    assert state["options"] == {"x": None}
    assert after["progress"]["steps"] == steps | {
        "completed": ["a"],
        "current": "b",
        "remaining": [],
    }
    assert (after["current"]["extra"], after["goals"]["stage"]) == (1, "Big")
    assert state["observation"]["context"]["effects"] == {"current": ["42"]}
    assert state["observation"]["context"]["FSM"]["state"] == "STEP_RUNNING"
    assert state["observation"]["context"]["FSM"]["transition"] == []


def test_unknown_fields_move_with_their_entry(apply, running):
    running["observation"]["location"]["progress"]["steps"]["current"]["owner"] = "北京"
    steps = apply(running, reflection("true", "STEP_RUNNING"))["observation"]["location"][
        "progress"
    ]["steps"]
    assert steps["completed"][0]["owner"] == "北京"
    assert "owner" not in steps["current"]


@pytest.mark.parametrize(
    ("fsm_state", "document", "cause"),
    [
        ("BEHAVIOR_RUNNING", reflection("true", "STEP_RUNNING", "failed"), "a criterion failed"),
        ("BEHAVIOR_RUNNING", reflection("true", "banana"), "banana"),
        ("BEHAVIOR_RUNNING", reflection("true", "IDLE"), "cannot lead to IDLE"),
        ("BEHAVIOR_RUNNING", reflection("false", "STEP_COMPLETED"), "cannot lead to"),
        ("BEHAVIOR_RUNNING", '<stages><stage id="x"/></stages>', "START_WORKFLOW is not allowed"),
        ("BEHAVIOR_RUNNING", '<behavior id="x" step_id="gaps"/>', "belongs to the step"),
        ("BEHAVIOR_RUNNING", "[1]", "not a planning reply"),
        ("IDLE", reflection("true", "STEP_RUNNING"), "no forward path"),
        ("WORKFLOW_COMPLETED", reflection("true", "STEP_RUNNING"), "no forward path"),
        ("CANCELLED", reflection("false", "BEHAVIOR_RUNNING"), "no forward path"),
        ("napping", reflection("true", "STEP_RUNNING"), "FSM.state"),
    ],
)
def test_refusals(apply, running, fsm_state, document, cause):
    running["state"]["FSM"]["state"] = fsm_state
    with pytest.raises(InputError, match=cause):
        apply(running, document)


def test_the_command_writes_the_state_or_nothing(tmp_path):
    def command(transition):
        files = ["--state-file", EXAMPLES / "idle.json", "--transition-file", transition]
        return nbpilot("apply-transition", *files, "--output", tmp_path / "out.json")

    refused = command(EXAMPLES / "4-reflection.xml")
    assert (refused.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "no forward path from IDLE" in refused.stderr
    assert "Traceback" not in refused.stderr
    assert command(EXAMPLES / "1-stages.xml").stdout == "IDLE -> STAGE_RUNNING\n"
    assert where(json.loads((tmp_path / "out.json").read_text()))[1] == "data"
