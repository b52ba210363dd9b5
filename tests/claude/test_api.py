"""What the API's documentation says of prices, effort, images and errors, and what is counted."""

import asyncio
import json
import ssl
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from typing import get_args

import anthropic.types
import pytest
from distributed.security import Security

from claude.test_faults import PRIMARY, planning, request, stopped
from nbpilot_client.planner import Planner
from nbpilot_server.app import create_app
from nbpilot_server.engines.choice import Engines
from nbpilot_server.engines.claude import catalogue
from nbpilot_server.engines.claude.config import ClaudeConfig
from support.claude import MEAN, Golden, answer, decide, plan, planned, standing_in, write
from support.serving import serving
from support.standin import PAUSE, StandIn, Status, call, turn


def test_every_model_that_the_sdk_lists_has_a_price():
    listed = get_args(get_args(anthropic.types.Model)[0])
    assert len(listed) > 10
    assert [model for model in listed if not catalogue.listing_of(model)] == []


@pytest.mark.parametrize(
    ("model", "prices", "tokens", "cost"),
    [
        ("claude-next", {}, 1000, 10 + 50),
        ("claude-next", {"claude-next": [1, 2]}, 1000, 1 + 2),
        ("claude-haiku-4-5-20251001", {}, 1000, 1 + 5),
        ("claude-haiku-5-5", {}, 200_000, 0.5 + 2.5),
    ],
)
def test_a_million_tokens_in_and_out(model, prices, tokens, cost, monkeypatch):
    monkeypatch.setenv("NBPILOT_PRICES", json.dumps(prices))
    assert ClaudeConfig().price(model, tokens).of(10**6, 0, 0, 10**6) == pytest.approx(cost)


def test_a_negative_price_would_lift_the_cap_and_is_refused():
    with pytest.raises(ValueError, match="not negative"):
        ClaudeConfig(prices={"local": [-1, 0]})


@pytest.mark.parametrize(
    ("model", "wanted", "sent"),
    [
        (PRIMARY, "", "medium"),
        ("claude-haiku-4-5", "high", None),
        ("claude-opus-4-6", "xhigh", "high"),
        ("local", "", None),
        ("local", "low", "low"),
    ],
)
def test_effort_goes_only_to_a_model_that_takes_it(model, wanted, sent):
    seen = []
    planning(
        lambda body: seen.append(body.get("output_config")) or plan(),
        settings={"NBPILOT_MODEL": model, "NBPILOT_EFFORT": wanted},
    )
    assert seen == [sent and {"effort": sent}]


def test_a_spending_limit_is_not_tried_again_and_its_message_is_kept():
    limit = Status(
        429, message="Access returns on 1 May.", error_code="enforced_spend_limit_reached"
    )
    reply, models = planning(limit)
    assert models == [PRIMARY]
    assert "spending limit" in stopped(reply) and "returns on 1 May" in stopped(reply)


def test_a_rate_limit_that_lasts_keeps_its_message():
    reply, _ = planning(*[Status(429, message="50 requests a minute")] * 5)
    assert "50 requests a minute" in stopped(reply)


def test_the_cause_of_a_tls_failure_is_named(tmp_path):
    signed_by_nobody = Security.temporary()
    (pem := tmp_path / "host.pem").write_text(
        signed_by_nobody.tls_worker_key + signed_by_nobody.tls_worker_cert
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}"
        reply, _ = planning(settings={"ANTHROPIC_BASE_URL": url})
    assert "CERTIFICATE_VERIFY_FAILED" in stopped(reply)
    assert reply["usage"]["model_calls"] == 1


def test_a_tall_plot_is_scaled_and_one_that_is_still_refused_is_left_out(tmp_path):
    golden = Golden(tmp_path)
    tall = "import matplotlib.pyplot as plt\nplt.figure(figsize=(8, 115))\nplt.plot(df['fare']);"
    result = golden.run(
        plan(planned("plot", "len(df) == 5", review=True), planned()),
        write(tall),
        call("view_plot", cell_id="plot-1-1"),
        Status(400, message="Could not process image"),
        decide("done"),
        write(MEAN),
        answer(),
    )
    [(width, height)] = golden.model.images(3)
    assert (height, width < 200, golden.model.images(4)) == (2000, True, [])
    assert "Scaled down from" in golden.model.prompt(3)
    assert "Could not process image" in golden.model.prompt(4)
    assert result.status == "completed"


def test_leaving_out_the_looks_is_bounded():
    look = {"name": "inspect_variable", "status": "ok", "text": "1"}
    reply, models = planning(Status(400), Status(400), tool_results=[look])
    assert (reply["stop"]["status"], len(models)) == ("failed", 2)


@pytest.mark.anyio
@pytest.mark.parametrize("route", ["planning", "generating"])
async def test_a_call_is_counted_before_its_reply_is_whole(route):
    counted = asyncio.Queue()
    body = request({"step_id": "s"} if route == "generating" else None)

    async def ask(planner):
        if route == "planning":
            return await planner.plan(body)
        return [line async for line in planner.generate(body)]

    stalling = StandIn(turn(write(MEAN, f"{PAUSE}1"), fault="stall"))
    with standing_in(stalling), serving(create_app(Engines())) as url:
        planner = Planner(f"{url}/planning", f"{url}/generating", None)
        planner.on_spending = counted.put_nowait
        asking = asyncio.create_task(ask(planner))
        usage = await asyncio.wait_for(counted.get(), 60)
        asking.cancel()
        await asyncio.gather(asking, return_exceptions=True)
        await planner.close()
        assert stalling.hung_up.wait(60)
    assert (usage.model_calls, usage.input_tokens) == (1, pytest.approx(stalling.tokens(0), abs=9))
    assert usage.cost_usd > 0


def test_what_is_counted_early_is_not_counted_twice(tmp_path):
    golden = Golden(tmp_path)
    result = golden.run(plan(), write(MEAN), answer())
    sent = sum(map(golden.model.tokens, range(3)))
    assert result.usage.input_tokens == pytest.approx(sent, abs=30)
