"""Saves the model, and writes the model card and the summary."""

import re
from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, MoveCell, Report
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.result import MODEL_FILE
from nbpilot_server.analyses.predict import assessment, explanation
from nbpilot_server.analyses.predict.study import Study, studied
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Recipe, cell, say, section, value, warn
from nbpilot_server.analyses.wording import bullets, count, listing, names
from nbpilot_server.table import file_name

PREDICTIONS_FILE = "predictions.csv"
_ASKS_FOR_HORIZON = re.compile(
    r"(?is)forecast.*\b(?:next|coming|ahead)\b|\bfor the (?:next|coming)\b"
)
_WEAK_SKILL = 0.1


def _save(study: Study) -> Iterator[Action]:
    table = study.table
    keys = [file.join.main_column for file in table.having("lookup") if file.join]
    inputs = [c.name for c in table.main.columns if c.name in {*study.features, *keys}]
    yield section("The saved model")
    yield say(
        f"With the score settled, the blend is fitted again on all {value('len(data)')} rows"
        + (" of the sample." if study.sample or table.main.sample else "."),
        f"The holdout's scores are the estimate for it. `{MODEL_FILE}` needs only the libraries",
        "that this notebook imports.",
    )
    yield from cell(
        "predict/save",
        is_regression=study.is_regression,
        inputs=inputs if keys else Source("FEATURES"),
        table=Source("add_lookups(table[self.feature_names_in_])" if keys else "table"),
        file=MODEL_FILE,
        has_intervals="intervals" in study.facts.done,
    )
    if _ASKS_FOR_HORIZON.search(study.facts.run.problem) and not study.unlabelled_file:
        yield from warn(
            "No forecast of the periods ahead was made: the built-in engine predicts the rows that "
            "it is given. Pass it rows for those periods, or use `--engine claude`."
        )


def _predict_test_file(study: Study) -> Iterator[Action]:
    file = study.unlabelled_file
    assert file
    yield section("Predictions for the test file")
    yield from cell(
        "predict/unlabelled",
        code=Source(file.load_code.strip()),
        variable=Source(file.variable),
        is_regression=study.is_regression,
        identifier=next((name for name in study.identifiers if file.column(name)), None),
        file=PREDICTIONS_FILE,
    )
    yield say(_test_file_note(study))


def _test_file_note(study: Study) -> str:
    if not (file := study.unlabelled_file):
        return ""
    return (
        f"Predictions for the {value('len(predictions)')} rows of "
        f"{markdown.code(file_name(file))} are in `{PREDICTIONS_FILE}`."
    )


def _scores(study: Study, metrics: list[str]) -> str:
    return listing(f"{METRICS[name].label} {assessment.score(name)}" for name in metrics)


def _validation(study: Study) -> str:
    column = markdown.code(study.design.column)
    if study.holdout_file:
        return f"your test file, {markdown.code(file_name(study.holdout_file))}"
    return {
        "random": "a random sample of the rows",
        "grouped": f"values of {column} that it never learned from",
        "temporal": f"the latest rows by {column}",
    }[study.design.kind]


def _card(study: Study) -> Iterator[Action]:
    output = "a number"
    if "intervals" in study.facts.done:
        output += ", with `predict_interval` for a 90% range"
    if not study.is_regression:
        output = f"one of {names(sorted(study.class_counts))}, with probabilities"
    if study.is_binary:
        output += f"; {markdown.code(study.shown_class)} from {value('THRESHOLD', '.2f')} up"
    ranked = dict.fromkeys(study.drivers + study.features)
    entries = {
        "Predicts": f"{study.target_name}: {output}",
        "From": f"{count(len(study.features), 'column')}: {names(ranked, 6)}",
        "Left out": names(study.excluded) or "nothing",
        "Method": f"{value('list(weights.index)')}, weighted by cross-validation",
        "Learned from": f"{value('len(data)')} rows, those of the holdout included",
        "Tested on": f"{_validation(study)} ({value('len(holdout)')} rows)",
        "Scores": _scores(study, study.metrics),
        "Not for": "rows unlike these, or claims about cause. Fairness was not assessed",
        "To use it": "`nbpilot predict FOLDER new.csv --output predictions.csv`, or unpickle "
        f"`{MODEL_FILE}` and call `predict` on a DataFrame",
    }
    yield section("Model card")
    yield say(bullets(f"**{label}:** {text}." for label, text in entries.items()))


def _finding(study: Study) -> str:
    if not study.beats_baseline:
        lead = f"No model predicted {study.target_name} clearly better than the baseline."
        return f"{lead} {assessment.headline(study)}"
    inputs = count(len(study.features), "column")
    if len(study.features) == 1:
        inputs = f"{names(study.features)} alone"
    elif study.drivers:
        inputs += f", relying most on {names(study.drivers[:3])}"
    finding = (
        f"The model predicts {study.target_name} from {inputs}. {assessment.headline(study)} "
        f"It also scores {_scores(study, study.metrics[1:3])}."
    )
    if study.facts.frame("scores")["skill"]["model"] >= _WEAK_SKILL:
        return finding
    return f"{finding} It is a weak model: it removes {assessment.loss_removed(study)}."


def _next_steps(study: Study) -> list[str]:
    if not study.beats_baseline:
        return ["Do not use this model. Look for columns closer to the outcome, or for more rows."]
    steps = []
    if leaders := list(study.verdicts.suspects) or study.drivers[:3]:
        steps.append(f"Confirm that {names(leaders)} will be known when a prediction is needed.")
    if study.is_binary:
        steps.append(
            f"Set the threshold, now {value('THRESHOLD', '.2f')}, from what a miss and a false "
            "alarm each cost."
        )
    if study.design.kind == "temporal":
        steps.append("Refit as new rows arrive: the model does not project a trend far ahead.")
    return [
        *steps,
        _test_file_note(study) if "predict" in study.facts.done else "",
        f"Score new rows with `nbpilot predict`, or with `{MODEL_FILE}` from Python.",
    ]


def _close_goals(study: Study) -> Iterator[str]:
    for goal in study.facts.run.goals:
        row = study.facts.frame("scores").get(goal.metric, {})
        low, high = row.get("95% from"), row.get("95% to")
        if low is not None and high is not None and low < goal.threshold < high:
            # Worded by the kernel, since a rerun on other data has another interval.
            ends = (assessment.score_source(goal.metric, end) for end in ("95% from", "95% to"))
            is_inside = f" < {goal.threshold} < ".join(ends)
            side = value(f'"inside" if {is_inside} else "outside"')
            could = value(f'"could" if {is_inside} else "is unlikely to"')
            yield (
                f"The goal {markdown.text(goal.text)} lies {side} the holdout's 95% interval, so "
                f"on other rows the verdict {could} go the other way."
            )


def _trust(study: Study) -> list[str]:
    facts = study.facts
    by_step = {
        "intervals": assessment.coverage(),
        "calibration": assessment.calibration(),
        "segments": explanation.weakest_segment(study),
        "stability": explanation.stability(study),
    }
    is_concentrated = facts.kept.get("worst_share", 0) > 0.4 and study.rows_in("holdout") >= 100
    warnings = [_as_markdown(warning) for warning in facts.run.findings.warnings[:8]]
    if any("too narrow" in warning for warning in warnings):
        del by_step["intervals"]
    return [
        f"It was tested once, on {_validation(study)}.",
        *_close_goals(study),
        assessment.concentration(study) if is_concentrated else "",
        *(sentence for step, sentence in by_step.items() if step in facts.done),
        *warnings,
    ]


def _summarise(study: Study) -> Iterator[Action]:
    yield from _card(study)
    shows_effects = "effects" in study.facts.done and study.beats_baseline
    paragraphs = [
        "## Summary",
        _finding(study),
        explanation.effects(study, 3) if shows_effects else "",
        "**How far to trust it**",
        bullets(_trust(study)),
        "**What to do next**",
        bullets(_next_steps(study)),
    ]
    yield say("\n\n".join(filter(None, paragraphs)), store_id="summary")
    yield MoveCell(cell_id="summary")
    yield Report(answer=markdown.map_prose(_finding(study), _without_code_marks))


def _without_code_marks(prose: str) -> str:
    return re.sub(r"(?<!\\)`", "", prose)


def _as_markdown(warning: str) -> str:
    """A reported warning is plain text that may hold code spans."""
    pieces = warning.split("`")
    if len(pieces) % 2 == 0:
        return markdown.text(warning)
    return "".join(
        markdown.code(piece)
        if index % 2
        else " " * piece.startswith(" ") + markdown.text(piece) + " " * piece.endswith(" ")
        for index, piece in enumerate(pieces)
    )


SAVE = Recipe(
    "save",
    "Refit on all rows and save the model",
    "The holdout has done its job, and more rows make a better model.",
    [studied(_save)],
    ["(saved.predict(df[saved.feature_names_in_][:20]) == model.predict(df[:20])).all()"],
    is_essential=True,
)
PREDICT = Recipe(
    "predict",
    "Predict the test file",
    "It has no target, so it cannot be scored.",
    [studied(_predict_test_file)],
    studied(
        lambda study: [
            f'pd.read_csv("{PREDICTIONS_FILE}").shape[0] == len({file.variable})'
            for file in filter(None, [study.unlabelled_file])
        ]
    ),
)
SUMMARY = Recipe(
    "summary",
    "Write the model card and the summary",
    "Say what was found, how far to trust it and what to do next.",
    [studied(_summarise)],
    ["measure(y_holdout, predicted) == holdout_metrics"],
)
