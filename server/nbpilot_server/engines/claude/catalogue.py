"""What each model costs and accepts. The SDK lists the models, and holds neither."""

import re
from typing import Literal, NamedTuple, get_args

Effort = Literal["low", "medium", "high", "xhigh", "max"]


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float | None = None  # if not given, as much as other input

    def of(self, fresh: int, written: int, read: int, output: int) -> float:
        """`written` and `read` are the cache's tokens."""
        cached = self.input if self.cache_read is None else self.cache_read
        return ((fresh + 1.25 * written) * self.input + read * cached + output * self.output) / 1e6


class Listing(NamedTuple):
    price: Price
    efforts: tuple[Effort, ...] = get_args(Effort)
    long_price: Price | None = None  # for a prompt of more than LONG_PROMPT tokens


LONG_PROMPT = 100_000
_NO_XHIGH: tuple[Effort, ...] = ("low", "medium", "high", "max")

MODELS = {
    "claude-haiku-4-5": Listing(Price(1, 5, 0.10), efforts=()),
    "claude-haiku-5-5": Listing(Price(0.10, 0.50, 0.01), long_price=Price(0.50, 2.50, 0.05)),
    "claude-sonnet-4-6": Listing(Price(3, 15, 0.30), _NO_XHIGH),
    "claude-sonnet-5": Listing(Price(2, 10, 0.20)),
    "claude-sonnet-5-5": Listing(Price(2, 10, 0.20)),
    "claude-sonnet-5-6": Listing(Price(2, 10, 0.10)),
    "claude-opus-4-5": Listing(Price(5, 25, 0.50), ("low", "medium", "high")),
    "claude-opus-4-6": Listing(Price(5, 25, 0.50), _NO_XHIGH),
    "claude-opus-4-7": Listing(Price(5, 25, 0.50)),
    "claude-opus-4-8": Listing(Price(5, 25, 0.50)),
    "claude-opus-5": Listing(Price(5, 25, 0.50)),
    "claude-opus-5-5": Listing(Price(4, 20, 0.20)),
    "claude-opus-5-6": Listing(Price(4, 20, 0.20)),
    "claude-fable-5": Listing(Price(10, 50, 1)),
    "claude-fable-5-1": Listing(Price(10, 50, 0.25)),
    "claude-fable-5-2": Listing(Price(8, 40, 0.20)),
    "claude-mythos-5": Listing(Price(10, 50, 1)),
    "claude-mythos-5-1": Listing(Price(10, 50, 1)),
    "claude-mythos-5-2": Listing(Price(8, 40, 0.20)),
}
DEAREST = max(listing.price for listing in MODELS.values())


def listing_of(model: str) -> Listing | None:
    """A dated id is a snapshot of the model that it names."""
    return MODELS.get(re.sub(r"-\d{8}$", "", model))
