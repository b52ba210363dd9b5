"""Decides about a word that both the table and the vocabulary have. Mostly the table wins."""

from nbpilot_server.language.tokens import Token

_AGGREGATES = ("sum", "mean", "median", "min", "max", "count", "std", "share", "rank", "top")
_GRAMMAR = ("link", "and", "or", "not", "no", "by", "per", "each", "all", "period", *_AGGREGATES)
_LEADS_A_SENTENCE = ("request", "forecast", "predict", "explore", "breakdown", "segments")
_OBJECTS = ("column", "choice", "rows", "period", "sum", "mean", "count", "each")
_ENDS_A_NAME = ("stop", "comma", "link", "by", "and", "using", "plus", "times", "close")


def is_plain_word(tokens: list[Token], index: int, known: Token) -> bool:
    """Whether the table's `tokens[index]` is here only the word `known`, as in "total sales"."""
    token, edge = tokens[index], known.as_a("stop", text="")
    previous, following = ([edge, *tokens, edge][at] for at in (index, index + 2))
    before = next(
        (t for t in reversed(tokens[:index]) if t.is_a("request") or not t.is_a("soft")), edge
    )
    after = next((t for t in tokens[index + 1 :] if not t.is_a("soft")), edge)
    is_first = before.is_a("stop") and previous.word not in ("the", "for", "in", "which")
    if known.is_a("without") and token.word.startswith("leav"):
        return True
    if known.is_a("quoted"):
        return before.is_a("contains")
    if known.is_a("number", "span", "moment", "goal"):
        return not token.is_a("label") and (token.is_guess or known.is_a("number"))
    if token.is_a("rows"):
        return not known.is_a("soft") or known.is_a("verb")
    if known.is_a(*_LEADS_A_SENTENCE) and is_first:
        has_object = after.is_a(*_OBJECTS) or following.word in ("the", "our", "my", "these")
        return known.is_a("request") or has_object
    if token.is_a("label"):
        return not _is_a_label(token, known, previous, following, is_first)
    if known.is_a(*_AGGREGATES):
        between = {each.word for each in tokens if token.end <= each.start < after.start}
        leads = after.is_a("amount", "rows", "count", "choice", "number", "label", "flag", "entity")
        return leads and between <= {"of", "the", "our"}
    if known.is_a("rate"):
        return previous.is_a("flag", "label")
    if known.is_a("verb"):
        return _is_only_a_verb(token, tokens)
    if known.is_a("soft", "and", "or", "by", "no"):  # a column may be called "a"
        is_a_name = following.is_a(*_ENDS_A_NAME) or following.text == "~"
        return token.is_guess or (len(token.text) <= 3 and not is_a_name)
    return known.is_a("implied") and token.is_guess


def _is_a_label(
    token: Token, known: Token, previous: Token, following: Token, is_first: bool
) -> bool:
    """As "us" is in "sales in the US", and is not in "show us sales"."""
    is_short = len(token.text) <= 3 and known.is_a("soft")
    if not (is_short or known.is_a(*_GRAMMAR)):
        return True
    is_spelt_so = any(token.text in labels for labels in token.value.values())
    is_marked = is_spelt_so and not (token.text.islower() or is_first or token.text == "I")
    is_a_noun = (
        previous.word in ("the", "in", "from") and known.is_a("soft") and len(token.text) > 1
    )
    is_beside = previous.column in token.value and following.is_a(*_ENDS_A_NAME)
    is_beside |= following.column in token.value and not known.is_a("soft")
    return is_marked or is_beside or (is_a_noun and token.word not in ("the", "our", "my", "an"))


def _is_only_a_verb(token: Token, tokens: list[Token]) -> bool:
    """ "Paid" names the salary in "the best paid", and nothing in "the fare paid"."""
    if not token.is_a("amount", "choice") or token.word == token.column.casefold():
        return token.is_guess and token.is_a("category")
    words = [each for each in tokens if each is token or not each.is_a("soft", "sum")]
    sign, number, noun = [*words[words.index(token) + 1 :], *[token.as_a("stop")] * 3][:3]
    if sign.is_a(">", "<", ">=", "<=", "between") and number.is_a("number"):
        return noun.is_a("amount", "rows", "choice")
    return any(
        each is not token and each.is_a("amount", "count", "choice", "metric") for each in words
    )
