"""A step turns facts into notebook actions, and says what must hold in the kernel afterwards.

The server remembers nothing, so steps are made anew from each request. Prose is written before
its cell runs: a result enters it through a placeholder, or shapes it in a follow-up, which sees
the variables that the step `keeps`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from nbpilot_protocols.actions import Action, Add, Heading, Report, code
from nbpilot_protocols.planning import Candidate
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.render import render

Work = Callable[[], Iterable[Action]]


class Step(ABC):
    id: str
    title: str
    why: str
    keeps: Sequence[str] = ()
    """Kernel variables to remember for the rest of the section. They travel in every request."""
    is_essential = False
    """Whether the run cannot go on if it is needed and the user skips it."""

    def __init__(self, facts: Facts[Any]) -> None:
        self.facts = facts

    def is_needed(self) -> bool:
        """Asked as the step starts."""
        return True

    @abstractmethod
    def work(self) -> Iterable[Action]: ...

    def follow_ups(self) -> list[Work]:
        """More work, which sees what was kept so far. Always as many, but each may do nothing."""
        return []

    @abstractmethod
    def acceptance(self) -> list[str]:
        """Asked for the plan, with nothing kept yet, and again as the step starts."""

    def candidates(self) -> list[Candidate]:
        return []

    @property
    def has_run(self) -> bool:
        return self.id in self.facts.done


@dataclass(frozen=True)
class Chapter:
    """A stage. Its title becomes a heading when its first needed step runs."""

    id: str
    title: str
    steps: Sequence[Step]


def cell(template: str, /, *parts: object, **slots: Any) -> list[Action]:
    """Adds and runs a rendered template."""
    return code(render(template, *parts, **slots))


def section(title: str) -> Action:
    return Heading(action="new_section", content=title)


def say(*sentences: str, store_id: str | None = None) -> Action:
    """Markdown with placeholders. Empty sentences are dropped, so each can be conditional."""
    content = " ".join(filter(None, sentences)).replace("\n ", "\n")
    return Add(content=content, template=True, store_id=store_id)


def warn(sentence: str) -> list[Action]:
    """Says it in the notebook, and adds it to the result's warnings."""
    return [say(f"**Note.** {sentence}"), Report(warnings=[sentence])]


def value(expression: str, spec: str = "") -> str:
    """The placeholder for `expression`."""
    return "{{" + expression + (f":{spec}" if spec else "") + "}}"
