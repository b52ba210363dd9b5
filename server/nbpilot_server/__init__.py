"""The stateless planning server. Internal: its routes are the API."""
