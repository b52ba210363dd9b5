"""Which pages are worth giving. BM25 ranks every page that shares a single word."""

from collections.abc import Sequence

from nbpilot_protocols.conversation import Page
from nbpilot_server.knowledge.index import Hit
from nbpilot_server.knowledge.query import Query
from nbpilot_server.knowledge.words import phrase, words

CLEAR_SCORE = 3.0  # above what one or two chance words earn
FAIR_SCORE = 1.5  # enough when the question is plainly about data
ANSWER_SCORE = 2.9  # enough for any other question, once its foreign words are paid for
FOREIGN_WORD_COST = 0.6
RUNNER_UP_SHARE = 0.4
HOUSE_RULES_CHARACTERS = 4000

_SUBJECT_WORDS = frozenset(
    words(
        "accuracy algorithm analysis average category cell chart classifier column correlation"
        " data dataset distribution estimate experiment feature fraction graph metric model"
        " input median notebook numeric outcome percent percentage plot prediction predictor"
        " probability proportion regression result row sample score significant spreadsheet"
        " statistics survey variable"
    )
)


def answering(hits: Sequence[Hit], query: Query) -> list[Hit]:
    """Once one page shows that the question is on our subject, those near it count too."""
    best = next((hit for hit in hits if _answers(hit, query)), None)
    if best is None:
        return []
    return [
        hit
        for hit in hits[hits.index(best) :]
        if hit.score >= RUNNER_UP_SHARE * best.score or _is_named(hit, query)
    ]


def guiding(hits: Sequence[Hit], step: Query) -> list[Hit]:
    """The user's pages that fit a step, and our guides that name such a step."""
    theirs = [hit for hit in hits if hit.entry.page.kind == "user" and _bears_on(hit, step)]
    ours = [hit for hit in hits if hit.entry.step_phrases & step.phrases]
    # Theirs lead, but the many pieces of a dictionary must not crowd out the best guide.
    return theirs[:1] + ours[:1] + theirs[1:] + ours[1:]


def house_rules(user_pages: Sequence[Page]) -> list[Page]:
    """The short pages, if together they are short: a rule may bear on a step in other words."""
    short = [page for page in user_pages if 0 < len(page.text.strip()) <= HOUSE_RULES_CHARACTERS]
    for pages in (short, [page for page in short if "rule" in page.title.casefold()]):
        if sum(len(page.text) for page in pages) <= HOUSE_RULES_CHARACTERS:
            return pages
    return []


def _answers(hit: Hit, query: Query) -> bool:
    if _is_named(hit, query) or phrase(hit.entry.page.title) in query.phrases:
        return True
    if hit.score >= FAIR_SCORE and query.words & _SUBJECT_WORDS:
        return True
    shared, foreign = query.words.intersection(hit.entry.tokens), query.foreign_words
    if hit.entry.page.kind == "user":
        if foreign and len(shared & foreign) >= len(foreign) / 2:  # the user's own vocabulary
            return True
        if not foreign and len(shared) >= len(query.words) * 2 / 3:
            return True
    elif shared and shared == query.words:
        return True
    return hit.score - FOREIGN_WORD_COST * len(foreign) >= ANSWER_SCORE


def _bears_on(hit: Hit, step: Query) -> bool:
    shares_a_phrase = not hit.entry.word_pairs.isdisjoint(step.phrases)
    return shares_a_phrase or _is_named(hit, step) or hit.score >= CLEAR_SCORE


def _is_named(hit: Hit, query: Query) -> bool:
    return not hit.entry.term_phrases.isdisjoint(query.phrases)
