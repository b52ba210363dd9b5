"""How strong a hidden confounder would have to be (Cinelli and Hazlett; VanderWeele and Ding)."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.study import Part
from nbpilot_server.analyses.inference.figures import Number
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Work, cell, check, say, value


class Sensitivity(Part):
    id = "sensitivity"
    title = "Ask how strong a hidden confounder would have to be"
    why = "No data shows what was not measured, but it can show how much that would have to do."
    keeps = ("sensitivity", "benchmarks")
    part = "notebook"

    def is_needed(self) -> bool:
        return not self.spec.randomised

    def work(self) -> Iterator[Action]:
        study = self.study
        is_rate = study.is_rate and not study.is_dose
        yield say("This is how strong a hidden confounder would have to be, to bring each to zero.")
        yield from cell("effect/sensitivity", is_rate and "rate", method=study.method)
        if study.covariates:
            first = len(study.terms)
            places = {term: [first + n for n in at] for term, at in study.covariates.items()}
            yield say(
                "For scale, here is what each adjusted column explains of all that the others "
                "leave, and the largest bias from a hidden column that is as strong."
            )
            yield from cell("effect/benchmarks", places=places)

    def follow_ups(self) -> list[Work]:
        return [lambda: [say(*self._sentences(), part="findings")]]

    def criteria(self) -> list[str]:
        """A confounder of that strength, put into the formula for its bias, gives the estimate."""
        share = 'sensitivity["robustness value"].iloc[0]'
        others = "np.column_stack([treated.iloc[:, 1:], Z])"
        left = f"np.linalg.lstsq({others}, treated.iloc[:, 0], rcond=-1)[1][0]"
        bias = f"{share} * np.sqrt(fit.ssr / {left} / (1 - {share}))"
        is_close = f"np.isclose({bias}, abs(fit.params.iloc[0]), 1e-4, 1e-6 * fit.bse.iloc[0])"
        said = (
            "A hidden confounder of the stated strength, put into the formula for bias, accounts "
            "for the whole estimate, unless it would have to explain nearly everything."
        )
        return [check(f"{share} > 0.999 or {is_close}", said)]

    def _sentences(self) -> list[str]:
        study, is_clear = self.study, self.study.headline().is_clear
        which = f" for {markdown.code(next(iter(study.terms)))}" * (len(study.terms) > 1)
        return [
            "A hidden confounder is something that bears on both the treatment and the outcome, "
            "and is not held equal.",
            f"One could bring the estimate{which} to zero if it explained "
            f"{self._share('estimate')} of what is left unexplained in both the treatment and the "
            "outcome (the robustness value), and not if it explained less of both.",
            f"With {self._share('interval')}, the interval could reach zero."
            if is_clear
            else "The interval includes zero as it is, and a confounder could also hide an effect.",
            self._e_value(),
        ]

    def _share(self, row: str) -> str:
        share = self.facts.frame("sensitivity")[row]["robustness value"]
        if not 0.001 <= share <= 0.99:
            return "under 0.1%" if share < 0.001 else "nearly all"
        spec = ".1%" if share < 0.1 else ".0%"
        return value(f'sensitivity.loc["{row}", "robustness value"]', spec)

    def _e_value(self) -> str:
        if not all(row.get("E-value") for row in self.facts.frame("sensitivity").values()):
            return ""
        whole, part = (
            Number(f'sensitivity.loc["{name}", "E-value"]', row["E-value"]).ratio()
            for name, row in self.facts.frame("sensitivity").items()
        )
        interval = f", or {part} for the interval" * self.study.headline().is_clear
        return f"As a risk ratio with both, the threshold is {whole} (the E-value){interval}."

    def benchmark(self) -> str:
        """A sentence, or nothing."""
        if not (
            rows := self.facts.frame("benchmarks") if self.study.covariates and self.has_run else {}
        ):
            return ""
        name = max(rows, key=lambda name: rows[name]["largest bias"] or 0)
        headline, bias = self.study.headline(), rows[name]["largest bias"] or 0
        one = f"Something hidden that is as strong as {markdown.code(name)}"
        one += ", the strongest of what is held equal," * (len(rows) > 1)
        if bias >= abs(headline.value):
            return f"{one} could account for the whole estimate."
        size = headline.scaled(Number(f'benchmarks.loc[{literal(name)}, "largest bias"]', bias))
        moved = size.shown(headline.interval.places, headline.interval.unit, unlike=[0])
        if headline.is_clear and bias >= min(abs(headline.low), abs(headline.high)):
            return f"{one} could move the estimate by {moved}, enough to leave it in doubt."
        return f"{one} would move the estimate by at most {moved}."
