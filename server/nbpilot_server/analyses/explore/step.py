"""The shape that every step of an exploration has: work, then findings."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.analyses.explore.survey import Survey
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Behavior, Recipe, say, value

Work = Callable[[], Iterable[Action]]

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Finding:
    text: str
    weight: float = 0
    """From 0 to 1: its claim to a place in the summary. With 0 it stays in its section."""
    trust: str = ""
    advice: str = ""


class Step(ABC):
    id: str
    title: str
    why: str
    keeps: Sequence[str]
    """The first is always made, and so shows that the step has run."""
    topic = ""
    """The vocabulary's role that asks for this step."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.facts = survey, survey.facts

    def is_needed(self) -> bool:
        return True

    @abstractmethod
    def work(self) -> Iterator[Action]: ...

    def follow_ups(self) -> list[Work]:
        """More work, which sees what was kept so far. Always as many, but each may do nothing."""
        return []

    @abstractmethod
    def acceptance(self) -> list[str]: ...

    @abstractmethod
    def findings(self) -> Iterator[Finding]: ...

    @property
    def has_run(self) -> bool:
        return self.keeps[0] in self.facts.kept

    def recipe(self) -> Recipe:
        """A step is made anew from each request's facts, so its parts need not be given them."""
        return Recipe(
            self.id,
            self.title,
            self.why,
            [_behavior(work) for work in (self.work, *self.follow_ups(), self.conclude)],
            lambda _: self.acceptance(),
            self.keeps,
            lambda _: self.is_needed(),
        )

    def conclude(self) -> Iterator[Action]:
        if texts := [finding.text for finding in self.findings()]:
            yield say("\n".join(f"- {text}" for text in texts) if len(texts) > 1 else texts[0])


def _behavior(work: Work) -> Behavior:
    return lambda _: work()


def p_value(expression: str, p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {value(expression, '.3f')}"


def degree(strength: float) -> str:
    """A word for a correlation, or a measure on the same scale."""
    limits = {"very strong": 0.8, "strong": 0.5, "moderate": 0.3, "weak": 0.1}
    return next((word for word, limit in limits.items() if abs(strength) >= limit), "negligible")


def group_label(column: ColumnProfile, expression: str) -> str:
    """A bare number or `True` would not say what it is a value of."""
    prefix = f"{markdown.code(column.name)} " if column.dtype != "str" else ""
    return prefix + value(expression, "code")


def grid(panels: int) -> dict[str, object]:
    """The slots for a figure with no empty place: up to three in a row, or four or six in two."""
    shape = (1, panels) if panels <= 3 else (2, panels // 2)
    size = (9 if panels > 1 else 6, 3 if panels <= 3 else 5.4)
    return {"grid": shape, "panels": shape[0] * shape[1], "size": size}


def bins(rows: int) -> int:
    return max(5, min(40, round(2 * rows ** (1 / 3))))


def located(table: str, *labels: object) -> str:
    """By name, not by place: on other data, the place may hold another column's figure."""
    return f"{table}.loc[{', '.join(map(literal, labels))}]"
