"""What to ask when a problem cannot be read: the words, the nearest reading, and what would do."""

from collections.abc import Sequence
from difflib import get_close_matches

from nbpilot_protocols.request import Answer
from nbpilot_protocols.specs import Reading, Spec
from nbpilot_server.analyses import registry
from nbpilot_server.analyses.wording import listing
from nbpilot_server.engines.builtin.clauses import Text, read_text
from nbpilot_server.engines.builtin.notebook import in_words
from nbpilot_server.errors import Unanswerable, Undecided
from nbpilot_server.language.sentence import Unread, sentences
from nbpilot_server.language.words import stem_set
from nbpilot_server.table import Table, labels

EXPLORE = "No target: explore the data"
WHICH_TARGET = "Which column should be predicted?"

OTHER_WAYS = (
    "Say it in other words, give a --spec (nbpilot analyses lists them), or use --engine claude."
)
_MOST_OPTIONS = 5
_LIKELY_TARGETS = stem_set("target label outcome class response price result status")


def too_long(limit: int) -> str:
    return f"The built-in engine reads at most {limit:,} characters. {OTHER_WAYS}"


def is_about_the_words(answer: Answer) -> bool:
    """Other questions are an analysis's, about its spec."""
    return WHICH_TARGET in answer.question or "--spec" in answer.question


def about(problem: str, text: Text, table: Table, earlier: Sequence[Spec] = ()) -> Reading:
    if not text.unread:
        return Reading(question=f"That asks for nothing. {OTHER_WAYS}")
    places = [at for unread in text.unread for at in phrases(problem, unread)]
    words = list(dict.fromkeys(problem[start:end] for start, end in places))
    tries = {
        wording: _read(wording, table, earlier)
        for wording in _wordings(problem, text.unread[0], places, table)
    }
    options = [wording for wording, specs in tries.items() if specs][:_MOST_OPTIONS]
    nearest = tries[options[0]] if options else []
    quoted = listing([f"“{each:.60}”" for each in words], 5)
    said = [
        f"The built-in engine could not read {quoted}." if words else "",
        *dict.fromkeys(unread.reason for unread in text.unread),
        f"The nearest that it can read is “{options[0]}”: {'; '.join(map(in_words, nearest))}."
        if options
        else f"The columns are {listing(table.columns, 20)}.",
        OTHER_WAYS,
    ]
    question = " ".join(filter(None, said))
    descriptions = list(map(in_words, nearest))
    return Reading(
        specs=nearest, unread=words, question=question, options=options, descriptions=descriptions
    )


def phrases(problem: str, unread: Unread) -> list[tuple[int, int]]:
    """Where the unread words are, with neighbours joined."""
    places: list[tuple[int, int]] = []
    for token in unread.tokens:
        if places and not problem[places[-1][1] : token.start].strip(" -"):
            places[-1] = (places[-1][0], max(places[-1][1], token.end))
        else:
            places.append((token.start, token.end))
    return places


def withheld(table: Table) -> str | None:
    """The one column that the test file lacks."""
    test = table.test
    names = [column.name for column in table.main.columns if test and not test.column(column.name)]
    return names[0] if len(names) == 1 else None


def which_target(text: Text, unknown: str | None, table: Table) -> Reading:
    usable = [
        name
        for name in table.named("number", "boolean", "category")
        if table.columns[name].distinct > 1
    ]
    words = [unknown] if unknown else [token.text for token in text.described]
    alike = [name for name in usable if stem_set(name) & stem_set(" ".join(words))]
    alike += get_close_matches(" ".join(words), usable)
    # Targets tend to be called so, or to come last.
    likely = [*(name for name in usable if stem_set(name) & _LIKELY_TARGETS), *reversed(usable)]
    options = list(dict.fromkeys(text.targets or alike or likely))[:12]
    lead = f"There is no column {' '.join(words)!r}. " if words and words[0].isascii() else ""
    return Reading(unread=words, question=lead + WHICH_TARGET, options=[*options, EXPLORE])


def _wordings(
    problem: str, first: Unread, places: list[tuple[int, int]], table: Table
) -> list[str]:
    """The problem with other words in the place of the first unread ones, or without them all."""
    if first.is_beyond:
        named = [t.column for each in sentences(problem, table) for t in each.all("column")]
        if "why" not in first.reason:
            forms = ["Forecast {0}", "Predict {0}", "{0} over time"]
        elif len(named) > 1:
            forms = ["Effect of {1} on {0}", "Effect of {0} on {1}", "Is {1} related to {0}?"]
        else:
            forms = ["What drives {0}?", "{0} over time"]
        return [form.format(*named) for form in forms if named]
    if not places:
        return []
    start, end = places[0]
    known = {
        str(each).casefold(): str(each)
        for column in table.columns.values()
        for each in [column.name, *labels(column)[:200]]
        if isinstance(each, str)
    }
    said = problem[start:end].casefold()
    near = [known[each] for each in get_close_matches(said, known, cutoff=0.7)]
    near += [name for name in known.values() if stem_set(said) & stem_set(name)][:_MOST_OPTIONS]
    without = problem
    for at, to in sorted(places, reverse=True):
        without = without[:at] + without[to:]
    swapped = [problem[:start] + each + problem[end:] for each in first.instead or near]
    return list(
        dict.fromkeys(
            [*swapped[: 2 * _MOST_OPTIONS], *[" ".join(without.split())] * (not first.reason)]
        )
    )


def _read(wording: str, table: Table, earlier: Sequence[Spec]) -> list[Spec]:
    text = read_text(wording, table, earlier, is_message=bool(earlier))
    specs = [spec for spec in text.specs if spec not in earlier]
    try:
        return [] if text.unread else [registry.resolve(spec, table) for spec in specs]
    except Undecided:
        return specs
    except Unanswerable:
        return []
