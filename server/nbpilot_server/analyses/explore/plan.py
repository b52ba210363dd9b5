"""The steps for a spec: those that answer its questions, or else an open exploration."""

from collections.abc import Iterator

from nbpilot_protocols.specs import Explore
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.explore.answer import Rows
from nbpilot_server.analyses.explore.columns import Overview
from nbpilot_server.analyses.explore.crosstab import Crosstab, Independence
from nbpilot_server.analyses.explore.differences import Difference, Lead
from nbpilot_server.analyses.explore.drifts import Trends
from nbpilot_server.analyses.explore.finding import Finder
from nbpilot_server.analyses.explore.gaps import GapLinks, Missing
from nbpilot_server.analyses.explore.groups import Groups
from nbpilot_server.analyses.explore.outliers import ColumnOutliers, Outliers, row_labels
from nbpilot_server.analyses.explore.periods import Span
from nbpilot_server.analyses.explore.question import Question, questions
from nbpilot_server.analyses.explore.relation import Correlation, Scatter
from nbpilot_server.analyses.explore.relationships import Relationships, Stability
from nbpilot_server.analyses.explore.resolve import describe, focus, heading
from nbpilot_server.analyses.explore.segments import Segments
from nbpilot_server.analyses.explore.single import Counts, Dates, Distribution
from nbpilot_server.analyses.explore.spreads import Categories, Numbers, Texts
from nbpilot_server.analyses.explore.summary import ExploreSummary
from nbpilot_server.analyses.explore.survey import Survey
from nbpilot_server.analyses.explore.trends import Trend
from nbpilot_server.analyses.explore.units import Repeats, Reversal, suspects
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import candidates
from nbpilot_server.analyses.omissions import LEFT_OUT, PARTLY, Need
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.analyses.step import Chapter


def chapters(facts: Facts[Explore]) -> list[Chapter]:
    spec, asked = facts.spec, questions(facts.spec, facts.loaded)
    is_surveyed = not asked or bool(focus(spec))
    needed = [name for question in asked for name in question.columns]
    if any(question.by and not question.clock for question in asked):
        needed += [*suspects(facts, needed), *candidates.strata(facts.loaded, needed)]
    needed += row_labels(facts) if "outliers" in spec.topics else []
    selection = Selection(facts, () if is_surveyed else needed, needs=_needs(spec, asked))
    survey = Survey(facts, selection.variable) if is_surveyed else None
    answers = list(_answers(facts, asked, selection))
    columns, patterns = _exploration(survey) if survey else ([], [])
    title = "The answer" if asked else "The columns"
    if not facts.place.is_alone:
        title = heading(describe(spec) + conditions.scope(spec.where))
    summary = ExploreSummary(facts, answers, survey, [*columns, *patterns])
    if not survey:
        return [Chapter("question", title, [selection, *answers, summary])]
    return [
        Chapter("columns", title, [selection, *answers, *columns]),
        Chapter("patterns", "Patterns", [*patterns, summary]),
    ]


def _needs(spec: Explore, asked: list[Question]) -> list[Need]:
    """Whoever asks what is missing is told so in the answer itself."""
    sets = {question.columns for question in asked}
    if "missing" in spec.topics or not asked:
        return []
    columns = [name for question in asked for name in question.columns]
    return [Need(columns, LEFT_OUT if len(sets) == 1 else PARTLY)]


def _answers(
    facts: Facts[Explore], asked: list[Question], selection: Selection
) -> Iterator[Finder]:
    bases: dict[tuple[str, ...], Rows] = {}
    for question in asked:
        if question.columns not in bases:
            bases[question.columns] = Rows(facts, selection, question.columns, len(bases))
            yield bases[question.columns]
            if question.by and not question.clock:
                yield Repeats(bases[question.columns], question)
        yield from _steps(bases[question.columns], question)


def _steps(rows: Rows, question: Question) -> list[Finder]:
    match question.form:
        case "gaps":
            return []  # `Rows` counts them
        case "distribution":
            return [Distribution(rows, question)]
        case "counts":
            return [Counts(rows, question)]
        case "span":
            return [Dates(rows, question)]
        case "outliers":
            return [ColumnOutliers(rows, question)]
        case "relation":
            correlation = Correlation(rows, question)
            return [Scatter(rows, question), correlation, Reversal(correlation)]
        case "crosstab":
            return [Crosstab(rows, question), Independence(rows, question)]
        case "groups":
            groups = Groups(rows, question)
            difference = Difference(groups)
            is_of_two = rows.facts.loaded.columns[question.by].distinct == 2
            return [groups, difference, Lead(groups), *[Reversal(difference)] * is_of_two]
        case "trend":
            span = Span(rows.facts, rows.variable, question.clock, lambda: rows.size > 0)
            return [span, Trend(rows, question, span)]


def _exploration(survey: Survey) -> tuple[list[Finder], list[Finder]]:
    relating: list[Finder] = [Relationships(survey), Stability(survey)]
    if survey.is_for_one_column:
        return [Overview(survey)], relating
    span = Span(survey.facts, "data", survey.clock, lambda: survey.has_trends)
    return (
        [step(survey) for step in (Overview, Missing, Numbers, Outliers, Categories, Texts)],
        [*relating, GapLinks(survey), span, Trends(survey, span), Segments(survey)],
    )
