"""Fixes the features, the metrics and the folds before any model is compared."""

from collections.abc import Iterator, Mapping

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.planning import Candidate
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server import naming
from nbpilot_server.analyses.predict import choices
from nbpilot_server.analyses.predict.sizing import MOST_FLAGS
from nbpilot_server.analyses.predict.step import ModelStep
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, lines, literal, render
from nbpilot_server.analyses.step import cell, check, say, warn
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
_FROM_SKLEARN = {
    "rmse": "root_mean_squared_error",
    "mae": "mean_absolute_error",
    "r2": "r2_score",
    **{name: f"on_decisions({name}_score)" for name in ("precision", "recall", "f1")},
}


class Features(ModelStep):
    id = "features"
    title = "Prepare the features"
    why = "One function types the columns for training, for the holdout and for new rows alike."
    is_essential = True
    part = "method"

    def work(self) -> Iterator[Action]:
        study, typed, columns = self.study, self.study.typed, self.facts.table.columns
        if not study.features:
            reasons = [f"{name!r} ({reason})" for name, reason in study.excluded.items()]
            raise Unanswerable(
                f"No column is left to predict {study.target!r} from"
                + (f": left out were {listing(reasons)}." if reasons else ".")
            )
        present = [kind for kind, members in typed.items() if members]
        is_filled = study.spec.missing == "fill"
        pooled = [n for n in typed["categories"] if columns[n].distinct > _most_unpooled(study)]
        parts = [kind.replace("categories", "labels") for kind in present]
        codes = [name for name in typed["categories"] if holds_numbers(columns[name])]
        left_out = [n for n in columns if n != study.target and n not in study.features]
        is_derived = self._is_derived(left_out)
        yield say(
            "The models get",
            listing(count(len(typed[kind]), *_NOUNS[kind]) for kind in present) + ".",
            "A date becomes its place in time and in the calendar." if typed["dates"] else "",
            f"In {names(pooled)}, values with fewer than 5 training rows count as one."
            * bool(pooled),
            _GAPS[is_filled] if study.gappy else "",
        )
        yield from cell(
            "predict/features",
            *present,
            study.kind,
            study.is_binary and "binary",
            codes and "codes",
            pooled and "pooled",
            is_filled and "filled",
            *(["all_but", typed["categories"] and "other_columns"] if is_derived else ["listed"]),
            left_out=[Source("TARGET"), *left_out],
            amounts=Source("train[FEATURES]" + f".drop(columns={literal(codes)})" * bool(codes)),
            lists=lines(
                render("predict/list", name=Source(k.upper()), names=typed[k]) for k in present
            ),
            pooled=pooled,
            all_features=Source(" + ".join(kind.upper() for kind in present)),
            date_parts=_date_parts([columns[name] for name in typed["dates"]]),
            prepared=Source(", ".join(parts)),
            positive_class=study.shown_class,
        )
        reported = self.facts.run.findings.excluded_columns
        if self.facts.place.leads and (late := [n for n in study.excluded if n not in reported]):
            yield say(f"Also left out: {names(late)}.")
            yield Report(excluded_columns={name: study.excluded[name] for name in late})

    def _is_derived(self, left_out: list[str]) -> bool:
        """Whether the many features are best told by what is left out, and by their types."""
        study, typed, columns = self.study, self.study.typed, self.facts.table.columns
        is_plain = not (
            typed["dates"] or typed["texts"] or study.holdout_file or study.spec.features
        )
        are_typed = bool(typed["numbers"]) and all(
            holds_numbers(columns[n]) for n in typed["numbers"]
        )
        return is_plain and are_typed and len(study.features) > max(15, 2 * len(left_out))

    def acceptance(self) -> list[str]:
        study = self.study
        allowed = f"train.drop(columns={literal([Source('TARGET'), *study.excluded])})"
        if len(study.features) <= len(study.excluded):
            allowed = f"train[{literal(study.in_table_order(study.features))}]"
        labels = "y" if study.is_regression else "CLASSES[y]"
        criteria = [
            check(
                f"prepare({allowed}[::2]).equals(X[::2])",
                "A row's features come from the allowed columns, and from no other row.",
            ),
            check(
                f"np.array_equal({labels}, train[TARGET])",
                f"What the models learn is the training rows' {study.target_name}.",
            ),
        ]
        if study.spec.features:
            only = "The models get the columns that were asked for, and no others."
            criteria.append(check(f"len(set(FEATURES)) == {len(study.features)}", only))
        if study.is_binary:
            positive = f"The class to detect is {markdown.code(study.shown_class)}."
            criteria.append(check(f"CLASSES[POSITIVE] == {literal(study.shown_class)}", positive))
        return criteria

    def candidates(self) -> list[Candidate]:
        return choices.missing(self.study)


def _date_parts(dates: list[ColumnProfile]) -> list[str]:
    has_times = any(str(each)[11:16].strip("0:") for date in dates for each in date.examples)
    holidays = ["day", "day_of_year"] * any(map(_days_recur, dates))
    return ["month", "day_of_week", *holidays, *["hour"] * has_times]


def _days_recur(date: ColumnProfile) -> bool:
    """Over a shorter span, a model learns single days by heart rather than holidays."""
    if date.distinct <= 365 or naming.is_birth_date(date.name):
        return False
    return int(str(date.max)[:4]) - int(str(date.min)[:4]) >= 3


def _most_unpooled(study: Study) -> int:
    """With more values than this, a column's rare ones may each name a row."""
    return min(MOST_FLAGS, max(12, study.table.rows // 4))


class Evaluation(ModelStep):
    id = "evaluation"
    title = "Fix the metrics and the folds"
    why = "Every model meets the same test, chosen before any has been seen."
    is_essential = True
    part = "method"

    def work(self) -> Iterator[Action]:
        study, design, folds = self.study, self.study.design, self.study.sizes.folds
        direction = "higher" if METRICS[study.metric].higher_is_better else "lower"
        how = {
            "random": f"in {folds} folds, dealt out so that each has the same mix of the target",
            "grouped": f"in folds that keep each {markdown.code(design.column)} together",
            "temporal": "on successive periods, always learning from the earlier ones",
            "by_date": "on each of the latest dates, always learning from the earlier ones",
        }[study.folding]
        averaging = {"pos_label": Source("POSITIVE")} if study.is_binary else {"average": "macro"}
        yield say(
            f"Models are ranked by {study.metric_label} ({direction} is better), cross-validated",
            f"on the training rows {how}.",
        )
        yield from cell(
            "predict/metrics",
            *([study.loss] if study.is_regression else [study.kind, study.outcome]),
            "roc_auc" in study.metrics and f"{study.outcome}_roc_auc",
            *(name for name in ("mape", "balanced_accuracy", "f1") if name in study.metrics),
            study.folding,
            count=folds,
            periods=folds + 1,
            labels=_on_one_line({name: METRICS[name].label for name in study.metrics}),
            functions=_on_one_line({n: Source(_FROM_SKLEARN.get(n, n)) for n in study.metrics}),
            options={**averaging, "zero_division": 0},
        )
        if self.facts.place.leads:
            yield Report(task=study.task)
        if unmeasured := [METRICS[m].label for m in study.asked_metrics if m not in study.metrics]:
            why = "this kind of target" if study.holdout_varies else "a holdout with only one class"
            yield from warn(f"{listing(unmeasured)} cannot be measured for {why}.")

    def acceptance(self) -> list[str]:
        earlier = "not train[TIME].iloc[fit].max() >= train[TIME].iloc[check].min()"
        apart, sentence = {
            "random": ("not np.isin(check, fit).any()", "on rows that it did not learn from"),
            "grouped": (
                "not train[GROUP].iloc[check].isin(train[GROUP].iloc[fit]).any()",
                "on groups that it did not learn from",
            ),
        }.get(self.study.folding, (earlier, "on later rows than it learned from"))
        return [
            check("X.index.equals(train.index)", "The folds are made of the training rows alone."),
            check(
                f"len(folds) > 0 and all({apart} for fit, check in folds)",
                f"In every fold a model is checked {sentence}.",
            ),
        ]

    def candidates(self) -> list[Candidate]:
        return choices.metric(self.study)


def _on_one_line(entries: Mapping[str, str]) -> object:
    """If they fit there."""
    source = literal(dict(entries))
    return Source(source) if len(source) <= 88 else entries
