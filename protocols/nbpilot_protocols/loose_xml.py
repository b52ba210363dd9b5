"""XML as models write it: in a code fence, with a bare `<` or `&` in text and attributes, and with
attributes that lack their quotes or their value."""

from collections.abc import Container
from typing import NamedTuple

import regex as re  # possessive quantifiers, which `re` lacks before Python 3.11
from lxml import etree

from nbpilot_protocols.wire import ProtocolError

MAX_CHARACTERS = 4 * 2**20

_NAME = r"[A-Za-z_][A-Za-z0-9_.-]*+"
_VALUE = r""" "[^"]*+" | '[^']*+' | (?:[^\s"'<>=/]|/(?!>))++ """
_ATTRIBUTE = rf"\s++(?P<key>{_NAME})(?:\s*+=\s*+(?P<value>{_VALUE})|(?P<value>))"
_MARKUP = re.compile(
    rf"""(?P<opaque><!\[CDATA\[.*?(?:\]\]>|\Z))
       | (?P<ignored><!--.*?(?:-->|\Z)|<\?xml[^<>]*+>)
       | (?P<dtd><!(?i:DOCTYPE|ENTITY))
       | <(?P<opens>{_NAME})(?:{_ATTRIBUTE})*+\s*+(?P<empty>/)?>
       | </(?P<closes>{_NAME})\s*+>""",
    re.VERBOSE | re.DOTALL,
)
_BARE_AMPERSAND = re.compile(r"&(?!(?:lt|gt|amp|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Opened(NamedTuple):
    name: str
    place: int  # among the pieces
    as_text: str
    needs_partner: bool


def parse(text: str, structure: Container[str]) -> etree._Element:
    """The first element in `text`.

    A tag without its partner is text, as in `List<int>`, unless its name is in `structure`.
    """
    if len(text) > MAX_CHARACTERS:
        raise ProtocolError(f"the XML is longer than {MAX_CHARACTERS:,} characters")
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        return etree.fromstring(_well_formed(printable(text), structure), parser)
    except etree.XMLSyntaxError as error:
        raise ProtocolError(f"the XML is malformed: {error.msg}") from None


def printable(text: str) -> str:
    """`text` with the characters that XML cannot hold replaced."""
    return _NOT_XML.sub("\ufffd", text)


def _well_formed(text: str, structure: Container[str]) -> str:
    pieces: list[str] = []
    unclosed: list[_Opened] = []
    position = 0
    for markup in _MARKUP.finditer(text):
        if markup["dtd"]:
            raise ProtocolError("the XML has a DTD, which is not allowed")
        if unclosed:
            pieces.append(_escaped(text[position : markup.start()]))
        position = markup.end()
        if markup["opens"] not in structure and _is_only_words(markup) and not unclosed:
            continue
        if name := markup["opens"]:
            if not markup["empty"]:
                needs_partner = name in structure and not _is_only_words(markup)
                unclosed.append(_Opened(name, len(pieces), _escaped(markup[0]), needs_partner))
            if len(unclosed) > 200:
                raise ProtocolError("the XML is nested more than 200 deep")
            pieces.append(_start_tag(markup))
        elif markup["closes"] and unclosed:
            pieces.append(_close(markup["closes"], unclosed, pieces, structure))
        elif markup["opaque"] and unclosed:
            pieces.append(markup[0])
        if pieces and not unclosed:
            if any(later["opens"] in structure for later in _MARKUP.finditer(text, position)):
                raise ProtocolError("the XML goes on after its root element ends")
            return "".join(pieces)
    if unclosed:
        raise ProtocolError(f"the XML is truncated: <{unclosed[-1].name}> is never closed")
    raise ProtocolError("expected an XML document, and found no whole tag")


def _is_only_words(tag: re.Match[str]) -> bool:
    """As in `x <step and y> z`, which is a tag only if something closes it."""
    return set(tag.captures("value")) == {""}


def _start_tag(tag: re.Match[str]) -> str:
    values = (v if v.startswith(("'", '"')) else f'"{v}"' for v in tag.captures("value"))
    attributes = (f" {k}={_escaped(v)}" for k, v in zip(tag.captures("key"), values, strict=True))
    return f"<{tag['opens']}{''.join(attributes)}{tag['empty'] or ''}>"


def _close(name: str, unclosed: list[_Opened], pieces: list[str], structure: Container[str]) -> str:
    if all(name != opened.name for opened in unclosed):
        if name in structure:
            raise ProtocolError(f"the XML is malformed: </{name}> closes nothing")
        return _escaped(f"</{name}>")
    while (opened := unclosed.pop()).name != name:
        if opened.needs_partner:
            raise ProtocolError(f"the XML is malformed: <{opened.name}> is still open at </{name}>")
        pieces[opened.place] = opened.as_text
    return f"</{name}>"


def _escaped(text: str) -> str:
    return _BARE_AMPERSAND.sub("&amp;", text).replace("<", "&lt;").replace(">", "&gt;")
