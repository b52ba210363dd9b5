"""The groups, their medians and the hazard ratios as tables for a reader."""

from nbpilot_protocols import markdown
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, at, joined, p_figure
from nbpilot_server.analyses.presenting import capital, table
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.survival import phrases
from nbpilot_server.analyses.survival.study import EVERYONE, Study
from nbpilot_server.analyses.wording import names

_MOST_ROWS = 20
_REST = "The saved table has the rest."


def of_groups(study: Study) -> str:
    rows = [
        [markdown.code(name), *(value(at("groups", name, key)) for key in ("rows", "events"))]
        for name in list(study.groups)[:_MOST_ROWS]
    ]
    shown = table([markdown.code(study.group), "Rows", "Events"], rows)
    return f"{shown}\n\n{_REST * (len(study.groups) > _MOST_ROWS)}"


def of_medians(study: Study) -> str:
    groups = list(study.groups)[:_MOST_ROWS] * bool(study.group)
    rows = [
        [
            "All rows" if name == EVERYONE else markdown.code(name),
            phrases.median(study, name, ""),
            phrases.share(study, name, ""),
        ]
        for name in [*groups, EVERYONE]
    ]
    first = markdown.code(study.group) if study.group else "Rows"
    shown = table([first, "Median", f"Event-free at {phrases.moment(study)}"], rows)
    is_open = any(row["high"] is None for row in study.facts.frame("medians").values())
    notes = joined(
        "The brackets hold 95% intervals.",
        '"Not reached" means that the curve, or its band, never falls to a half.' * is_open,
        _REST * (len(study.groups) > _MOST_ROWS),
    )
    return f"The median is the time by which half have had the event.\n\n{shown}\n\n{notes}"


def of_ratios(study: Study) -> str:
    ratios = study.facts.frame("ratios")

    def line(column: str) -> list[str]:
        if (p := ratios[column]["p"]) is None:
            return ["not estimable", "", ""]
        return [*phrases.ratio_and_ends(study, column), p_figure(at("ratios", column, "p"), p)]

    rows = [[capital(phrases.compares(study, name)), *line(name)] for name in ratios]
    shown = table(["Comparison", "Hazard ratio", "95% interval", "p"], rows[:_MOST_ROWS])
    clear = [n for n, row in ratios.items() if row["p"] is not None and row["p"] < SIGNIFICANT]
    terms = names(dict.fromkeys(study.contrasts[name].term for name in clear))
    said = f"There is evidence of a link (an interval that excludes 1) for {terms}."
    said = said if clear else "No interval excludes 1, so no link is shown."
    notes = joined(
        "A hazard ratio compares how quickly the event comes among those who have not had it yet:",
        "above 1 it comes sooner, and below 1 later.",
        "Each holds the other terms equal." * (len(study.terms) > 1),
        _REST * (len(rows) > _MOST_ROWS),
    )
    return f"{said}\n\n{shown}\n\n{notes}"
