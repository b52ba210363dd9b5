"""How two runs differ. It reads their folders, and runs nothing."""

from collections.abc import Iterator
from pathlib import Path

from nbpilot_client.comparison.change import Change
from nbpilot_client.comparison.side import Side
from nbpilot_client.export.ipynb import as_markdown
from nbpilot_protocols import markdown
from nbpilot_protocols.wire import Wire

_SAME = "The two runs are the same in their data, decisions and figures."
_MOST_LINES = 15


class Diff(Wire):
    """The fields of `diff --json`. `str` gives the command's text."""

    before: str
    after: str
    same: bool
    data: list[Change]
    decisions: list[Change]
    figures: list[Change]

    def __str__(self) -> str:
        parts = ["\n  ".join([title, *lines]) for title, lines in self._parts()]
        return _SAME if self.same else "\n\n".join([f"{self.before} → {self.after}", *parts])

    def _repr_markdown_(self) -> str:
        parts = [
            f"**{title}**\n\n" + "\n".join(f"- {as_markdown(line)}" for line in lines)
            for title, lines in self._parts()
        ]
        heading = f"{markdown.code(self.before)} → {markdown.code(self.after)}"
        return _SAME if self.same else "\n\n".join([heading, *parts])

    def _parts(self) -> Iterator[tuple[str, list[str]]]:
        for title in ("Data", "Decisions", "Figures"):
            yield title, [*_lines(getattr(self, title.lower()))] or ["The same."]


def compared(before: Path, after: Path) -> Diff:
    old, new = Side(before), Side(after)
    from nbpilot_client.comparison import data, decisions, figures  # pandas is slow to import

    of_data, decided = [*data.changes(old, new)], [*decisions.changes(old, new)]
    found = [*figures.changes(old, new)]
    if not (of_data or decided or found):
        found = [*figures.shown_otherwise(old, new)]
    return Diff(
        before=old.name,
        after=new.name,
        same=not (of_data or decided or found),
        data=of_data,
        decisions=decided,
        figures=found,
    )


def _lines(changes: list[Change]) -> Iterator[str]:
    """A wide table can give hundreds of one kind."""
    for kind in dict.fromkeys(change.kind for change in changes):
        texts = [change.text for change in changes if change.kind == kind]
        yield from texts[:_MOST_LINES]
        if more := texts[_MOST_LINES:]:
            yield f"And {len(more):,} more of that kind, which the JSON lists."
