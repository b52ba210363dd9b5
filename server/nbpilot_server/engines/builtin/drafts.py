"""The code of a prediction's steps for this data, for another engine to start from."""

from nbpilot_protocols.actions import Add
from nbpilot_protocols.request import Request, Run
from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses import loading, predict, registry
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.engines.builtin.reading import read_run
from nbpilot_server.errors import Unanswerable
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
_STEPS = {
    "split": ("select", "rows", "classes", "split"),
    "leaks": ("screen",),
    "features": ("features", "evaluation"),
    "models": ("simple", "encode", "compare", "blend"),
    "holdout": ("holdout", "residuals", "calibration"),
    "importance": ("importance",),
    "save": ("save",),
}


def draft(request: Request, topic: str) -> list[str]:
    """The code cells of `topic`. Raises LookupError, with the reason, when there are none.

    They come from the profiles and the findings alone: the kernel holds another engine's variables.
    """
    if topic not in DRAFT_TOPICS:
        raise LookupError(f"there is no draft for {topic!r}, only for {', '.join(DRAFT_TOPICS)}")
    if not (run := request.run) or not run.files:
        raise LookupError("there is no table to draft for")
    table = Table.of(run)
    try:
        spec = Predict(target="") if topic == "load" else _spec(run, table)
        facts = Facts(run, table, spec, spec)
        if topic == "load":
            steps = loading.chapter(facts).steps
        else:
            steps = [s for c in predict.chapters(facts) for s in c.steps if s.id in _STEPS[topic]]
        actions = [action for step in steps if step.is_needed() for action in step.work()]
    except Unanswerable as reason:
        raise LookupError(str(reason)) from None
    return [action.content for action in actions if isinstance(action, Add) and action.is_code]


def _spec(run: Run, table: Table) -> Predict:
    task, options = run.findings.task, run.options
    if task and task.target in table.columns:
        given = [
            spec for spec in run.specs if spec.kind == "predict" and spec.target == task.target
        ]
        reported = Predict(
            target=task.target,
            task=task.kind if task.kind in ("regression", "classification") else None,
            metric=options.metric or task.metric,
            split=options.split,
            exclude=options.exclude,
            positive_class=options.positive_class,
        )
        specs = [*given, reported]
    else:
        reading = read_run(run, table)
        specs = [spec for spec in reading.specs if spec.kind == "predict" and not reading.question]
    if not specs:
        raise LookupError("no target is known: report the task with its target first")
    left_out = [name for name in run.findings.excluded_columns if name in table.columns]
    spec = registry.resolve(specs[0].replace(exclude=[*specs[0].exclude, *left_out]), table)
    assert isinstance(spec, Predict)
    return spec
