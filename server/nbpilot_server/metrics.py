"""What `/metrics` serves, and the log line of each model call."""

import logging
from dataclasses import asdict, dataclass, field

import orjson
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest

log = logging.getLogger("nbpilot_server.calls")

_SECONDS = (0.005, 0.025, 0.1, 0.5, 2, 5, 15, 30, 60, 120, 300, 600)


@dataclass
class CallRecord:
    """One attempt at one model call. It holds nothing of the prompt or the reply."""

    model: str
    purpose: str
    fallback: bool
    outcome: str = "cancelled"
    latency_s: float = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    cost_usd: float = 0
    tools: list[str] = field(default_factory=list)


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._requests = self._counter("requests", "Requests answered", "route", "engine")
        self._calls = self._counter("model_calls", "Attempts", "model", "outcome", "fallback")
        self._tokens = self._counter("model_tokens", "Tokens", "model", "kind")
        self._cost = self._counter("model_cost_usd", "Cost at the configured prices", "model")
        self._tools = self._counter("tool_calls", "Tool calls", "tool", "status")
        self._latency = Histogram(
            "nbpilot_model_call_seconds",
            "From the request to the end of the reply",
            ["model"],
            buckets=_SECONDS,
            registry=self._registry,
        )

    def request(self, route: str, engine: str) -> None:
        self._requests.labels(route, engine).inc()

    def tool(self, name: str, status: str) -> None:
        self._tools.labels(name, status).inc()

    def call(self, call: CallRecord) -> None:
        log.info("%s", orjson.dumps({"event": "model_call", **asdict(call)}).decode())
        self._calls.labels(call.model, call.outcome, str(call.fallback).lower()).inc()
        self._cost.labels(call.model).inc(call.cost_usd)
        self._latency.labels(call.model).observe(call.latency_s)
        for kind in ("input", "output", "cache_read", "cache_write"):
            self._tokens.labels(call.model, kind).inc(getattr(call, f"{kind}_tokens"))

    def exposition(self) -> bytes:
        return generate_latest(self._registry)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"nbpilot_{name}", meaning, labels, registry=self._registry)
