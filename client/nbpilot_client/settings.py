"""Settings from the environment or a `.env` file. Flags and arguments win over them."""

from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from nbpilot_client.errors import InputError
from nbpilot_protocols.wire import faults


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, extra="ignore")

    dslc_base_url: str | None = None
    feedback_api_url: str | None = None
    behavior_api_url: str | None = None
    use_remote_execution: bool = False
    backend_base_url: str = "http://localhost:18600"
    notebook_id: str | None = None
    max_execution_steps: int = Field(0, ge=0)
    interactive_mode: bool = False
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"] = "INFO"
    nbpilot_token: str | None = Field(None, repr=False)
    jupyter_token: str | None = Field(None, repr=False)

    @field_validator("log_level", mode="before")
    @classmethod
    def _upper_case(cls, level: str) -> str:
        return level.upper()


def env_file() -> str | None:
    """Inside a run folder, a `.env` may be the work of a cell."""
    return None if Path("journal.jsonl").exists() else ".env"


def load_settings() -> Settings:
    try:
        return Settings(_env_file=env_file())
    except ValidationError as error:
        fault = faults(error)[0]
        raise InputError(f"the setting {fault['field'].upper()}: {fault['message']}") from None
