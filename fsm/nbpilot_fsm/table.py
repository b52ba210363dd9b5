"""Every transition, in one table. The diagram in the docs is drawn from it."""

from enum import Enum, auto

from nbpilot_protocols.backports.enum import StrEnum
from nbpilot_protocols.states import State
from nbpilot_protocols.wire import ProtocolError


class IllegalTransition(ProtocolError):
    """An event or document that the current state does not allow."""


class Event(StrEnum):
    START_WORKFLOW = "START_WORKFLOW"
    START_STEP = "START_STEP"
    START_BEHAVIOR = "START_BEHAVIOR"
    START_ACTION = "START_ACTION"
    COMPLETE_ACTION = "COMPLETE_ACTION"
    COMPLETE_BEHAVIOR = "COMPLETE_BEHAVIOR"
    COMPLETE_STEP = "COMPLETE_STEP"
    COMPLETE_STAGE = "COMPLETE_STAGE"
    COMPLETE_WORKFLOW = "COMPLETE_WORKFLOW"
    NEXT_ACTION = "NEXT_ACTION"
    NEXT_BEHAVIOR = "NEXT_BEHAVIOR"
    NEXT_STEP = "NEXT_STEP"
    NEXT_STAGE = "NEXT_STAGE"
    UPDATE_WORKFLOW = "UPDATE_WORKFLOW"
    UPDATE_WORKFLOW_CONFIRMED = "UPDATE_WORKFLOW_CONFIRMED"
    UPDATE_WORKFLOW_REJECTED = "UPDATE_WORKFLOW_REJECTED"
    UPDATE_STEP = "UPDATE_STEP"
    UPDATE_STEP_CONFIRMED = "UPDATE_STEP_CONFIRMED"
    UPDATE_STEP_REJECTED = "UPDATE_STEP_REJECTED"
    FAIL = "FAIL"
    CANCEL = "CANCEL"
    RESET = "RESET"
    # Ours
    PROPOSE_WORKFLOW = "PROPOSE_WORKFLOW"
    PROPOSE_STEPS = "PROPOSE_STEPS"
    ACCEPT_PROPOSAL = "ACCEPT_PROPOSAL"
    DECLINE_PROPOSAL = "DECLINE_PROPOSAL"
    RESUME = "RESUME"
    GO_BACK = "GO_BACK"
    FOLLOW_UP = "FOLLOW_UP"


class Target(Enum):
    SUSPENDED = auto()  # the state that a proposal, a cancel or an error interrupted
    EARLIER = auto()  # the start of an earlier step or behavior


Table = dict[State, dict[Event, State | Target]]

_STOP: dict[Event, State | Target] = {Event.FAIL: State.ERROR, Event.CANCEL: State.CANCELLED}

# The 45 transitions of the reference client.
REFERENCE: Table = {
    State.IDLE: {Event.START_WORKFLOW: State.STAGE_RUNNING},
    State.STAGE_RUNNING: {
        Event.START_STEP: State.STEP_RUNNING,
        Event.COMPLETE_STAGE: State.STAGE_COMPLETED,
        **_STOP,
    },
    State.STEP_RUNNING: {
        Event.START_BEHAVIOR: State.BEHAVIOR_RUNNING,
        Event.COMPLETE_STEP: State.STEP_COMPLETED,
        **_STOP,
    },
    State.BEHAVIOR_RUNNING: {
        Event.START_ACTION: State.ACTION_RUNNING,
        Event.COMPLETE_BEHAVIOR: State.BEHAVIOR_COMPLETED,
        **_STOP,
    },
    State.ACTION_RUNNING: {
        Event.COMPLETE_ACTION: State.ACTION_COMPLETED,
        Event.UPDATE_WORKFLOW: State.WORKFLOW_UPDATE_PENDING,
        Event.UPDATE_STEP: State.STEP_UPDATE_PENDING,
        **_STOP,
    },
    State.ACTION_COMPLETED: {
        Event.NEXT_ACTION: State.ACTION_RUNNING,
        Event.COMPLETE_BEHAVIOR: State.BEHAVIOR_COMPLETED,
        **_STOP,
    },
    State.BEHAVIOR_COMPLETED: {
        Event.NEXT_BEHAVIOR: State.BEHAVIOR_RUNNING,
        Event.COMPLETE_STEP: State.STEP_COMPLETED,
        **_STOP,
    },
    State.STEP_COMPLETED: {
        Event.NEXT_STEP: State.STEP_RUNNING,
        Event.COMPLETE_STAGE: State.STAGE_COMPLETED,
        **_STOP,
    },
    State.STAGE_COMPLETED: {
        Event.NEXT_STAGE: State.STAGE_RUNNING,
        Event.COMPLETE_WORKFLOW: State.WORKFLOW_COMPLETED,
        Event.CANCEL: State.CANCELLED,
    },
    State.WORKFLOW_COMPLETED: {Event.RESET: State.IDLE},
    State.WORKFLOW_UPDATE_PENDING: {
        Event.UPDATE_WORKFLOW_CONFIRMED: State.ACTION_COMPLETED,
        Event.UPDATE_WORKFLOW_REJECTED: State.ACTION_COMPLETED,
        Event.COMPLETE_ACTION: State.WORKFLOW_UPDATE_PENDING,
        Event.CANCEL: State.CANCELLED,
    },
    State.STEP_UPDATE_PENDING: {
        Event.UPDATE_STEP_CONFIRMED: State.ACTION_COMPLETED,
        Event.UPDATE_STEP_REJECTED: State.ERROR,
        Event.CANCEL: State.CANCELLED,
    },
    State.ERROR: {
        Event.RESET: State.IDLE,
        Event.START_WORKFLOW: State.STAGE_RUNNING,
        Event.START_BEHAVIOR: State.BEHAVIOR_RUNNING,
    },
    State.CANCELLED: {Event.RESET: State.IDLE},
}

_PROPOSE: dict[Event, State | Target] = {
    Event.PROPOSE_WORKFLOW: State.WORKFLOW_UPDATE_PENDING,
    Event.PROPOSE_STEPS: State.STEP_UPDATE_PENDING,
}
_DECIDE: dict[Event, State | Target] = {
    Event.ACCEPT_PROPOSAL: Target.SUSPENDED,
    Event.DECLINE_PROPOSAL: Target.SUSPENDED,
}
_GO_BACK: dict[Event, State | Target] = {Event.GO_BACK: Target.EARLIER}

# Ours, for what the reference cannot express: a plan change in a planning reply, going on after a
# cancel or an error, going back, and a follow-up. None changes a reference transition.
ADDED: Table = {
    State.STAGE_RUNNING: _PROPOSE | _GO_BACK,
    State.STEP_RUNNING: _PROPOSE | _GO_BACK,
    State.BEHAVIOR_RUNNING: _PROPOSE | _GO_BACK,
    State.ACTION_COMPLETED: _PROPOSE | _GO_BACK,
    State.BEHAVIOR_COMPLETED: _PROPOSE | _GO_BACK,
    State.STEP_COMPLETED: _PROPOSE | _GO_BACK,
    State.STAGE_COMPLETED: _PROPOSE | _GO_BACK,
    State.WORKFLOW_COMPLETED: {Event.FOLLOW_UP: State.STAGE_RUNNING} | _GO_BACK,
    State.WORKFLOW_UPDATE_PENDING: _DECIDE | _GO_BACK,
    State.STEP_UPDATE_PENDING: _DECIDE | _GO_BACK,
    State.ERROR: {Event.RESUME: Target.SUSPENDED} | _GO_BACK,
    State.CANCELLED: {Event.RESUME: Target.SUSPENDED} | _GO_BACK,
}

TABLE: Table = {state: REFERENCE[state] | ADDED.get(state, {}) for state in State}


def target(state: State, event: Event) -> State | Target:
    try:
        return TABLE[state][event]
    except KeyError:
        allowed = ", ".join(TABLE[state])
        raise IllegalTransition(f"{event} is not allowed in {state}; only {allowed}") from None


def diagram() -> str:
    """The table in Mermaid, less the events that nearly every state takes."""
    everywhere = {*_STOP, *_PROPOSE, *_GO_BACK}
    arrows = [
        f"    {state} --> {end if isinstance(end, State) else 'suspended_state'}: {event}"
        + ("" if event in REFERENCE[state] else " (ours)")
        for state, row in TABLE.items()
        for event, end in row.items()
        if event not in everywhere
    ]
    return "\n".join(["stateDiagram-v2", *arrows])
