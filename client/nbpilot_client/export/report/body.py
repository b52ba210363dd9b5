"""Takes each cell's prose and outputs to their part of the report.

A cell that names its part goes there. For the others there are two guesses. A built-in step is a
finding if it draws a chart, and method if not. Anyone else says what they will do before their
code, and what they found after it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from nbpilot_client.export.report.model import Block, Chart, Figure, Heading, Span, Table, Text
from nbpilot_client.export.report.outputs import shown_by
from nbpilot_client.export.report.prose import blocks_of
from nbpilot_client.export.report.tables import Tidier
from nbpilot_client.store import outdated
from nbpilot_client.store.cells import SKIPPED, Cell
from nbpilot_client.store.changes import OF_REPLAY
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.actions import Part

_BY_STEP: dict[str, Part] = {
    "load": "data",
    "join": "data",
    "select": "data",
    "sample": "data",
    "save": "notebook",
}
_LONGEST_CAPTION = 200
_KINDS = {"chart": (Chart,), "table": (Table,), "both": (Chart, Table)}
_TITLE_IN_CODE = re.compile(r"""title\b\s*[=(]\s*(["'])([^"'{}\\]+)\1""")


@dataclass(frozen=True, eq=False)
class Entry:
    """What one cell gives the report."""

    part: Part
    title: str
    cell: Cell
    blocks: list[Block]

    @property
    def figure(self) -> Figure | None:
        return next((block for block in self.blocks if isinstance(block, Figure)), None)

    def shows(self, kind: type) -> bool:
        return self.figure is not None and any(isinstance(s, kind) for s in self.figure.shown)


class Body:
    def __init__(self, ledger: Ledger, tidier: Tidier) -> None:
        self._ledger = ledger
        self._tidiers = {False: tidier, True: replace(tidier, is_built_in=True)}
        self._marked = outdated.marked_prose(ledger)
        summaries = {cell.id for cell in ledger.draft.summaries if ledger.findings.answer}
        self._cells = [
            cell
            for cell in ledger.draft.cells.values()
            if cell.kind in ("code", "markdown") and cell.id not in summaries
            if not cell.id.startswith((SKIPPED, OF_REPLAY))  # the warnings say what these do
        ]

    def entries(self) -> list[Entry]:
        entries: list[Entry] = []
        for entry in self._entries():
            if entries and (headed := self._headed_by_finding(entries[-1], entry)):
                entries[-1] = headed
            elif entry.part != "notebook":
                entries.append(entry)
        return entries

    def _entries(self) -> Iterator[Entry]:
        title, code = "", list[Cell]()  # the step's, so far
        for cell in self._cells:
            code = code if code and code[-1].step == cell.step else []
            if cell.kind == "code":
                code.append(cell)
                if figure := self._unmarked_figure(cell, title):
                    yield Entry(self._guess(cell, code), title, cell, [figure])
            elif cell.status == "ran":
                title, blocks = self._prose(cell, title)
                if cell.heads and code:
                    # Code that a follow-up put in before a caption has no part, and is passed over.
                    own = [each for each in code if each.part] or code
                    blocks = self._headed(blocks, cell, own[-1])
                if blocks:
                    yield Entry(
                        cell.part or self._guess(cell, code), title, cell, _captioned(blocks)
                    )

    def blocks(self, cell: Cell) -> list[Block | Heading]:
        return blocks_of(self._marked.get(cell.id, cell.source), self._tidier_of(cell))

    def is_built_in(self, cell: Cell) -> bool:
        if cell.step in self._sections_steps:
            return True
        return self._ledger.started.engine == "builtin" and not cell.step.startswith("follow_up")

    def _prose(self, cell: Cell, title: str) -> tuple[str, list[Block]]:
        """With the title that it stands under."""
        blocks: list[Block] = []
        for block in self.blocks(cell):
            if isinstance(block, Heading) and not blocks:
                title = block.title
            elif isinstance(block, Heading):
                blocks.append(Text((Span(block.title),), "caption"))
            elif not (isinstance(block, Text) and block.tone == "code"):
                blocks.append(block)
        return title, blocks

    def _headed_by_finding(self, shown: Entry, said: Entry) -> Entry | None:
        """A short finding right after an output that has no caption says what it shows."""
        if shown.cell.kind != "code" or self.is_built_in(shown.cell) or said.part != "findings":
            return None
        is_its_own = shown.cell.step == said.cell.step and len(said.blocks) == 1
        headed = _under(said.blocks[0], shown.blocks[0]) if is_its_own else None
        return replace(shown, blocks=[headed]) if headed else None

    def _headed(self, blocks: list[Block], cell: Cell, code: Cell) -> list[Block]:
        """A mark of being out of date comes before the sentence."""
        marks = [*takewhile(lambda each: isinstance(each, Text) and each.tone == "notice", blocks)]
        said = blocks[len(marks) :]
        if not (said and isinstance(first := said[0], Text)):
            return blocks
        outputs = shown_by(code, str(first), self._tidier_of(code))
        shown = [each for each in outputs if isinstance(each, _KINDS[cell.heads or "both"])]
        figure = Figure(replace(first, tone="caption"), shown)
        return [*marks, figure, *said[1:]] if shown else blocks

    def _unmarked_figure(self, cell: Cell, title: str) -> Figure | None:
        if cell.part or cell.step in self._captioned_steps or self._shows_rows(cell):
            return None
        in_code = _TITLE_IN_CODE.search(cell.source)
        description = f"Chart: {in_code[2] if in_code else title or 'see the text'}"
        shown = [*shown_by(cell, description, self._tidier_of(cell))]
        if self.is_built_in(cell):  # its tables are working, and its results are saved
            shown = [each for each in shown if isinstance(each, Chart)]
        return Figure(None, shown) if shown else None

    def _shows_rows(self, cell: Cell) -> bool:
        tables = "|".join(["df", *(file.variable for file in self._ledger.run.files)])
        last = cell.source.rstrip().rpartition("\n")[2]
        return bool(re.fullmatch(rf"(?:{tables})(?:\.(?:head|tail|sample)\(.*\))?", last))

    def _guess(self, cell: Cell, code: list[Cell]) -> Part:
        if cell.heads:
            return "findings"
        if self.is_built_in(cell):
            usual: Part = "findings" if cell.step in self._drawing_steps else "method"
            return _BY_STEP.get(cell.step.partition("-")[0], usual)
        follows_all = next(reversed(code), None) is self._last_code.get(cell.step)
        return "findings" if cell.kind == "code" or cell.template or follows_all else "method"

    def _tidier_of(self, cell: Cell) -> Tidier:
        return self._tidiers[self.is_built_in(cell)]

    @cached_property
    def _sections_steps(self) -> set[str]:
        sections = self._ledger.draft.sections
        return {step for each in sections for step in [*each.steps, "load", "join"]}

    @cached_property
    def _captioned_steps(self) -> set[str]:
        """Of those whose code names no part."""
        placed = {cell.step for cell in self._cells if cell.kind == "code" and cell.part}
        return {cell.step for cell in self._cells if cell.heads} - placed

    @cached_property
    def _drawing_steps(self) -> set[str]:
        drawing = (c for c in self._cells for o in c.outputs if "image/png" in o.get("data", {}))
        return {cell.step for cell in drawing}

    @cached_property
    def _last_code(self) -> dict[str, Cell]:
        return {cell.step: cell for cell in self._cells if cell.kind == "code"}


def _captioned(blocks: list[Block]) -> list[Block]:
    """A table in prose is headed by the sentence before it."""
    kept: list[Block] = []
    for block in blocks:
        headed = _under(kept[-1], block) if kept else None
        kept = [*kept[:-1], headed] if headed else [*kept, block]
    return kept


def _under(text: Block, figure: Block) -> Figure | None:
    match text, figure:
        case Text(tone="plain") as said, Figure(caption=None, shown=shown):
            is_short = len(str(said)) <= _LONGEST_CAPTION
            return Figure(replace(said, tone="caption"), shown) if is_short else None
    return None
