"""Puts the making of a history's table in front of a prediction from one finished table."""

from dataclasses import replace

from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.predict.history import resolve
from nbpilot_server.analyses.predict.history.building import Snapshots
from nbpilot_server.analyses.predict.history.dating import Dates
from nbpilot_server.analyses.predict.history.finished import as_table
from nbpilot_server.analyses.predict.history.history import History
from nbpilot_server.analyses.predict.history.loading import Tables
from nbpilot_server.analyses.step import Chapter
from nbpilot_server.table import Table


def with_histories(plain: Analysis[Predict]) -> Analysis[Predict]:
    def resolved(spec: Predict, table: Table) -> Predict:
        if resolve.is_asked(spec, table):
            return resolve.resolve(spec, table, plain.resolve)
        return plain.resolve(spec, table)

    def title(facts: Facts[Predict]) -> str:
        if not facts.spec.entity:
            return plain.title(facts)
        label = History(facts).label
        said = label.replace("_", " ") if facts.spec.within_days else label
        day = f" as of {facts.spec.as_of}" * bool(facts.spec.as_of)
        return plain.title(replace(facts, spec=facts.spec.replace(target=said + day)))

    def chapters(facts: Facts[Predict]) -> list[Chapter]:
        if not facts.spec.entity:
            return plain.chapters(facts)
        return [
            Chapter("data", "The data", [Tables(facts)]),
            Chapter("histories", "From histories to rows", [Dates(facts), Snapshots(facts)]),
            *plain.chapters(as_table(facts)),
        ]

    def pick(spec: Predict, candidate: str, table: Table) -> Predict:
        if not spec.entity:
            return plain.pick(spec, candidate, table)
        subject, _, choice = candidate.partition(":")
        if subject in ("target", "split"):
            return spec
        named = table.main.columns[0].replace(name=choice.partition(":")[2])  # it may be a feature
        return plain.pick(spec, candidate, Table([table.main.replace(columns=[named])]))

    return replace(plain, resolve=resolved, title=title, chapters=chapters, pick=pick)
