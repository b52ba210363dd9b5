"""How alike the groups are, and the estimate that weights them until they are."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.effect.checks import OTHER_WAYS
from nbpilot_server.analyses.effect.study import Part, Study
from nbpilot_server.analyses.inference.figures import Number
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Work, caption, cell, check, say, section, value, warn
from nbpilot_server.analyses.wording import names

TRIMMED = "regression, comparable rows"
LEFT_OUT = value("(~comparable).sum()", ",d")
_POOR = 0.1
_UNBALANCED = 0.1
_FAR = 0.25
_BEYOND_CHANCE = 3.3
_FEWEST_ROWS = 15
_FEWEST_UNITS = 8
_ROWS_PER_TERM = 3
_MOST_DRAWN = 12
_LITTLE_FREEDOM = 0.1


def comparable_rows(study: Study) -> list[int]:
    """In each group. Empty unless `Overlap` has run."""
    return [row["comparable"] for row in study.facts.frame("overlap").values()]


def is_trimmed(study: Study) -> bool:
    return bool(rows := comparable_rows(study)) and sum(rows) < study.sample.size


def is_poor(study: Study) -> bool:
    """Whether a tenth of the rows, or more, have no counterpart in another group."""
    return is_trimmed(study) and sum(comparable_rows(study)) < (1 - _POOR) * study.sample.size


class Overlap(Part):
    id = "overlap"
    title = "Check balance and overlap"
    why = "Where one group has no rows like the other's, an estimate rests on the model alone."
    keeps = ("overlap", "balance")

    def is_needed(self) -> bool:
        return bool(self.study.covariates) and not self.study.is_dose

    def work(self) -> Iterator[Action]:
        yield section("Balance and overlap")
        yield say(
            "A logistic regression gives each row's chance of being in each group. A row is "
            "comparable if it could well have been in any."
        )
        # Before scikit-learn 1.6, the quicker one fits each of several groups against the rest.
        solver = "newton-cholesky" if len(self.study.arms) == 2 else "newton-cg"
        yield from cell("effect/overlap", solver=solver)

    def follow_ups(self) -> list[Work]:
        return [self._balance, self._conclude]

    def criteria(self) -> list[str]:
        """A logistic fit's misses sum to zero along each of its columns."""
        own = "(pd.get_dummies(arms) * chances).sum(axis=1)"
        misses = "Z.to_numpy().T @ (pd.get_dummies(arms) - chances)"
        return [
            check(
                f"({misses}).abs().max().max() < 1 + len(Z) / 1000",
                "The chances of being in each group very nearly solve their model's equations.",
            ),
            check(
                f"np.allclose((weight * {own})[comparable], 1)",
                "Each comparable row's weight is one over its chance of being in its own group.",
            ),
        ]

    def _balance(self) -> Iterator[Action]:
        yield say(
            "These are the gaps between the groups, in standard deviations. The weighted ones are "
            "of the comparable rows, each divided by its chance of being where it is.",
            part="notebook",
        )
        yield from cell("effect/balance", min(comparable_rows(self.study)) > 1 and "weighted")

    def _conclude(self) -> Iterator[Action]:
        study, balance = self.study, self.facts.frame("balance")
        apart = [name for name, row in balance.items() if abs(row["as they are"]) > _UNBALANCED]
        yield say(
            f"The groups differ by over a tenth of a standard deviation in {names(apart)}."
            if apart
            else "The groups are within a tenth of a standard deviation in every adjusted column.",
            "Every row could well have been in any group." * (not is_trimmed(study)),
        )
        if not any(comparable_rows(study)):
            yield from warn(
                "The groups do not overlap at all: the adjusted columns tell which group each row "
                "is in. The estimate holds only if the regression's lines go on beyond the data."
            )
        elif is_poor(study):
            share = Number(
                "1 - comparable.mean()", 1 - sum(comparable_rows(study)) / study.sample.size
            ).percent()
            yield from warn(
                f"Overlap is poor: {LEFT_OUT} rows ({share}) have next to no counterpart in "
                "another group. For them the regression extends its lines beyond the data."
            )
        elif is_trimmed(study):
            yield say(f"Rows with next to no counterpart in another group: {LEFT_OUT}.")
        if not Weighting(study).is_needed():
            yield say("A group has too few comparable rows or units for a doubly robust estimate.")
        chance = _BEYOND_CHANCE * (2 / min(study.units.count / 2, *study.arms.values())) ** 0.5
        if self.spec.randomised and (
            odd := [name for name in apart if abs(balance[name]["as they are"]) > chance]
        ):
            yield from warn(
                f"The groups differ in {names(odd)} by more than chance would leave. Check that "
                "the assignment was random, and that this was measured before it."
            )


class OverlapChart(Part):
    id = "overlap_chart"
    title = "Draw balance and overlap"
    why = "A picture shows where the groups part."

    def is_needed(self) -> bool:
        return Overlap(self.study).has_run

    def work(self) -> Iterator[Action]:
        heights = [round(0.3 + 0.25 * min(self.study.width, _MOST_DRAWN), 2), 1.7]
        yield from cell(
            "effect/overlap_chart",
            most=_MOST_DRAWN,
            height=round(1.6 + sum(heights), 1),
            heights=heights,
            treatment=self.spec.treatment,
        )
        balance = self.facts.frame("balance")
        widest = max(balance, key=lambda name: abs(balance[name]["as they are"]))
        yield caption(
            f"Of what is held equal, the groups differ most in {markdown.code(widest)}.\n\n",
            "Above, a gap within the shaded band is small. Below, the groups can be compared where",
            "their outlines overlap.",
            of="chart",
        )


class Weighting(Part):
    id = "weighting"
    title = "Estimate it again, doubly robustly"
    why = "This is right if either the model of the outcome or that of who is treated is right."
    keeps = ("found",)

    def is_needed(self) -> bool:
        study, rows = self.study, comparable_rows(self.study)
        has_units = not study.units.column or self.facts["fewest"] >= _FEWEST_UNITS
        return has_units and min(rows, default=0) >= max(_FEWEST_ROWS, _ROWS_PER_TERM * study.width)

    def work(self) -> Iterator[Action]:
        is_clustered = self.study.units.column
        yield section(OTHER_WAYS)
        yield say(
            "For a doubly robust estimate, each group gets a regression of its own, and weights "
            "correct what it misses. This is right if either of the two is.",
            "It uses the comparable rows alone." * is_trimmed(self.study),
        )
        yield from cell(
            "effect/doubly_robust",
            is_clustered and "units",
            freedom=Source("fewest - 1" if is_clustered else "size - Z.shape[1]"),
        )
        if is_poor(self.study):
            yield say("For comparison, the regression is fitted to the same rows.")
            yield from cell("effect/trimmed", method=TRIMMED)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def criteria(self) -> list[str]:
        """Weighting the outcome, and taking off what the weights leave of each group's line."""
        mean = (
            "(lambda inside: y @ (inside * weight) + (comparable - inside * weight) @ Z "
            "@ np.linalg.pinv(Z[inside], 1e-9) @ y[inside])"
        )
        gap = f"np.subtract(*map({mean}, [comparable & (arms == 1), comparable & (arms == 0)]))"
        found = 'found["doubly robust"]["value"].iloc[0]'
        said = "The first doubly robust estimate comes out the same by a second formula."
        return [check(f"np.isclose({found}, {gap} / comparable.sum(), atol=1e-6 * y.std())", said)]

    def _conclude(self) -> Iterator[Action]:
        balance = self.facts.frame("balance")
        chance = 2 * (2 / min(comparable_rows(self.study))) ** 0.5
        if left := [n for n, row in balance.items() if abs(row["weighted"]) > max(_FAR, chance)]:
            yield from warn(
                f"Even weighted, the groups differ in {names(left)}, so the doubly robust estimate "
                "leans on its model of the outcome."
            )


class DoseBalance(Part):
    id = "dose"
    title = "Check how freely the dose varies"
    why = "The effect is learnt only from rows that are alike, and yet got different doses."
    keeps = ("free_share",)

    def is_needed(self) -> bool:
        return bool(self.study.covariates) and self.study.is_dose

    def work(self) -> Iterator[Action]:
        yield section("Balance and overlap")
        yield say("This is how closely the dose goes with each adjusted column.", part="notebook")
        yield from cell("effect/dose")

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def _conclude(self) -> Iterator[Action]:
        share = Number("free_share", self.facts["free_share"]).percent()
        left = (
            f"The adjusted columns leave {share} of the variance of "
            f"{markdown.code(self.spec.treatment)}, and the estimate rests on that part alone."
        )
        if self.facts["free_share"] < _LITTLE_FREEDOM:
            yield from warn(f"Overlap is poor. {left}")
        else:
            yield say(left)
