"""The differences between the groups, each with its interval and its test."""

from collections.abc import Iterator
from functools import cached_property

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses import needs
from nbpilot_server.analyses.compare import checks, tables
from nbpilot_server.analyses.compare.contrast import Contrast
from nbpilot_server.analyses.compare.methods import Method
from nbpilot_server.analyses.compare.study import StudyStep
from nbpilot_server.analyses.render import Source, render
from nbpilot_server.analyses.step import Work, cell, say, warn
from nbpilot_server.analyses.wording import listing
from nbpilot_server.errors import Unanswerable

MOST_KEPT = 30
_MANY_UNITS = 2000
"""Past this the small-sample errors equal the usual clustered ones, and are slow."""
_CORRECTED = "The p-values are corrected together (Holm); each interval is 95% on its own."
_RATIOS = ["ratio", "ratio low", "ratio high"]


class Contrasts(StudyStep):
    id = "contrasts"
    title = "Compare the groups"
    why = "A difference means little without the range of differences that fit the data."
    keeps = ("clearest",)

    @cached_property
    def methods(self) -> list[Method]:
        return [Method(self.study, each) for each in self.study.outcomes]

    @cached_property
    def found(self) -> list[Contrast]:
        """The clearest contrasts, the clearest first."""
        rows = self.facts.frame("clearest") if self.facts["clearest"] else {}
        return [Contrast(self.study, place, row) for place, row in rows.items()]

    @property
    def has_ratios(self) -> bool:
        return any(each.has_ratio for each in self.methods)

    @property
    def has_statsmodels(self) -> bool:
        return needs.has(self.facts.run.options, "statsmodels")

    def why_these(self) -> list[str]:
        """Sentences."""
        return [*(each.why() for each in self.methods), *[_CORRECTED] * self.study.is_family]

    def work(self) -> Iterator[Action]:
        study, methods = self.study, self.methods
        yield say(*self.why_these(), part="method")
        is_modelled = any(each.function == "modelled" for each in methods)
        if is_modelled:
            needs.require(self.facts.run.options, ["statsmodels"], "this comparison's regression")
        if self._written_out:
            yield from warn(
                "The kernel lacks statsmodels, so the formulas that it would supply are written "
                "out. The figures are the same."
            )
        if is_modelled and not self._has_many_units:
            yield from cell("inference/clustered")
        functions = Source("\n" + "\n\n\n".join(self._functions()))
        library = self.has_statsmodels and "statsmodels"
        yield from cell("compare/imports", is_modelled and "modelled", library, functions=functions)
        no_ratio = [each.outcome.name for each in methods if not each.has_ratio]
        chosen: object = {each.outcome.name: Source(each.function) for each in methods}
        if study.first.scale == "labels":
            chosen = Source(f"dict.fromkeys(values, {methods[0].function})")
        has_several = bool(self.spec.more_outcomes) or study.first.scale == "labels"
        figures = ["difference", "low", "high", "p", *_RATIOS * self.has_ratios, "detectable"]
        yield from cell(
            "compare/contrasts",
            *self._wanted,
            *["family", library] * study.is_family,
            self.has_ratios and no_ratio and "no_ratio",
            *["higher", "ties_paired" if study.is_paired else "ties_apart"] * bool(study.ordered),
            ordered=study.ordered,
            methods=chosen,
            only=(self.spec.outcome, *study.groups[1::-1]),
            method=Source(methods[0].function),
            columns=["outcome", "group", "control", *figures],
            no_ratio=no_ratio,
            most=MOST_KEPT,
            index=["outcome"] * has_several + ["group", "control"],
            hidden=["outcome"] * (not has_several) + ["detectable"],
            shown=Source("clearest" if study.is_family else "contrasts"),
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        if "described" not in self.facts.kept:
            return []
        return checks.of_contrasts(self.study, self.methods)

    @property
    def _wanted(self) -> list[str]:
        if not self.study.is_family:
            return ["single"]
        return ["several", "all_pairs" if self.study.compares_all_pairs else "to_control"]

    @property
    def _has_many_units(self) -> bool:
        study = self.study
        if study.cluster:
            return (sum(study.sizes.values()) or study.units.count) > _MANY_UNITS
        rows = study.described(study.first).values()
        return bool(sum(row.get("rows", row["count"]) for row in rows) > _MANY_UNITS)

    @property
    def _written_out(self) -> list[str]:
        used = {each.function for each in self.methods} & {"rates", "rare_counts", "ranks"}
        return [] if self.has_statsmodels else [*used, *["family"] * self.study.is_family]

    def _functions(self) -> Iterator[str]:
        if self._written_out:
            yield render("compare/written_out", *self._written_out)
        study, spec, methods = self.study, self.spec, self.methods
        used = {each.function for each in methods}
        skewed = [each.outcome.name for each in methods if each.is_lopsided]
        shape = "skewed" if skewed else "even"
        if used & {"welch", "paired_t", "modelled"}:
            bends = ["skewed", "widened" if study.is_paired else "lopsided"] * bool(skewed)
            yield render("compare/from_means", *bends, self.has_ratios and "ratio")
        if used & {"rates", "rare_counts"}:
            yield render("compare/from_limits")
        if "welch" in used:
            is_flat = any(each.function == "welch" and each.has_flat_group for each in methods)
            yield render("compare/welch", shape, is_flat and "flat", skewed=skewed)
        for function in sorted(used & {"rates", "rare_counts", "ranks"}):
            yield render(f"compare/{function}")
        if paired := used & {"paired_t", "signs"}:
            rates = any(each.function == "signs" and each.has_ratio for each in methods)
            parts = [*paired, "paired_t" in used and shape, rates and "paired_ratio"]
            yield render("compare/paired", *parts, skewed=skewed)
        if "modelled" in used:
            yield render(
                "compare/model",
                not study.cluster and "rows",
                "baseline" if spec.baseline else "two",
                "weighted" if spec.trials else "plain",
                "many" if self._has_many_units else "few",
                study.ordered and "ranked",
                shape,
                skewed=skewed,
                ordered=study.ordered,
            )

    def _conclude(self) -> list[Action]:
        if all(each.row["p"] is None for each in self.found):
            by = [self.spec.group, self.study.cluster or self.study.pair, self.spec.baseline]
            fixing = listing(map(repr, filter(None, [*by, self.spec.against])))
            raise Unanswerable(
                f"{self.spec.outcome!r} follows exactly from {fixing}, so there is no chance "
                "variation to test a difference against."
            )
        shown = tables.of_groups(self.study, self.found)
        shown += [tables.of_contrasts(self.study, self.found)] if self.study.is_family else []
        first = min(self.found, key=lambda each: each.place)
        if self.study.is_experiment and first.is_clear and not first.is_lucky:
            shown += filter(None, [first.detectable()])  # otherwise the summary has it
        return [say("\n\n".join(shown))] if shown else []
