"""A comparison's answer, its estimates, and how far it can be trusted."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_server import roles
from nbpilot_server.analyses import conditions, summary
from nbpilot_server.analyses.compare import sentences
from nbpilot_server.analyses.compare.contrasts import Contrasts
from nbpilot_server.analyses.compare.further import Omnibus, Ranks
from nbpilot_server.analyses.compare.rows import Split
from nbpilot_server.analyses.inference import tallies
from nbpilot_server.analyses.inference.phrases import joined
from nbpilot_server.analyses.inference.reversal import Reversal
from nbpilot_server.analyses.inference.units import independent
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.saving import Save
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import as_markdown, listing

_SELECTED = 'sample["selected"]'
_FEW_EVENTS = 10
_MOST_ESTIMATES = 80


class Summary(summary.Summary):
    def __init__(self, contrasts: Contrasts, reversal: Reversal, save: Save) -> None:
        super().__init__(contrasts.facts)
        self.contrasts, self.reversal, self.save = contrasts, reversal, save
        self.study, self.spec = contrasts.study, contrasts.spec
        self.split, self.omnibus = Split(self.study), Omnibus(contrasts)

    def conclusion(self) -> summary.Conclusion:
        verdict, *rest = sentences.answer(self.contrasts, self.omnibus)
        alarms = joined(*self._alarms())
        meaning, warnings = self._meaning(), list(self._warnings())
        report = self.report(
            self.spec.outcome, self._used, self.save.paths, self._estimates(), warnings
        )
        clearest, ranks = self.contrasts.found, Ranks(self.contrasts)
        headline = clearest[0] if self.omnibus.has_run else min(clearest, key=lambda c: c.place)
        baseline, is_causal = self.spec.baseline, self.spec.randomised
        trust = [
            *map(as_markdown, self.facts.warnings),
            *warnings,
            "" if is_causal else meaning,
            ranks.verdict() if ranks.has_run else "",
            headline.detectable() * (self.study.is_experiment and headline.is_lucky),
            f"{markdown.code(baseline)} is taken to date from before the groups." * bool(baseline),
            self._independence(),
        ]
        rests_on = self._rests_on()
        paragraphs = [joined(verdict, alarms), joined(*rest, meaning * is_causal, rests_on)]
        return summary.Conclusion(
            joined(verdict, *rest, alarms, meaning, rests_on), report, paragraphs, trust
        )

    @property
    def _used(self) -> str:
        outcomes = literal([each.name for each in self.study.outcomes])
        return (
            f'len(data[{outcomes}].dropna(how="all"))' if self.spec.more_outcomes else "len(data)"
        )

    def _alarms(self) -> Iterator[str]:
        """What would overturn the answer belongs in it."""
        if self.split.fails:
            unless = "" if self.spec.allocation else " unless it was planned so"
            yield (
                "The split between the groups is off by more than chance (sample ratio mismatch), "
                f"which casts doubt on this{unless}."
            )
        if name := self.reversal.column:
            yield f"Among rows with the same {markdown.code(name)}, the difference reverses."

    def _meaning(self) -> str:
        clear = [each for each in self.contrasts.found if each.is_clear]
        if not clear or self.split.fails:
            return ""
        if self.spec.randomised and all(each.is_borderline for each in clear):
            return "The groups were assigned at random, so a real difference is the treatment's."
        if self.spec.randomised:
            return "The groups were assigned at random, so it is the treatment that causes this."
        if self.study.is_experiment:
            return "It is the treatment's doing only if the groups were assigned at random."
        return "This is an association: it does not show what brings the difference about."

    def _rests_on(self) -> str:
        study, spec, sample = self.study, self.spec, self.facts["sample"]
        lost = {}
        if study.pair and (row := study.overlap[study.pair]):
            matched = row["in all groups"] * row["groups"]
            if row["in all groups"] < row["units"] or (
                not row["repeats in a group"] and matched < sample["used"]
            ):
                lost["unpaired.sum()"] = "without a full pair"
        if study.crossed:
            lost["crossed.sum()"] = "of units that are in several groups"
        if study.thin:
            lost["thin.sum()"] = "in groups that are too small"
        is_short = bool(lost) or sample["used"] < sample["selected"]
        said = f"It rests on {value(self._used)}"
        said += f" of {value(_SELECTED)} rows" if is_short else " rows"
        if counted := spec.trials or spec.frequency:
            total = value(f"data[{literal(counted)}].sum()", ",d")
            said += f" ({total} {'attempts' if spec.trials else 'cases'})"
        elif study.is_paired and study.pair:
            said += f" ({value('unit.nunique()')} {'pairs' if len(study.groups) == 2 else 'sets'})"
        said += f" where {conditions.describe(spec.where)}" if spec.where else ""
        reasons = listing(f"{value(count)} {why}" for count, why in lost.items())
        return said + (f", and leaves out {reasons}." if lost else ".")

    def _independence(self) -> str:
        study = self.study
        if study.cluster:
            return (
                f"The rows belong to {value('unit.nunique()')} values of "
                f"{markdown.code(study.cluster)}, and the intervals allow for that."
            )
        if study.pair:
            once = " A unit's rows in one group are averaged." * study.averages
            return (
                f"The rows are paired by {markdown.code(study.pair)}.{once} {independent('pairs')}"
            )
        unit = "cases" if self.spec.frequency else "rows"
        if self.contrasts.methods[0].function == "rates" and self.spec.trials:
            unit = "attempts"
        return independent(unit)

    def _warnings(self) -> Iterator[str]:
        for method in self.contrasts.methods:
            name, is_modelled = markdown.code(method.outcome.name), method.function == "modelled"
            if (
                is_modelled
                and method.outcome.scale == "rate"
                and method.fewest_events < _FEW_EVENTS
            ):
                yield f"A group has very few of one value of {name}, so the interval is rough."
            if method.function == "welch" and method.has_flat_group:
                yield f"{name} does not vary in some group, which is given the other's spread."
        study = self.study
        if study.first.scale != "amount" and not self.spec.trials:
            for name in tallies.suspects(self.facts.loaded, study.sample.columns):
                yield (
                    f"Each row counts once. If {markdown.code(name)} says how many cases a row "
                    "stands for, give it as the frequency."
                )
        if study.pair and study.pair in roles.clocks(self.facts.loaded):
            yield "The pairs are times. If neighbouring ones are alike, the interval is too narrow."

    def _estimates(self) -> str:
        """An expression for the contrasts with the control, the first outcome's first."""
        spec, is_labels = self.spec, self.study.first.scale == "labels"
        name = f'{literal(f"{spec.group}[")} + row["group"] + "]"' if spec.group else 'row["group"]'
        if is_labels:
            name = f'{literal(f"{spec.outcome}[")} + row["outcome"] + "]: " + {name}'
        elif spec.more_outcomes:
            name = f'(row["outcome"] + ": ") * (row["outcome"] != {literal(spec.outcome)}) + {name}'
        measures = [("difference", "low", "high"), ("ratio", "ratio low", "ratio high")]
        contrasts = (
            f"[dict(name={name}, measure=key, value=row[key], low=row[low], high=row[high], "
            f'p=row["{self.study.p}"]) for row in contrasts[contrasts["control"] == groups[0]]'
            f'.head({_MOST_ESTIMATES}).to_dict("records") for key, low, high in '
            f"{literal(measures[: 1 + self.contrasts.has_ratios])} if pd.notna(row[key])]"
        )
        if not self.omnibus.is_needed():
            return contrasts
        whole = (
            f'[dict(name={literal(spec.group or spec.outcome)}, measure="omnibus", '
            'value=omnibus.get("statistic"), p=omnibus["p"])]'
        )
        return f"{whole} + {contrasts}" if is_labels else f"{contrasts} + {whole}"
