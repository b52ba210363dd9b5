"""What a report says, with nothing of how it looks. All of its text is plain text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from nbpilot_client.export.grids import Grid
from nbpilot_protocols.result import Status

STATUS_LABELS = {
    "completed": "Completed",
    "goal_not_met": "Completed; a goal was missed",
    "failed": "Failed",
    "needs_input": "Waiting for an answer",
    "paused": "Paused",
    "cancelled": "Cancelled",
}
FURTHER = "Further cautions"

Tone = Literal["plain", "caption", "aside", "notice", "passed", "missed", "code"]


@dataclass(frozen=True)
class Span:
    text: str
    is_bold: bool = False
    is_italic: bool = False
    is_name: bool = False
    link: str = ""


@dataclass(frozen=True)
class Text:
    spans: tuple[Span, ...]
    tone: Tone = "plain"
    depth: int = 0
    """Of an item in a list, from 1."""

    def __str__(self) -> str:
        return "".join(span.text for span in self.spans)


@dataclass(frozen=True)
class Heading:
    title: str

    def __str__(self) -> str:
        return self.title


@dataclass(frozen=True)
class Items:
    items: list[Text]
    is_numbered: bool = False


@dataclass(frozen=True)
class Chart:
    mime: str
    content: bytes
    description: str
    size: tuple[int, int] | None
    """In hundredths of an inch. A vector image has none."""


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]
    is_number: list[bool]
    labels: int
    """How many of the first columns say which row it is."""
    note: str
    source: Grid | None
    """With all its rows and digits, for the workbook. None to leave it out there."""


@dataclass(frozen=True)
class Figure:
    """Charts and tables, under the sentence that says what they show."""

    caption: Text | None
    shown: list[Chart | Table]


Block = Text | Items | Figure


@dataclass
class Topic:
    title: str
    blocks: list[Block] = field(default_factory=list)


@dataclass
class Part:
    title: str
    topics: list[Topic]


@dataclass
class Answer:
    label: str = ""
    """Tells it from the others, if there are several."""
    steps: list[str] = field(default_factory=list)
    """Those of its section, if it is a built-in analysis's."""
    reading: Text | None = None
    blocks: list[Block] = field(default_factory=list)
    lead: list[Block] = field(default_factory=list)
    risks: list[Text] = field(default_factory=list)
    more_risks: list[Text] = field(default_factory=list)
    """Those that the first screen has no room for. They are the first of the findings."""
    rest: list[Block] = field(default_factory=list)
    """What is too long to stand before the chart and the risks, and follows them."""
    advice: list[Text] = field(default_factory=list)

    @property
    def listed_risks(self) -> list[Text]:
        pointer = Span(f"{len(self.more_risks)} more follow, under “{FURTHER}”.")
        return self.risks + [Text((pointer,), "aside")] * bool(self.more_risks)


@dataclass
class Report:
    title: str
    status: Status
    asked: list[Text]
    notices: list[Text]
    """What the reader must know before believing anything else."""
    answers: list[Answer]
    verdicts: list[Text]
    parts: list[Part]

    def figures(self) -> Iterator[tuple[str, Figure]]:
        """Each with the title that it stands under."""
        places = [(a.label or "Answer", a.blocks + a.lead + a.rest) for a in self.answers]
        places += [(t.title or p.title, t.blocks) for p in self.parts for t in p.topics]
        for title, blocks in places:
            yield from ((title, block) for block in blocks if isinstance(block, Figure))


def texts_in(blocks: Iterable[Block | Heading]) -> Iterator[Text]:
    for block in blocks:
        if isinstance(block, Items):
            yield from block.items
        elif isinstance(block, Text):
            yield block


def words(text: object) -> str:
    """The same for a sentence however it is marked up. One can be searched for in another."""
    return " ".join(["", *re.findall(r"[^\W_]+", str(text).casefold()), ""])
