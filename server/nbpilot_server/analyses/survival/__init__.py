"""How long until it happens, and what changes that."""

from nbpilot_protocols import markdown
from nbpilot_protocols.specs import Survival
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import Chapter, Step
from nbpilot_server.analyses.survival.curves import Chart, Curves, LogRank, Restricted
from nbpilot_server.analyses.survival.doubts import Proportional, Reverses
from nbpilot_server.analyses.survival.follow_up import FollowUp
from nbpilot_server.analyses.survival.hazards import Regression, Terms
from nbpilot_server.analyses.survival.read import amend, read
from nbpilot_server.analyses.survival.resolve import resolve
from nbpilot_server.analyses.survival.rows import event_values
from nbpilot_server.analyses.survival.study import Study
from nbpilot_server.analyses.survival.summary import Answer
from nbpilot_server.analyses.wording import names

_MOST_STEPS = 5000


def describe(spec: Survival) -> str:
    code = markdown.code
    if spec.start:
        said = f"the time from {code(spec.start)} to {code(spec.end)}"
        said += f", up to {markdown.text(spec.as_of)}" if spec.as_of else ""
    else:
        said = f"the time to an event, in {code(spec.time)}"
    if spec.event:
        values = " or ".join(map(code, event_values(spec))) or "filled in"
        said += f", where the event is that {code(spec.event)} is {values}"
    else:
        said += ", which every row had" if spec.uncensored else ', where an empty end is "not yet"'
    said += f", by {code(spec.group)}" if spec.group else ""
    said += f" against {code(spec.control)}" if spec.control is not None else ""
    if spec.adjust:
        said += f", {'adjusted for' if spec.group else 'as it goes with'} {names(spec.adjust, 30)}"
    said += f", with {names(spec.categorical)} as categories" if spec.categorical else ""
    said += f", with errors clustered by {code(spec.cluster)}" if spec.cluster else ""
    return said + ", taking the rows as independent" * spec.independent


def title(facts: Facts[Survival]) -> str:
    spec = facts.spec
    subject = f"Time from {spec.start} to {spec.end}" if spec.start else "Time to the event"
    subject += f" ({spec.event})" if spec.event else f" ({spec.time})" if spec.time else ""
    return subject + (f", by {spec.group}" if spec.group else "")


def chapters(facts: Facts[Survival]) -> list[Chapter]:
    study = Study(facts)
    save = Save(facts, _tables(study), [study.time, *study.terms])
    rows = [study.selection, study.durations, study.sample, FollowUp(study), study.units]
    tests: list[Step] = [LogRank(study)] if study.lead else []
    curves = [Curves(study), Chart(study), *tests, Restricted(study)]
    hazards = [Terms(study), Regression(study), Proportional(study), Reverses(study)]
    return [
        Chapter("rows", "Who was followed, and for how long", rows),
        Chapter("curves", "Time to the event", curves),
        *[Chapter("hazards", "Hazard ratios", hazards)] * bool(study.lead),
        Chapter("results", "Results", [save, Answer(study, save)]),
    ]


def _tables(study: Study) -> dict[str, str]:
    """A curve of very many steps is saved at even strides, as writing it out would take long."""
    group, time = study.lead or "group", study.spec.time or "days"
    is_long = study.facts.kept.get("overview", {}).get("event times", 0) > 2 * _MOST_STEPS
    thinned = f"{{n: c.iloc[:: len(c) // {_MOST_STEPS} + 1] for n, c in curves.items()}}"
    curves = f"pd.concat({thinned if is_long else 'curves'})"
    tables = {
        "medians": ("medians.assign(at=horizon)", group),
        "curves": (curves, [group, time]),
        "restricted_means": ("restricted.assign(until=horizon)", group),
        **({"hazard_ratios": ("ratios", "term")} if study.lead else {}),
    }
    return {
        name: f"{table}.rename_axis({literal(index)}).reset_index(allow_duplicates=True)"
        for name, (table, index) in tables.items()
    }


ANALYSIS = Analysis(resolve, describe, title, chapters, read, amend)
