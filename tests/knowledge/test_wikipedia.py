"""Against a stand-in on loopback, whose URL every call is given."""

import asyncio
import socket

import pytest
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from nbpilot_server.knowledge import SearchFailed, search_wikipedia, wikipedia
from nbpilot_server.lookups import look_up
from support.serving import serving

ARTICLES = [
    {"pageid": 7, "title": "Long", "index": 2, "extract": "word " * 2000},
    {"pageid": 8, "title": "Blank", "index": 3, "extract": ""},
    {"pageid": 9, "title": "Who? (statistics)", "index": 1, "extract": "An opening."},
]


async def trickle():
    while True:
        yield b" "
        await asyncio.sleep(0.02)


ANSWERS = {
    "found": lambda: JSONResponse({"batchcomplete": True, "query": {"pages": ARTICLES}}),
    "nothing": lambda: JSONResponse({"batchcomplete": True}),
    "busy": lambda: Response(status_code=429),
    "moved": lambda: Response(status_code=302, headers={"Location": "/elsewhere"}),
    "refused": lambda: JSONResponse({"error": {"code": "busy", "info": "Search is too busy"}}),
    "html": lambda: Response("<html>Sign in to this network</html>"),
    "other": lambda: JSONResponse({"hello": "world"}),
    "huge": lambda: Response(b" " * (wikipedia.MAX_RESPONSE_BYTES + 1)),
    "slow": lambda: StreamingResponse(trickle()),
}


@pytest.fixture(scope="module")
def requests():
    return []


@pytest.fixture(scope="module")
def url(requests):
    async def api(request):
        requests.append(request)
        return ANSWERS.get(request.query_params["gsrsearch"], ANSWERS["nothing"])()

    with serving(Starlette(routes=[Route("/w/api.php", api)])) as url:
        yield url


def search(query, url):
    return asyncio.run(search_wikipedia(query, api_url=f"{url}/w/api.php"))


def test_excerpts_come_ranked_capped_and_linked(url):
    first, second = search("found", url)
    assert (first.id, first.kind, first.text) == ("wikipedia/9", "wikipedia", "An opening.")
    assert first.url == f"{url}/wiki/Who%3F_(statistics)"
    assert len(second.text) == wikipedia.MAX_EXCERPT_CHARACTERS


def test_the_request_names_us_and_caps_the_query(url, requests):
    search("é&" * 500, url)
    assert requests[-1].headers["user-agent"].startswith("nbpilot/")
    assert requests[-1].query_params["gsrsearch"] == "é&" * 150
    assert requests[-1].query_params["explaintext"] == "1"


def test_the_user_s_contact_is_sent(url, requests, tmp_path, monkeypatch):
    def looked_up():
        return asyncio.run(look_up("search_wikipedia", "found", [], wikipedia=True))

    monkeypatch.setenv("NBPILOT_WIKIPEDIA_URL", f"{url}/w/api.php")
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text("NBPILOT_WIKIPEDIA_CONTACT=data@example.org\nOTHER=1")
    assert looked_up().status == "ok"
    assert " (data@example.org) " in requests[-1].headers["user-agent"]

    monkeypatch.setenv("NBPILOT_WIKIPEDIA_CONTACT", "two\nlines")
    assert "NBPILOT_WIKIPEDIA_CONTACT must be one line" in looked_up().text


@pytest.mark.parametrize("query", ["nothing", "  "])
def test_finding_nothing_is_no_failure(query, url):
    assert search(query, url) == []


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("busy", "HTTP 429"),
        ("moved", "HTTP 302"),
        ("refused", "Search is too busy"),
        ("html", "not a list of search results"),
        ("other", "not a list of search results"),
        ("huge", "over 500,000 bytes"),
    ],
)
def test_a_failure_gives_its_cause(query, cause, url):
    with pytest.raises(SearchFailed, match=cause):
        search(query, url)


def test_the_time_out_covers_an_answer_that_never_ends(url, monkeypatch):
    monkeypatch.setattr(wikipedia, "TIMEOUT_SECONDS", 0.3)
    with pytest.raises(SearchFailed, match="did not answer"):
        search("slow", url)


def test_a_refused_connection_is_a_failure():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, but not listening
        with pytest.raises(SearchFailed, match="could not be reached"):
            search("found", f"http://127.0.0.1:{ours.getsockname()[1]}")
