"""Gives each row its segment, and each segment its description."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.result import MODEL_FILE
from nbpilot_server.analyses import conditions, needs
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.segment.inputs import free
from nbpilot_server.analyses.segment.searching import Judged
from nbpilot_server.analyses.step import cell, say
from nbpilot_server.analyses.wording import unmarked

_MOST_PANELS = 6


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
            yield say(f"The data's own `segment` is kept as `{renaming['segment']}`.")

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
            f"all(np.allclose(scores[{ours}, np.arange(len(x))], scores.max(axis=0), atol=1e-3) "
            "for known in [encoded[mixture.columns].dropna()] if len(known) "
            f"for x, marks in [split(known)] for scores in [{scores}])",
            f"segments.index.equals({rows}.index)",
            f'segments["segment"].fillna(0).tolist() == {saved}',
            "sizes.sum() == len(measured) and sizes.is_monotonic_decreasing",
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
        yield from cell("segment/describe", *parts, trait=Source(trait))

    def acceptance(self) -> list[str]:
        own = "measured[name].to_numpy()[segment.to_numpy(int) == n]"
        medians = f"[pd.Series({own}).quantile(0.5) for n in sizes.index]"
        agree = f'np.allclose(profiles["median " + name], {medians}, equal_nan=True)'
        return [
            f"all({agree} for name in NUMBERS)",
            'np.allclose(profiles["share"], np.bincount(segment.to_numpy(int))[1:] / len(segment))',
        ]


class ScatterChart(Judged):
    id = "scatter_chart"
    title = "Draw the rows"
    why = "The eye can tell at once whether there is empty ground between segments."
    is_essential = False

    @property
    def axes(self) -> list[str]:
        contrasts = self.facts.series("leading") or dict.fromkeys(self.facts["used"], 1)
        numbers = [name for name in contrasts if name in self.inputs.numbers]
        return numbers[:2] if numbers and contrasts[numbers[0]] >= 0.25 else []

    def is_needed(self) -> bool:
        return len(self.axes) == 2

    def work(self) -> Iterator[Action]:
        across, up = self.axes
        yield from cell(
            "segment/scatter_chart",
            across in self.facts["skewed"] and "skewed_across",
            up in self.facts["skewed"] and "skewed_up",
            self.count > 1 and "several",
            names=(across, up),
            ncols=1 + self.count // 14,
            title="The two numbers that best tell the segments apart"
            if self.count > 1
            else "Two of the numbers that were searched",
        )


class ProfilesChart(Judged):
    id = "chart"
    title = "Draw the segments"
    why = "A description gives the most of a segment, and a plot shows the overlap too."
    is_essential = False

    def is_needed(self) -> bool:
        return "describe" in self.facts.done

    def work(self) -> Iterator[Action]:
        shown = list(self.facts.series("leading"))[:_MOST_PANELS]
        across = min(len(shown), 1 if self.count > 12 else 2 if len(shown) == 4 else 3)
        down = -(-len(shown) // across)
        has_numbers = any(name in self.inputs.numbers for name in shown)
        yield from cell(
            "segment/profiles_chart",
            has_numbers and "numbers",
            any(name in self.inputs.categories for name in shown) and "categories",
            names=shown,
            grid=(down, across),
            height=round(2.6 * down, 1),
        )
        if has_numbers:
            yield say("A box holds the middle half of a segment, and its whiskers nine tenths.")


class SaveModel(Judged):
    id = "save_model"
    title = "Save the rule"
    why = "New rows must be scaled and placed exactly as these were."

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
        yield say(f"{markdown.code(self.file)} places new rows.")

    def acceptance(self) -> list[str]:
        part = "" if self.spec.entity else ".tail(5000)"
        given = f"{self.rows}[list(segmenter.feature_names_in_)]{part}"
        return [
            f"segmenter.predict({given}).fillna(0).tolist()"
            f' == segments["segment"]{part}.fillna(0).tolist()'
        ]
