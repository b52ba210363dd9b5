"""The answer to whether two categories are related."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.explore.answer import Answer
from nbpilot_server.analyses.explore.finding import Finding, degree, group_label, is_borderline
from nbpilot_server.analyses.explore.units import Repeats
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, p_value
from nbpilot_server.analyses.presenting import share_format
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import caption, cell, check, say, value
from nbpilot_server.analyses.wording import names

_FEWEST_EXPECTED = 5
_CRAMER = "Cramér's V"


def chi_squared(least_expected: float, repeats: Repeats) -> list[Action]:
    """Tests `x` against `y`, and makes `test`."""
    parts = least_expected < _FEWEST_EXPECTED and "sparse", repeats.unit and "clustered"
    method = say(
        "A chi-squared test sets the counts against those to expect if the groups were alike.",
        f"{_CRAMER} is the strength of the link, from 0 to 1.",
        part="method",
    )
    return [method, *cell("explore/counts_test", *parts, inflation=repeats.inflation)]


def chi_squared_check(x: str, y: str) -> str:
    return check(
        f'np.isclose(test["{_CRAMER}"], stats.contingency.association(pd.crosstab({x}, {y})))',
        "The strength of the link matches that of a table counted afresh from the rows.",
    )


def chi_squared_verdict(test: dict[str, float], method: str = "") -> str:
    p, cramer = p_value('test["p"]', test["p"]), value(f"test[{literal(_CRAMER)}]", ".2f")
    return verdict(test, test[_CRAMER], f"{method or 'chi-squared test'}, {p}; {_CRAMER} {cramer}")


def verdict(test: dict[str, float], strength: float, evidence: str) -> str:
    if is_borderline(test):
        return f"The difference is borderline: the test and the interval disagree ({evidence})."
    if test["p"] < SIGNIFICANT:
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
            x_label=by[:28],
            y_label=subject[:40],
        )
        yield caption(
            f"Each line shows how the rows of one {markdown.code(by)} divide by",
            f"{markdown.code(subject)}. If the two were unrelated, the lines would be alike.",
            of="chart",
            part="answer",
        )
        yield from cell("explore/crosstab_counts")
        yield caption(
            f"The number of rows for each {markdown.code(by)} and {markdown.code(subject)} in the",
            "chart.",
            of="table",
            part="findings",
        )
        yield from self.save("observed", self.question.columns)

    def acceptance(self) -> list[str]:
        by, counted = literal(self.question.by), f"{self.y}.groupby({self.x}).value_counts()"
        return [
            check(
                f"observed.stack().loc[lambda rows: rows > 0].to_dict() == {counted}.to_dict()",
                "The rows of each combination match a second count.",
            ),
            check(
                f"shares.index.name == {by} and np.allclose(shares.sum(axis=1), 1)",
                f"The shares add up to 100% within each {names([self.question.by])}.",
            ),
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
            form = share_format(*(self.facts["crossing"][key] for key in ("share", "overall")))
            share, overall = (value(f'crossing["{key}"]', form) for key in ("share", "overall"))
            yield Finding(
                f"The clearest excess is of {label}: it makes up **{share}** of the group {group}, "
                f"against {overall} of all the rows compared.",
                1,
                "That combination was picked as the most extreme, so expect less in new data.",
            )
