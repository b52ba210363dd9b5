"""The answer to whether two categories are related."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.explore.answer import Answer
from nbpilot_server.analyses.explore.finding import Finding, degree, group_label
from nbpilot_server.analyses.explore.units import Repeats
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, p_value
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import cell, value
from nbpilot_server.analyses.wording import names

_FEWEST_EXPECTED = 5
_CRAMER = "Cramér's V"


def chi_squared(least_expected: float, repeats: Repeats) -> list[Action]:
    """Tests `x` against `y`, and makes `test`."""
    parts = least_expected < _FEWEST_EXPECTED and "sparse", repeats.unit and "clustered"
    return cell("explore/counts_test", *parts, inflation=repeats.inflation)


def chi_squared_check(x: str, y: str) -> str:
    return f'np.isclose(test["{_CRAMER}"], stats.contingency.association(pd.crosstab({x}, {y})))'


def chi_squared_verdict(test: dict[str, float], method: str = "") -> str:
    p, cramer = p_value('test["p"]', test["p"]), value(f"test[{literal(_CRAMER)}]", ".2f")
    return verdict(
        test["p"], test[_CRAMER], f"{method or 'chi-squared test'}, {p}; {_CRAMER} {cramer}"
    )


def verdict(p: float, strength: float, evidence: str) -> str:
    if p < SIGNIFICANT:
        return f"The groups differ beyond chance, and the link is {degree(strength)} ({evidence})."
    return (
        f"Chance alone could give differences of this size ({evidence}), which does not show "
        "that there are none."
    )


class Crosstab(Answer):
    id, title, table = "crosstab", "Cross the two columns", "crosstab"
    why = "Two categories are related if the mix of one changes with the other."
    keeps = ("crossing",)

    def work(self) -> Iterator[Action]:
        subject, by = self.question.columns
        yield from cell(
            "explore/crosstab",
            x=self.x,
            y=self.y,
            title=f"Shares of {subject:.30} within each {by:.30}",
            x_label=by[:40],
            y_label=subject[:40],
        )
        yield from self.save("observed", self.question.columns)

    def acceptance(self) -> list[str]:
        by, counted = literal(self.question.by), f"{self.y}.groupby({self.x}).value_counts()"
        return [
            f"observed.stack().loc[lambda rows: rows > 0].to_dict() == {counted}.to_dict()",
            f"shares.index.name == {by} and np.allclose(shares.sum(axis=1), 1)",
            self.is_saved("observed"),
        ]

    def findings(self) -> Iterator[Finding]:
        subject, by = map(markdown.code, self.question.columns)
        if min(self.facts["crossing"]["shape"]) < 2:
            both = names(self.question.columns)
            yield Finding(f"One of {both} has a single value in these rows, so nothing varies.", 1)
        else:
            yield Finding(f"This compares the mix of {subject} by {by}.", 1)


class Independence(Answer):
    id, title = "independence", "Test whether they are related"
    why = "Any two columns differ a little from an even mix, by chance alone."
    keeps = ("test",)
    is_essential = False

    def is_needed(self) -> bool:
        return "crosstab" in self.facts.done and min(self.facts["crossing"]["shape"]) > 1

    def work(self) -> Iterator[Action]:
        yield from chi_squared(
            self.facts["crossing"]["least expected"], Repeats(self.rows, self.question)
        )

    def acceptance(self) -> list[str]:
        return [chi_squared_check(self.x, self.y)]

    def findings(self) -> Iterator[Finding]:
        test = self.facts.series("test")
        yield Finding(chi_squared_verdict(test), 1)
        if test["p"] < SIGNIFICANT:
            label = group_label(self.subject, 'crossing["value"]')
            group = group_label(self.facts.loaded.columns[self.question.by], 'crossing["group"]')
            share, overall = (value(f'crossing["{key}"]', ".1%") for key in ("share", "overall"))
            yield Finding(
                f"The clearest excess is of {label}: it makes up **{share}** of the group {group}, "
                f"against {overall} of all the rows compared.",
                1,
                "That combination was picked as the most extreme, so expect less in new data.",
            )
