"""`nbpilot studio`: one page and its API, over a folder of runs."""

from nbpilot_client.studio.app import create_app
from nbpilot_client.studio.page import PUBLIC_PATHS

__all__ = ["PUBLIC_PATHS", "create_app"]
