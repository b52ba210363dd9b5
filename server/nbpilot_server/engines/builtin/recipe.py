"""A recipe is one step of the notebook: functions from facts to actions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nbpilot_protocols.actions import Action, Add, Heading, Report, code
from nbpilot_protocols.planning import Candidate
from nbpilot_protocols.request import Run
from nbpilot_server.engines.builtin.problem import Problem
from nbpilot_server.engines.builtin.render import render
from nbpilot_server.engines.builtin.table import Table
from nbpilot_server.engines.builtin.target import Unanswerable


@dataclass(frozen=True)
class Facts:
    """All that a recipe may decide from."""

    run: Run
    table: Table
    problem: Problem
    kept: Mapping[str, Any]
    """The kernel variables that recipes so far have named in `keeps`, as JSON."""
    done: Sequence[str] = ()
    """The recipes that have run. One that was not needed, or that the user skipped, has not."""

    def __getitem__(self, name: str) -> Any:
        """A kept variable that the recipe cannot do without."""
        if name not in self.kept:
            raise Unanswerable(
                f"The variable `{name}` is needed, but the step that makes it was skipped or "
                "edited. Go back to that step to go on."
            )
        return self.kept[name]

    def series(self, name: str) -> dict[Any, Any]:
        """A kept Series by its index; empty if its step has not run."""
        kept = self.kept.get(name)
        return dict(zip(_labels(kept), kept["data"], strict=True)) if kept else {}

    def frame(self, name: str) -> dict[Any, dict[str, Any]]:
        """The rows of a kept DataFrame by its index; empty if its step has not run."""
        return {
            label: dict(zip(self.kept[name]["columns"], row, strict=True))
            for label, row in self.series(name).items()
        }


Behavior = Callable[[Facts], Iterable[Action]]


@dataclass(frozen=True)
class Recipe:
    id: str
    title: str
    why: str
    behaviors: Sequence[Behavior]
    """Run in order. A later one sees what the earlier ones left in `keeps`."""
    acceptance: Sequence[str] | Callable[[Facts], Sequence[str]]
    """A function is called for the plan, with nothing kept yet, and again as the step starts."""
    keeps: Sequence[str] = ()
    """Kernel variables to remember for the rest of the run. They travel in every request."""
    needed: Callable[[Facts], bool] = lambda facts: True
    """Asked as the step starts."""
    candidates: Callable[[Facts], Sequence[Candidate]] = lambda facts: ()
    is_essential: bool = False
    """Whether the run cannot go on if the user skips it."""

    def criteria(self, facts: Facts) -> list[str]:
        return list(self.acceptance(facts) if callable(self.acceptance) else self.acceptance)


@dataclass(frozen=True)
class Chapter:
    """A stage. Its title becomes a heading when its first needed recipe runs."""

    id: str
    title: str
    recipes: Sequence[Recipe]


def cell(template: str, /, **slots: Any) -> list[Action]:
    """Adds and runs `cells/<template>.py`."""
    return code(render(template, **slots))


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


def _labels(kept: Mapping[str, Any]) -> list[Any]:
    return [tuple(label) if isinstance(label, list) else label for label in kept["index"]]
