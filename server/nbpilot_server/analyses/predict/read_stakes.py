"""Reads what a decision rests on (a capacity, costs or a threshold), and requests for the list."""

from typing import Any

from nbpilot_server.language.literals import Number, literals
from nbpilot_server.language.sentence import Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.vocabulary import PERIODS, phrases

_NUMBER = (
    r"(?:\d+(?:[.,]\d+)*k?|\.\d+|two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen"
    r"|twenty|thirty|fifty)(?: thousand| million)?"
)
_PARTS = {"decile": 0.1, "tenth": 0.1, "quintile": 0.2, "fifth": 0.2, "quartile": 0.25}
_ABOUT = r"(?:(?:about|around|roughly|only|just|up to|at most|no more than) )*"
_SIZE = rf"{_ABOUT}(?:{_NUMBER}(?: ?%| per ?cent)?)(?![.,]?\d| ?%)"
_MONEY = (
    rf"(?:us )?{_ABOUT}(?:[$€£¥] ?)?{_NUMBER}(?![.,]?\d| ?%| per ?cent| times)"
    r"(?: ?(?:[$€£¥]|dollars?|euros?|pounds?|usd|eur|gbp))?(?: each)?"
)
_ACT = (
    r"(?:call|phone|ring|contact|e ?mail|mail|text|target|visit|review|inspect|audit|investigate"
    r"|screen|handle|approach|act on|reach(?: out to)?|follow up(?: with| on)?|check|treat|flag)"
)
_ACTION = (
    r"(?:(?:retention|phone|sales|manual|follow up) )?(?:call|contact|e ?mail|mailing|letter|offer"
    r"|visit|review|inspection|audit|investigation|intervention|check|voucher|outreach|action)"
)
_ACTING = (
    r"(?:calling|contacting|e ?mailing|visiting|reviewing|inspecting|checking|acting on)"
    r"(?: (?:an?|one|each) \w+| one| someone| them)?"
)
_MISS = (
    r"(?:(?:missed|lost|undetected) \w+|\w+ (?:that )?we (?:miss|lose)|miss|false negative|fn"
    r"|churner"
    r"|(?:missing|losing) (?:(?:an?|one) \w+|one|someone))"
)
_FALSE_ALARM = rf"(?:false (?:alarm|positive)|fp|(?:wasted|needless|unnecessary) {_ACTION})"
_ONE = r"(?:(?:an?|each|every|one) )?"
_RISKIEST = r"(?:riskiest|likeliest|highest risk|most at risk|most likely)"
_RISK = r"(?:risk|probability|likelihood|propensity)"
_CUT = r"(?:(?:decision|probability) )?(?:threshold|cut ?off)"
_WE_CAN = (
    r"(?:(?:(?:retention|sales|support) )?team )?"
    r"(?:can|could|(?:are )?able to|(?:want|plan|going) to|will|afford to"
    r"|(?:(?:have|has) )?(?:the |a )?(?:capacity|budget|time|resources|staff) to)"
    r"(?: only)?(?: afford to)?"
)
# "For the top 100" and "the top 100 by revenue" pick rows by something else than the prediction.
_TOP = (
    r"(?<!for the )(?<!among the )(?<!in the )(?<!of the )(?<!our )(?<!for )(?<!without the )"
    rf"(?<!excluding the )top (?:{_SIZE}|{'|'.join(_PARTS)})"
    rf"(?!(?: of)?(?: \w+){{0,2}} by (?!(?:\w+ )?{_RISK}))"
    r"(?! (?:\w+ ){0,2}(?:features|drivers|predictors|columns|variables|factors|reasons|models))"
)


def _costs(thing: str) -> str:
    return (
        rf"{_ONE}{thing}s? (?:costs?|is worth) {_MONEY}"
        rf"|cost (?:of|per|for) {_ONE}{thing}(?: is| of|:| =)? {_MONEY}"
        rf"|(?:it costs )?{_MONEY} (?:per|for) {_ONE}{thing}"
        rf"|(?:(?<=\d and )|(?<=\d, ))an? {thing} {_MONEY}"  # "... costs 500 and a call 20"
    )


def _costs_to(verb: str) -> str:
    return rf"(?:it costs |(?<=and )){_MONEY} to {verb}(?: (?:an?|one|each) \w+| one| someone)?"


def _times(other: str) -> str:
    return (
        rf"{_ONE}{_MISS}s? (?:costs?|is|are) {_ABOUT}(?:{_NUMBER}(?: times|x)|twice) "
        rf"(?:as (?:much|costly|bad|expensive) as|(?:more|worse|more costly) than) {_ONE}{other}s?"
    )


_JARGON = {
    "stake miss_cost per_false_alarm": phrases(_times(_FALSE_ALARM)),
    "stake miss_cost per_action": phrases(_times(_ACTION)),
    "stake false_alarm_cost": phrases(_costs(_FALSE_ALARM)),
    "stake miss_cost": phrases(rf"{_costs(_MISS)}|{_costs_to('(?:lose|miss)')}"),
    "stake action_cost": phrases(rf"{_costs(f'(?:{_ACTING}|{_ACTION})')}|{_costs_to(_ACT)}"),
    "stake threshold": phrases(
        rf"(?:(?:set|lower|raise|move|change) the )?{_CUT}(?: (?:of|at|to|is|=)|:)? {_SIZE}"
        rf"|{_SIZE} (?:as (?:the|a) )?{_CUT}"
        rf"|{_ACT} (?:those|anyone|everyone) with a {_RISK} (?:above|over|of at least) {_SIZE}"
    ),
    "stake capacity predict": phrases(
        rf"(?:(?:{_WE_CAN} )?{_ACT} the )?(?:top )?{_SIZE} {_RISKIEST}"
    ),
    "stake capacity": phrases(
        rf"{_WE_CAN} (?:{_ACT} (?:the top )?{_SIZE}|(?:make|do|send|afford) {_SIZE} {_ACTION}s)"
        rf"|(?:(?:have|has) )?(?:capacity|budget|room|time) for {_SIZE}(?: {_ACTION}s)?"
        rf"|capacity(?: is| of| to|:| =)? {_SIZE}(?: {_ACTION}s)?"
        rf"|{_SIZE}(?=(?: \w+)? (?:should we |to ){_ACT}\b)"
        rf"|{_SIZE}(?=(?: \w+)?(?: who| that)?(?: are)? (?:{_RISKIEST}|with the highest {_RISK}))"
        rf"|(?:{_ACT} the )?{_TOP}"
    ),
    "lifted capacity": phrases(r"(?:no|without a|remove the|drop the) capacity(?: limit)?"),
    "lifted threshold": phrases(rf"(?:remove|drop|forget|ignore) the {_CUT}"),
    "lifted miss_cost action_cost false_alarm_cost": phrases(r"(?:forget|ignore) the costs"),
    "listed predict": phrases(
        rf"(?:(?:who|whom) (?:should we|to)|should we) {_ACT}(?: first)?"
        r"(?: to (?:prevent|reduce|stop))?"
        rf"|(?:rank(?:ed)?(?: list(?: of)?)?|sort|order)"
        rf"(?=(?: \w+){{0,2}} by (?:\w+ ){{0,2}}{_RISK})"
        rf"|(?:with the |at )?(?:highest|greatest) {_RISK}|riskiest"
    ),
    "listed": phrases(
        rf"(?<=\w )to {_ACT}(?: first)?(?= ?[.?,]|$)|ranked list|rank (?:them|everyone)"
        r"|(?<=and )rank(?= (?:the |all )?\w+ ?(?:[.?]|$))"
        rf"|(?:what|which) {_CUT} should (?:we|i) use"
        r"|(?:cumulative )?(?:gains|lift) (?:table|chart|curve)|reason codes"
        r"|(?:with |and )(?:the )?(?:main )?reasons(?: for each(?: one)?)?(?= ?[.?,]|$)"
        r"|and why(?= ?[.?]|$)"
        rf"|(?:choose|pick|find|set) (?:a|the) (?:best )?{_CUT}(?: given(?: that)?| if|(?=[:,]))"
    ),
}
_FIELDS = ("capacity", "miss_cost", "action_cost", "false_alarm_cost", "threshold")
_PEOPLE = "'people'|'customers'|'clients'|'accounts'|'users'|'leads'|'cases'|'members'"
_PERIOD = "|".join(f"'{period}'" for period in PERIODS.split("|"))


def mark(sentence: Sentence) -> bool:
    sentence.mark(_JARGON)
    for found in sentence.matches(
        f"capacity (rows|entity|those|{_PEOPLE})? (('a'|per|each) ({_PERIOD}))?"
    ):
        sentence.drop(*found.tokens[1:])
    if sentence.has("stake"):
        sentence.skip("'what if'|'suppose'|'assume'|'assuming'")
    if sentence.has("listed", "capacity"):
        for found in sentence.matches("by (?=(column|condition)? ('risk'|'propensity'|predict))"):
            sentence.drop(found["by"])
        for found in sentence.matches("'risk'|'propensity'"):
            if not found.has("column", "label"):
                found.become("predict")
    return True


def take(sentence: Sentence) -> dict[str, Any]:
    """Takes up what was marked. A phrase that also asks for a prediction goes on asking."""
    fields: dict[str, Any] = {}
    for token in sentence.all("stake", "lifted", "listed"):
        for name in filter(token.is_a, _FIELDS):
            amount = _amount(token, name) if token.is_a("stake") else None
            if fields.setdefault(name, amount) != amount:
                raise Unread([token], "Give one figure for each cost, and one capacity.")
        if token.is_a("per_false_alarm", "per_action"):
            fields["action_cost" if token.is_a("per_action") else "false_alarm_cost"] = 1
        if token.is_a("predict"):
            sentence.swap(token, token.as_a("predict"))
        else:
            sentence.drop(token)
    return fields


def _amount(token: Token, field: str) -> float:
    if part := _PARTS.get(token.word.split()[-1]):
        return part
    numbers = [each for each in literals(token.text) if each.role == "number"]
    said = [each for each in numbers if token.text[each.start : each.end].lower() != "one"]
    if len(said) != 1:
        raise Unread([token], "Write the number as in 1,200 or 0.25.")
    number: Number = said[0].value
    amount = number.value / 100 if number.unit == "percent" else number.value
    is_share = number.unit == "percent" or field == "threshold"
    if amount <= 0 or (is_share and amount >= 1):
        raise Unread([token], "It must be above 0" + " and below 100%" * is_share + ".")
    return amount
