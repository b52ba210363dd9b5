"""How strong a hidden confounder would have to be (Cinelli and Hazlett; VanderWeele and Ding)."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.study import Part
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Work, cell, say, value


class Sensitivity(Part):
    id = "sensitivity"
    title = "Ask how strong a hidden confounder would have to be"
    why = "No data shows what was not measured, but it can show how much that would have to do."
    keeps = ("sensitivity", "benchmarks")

    def is_needed(self) -> bool:
        return not self.spec.randomised and self.study.headline().is_clear

    def work(self) -> Iterator[Action]:
        study = self.study
        is_rate = study.is_rate and not study.is_dose
        yield from cell("effect/sensitivity", is_rate and "rate", method=study.method)
        if study.covariates:
            first = len(study.terms)
            places = {term: [first + n for n in at] for term, at in study.covariates.items()}
            yield from cell("effect/benchmarks", places=places)

    def follow_ups(self) -> list[Work]:
        return [lambda: [say(*self.sentences())]]

    def criteria(self) -> list[str]:
        """A confounder of that strength, put into the formula for its bias, gives the estimate."""
        share = 'sensitivity["robustness value"].iloc[0]'
        others = "np.column_stack([treated.iloc[:, 1:], Z])"
        left = f"np.linalg.lstsq({others}, treated.iloc[:, 0], rcond=-1)[1][0]"
        bias = f"{share} * np.sqrt(fit.ssr / {left} / (1 - {share}))"
        return [f"{share} > 0.999 or np.isclose({bias}, abs(fit.params.iloc[0]), 1e-4, 0)"]

    def sentences(self) -> list[str]:
        study = self.study
        whole, part = (_share(f'sensitivity.loc["{row}", "robustness value"]') for row in _ROWS)
        which = f" for {markdown.code(next(iter(study.terms)))}" * (len(study.terms) > 1)
        return [
            f"To bring the estimate{which} to zero, a hidden confounder would have to explain "
            f"{whole} of what is left unexplained in both the treatment and the outcome (the "
            f"robustness value), and {part} to bring the interval there.",
            self._benchmark(),
            self._e_value(),
        ]

    def _benchmark(self) -> str:
        if not (rows := self.facts.frame("benchmarks") if self.study.covariates else {}):
            return ""
        name = max(rows, key=lambda name: rows[name]["largest bias"] or 0)
        headline, bias = self.study.headline(), rows[name]["largest bias"] or 0
        one = f"One as strong as {markdown.code(name)}, the strongest adjusted column,"
        if bias >= abs(headline.value):
            return f"{one} could be enough."
        moved = headline.amount(f'benchmarks.loc[{literal(name)}, "largest bias"]', signed=False)
        if bias >= min(abs(headline.low), abs(headline.high)):
            return f"{one} could move it by {moved}, which is enough to leave it in doubt."
        return f"{one} would move it by at most {moved}."

    def _e_value(self) -> str:
        if not all(row.get("E-value") for row in self.facts.frame("sensitivity").values()):
            return ""
        whole, part = (value(f'sensitivity.loc["{row}", "E-value"]', ".2f") for row in _ROWS)
        return (
            f"As a risk ratio with both, it would have to reach {whole} (the E-value), or {part} "
            "for the interval."
        )


_ROWS = ("estimate", "interval")


def _share(expression: str) -> str:
    return value(f"100 * {expression}", ".2g") + "%"
