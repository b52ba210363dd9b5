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


@pytest.mark.parametrize(
    ("template", "value", "filled"),
    [
        ("{{v}}", 153476, "153476"),
        ("{{v}}", 153476.0, "153476"),
        ("{{v}}", 282394.39, "282394.39"),
        ("{{v}}", 0.1 + 0.2, "0.3"),
        ("{{v}}", 2 / 3, "0.6667"),
        ("{{round(v, 2)}}", 282394.39, "282394.39"),
        ("{{v.round(7)}}", 0.1234567, "0.1234567"),
        ("{{v:,}}", 9796, "9,796"),
        ("{{v:05d}}", 501, "00501"),
        ("{{v}}", "2024-03-05 00:00:00", "2024-03-05"),
        ("{{v:%B}}", "2024-03-05 00:00:00", "March"),
        ("{{v:%b %Y}}", "2024-03", "Mar 2024"),
        ("{{v:%H:%M}}", "2024-03-05 14:30:00", "14:30"),
    ],
)
def test_an_exact_template_keeps_what_was_written(template, value, filled):
    [expression] = markdown.expressions(template)
    assert markdown.fill(template, {expression: value}, exact=True) == filled


def test_a_table_escapes_its_cells_and_says_what_it_left_out():
    table = {"type": "DataFrame", "shape": [3, 2], "columns": ["a|b", "n"], "data": [["*", 0.25]]}
    assert markdown.fill("See {{t:.0%}}", {"t": table}).splitlines() == [
        *("See ", "", "| a\\|b | n |", "|:--|--:|", "| \\* | 25% |", "", "and 2 more rows")
    ]


def test_a_value_that_does_not_suit_its_format_is_named():
    with pytest.raises(ValueError, match="v is a str"):
        markdown.fill("{{v:.2f}}", {"v": "word"})
