"""Totals, means, shares, rankings, growth and cross-tables, or the rows that match."""

from nbpilot_protocols.specs import Query
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.presenting import capital
from nbpilot_server.analyses.query.answer import Answer
from nbpilot_server.analyses.query.caveats import Caveats
from nbpilot_server.analyses.query.chart import Chart
from nbpilot_server.analyses.query.describe import describe
from nbpilot_server.analyses.query.layout import Layout
from nbpilot_server.analyses.query.read import amend, read
from nbpilot_server.analyses.query.resolve import resolve
from nbpilot_server.analyses.query.save import Save
from nbpilot_server.analyses.query.steps import Aggregate, Derive
from nbpilot_server.analyses.query.summary import Summary
from nbpilot_server.analyses.query.tabulating import Tabulate
from nbpilot_server.analyses.step import Chapter
from nbpilot_server.analyses.wording import unmarked


def title(facts: Facts[Query]) -> str:
    words = unmarked(describe(facts.spec) + conditions.scope(facts.spec.where))
    return capital(words)


def chapters(facts: Facts[Query]) -> list[Chapter]:
    layout = Layout(facts)
    kinds = (Aggregate, Derive, Answer, Tabulate, Caveats, Chart, Save, Summary)
    steps = [layout.selection, *(kind(facts, layout) for kind in kinds)]
    return [Chapter("query", "The answer" if facts.place.is_alone else title(facts), steps)]


_SETTLED_BY = dict.fromkeys(Query.model_fields, "select") | {"order": "answer", "limit": "answer"}

ANALYSIS = Analysis(resolve, describe, title, chapters, read, amend, settled_by=_SETTLED_BY)
