"""The decisions of a prediction notebook, each made once, from the facts so far."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.result import Task
from nbpilot_protocols.specs import Predict
from nbpilot_server import naming
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.predict import leaks, sizing
from nbpilot_server.analyses.predict.resolve import usual_positive
from nbpilot_server.analyses.predict.splits import Design, choose_design, is_snapshot
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.table import holds_numbers

RARE_BELOW = 5  # a class with fewer rows cannot spare a fifth of them for the holdout

_FEWEST_COMPARED = 8  # fewer rows can all favour a useless model by luck
_TYPES = {"number": "numbers", "boolean": "numbers", "datetime": "dates", "text": "texts"}


class Study:
    def __init__(self, facts: Facts[Predict]) -> None:
        assert facts.spec.task, "the spec is resolved"
        self.facts, self.table, self.spec = facts, facts.table, facts.spec
        self.target, self.target_name = facts.spec.target, markdown.code(facts.spec.target)
        self.kind, self.is_regression = facts.spec.task, facts.spec.task == "regression"
        self.selected = Source("snapshots") if facts.spec.entity else Selection(facts).variable
        test = facts.table.test
        self.holdout_file = (
            test if test and _has_values(test.column(self.target), test.rows) else None
        )
        self.unlabelled_file = None if self.holdout_file else test

    # The rows

    @property
    def source(self) -> Source:
        """All the rows that the study starts from."""
        rows: str = self.selected
        if file := self.holdout_file:
            rows = f"pd.concat([{rows}, {file.variable}], ignore_index=True)"
        if companions := self.table.companions:  # the target's would give it away
            rows += f".drop(columns={literal(companions)})"
        return Source(rows)

    def test_has(self, name: str) -> bool:
        return bool(self.table.test and self.table.test.column(name)) or name in self.looked_up

    @cached_property
    def labelled_rows(self) -> int:
        extra = self.holdout_file.rows if self.holdout_file else 0
        return self.table.rows - self.table.columns[self.target].missing + extra

    @cached_property
    def sample(self) -> int | None:
        """How many rows to draw, when the budget cannot cover them all."""
        outputs = 1 if self.is_regression else self.table.columns[self.target].distinct
        limit = sizing.most_rows(self.facts.run.options, len(self.table.columns), outputs)
        return limit if self.labelled_rows > 1.2 * limit else None

    @cached_property
    def design(self) -> Design:
        return choose_design(self.facts)

    def rows_in(self, part: str) -> int:
        """In `train` or `holdout`; an estimate before the split."""
        share = 0.8 if part == "train" else 0.2
        estimate = round(share * (self.sample or self.labelled_rows))
        return int(self.facts.frame("parts").get(part, {}).get("rows", estimate))

    def values_in(self, part: str) -> int:
        """How many values of the target it has; all of them before the split."""
        counted = self.facts.frame("parts").get(part, {})
        return int(counted.get("target values", self.table.columns[self.target].distinct))

    @property
    def holdout_varies(self) -> bool:
        return self.values_in("holdout") != 1

    @property
    def holds_out_last_date(self) -> bool:
        """Whether the rows are snapshots of the same entities, at a few dates."""
        if self.design.kind != "temporal" or not self.design.column or self.holdout_file:
            return False
        clock = self.table.columns[self.design.column]
        return bool(self.spec.within_days) or (
            clock.distinct <= 8 and is_snapshot(clock, self.table)
        )

    @property
    def folding(self) -> str:
        if not self.holds_out_last_date:
            return self.design.kind
        return "random" if self.facts.kept.get("periods") == 1 else "by_date"

    @property
    def folds_are_full(self) -> bool:
        """Whether every fold can be trusted to hold some rows of every class."""
        return self.folding == "random" and min(self.class_counts.values(), default=15) >= 15

    # The target

    @cached_property
    def class_counts(self) -> dict[Any, int]:
        """Commonest first."""
        if self.is_regression:
            return {}
        return self.facts.series("class_counts") or dict(
            self.table.columns[self.target].counts or []
        )

    @property
    def is_binary(self) -> bool:
        return len(self.class_counts) == 2

    @property
    def shown_class(self) -> Any:
        """The class that plots follow: the positive one of two, else the commonest."""
        labels = list(self.class_counts) or [None]
        usual = usual_positive(labels) if self.is_binary else labels[0]
        return next((label for label in labels if label == self.spec.positive_class), usual)

    @property
    def outcome(self) -> str:
        return self.kind if self.is_regression else "binary" if self.is_binary else "multiclass"

    def estimator(self, family: str) -> Source:
        return Source(family + ("Regressor" if self.is_regression else "Classifier"))

    @property
    def rare_classes(self) -> list[Any]:
        return [label for label, rows in self.class_counts.items() if rows < RARE_BELOW]

    @property
    def is_imbalanced(self) -> bool:
        counts = list(self.class_counts.values())
        return bool(counts) and counts[0] >= 4 * counts[-1]

    @property
    def is_skewed(self) -> bool:
        """Whether a log scale is possible and makes the target more symmetric."""
        skew = self.facts.series("skewness")
        return "log" in skew and (skew["raw"] or 0) > max(0.75, 1.5 * abs(skew["log"] or 0))

    @property
    def scale(self) -> str:
        return "skewed" if self.is_skewed else "positive" if self.least_target >= 0 else "signed"

    @property
    def least_target(self) -> float:
        """Of all the files, as the saved model is refitted on them all."""
        columns = [file.column(self.target) for file in self.table.files]
        columns.append(self.table.columns[self.target])
        least = [each.min for each in columns if each and isinstance(each.min, int | float)]
        return min(least, default=-1)

    @property
    def predict(self) -> str:
        """The method of `blend` that gives what `predicted` holds."""
        return "predict" if self.is_regression else "predict_proba"

    @property
    def asked_metrics(self) -> list[str]:
        goals = self.facts.run.goals if self.facts.place.leads else []
        return list(dict.fromkeys(filter(None, [self.spec.metric, *(g.metric for g in goals)])))

    @cached_property
    def metrics(self) -> list[str]:
        """All that are reported; the first ranks the models."""
        usual = ["rmse", "mae", "r2"] if self.is_regression else ["log_loss", "roc_auc", "accuracy"]
        if self.is_imbalanced:
            usual += ["balanced_accuracy"]
        asked = self.asked_metrics
        if "f1" in asked or "precision" in asked or "recall" in asked:
            usual += ["precision", "recall", "f1"]
        return [
            name
            for name in dict.fromkeys([*asked, *usual])
            if METRICS[name].task == self.kind and (name != "roc_auc" or self.holdout_varies)
        ]

    @property
    def metric(self) -> str:
        return self.metrics[0]

    @property
    def metric_label(self) -> str:
        return METRICS[self.metric].label

    @property
    def task(self) -> Task:
        kind, validation = self.kind, self.design.kind
        return Task(kind=kind, target=self.target, metric=self.metric, validation=validation)

    @property
    def loss(self) -> str:
        """The kind of error that `row_loss` measures in a regression."""
        return {"mae": "absolute", "mape": "relative"}.get(self.metric, "squared")

    @property
    def loss_label(self) -> str:
        return f"{self.loss} error" if self.is_regression else "log loss"

    @property
    def is_ahead(self) -> bool:
        """Whether the metric's whole interval beats the baseline's figure, as both are shown."""
        row, is_higher = (
            self.facts.frame("scores")[self.metric],
            METRICS[self.metric].higher_is_better,
        )
        worst, baseline = row["95% from" if is_higher else "95% to"], row["baseline"]
        if worst is None or baseline is None:
            return False
        shown = ".3g" if self.metric in ("rmse", "mae") else ".3f"
        worst, baseline = (float(format(figure, shown)) for figure in (worst, baseline))
        return bool(worst > baseline if is_higher else worst < baseline)

    @property
    def beats_baseline(self) -> bool:
        skill = self.facts.frame("scores")["skill"]
        has_skill = (skill["95% from"] or 0) > 0 and skill["model"] > 0.01
        can_tell = self.rows_in("holdout") >= _FEWEST_COMPARED
        return self.holdout_varies and (self.is_ahead or (can_tell and bool(has_skill)))

    # The columns

    @cached_property
    def identifiers(self) -> dict[str, str]:
        found = {
            name: naming.identifier_evidence(column, self.table.rows)
            for name, column in self.table.columns.items()
            if name != self.target and not self.table.is_clock(name) and name not in self.looked_up
        }
        for file in self.table.having("lookup"):
            if naming.is_of_people(file) or file.rows > 1000:
                for own, name in self.table.joined_names[file.path].items():
                    column = file.column(own)
                    if column and name != self.target and not holds_numbers(column):
                        found[name] = naming.identifier_evidence(column, file.rows)
        return {name: evidence for name, evidence in found.items() if evidence}

    @cached_property
    def labels(self) -> dict[str, str]:
        """The columns that name rows or entities, with the evidence."""
        if self.design.kind == "grouped" and self.design.column:
            return self.identifiers | {self.design.column: "it names the groups of the split"}
        return self.identifiers

    @cached_property
    def named(self) -> list[str]:
        """The columns that the user wants used, whatever they look like."""
        return list(dict.fromkeys([*self.spec.features, *self.spec.keep]))

    @cached_property
    def set_aside(self) -> dict[str, str]:
        """The columns that are left out whatever they say about the target, with the reasons."""
        others = [name for name in self.table.columns if name not in (self.target, *self.named)]
        reasons = {n: f"identifier: {why}" for n, why in self.labels.items() if n in others}
        if self.table.test:
            reasons |= {n: "leak: the test file lacks it" for n in others if not self.test_has(n)}
        if self.spec.features:
            reasons = dict.fromkeys(others, "requested: not among the columns to predict from")
        reasons |= dict.fromkeys(self.spec.exclude, "requested: left out as asked")
        why = "identifier: it says whose row it is, or of which date"
        return reasons | dict.fromkeys(self.keys_of_history, why)

    @property
    def keys_of_history(self) -> list[str]:
        keys = [self.spec.entity, self.design.column] if self.spec.entity else []
        return [name for name in keys if name]

    @cached_property
    def verdicts(self) -> leaks.Verdicts:
        return leaks.judge(self.facts, self.design, self.rows_in("train"))

    @cached_property
    def excluded(self) -> dict[str, str]:
        constant = self.facts.kept.get("constant", [])
        return (
            self.set_aside
            | dict.fromkeys(constant, "constant: the same in every training row")
            | {name: f"leak: {why}" for name, why in self.verdicts.leaks.items()}
            | {n: "requested: mostly missing" for n in self.sparse if self.spec.missing == "drop"}
        )

    @cached_property
    def features(self) -> list[str]:
        """Strongest first."""
        ranked = dict.fromkeys([*self.facts.series("strongest"), *self.named])
        usable = ranked if "strongest" in self.facts.kept else self.table.columns
        return [name for name in usable if name not in self.excluded and name != self.target]

    @property
    def too_weak(self) -> list[str]:
        """The columns for which the budget has no room."""
        settled = {self.target, *self.features, *self.excluded}
        return [name for name in self.table.columns if name not in settled]

    @property
    def drivers(self) -> list[str]:
        """The features that the model clearly relies on, most first."""
        importance = self.facts.frame("importance")
        return [name for name, rise in importance.items() if rise["mean"] > 1.5 * rise["sem"]]

    @property
    def drivers_lead(self) -> bool:
        """Whether no column ranks above the first three on noise alone."""
        first = self.drivers[:3]
        return first == list(self.facts.frame("importance"))[: len(first)]

    @property
    def gappy(self) -> list[str]:
        return [
            name for name in self.in_table_order(self.features) if self.table.columns[name].missing
        ]

    @property
    def sparse(self) -> list[str]:
        ranked = [name for name in self.facts.series("strongest") if name not in self.named]
        return [name for name in ranked if self.table.columns[name].missing > self.table.rows / 2]

    @property
    def has_numeric(self) -> bool:
        return bool(self.typed["numbers"] or self.typed["dates"])

    def is_amount(self, name: str) -> bool:
        return self.type_of(name) == "numbers" and self.table.columns[name].distinct > 2

    @cached_property
    def typed(self) -> dict[str, list[str]]:
        """The features as `numbers`, `categories`, `dates` and `texts`, in the table's order."""
        typed: dict[str, list[str]] = {"numbers": [], "categories": [], "dates": [], "texts": []}
        for name in self.in_table_order(self.features):
            typed[self.type_of(name)].append(name)
        return typed

    def type_of(self, name: str) -> str:
        column = self.table.columns[name]
        is_serial = column.kind == "identifier" and holds_numbers(column)
        return "numbers" if is_serial else _TYPES.get(column.kind, "categories")

    def is_text(self, name: str) -> bool:
        return self.table.columns[name].dtype == "str"

    def in_table_order(self, names: Iterable[str]) -> list[str]:
        wanted = set(names)
        return [name for name in self.table.columns if name in wanted]

    @cached_property
    def sizes(self) -> sizing.Sizes:
        typed, columns = self.typed, self.table.columns
        shape = sizing.Shape(
            rows=self.rows_in("train"),
            features=len(self.features),
            numbers=len(typed["numbers"]) + len(self.gappy) + 4 * len(typed["dates"]),
            flags=sum(min(columns[n].distinct, sizing.MOST_FLAGS) for n in typed["categories"]),
            classes=len(self.class_counts),
            texts=len(typed["texts"]),
        )
        return sizing.sizes(self.facts.run.options, shape)

    @cached_property
    def looked_up(self) -> list[str]:
        return [name for names in self.table.joined_names.values() for name in names.values()]


def _has_values(column: ColumnProfile | None, rows: int) -> bool:
    return column is not None and column.missing < rows
