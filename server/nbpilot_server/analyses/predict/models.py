"""The ladder of models: a baseline, a readable tree, the candidates, their blend."""

from collections.abc import Iterator
from importlib.metadata import version

from nbpilot_protocols import libraries
from nbpilot_protocols.actions import Action
from nbpilot_protocols.goals import METRICS
from nbpilot_server.analyses.predict import learners
from nbpilot_server.analyses.predict.sizing import FEWEST_ROWS, MOST_FLAGS, shrinkage
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import caption, cell, check, say, value, warn
from nbpilot_server.analyses.wording import names

_WORD_OR_HAN = Source(r'r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+"')


class Modelling(ModelStep):
    is_essential = True
    part = "method"

    def kernel_has(self, library: str, release: str) -> bool:
        """For a client that does not say what its kernel has, ours is the best guess."""
        has = self.facts.run.options.libraries.get(library) or version(library)
        return not libraries.is_older(has, release)


class Encode(Modelling):
    id = "encode"
    title = "Build the encoders"
    why = "Each kind of model needs the columns in its own form."

    def work(self) -> Iterator[Action]:
        study, typed = self.study, self.study.typed
        many = [n for n in typed["categories"] if study.table.columns[n].distinct > MOST_FLAGS]
        folds, classes = 5 if study.rows_in("train") > FEWEST_ROWS else 2, len(study.class_counts)
        kind = "auto" if 2 < classes <= 10 and study.folds_are_full else "continuous"
        is_new = self.kernel_has("scikit-learn", "1.9")
        seeding = "cv=inner_folds" if is_new else f"cv={folds}, random_state=SEED"
        yield say(
            "Trees take numbers as they are, while smooth models need them filled in and on one "
            "scale." * study.has_numeric,
            f"With too many values for a flag each, {names(many)} also become the cross-fitted "
            "mean of the target." * bool(many),
            "Free text is scored by a linear model of its words and word pairs."
            * bool(typed["texts"]),
            "Every encoder is fitted inside each fold.",
        )
        yield from cell(
            "predict/encoders",
            *(kind for kind in ("categories", "dates", "texts") if typed[kind]),
            (many or typed["texts"] or learners.stacks(study)) and "inner",
            many and "many_valued",
            inner_folds=folds,
            most_flags=MOST_FLAGS,
            settings=Source(f'target_type="{kind}", {seeding}'),
            many_valued=many,
            word_pattern=_WORD_OR_HAN,
            slots=Source("2**17" if classes < 10 else "2**13"),
            indicator=Source("np.eye(len(CLASSES))[y]" if classes > 2 else "y"),
            columns=self._columns(bool(many)),
        )

    def _columns(self, has_many_valued: bool) -> Source:
        typed = self.study.typed
        wanted = {
            f"(numbers, {'NUMERIC' if typed['dates'] else 'NUMBERS'})": self.study.has_numeric,
            "(flags, CATEGORIES)": typed["categories"],
            "(scaled_means, MANY_VALUED)": has_many_valued,
            "*((WordScore(), name) for name in TEXTS)": typed["texts"],
        }
        pairs = [pair for pair, is_wanted in wanted.items() if is_wanted]
        if len(", ".join(pairs)) <= 65:
            return Source(", ".join(pairs))
        return Source("".join(f"\n    {pair}," for pair in pairs) + "\n")

    def acceptance(self) -> list[str]:
        return [
            check(
                "np.isfinite(encoder(standard).fit_transform(X[:500], y[:500])).all()",
                "Encoding turns every value, and every gap, into a number.",
            )
        ]


class Simple(Modelling):
    id = "simple"
    title = "Fit a baseline and a readable model"
    why = "A complex model has to earn its place against these."

    def work(self) -> Iterator[Action]:
        study = self.study
        is_median = study.metric in ("mae", "mape")
        guess = "median" if is_median else "mean" if study.is_regression else "class shares"
        strategy = 'strategy="median"' * is_median
        yield say(
            f"The baseline always answers the {guess}. A tree of at most six rules shows how far a",
            "model gets that can be read at a glance.",
        )
        # Before 1.7, scikit-learn does not hand its workers the warnings' filters.
        tells_workers = study.sizes.cores > 1 and not self.kernel_has("scikit-learn", "1.7")
        expected = self._expected_warnings()
        yield from cell(
            "predict/simple",
            study.kind,
            study.outcome,
            not study.is_binary and "predictions",
            expected and "warnings",
            expected and tells_workers and "workers_need_telling",
            warnings="|".join(expected),
            for_workers=",".join(f"ignore:{start}" for start in expected),
            cores=study.sizes.cores,
            leaf=max(2, study.rows_in("train") // 50),
            tree=study.estimator("DecisionTree"),
            baseline=Source(f"{study.estimator('Dummy')}({strategy})"),
        )

    def acceptance(self) -> list[str]:
        again = 'clone(simple["small tree"]).fit(X.iloc[fit], y[fit])'
        again = (
            f"{again}.predict(X.iloc[check])"
            if self.study.is_regression
            else f"chances({again}, X.iloc[check])"
        )
        return [
            check(
                f'np.allclose(out_of_fold["small tree"], np.concatenate([{again} '
                "for fit, check in folds]))",
                "In cross-validation, no model has seen the rows that it is checked on.",
            )
        ]

    def _expected_warnings(self) -> list[str]:
        """How each begins. LightGBM 4.6 makes up names for columns, and then misses them."""
        misses_names = self.facts.run.options.lightgbm and not self.kernel_has("lightgbm", "4.7")
        return [
            *["lbfgs failed"] * (not self.study.is_regression or self.study.sizes.networks > 0),
            *["X does not have valid feature names"] * misses_names,
        ]


class Compare(Modelling):
    id = "compare"
    title = "Cross-validate the candidates"
    why = "Each is scored on rows that it did not learn from."

    def work(self) -> Iterator[Action]:
        study, options = self.study, self.facts.run.options
        yield say(
            "Models of different kinds make different mistakes, which a blend can cancel. Their",
            f"sizes were set for a budget of {options.time_budget:g} seconds.",
            "Too many trees learn noise, so a trial adds them only while they help on other rows."
            * bool(study.sizes.tuning_folds),
        )
        if not options.lightgbm:
            yield from warn(
                "LightGBM does not load here, so scikit-learn's boosting is used. To have it, run "
                "`pip install -U lightgbm` where the kernel runs; it needs libgomp1, or libomp on "
                "macOS."
            )
        yield from self._boosting()
        yield from self._candidates()

    def acceptance(self) -> list[str]:
        return [
            check(
                "all(np.isfinite(p).all() and len(p) == len(checked) "
                "for p in out_of_fold.values())",
                "Every candidate gave a prediction for every row that it was checked on.",
            )
        ]

    def _candidates(self) -> list[Action]:
        study, sizes, stacks = self.study, self.study.sizes, learners.stacks(self.study)
        ridge = "RidgeClassifier" if study.outcome == "multiclass" else "Ridge"
        return cell(
            "predict/candidates",
            (study.is_regression or (stacks and sizes.tunes_stack)) and "ridge",
            learners.tunes_penalty(study) and "logistic",
            learners.has_ramps(study) and "bent",
            sizes.waves and "waves",
            sizes.networks and "networks",
            study.is_regression and study.scale,
            study.is_regression and study.scale != "signed" and "floor",
            stacks and "stacked",
            boosters=learners.definitions(study),
            ridge=Source(f"{ridge}CV"),
            quantiles=min(50, study.rows_in("train") // 12),
            gamma=float(f"{0.6 / len(study.features):.2g}"),
            waves=sizes.waves,
            networks=sizes.networks,
            log=self._log("v"),
            stack=study.estimator("Stacking"),
            scorer=Source("ridge" if sizes.tunes_stack else f"{ridge}(10)"),
            candidates=learners.candidates(study),
        )

    def _boosting(self) -> list[Action]:
        study, sizes, lightgbm = self.study, self.study.sizes, self.facts.run.options.lightgbm
        objective = "l2" if study.is_regression else study.outcome
        trial = {"objective": objective, "num_leaves": 16}
        trial |= {"colsample_bytree": learners.column_share(study)}
        trial |= {"num_class": len(study.class_counts)} if objective == "multiclass" else {}
        learned = "y - y.mean()" if study.is_regression else "y"
        is_all = sizes.tuning_folds == sizes.folds
        return cell(
            "predict/boosting",
            *(
                ["lightgbm", "tuned" if sizes.tuning_folds else "fixed"]
                if lightgbm
                else ["sklearn"]
            ),
            booster=study.estimator("LGBM" if lightgbm else "HistGradientBoosting"),
            rate=sizes.learning_rate,
            rounds=sizes.rounds,
            trees=Source(f"min(int(times * TREES), {sizes.rounds})"),
            leaf=learners.leaf(study),
            share=max(0.7, learners.column_share(study)),
            trial=trial if objective == "multiclass" else Source(literal(trial)),
            learned=self._log("y") if study.is_skewed else Source(learned),
            tried=Source("folds" if is_all else f"folds[-{sizes.tuning_folds}:]"),
        )

    def _log(self, values: str) -> Source:
        """With a floor, as the cells may be run again on data that has a zero."""
        floor = float(f"{self.study.least_target / 2:.1g}")
        return Source(f"np.log({values}.clip({floor:g}))")


class Blend(Modelling):
    id = "blend"
    title = "Blend the candidates"
    why = "An average of different models usually beats the best of them."

    def work(self) -> Iterator[Action]:
        study, is_higher = self.study, METRICS[self.study.metric].higher_is_better
        lacks_class = study.values_in("train") < len(study.class_counts)
        settings = ["weights=list(weights)", *['voting="soft"'] * (not study.is_regression)]
        settings += [f"n_jobs={study.sizes.cores}"] * (study.sizes.cores > 1)
        yield from cell(
            "predict/blend",
            lacks_class and "unseen_classes",
            penalty=shrinkage(study.rows_in("train")),
            voting=Source("EveryClass") if lacks_class else study.estimator("Voting"),
            settings=Source(", ".join(settings)),
            metric=study.metric,
            ascending=not is_higher,
        )
        baseline, tree, blend = (
            self.score(f"board.loc[{literal(name)}, {literal(study.metric)}]", study.metric)
            for name in ("baseline", "small tree", "blend")
        )
        yield caption(
            f"Cross-validated {study.metric_label} is {baseline} for the baseline, {tree} for the",
            f"small tree and {blend} for the blend, which weighs {value('len(weights)')} of the",
            "models.\n\nThe weights were chosen on these same predictions, so the blend's figure",
            "is a little hopeful. The models with a weight were then fitted on all training rows.",
            "Uneven weights are penalised, which keeps them from chasing the noise of the folds.",
            "The folds are scored together, so the baseline's ROC AUC may stray from 0.5."
            * ("roc_auc" in study.metrics and study.folding != "random"),
            of="table",
        )

    def acceptance(self) -> list[str]:
        return [
            check("np.isclose(weights.sum(), 1)", "The weights of the blend add up to one."),
            check(
                "row_loss(y_checked, blended).mean() <= "
                "1.1 * row_loss(y_checked, stacked.mean(axis=-1)).mean() + 1e-12",
                "In cross-validation the blend does about as well as a plain average, or better.",
            ),
        ]
