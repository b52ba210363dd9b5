"""Answers that are plain facts about the rows: a statistic, a distribution, counts, extremes."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.explore.answer import Answer
from nbpilot_server.analyses.explore.step import Finding, bins
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import value
from nbpilot_server.analyses.wording import listing, names

_LISTED = 8
_FEWEST_FOR_INTERVAL = 6


class Statistic(Answer):
    title = "Compute the statistic"
    why = "The question asks for one number."

    def is_needed(self) -> bool:
        return self.size > 0 and self.ask.statistic != "count"

    def work(self) -> Iterator[Action]:
        yield from self.cell("statistic", has_interval=self.size >= _FEWEST_FOR_INTERVAL)

    def acceptance(self) -> list[str]:
        statistic = self.ask.statistic
        result = f'{self.answer}["{statistic}"]'
        match statistic:
            case "share":
                return [f'{self.answer}["low"] <= {result} <= {self.answer}["high"]']
            case "sum":
                return [f"np.isclose({result}, y.mean() * len(y))"]
            case "std":
                return [f"len(y) == 1 or {result} <= y.max() - y.min()"]
            case "nunique":
                return [f"{result} == len(set(y))"]
            case "mean":
                return [f"np.isclose({result} * len(y), y.astype(float).sum())"]
        return [f"y.min() <= {result} <= y.max()"]

    def findings(self) -> Iterator[Finding]:
        ask, known = self.ask, self.facts.series(self.answer)
        shown = {key: self.amount(f'{self.answer}["{key}"]', known[key]) for key in known}
        size = value(f'{self.variable("used")}["complete"]')
        basis = f"{value(self.answer + '.iloc[0]', ',d')} of {size}" if ask.outcome else size
        result = "undefined" if known[ask.statistic] is None else shown[ask.statistic]
        text = (
            f"The {ask.quantity}{ask.scope} is **{result}** ({basis} row{'s' * (self.size > 1)})."
        )
        if {"mean", "std"} <= known.keys() and abs(known["mean"] - known["median"]) > known[
            "std"
        ] / 5:
            text += f" The values are skewed: the median is {shown['median']}."
        trust = "The figure is exact for these rows."
        if known.get("low") is not None:
            trust += (
                " If they are a random sample of a larger population, its value is between "
                f"{shown['low']} and {shown['high']} (95% interval)."
            )
        yield Finding(text, 1, trust)


class Distribution(Answer):
    title = "Describe the distribution"
    why = "One number would hide the spread and the shape."

    def work(self) -> Iterator[Action]:
        label = self.ask.measure[:40]
        title = f"Distribution of {label}"
        yield from self.cell("distribution", bins=bins(self.size), title=title, label=label)

    def acceptance(self) -> list[str]:
        return [f'{self.answer}["count"] == len(rows)']

    def findings(self) -> Iterator[Finding]:
        known = self.facts.series(self.answer)
        shown = {key: self.amount(f'{self.answer}["{key}"]', known[key]) for key in known}
        upper, lower = known["95%"] - known["50%"], known["50%"] - known["5%"]
        tail = "high" if upper > 2 * lower else "low" if lower > 2 * upper else ""
        yield Finding(
            f"{markdown.code(self.ask.measure)}{self.ask.scope} has a median of **{shown['50%']}** "
            f"and a mean of {shown['mean']}. The middle half lies between {shown['25%']} and "
            f"{shown['75%']}, and all between {shown['min']} and {shown['max']}."
            + (f" It has a long tail of {tail} values." if tail else ""),
            1,
        )


class Counts(Answer):
    title = "Count the rows"
    why = "The question asks how often each value occurs."

    def work(self) -> Iterator[Action]:
        yield from self.cell("counts", title=f"Rows for each {', '.join(self.ask.by):.60}")

    def acceptance(self) -> list[str]:
        return [f'{self.answer}["rows"].sum() == len(rows)']

    def findings(self) -> Iterator[Finding]:
        groups, table = self.facts.kept[self.answer]["shape"][0], self.answer
        counts = [
            f"{value(f'{table}.index[{place}]', 'code')} has {value(f'{table}.iloc[{place}, 0]')} "
            f"({value(f'{table}.iloc[{place}, 1]', '.1%')})"
            for place in range(min(groups, _LISTED))
        ]
        end = "rarest" if self.ask.lowest_first else "commonest"
        cut = f", the {end} of {value(f'len({table})')} values" if groups > _LISTED else ""
        yield Finding(
            f"Rows for each {names(self.ask.by)}{self.ask.scope}{cut}: {listing(counts)}.",
            1,
            "The counts are exact for this table.",
        )


class Ranking(Answer):
    title = "Rank the rows"
    why = "The question asks for the rows at one end."

    def work(self) -> Iterator[Action]:
        top, is_sampled = min(self.ask.top, 50), bool(self.facts.table.main.sample)
        yield from self.cell("ranking", measure=self.ask.measure, top=top, is_sampled=is_sampled)

    def acceptance(self) -> list[str]:
        column, end = literal(self.ask.measure), "min" if self.ask.lowest_first else "max"
        return [f"{self.answer}[{column}].iloc[0] == rows[{column}].{end}()"]

    def findings(self) -> Iterator[Finding]:
        table, ask = self.answer, self.ask
        places = []
        for place, row in enumerate(list(self.facts.frame(table).values())[:10]):
            who = f"row {value(f'{table}.index[{place}]', 'd')}"
            who = value(f"{table}.iloc[{place}, 1]", "code") if len(row) > 1 else who
            places.append(f"{who} ({self.amount(f'{table}.iloc[{place}, 0]', row[ask.measure])})")
        end = "lowest" if ask.lowest_first else "highest"
        yield Finding(
            f"From the {end} {markdown.code(ask.measure)}{ask.scope}: {listing(places, 10)}.",
            1,
            "The order is exact for this table; equal values keep the order of their rows.",
        )
