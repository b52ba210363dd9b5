"""Builds a model of one column, tests it on rows that it never saw, and saves it."""

from nbpilot_protocols import markdown
from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.omissions import Need
from nbpilot_server.analyses.predict import decision, read_stakes
from nbpilot_server.analyses.predict.assessment import Calibration, Intervals, Residuals, Score
from nbpilot_server.analyses.predict.delivery import ModelSummary
from nbpilot_server.analyses.predict.effects import Effects
from nbpilot_server.analyses.predict.explanation import Importance, Segments, Stability
from nbpilot_server.analyses.predict.gains import Gains, Judge
from nbpilot_server.analyses.predict.integrity import UNLABELLED, Classes, Rows, Split, Structure
from nbpilot_server.analyses.predict.method import Evaluation, Features
from nbpilot_server.analyses.predict.models import Blend, Compare, Encode, Simple
from nbpilot_server.analyses.predict.ranking import Ranking, Reasons
from nbpilot_server.analyses.predict.read import amend, read
from nbpilot_server.analyses.predict.resolve import describe, pick, resolve
from nbpilot_server.analyses.predict.saving import Save
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.predict.survey import Exclude, Gaps, Relationships, Screen, Target
from nbpilot_server.analyses.predict.threshold import Threshold
from nbpilot_server.analyses.predict.unlabelled import TestFile, Unlabelled
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.analyses.step import Chapter, Step
from nbpilot_server.analyses.wording import plain


class Labelled(Selection):
    def __init__(self, facts: Facts[Predict]) -> None:
        super().__init__(facts, needs=[Need([facts.spec.target], UNLABELLED)])


def title(facts: Facts[Predict]) -> str:
    scope = markdown.fill(plain(conditions.scope(facts.spec.where)), {}, plain=True)
    return f"Predicting {facts.spec.target}{scope}"


def chapters(facts: Facts[Predict]) -> list[Chapter]:
    study = Study(facts)
    amounts, classes = study.is_regression, not study.is_regression

    def chapter(id: str, title: str, *steps: type[Step] | bool) -> Chapter:
        return Chapter(id, title, [step(facts) for step in steps if isinstance(step, type)])

    first = "Rows and columns" if facts.place.is_alone else title(facts)
    selection = not facts.spec.entity and Labelled
    checks = selection, Rows, classes and Classes, Structure, Split, Screen, Exclude
    errors = (Residuals, Intervals) if amounts else (Calibration, Gains, Judge)
    lists = Ranking, Unlabelled, bool(study.unlabelled_file) and TestFile
    return [
        chapter("integrity", first, *checks),
        chapter("explore", "What the training rows show", amounts and Target, Gaps, Relationships),
        chapter(
            "fit",
            "Models",
            Features,
            Evaluation,
            Encode,
            Simple,
            Compare,
            Blend,
            classes and Threshold,
        ),
        chapter("validate", "How good it is", Score, *errors),
        chapter(
            "explain",
            "What it relies on",
            Importance,
            Effects,
            classes and Reasons,
            Segments,
            Stability,
        ),
        chapter("report", "The saved model", Save, *lists, ModelSummary),
    ]


ANALYSIS = Analysis(
    resolve=resolve,
    describe=describe,
    title=title,
    chapters=chapters,
    read=read,
    amend=amend,
    mark=read_stakes.mark,
    settled_by={
        **decision.SETTLED_BY,
        "target": Rows.id,
        "task": Rows.id,
        "duplicates": Rows.id,
        "positive_class": Classes.id,
        "split": Split.id,
        "features": Screen.id,
        "keep": Exclude.id,
        "exclude": Features.id,
        "missing": Features.id,
        "metric": Evaluation.id,
    },
    pick=pick,
    needs=["scikit-learn", "scipy", "joblib"],
)
