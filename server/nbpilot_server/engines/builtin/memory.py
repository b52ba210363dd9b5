"""What the engine asks the client to remember for it, as `engine_state`."""

from pydantic import BaseModel, JsonValue

from nbpilot_protocols.specs import Section


class Memory(BaseModel):
    asked: list[Section] = []  # as the problem was read
    sections: list[Section] = []  # as the user has steered them since
    notes: list[str] = []  # what the reading had to choose
    loading: list[int] = []  # sections that read the files anew, as `df` may not hold them
    done: list[str] = []
    chapter: str | None = None  # the last one whose heading is in the notebook
    behavior: int = 0  # the next one of the current step
    section: int = 1  # the one that `kept` and `warnings` speak of
    kept: dict[str, JsonValue] = {}
    warnings: tuple[int, int] = (0, 0)  # the range of the run's that earlier sections reported
