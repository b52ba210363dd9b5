"""The rows that a decision is about, and how a list names them."""

from functools import cached_property

from nbpilot_protocols import markdown
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.spreadsheets import has_formula
from nbpilot_server.analyses.step import value
from nbpilot_server.table import file_name

_OWN_HEADINGS = ("rank", "probability", "prediction", "actual", "act", "scored_by")
_MOST_IDENTIFIERS = 3
_STRAY_GAPS = 0.05  # of the rows: so few empty targets are gaps in the record, not open cases


class Audience:
    """They are a test file's rows, else those whose outcome is still open, else all."""

    def __init__(self, study: Study) -> None:
        self.study, self.spec = study, study.spec
        self.noun = "rows"

    @property
    def unlabelled(self) -> int:
        counts = self.study.facts.kept.get("row_counts", {})
        return int(counts.get("loaded", 0) - counts.get("with a target", 0))

    @property
    def is_unlabelled(self) -> bool:
        fewest = max(_STRAY_GAPS * self.study.table.rows, self.spec.capacity or 0)
        return not self.study.unlabelled_file and self.unlabelled >= fewest

    @property
    def is_labelled(self) -> bool:
        return not (self.study.unlabelled_file or self.is_unlabelled)

    @cached_property
    def size(self) -> Source:
        """How many they are. It stands before the holdout is scored, so it reads no table."""
        study = self.study
        if file := study.unlabelled_file:
            return Source(literal(file.rows))
        whole = next(f for f in study.facts.run.files if f.path == study.table.main.path)
        scale = whole.rows / whole.sample.rows if whole.sample else 1
        if self.is_unlabelled:
            return Source(literal(round(scale * self.unlabelled)))
        rows = study.rows_in("train") + study.rows_in("holdout")
        if self.lists_unsampled:
            rows = study.table.rows - self.unlabelled
        if study.design.kind == "temporal" and scale == 1:  # the first period is in no list
            return Source(f"(len(checked) + {literal(rows - study.rows_in('train'))})")
        return Source(literal(round(scale * rows)))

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
        return rows + f" with no {self.study.target_name}" * self.is_unlabelled

    @property
    def case(self) -> str:
        """To follow "where"."""
        return f"{self.study.target_name} is {markdown.code(self.study.shown_class)}"

    @property
    def cases(self) -> str:
        return f"the {self.noun} where {self.case}"

    def identifiers(self, is_test: bool = False) -> list[str]:
        study = self.study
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
