"""Gives each row its segment, and each segment its description."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.result import MODEL_FILE
from nbpilot_server.analyses import conditions, needs
from nbpilot_server.analyses.presenting import table
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.segment.inputs import free
from nbpilot_server.analyses.segment.searching import Judged
from nbpilot_server.analyses.step import cell, check, say, value
from nbpilot_server.analyses.wording import unmarked


class Assign(Judged):
    id = "assign"
    title = "Give each its segment"
    why = "The search saw only some rows, and each of the others belongs somewhere too."
    keeps = ("sizes", "used", "unplaced")

    def work(self) -> Iterator[Action]:
        taken = list(self.facts.loaded.columns)
        renaming = {"segment": free("segment_before", taken)} if "segment" in taken else {}
        yield from cell(
            "segment/assign",
            "whole" if self.count == 1 else "sliced" if self.is_sliced else "found",
            "by_owner" if self.spec.entity else "by_row",
            count=self.count,
            table=Source(self.rows + f".rename(columns={literal(renaming)})" * bool(renaming)),
            rows=self.rows,
            label=free("segment", [str(self.spec.entity), *self.inputs.columns]),
            entity=self.spec.entity,
        )
        if renaming:
            yield say(f"The data's own `segment` is kept as `{renaming['segment']}`.", part="data")

    def acceptance(self) -> list[str]:
        """SciPy's densities must put the sample's complete rows in the same segments."""
        terms = ["np.log(mixture.sizes[k])"]
        if self.has_numbers:
            density = "stats.multivariate_t(mixture.centres[k], mixture.shapes[k], TAILS, True)"
            terms.append(f"({density}.logpdf(x) if x.size else np.zeros(len(x)))")
        if self.has_categories:
            terms.append("marks @ np.log(mixture.chances[k])")
        scores = f"np.array([{' + '.join(terms)} for k in by_size]).reshape(len(by_size), -1)"
        ours = "segment[known.index].to_numpy(int) - 1"
        rows = self.rows
        if entity := self.spec.entity:
            owner = f"{rows}[{literal(entity)}]"
            saved = f"segment.reindex({owner}).fillna(0).tolist()"
        else:
            saved = f"segment.reindex({rows}.index).fillna(0).tolist()"
        return [
            check(
                f"all(np.allclose(scores[{ours}, np.arange(len(x))], scores.max(axis=0), atol=1e-3)"
                " for known in [encoded[mixture.columns].dropna()] if len(known) "
                f"for x, marks in [split(known)] for scores in [{scores}])",
                "A second computation puts the complete rows that were searched in the same "
                "segments.",
            ),
            check(
                f"segments.index.equals({rows}.index)",
                "The table of segments has every row, in the original order.",
            ),
            check(
                f'segments["segment"].fillna(0).tolist() == {saved}',
                "Each row of that table has the segment that was found for it.",
            ),
            check(
                "sizes.sum() == len(measured) and sizes.is_monotonic_decreasing",
                "The segments' sizes add up to all who took part, and the largest comes first.",
            ),
        ]


class Describe(Judged):
    id = "describe"
    title = "Say what sets each apart"
    why = "A segment is of use only to those who can tell who is in it."
    keeps = ("leading",)

    def is_needed(self) -> bool:
        return len(self.facts.series("sizes")) > 1

    def work(self) -> Iterator[Action]:
        parts = self.has_numbers, self.has_categories
        either = "number_trait if name in NUMBERS else category_trait"
        trait = either if all(parts) else "number_trait" if self.has_numbers else "category_trait"
        yield from cell("segment/describe", *parts)
        yield from cell("segment/profiles", self.has_numbers, trait=Source(trait))
        rows = [
            [str(number), value(f'profiles.at[{number}, "description"]')]
            for number in self.facts.series("sizes")
        ]
        yield say(
            "These traits set each segment apart most clearly.",
            'A range after "mostly" holds eight in ten of its members.' * bool(self.has_numbers),
            f"\n\n{table(['Segment', 'What sets it apart'], rows, labels=2)}",
            part="findings",
        )

    def acceptance(self) -> list[str]:
        own = "measured[name].to_numpy()[segment.to_numpy(int) == n]"
        medians = f"[pd.Series({own}).quantile(0.5) for n in sizes.index]"
        counted = "np.bincount(segment.to_numpy(int))[1:]"
        agree = f'np.allclose(profiles["median " + name], {medians}, equal_nan=True)'
        return [
            check(
                f"all({agree} for name in NUMBERS)",
                "Each median that describes a segment matches a second computation.",
            ),
            check(
                f'np.allclose(profiles["share"], {counted} / len(segment))',
                "Each segment's share matches a second count of its members.",
            ),
        ]


class SaveModel(Judged):
    id = "save_model"
    title = "Save the rule"
    why = "New rows must be scaled and placed exactly as these were."
    part = "notebook"

    @property
    def file(self) -> str:
        place = self.facts.place
        stem = "segments" if place.is_beside_model else MODEL_FILE.removesuffix(".pkl")
        return f"{stem}{place.suffix}.pkl"

    def work(self) -> Iterator[Action]:
        spec, keys = self.spec, self.inputs.join_keys
        own = [name for name in self.inputs.needed if self.facts.loaded.main.column(name)]
        yield from cell(
            "segment/model",
            needs.pickler(self.facts.run.options),
            "by_owner" if spec.entity else "by_row",
            bool(spec.where) and "filtered",
            inputs=list(dict.fromkeys([*own, *keys])),
            table=Source("add_lookups(table[self.feature_names_in_])" if keys else "table"),
            scope=unmarked(f"rows where {conditions.describe(spec.where)}") if spec.where else "",
            entity=spec.entity,
            file=self.file,
        )
        way = "with `nbpilot predict`" if self.file == MODEL_FILE else "from Python"
        yield say(
            f"{markdown.code(self.file)} places new rows, {way}.",
            "Give it each one's whole history, over as long a time." * bool(spec.entity),
        )

    def acceptance(self) -> list[str]:
        part = "" if self.spec.entity else ".tail(5000)"
        given = f"{self.rows}[list(segmenter.feature_names_in_)]{part}"
        return [
            check(
                f"segmenter.predict({given}).fillna(0).tolist()"
                f' == segments["segment"]{part}.fillna(0).tolist()',
                "Loaded from its file, the saved rule gives the same segments to "
                + (
                    "the last 5,000 rows." if part and self.facts.table.rows > 5000 else "the rows."
                ),
            )
        ]
