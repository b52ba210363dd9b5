import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from nbpilot_protocols import markdown

texts = st.lists(st.sampled_from([*"{}\\`*_[]()<>$|~&#!-+.\"' a1é\n", "{{x}}", "&lt;"])).map(
    "".join
)


def rendered(source):
    return html.unescape(re.sub(r"</?(p|code)>", "", MarkdownIt().render(source))).strip()


@given(texts, st.sampled_from([markdown.text, markdown.code]))
def test_users_text_never_becomes_a_placeholder(text, quote):
    assert markdown.expressions(f"{quote(text)}{{{{real}}}}{quote(text)}") == ["real"]


@given(texts)
def test_users_text_shows_as_it_was_typed(text):
    typed = " ".join(text.split())
    assert rendered(markdown.text(text)) == typed
    assert rendered(markdown.fill("{{v}}", {"v": text})) == typed
    assert markdown.fill(markdown.text(text), {}, plain=True) == typed


@given(texts)
def test_users_text_can_be_a_literal_in_a_placeholder(text):
    assert markdown.expressions(f"a {{{{df[{text!r}]:.1f}}}} b") == [f"df[{text!r}]"]


@pytest.mark.parametrize(
    ("template", "value", "filled"),
    [
        ("{{v:,.0f}}", 21034.2, "21,034"),
        ("{{ v:.1% }}", 0.1234, "12.3%"),
        ("{{v:,d}}", 1999.6, "2,000"),
        ("{{v}}", 0.123456, "0.1235"),
        ("{{v}}", 1234567.8, "1,234,568"),
        ("{{v:.2f}}", None, "n/a"),
        ("{{v:code}}", ["a", "b", "c"], "`a`, `b` and `c`"),
        ("{{v}}", [], "none"),
    ],
)
def test_formats(template, value, filled):
    assert markdown.fill(template, {"v": value}) == filled


def test_a_value_that_does_not_suit_its_format_is_named():
    with pytest.raises(ValueError, match="v is a str"):
        markdown.fill("{{v:.2f}}", {"v": "word"})
