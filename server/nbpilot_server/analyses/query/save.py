"""Writes the answer to `results/`."""

from collections.abc import Iterator

from nbpilot_protocols.actions import Action
from nbpilot_protocols.markdown import code
from nbpilot_server.analyses.query.steps import QueryStep
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.spreadsheets import FORMULA, has_formula
from nbpilot_server.analyses.step import cell, check, say
from nbpilot_server.analyses.wording import listing
from nbpilot_server.table import has_unseen_labels, labels


class Save(QueryStep):
    id = "save"
    title = "Save the answer"
    why = "A notebook shows the start of a long result, and a spreadsheet needs all of it."

    @property
    def tables(self) -> dict[str, str]:
        names = ["answer", *["cross_table"] * bool(self.spec.across)]
        suffix = self.facts.place.suffix
        return {f"{name}{suffix}": f"results/{name}{suffix}.csv" for name in names}

    def work(self) -> Iterator[Action]:
        paths = list(self.tables.values())
        guarded = self._is_guarded
        yield from cell(
            "query/save",
            guarded and "guarded",
            self.spec.across and "cross",
            texts=self._texts,
            formula=FORMULA,
            saved=Source("saved.rename(columns=as_text)" if guarded else "answer"),
            path=paths[0],
            cross=Source("cross_table" + ".rename(index=as_text, columns=as_text)" * guarded),
            cross_path=paths[-1],
        )
        yield say(f"The whole answer is saved in {listing(map(code, paths))}.")

    def acceptance(self) -> list[str]:
        unguarded = """.replace("'", "")""" * self._is_guarded
        written = ["answer.to_csv(index=False)", "cross_table.to_csv()"]
        return [
            check(
                f"Path({literal(path)}).read_bytes().decode(){unguarded} == {text}{unguarded}",
                f"Read back, {code(path)} is the whole table.",
            )
            for path, text in zip(self.tables.values(), written, strict=False)
        ]

    @property
    def _texts(self) -> list[str]:
        """The answer's columns that may hold a formula, as far as the profile can tell."""
        layout = self.layout
        sources = {key: layout.labels(group) for key, group in layout.keys.items()}
        names = [*layout.keys] if layout.figures else layout.columns
        return [
            name
            for name in names
            if name not in layout.made_keys
            and (column := layout.loaded.columns[sources.get(name, name)]).dtype == "str"
            and (
                layout.selection.reads_whole
                or has_unseen_labels(column)
                or has_formula(labels(column))
            )
        ]

    @property
    def _is_guarded(self) -> bool:
        return bool(self._texts) or has_formula(self.layout.columns)
