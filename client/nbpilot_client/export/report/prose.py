"""Markdown and plain sentences as the report's blocks."""

import re
from collections.abc import Iterator
from dataclasses import replace

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from nbpilot_client.export.grids import Grid
from nbpilot_client.export.ipynb import as_markdown
from nbpilot_client.export.report.model import Block, Figure, Heading, Items, Span, Text, Tone
from nbpilot_client.export.report.tables import Tidier

# No images: a page that loads one from outside tells its host who is reading.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table"]).disable(["image"])
_FLAG = (
    r"(?<![\w'\"-])--(separator|encoding|decimal|header-row|layout|sheet|query|column-kind"
    r"|date-format|target|split|exclude|positive-class|time-budget|max-cost|max-steps|engine|spec"
    r"|memory-limit|cell-timeout|share|wikipedia|kernel)(?![\w-])"
)
_FOR_A_TERMINAL = re.compile(rf"{_FLAG}|(?:`|with: )nbpilot [a-z]")
_SENTENCE_END = re.compile(r"((?<=\.) +(?=[A-Z`-])|\n)")


def blocks_of(source: str, tidier: Tidier) -> list[Block | Heading]:
    return [*_blocks(SyntaxTreeNode(_MARKDOWN.parse(source)), tidier)]


def sentence(text: str, tone: Tone = "plain", lead: str = "") -> Text:
    """Of plain text, in which names stand between backticks. `lead` comes first, in bold."""
    spans = _spans("\n".join(map(as_markdown, text.splitlines())))
    return Text((Span(lead, is_bold=True), Span(" "), *spans) if lead else spans, tone)


def for_a_reader(text: str) -> str:
    """Without advice on what to type, which is for whoever runs the analysis."""
    if not _FOR_A_TERMINAL.search(text):
        return text
    text = re.sub(rf" \([^()]*{_FLAG}[^()]*\)", "", text)
    pieces = ["", *_SENTENCE_END.split(text)]
    kept = [
        gap + said
        for at, (gap, whole) in enumerate(zip(pieces[::2], pieces[1::2], strict=True))
        if (said := _without_advice(whole, is_first=at == 0))
    ]
    return re.sub(rf"`?{_FLAG}(?:([^`]*)`)?", r"the option “\1\2”", "".join(kept))


def _without_advice(sentence: str, is_first: bool) -> str:
    clauses = re.split(r"(?=; |, or )", sentence)
    cut = next((at for at, each in enumerate(clauses) if _FOR_A_TERMINAL.search(each)), None)
    if cut is None or (cut == 0 and is_first):
        return sentence
    return "".join(clauses[:cut]) + "." * bool(cut)


def _blocks(parent: SyntaxTreeNode, tidier: Tidier) -> Iterator[Block | Heading]:
    for node in parent.children:
        match node.type:
            case "heading":
                yield Heading(str(_text(node)))
            case "paragraph":
                text = _text(node)
                yield replace(text, tone="notice") if str(text).startswith("⚠") else text
            case "bullet_list" | "ordered_list":
                if items := [item for item in _items(node, 1) if not _has_a_command(item)]:
                    yield Items(items, node.type == "ordered_list")
            case "table":
                lines = (line for part in node.children for line in part.children)
                header, *rows = ([str(_text(cell)) for cell in line.children] for line in lines)
                styles = (cell.attrs.get("style") for cell in node.children[0].children[0].children)
                right = tuple(x for x, style in enumerate(styles) if style == "text-align:right")
                if table := tidier.table(Grid(header, rows, flush_right=right), is_prose=True):
                    yield Figure(None, [table])
            case "fence" | "code_block":
                yield Text((Span(node.content.rstrip()),), "code")
            case "blockquote":
                yield from _blocks(node, tidier)


def _items(listed: SyntaxTreeNode, depth: int) -> Iterator[Text]:
    for node in (node for item in listed.children for node in item.children):
        if node.type in ("paragraph", "heading"):
            yield replace(_text(node), depth=depth)
        elif node.type.endswith("_list"):
            yield from _items(node, depth + 1)
        else:
            said = " ".join(
                each.content for each in node.walk() if each.type in ("inline", "fence")
            )
            yield Text(_spans(said), depth=depth)


def _has_a_command(text: Text) -> bool:
    return any(span.is_name and re.match(r"nbpilot [a-z]", span.text) for span in text.spans)


def _text(node: SyntaxTreeNode) -> Text:
    return Text(_spans(node.children[0].content))


def _spans(source: str) -> tuple[Span, ...]:
    [inline] = _MARKDOWN.parseInline(for_a_reader(source))
    spans, style = [], Span("")
    for token in inline.children or []:
        is_open = token.nesting > 0
        match token.type.partition("_")[0]:
            case "strong":
                style = replace(style, is_bold=is_open)
            case "em":
                style = replace(style, is_italic=is_open)
            case "link":
                address = str(token.attrs.get("href", ""))
                style = replace(style, link=address * address.startswith(("https://", "http://")))
            case "softbreak" | "hardbreak":
                spans.append(Span("\n"))
            case kind if token.content:
                spans.append(replace(style, text=token.content, is_name=kind == "code"))
    return tuple(spans)
