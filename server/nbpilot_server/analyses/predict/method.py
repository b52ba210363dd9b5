"""Fixes the features, the metrics and the folds before any model is compared."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_protocols.goals import METRICS
from nbpilot_server.analyses.predict import choices
from nbpilot_server.analyses.predict.study import Study, studied
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Recipe, cell, say, section, warn
from nbpilot_server.analyses.wording import count, listing, names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import holds_numbers

_GAPS = {
    False: "A gap can be informative, so the models are told where the gaps are.",
    True: "As you chose, gaps are filled with the training rows' median or commonest value.",
}
_NOUNS = {
    "numbers": ("number", ""),
    "categories": ("category", "categories"),
    "dates": ("date", ""),
    "texts": ("free-text column", ""),
}


def _features(study: Study) -> Iterator[Action]:
    typed, columns = study.typed, study.table.columns
    present = [kind for kind, members in typed.items() if members]
    has_times = any(
        str(example)[11:16].strip("0:") for n in typed["dates"] for example in columns[n].examples
    )
    yield section("Features")
    yield say(
        f"The models get {listing(count(len(typed[kind]), *_NOUNS[kind]) for kind in present)}.",
        "A date becomes its place in time and in the calendar." if typed["dates"] else "",
        _GAPS[study.problem.missing == "fill"] if study.gappy else "",
    )
    yield from cell(
        "predict/features",
        **typed,
        all_features=Source(" + ".join(kind.upper() for kind in present)),
        has_numeric_codes=any(holds_numbers(columns[name]) for name in typed["categories"]),
        date_parts=["month", "day_of_week", *["hour"] * has_times],
        is_regression=study.is_regression,
        is_binary=study.is_binary,
        positive_class=study.shown_class,
        is_filled=study.problem.missing == "fill",
    )
    if late := [
        name for name in study.excluded if name not in study.facts.run.findings.excluded_columns
    ]:
        yield say(f"Also left out: {names(late)}.")
        yield Report(excluded_columns={name: study.excluded[name] for name in late})


def _feature_criteria(study: Study) -> list[str]:
    if not study.features:
        reasons = [f"{name!r} ({reason})" for name, reason in study.excluded.items()]
        raise Unanswerable(
            f"No column is left to predict {study.target!r} from"
            + (f": left out were {listing(reasons)}." if reasons else ".")
        )
    criteria = ["TARGET not in FEATURES and len(X) == len(y) == len(train)"]
    if excluded := [*study.verdicts.leaks, *study.set_aside][:4]:
        criteria.append(f"set(FEATURES).isdisjoint({literal(excluded)})")
    return criteria


def _evaluation(study: Study) -> Iterator[Action]:
    design, folds = study.design, study.sizes.folds
    direction = "higher" if METRICS[study.metric].higher_is_better else "lower"
    how = {
        "random": f"in {folds} folds",
        "grouped": f"in folds that keep each {markdown.code(design.column)} together",
        "temporal": "on successive periods, always learning from the earlier ones",
    }[design.kind]
    yield section("How models are judged")
    yield say(
        f"Models are ranked by {study.metric_label} ({direction} is better), cross-validated on",
        f"the training rows {how}.",
    )
    yield from cell(
        "predict/metrics",
        names=study.metrics,
        is_regression=study.is_regression,
        is_binary=study.is_binary,
    )
    yield from cell("predict/folds", kind=design.kind, count=folds)
    yield Report(task=study.task)
    asked = [study.problem.metric, *(goal.metric for goal in study.facts.run.goals)]
    if unmeasured := [METRICS[m].label for m in dict.fromkeys(asked) if m not in study.metrics]:
        why = "this kind of target" if study.holdout_varies else "a holdout with only one class"
        yield from warn(f"{listing(unmeasured)} cannot be measured for {why}.")


def _fold_criteria(study: Study) -> list[str]:
    apart = {
        "random": "not np.isin(check, fit).any()",
        "grouped": "not np.isin(groups[check], groups[fit]).any()",
        "temporal": "not train[TIME].iloc[fit].max() >= train[TIME].iloc[check].min()",
    }[study.design.kind]
    return [f"len(folds) > 0 and all({apart} for fit, check in folds)"]


FEATURES = Recipe(
    "features",
    "Prepare the features",
    "One function types the columns for training, for the holdout and for new rows alike.",
    [studied(_features)],
    studied(_feature_criteria),
    is_essential=True,
    candidates=studied(choices.missing),
)
EVALUATION = Recipe(
    "evaluation",
    "Fix the metrics and the folds",
    "Every model meets the same test, chosen before any has been seen.",
    [studied(_evaluation)],
    studied(_fold_criteria),
    is_essential=True,
    candidates=studied(choices.metric),
)
