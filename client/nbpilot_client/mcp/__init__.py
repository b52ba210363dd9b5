"""The MCP server: a front over `service`, for an agent.

`server` speaks the protocol, and hands each call to `tools`. `calls` and `replies` are the tools'
schemas, `folders` and `trust` say what may be read and run, and `work` runs it.
"""

from nbpilot_client.mcp.folders import Folders
from nbpilot_client.mcp.server import serve

__all__ = ["Folders", "serve"]
