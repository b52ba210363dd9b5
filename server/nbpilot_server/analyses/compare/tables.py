"""The groups and their differences as tables for a reader, each under its sentence."""

from collections.abc import Sequence
from dataclasses import replace

from nbpilot_protocols import markdown
from nbpilot_server import roles
from nbpilot_server.analyses.compare.contrast import Contrast
from nbpilot_server.analyses.compare.outcomes import Outcome
from nbpilot_server.analyses.compare.study import Study
from nbpilot_server.analyses.inference.figures import POINTS, places_for
from nbpilot_server.analyses.inference.phrases import joined, p_figure
from nbpilot_server.analyses.presenting import table
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import value

_MOST_ROWS = 20
_MOST_OUTCOMES = 4
_MARKS = {
    " †": "It stands out only if taken alone.",
    " ‡": "The test and the interval disagree, so it is borderline.",
}
_REST = "\n\nThe saved tables have the rest."


def of_groups(study: Study, found: Sequence[Contrast]) -> list[str]:
    """One for each outcome. Labels have none, as their contrasts say more."""
    if study.first.scale == "labels" or len(study.outcomes) > _MOST_OUTCOMES:
        return []
    tables = []
    for outcome in study.outcomes:
        if own := [each for each in found if each.outcome == outcome]:
            lay_out = _answers if outcome.scale == "ordered" else _means
            tables.append(lay_out(study, outcome, own[0].places))
    return [each + _REST * (len(study.groups) > _MOST_ROWS) for each in tables if each]


def _means(study: Study, outcome: Outcome, places: int) -> str:
    """With the digits that the answer gives them."""

    def figures(group: str) -> list[str]:
        count, events, mean = (
            study.figure(outcome.name, group, key) for key in ("count", "sum", "mean")
        )
        if outcome.scale == "rate":
            return [count.shown(0), *[events.shown(0)] * has_events, mean.percent(places)]
        median, spread = (study.figure(outcome.name, group, key) for key in ("median", "std"))
        spread_shown = spread.shown(min(places, places_for(spread.known)), outcome.unit.strip("%"))
        return [
            count.shown(0),
            *(n.shown(places, outcome.unit) for n in (mean, median)),
            spread_shown,
        ]

    has_events, name = not study.averages, markdown.code(outcome.name)
    if outcome.scale == "rate":
        said = f"This is {outcome.subject} in each group."
        is_label = outcome.positive is not None and not roles.truth(outcome.positive)
        headings = [
            *[
                markdown.code(outcome.positive)
                if is_label
                else "Successes"
                if outcome.trials
                else "Yes"
            ]
            * has_events,
            "Rate",
        ]
    else:
        said = f"This is the level and the spread of {name} in each group."
        headings = ["Mean", "Median", "Standard deviation"]
    if study.spec.against:
        said = "These are the two columns side by side."
    rows = [[markdown.code(group), *figures(group)] for group in study.groups[:_MOST_ROWS]]
    return f"{said}\n\n{table([_heading(study), _counted(study), *headings], rows)}"


def _answers(study: Study, outcome: Outcome, _: int) -> str:
    if outcome != study.first or len(study.groups) > 5 or len(outcome.order) > _MOST_ROWS:
        return ""
    rows = [
        [markdown.code(answer)]
        + [value(f"answers.loc[{literal(group)}].iloc[{place}]", ".1%") for group in study.groups]
        for place, answer in enumerate(outcome.order)
    ]
    shares = table(["Answer", *map(study.named, study.groups)], rows)
    return f"This is the share of each group that gave each answer.\n\n{shares}"


def of_contrasts(study: Study, found: Sequence[Contrast]) -> str:
    """`found` has the clearest first."""
    has_several = len(study.outcomes) > 1 or study.first.scale == "labels"
    units = {each.unit for each in found}
    in_points = units == {POINTS}

    def line(each: Contrast) -> list[str]:
        unit = "" if in_points else each.unit.removeprefix("percentage ")
        which = " less ".join(markdown.code(each.row[key]) for key in ("group", "control"))
        places = max(other.places for other in found if other.outcome == each.outcome)
        p = "" if each.row["p"] is None else p_figure(each.p.expression, each.p.known)
        return [
            f"{markdown.code(each.row['outcome'])}: " * has_several + which + _mark(each),
            each.difference.shown(places, unit, sign="+"),
            replace(each.interval, fewest_places=places).ends() if each.interval else "",
            p,
        ]

    shown = sorted(found[:_MOST_ROWS], key=lambda each: each.place)
    difference = "Adjusted difference" if study.spec.baseline else "Difference"
    headings = ["Comparison", difference + ", points" * in_points, "95% interval", "p"]
    count = value('(contrasts["p corrected"] < 0.05).sum()')
    count = count if any(each.is_clear for each in found) else "none"
    notes = joined(
        "Each interval holds for its own comparison. The p-values allow for how many there are.",
        *(f"{mark.strip()} {words}" for mark, words in _MARKS.items() if mark in map(_mark, shown)),
        "These are the clearest, and the saved table has all." * (len(found) > _MOST_ROWS),
    )
    said = f"The p-value is below 0.05 for {count} of the {value('len(contrasts)')} differences."
    return f"{said}\n\n{table(headings, [*map(line, shown)])}\n\n{notes}"


def _mark(contrast: Contrast) -> str:
    return " †" if contrast.is_clear_alone else " ‡" * contrast.is_borderline


def _heading(study: Study) -> str:
    return markdown.code(study.spec.group) if study.spec.group else "Column"


def _counted(study: Study) -> str:
    if study.spec.trials:
        return markdown.code(study.spec.trials)
    return "Cases" if study.spec.frequency else "Pairs" if study.averages else "Rows"
