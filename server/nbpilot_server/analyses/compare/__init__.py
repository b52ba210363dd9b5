"""Do the groups differ? Did the variant win?"""

from nbpilot_protocols import markdown
from nbpilot_protocols.specs import Compare
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.compare.chart import Chart
from nbpilot_server.analyses.compare.contrasts import Contrasts
from nbpilot_server.analyses.compare.further import Omnibus, Ranks
from nbpilot_server.analyses.compare.read import amend, read
from nbpilot_server.analyses.compare.resolve import describe, resolve
from nbpilot_server.analyses.compare.rows import Groups, Overlap, Split
from nbpilot_server.analyses.compare.study import Study
from nbpilot_server.analyses.compare.summary import Summary
from nbpilot_server.analyses.compare.values import Describe
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference.reversal import Reversal
from nbpilot_server.analyses.render import literal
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
    reversal = _reversal(study)
    tables = {"contrasts": "contrasts", "groups": "described.reset_index()"}
    save = Save(facts, tables, sample.columns)
    rows = [sample.selection, sample, Overlap(study), study.units, Groups(study), Split(study)]
    tests = [Describe(study), contrasts, Chart(contrasts), Omnibus(contrasts), Ranks(contrasts)]
    return [
        Chapter("rows", "The rows and the groups", rows),
        Chapter("comparison", "The comparison", [*tests, reversal]),
        Chapter("results", "Results", [save, Summary(contrasts, reversal, save)]),
    ]


def _reversal(study: Study) -> Reversal:
    """Of the first outcome's clearest contrast. Pairs and random groups are balanced already."""
    facts, spec, outcome = study.facts, study.spec, study.first
    own = [row for row in facts.frame("clearest").values() if row["outcome"] == outcome.name]
    if not own or study.is_matched or spec.randomised or outcome.scale == "labels":
        return Reversal(facts, "data", [], "", "", "")
    level, control = own[0]["group"], own[0]["control"]
    scale = {"rate": " in percentage points", "ordered": " in steps"}.get(outcome.scale, "")
    weight = spec.trials or spec.frequency
    return Reversal(
        facts,
        study.sample.selection.variable,
        study.sample.strata,
        f"{study.group}.map({literal({level: 1, control: 0})})",
        "100 * " * (outcome.scale == "rate") + outcome.source("data"),
        f"The difference in {markdown.code(outcome.name)} ({study.named(level)} less "
        f"{study.named(control)}{scale and ','}{scale})",
        weight and f"data[{literal(weight)}]",
    )


ANALYSIS = Analysis(resolve, describe, title, chapters, read, amend)
