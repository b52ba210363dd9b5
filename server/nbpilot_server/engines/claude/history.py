"""Earlier turns of a conversation, within a budget."""

import json

from nbpilot_protocols.conversation import Conversation, Exchange
from nbpilot_server.engines.claude.budget import tokens_in
from nbpilot_server.engines.claude.prompt import clipped, fitting, framed


def history_text(conversation: Conversation, tokens: int) -> str:
    """Whole turns, newest first, but the latest change of the notebook before all others."""
    history = conversation.history
    texts = [_exchange(exchange, tokens // 3) for exchange in history]
    latest_change = [place for place, exchange in enumerate(history) if exchange.diff][-1:]
    by_priority = list(dict.fromkeys([*latest_change, *reversed(range(len(history)))]))
    kept = by_priority[: len(fitting([texts[place] for place in by_priority], tokens - 40))]
    lines = ["[earlier turns left out]"] * (len(kept) < len(history))
    lines += [texts[place] for place in sorted(kept)]
    return f"# Earlier turns\n{framed('turns', chr(10).join(lines), tokens)}" if history else ""


def _exchange(exchange: Exchange, tokens: int) -> str:
    share = tokens // 4
    said = [f"User: {clipped(exchange.message, share)}", f"You: {clipped(exchange.reply, share)}"]
    said += [f"The notebook changed:\n{clipped(exchange.diff, share)}"] * bool(exchange.diff)
    # A call is never shown without its result.
    pairs = [
        f"  {tool.name}({clipped(json.dumps(tool.arguments, ensure_ascii=False), 40)})"
        f" -> {tool.status}: {clipped(tool.text, 60)}"
        for tool in reversed(exchange.tools)
    ]
    kept = fitting(pairs, tokens - sum(map(tokens_in, said)))
    return "\n".join([said[0], *kept[::-1], *said[1:]])
