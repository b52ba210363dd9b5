import pytest

from nbpilot_protocols.actions import Add, Done, UnknownAction, read_line
from nbpilot_protocols.planning import PlanningReply
from nbpilot_protocols.request import Request
from nbpilot_protocols.states import State
from nbpilot_protocols.wire import ProtocolError


@pytest.mark.parametrize(
    "name", ["behavior_completed", "STATE_Behavior_Completed", "BEHAVIOR_COMPLETE"]
)
def test_state_spellings(name):
    assert State(name) is State.BEHAVIOR_COMPLETED


def test_both_envelopes_and_every_entry_shape_give_one_model():
    def read(step, expected, effect, inside):
        location = {
            "current": {"step_id": "s"},
            "progress": {"steps": {"current": step, "current_outputs": {"expected": [expected]}}},
        }
        context = {
            "effects": {"current": [effect]},
            "notebook": {},
            "FSM": {"state": "step_running"},
        }
        body = (
            {"observation": {"location": location, "context": context}}
            if inside
            else {"observation": {"location": location}, "state": context}
        )
        observation = Request.model_validate(body).observation
        steps = observation.location.progress.steps
        [effect] = observation.context.effects.current
        return (
            steps.current.id,
            steps.current_outputs.expected[0].name,
            str(effect),
            observation.state,
        )

    expected = ("s", "df", "E: m", State.STEP_RUNNING)
    assert read("s", "df", "E: m", inside=True) == expected
    assert read({"step_id": "s"}, {"df": "d"}, {"type": "text", "text": "E: m"}, False) == expected
    error = {"type": "error", "error": {"name": "E", "message": "m", "traceback": []}}
    assert read({"step_id": "s"}, {"name": "df", "description": "d"}, error, True) == expected


def test_action_spellings():
    assert read_line({"action": {"type": "update_title", "content": " T "}}).text == "T"
    assert read_line({"action": "new_step", "content": "S"}).content == "S"
    fenced = Add(shot_type="action", content="Add code to the notebook:\n```python\nx = 1\n```")
    assert fenced.source == "x = 1"
    assert Add(content="```\nx\n```").source == "```\nx\n```"
    assert read_line({"keep_alive": True}) is None
    assert read_line({"done": True}) == Done()
    assert read_line({"error": "boom"}).message == "boom"


def test_bad_actions():
    with pytest.raises(UnknownAction, match="dance"):
        read_line({"action": {"action": "dance"}})
    with pytest.raises(ProtocolError, match="content"):
        read_line({"action": {"action": "add"}})


def test_continue_behaviors_is_read_before_target_achieved():
    def achieved(flag, **transition):
        return PlanningReply(targetAchieved=flag, transition=transition or None).achieved

    assert achieved(True)
    assert not achieved(True, continue_behaviors=True, target_achieved=True)
    assert achieved(False, target_achieved=True)
    assert PlanningReply(targetAchieved=True).wire() == {"targetAchieved": True}
