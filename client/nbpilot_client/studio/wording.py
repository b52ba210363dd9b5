"""Messages are written once, for the terminal. Here they come to speak of the page's controls."""

import re
from pathlib import Path

from nbpilot_client.export.folder import as_typed

_OF_READING = {
    "separator": "Separator",
    "encoding": "Encoding",
    "decimal": "Decimal mark",
    "header-row": "Header row",
    "layout": "Totals and labels",
    "sheet": "Sheets",
    "table": "Tables",
    "query": "SQL query",
    "column-kind": "Kind",
    "date-format": "Date format",
}
_OPTIONS = {
    "target": "Target column",
    "metric": "Metric",
    "split": "Split",
    "exclude": "Columns to leave out",
    "positive-class": "Positive class",
    "time-budget": "Time budget",
    "max-cost": "Most to spend",
    "share": "The model sees",
}
CONTROLS = _OF_READING | _OPTIONS
"""By its flag, the label of each control of the form that starts a run."""

_PHRASES = {
    r"\n(Go on|Answer) with: nbpilot .*": "",
    r"^(Working with [^,]+), in .*": r"\1.",
    r"`nbpilot run` writes a notebook for it\. If not, .*": "start a “New analysis” of it.",
    r"; first: nbpilot resume .*": "; resume it first",
    r" give a --spec \(nbpilot analyses lists them\),": "",
    r"use `?--engine claude`?": "use a studio that runs with Claude",
    r"--as-of": "“As of”",
    r"give one --sheet": "tick one under “Sheets”",
    r"(?<=there is no )--sheet": "sheet",
    r"give a table with --data": "choose a file",
    r"`nbpilot predict FOLDER[^`]*`|`nbpilot predict`": "“Apply the model”",
    r"`nbpilot rerun`( and --kernel)?": "“Rerun on new data”",
    r"--share schema keeps": "Under “Options”, “names and types only” keeps",
    r"; --wikipedia turns it on": " in this studio",
    r" \(--(max-steps|memory-limit|cell-timeout)\)|--(data|output|out|spec|answer): ": "",
    r"(?<![\w.])(/[^\s/]+)*/nbpilot-\w{8}/(data/|[0-9a-f]{16}/)?": "",
}
_VALUE = (
    r"""'[^'\n]*'|"[^"\n]*"|(?:\d+|plain|report|schema|cp\d+|utf-\d+)\b"""
    r"|(?:(?<=-kind )|(?<=format ))[^=\n]{1,80}=[^\s`]*[^\s`.,;]"
)
_FLAG = re.compile(
    r"(?P<verb>\b(?:[Gg]ive|[Uu]se|[Pp]ass|[Aa]dd) )?(?P<tick>`)?"
    rf"(?<![\w-])--(?P<flag>{'|'.join(CONTROLS)})(?![\w-])"
    rf"(?(tick)(?: (?P<quoted>[^`\n]+))?`|(?: (?P<value>{_VALUE}))?)"
)


def on_the_page(text: str, root: Path | None = None) -> str:
    """`root` is the folder of runs, whose paths mean nothing to someone in a browser."""
    for phrase, instead in _PHRASES.items():
        text = re.sub(phrase, instead, text)
    if root:
        run = rf"(?<![\w/])(?:{re.escape(str(root))}|{re.escape(as_typed(root))})/[\w.-]*\w"
        text = re.sub(rf"{run}/(?:data/)?", "", text)
        text = re.sub(rf"(?:the run in )?{run}", "this run", text)
    return _FLAG.sub(_control, text)


def _control(found: re.Match[str]) -> str:
    control, value = f"“{CONTROLS[found['flag']]}”", found["quoted"] or found["value"]
    if found["flag"] in _OPTIONS and found["tick"]:  # in prose, far from the form
        control += " under “Options”"
    if value and found["flag"] in ("column-kind", "date-format") and "=" in value:
        column, _, value = value.strip("'\"").rpartition("=")
        control += "" if column == "COLUMN" else f" of {column}"
    if value and value.isupper() and value.isalpha():  # such as FORMAT, which stands for any
        value = None
    if verb := found["verb"]:
        return f"{'Set' if verb.istitle() else 'set'} {control}" + f" to {value}" * bool(value)
    if value and not found["quoted"] and value[0] in "'\"":  # a refusal of what was given
        return f"{control} {value}"
    return control + f" set to {value}" * bool(value)
