"""The ladder of models: a baseline, a readable tree, the candidates, their blend."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_protocols.goals import METRICS
from nbpilot_server.analyses.predict import learners
from nbpilot_server.analyses.predict.layout import bar_height, score_format
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, say, section, value, warn
from nbpilot_server.analyses.wording import names

MOST_FLAGS = 40
# A word or a Han character; also an empty text, so that the vocabulary is never empty.
_WORD_PATTERN = Source(r'r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+|^\W*$"')


class Simple(ModelStep):
    id = "simple"
    title = "Fit a baseline and a readable model"
    why = "A complex model has to earn its place against these."
    is_essential = True

    def work(self) -> Iterator[Action]:
        study = self.study
        is_median = study.metric in ("mae", "mape")
        guess = "median" if is_median else "mean" if study.is_regression else "class shares"
        strategy = 'strategy="median"' * is_median
        worded = [kind for kind in ("categories", "texts") if study.typed[kind]]
        yield section("A baseline and a readable model")
        yield say(
            f"The baseline always answers the {guess}. A tree of at most six rules shows how far a",
            "model gets that can be read at a glance.",
            "A missing number counts as its column's median, unless a rule asks for it."
            * any(study.table.columns[name].missing for name in study.typed["numbers"]),
        )
        yield from cell("predict/candidate", study.kind, study.is_regression and study.scale)
        yield from cell("predict/cross_validation", cores=study.sizes.cores)
        yield from cell(
            "predict/simple",
            study.has_numeric and "numeric",
            *worded,
            word_pattern=_WORD_PATTERN,
            leaf=max(2, study.rows_in("train") // 50),
            tree=study.estimator("DecisionTree"),
            baseline=Source(f"{study.estimator('Dummy')}({strategy})"),
        )
        yield from cell(
            "predict/rules", study.outcome, *worded, share_label=f"share of {study.shown_class}"
        )

    def acceptance(self) -> list[str]:
        return [
            'np.allclose(out_of_fold["small tree"], np.concatenate([clone(simple["small tree"])'
            ".fit(X.iloc[fit], y[fit]).predict(X.iloc[check]) for fit, check in folds]))",
            'leaves["rows"].sum() == len(train)',
        ]


class Encode(ModelStep):
    id = "encode"
    title = "Build the encoders"
    why = "Each kind of model needs the columns in its own form."
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, typed, sizes = self.study, self.study.typed, self.study.sizes
        many = [n for n in typed["categories"] if study.table.columns[n].distinct > MOST_FLAGS]
        ramps = study.has_numeric and (sizes.is_additive or sizes.epochs) and "ramps"
        yield section("Encoders")
        yield say(
            "Trees take numbers as they are, while smooth models need them filled in and on one",
            "scale.",
            f"Too many values for a flag each: {names(many)}; each value also gets its "
            "cross-fitted target mean."
            if many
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
            yield from cell("predict/number_encoders", ramps)
        yield from cell(
            "predict/encoders",
            "numeric" if study.has_numeric else "no_numeric",
            *(kind for kind in ("categories", "texts") if typed[kind]),
            many and "many_valued",
            ramps,
            many_valued=many,
            most_flags=MOST_FLAGS,
            targets=Source(
                "np.eye(len(CLASSES))[y].T" if 2 < len(study.class_counts) <= 10 else "[y]"
            ),
            word_pattern=_WORD_PATTERN,
            flags=Source("flags") if typed["categories"] else None,
            for_trees=Source("ordered" if typed["categories"] else "for_trees"),
        )

    def acceptance(self) -> list[str]:
        return ["np.isfinite(clone(tamed).fit_transform(X[:500], y[:500])).all()"]


class Compare(ModelStep):
    id = "compare"
    title = "Cross-validate the candidates"
    why = "Each is scored on rows that it did not learn from."
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, sizes, options = self.study, self.study.sizes, self.facts.run.options
        boosters = learners.boosters(study)
        members = boosters + learners.others(study)
        logged = [member.name for member in members if member.log]
        booster = study.estimator("LGBM" if options.lightgbm else "HistGradientBoosting")
        yield section("Candidates")
        yield say(
            "Models of different kinds make different mistakes, which a blend can cancel. Their",
            f"sizes were set for a budget of {options.time_budget:g} seconds.",
        )
        if not options.lightgbm:
            yield from warn(
                "LightGBM does not load here, so scikit-learn's boosting is used. To have it, run "
                "`pip install -U lightgbm` where the kernel runs; it needs libgomp1, or libomp on "
                "macOS."
            )
        if sizes.landmarks:
            yield from cell("predict/relevance", booster=booster)
        if sizes.epochs:
            yield from cell("predict/network", study.kind)
        yield from cell(
            "predict/candidates",
            "lightgbm" if options.lightgbm else "sklearn",
            study.is_regression and "ridge",
            sizes.landmarks and "kernel",
            sizes.forest and "forest",
            "logged" if logged else "unlogged",
            booster=booster,
            rate=sizes.learning_rate,
            rounds=sizes.rounds,
            landmarks=sizes.landmarks,
            pipelines={member.name: member.pipeline for member in members},
            logged=logged,
        )
        if sizes.tuning_folds:
            is_all = sizes.tuning_folds == sizes.folds
            yield say("Too many trees learn noise, so early stopping sets their number.")
            yield from cell(
                "predict/rounds",
                study.scale if study.is_regression else study.kind,
                boosters=[member.name for member in boosters],
                tried=Source("folds" if is_all else f"folds[-{sizes.tuning_folds}:]"),
                most=sizes.rounds,
            )
        ascending = not METRICS[study.metric].higher_is_better
        yield say("Each candidate is then scored on the rows that it did not learn from.")
        yield from cell("predict/compare", metric=study.metric, ascending=ascending)

    def acceptance(self) -> list[str]:
        return [
            "all(np.isfinite(p).all() and len(p) == len(y_checked) for p in out_of_fold.values())"
        ]


class Blend(ModelStep):
    id = "blend"
    title = "Blend the candidates"
    why = "An average of different models usually beats the best of them."
    is_essential = True

    def work(self) -> Iterator[Action]:
        study = self.study
        is_higher, spec = METRICS[study.metric].higher_is_better, score_format(study.metric)
        direction = "higher" if is_higher else "lower"
        drawn = 20_000 if study.rows_in("train") > 20_000 else Source("len(y_checked)")
        yield section("The blend")
        yield from cell("predict/weights", drawn=drawn)
        yield from cell(
            "predict/ladder",
            metric=study.metric,
            ascending=not is_higher,
            height=bar_height(len(learners.boosters(study) + learners.others(study)) + 3),
            label=f"cross-validated {study.metric_label} ({direction} is better)",
        )
        baseline, tree, best, blend = (
            value(f"ladder[{literal(name)}]", spec)
            for name in ("baseline", "small tree", Source("board.index[0]"), "blend")
        )
        yield say(
            f"Cross-validated {study.metric_label} is {baseline} for the baseline, {tree} for the",
            f"small tree, {best} for the best single model ({value('board.index[0]')}) and {blend}",
            "for the blend. Its weights were chosen on these same predictions, so its figure is a",
            "little hopeful.",
        )
        if study.is_binary and study.metric in ("f1", "precision", "recall", "balanced_accuracy"):
            metric = study.metric if study.metric == "balanced_accuracy" else "f1"
            yield say(f"The threshold is set for the best cross-validated {METRICS[metric].label}.")
            yield from cell("predict/threshold", metric=metric)
        yield say("The candidates that earned a weight are fitted on all training rows.")
        yield from cell("predict/blend", copies=study.sizes.copies)

    def acceptance(self) -> list[str]:
        return [
            "np.isclose(weights.sum(), 1)",
            "row_loss(y_checked, blended).mean() <= "
            '1.1 * row_loss(y_checked, out_of_fold["baseline"]).mean()',
        ]
