"""How long until it happens, and what changes that."""

from nbpilot_protocols import markdown
from nbpilot_protocols.specs import Survival
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference.spelling import merging
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import Chapter, Step
from nbpilot_server.analyses.survival.curves import Chart, Curves, LogRank
from nbpilot_server.analyses.survival.follow_up import FollowUp
from nbpilot_server.analyses.survival.hazards import Regression, Terms
from nbpilot_server.analyses.survival.proportional import Proportional, Restricted
from nbpilot_server.analyses.survival.read import amend, mark, read
from nbpilot_server.analyses.survival.resolve import resolve
from nbpilot_server.analyses.survival.reversal import Reverses
from nbpilot_server.analyses.survival.rows import event_values
from nbpilot_server.analyses.survival.study import Study
from nbpilot_server.analyses.survival.summary import Answer
from nbpilot_server.analyses.wording import names

_MOST_STEPS = 5000


def describe(spec: Survival) -> str:
    code = markdown.code
    values = " or ".join(map(code, event_values(spec))) or "filled in"
    happened = f"{code(spec.event)} is {values}"
    if spec.start:
        said = f"the time from {code(spec.start)} to {code(spec.end)}"
        said += f", up to {markdown.text(spec.as_of)}" if spec.as_of else ""
        said += f", where the event is that {happened}" if spec.event else ""
        said += ', where an empty end is "not yet"' * (not spec.event and not spec.uncensored)
    else:
        said = f"the time ({code(spec.time)}) until {happened if spec.event else 'the event'}"
    said += ", with no row censored" * spec.uncensored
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
    rows = [study.selection, study.durations, study.history, study.sample, FollowUp(study)]
    curves: list[Step] = [Curves(study), Chart(study)]
    hazards: list[Step] = [Terms(study), Regression(study), Proportional(study)]
    if study.group:
        curves.append(LogRank(study))
        hazards += [Restricted(study), Reverses(study)]
    return [
        Chapter("rows", "Who was followed, and for how long", [*rows, study.units]),
        Chapter("curves", "Time to the event", curves),
        *[Chapter("hazards", "Hazard ratios", hazards)] * bool(study.terms),
        Chapter("results", "Results", [save, Answer(study, save)]),
    ]


def _tables(study: Study) -> dict[str, str]:
    """A curve of very many steps is saved at even strides, as writing it out would take long."""
    group, time, kept = study.group or "group", study.spec.time or "days", study.facts.kept
    is_long = kept.get("overview", {}).get("event times", 0) > 2 * _MOST_STEPS
    thinned = f"{{n: c.iloc[:: len(c) // {_MOST_STEPS} + 1] for n, c in curves.items()}}"
    tables: dict[str, tuple[str, str | list[str]]] = {
        "medians": ("medians.assign(at=horizon)", group),
        "curves": (f"pd.concat({thinned if is_long else 'curves'})", [group, time]),
    }
    if study.terms:
        tables["hazard_ratios"] = ("ratios", "term")
    if "drifts" in kept:
        tables["proportional_hazards"] = ("drifts", "term")
    if "restricted" in kept:
        tables["restricted_means"] = ("restricted.assign(until=horizon)", group)
    return {
        name: f"{table}.rename_axis({literal(index)}).reset_index(allow_duplicates=True)"
        for name, (table, index) in tables.items()
    }


ANALYSIS = merging(
    Analysis(resolve, describe, title, chapters, read, amend, mark, needs=["statsmodels", "scipy"])
)
