"""A long page of the user's, cut into pieces that can be found and quoted one by one."""

import re
import textwrap
from collections.abc import Iterator

from nbpilot_protocols.conversation import Page

PIECE_CHARACTERS = 1000

# Fences are matched only to be passed over: a comment in code looks like a heading.
_FENCE_OR_HEADING = re.compile(r"^```(?s:.*?)^```|^#{1,6}[ \t]+(?P<heading>\S.*)", re.MULTILINE)
_TABLE_HEAD = re.compile(r"^\|.{1,300}\n\|[-:| ]{3,300}$", re.MULTILINE)
_DEFINITION = re.compile(
    r"^#{1,6} +(.{1,60})$"  # a heading
    r"|^[-*|`\d. \t]{0,8}([^\W\d][\w. -]{0,40}?)[`* ]{0,5}(?:[:：|=(\t\u2013—]| - )"  # name: text
    r"|`([^`\n]{1,40})`",
    re.MULTILINE,
)


def defined_names(text: str) -> tuple[str, ...]:
    """What a text has entries for, such as the columns of a data dictionary."""
    return tuple("".join(groups) for groups in _DEFINITION.findall(_TABLE_HEAD.sub("", text)))


def pieces(page: Page) -> list[Page]:
    if len(page.text) <= PIECE_CHARACTERS:
        return [page]
    parts = [
        (f"{page.title}: {heading:.100}" if heading not in ("", page.title) else page.title, text)
        for heading, section in _sections("\n".join(page.text.splitlines()))
        for text in _packed(section)
    ]
    return [
        page.replace(id=f"{page.id}#{number}", title=title, text=text)
        for number, (title, text) in enumerate(parts, start=1)
    ]


def _sections(text: str) -> Iterator[tuple[str, str]]:
    heading, start, body_start = "", 0, 0
    for match in _FENCE_OR_HEADING.finditer(text):
        if not match["heading"]:
            continue
        if text[body_start : match.start()].strip():  # A bare heading stays with what follows.
            yield heading, text[start : match.start()]
            start = match.start()
        heading, body_start = match["heading"].strip(), match.end()
    yield heading, text[start:]


def _packed(section: str) -> Iterator[str]:
    """As many whole blocks to a piece as fit. A table's rows keep its head."""
    piece = head = ""
    for block in _blocks(section):
        if piece.strip() and len(piece) + len(block) > PIECE_CHARACTERS:
            yield piece.strip()
            heads = _TABLE_HEAD.findall(piece)
            head = heads[-1] + "\n" if heads else ""
            piece = head if block.startswith("|") and not _TABLE_HEAD.match(block) else ""
        piece += block
    if piece.strip():
        yield piece.strip()


def _blocks(section: str) -> Iterator[str]:
    """Paragraphs, or the lines of one that is too long, or the parts of such a line."""
    for paragraph in re.split(r"(?<=\n\n)", section):
        if len(paragraph) <= PIECE_CHARACTERS:
            yield paragraph
            continue
        for line in paragraph.splitlines(keepends=True):
            yield from textwrap.wrap(
                line, PIECE_CHARACTERS, replace_whitespace=False, drop_whitespace=False
            )
