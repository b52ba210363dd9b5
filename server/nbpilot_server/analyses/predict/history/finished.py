"""Shows the model's steps the table that was made, as if the user had given it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from nbpilot_protocols.profile import ColumnProfile, FileProfile
from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.predict.history import inputs
from nbpilot_server.analyses.predict.history.history import History
from nbpilot_server.analyses.predict.history.resolve import label_column
from nbpilot_server.table import Table


@dataclass(frozen=True)
class Finished(Facts[Predict]):
    history: History | None = None


def as_table(facts: Facts[Predict]) -> Facts[Predict]:
    history = History(facts)
    described = facts.frame("described")
    rows = int(described[history.key]["rows"]) if described else history.at_risk
    own = history.own.plain if history.own else []
    names = described or filter(None, [history.key, history.clock, *own, history.label])
    columns = [_column(history, name, described.get(name, {}), rows) for name in names]
    path = history.layout.tables[0].files[0].path
    table = Table(
        [
            FileProfile(
                path=path,
                rows=rows,
                columns=columns,
                variable="snapshots",
                load_code="",
                warnings=history.layout.notes,
            )
        ]
    )
    changes: dict[str, Any] = {
        "loaded": table,
        "spec": _spec(facts.spec, history, table),
        "asked": _spec(facts.asked, history, table),
    }
    given = {each.name: getattr(facts, each.name) for each in fields(Facts)}
    return Finished(**given | changes, history=history)


def of(facts: Facts[Predict]) -> History | None:
    if isinstance(facts, Finished):
        return facts.history
    return History(facts) if facts.spec.entity else None


def _spec(spec: Predict, history: History, table: Table) -> Predict:
    def made(names: list[str]) -> list[str]:
        return [name for name in names if name in table.columns and name != history.label]

    split = f"temporal:{history.clock}" if history.is_tested_later else spec.split or "random"
    return spec.replace(
        target=history.label,
        where=[],
        use_codes=[],
        split=split,
        duplicates="keep",
        features=made(spec.features) if spec.features == made(spec.features) else [],
        keep=made([*spec.keep, *spec.features]),
        exclude=made([history.key, *filter(None, [history.clock]), *spec.exclude]),
    )


def _column(history: History, name: str, seen: Mapping[str, Any], rows: int) -> ColumnProfile:
    counted: dict[str, Any] = {"missing": int(seen.get("missing", 0))}
    if name == history.label and history.spec.within_days:
        yes, no = (sum(each[side] for each in history.counts.values()) for side in (0, 1))
        return label_column(name, yes or 1, no or rows, **counted)
    counted |= {"distinct": int(seen["distinct"])} if seen else {}
    if name == history.clock:
        ends = {"min": min(history.dates, default=None), "max": max(history.dates, default=None)}
        return ColumnProfile(
            name=name, kind="datetime", dtype="datetime64[ns]", **{"distinct": 2} | counted | ends
        )
    own = history.layout.entities or history.layout.labelled
    if name == history.key:
        kind = "category" if history.dates[1:] else "identifier"
        return inputs.column_of(own, own.key).replace(name=name, kind=kind, **counted, **_ALONE)
    if name == history.label or (history.own and name in history.own.plain):
        return inputs.column_of(own, name).replace(**counted, **_ALONE)
    ends = {end: seen.get(end) for end in ("min", "max")}
    return ColumnProfile(name=name, kind="number", dtype="float64", whole=False, **counted | ends)


_ALONE = {"written": None, "instants": None}
