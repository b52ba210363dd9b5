"""Points out a difference that reverses within the groups of another column."""

from collections.abc import Iterator, Sequence
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Step, Work, cell, check, say, value, warn
from nbpilot_server.analyses.wording import names

_CLEAR_SHIFT = 2
"""In standard errors. A difference near zero changes its sign at the slightest push."""


class Reversal(Step):
    """Sets the slope of `y` on `x` in all rows beside that within the groups of each of `strata`.

    `x` and `y` are expressions for numbers, indexed like `rows`, which has the `strata`. Where `x`
    is 0 or 1 the slope is a difference; a row where it is missing is left out. `subject` names the
    slope in markdown, such as "The difference in `cured`".
    """

    id = "reversal"
    title = "Look for a reversal within groups"
    why = "A difference in the whole can point the other way in every part of it."
    keeps = ("slopes",)
    part = "method"
    weights: str | None = None
    """An expression like `x`, for how many cases each row stands for."""

    def __init__(
        self, facts: Facts[Any], rows: str, strata: Sequence[str], x: str, y: str, subject: str
    ) -> None:
        super().__init__(facts)
        self.rows, self.strata, self.x, self.y, self.subject = rows, list(strata), x, y, subject

    def is_needed(self) -> bool:
        return bool(self.strata)

    def work(self) -> Iterator[Action]:
        yield from cell(
            "inference/reversal",
            "weighted" if self.weights else "plain",
            weights=Source(self.weights),
            x=Source(self.x),
            y=Source(self.y),
            rows=Source(self.rows),
            strata=self.strata,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        overall = 'pair["x"].cov(pair["y"]) / pair["x"].var()'
        if self.weights:
            overall = 'np.polyfit(pair["x"], pair["y"], 1, w=np.sqrt(weights))[0]'
        return [
            check(
                f'np.allclose(slopes["in all rows"], {overall}, equal_nan=True)',
                "In the search for a reversal, a second formula gives the same overall slope.",
            )
        ]

    @property
    def column(self) -> str | None:
        """The one within which it reverses most clearly."""
        shifts = {
            name: abs(row["within its groups"] - row["in all rows"]) / row["error"]
            for name, row in self.facts.frame("slopes").items()
            if None not in row.values() and row["error"]
            if row["within its groups"] * row["in all rows"] < 0
        }
        clear = [name for name in shifts if shifts[name] > _CLEAR_SHIFT]
        return max(clear, key=shifts.__getitem__, default=None)

    def _conclude(self) -> Iterator[Action]:
        if self.column:
            yield from warn(self.warning)
        else:
            yield say(f"{self.subject} does not clearly reverse within {names(self.strata, 12)}.")

    @property
    def warning(self) -> str:
        name = self.column
        overall, within = (
            value(f'slopes.loc[{literal(name)}, "{key}"]', "+~2")
            for key in ("in all rows", "within its groups")
        )
        return (
            f"{self.subject} reverses within {markdown.code(name)} (Simpson's paradox): it is "
            f"{overall} in all rows, and {within} among rows with the same {markdown.code(name)}. "
            "If that column was settled beforehand, the second figure is the fairer one."
        )
