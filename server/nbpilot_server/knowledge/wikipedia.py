"""Wikipedia, through the MediaWiki Action API. Only the query and the user's contact are sent."""

from urllib.parse import quote, urljoin

import httpx2
from pydantic import BaseModel, ValidationError

from nbpilot_protocols.backports.asyncio import timeout
from nbpilot_protocols.conversation import Page

TIMEOUT_SECONDS = 6.0
MAX_RESPONSE_BYTES = 500_000
MAX_QUERY_CHARACTERS = 300  # the API refuses more
MAX_EXCERPT_CHARACTERS = 1200  # the most that `exchars` allows
MAX_PAGES = 3
CONTACT = "NBPILOT_WIKIPEDIA_CONTACT"

_PARAMETERS: dict[str, str | int] = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "generator": "search",
    "gsrlimit": MAX_PAGES,
    "prop": "extracts",
    "exintro": 1,
    "explaintext": 1,
    "exchars": MAX_EXCERPT_CHARACTERS,
    "exlimit": MAX_PAGES,
}


class SearchFailed(Exception):
    """The search could not be made, which is not the same as finding nothing."""


class _Article(BaseModel):
    pageid: int
    title: str
    index: int = 0  # its rank; the list itself is in no such order
    extract: str = ""


class _Articles(BaseModel):
    pages: list[_Article] = []


class _Refusal(BaseModel):
    info: str


class _Answer(BaseModel):
    batchcomplete: bool = False
    query: _Articles | None = None  # absent when nothing is found
    error: _Refusal | None = None


async def search_wikipedia(
    query: str, api_url: str = "https://en.wikipedia.org/w/api.php", contact: str = ""
) -> list[Page]:
    """The openings of the best articles. Empty means that nothing was found.

    `contact` is an e-mail address or a URL, at which Wikimedia can reach whoever searches.
    """
    if not query.strip():
        return []
    try:
        # httpx2's own time-out is for each read, so a slow trickle would never reach it.
        async with timeout(TIMEOUT_SECONDS):
            body = await _fetch(api_url, query.strip()[:MAX_QUERY_CHARACTERS], contact.strip())
    except TimeoutError as error:
        raise SearchFailed(f"Wikipedia did not answer in {TIMEOUT_SECONDS:g} seconds") from error
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        cause = str(error) or type(error).__name__
        raise SearchFailed(f"Wikipedia could not be reached: {cause}") from error
    ranked = sorted(_articles(body), key=lambda article: article.index)
    return [_page(article, api_url) for article in ranked if article.extract.strip()][:MAX_PAGES]


def _user_agent(contact: str) -> str:
    if not (contact.isascii() and contact.isprintable() and len(contact) <= 200):
        raise SearchFailed(f"{CONTACT} must be one line of at most 200 ASCII characters")
    return f"nbpilot/0.1 ({contact or 'data analysis notebooks'}) httpx2/{httpx2.__version__}"


async def _fetch(api_url: str, query: str, contact: str) -> bytearray:
    body = bytearray()
    # Uncompressed, so that the cap also bounds memory.
    headers = {"User-Agent": _user_agent(contact), "Accept-Encoding": "identity"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=None) as client,
        client.stream("GET", api_url, params=_PARAMETERS | {"gsrsearch": query}) as response,
    ):
        if response.status_code != 200:
            is_unwelcome = response.status_code in (403, 429) and not contact
            advice = f"; it asks for a contact, so set {CONTACT} to your e-mail address"
            raise SearchFailed(
                f"Wikipedia answered with HTTP {response.status_code}{advice * is_unwelcome}"
            )
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_RESPONSE_BYTES:
                raise SearchFailed(f"Wikipedia's answer is over {MAX_RESPONSE_BYTES:,} bytes")
    return body


def _articles(body: bytearray) -> list[_Article]:
    unexpected = SearchFailed("Wikipedia's answer is not a list of search results")
    try:
        answer = _Answer.model_validate_json(body)
    except ValidationError as error:
        raise unexpected from error
    if answer.error:  # which comes with HTTP 200
        raise SearchFailed(f"Wikipedia refused the search: {answer.error.info:.200}")
    if answer.query is None and not answer.batchcomplete:
        raise unexpected
    return answer.query.pages if answer.query else []


def _page(article: _Article, api_url: str) -> Page:
    text = article.extract.strip()
    if len(text) > MAX_EXCERPT_CHARACTERS:
        text = text[: MAX_EXCERPT_CHARACTERS - 1] + "…"
    # Built here rather than taken from the answer, since it becomes a link in the user's page.
    path = "/wiki/" + quote(article.title.replace(" ", "_"), safe="(),:")
    return Page(
        id=f"wikipedia/{article.pageid}",
        title=article.title[:255],
        text=text,
        kind="wikipedia",
        url=urljoin(api_url, path),
    )
