"""The Claude engine's settings."""

from typing import get_args
from urllib.parse import urlsplit

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from nbpilot_server.engines.claude.catalogue import DEAREST, LONG_PROMPT, Effort, Price, listing_of


class ClaudeConfig(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="NBPILOT_", env_ignore_empty=True, extra="ignore")

    api_key: str | None = Field(None, validation_alias="ANTHROPIC_API_KEY", repr=False)
    base_url: str = Field("https://api.anthropic.com", validation_alias="ANTHROPIC_BASE_URL")
    model: str = "claude-sonnet-5-6"
    fallback_model: str = "claude-sonnet-5-5"
    effort: Effort = "medium"
    prices: dict[str, Price] = {}
    prompt_tokens: int = Field(20_000, ge=4000)
    reply_tokens: int = Field(16_000, ge=64)
    deadline_seconds: float = Field(600, gt=0, le=840)
    silence_seconds: float = Field(120, gt=0)
    max_behaviors: int = Field(150, ge=1)
    max_tokens: int = Field(4_000_000, ge=1)

    @field_validator("prices")
    @classmethod
    def _are_amounts(cls, prices: dict[str, Price]) -> dict[str, Price]:
        if not all(0 <= (part or 0) < 1e6 for price in prices.values() for part in price):
            raise ValueError("a price must be a number of dollars, and not negative")
        return prices

    @property
    def host(self) -> str:
        return urlsplit(self.base_url).hostname or self.base_url

    def price(self, model: str, prompt_tokens: int = 0) -> Price:
        """A model that we do not know is charged as the dearest that we do, so caps still bind."""
        if model in self.prices or not (listing := listing_of(model)):
            return self.prices.get(model, DEAREST)
        return (prompt_tokens > LONG_PROMPT and listing.long_price) or listing.price

    def effort_for(self, model: str) -> Effort | None:
        """The highest that the model takes, up to the one set. An unknown model may take none."""
        if not (listing := listing_of(model)):
            return self.effort if "effort" in self.model_fields_set else None
        levels: tuple[Effort, ...] = get_args(Effort)
        allowed = levels[: levels.index(self.effort) + 1]
        return next((level for level in reversed(allowed) if level in listing.efforts), None)
