"""Our own server of the execution backend API."""

from nbpilot_client.backend.app import create_app

__all__ = ["create_app"]
