"""One of the two runs."""

from collections import Counter
from pathlib import Path

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import as_typed
from nbpilot_client.store.changes import tables_in
from nbpilot_client.store.journal import committed_ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_client.store.outdated import title_of_step
from nbpilot_protocols.specs import Section, Spec

StepKey = tuple[str, str]
"""What a step is known by in both runs: its section's label, if it has one, and its own id."""


class Side:
    def __init__(self, folder: Path) -> None:
        self.ledger, self.folder = committed_ledger(folder), folder.resolve()
        if self.ledger.ended is None:
            raise InputError(f"the run is under way or was killed; if so: nbpilot resume {folder}")
        self.name, self.files = as_typed(self.folder), tables_in(self.ledger.run.files)
        self.result = result_of(self.ledger, self.folder)
        self.specs = dict(zip(_labels(self.result.specs), self.result.specs, strict=True))
        sections = sorted(self.ledger.draft.sections, key=lambda section: section.place)
        self.sections: dict[str, Section] = dict(zip(self.specs, sections, strict=False))
        steps = {cell.step for cell in self.ledger.draft.cells.values()}
        self.titles = {self.key_of(step): title_of_step(self.ledger, step) for step in steps}

    def key_of(self, step: str) -> StepKey:
        for label, section in self.sections.items():
            if step in section.steps:
                return label, step.removesuffix(f"-{section.number}")
        return "", step

    def nameless(self, text: str) -> str:
        for file in self.files:
            text = text.replace(file.path, "").replace(file.path.rpartition("/")[2], "")
        return text

    def place(self, key: StepKey) -> str:
        return f"“{self.titles[key]}”{self.aside(key[0])}"

    def aside(self, section: str) -> str:
        return f" ({section})" if section and len(self.sections) > 1 else ""


def _labels(specs: list[Spec]) -> list[str]:
    """Sections of two runs are counterparts if they are of one kind, and about one column."""
    labels, seen = [], Counter[str]()
    for spec in specs:
        about = getattr(spec, "target", None) or getattr(spec, "outcome", None)
        about = about or getattr(spec, "event", None)
        label = f"{spec.kind} {about}" if isinstance(about, str) else spec.kind
        seen[label] += 1
        labels.append(label if seen[label] == 1 else f"{label} {seen[label]}")
    return labels
