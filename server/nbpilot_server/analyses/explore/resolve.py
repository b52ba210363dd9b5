"""An `explore` spec: checked against the table, and in words."""

from nbpilot_protocols import markdown
from nbpilot_protocols.specs import Explore, Topic
from nbpilot_server.analyses.explore.question import questions, require_comparable
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.presenting import capital
from nbpilot_server.analyses.wording import listing, names, unmarked
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, file_name

TOPICS: dict[Topic, str] = {
    "missing": "missing values",
    "outliers": "outliers",
    "segments": "segments",
    "columns": "contents",
    "relation": "relationships",
    "trend": "trends",
    "distribution": "distributions",
}
_OF_ONE: dict[Topic, str] = {"trend": "trend over time", "distribution": "distribution"}


def resolve(spec: Explore, table: Table) -> Explore:
    spec = spec.replace(
        columns=table.names(spec.columns, "`columns`"),
        exclude=table.names(spec.exclude, "`exclude`"),
        focus=table.names(spec.focus, "`focus`"),
        cluster=spec.cluster and table.column(spec.cluster, "`cluster`").name,
        topics=list(dict.fromkeys(spec.topics)),
    )
    if len(spec.exclude) == len(table.columns):
        raise Unanswerable("Every column is to be left out, so there is nothing to explore.")
    asked = [name for question in questions(spec, table) for name in question.columns]
    for name in [*spec.columns, *spec.focus, *asked]:
        if name in spec.exclude:
            raise Unanswerable(f"{name!r} is to be left out, but the question needs it.")
    for name in focus(spec):
        require_comparable(name, table)
    return spec


def focus(spec: Explore) -> list[str]:
    """The relationships of one column can only be with the others."""
    is_implied = len(spec.columns) == 1 and "relation" in spec.topics
    return spec.focus or (spec.columns if is_implied else [])


def describe(spec: Explore) -> str:
    columns, topics = [*map(markdown.code, spec.columns)], spec.topics
    if len(columns) == 1 and not spec.focus:
        asked = listing((TOPICS | _OF_ONE)[topic] for topic in topics or ["distribution"])
        text = f"the {asked} of {columns[0]}"
    elif len(columns) == 2 and not spec.focus and not topics:
        text = f"how {columns[0]} goes with {columns[1]}"
    elif len(columns) == 3 and not spec.focus and not topics:
        text = f"how {names(spec.columns)} go together"
    else:
        text = f"what stands out in {names(spec.columns) or 'the data'}"
        text += f", and what goes with {names(spec.focus)}" * bool(spec.focus)
        text += f", starting with {listing(TOPICS[topic] for topic in topics)}" * bool(topics)
    return text + f", leaving out {names(spec.exclude)}" * bool(spec.exclude)


def heading(described: str) -> str:
    text = unmarked(described)
    return capital(text)


def title(facts: Facts[Explore]) -> str:
    if questions(facts.spec, facts.loaded):
        return heading(describe(facts.spec))
    return f"Exploring {file_name(facts.loaded.main)}"
