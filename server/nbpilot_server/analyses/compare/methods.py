"""Which method suits an outcome, given the design and what the groups look like, and why."""

from dataclasses import dataclass
from typing import Any, Literal

from nbpilot_protocols import markdown
from nbpilot_server.analyses.compare.outcomes import Outcome
from nbpilot_server.analyses.compare.study import Study

Function = Literal["welch", "rates", "rare_counts", "ranks", "paired_t", "signs", "modelled"]

_SKEWED = 1
_LOPSIDED = 0.15
"""The skew of a difference at which it moves the interval by a fifth of a standard error."""
_FEWEST_PAIRS = 15
"""In fewer, one stray value looks like skew."""
_FEW_EVENTS = 20
_FEW_EXPECTED = 5
_SUSPICIOUS = 1.28
"""The normal quantile at which rates vary too much. It is lax, as a miss narrows the interval."""


@dataclass(frozen=True)
class Method:
    study: Study
    outcome: Outcome

    @property
    def function(self) -> Function:
        """The cell's function that makes the contrasts."""
        study, scale = self.study, self.outcome.scale
        if study.cluster or study.spec.baseline or self.is_overdispersed:
            return "modelled"
        if study.is_paired:
            is_mean = scale == "amount" or (study.averages and scale != "ordered")
            return "paired_t" if is_mean else "signs"
        if scale == "amount":
            return "rare_counts" if self._is_rare else "welch"
        return "ranks" if scale == "ordered" else "rates"

    @property
    def skew(self) -> float:
        """Within the groups, on average."""
        rate = self._total("sum") / self._total("count")
        if self.outcome.scale == "rate" and not self.outcome.trials:
            return float((1 - 2 * rate) / (rate * (1 - rate)) ** 0.5)
        rows = self._rows if self.outcome.scale == "amount" else []
        return float(sum((row["skew"] or 0) * row["count"] for row in rows) / self._total("count"))

    @property
    def is_skewed(self) -> bool:
        return abs(self.skew) > _SKEWED

    @property
    def is_lopsided(self) -> bool:
        """Whether the difference of the means is skewed enough to throw a t interval off."""
        sizes = [row["count"] for row in self._rows]
        if self.function == "paired_t":
            skew = max(abs(row.get("skew of changes") or 0) for row in self._rows)
            return bool(
                sizes[0] >= _FEWEST_PAIRS and skew > max(_SKEWED, _LOPSIDED * sizes[0] ** 0.5)
            )
        if self.function not in ("welch", "modelled") or not self.is_skewed:
            return False
        if self.study.cluster:
            sizes = [self.study.sizes.get(name, 1) for name in self.study.groups]
        few, many = min(sizes), max(sizes)
        return bool(abs(self.skew) * (few**-2 - many**-2) / (1 / few + 1 / many) ** 1.5 > _LOPSIDED)

    @property
    def has_flat_group(self) -> bool:
        return any(row["min"] == row["max"] for row in self._rows)

    @property
    def has_ratio(self) -> bool:
        return self.outcome.scale != "ordered" and all(row["min"] >= 0 for row in self._rows)

    @property
    def is_overdispersed(self) -> bool:
        """By Wilson and Hilferty's approximation to the chi-squared distribution."""
        if not self.outcome.trials or min(row["rows"] for row in self._rows) < 2:
            return False
        if self.study.spec.independent or self.study.is_cross_table:
            return False
        variance = 2 / (9 * (self._total("rows") - len(self._rows)))
        dispersion = self._rows[0]["dispersion"]
        return bool(dispersion ** (1 / 3) > 1 - variance + _SUSPICIOUS * variance**0.5)

    @property
    def is_sparse(self) -> bool:
        """Whether a cell of the table of groups and events expects too few for chi-squared."""
        is_labels = self.outcome.scale == "labels"
        sums: dict[str, float] = {}
        for (name, _), row in self.study.figures.items():
            if is_labels or name == self.outcome.name:
                sums[name] = sums.get(name, 0) + row["sum"]
        total = self._total("count")
        rarest = min(min(events, total - events) for events in sums.values())
        return bool(rarest * min(row["count"] for row in self._rows) / total < _FEW_EXPECTED)

    @property
    def fewest_events(self) -> float:
        return float(min(min(row["sum"], row["count"] - row["sum"]) for row in self._rows))

    def why(self) -> str:
        """In markdown."""
        skewed = "the changes" if self.function == "paired_t" else "groups of unequal size"
        return self._why() + f" It is corrected for the skew of {skewed} (Hall)." * self.is_lopsided

    def _why(self) -> str:
        name, function, scale = markdown.code(self.outcome.name), self.function, self.outcome.scale
        if function == "modelled":
            return self._why_modelled(name)
        if function == "rates":
            exact = ", or Fisher's where a cell expects under 5" * self.is_sparse
            return (
                f"{self._what(name)}, so rates are compared, by the chi-squared test{exact}, with "
                "Newcombe's score interval."
            )
        test = "the sign test" if scale == "ordered" else "McNemar's exact test"
        return {
            "welch": f"{name} is an amount, so means are compared, by Welch's t-test, which lets "
            "the spreads differ.",
            "rare_counts": f"{name} counts events that are few, so their rates are compared, by a "
            "Poisson score test that allows for their coming in bunches.",
            "ranks": f"{name} has an order but no distances, so ranks are compared, by the "
            "Brunner-Munzel test.",
            "paired_t": f"Each unit has {name} in every group, so its own changes are tested, by "
            "the paired t-test.",
            "signs": f"Each unit has {name} in every group, so those that went up are set against "
            f"those that went down, by {test}.",
        }[function]

    def _what(self, name: str) -> str:
        if self.outcome.scale == "labels":
            return f"Each label of {name} counts as a yes or no"
        return (
            f"{name} counts successes" if self.outcome.trials else f"{name} counts as a yes or no"
        )

    def _why_modelled(self, name: str) -> str:
        study, baseline = self.study, self.study.spec.baseline
        subject = f"The rank of {name}" if self.outcome.scale == "ordered" else name
        said = f"{subject} is regressed on the groups"
        said += f" and on {markdown.code(baseline)} (ANCOVA)" if baseline else ""
        if study.cluster:
            return f"{said}, with errors clustered by {markdown.code(study.cluster)}."
        if self.is_overdispersed:
            return (
                f"{said}, with each row as one unit, as the rows' rates vary more than "
                "independent attempts would."
            )
        return f"{said}, with errors that let the spreads differ."

    @property
    def _is_rare(self) -> bool:
        rows = self._rows
        is_count = self.outcome.column.whole and min(row["min"] for row in rows) == 0
        is_few = min(row["sum"] for row in rows) < _FEW_EVENTS
        return bool(is_count and is_few and self._total("sum") < self._total("count") / 2)

    @property
    def _rows(self) -> list[dict[str, Any]]:
        return list(self.study.described(self.outcome).values())

    def _total(self, statistic: str) -> float:
        return float(sum(row[statistic] for row in self._rows))
