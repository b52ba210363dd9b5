"""Our own pages, read from the Markdown files under pages/."""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Literal

from nbpilot_protocols.conversation import Page
from nbpilot_server.knowledge.words import words


@dataclass(frozen=True)
class Entry:
    """A page, with the front matter that helps to find it and that no reader sees."""

    page: Page
    terms: tuple[str, ...] = ()  # names that mean this wherever they stand
    aliases: tuple[str, ...] = ()  # names that may also be everyday words
    everyday: tuple[str, ...] = ()  # how people put it who lack the name
    steps: tuple[str, ...] = ()  # phrases that mark a step as needing this guide

    @property
    def names(self) -> tuple[str, ...]:
        return (self.page.title, *self.terms, *self.aliases)

    @cached_property
    def words(self) -> list[str]:
        """What is indexed. Repeats are weights, as BM25 knows no fields."""
        names = list(dict.fromkeys(words(" ".join(self.names))))
        everyday = words(" ".join(self.everyday))
        return names * 3 + everyday * 2 + words(self.page.text)


@cache
def shipped() -> tuple[Entry, ...]:
    kinds: list[Literal["guide", "card"]] = ["guide", "card"]
    return tuple(
        _read(kind, file.name.removesuffix(".md"), file.read_text(encoding="utf-8"))
        for kind in kinds
        for file in sorted((files(__package__) / "pages" / kind).iterdir(), key=str)
        if file.name.endswith(".md")
    )


def _read(kind: Literal["guide", "card"], name: str, source: str) -> Entry:
    _, front, text = source.split("---\n", 2)
    fields = dict(line.split(": ", 1) for line in front.splitlines())
    page = Page(id=f"{kind}/{name}", title=fields.pop("title"), text=text.strip(), kind=kind)
    return Entry(page, **{key: tuple(value.split("; ")) for key, value in fields.items()})
