"""The ladder of models: a baseline, a readable tree, the candidates, their blend."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_protocols.goals import METRICS
from nbpilot_server.analyses.predict import roster
from nbpilot_server.analyses.predict.layout import bar_height, score_format
from nbpilot_server.analyses.predict.study import Study, studied
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Recipe, cell, say, section, value, warn
from nbpilot_server.analyses.wording import names

_MOST_FLAGS = 40
# A word or a Han character; also an empty text, so that the vocabulary is never empty.
_WORD_PATTERN = Source(r'r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+|^\W*$"')


def _simple(study: Study) -> Iterator[Action]:
    kind = {"is_regression": study.is_regression, "is_binary": study.is_binary}
    is_median = study.metric in ("mae", "mape")
    guess = "the median" if is_median else "the mean" if study.is_regression else "the class shares"
    yield section("A baseline and a readable model")
    yield say(
        f"The baseline always answers {guess}. A tree of at most six rules shows how far a model",
        "gets that can be read at a glance.",
    )
    yield from cell("predict/candidate", **kind, is_skewed=study.is_skewed)
    yield from cell("predict/cross_validation", cores=study.sizes.cores)
    yield from cell(
        "predict/simple",
        **kind,
        **study.typed,
        has_numeric=study.has_numeric,
        word_pattern=_WORD_PATTERN,
        leaf=max(2, study.rows_in("train") // 50),
        is_median=is_median,
    )
    yield from cell(
        "predict/rules",
        **kind,
        **study.typed,
        share_label=f"share of {study.shown_class}",
    )


def _encode(study: Study) -> Iterator[Action]:
    typed, sizes = study.typed, study.sizes
    many_valued = [n for n in typed["categories"] if study.table.columns[n].distinct > _MOST_FLAGS]
    uses_ramps = bool(sizes.is_additive or sizes.epochs)
    yield section("Encoders")
    yield say(
        "Trees take numbers as they are, while smooth models need them filled in and on one scale.",
        f"Too many values for a flag each: {names(many_valued)}; each value also gets its "
        "cross-fitted target mean."
        if many_valued
        else "",
        "Free text is scored by a linear model of its words." if typed["texts"] else "",
        "Every encoder is fitted inside each fold.",
    )
    yield from cell(
        "predict/score_encoder",
        indicator=Source("np.eye(len(CLASSES))[y]" if len(study.class_counts) > 2 else "y"),
        inner_folds=5 if study.rows_in("train") > 60 else 2,
    )
    if study.has_numeric:
        yield from cell("predict/number_encoders", uses_ramps=uses_ramps)
    yield from cell(
        "predict/encoders",
        **typed,
        has_numeric=study.has_numeric,
        many_valued=many_valued,
        most_flags=_MOST_FLAGS,
        target_type="multiclass" if 2 < len(study.class_counts) <= 10 else "continuous",
        word_pattern=_WORD_PATTERN,
        uses_ramps=uses_ramps,
        flags=Source("flags") if typed["categories"] else None,
    )


def _compare(study: Study) -> Iterator[Action]:
    sizes, boosters = study.sizes, roster.boosters(study)
    members = boosters + roster.others(study)
    yield section("Candidates")
    yield say(
        "Models of different kinds make different mistakes, which a blend can cancel. Their sizes",
        f"were set for a budget of {study.facts.run.options.time_budget:g} seconds.",
    )
    if not study.facts.run.options.lightgbm:
        yield from warn(
            "LightGBM does not load here (install libgomp1, or libomp on macOS), so "
            "scikit-learn's boosting is used."
        )
    if sizes.landmarks:
        yield from cell("predict/relevance", is_regression=study.is_regression)
    if sizes.epochs:
        yield from cell("predict/network", is_regression=study.is_regression)
    yield from cell(
        "predict/candidates",
        is_regression=study.is_regression,
        has_lightgbm=study.facts.run.options.lightgbm,
        rate=sizes.learning_rate,
        rounds=sizes.rounds,
        landmarks=sizes.landmarks,
        forest=sizes.forest,
        members=members,
        logged=[member.name for member in members if member.log],
    )
    if sizes.tuning_folds:
        yield say("Too many trees learn noise, so early stopping sets their number.")
        yield from cell(
            "predict/rounds",
            is_regression=study.is_regression,
            is_skewed=study.is_skewed,
            boosters=[member.name for member in boosters],
            tried=Source(
                "folds" if sizes.tuning_folds == sizes.folds else f"folds[-{sizes.tuning_folds}:]"
            ),
            most=sizes.rounds,
        )
    ascending = not METRICS[study.metric].higher_is_better
    yield say("Each candidate is then scored on the rows that it did not learn from.")
    yield from cell("predict/compare", metric=study.metric, ascending=ascending)


def _blend(study: Study) -> Iterator[Action]:
    is_higher = METRICS[study.metric].higher_is_better
    direction = "higher" if is_higher else "lower"
    yield section("The blend")
    yield from cell(
        "predict/weights",
        is_sampled=study.rows_in("train") > 20_000,
    )
    yield from cell(
        "predict/ladder",
        metric=study.metric,
        ascending=not is_higher,
        height=bar_height(len(roster.boosters(study) + roster.others(study)) + 3),
        label=f"cross-validated {study.metric_label} ({direction} is better)",
    )
    spec = score_format(study.metric)
    best = value("ladder[board.index[0]]", spec)
    scores = {
        name: value(f"ladder[{literal(name)}]", spec)
        for name in ("baseline", "small tree", "blend")
    }
    yield say(
        f"Cross-validated {study.metric_label} is {scores['baseline']} for the baseline,",
        f"{scores['small tree']} for the small tree, {best} for",
        f"the best single model ({value('board.index[0]')}) and {scores['blend']} for the blend.",
        "Its weights were chosen on these same predictions, so its figure is a little hopeful.",
    )
    if study.is_binary and study.metric in ("f1", "precision", "recall", "balanced_accuracy"):
        metric = study.metric if study.metric == "balanced_accuracy" else "f1"
        yield say(f"The threshold is set for the best cross-validated {METRICS[metric].label}.")
        yield from cell("predict/threshold", metric=metric)
    yield say("The candidates that earned a weight are fitted on all training rows.")
    yield from cell("predict/blend", copies=study.sizes.copies)


SIMPLE = Recipe(
    "simple",
    "Fit a baseline and a readable model",
    "A complex model has to earn its place against these.",
    [studied(_simple)],
    ['len(out_of_fold["small tree"]) == len(y_checked)', 'leaves["rows"].sum() == len(train)'],
    is_essential=True,
)
ENCODE = Recipe(
    "encode",
    "Build the encoders",
    "Each kind of model needs the columns in its own form.",
    [studied(_encode)],
    ["np.isfinite(clone(tamed).fit_transform(X[:500], y[:500])).all()"],
    is_essential=True,
)
COMPARE = Recipe(
    "compare",
    "Cross-validate the candidates",
    "Each is scored on rows that it did not learn from.",
    [studied(_compare)],
    ["all(np.isfinite(p).all() and len(p) == len(y_checked) for p in out_of_fold.values())"],
    is_essential=True,
)
BLEND = Recipe(
    "blend",
    "Blend the candidates",
    "An average of different models usually beats the best of them.",
    [studied(_blend)],
    [
        "np.isclose(sum(blend.shares), 1)",
        'row_loss(y_checked, blended).mean() <= 1.1 * row_loss(y_checked, out_of_fold["baseline"])'
        ".mean()",
    ],
    is_essential=True,
)
