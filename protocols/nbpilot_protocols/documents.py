"""The XML documents that move a state, typed."""

from typing_extensions import Self

from nbpilot_protocols.feedback import Check, Feedback
from nbpilot_protocols.observation import Artifact
from nbpilot_protocols.plan import Behavior, Distinct, Stage, Step
from nbpilot_protocols.states import State
from nbpilot_protocols.wire import Wire


class StagesDocument(Wire):
    stages: Distinct[Stage]
    focus: str = ""


class StepsDocument(Wire):
    steps: Distinct[Step]
    focus: str = ""
    goals: str = ""


class OutputsTracked(Wire):
    """A list that the document leaves out is None."""

    produced: list[str] | None = None
    in_progress: list[str] | None = None
    remaining: list[str] | None = None


class Reflection(Wire):
    complete: bool
    next_state: State | None = None
    reasoning: str = ""
    artifacts: list[Artifact] = []
    criteria: list[Check] = []
    variables: dict[str, str] = {}
    outputs: OutputsTracked | None = None

    @classmethod
    def of(cls, feedback: Feedback, *, achieved: bool, reasoning: str = "") -> Self:
        """The reflection that follows from the kernel's checks and the planner's verdict."""
        complete = achieved and feedback.passed
        return cls(
            complete=complete,
            next_state=State.STEP_RUNNING if complete else State.BEHAVIOR_RUNNING,
            reasoning=reasoning,
            artifacts=[Artifact(name=name) for name in feedback.produced],
            criteria=[Check(expression=c.expression, passed=c.passed) for c in feedback.criteria],
            outputs=OutputsTracked(
                produced=feedback.produced, in_progress=[], remaining=feedback.missing
            ),
        )


class StageReflection(Wire):
    complete: bool
    next_state: State | None = None
    next_step_id: str = ""
    next_step_focus: str = ""
    proposed_goal: str = ""
    outputs: OutputsTracked | None = None


Document = StagesDocument | StepsDocument | Behavior | Reflection | StageReflection
