"""Lays sections out in one notebook: their ids, their files and their places in the summary."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols import plan as planned
from nbpilot_protocols.request import Request, Run
from nbpilot_protocols.specs import Section, Spec
from nbpilot_server.analyses import loading, needs, registry
from nbpilot_server.analyses.facts import Facts, Place
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Chapter, Step
from nbpilot_server.analyses.wording import unmarked
from nbpilot_server.engines.builtin.memory import Memory
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, file_name

LOADING = ("load", "join")


@dataclass(frozen=True)
class Placed:
    """A step in its section. Those of the first keep their own ids, and the others' end in `-N`."""

    section: Section
    chapter: Chapter
    step: Step

    @property
    def id(self) -> str:
        return numbered(self.step.id, self.section)

    @property
    def chapter_id(self) -> str:
        return numbered(self.chapter.id, self.section)

    def planned(self) -> planned.Step:
        step = self.step
        return planned.Step(
            id=self.id, title=step.title, description=step.why, acceptance=step.acceptance()
        )


def numbered(name: str, section: Section) -> str:
    return name if section.number == 1 else f"{name}-{section.number}"


def extended(sections: Sequence[Section], specs: Iterable[Spec], run: Run) -> list[Section]:
    """With a further section for each spec."""
    sections, written = list(sections), run.conversation.sections if run.conversation else []
    # A notebook that has no sections keeps its summary, its model and the first number.
    foreign = int(bool(run.conversation) and not any(each.place == 0 for each in written))
    for spec in specs:
        others = [*written, *sections]
        taken = {each.suffix for each in others if _file_kinds(each.spec) & _file_kinds(spec)}
        taken |= {""} if foreign and spec.kind == "predict" else set()
        number = max([foreign, *(each.number for each in others)]) + 1
        place = max([foreign - 1, *(each.place for each in others)]) + 1
        suffix = next(s for n in count(1) if (s := f"_{n}" * (n > 1)) not in taken)
        sections.append(Section(number=number, spec=spec, place=place, suffix=suffix))
    return sections


def _file_kinds(spec: Spec) -> set[str]:
    """Whose tables it may name its own like: an exploration has `groups` and `outliers` too."""
    if spec.kind != "explore":
        return {spec.kind}
    others = {"compare": len(spec.columns) == 2, "outliers": "outliers" in spec.topics}
    return {spec.kind, *(kind for kind, is_alike in others.items() if is_alike)}


def has_other_code(request: Request) -> bool:
    """In a follow-up: whether the notebook has cells of Claude's, which may have changed `df`."""
    talk = request.run and request.run.conversation
    ours = {step for section in talk.sections for step in section.steps} if talk else set()
    return any(
        cell.type == "code" and cell.step not in ours and cell.step.partition("-")[0] not in LOADING
        for cell in request.observation.context.notebook.cells
    )


@dataclass(frozen=True)
class Notebook:
    """The sections that this run, or this follow-up, is to write."""

    run: Run
    table: Table
    memory: Memory

    @property
    def written(self) -> list[Section]:
        return self.run.conversation.sections if self.run.conversation else []

    @property
    def everything(self) -> list[Section]:
        """As it will stand at the end, in the summary's order."""
        by_place = {each.place: each for each in [*self.written, *self.memory.sections]}
        return [by_place[place] for place in sorted(by_place)]

    @property
    def title(self) -> str:
        first, *others = self.everything
        if others:
            return f"Analysing {file_name(self.table.main)}"
        return registry.ANALYSES[first.spec.kind].title(self._facts(first))

    def steps(self, section: Section) -> list[Placed]:
        facts = self._facts(section)
        chapters = registry.ANALYSES[section.spec.kind].chapters(facts)
        if self._loads(section):
            chapters = [loading.chapter(facts), *chapters]
        return [Placed(section, chapter, step) for chapter in chapters for step in chapter.steps]

    def find(self, step_id: str | None) -> tuple[Placed, list[Placed]]:
        """The step, and those before it in its section."""
        section = self.section_of(step_id)
        steps = self.steps(section) if section else []
        for index, placed in enumerate(steps):
            if placed.id == step_id:
                return placed, steps[:index]
        raise Unanswerable(f"The built-in engine has no step {step_id!r}.")

    def section_of(self, step_id: str | None) -> Section | None:
        number = (step_id or "").partition("-")[2] or "1"
        return next((each for each in self.memory.sections if str(each.number) == number), None)

    def stages(self) -> Iterator[planned.Stage]:
        analyses = (registry.ANALYSES[section.spec.kind] for section in self.memory.sections)
        needs.require(self.run.options, (name for each in analyses for name in each.needs))
        for section in self.memory.sections:
            by_chapter: dict[str, list[Placed]] = {}
            for placed in self.steps(section):
                by_chapter.setdefault(placed.chapter_id, []).append(placed)
            for id, steps in by_chapter.items():
                title = steps[0].chapter.title
                yield planned.Stage(id=id, title=title, steps=[each.planned() for each in steps])

    def _loads(self, section: Section) -> bool:
        """Without a section before it, `df` cannot be trusted to hold the files as they are.

        A history loads its tables itself, and makes no `df`.
        """
        sections = {each.number: each for each in [*self.written, *self.memory.sections]}
        numbers = sorted(sections)
        before = [sections[number] for number in numbers if number < section.number][-1:]
        if any(is_history(each.spec) for each in [section, *before]):
            return not is_history(section.spec)
        is_first = section.number == min(numbers) and (section.number == 1 or section.place == 1)
        return is_first or section.number in self.memory.loading

    def _facts(self, section: Section) -> Facts[Any]:
        memory = self.memory
        is_current = memory.section == section.number
        ours = [id.partition("-")[0] for id in memory.done if self.section_of(id) == section]
        asked = next((each for each in memory.asked if each.number == section.number), section)
        notes = [note for note in memory.notes if self._section_for(note) == asked == section]
        reading = f"The question was read as: {registry.describe(section.spec)}."
        (start, end), warnings = memory.warnings, self.run.findings.warnings
        return Facts(
            self.run,
            self.table,
            section.spec,
            asked.spec,
            memory.kept if is_current else {},
            ours,
            self._place(section),
            " ".join([reading, *map(markdown.text, notes)]),
            warnings[:start] + warnings[end:],
        )

    def _section_for(self, note: str) -> Section:
        """The first that uses a column which the note names."""
        named = [literal(name) for name in self.table.columns if name in note]
        asked = self.memory.asked
        using = (each for each in asked if any(n in each.spec.model_dump_json() for n in named))
        return next(using, asked[0])

    def _place(self, section: Section) -> Place:
        everything = self.everything
        before = [each for each in everything if each.place < section.place]
        models = [each for each in everything if each.spec.kind == "predict"]
        return Place(
            is_alone=len(everything) == 1 and section.place == 0,
            leads=section == (models or everything)[0] and everything[0].place == 0,
            suffix=section.suffix,
            is_beside_model=bool(models) or everything[0].place != 0,
            summary_id=numbered("summary", section),
            opens_summary=section.place == 0,
            summary_after=numbered("summary", before[-1]) if before else None,
        )


def is_history(spec: Spec) -> bool:
    return spec.kind == "predict" and bool(spec.entity)


def in_words(spec: Spec) -> str:
    return unmarked(registry.describe(spec))
