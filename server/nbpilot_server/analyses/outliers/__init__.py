"""Which rows or periods are unusual, and why?"""

from nbpilot_protocols.specs import Outliers
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.outliers.context import AlsoInGroups, AlsoInTime
from nbpilot_server.analyses.outliers.explaining import Chart, Explain
from nbpilot_server.analyses.outliers.read import amend, mark, read
from nbpilot_server.analyses.outliers.resolve import describe, resolve
from nbpilot_server.analyses.outliers.screening import Alone, Together, Values
from nbpilot_server.analyses.outliers.search import Search
from nbpilot_server.analyses.outliers.summary import OutlierSummary
from nbpilot_server.analyses.outliers.timing import Clock, Periods
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import Chapter
from nbpilot_server.analyses.wording import listing


def _chapters(facts: Facts[Outliers]) -> list[Chapter]:
    search = Search(facts)
    periods = Periods(search)
    written = [*search.keys, *facts.spec.columns] if facts.spec.interval else facts.loaded.columns
    save = Save(facts, {"outliers": "outliers"}, written)
    judging = [kind(search) for kind in (Values, Clock, Alone, Together, AlsoInTime, AlsoInGroups)]
    return [
        Chapter("search", "The search", [search.selection, periods, *judging]),
        Chapter(
            "flags",
            "What stands out",
            [Explain(search), Chart(search), save, OutlierSummary(search, periods, save)],
        ),
    ]


def _title(facts: Facts[Outliers]) -> str:
    spec = facts.spec
    subject = f" in {listing(spec.columns)}" * (0 < len(spec.columns) < 4)
    return f"Unusual {spec.interval or 'row'}s{subject}"


ANALYSIS = Analysis(resolve, describe, _title, _chapters, read, amend, mark, needs=["scipy"])
