"""What the saved model takes: one table, a table and its look-ups, or histories."""

import re
from functools import cached_property
from pathlib import PurePosixPath

from nbpilot_protocols import markdown
from nbpilot_server import naming
from nbpilot_server.analyses.keys import Lookup, lookups_of
from nbpilot_server.analyses.predict.study import Study
from nbpilot_server.analyses.render import Source, literal, render
from nbpilot_server.analyses.wording import names

_CALENDAR = re.compile(
    r"(?i)(?<![a-z])(year|yr|quarter|qtr|season|month|mo|week|weekday|day|hour|period|date|time)"
    r"(?![a-z])|[年月]"
)
_MOST_KEPT_ROWS = 1000


class OneTable:
    given = "table"
    """The parameters of the model's methods."""
    gathering = "self.doubts = [*doubts({judged}, USUAL)]"

    def __init__(self, study: Study) -> None:
        self.study = study

    @property
    def group(self) -> str | None:
        """The column whose rows are alike."""
        return self.study.design.column if self.study.design.kind == "grouped" else None

    def judged(self, table: str) -> Source:
        return Source(f"one_each({table}, GROUP)" if self.group else table)

    def checks(self) -> list[str]:
        """The source of each cell that comes before the model's own."""
        study, is_temporal = self.study, self.study.design.kind == "temporal"
        moving = moving_among(study.in_table_order(study.features), study.typed["dates"])
        rows = self.judged("data")
        if not self.group and study.labelled_rows > 100_000:
            rows = Source("data.sample(min(len(data), 100_000), random_state=SEED)")
        source = render(
            "predict/usual",
            (moving or is_temporal) and "moving",
            study.typed["dates"] and "dates",
            self.group and "grouped",
            is_temporal and "temporal",
            "alone",
            moving=Source(literal(moving)) if len(literal(moving)) < 90 else moving,
            rows=rows,
        )
        return [source]

    def parts(self) -> list[object]:
        return []

    def slots(self) -> dict[str, object]:
        study = self.study
        return {
            "inputs": Source("FEATURES"),
            "gathering": Source(self.gathering.replace("{judged}", self.judged("table"))),
            "witnesses": Source(f"len({self.judged('table')})"),
            "identifiers": [name for name in study.labels if study.table.main.column(name)],
        }

    def trial(self) -> tuple[str, str]:
        """Arguments for the saved model, and the finished rows that it must make of them."""
        return "data[FEATURES][:20]", "data[:20]"

    def usage(self) -> str:
        return ""


class WithLookups(OneTable):
    given = "*tables, **named"
    gathering = "table, self.doubts = gathered(*tables, **named)"

    @cached_property
    def lookups(self) -> dict[str, Lookup]:
        """Those that bring a feature, or lead to one that does."""
        wanted: set[str] = set(self.study.features)
        needed: list[Lookup] = []
        for lookup in reversed(lookups_of(self.study.table)):
            if wanted.intersection(lookup.added.values()):
                wanted |= set(lookup.keys.values())
                needed.insert(0, lookup)
        return {lookup.file.variable.removesuffix("_df"): lookup for lookup in needed}

    @cached_property
    def main(self) -> str:
        name = re.sub(r"\W+", "_", PurePosixPath(self.study.table.main.path).stem.lower())
        return f"{name}_rows" if name in self.lookups else name

    @cached_property
    def tables(self) -> dict[str, list[str]]:
        keys = (name for lookup in self.lookups.values() for name in lookup.keys.values())
        wanted = {*self.study.features, *keys}
        own = [column.name for column in self.study.table.main.columns if column.name in wanted]
        return {self.main: own} | {
            name: [*lookup.keys, *(old for old, new in lookup.added.items() if new in wanted)]
            for name, lookup in self.lookups.items()
        }

    @cached_property
    def kept(self) -> list[str]:
        target = self.study.target
        return [name for name, lookup in self.lookups.items() if _is_reference(lookup, target)]

    def checks(self) -> list[str]:
        training, joins = {self.main: Source("data")}, {}
        for name, lookup in self.lookups.items():
            used = self.tables[name]
            renamed = {old: new for old, new in lookup.added.items() if old != new and old in used}
            back = f".rename(columns={literal({new: old for old, new in renamed.items()})})"
            training[name] = Source(f"{lookup.file.variable}{back * bool(renamed)}.reset_index()")
            joins[name] = ([*lookup.keys], [*lookup.keys.values()], renamed)
        taking = render(
            "predict/gather",
            "lookups",
            self.kept and "kept",
            tables=self.tables,
            training=training,
            kept=self.kept,
        )
        joining = render(
            "predict/gather_lookups",
            joins=joins,
            main=self.main,
            judged=self.judged("table[is_whole]"),
        )
        return [*super().checks(), f"{taking}\n\n\n{joining}"]

    def parts(self) -> list[object]:
        return ["several", self.kept and "kept"]

    def slots(self) -> dict[str, object]:
        files = {name: lookup.file.path for name, lookup in self.lookups.items()}
        return super().slots() | {
            "inputs": Source(f"TABLES[{literal(self.main)}]"),
            "files": {self.main: self.study.table.main.path} | files,
        }

    def trial(self) -> tuple[str, str]:
        first = f"{literal(self.main)}: data[model.feature_names_in_][:20]"
        return f"**training | {{{first}}}", "data[:20]"

    def usage(self) -> str:
        absent = [name for name in self.lookups if name not in self.kept]
        call = ", ".join([self.main, *(f"{name}=..." for name in absent)])
        kept = f"It keeps what it needs of {names(self.kept)}. " * bool(self.kept)
        return kept + bool(absent) * (
            f"It holds no row of {names(absent)}, which may describe people, so call it as "
            f"{markdown.code(f'model.predict({call})')}."
        )


def moving_among(columns: list[str], dates: list[str]) -> list[str]:
    """Those that tell the time, as `Yr.Sold` does and `tenure_months` does not."""
    spaced = {name: re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) for name in columns}
    return [name for name in columns if name not in dates and _CALENDAR.search(spaced[name])]


def _is_reference(lookup: Lookup, target: str) -> bool:
    """Whether it is a short list of things, such as regions, which a model may carry about."""
    is_short = lookup.is_repeated and lookup.file.rows <= _MOST_KEPT_ROWS
    return is_short and target not in lookup.added.values() and not naming.is_of_people(lookup.file)
