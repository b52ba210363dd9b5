"""The numbers that are typed in prose, as against filled in from the kernel."""

import math

import regex as re  # possessive quantifiers, which `re` lacks before Python 3.11

from nbpilot_protocols.markdown import without_placeholders

DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?(?:[eE][-+]?\d+)?|\.\d+"
IN_PROSE = re.compile(
    rf"""(?P<no_claim>
            ^[ \t#>]*\d+[.)]\s                                     # a list's own numbering
          | `[^`\n]*[A-Za-z_][^`\n]*` | https?://\S+               # code and links
          | (?<![\d.])(?:90|95|99)\s?%\s+(?:\w+\s+)?(?:confidence|CI\b|intervals?|level)
          | (?:\bp(?:-value)?|α|alpha)\W{{0,3}}\s*(?:\\?<|>|≥|≤|below|above)\s*0?\.0*[15](?!\d)
          | \b(?:step|cell|figure|table|stage|top)\s\d+ | \d+(?:st|nd|rd|th)\b
          | [A-Za-z_][A-Za-z0-9_]*(?:\.\d+)*                       # names, such as item_01
        )
        | (?P<digits>{DIGITS})(?P<unit>\s?(?:%|percent\b|k\b|thousand\b|million\b|billion\b))?""",
    re.VERBOSE | re.MULTILINE | re.IGNORECASE,
)


_IN_CODE = re.compile(
    r"""(?x) ("(?:\\.|[^"\\\n])*+" | '(?:\\.|[^'\\\n])*+') | \#.* """  # a string, or a comment
)
_LITERAL = re.compile(r"(?<![\w.])(?:\d[\d_]*+(?:\.\d*+)?|\.\d++)(?:[eE][-+]?\d++)?")


def constants(source: str) -> list[float]:
    """The numbers that code goes by, also inside strings, as in a query. Not its comments."""
    code = _IN_CODE.sub(r"\1", source)
    found = (float(digits.replace("_", "")) for digits in _LITERAL.findall(code))
    return list(dict.fromkeys(filter(math.isfinite, found)))


def typed_numbers(template: str) -> list[re.Match[str]]:
    return [match for match in IN_PROSE.finditer(without_placeholders(template)) if match["digits"]]
