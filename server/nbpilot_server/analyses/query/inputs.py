"""The columns that a row must have to count towards a query's figures."""

from collections.abc import Callable

from nbpilot_protocols.specs import Group, Measure, Query, Statistic
from nbpilot_server.analyses.omissions import APART, LEFT_OUT, PARTLY, Need
from nbpilot_server.analyses.query.resolve import groups_of

_UNRANKED = "left out of the ranking"


def needs(
    spec: Query, labels: Callable[[Group], str], inputs: Callable[[Statistic], list[str]]
) -> list[Need]:
    """`labels` and `inputs` give the columns that a group and a statistic are read from."""
    if not spec.measures:
        return [
            Need([spec.sort] if spec.sort else [], _UNRANKED),
            Need([group.column for group in spec.within], APART, is_vital=False),
        ]
    groups = list(map(labels, groups_of(spec)))
    ranked = list(map(labels, spec.by)) if spec.limit else []
    statistics = [each for measure in spec.measures for each in (measure, measure.per) if each]
    used = [name for each in statistics for name in (*inputs(each), *_tested(each))]
    is_lone = len(statistics) == 1 and (statistics[0].column or spec.measures[0].show)
    fate = LEFT_OUT if is_lone else PARTLY if len(statistics) > 1 else "not counted"
    return [
        Need(used, fate, is_vital=False),
        Need(ranked, _UNRANKED, is_vital=False),
        Need([name for name in groups if name not in ranked], APART, is_vital=False),
        *(Need([*_vital(each), *groups], fate="") for each in statistics),
    ]


def inputs_of(statistic: Statistic) -> list[str]:
    """The columns that a row needs to count towards it."""
    names = [statistic.column, statistic.combine and statistic.combine.column, statistic.weight]
    return list(dict.fromkeys(name for name in names if name))


def shared_by(measure: Measure) -> list[str]:
    """The columns whose gaps keep a row out of a share altogether."""
    return _tested(measure) if measure.show == "share" else []


def _tested(statistic: Statistic) -> list[str]:
    """The columns of its own filter whose gaps keep a row out of it, though none were asked for."""
    is_share = getattr(statistic, "show", None) == "share"
    tests = [each for each in statistic.where if is_share or each.op not in ("!=", "not_in")]
    about_gaps = {each.column for each in tests if not each.values}
    return [name for name in dict.fromkeys(each.column for each in tests) if name not in about_gaps]


def _vital(statistic: Statistic) -> list[str]:
    """Whoever counts a column's values expects some rows to have none."""
    counts = statistic.aggregate in ("count", "distinct")
    return [*([] if counts else inputs_of(statistic)), *_tested(statistic)]
