"""The plan for a problem with no target: what it asks for first, then the rest of the table."""

from nbpilot_server.engines.builtin import loading
from nbpilot_server.engines.builtin.exploration.answer import Answer, Selection
from nbpilot_server.engines.builtin.exploration.ask import Form
from nbpilot_server.engines.builtin.exploration.columns import Categories, Numbers, Overview, Texts
from nbpilot_server.engines.builtin.exploration.groups import Crosstab, Groups
from nbpilot_server.engines.builtin.exploration.plain import (
    Counts,
    Distribution,
    Ranking,
    Statistic,
)
from nbpilot_server.engines.builtin.exploration.quality import GapLinks, Missing, Outliers
from nbpilot_server.engines.builtin.exploration.relation import Relation
from nbpilot_server.engines.builtin.exploration.relationships import Relationships, Stability
from nbpilot_server.engines.builtin.exploration.segments import Segments
from nbpilot_server.engines.builtin.exploration.step import Step
from nbpilot_server.engines.builtin.exploration.summary import Summary
from nbpilot_server.engines.builtin.exploration.survey import Survey
from nbpilot_server.engines.builtin.exploration.trends import Trend, Trends
from nbpilot_server.engines.builtin.recipe import Chapter, Facts

_ANSWERS: dict[Form, type[Answer]] = {
    "statistic": Statistic,
    "distribution": Distribution,
    "counts": Counts,
    "ranking": Ranking,
    "groups": Groups,
    "crosstab": Crosstab,
    "relation": Relation,
    "trend": Trend,
}
_COLUMNS: list[type[Step]] = [Overview, Missing, Numbers, Outliers, Categories, Texts]
_PATTERNS: list[type[Step]] = [Relationships, Stability, GapLinks, Trends, Segments]


def name(facts: Facts) -> str:
    reading = Survey(facts).reading
    return "; ".join(["Explore the data"] * reading.explores + [*map(str, reading.asks)])


def chapters(facts: Facts) -> list[Chapter]:
    survey = Survey(facts)
    answers: list[Step] = [
        step(survey, ask, number)
        for number, ask in enumerate(survey.reading.asks, 1)
        for step in (Selection, _ANSWERS[ask.form])
    ]
    is_wider = survey.reading.explores or not all(ask.is_plain for ask in survey.reading.asks)
    parts = {
        ("question", "The question"): answers,
        ("columns", "The columns"): [step(survey) for step in _COLUMNS if is_wider],
        ("patterns", "Patterns"): [step(survey) for step in _PATTERNS if is_wider],
    }
    summary = Summary(survey, [step for steps in parts.values() for step in steps])
    return [
        Chapter("data", "The data", loading.recipes(facts)),
        *(Chapter(*part, [s.recipe() for s in steps]) for part, steps in parts.items() if steps),
        Chapter("closing", "Closing check", [summary.recipe()]),
    ]
