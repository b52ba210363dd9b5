"""Do the groups differ? Did the variant win?"""

from nbpilot_protocols.specs import Compare
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.compare.chart import Chart
from nbpilot_server.analyses.compare.contrasts import Contrasts
from nbpilot_server.analyses.compare.further import Omnibus, Ranks
from nbpilot_server.analyses.compare.read import amend, mark, read
from nbpilot_server.analyses.compare.resolve import describe, resolve
from nbpilot_server.analyses.compare.reversal import Reverses
from nbpilot_server.analyses.compare.rows import Groups, Overlap, Split
from nbpilot_server.analyses.compare.study import Study
from nbpilot_server.analyses.compare.summary import Summary
from nbpilot_server.analyses.compare.values import Describe
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference.spelling import merging
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import Chapter
from nbpilot_server.analyses.wording import listing


def title(facts: Facts[Compare]) -> str:
    spec = facts.spec
    outcomes = listing([spec.outcome, *spec.more_outcomes], 3)
    return f"Comparing {outcomes} " + (f"by {spec.group}" if spec.group else f"with {spec.against}")


def chapters(facts: Facts[Compare]) -> list[Chapter]:
    study = Study(facts)
    sample, contrasts = study.sample, Contrasts(study)
    reversal = Reverses(study)
    tables = {"contrasts": "contrasts", "groups": "described.reset_index()"}
    tables |= {"answers": "answers.reset_index(allow_duplicates=True)"} if study.first.order else {}
    save = Save(facts, tables, sample.columns)
    rows = [sample.selection, sample, Overlap(study), study.units, Groups(study), Split(study)]
    tests = [Describe(study), contrasts, Chart(contrasts), Omnibus(contrasts), Ranks(contrasts)]
    return [
        Chapter("rows", "The rows and the groups", rows),
        Chapter("comparison", "The comparison", [*tests, reversal]),
        Chapter("results", "Results", [save, Summary(contrasts, reversal, save)]),
    ]


ANALYSIS = merging(Analysis(resolve, describe, title, chapters, read, amend, mark, needs=["scipy"]))
