"""What the segments are, and how far they are real."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.omissions import LEFT_OUT
from nbpilot_server.analyses.presenting import rounding_note, share_format, table
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.segment.describing import SaveModel
from nbpilot_server.analyses.segment.preparing import Encode, Measure, figure
from nbpilot_server.analyses.segment.searching import MOST_COLUMNS, MOST_SEGMENTS, TRIES
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.summary import Conclusion, Summary
from nbpilot_server.analyses.wording import as_markdown, names

_MOST_NAMED = 6
_FEW_ROWS = 200


class SegmentSummary(Summary):
    def __init__(self, model: SaveModel, save: Save) -> None:
        super().__init__(model.facts)
        self.model, self.save, self.spec, self.noun = model, save, model.spec, model.noun

    @property
    def reads_every_column(self) -> bool:
        return not (self.spec.features or self.spec.value)

    def conclusion(self) -> Conclusion:
        sizes, doubts = list(self.facts.series("sizes")), list(self._doubts())
        verdict = self._verdict(len(sizes))
        answer, paragraphs = verdict, [verdict]
        if len(sizes) > 1:
            form = self._share_format
            named = [f"Segment {n} ({_at(n, 'share', form)}): {_at(n, 'name')}." for n in sizes]
            named[_MOST_NAMED:] = ["The others are smaller."] * (len(sizes) > _MOST_NAMED)
            answer = " ".join([verdict, *named])
            paragraphs.append(self._table(sizes))
        lacking = f"no {markdown.code(self.spec.entity)}" if self.spec.entity else "no values"
        unplaced = f"Rows with {lacking} have no segment: {value('unplaced')}."
        if self.facts["unplaced"] > self.told_of(LEFT_OUT):
            answer += f" {unplaced}"
            paragraphs.append(unplaced)
        used = 'segments["segment"].count()'
        return Conclusion(
            answer=answer,
            report=self.report(None, used, self.save.paths, warnings=doubts),
            paragraphs=paragraphs,
            trust=[
                *doubts,
                *self._evidence(),
                *map(as_markdown, self.facts.warnings),
                *self._basis(),
            ],
            advice=list(self._advice(len(sizes))),
        )

    def _verdict(self, found: int) -> str:
        model, scope = self.model, conditions.scope(self.spec.where)
        who = f"{figure('measured')} {self.noun}"
        if found == 1:
            return (
                f"There are no real groups among the {who}{scope}: on "
                f"{names(model.inputs.kinds, 5)}, no split is both stable and parted by a gap."
            )
        if model.count in model.real:
            return f"The {who} fall into {found} distinct segments{scope}."
        asked = ", as asked" * (found == model.count)
        verdict = f"The {who} were cut into {found} segments{asked}{scope}, but "
        if model.real:
            return verdict + f"the count that the data bears out is {max(model.real)}."
        return verdict + "there are no real groups: these are slices, with no clear gap between."

    @property
    def _shares(self) -> list[float]:
        sizes = self.facts.series("sizes").values()
        return [size / sum(sizes) for size in sizes]

    @property
    def _share_format(self) -> str:
        return max(share_format(share, places=0) for share in self._shares)

    def _table(self, numbers: list[int]) -> str:
        form = self._share_format
        rows = [
            [str(n), _at(n, "name"), _at(n, "size", ",d"), _at(n, "share", form)] for n in numbers
        ]
        shown = table(["Segment", "Marked by", "Size", "Share"], rows, labels=2)
        return f"{shown}\n\n{rounding_note(self._shares, int(form[1:-1]))}".strip()

    def _evidence(self) -> Iterator[str]:
        model = self.model
        if model.is_sliced:
            yield (
                "The borders are arbitrary: the cut is by k-means, as no segments of this count "
                "were found again and again."
            )
            return
        if model.count in model.real:
            yield (
                f"The segments proved stable over {TRIES} random draws of the {self.noun}, but "
                "other columns could group them in another way."
            )
        if model.count == 1:
            yield "Groups that overlap much, or that curl around each other, would not be found."
        if coarser := [str(each) for each in model.real if each < model.count]:
            yield f"A coarser split, into {' or '.join(coarser)}, holds too."

    def _basis(self) -> Iterator[str]:
        facts, model, seen = self.facts, self.model, self.model.seen
        if model.count > 1:
            idle = [name for name in model.inputs.kinds if name not in facts["used"]]
            yield f"The segments rest on {names(facts['used'])}." + (
                f" No part is played by {names(idle)}." * bool(idle)
            )
        yield Measure(facts).leaving
        if seen["sample"] < seen["measured"]:
            yield (
                f"The search was on a seeded sample of {figure('sample')} {self.noun}, so a group "
                "of under one in a hundred may be missed."
            )
        if seen["incomplete"]:
            yield (
                f"{figure('incomplete')} {self.noun} lack values, and are placed by the rest. "
                + (
                    "For the search, missing numbers were filled from the nearest rows."
                    if Encode(facts).is_imputed
                    else "Those that lack a number were not in the search."
                    * (seen["complete"] < seen["sample"])
                )
            )

    def _doubts(self) -> Iterator[str]:
        model, found = self.model, len(self.facts.series("sizes"))
        if found < model.count:
            yield f"{model.count} segments were asked for, but only {found} have any {self.noun}."
        if found == 1 and any(row["apart"] for row in model.counts.values()):
            yield (
                "Some splits have a gap but change from draw to draw, as when columns group the "
                f"{self.noun} in different ways. Fewer `features` may show one of them."
            )
        if model.count == MOST_SEGMENTS and not self.spec.count:
            yield f"No more than {MOST_SEGMENTS} segments were tried. Give `count` to try more."
        if len(self.facts["used"]) == MOST_COLUMNS < len(model.inputs.kinds):
            yield f"Only the {MOST_COLUMNS} columns with most sign of structure were searched."
        if model.seen["measured"] < _FEW_ROWS and not self.spec.count:
            yield f"With so few {self.noun}, groups may be missed: one of under 15 seldom shows."

    def _advice(self, found: int) -> Iterator[str]:
        if found == 1:
            yield f"Treat the {self.noun} as one population."
            yield "If you need slices to work with all the same, say how many, as `count`."
        else:
            path = markdown.code(next(iter(self.save.paths.values())))
            yield f"To act on the segments, take each row's from {path}."


def _at(number: int, column: str, form: str = "") -> str:
    return value(f"profiles.at[{number}, {literal(column)}]", form)
