"""The rows that a decision is about, and how a list names them."""

from functools import cached_property

from nbpilot_protocols import markdown
from nbpilot_server.analyses.predict import history, stakes
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.spreadsheets import has_formula
from nbpilot_server.analyses.step import value
from nbpilot_server.table import Table, file_name

_OWN_HEADINGS = ("rank", "probability", "prediction", "actual", "act", "scored_by")
_MOST_IDENTIFIERS = 3
_STRAY_GAPS = 0.05  # of the rows: so few empty targets are gaps in the record, not open cases


class Audience:
    """Those at risk on a date, or a test file's rows, or those with no outcome yet, or all."""

    def __init__(self, study: Study) -> None:
        self.study, self.spec = study, study.spec
        self.history = history.of(study.facts)
        self.noun = markdown.text(self.history.plural) if self.history else "rows"
        self.dated = self.history if study.spec.within_days else None
        """The history, if the question is about one day of it."""

    @property
    def unlabelled(self) -> int:
        counts = self.study.facts.kept.get("row_counts", {})
        return int(counts.get("loaded", 0) - counts.get("with a target", 0))

    @property
    def is_unlabelled(self) -> bool:
        if self.dated:
            return self.unlabelled > 0
        fewest = max(_STRAY_GAPS * self.study.table.rows, self.spec.capacity or 0)
        return not self.study.unlabelled_file and self.unlabelled >= fewest

    @property
    def is_labelled(self) -> bool:
        return not (self.study.unlabelled_file or self.is_unlabelled)

    @cached_property
    def count(self) -> int:
        study = self.study
        if file := study.unlabelled_file:
            return file.rows
        if self.dated:
            return self.dated.at_risk
        rows = study.rows_in("train") + study.rows_in("holdout")
        if self.is_unlabelled:
            rows = self.unlabelled
        elif self.lists_unsampled:
            rows = study.table.rows - self.unlabelled
        return round(self._scale * rows)

    @property
    def size(self) -> Source:
        """`count`, less any rows that no list can have. It reads no table, as the holdout would."""
        study = self.study
        is_plain = self.is_labelled and not self.dated and self._scale == 1
        if study.design.kind == "temporal" and is_plain:
            return Source(f"(len(checked) + {literal(self.count - study.rows_in('train'))})")
        return Source(literal(self.count))

    @property
    def _scale(self) -> float:
        """How many rows of a very large file each loaded one stands for."""
        whole = Table(self.study.facts.run.files).main
        return whole.rows / whole.sample.rows if whole.sample and not self.history else 1

    @property
    def picked(self) -> int:
        """The capacity as a count."""
        capacity = self.spec.capacity or 0
        return round(capacity * self.count if capacity < 1 else capacity)

    @property
    def lists_unsampled(self) -> bool:
        return bool(self.study.sample) and self.study.is_binary

    @property
    def share(self) -> float | Source:
        """Of any list, the share that the capacity stands for."""
        assert self.spec.capacity
        if self.spec.capacity < 1:
            return self.spec.capacity
        return Source(f"min(1, {literal(int(self.spec.capacity))} / {self.size})")

    @property
    def in_words(self) -> str:
        rows = f"the {value(self.size)} {self.noun}"
        if file := self.study.unlabelled_file:
            return f"{rows} of {markdown.code(file_name(file))}"
        if self.dated:
            return f"{rows} at risk on {self.dated.as_of}"
        return rows + f" with no {self.study.target_name}" * self.is_unlabelled

    @property
    def top(self) -> str:
        """Those whom the capacity covers."""
        if self.picked >= self.count:
            return f"all {self.in_words}, as the capacity covers them"
        return f"the top {stakes.capacity(self.spec)} of {self.in_words}"

    @property
    def case(self) -> str:
        """To follow "likely that"."""
        if self.dated:
            return self.dated.event
        return f"{self.study.target_name} is {markdown.code(self.study.shown_class)}"

    @property
    def being_cases(self) -> str:
        """To follow "those". The holdout's window may be an earlier one than was asked about."""
        return "who had the outcome" if self.dated else f"where {self.case}"

    @property
    def cases(self) -> str:
        return f"the {self.noun} {self.being_cases}"

    @property
    def tested(self) -> str:
        return f"In the test as of {self.dated.test_date}" if self.dated else "On the holdout"

    def identifiers(self, is_test: bool = False) -> list[str]:
        study = self.study
        if self.history:
            return [self.history.key]
        usable = [name for name in study.labels if not is_test or study.test_has(name)]
        own = [name for name in usable if not study.table.columns[name].is_origin]
        return own[:_MOST_IDENTIFIERS]

    def named(self, is_test: bool = False) -> Source:
        """The first columns of a list of `rows`."""
        if not (columns := self.identifiers(is_test)):
            return Source('pd.DataFrame({"row": rows.index + 1}, rows.index)')
        headings = [_heading(name) for name in columns]
        renamed = f".set_axis({literal(headings)}, axis=1)" * (headings != columns)
        return Source(f"rows[{literal(columns)}]{renamed}")

    def heading(self, is_test: bool = False) -> str:
        return next(map(_heading, self.identifiers(is_test)), "row")

    @property
    def may_hold_formula(self) -> bool:
        study = self.study
        is_text = any(map(study.is_text, self.identifiers()))
        return is_text or has_formula([*study.class_counts, *study.features])


def _heading(name: str) -> str:
    return "'" * has_formula([name]) + name + " (given)" * (name in _OWN_HEADINGS)
