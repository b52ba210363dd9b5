"""The state machine: pure functions from a state and an event or document to the next state."""

from nbpilot_fsm.apply import apply
from nbpilot_fsm.machine import (
    allows,
    fire,
    follow_up,
    go_back,
    initial,
    plan_of,
    propose,
    without_steps,
)
from nbpilot_fsm.table import Event, IllegalTransition

__all__ = [
    "Event",
    "IllegalTransition",
    "allows",
    "apply",
    "fire",
    "follow_up",
    "go_back",
    "initial",
    "plan_of",
    "propose",
    "without_steps",
]
