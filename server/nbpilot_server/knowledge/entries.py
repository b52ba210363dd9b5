"""Our own pages, read from the Markdown files under pages/."""

from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Literal

from nbpilot_protocols.conversation import Page
from nbpilot_server.knowledge.words import phrase, phrases, wording, words


@dataclass(frozen=True)
class Entry:
    """A page, with the front matter that helps to find it and that no reader sees."""

    page: Page
    terms: tuple[str, ...] = ()  # names that mean this wherever they stand
    aliases: tuple[str, ...] = ()  # names that may also be everyday words
    everyday: tuple[str, ...] = ()  # how people put it who lack the name
    asked: tuple[str, ...] = ()  # whole questions and situations, in varied settings
    steps: tuple[str, ...] = ()  # phrases that mark a step as needing this guide

    @property
    def names(self) -> tuple[str, ...]:
        return (self.page.title, *self.terms, *self.aliases)

    @cached_property
    def term_phrases(self) -> frozenset[str]:
        return frozenset(map(phrase, self.terms))

    @cached_property
    def step_phrases(self) -> frozenset[str]:
        return frozenset(map(phrase, self.steps))

    @cached_property
    def word_pairs(self) -> frozenset[str]:
        return frozenset(_pairs(self.page.title, *self.page.text.splitlines()))

    @cached_property
    def tokens(self) -> list[str]:
        """What is indexed. Repeats are weights, as BM25 knows no fields."""
        names = sorted({*words(" ".join(self.names))})
        whole_names = sorted({f"={phrase(name)}" for name in self.names})
        phrasings = (*self.everyday, *self.asked)
        pairs = sorted(_pairs(*phrasings).union(*map(wording, phrasings)))
        everyday = words(" ".join(phrasings))
        return (whole_names + names) * 3 + everyday * 2 + pairs + words(self.page.text)


@cache
def shipped() -> tuple[Entry, ...]:
    kinds: list[Literal["guide", "card"]] = ["guide", "card"]
    return tuple(
        _read(kind, file.name.removesuffix(".md"), file.read_text(encoding="utf-8"))
        for kind in kinds
        for file in sorted((files(__package__) / "pages" / kind).iterdir(), key=str)
        if file.name.endswith(".md")
    )


def _pairs(*texts: str) -> set[str]:
    return {pair for text in texts for pair in phrases(text, longest=2) if " " in pair}


def _read(kind: Literal["guide", "card"], name: str, source: str) -> Entry:
    _, front, text = source.split("---\n", 2)
    fields = dict(line.split(": ", 1) for line in front.replace("\n  ", " ").splitlines())
    page = Page(id=f"{kind}/{name}", title=fields.pop("title"), text=text.strip(), kind=kind)
    return Entry(page, **{key: tuple(value.split("; ")) for key, value in fields.items()})
