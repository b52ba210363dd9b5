"""What several commands share."""

import re
import sys
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nbpilot_client.settings import Settings


def configured() -> "Settings":
    """Reads the settings, and sends our log to stderr at their level."""
    import logging

    from nbpilot_client.settings import load_settings

    settings = load_settings()
    logging.basicConfig(format="%(message)s", level=logging.WARNING, stream=sys.stderr)
    for package in ("nbpilot_client", "nbpilot_protocols", "nbpilot_server"):
        logging.getLogger(package).setLevel(settings.log_level)
    return settings


def harmless(text: str) -> str:
    """Without the control characters by which data could command the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def print_json(data: Any) -> None:
    import orjson

    sys.stdout.buffer.write(orjson.dumps(data, option=orjson.OPT_INDENT_2) + b"\n")
