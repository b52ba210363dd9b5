"""The names of the 14 states, and the spellings in which they arrive."""

from typing_extensions import Self

from nbpilot_protocols.backports.enum import StrEnum


class State(StrEnum):
    IDLE = "IDLE"
    STAGE_RUNNING = "STAGE_RUNNING"
    STEP_RUNNING = "STEP_RUNNING"
    BEHAVIOR_RUNNING = "BEHAVIOR_RUNNING"
    ACTION_RUNNING = "ACTION_RUNNING"
    ACTION_COMPLETED = "ACTION_COMPLETED"
    BEHAVIOR_COMPLETED = "BEHAVIOR_COMPLETED"
    STEP_COMPLETED = "STEP_COMPLETED"
    STAGE_COMPLETED = "STAGE_COMPLETED"
    WORKFLOW_COMPLETED = "WORKFLOW_COMPLETED"
    WORKFLOW_UPDATE_PENDING = "WORKFLOW_UPDATE_PENDING"
    STEP_UPDATE_PENDING = "STEP_UPDATE_PENDING"
    ERROR = "ERROR"
    CANCELLED = "CANCELLED"

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        """Reads `step_running`, `STATE_Step_Running` and `BEHAVIOR_COMPLETE` too."""
        name = str(value).strip().upper().removeprefix("STATE_")
        return cls.__members__.get(name + "D" if name.endswith("_COMPLETE") else name)
