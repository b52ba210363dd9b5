"""A step turns facts into notebook actions, and says what must hold in the kernel afterwards.

The server remembers nothing, so steps are made anew from each request. Prose is written before
its cell runs: a result enters it through a placeholder, or shapes it in a follow-up, which sees
the variables that the step `keeps`.

The report is made of the same cells. It takes a step's prose to the step's `part`, and of the
outputs only those that have a `caption`.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nbpilot_protocols import criteria, units
from nbpilot_protocols.actions import Action, Add, Heading, Part, Report, Shown, code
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
    part: Part | None = None
    """Where the report has its prose and captioned outputs, unless they name another part."""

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

    def amount(
        self, expression: str, column: str | None, spec: str = "~3", *, is_change: bool = False
    ) -> str:
        """The placeholder for a quantity of that column, in its unit if the data gives one."""
        profile = self.facts.loaded.columns.get(column or "")
        unit = units.unit_of(profile) if profile else ""
        return value(expression, spec, units.POINTS if is_change and unit == "%" else unit)

    def placed(self, actions: Iterable[Action]) -> Iterator[Action]:
        """Gives its own part to the cells that name none."""
        for action in actions:
            is_open = isinstance(action, Add) and action.part is None
            yield action.replace(part=self.part) if is_open else action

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


def say(*sentences: str, store_id: str | None = None, part: Part | None = None) -> Action:
    """Markdown with placeholders. Empty sentences are dropped, so each can be conditional."""
    content = " ".join(filter(None, sentences)).replace("\n ", "\n")
    return Add(content=content, template=True, store_id=store_id, part=part)


def caption(*sentences: str, of: Shown = "both", part: Part | None = None) -> Action:
    """Prose that follows a cell, and puts that cell's chart or table into the report.

    There its first paragraph stands above the output, and any others below.
    """
    return say(*sentences, part=part).replace(heads=of)


def check(expression: str, sentence: str) -> str:
    """A criterion, with the sentence that a reader sees. That is markdown with no placeholders."""
    return criteria.with_sentence(expression, re.sub(r"\\([\W_])", r"\1", sentence))


def warn(sentence: str) -> list[Action]:
    """Says it in the notebook, and adds it to the result's warnings."""
    return [say(f"**Note.** {sentence}", part="notebook"), Report(warnings=[sentence])]


def value(expression: str, spec: str = "", unit: str = "") -> str:
    """The placeholder for `expression`."""
    spec += f" in {unit}" * bool(unit)
    return "{{" + expression + (f":{spec}" if spec else "") + "}}"
