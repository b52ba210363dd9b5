"""The turns of one request, until the model decides. The history is only ever appended to."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from nbpilot_protocols.conversation import ToolResult
from nbpilot_protocols.planning import PlanningReply, ToolCall
from nbpilot_protocols.request import Request
from nbpilot_protocols.wire import explain
from nbpilot_server.engines.claude.budget import Budget, Halt
from nbpilot_server.engines.claude.faults import Rejected
from nbpilot_server.engines.claude.model import Discarded, Model
from nbpilot_server.engines.claude.prompt import Prompt, framed
from nbpilot_server.engines.claude.registry import Input, Outcome, Toolset
from nbpilot_server.engines.claude.reply import Block, Call, InputSoFar, Reply, first_object

MAX_TOOL_CALLS = 10
MAX_CORRECTIONS = 2
MAX_RESULT_TOKENS = 3000

_UNUSABLE = {
    "max_tokens": "Your reply was cut off at the length limit. Send a much shorter one.",
    "schema_enforcement_failed": "Your reply did not fit the tool's schema. Send it again.",
}


@dataclass
class Dialogue:
    model: Model
    budget: Budget
    request: Request
    purpose: str
    prompt: Prompt
    toolset: Toolset
    objection: Callable[[Input], str | None] = lambda _: None
    """What is wrong with a decision that fits its schema, if anything."""

    decisions: list[Input] = field(default_factory=list)
    results: list[ToolResult] = field(default_factory=list)  # of the tools that the server ran

    def __post_init__(self) -> None:
        self._messages: list[dict[str, Any]] = [{"role": "user", "content": self.prompt.content}]
        self._unanswered: list[Call] = []
        self._corrections = 0

    async def decide(self) -> list[Input]:
        async with aclosing(self.stream()) as events:
            async for _ in events:
                pass
        return self.decisions

    async def stream(self) -> AsyncGenerator[InputSoFar | Discarded]:
        """Ends with valid `decisions`, or raises Halt."""
        self.decisions = []
        while not self.decisions:
            prompt = {
                "system": self.prompt.system,
                "tools": [tool.definition for tool in self.toolset.tools.values()],
                "messages": list(self._messages),
            }
            try:
                async with aclosing(self.model.ask(prompt, self.purpose, self.budget)) as events:
                    async for event in events:
                        if not isinstance(event, Reply):
                            yield event
                        elif fault := await self._take(event):
                            yield Discarded(fault)
            except Rejected as refusal:
                # The looks are in the journal, so `resume` would send them, and fail, for ever.
                if not self.prompt.looks:
                    raise
                self.prompt = self.prompt.without_looks(str(refusal))
                self._messages = [{"role": "user", "content": self.prompt.content}]
                self.budget.notes.append(f"{refusal} It was sent again with less in it.")
                yield Discarded("the request was refused")

    def looks(self) -> PlanningReply | None:
        """The reply that has the client take the looks among the decisions, if there are any."""
        names = {tool.input: tool.name for tool in self.toolset.tools.values() if tool.is_look}
        calls = [
            ToolCall(name=names[type(given)], arguments=given.model_dump())
            for given in self.decisions
            if type(given) in names
        ]
        reply = PlanningReply(target_achieved=False, tool_calls=calls)
        return reply.replace(tool_results=self.results or None) if calls else None

    def send_back(self, text: str) -> None:
        """Answers the decision, so that the next `stream` asks for another."""
        self._answer([(call, Outcome("error", text)) for call in self._unanswered])

    async def _take(self, reply: Reply) -> str | None:
        """Acts on a whole reply. Returns why it was of no use, if it was not."""
        if reply.stop_reason == "refusal":
            raise Halt(
                f"The model declined this request ({reply.refusal_category or 'no reason'})."
            )
        if reply.stop_reason == "model_context_window_exceeded":
            raise Halt("The model's context window is too small; lower NBPILOT_PROMPT_TOKENS.")
        if reply.stop_reason in _UNUSABLE:
            self._correct(reply.stop_reason)
            self._messages.append({"role": "user", "content": _UNUSABLE[reply.stop_reason]})
            return f"the model's reply ended in {reply.stop_reason}"
        if reply.content:
            self._messages.append({"role": "assistant", "content": reply.content})
        calls = reply.calls or self._call_in(reply.text)
        if not calls:
            self._correct("it called no tool")
            names = " or ".join(tool.name for tool in self.toolset.decisive)
            self._messages.append({"role": "user", "content": f"Answer by calling {names}."})
            return "the model called no tool"
        return await self._take_calls(calls)

    async def _take_calls(self, calls: list[Call]) -> str | None:
        if (left := MAX_TOOL_CALLS - self.toolset.calls.total()) < len(calls):
            # It has forgotten how many its earlier requests used, so it is told once.
            if left <= 0 or len(self._messages) > 2:
                raise Halt(
                    f"The model made {MAX_TOOL_CALLS} tool calls without coming to a decision."
                )
            refusal = Outcome("error", f"Only {left} tool calls are left, your decision included.")
            self._answer([(call, refusal) for call in calls])
            return "the model made too many tool calls"
        read = [(call, self._read(call)) for call in calls]
        faults = [given.text for _, given in read if isinstance(given, Outcome)]
        decisions = [
            given
            for call, given in read
            if isinstance(given, Input) and not self.toolset.tools[call.tool].run
        ]
        if decisions and not faults:
            self.decisions, self._unanswered = decisions, calls
            for call, given in read:  # whoever looks is asked again, and will want these too
                if self.looks() and given not in decisions:
                    await self._outcome(call, given)
            return None
        if blamed := [given for _, given in read if isinstance(given, Outcome) and given.is_fault]:
            self._correct(blamed[0].text)
        self._answer([(call, await self._outcome(call, given)) for call, given in read])
        return f"the model's reply was invalid ({faults[0][:200]})" if faults else None

    def _read(self, call: Call) -> Input | Outcome:
        self.toolset.calls[call.tool] += 1
        tool = self.toolset.tools.get(call.tool)
        if tool is None:
            return Outcome("error", f"There is no tool {call.tool[:60]!r} in this request.")
        if self.toolset.calls[tool.name] > tool.cap:
            return Outcome(
                "error", f"{tool.name} may be called only {tool.cap} times. Go on without."
            )
        if self.toolset.calls.total() == MAX_TOOL_CALLS - 1 and tool not in self.toolset.decisive:
            return Outcome("error", "Only one tool call is left, so decide now.")
        if call.input is None:
            return Outcome("error", "The input is not valid JSON.")
        try:
            given = tool.input.model_validate(call.input)
        except ValidationError as error:
            return Outcome("error", explain(error))
        if not (objection := self.objection(given)):
            return given
        if tool.may_fail:
            result = ToolResult(name=tool.name, arguments=call.input, status="error")
            self.results.append(result.replace(text=objection))
        return Outcome("error", objection, is_fault=not tool.may_fail)

    async def _outcome(self, call: Call, given: Input | Outcome) -> Outcome:
        if isinstance(given, Outcome):
            return given
        tool = self.toolset.tools[call.tool]
        if tool.run is None:
            self.toolset.calls[tool.name] -= 1
            return Outcome("error", "Not carried out, as another call was invalid. Send it again.")
        outcome = await self.toolset.run(tool, given, self.request)
        self.model.metrics.tool(tool.name, outcome.status)
        result = ToolResult(name=tool.name, arguments=call.input, status=outcome.status)
        self.results.append(result.replace(text=outcome.text, pages=outcome.pages))
        return Outcome(outcome.status, framed(tool.name, outcome.text, MAX_RESULT_TOKENS))

    def _answer(self, outcomes: list[tuple[Call, Outcome]]) -> None:
        def block(call: Call, outcome: Outcome) -> Block:
            text = f"{outcome.status}: {outcome.text}"
            if call.id is None:
                return {"type": "text", "text": text}
            result = {"type": "tool_result", "tool_use_id": call.id, "content": text}
            return result | {"is_error": outcome.status == "error"}

        self._messages.append({"role": "user", "content": [block(*pair) for pair in outcomes]})

    def _correct(self, fault: str) -> None:
        self._corrections += 1
        if self._corrections > MAX_CORRECTIONS:
            raise Halt(f"The model gave no usable reply in {self._corrections} tries: {fault}")

    def _call_in(self, text: str) -> list[Call]:
        """A call that the model wrote out as JSON in its prose."""
        found = first_object(text) or {}
        if isinstance(found.get("name"), str) and found["name"] in self.toolset.tools:
            return [Call(None, found["name"], found.get("arguments", found.get("input")))]
        for tool in self.toolset.decisive:
            fields = tool.input.model_fields
            if found and all(name in found for name in fields if fields[name].is_required()):
                return [Call(None, tool.name, found)]
        return []
