"""The steps that settle which rows and groups are compared, and whether the split is sound."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_server.analyses.compare import labels
from nbpilot_server.analyses.compare.resolve import require_groups
from nbpilot_server.analyses.compare.study import StudyStep
from nbpilot_server.analyses.inference import phrases
from nbpilot_server.analyses.inference.figures import Number
from nbpilot_server.analyses.presenting import places_apart
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, check, say, value, warn
from nbpilot_server.analyses.wording import listing, names
from nbpilot_server.errors import Unanswerable

_MISMATCH = 0.001
"""The usual threshold: every experiment is put to this test, so 5% would cry wolf."""


class Overlap(StudyStep):
    id = "overlap"
    title = "Look for units that are in several groups"
    why = "Units in every group are pairs. A few in both arms of an experiment are a fault in it."
    keeps = ("overlap",)
    part = "data"

    def is_needed(self) -> bool:
        return bool(self.study.suspects)

    def work(self) -> Iterator[Action]:
        rows, suspects = self.study.sample.selection.variable, literal(self.study.suspects)
        yield from cell(
            "compare/overlap",
            group=self.study.group,
            suspects=Source(f"{rows}.loc[data.index, {suspects}]"),
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        return []  # what must hold depends on what is found

    def _conclude(self) -> Iterator[Action]:
        study = self.study
        if not (name := study.pair or study.crossed):
            yield from self._kept()
            return
        if study.pair and study.overlap[name]["in all groups"] < 2:
            raise Unanswerable(
                f"Fewer than two values of {name!r} are found in every group, so there are no "
                "pairs. If it names units that lie within one group, give it as the `cluster`."
            )
        column, row = markdown.code(name), f"overlap.loc[{literal(name)}]"
        units, several, complete = (
            value(f'{row}["{key}"]') for key in ("units", "in several groups", "in all groups")
        )
        yield from cell(
            "compare/strays",
            "unpaired" if study.pair else "crossed",
            unit=study.sample.other(name),
        )
        seen = f"{study.group}.groupby({study.sample.other(name)}, observed=True).nunique()"
        expected, where = ("group.nunique()", "every") if study.pair else (1, "just one")
        said = f"Each value of {column} that is used is found in {where} group."
        yield Report(requires=[check(f"{seen}.eq({expected}).all()", said)])
        if study.pair:
            yield say(
                f"Of the {units} values of {column}, {complete} were measured in every group. "
                "Each of those is compared with itself."
            )
        else:
            yield from warn(
                f"{several} of the {units} values of {column} appear in more than one group "
                "(contamination), and their rows are left out. Find out how they got into both."
            )

    def _kept(self) -> Iterator[Action]:
        if not (name := self.study.straddling):
            yield say(f"The rows are not paired by {names(self.study.suspects)}.", part="notebook")
            return
        several = value(f'overlap.at[{literal(name)}, "in several groups"]')
        yield from warn(
            f"{several} values of {markdown.code(name)} appear in more than one group. Their rows "
            "are kept. If each was meant to be in just one, that is contamination."
        )


class Groups(StudyStep):
    id = "groups"
    title = "Count the groups"
    why = "A group of one has no spread, so nothing can be said of how far off it may be."
    keeps = ("sizes",)
    part = "data"

    def is_needed(self) -> bool:
        return bool(self.spec.group)

    def work(self) -> Iterator[Action]:
        study, name = self.study, str(self.spec.group)
        require_groups(name, study.sample.distinct(name))
        yield from cell("compare/groups", group=study.group, sizes=self._sizes)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        if not (self.spec.group and self.study.cluster):
            return []
        return [
            check(
                f"sizes[sizes > 1].sum() == len(set(zip(group, {self.study.unit})))",
                f"The groups' sizes count values of {markdown.code(self.study.cluster)}, not rows.",
            )
        ]

    @property
    def _sizes(self) -> Source:
        if self.study.cluster:
            return Source(f"{self.study.unit}.groupby(group).nunique()")
        if weight := self.spec.trials or self.spec.frequency:
            return Source(f"data[{literal(weight)}].groupby(group).sum()")
        return Source("group.groupby(group).size()")

    def _conclude(self) -> Iterator[Action]:
        study, spec = self.study, self.spec
        require_groups(str(spec.group), len(study.sizes))
        unit = f"value of {markdown.code(study.cluster)}" if study.cluster else "row"
        if len(study.sizes) - len(study.thin) < 2:
            advice = "If a row counts successes, name the column of attempts as `trials`."
            raise Unanswerable(
                f"Fewer than two groups of {spec.group!r} have more than one {unit}, so chance "
                "cannot be told from a difference. "
                + ("To take the rows as `independent`, say so." if study.cluster else advice)
            )
        if study.thin:
            yield from cell("compare/strays", "thin")
            yield from warn(
                f"Left out of {markdown.code(spec.group)}, for having at most one {unit}: "
                f"{names(study.thin)}."
            )
        if spec.control is None and not study.compares_all_pairs:
            yield say(
                f"No control was named, so the rest is set against {study.named(study.groups[0])}."
            )


class Split(StudyStep):
    id = "split"
    title = "Check the split between the arms"
    why = "If an arm is short of units, some were lost or misassigned, and the rest may differ."
    keeps = ("mismatch",)
    part = "data"
    is_essential = False

    def is_needed(self) -> bool:
        return self.study.is_experiment and not (self.study.is_matched or self.spec.pair)

    def work(self) -> Iterator[Action]:
        yield from cell("compare/split", planned=self._planned)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        if not self.study.sizes:
            return []
        total = sum(self._planned.values())
        shares = literal([share / total for share in self._planned.values()])
        statistic = f'split["size"].sum() * ((split["share"] ** 2 / {shares}).sum() - 1)'
        return [
            check(
                f"np.isclose(mismatch, stats.chi2.sf({statistic}, len(split) - 1), atol=1e-3)",
                "A second formula gives the same p-value for the split between the groups.",
            )
        ]

    @property
    def fails(self) -> bool:
        return self.has_run and self.facts["mismatch"] < _MISMATCH

    def verdict(self) -> str:
        """A sentence."""
        p, plan = self.facts["mismatch"], "the planned" if self.spec.allocation else "an even"
        sizes = {name: self.study.sizes[name] for name in self.study.groups}
        first, planned = self.study.groups[0], self._planned
        both = [100 * each[first] / sum(each.values()) for each in (sizes, planned)]
        places = places_apart(both, 1) if p < _MISMATCH else 1
        shares = listing(
            Number(phrases.at("split", name, "share"), size / sum(sizes.values())).percent(places)
            + f" in {self.study.named(name)}"
            for name, size in sizes.items()
        )
        found = f"The split, {shares},"
        if p >= _MISMATCH:
            bar = "; only one below 0.001 counts as a mismatch" * (p < phrases.SIGNIFICANT)
            test = phrases.p_value("mismatch", p) + bar
            return f"{found} passes the check against {plan} one ({test})."
        unless = "" if self.spec.allocation else "Unless it was planned so (give the allocation), "
        lost = "units were lost or misassigned, and the comparison may be biased."
        return (
            f"{found} is too far from {plan} one to be chance (sample ratio mismatch, p < 0.001). "
            + (unless + lost if unless else lost.capitalize())
        )

    @property
    def _planned(self) -> dict[str, float]:
        allocation, groups = self.spec.allocation, self.study.groups
        keys = {name: labels.find(name, allocation) for name in groups}
        if allocation and (lacking := [name for name, key in keys.items() if key is None]):
            raise Unanswerable(f"`allocation` gives no share for the group {lacking[0]!r}.")
        return {name: allocation.get(key, 1) for name, key in keys.items()}

    def _conclude(self) -> Iterator[Action]:
        is_off = self.facts["mismatch"] < _MISMATCH
        yield from warn(self.verdict()) if is_off else [say(self.verdict())]
