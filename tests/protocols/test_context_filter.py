from nbpilot_protocols.context_filter import apply_filter
from nbpilot_protocols.observation import Observation
from nbpilot_protocols.planning import ContextFilter
from nbpilot_protocols.shapes import as_request

VARIABLES = {"losses": [9, 8, 7, 6, 5, 4, 3], "note": "x" * 60_000, "other": 1}


def filtered(live=None, **rules):
    observation = Observation.model_validate(
        {
            "location": {"current": {"step_id": "s"}, "progress": {"steps": {"focus": "look"}}},
            "context": {
                "variables": VARIABLES,
                "effects": {"current": ["a1", "b2", "a3", "b4"], "history": ["h1", "h2"]},
                "FSM": {"state": "BEHAVIOR_RUNNING"},
            },
        }
    )
    return apply_filter(as_request(observation), ContextFilter(**rules), live or {})


def test_it_keeps_only_the_named_variables_and_levels():
    request = filtered(variables_to_include=["losses"], focus_to_include=["steps"])
    assert request["context"].keys() == {"variables", "effects"}
    assert request["context"]["variables"] == {"losses": VARIABLES["losses"]}
    assert request["location"].keys() == {"current", "progress"}
    assert list(request["location"]["progress"]) == ["steps"]
    assert request["location"]["progress"]["steps"].keys() == {"focus", "current_outputs"}
    assert Observation.model_validate(request).location.progress.steps.current.id == "s"


def test_summaries():
    def summary(rule):
        return filtered(variables_to_summarize={"losses": rule})["context"]["variables"]["losses"]

    assert summary("last_2_only") == [4, 3]
    assert summary("last_0_only") == []
    assert summary("head_only") == [9, 8, 7, 6, 5]
    assert summary("shape_only") == {"type": "list", "shape": [7]}
    assert summary("describe_only")["mean"] == 6


def test_the_kernel_wins_over_a_stored_value():
    request = filtered({"losses": "live"}, variables_to_summarize={"losses": "head_only"})
    assert request["context"]["variables"] == {"losses": "live"}


def test_a_missing_variable_warns_whatever_the_limits(caplog):
    context = filtered(
        variables_to_include=["gone", "lost"],
        variables_to_summarize={"lost": "shape_only"},
        effects_config={"current_limit": 0},
    )["context"]
    assert [line[:7] for line in context["effects"]["current"]] == ["⚠️ WARN"] * 2
    assert "gone" in context["effects"]["current"][0]
    assert list(context["variables"]) == ["lost"]
    assert "gone" in caplog.text


def test_an_included_variable_is_capped_and_says_so():
    note = filtered(variables_to_include=["note"])["context"]["variables"]["note"]
    assert len(note["text"]) == 50_000
    assert "60,002" in note["cut"]


def test_limits_keep_the_newest_effects_that_match():
    def effects(**config):
        return filtered(effects_config=config)["context"]["effects"]

    assert effects(current_limit=3) == {"current": ["b2", "a3", "b4"], "history": []}
    assert effects(include_current=False, include_history=True, history_limit=1) == {
        "current": [],
        "history": ["h2"],
    }
    assert effects(current_limit=1, patterns={"include": ["^a"]})["current"] == ["a3"]
    assert effects(patterns={"exclude": ["[24]", "("]})["current"] == ["a1", "a3"]
