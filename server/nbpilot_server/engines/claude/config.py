"""The Claude engine's settings. The SDK holds no prices, so they are here."""

from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from pydantic import Field
from pydantic_settings import BaseSettings, SettingsConfigDict


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float


PRICES = {
    "claude-haiku-5-5": Price(0.10, 0.50, 0.01),
    "claude-sonnet-5-5": Price(2, 10, 0.20),
    "claude-sonnet-5-6": Price(2, 10, 0.10),
    "claude-opus-5-6": Price(4, 20, 0.20),
}
CACHE_WRITE_FACTOR = 1.25


class ClaudeConfig(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NBPILOT_", env_ignore_empty=True, extra="ignore")

    api_key: str | None = Field(None, validation_alias="ANTHROPIC_API_KEY", repr=False)
    base_url: str = Field("https://api.anthropic.com", validation_alias="ANTHROPIC_BASE_URL")
    model: str = "claude-sonnet-5-6"
    fallback_model: str = "claude-sonnet-5-5"
    effort: Literal["low", "medium", "high", "xhigh", "max"] = "medium"
    prices: dict[str, Price] = {}
    prompt_tokens: int = Field(20_000, ge=4000)
    reply_tokens: int = Field(16_000, ge=64)
    deadline_seconds: float = Field(600, gt=0, le=840)
    silence_seconds: float = Field(120, gt=0)
    max_behaviors: int = Field(150, ge=1)
    max_tokens: int = Field(4_000_000, ge=1)

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or self.base_url

    def price(self, model: str) -> Price:
        """A model that we do not know is charged as the dearest that we do, so caps still bind."""
        return (PRICES | self.prices).get(model) or max(PRICES.values())
