"""The notebook being written."""

import re
from collections.abc import Iterable
from itertools import islice, takewhile
from typing import Any, Literal

from typing_extensions import Self

from nbpilot_protocols.actions import Part, Report, Shown
from nbpilot_protocols.feedback import Failure
from nbpilot_protocols.result import Criterion, Estimate, Findings
from nbpilot_protocols.specs import Section
from nbpilot_protocols.wire import Sparse, Wire

SKIPPED = "skipped-"  # and a step's id: the id of the cell that stands in that step's place


class Cell(Wire):
    """Code, prose, or a record of what the kernel said at that point of the notebook.

    A `checks` cell holds a step's acceptance. A `report` cell holds a part of `result.json` and
    is not shown. These two, and markdown with a template, are *claims*: each names the code
    cell `after` which it was evaluated, so that it can be evaluated there again.
    """

    id: str
    kind: Literal["code", "markdown", "checks", "report"]
    source: str = ""
    step: str = ""
    status: Literal["new", "ran", "stale"] = "ran"
    outputs: Sparse[list[dict[str, Any]]] = []
    displays: Sparse[dict[str, list[int]]] = {}
    after: str | None = None
    template: str | None = None
    exact: Sparse[bool] = False
    mendable: Sparse[bool] = False
    flaw: Failure | None = None  # why a mendable claim has no values
    criteria: Sparse[list[Criterion]] = []
    report: Report | None = None
    findings: Findings | None = None
    original: str | None = None  # of a cell that the user edited: what the planner wrote
    part: Part | None = None
    heads: Shown | None = None

    @property
    def is_claim(self) -> bool:
        return self.kind in ("checks", "report") or self.template is not None

    def cleared(self) -> Self:
        """Without what the kernel gave, to be run again."""
        if self.kind != "code" and not self.is_claim:
            return self
        return self.replace(status="new", outputs=[], displays={}, findings=None)


class Draft:
    """Cells in order. Appending costs the same however many there are."""

    def __init__(self, title: str | None = None, cells: Iterable[Cell] = ()) -> None:
        self.title = title
        self.is_altered = False  # by the user or by Claude, so that no spec would write it again
        self.revision = object()  # the same for as long as code is only appended
        self._arrange(cells)

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__ | {
            "cells": self.cells.copy(),
            "code_ids": self.code_ids.copy(),
            "unfilled": self.unfilled.copy(),
            "_report_ids": self._report_ids.copy(),
        }
        return twin

    def renewed(self) -> Self:
        """A copy for going back to. The kernel has to be compared with it anew."""
        twin = type(self)(self.title, self.cells.values())
        twin.is_altered = self.is_altered
        return twin

    @property
    def last_code_id(self) -> str | None:
        return self.code_ids[-1] if self.code_ids else None

    @property
    def sections(self) -> list[Section]:
        reported = (cell.report and cell.report.section for cell in self._reports())
        return list({section.number: section for section in reported if section}.values())

    @property
    def findings(self) -> Findings:
        placed = sorted(self.sections, key=lambda section: section.place)
        total = Findings(specs=[section.spec for section in placed])
        answers: dict[tuple[int, int], str] = {}
        estimates: dict[tuple[object, str, str], Estimate] = {}
        for cell in self._reports():
            assert cell.report and cell.findings
            part, section = cell.findings, cell.report.section
            place = (section.place, section.number) if section else (0, 0)
            if part.answer:
                answers = (answers if section else {}) | {place: part.answer}
            estimates |= {(place, each.name, each.measure): each for each in part.estimates}
            total = total.replace(
                details=part.details if part.answer and not section else total.details,
                task=part.task or total.task,
                rows_used=total.rows_used if part.rows_used is None else part.rows_used,
                metrics=total.metrics | part.metrics,
                excluded_columns=total.excluded_columns | part.excluded_columns,
                warnings=list(dict.fromkeys(total.warnings + part.warnings)),
                tables=total.tables | part.tables,
            )
        ordered = [answers[place] for place in sorted(answers)]
        return total.replace(answer="\n\n".join(ordered), estimates=[*estimates.values()])

    @property
    def is_all_sections(self) -> bool:
        """Whether each answer has its spec. Those of Claude and of the first release have none."""
        answering = [c.report for c in self._reports() if c.report and c.report.answer]
        return bool(answering) and all(report.section for report in answering)

    @property
    def summaries(self) -> list[Cell]:
        """The prose at the top that sums up: a cell for each section, or one filled template."""
        top = takewhile(lambda cell: cell.kind in ("markdown", "report"), self.cells.values())
        return [
            cell
            for place, cell in enumerate(top)
            if cell.status != "new"
            and (re.fullmatch(r"answer|summary(-\d+)?", cell.id) or (place == 0 and cell.template))
        ]

    def required(self, step_id: str) -> list[str]:
        """The criteria that came with what the step has reported."""
        reports = [cell.report for cell in self._reports() if cell.step == step_id]
        return [criterion for report in reports if report for criterion in report.requires]

    def newest(self, count: int) -> list[Cell]:
        """The last cells that a reader would see, oldest first."""
        shown = (cell for cell in reversed(self.cells.values()) if cell.kind != "report")
        return list(islice(shown, count))[::-1]

    def put(self, cell: Cell) -> None:
        old = self.cells.get(cell.id)
        if old and old.kind == "code" and old.status != "new" and old.source != cell.source:
            self._rearrange([cell if other is old else other for other in self.cells.values()])
            return
        self.cells[cell.id] = cell
        self.unfilled.pop(cell.id, None)
        if cell.is_claim and cell.status != "ran":
            self.unfilled[cell.id] = cell
        if old is None and cell.kind in ("code", "report"):
            (self.code_ids if cell.kind == "code" else self._report_ids).append(cell.id)

    def remove(self, ids: Iterable[str]) -> None:
        gone = set(ids)
        self._rearrange([cell for cell in self.cells.values() if cell.id not in gone])

    def move(self, cell_id: str, after: str | None) -> None:
        others = [cell for cell in self.cells.values() if cell.id != cell_id]
        place = [cell.id for cell in others].index(after) + 1 if after else 0
        self._rearrange([*others[:place], self.cells[cell_id], *others[place:]], moved=cell_id)

    def _reports(self) -> list[Cell]:
        return [self.cells[id] for id in self._report_ids if self.cells[id].findings]

    def _rearrange(self, cells: list[Cell], moved: str | None = None) -> None:
        """From the first changed code on, all is stale: what it showed came from other code."""
        before = [self.cells[id] for id in self.code_ids]
        code = [cell for cell in cells if cell.kind == "code"]
        pairs = zip(before, code, strict=False)
        same = sum(1 for _ in takewhile(lambda pair: pair[0] is pair[1], pairs))
        changed = {cell.id for cell in before[same:]}
        was_under, is_under = _code_above(self.cells.values()), _code_above(cells)
        kept = [cell.id for cell in code]

        def anchor(claim: Cell) -> str | None:
            if claim.after == was_under[claim.id] and claim.id != moved:
                return is_under[claim.id]
            # One that was moved, such as a summary, speaks of the notebook as far as it then went.
            return claim.after if claim.after in kept else next(reversed(kept), None)

        def marked(cell: Cell) -> Cell:
            after = anchor(cell) if cell.is_claim else None
            if cell.id not in changed and cell.after not in changed and after == cell.after:
                return cell
            return cell.replace(
                status="stale" if cell.status == "ran" else cell.status, after=after
            )

        self._arrange(map(marked, cells))
        if changed:
            self.revision = object()

    def _arrange(self, cells: Iterable[Cell]) -> None:
        self.cells = {cell.id: cell for cell in cells}
        listed = self.cells.values()
        self.code_ids = [cell.id for cell in listed if cell.kind == "code"]
        self.unfilled = {cell.id: cell for cell in listed if cell.is_claim and cell.status != "ran"}
        self._report_ids = [cell.id for cell in listed if cell.kind == "report"]


def _code_above(cells: Iterable[Cell]) -> dict[str, str | None]:
    """For each cell, the nearest code cell above it."""
    above: dict[str, str | None] = {}
    latest = None
    for cell in cells:
        above[cell.id] = latest
        latest = cell.id if cell.kind == "code" else latest
    return above
