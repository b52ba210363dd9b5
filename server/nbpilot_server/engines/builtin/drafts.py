"""The recipes' code for this data, for another engine to start from."""

from collections.abc import Sequence
from dataclasses import replace

from nbpilot_protocols.actions import Add
from nbpilot_protocols.request import Request
from nbpilot_server.analyses.predict import (
    assessment,
    delivery,
    explanation,
    integrity,
    method,
    models,
    survey,
)
from nbpilot_server.analyses.step import Facts, Recipe
from nbpilot_server.engines.builtin import loading
from nbpilot_server.engines.builtin.problem import read_problem
from nbpilot_server.errors import Unanswerable, Unclear
from nbpilot_server.table import Table

DRAFT_TOPICS = {
    "load": "Imports, plot style, and the files with parts stacked and look-ups joined. "
    "Makes pd, np, plt, SEED and df.",
    "split": "Drops rows with no target, counts duplicates and splits off the holdout. "
    "Needs load. Makes TARGET, data, repeats, train and holdout.",
    "leaks": "Scores how much of the target each column explains alone. "
    "Needs split. Makes screen and constant.",
    "features": "Types the columns, less those reported as excluded, and fixes metrics and folds. "
    "Needs split. Makes FEATURES, prepare, X, y, measure and folds.",
    "models": "Cross-validates a baseline, a small tree and varied candidates, and blends them. "
    "Needs features. Makes board, weights and blend.",
    "holdout": "Scores the holdout once with intervals, then residuals or calibration. "
    "Needs models. Makes predicted, holdout_metrics and scores.",
    "importance": "Plots permutation importance on the holdout. Needs holdout. Makes importance.",
    "save": "Refits on all rows and writes the model file. Needs models. Makes model.",
}


def draft(request: Request, topic: str) -> list[str]:
    """The code cells of `topic`. Raises LookupError, with the reason, when there are none."""
    if topic not in DRAFT_TOPICS:
        raise LookupError(f"there is no draft for {topic!r}, only for {', '.join(DRAFT_TOPICS)}")
    facts = _facts(request)
    if topic != "load" and not facts.problem.target:
        raise LookupError("no target is known: report the task with its target first")
    return [
        action.content
        for recipe in _recipes(facts, topic)
        for action in recipe.behaviors[0](facts)
        if isinstance(action, Add) and action.is_code
    ]


def _facts(request: Request) -> Facts:
    """From the profiles and the findings alone: the kernel holds another engine's variables."""
    if not (run := request.run) or not run.files:
        raise LookupError("there is no table to draft for")
    table, task = Table.of(run), run.findings.task
    if task and task.target in table.columns:
        run = run.replace(options=run.options.replace(target=task.target))
    try:
        problem = read_problem(run.replace(answers=[]), table)
    except Unclear:
        raise LookupError("the target is unclear: report the task with its target first") from None
    except Unanswerable as reason:
        raise LookupError(str(reason)) from None
    reported = [name for name in run.findings.excluded_columns if name in table.columns]
    return Facts(run, table, replace(problem, excluded=(*problem.excluded, *reported)), {})


def _recipes(facts: Facts, topic: str) -> Sequence[Recipe]:
    is_regression = facts.problem.kind == "regression"
    return {
        "load": loading.recipes(facts),
        "split": [integrity.ROWS, *[integrity.CLASSES] * (not is_regression), integrity.SPLIT],
        "leaks": [survey.SCREEN],
        "features": [method.FEATURES, method.EVALUATION],
        "models": [models.SIMPLE, models.ENCODE, models.COMPARE, models.BLEND],
        "holdout": [
            assessment.SCORE,
            assessment.RESIDUALS if is_regression else assessment.CALIBRATION,
        ],
        "importance": [explanation.IMPORTANCE],
        "save": [delivery.SAVE],
    }[topic]
