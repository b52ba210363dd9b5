"""What the user asks for while the run goes on: a picked candidate, or feedback on a step."""

from collections.abc import Sequence
from typing import NamedTuple

from nbpilot_protocols.request import Run
from nbpilot_protocols.specs import Section
from nbpilot_server.analyses import registry
from nbpilot_server.engines.builtin.notebook import (
    Notebook,
    Placed,
    extended,
    in_words,
    is_history,
    numbered,
)
from nbpilot_server.engines.builtin.reading import read_message
from nbpilot_server.table import Table


class Steered(NamedTuple):
    sections: list[Section]
    said: str
    """What came of the newest feedback."""


def prefix(section: Section) -> str:
    """Starts the ids of a section's candidates, since a pick does not say which step it was at."""
    return "" if section.number == 1 else f"{section.number}/"


def steer(asked: Sequence[Section], run: Run, table: Table) -> Steered:
    """Later feedback beats earlier, and a picked candidate beats feedback."""
    sections, said = list(asked), ""
    for guidance in run.guidance:
        name = guidance.step.partition("-")[0]
        for index, section in enumerate(list(sections)):
            if numbered(name, section) != guidance.step:
                continue
            message = read_message(guidance.text, [section.spec], table, replaces=True)
            specs = message.reading.specs
            if message.reading.question:
                said = f"That feedback changes nothing. {message.reading.question}"
            elif message.changes is None:
                sections = extended(sections, specs, run)
                said = f"Understood: afterwards, also {'; '.join(map(in_words, specs))}."
            else:
                sections[index] = section.replace(spec=specs[0])
                said = f"Understood: {in_words(specs[0])}."
    return Steered([_picked(section, run, table) for section in sections], said)


def outdated(notebook: Notebook, sections: Sequence[Section], step_id: str) -> Placed | None:
    """The first step before this one that went by something that has changed since."""
    for old, new in zip(notebook.memory.sections, sections, strict=False):
        if old != new and old == notebook.section_of(step_id):
            current, earlier = notebook.find(step_id)
            settled_by = {"where": "select", **registry.ANALYSES[old.spec.kind].settled_by}
            if is_history(old.spec):  # its inputs are made early
                settled_by = {name: settled_by[name] for name in ("metric", "missing")}
            changed = [name for name, value in old.spec if getattr(new.spec, name, None) != value]
            first = next(iter(earlier), current).step.id
            names = {settled_by.get(name, first) for name in changed}
            return next((placed for placed in earlier if placed.step.id in names), None)
    return None


def _picked(section: Section, run: Run, table: Table) -> Section:
    spec, ours = section.spec, prefix(section)
    for choice in run.choices:
        if choice.startswith(ours) and (ours or not choice[:1].isdigit()):
            spec = registry.ANALYSES[spec.kind].pick(spec, choice.removeprefix(ours), table)
            spec = registry.resolve(spec, table)
    return section.replace(spec=spec)
