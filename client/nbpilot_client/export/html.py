"""Cells as HTML. Nothing that a cell, a planner or the data wrote is trusted."""

import base64
import re
from html import escape
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from nbpilot_client.kernels.outputs import text_of

# No images: a page that loads one from outside tells its host who is reading.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table"]).disable(["image"])
_LEXER, _FORMATTER = PythonLexer(), HtmlFormatter(nowrap=True)
_TAGS = {
    *("table", "thead", "tbody", "tfoot", "tr", "th", "td", "caption", "div", "span", "p", "br"),
    *("b", "strong", "i", "em", "code", "pre", "ul", "ol", "li", "sub", "sup", "h3", "h4", "h5"),
}
_SPANS = {"colspan", "rowspan"}


def markdown_html(source: str) -> Markup:
    return Markup(_MARKDOWN.render(source))


def code_html(source: str) -> Markup:
    tokens = highlight(source, _LEXER, _FORMATTER)
    return Markup(f'<pre class="code">{tokens.rstrip()}</pre>')


def output_html(output: dict[str, Any]) -> Markup:
    data = {mime: "".join(map(str, value)) for mime, value in output.get("data", {}).items()}
    if address := image_address(data):
        return Markup(f'<img class="plot" alt="Plot" src="{address}">')
    # An estimator's diagram is nothing without its styles and scripts; its text is clear.
    if "text/html" in data and not ("<script" in data["text/html"] and "text/plain" in data):
        cleaned = nh3.clean(data["text/html"], tags=_TAGS, attributes={"td": _SPANS, "th": _SPANS})
        return Markup(f'<div class="table">{cleaned}</div>')
    if "text/markdown" in data:
        return markdown_html(data["text/markdown"])
    is_error = output["output_type"] == "error" or output.get("name") == "stderr"
    return Markup(
        f'<pre class="{"stderr" if is_error else "text"}">{escape(text_of(output))}</pre>'
    )


def image_address(data: dict[str, str]) -> str | None:
    """The `data:` URL of an output's picture. Through one, an SVG's scripts do not run."""
    for mime in ("image/png", "image/jpeg", "image/svg+xml"):
        if (content := data.get(mime)) is not None:
            if mime == "image/svg+xml":
                content = base64.b64encode(content.encode()).decode()
            return f"data:{mime};base64,{re.sub(r'[^A-Za-z0-9+/=]', '', content)}"
    return None
