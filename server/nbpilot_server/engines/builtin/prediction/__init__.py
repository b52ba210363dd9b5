"""The plan for a problem with a target."""

from dataclasses import replace

from nbpilot_server.engines.builtin import loading
from nbpilot_server.engines.builtin.prediction import (
    assessment,
    choices,
    delivery,
    explanation,
    integrity,
    method,
    models,
    survey,
)
from nbpilot_server.engines.builtin.prediction.study import Study, studied
from nbpilot_server.engines.builtin.recipe import Chapter, Facts


def chapters(facts: Facts) -> list[Chapter]:
    study = Study(facts)
    if study.is_regression:
        classes, target = [], [survey.TARGET]
        errors = [assessment.RESIDUALS, assessment.INTERVALS]
    else:
        classes, target, errors = [integrity.CLASSES], [], [assessment.CALIBRATION]
    test_file = [delivery.PREDICT] if study.unlabelled_file else []
    load, *join = loading.recipes(facts)
    checks = [integrity.ROWS, *classes, integrity.STRUCTURE, integrity.SPLIT]
    return [
        Chapter("data", "The data", [replace(load, candidates=studied(choices.target)), *join]),
        Chapter("integrity", "Integrity", [*checks, survey.SCREEN, survey.EXCLUDE]),
        Chapter(
            "explore", "What the training rows show", [*target, survey.GAPS, survey.RELATIONSHIPS]
        ),
        Chapter("method", "Method", [method.FEATURES, method.EVALUATION]),
        Chapter("fit", "Models", [models.SIMPLE, models.ENCODE, models.COMPARE, models.BLEND]),
        Chapter("validate", "Validation", [assessment.SCORE, *errors]),
        Chapter(
            "explain",
            "Explanation",
            [explanation.IMPORTANCE, explanation.EFFECTS, explanation.SEGMENTS],
        ),
        Chapter("stability", "Stability", [explanation.STABILITY]),
        Chapter("report", "Delivery", [delivery.SAVE, *test_file, delivery.SUMMARY]),
    ]
