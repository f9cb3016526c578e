"""The MCP server, for the HTTP server and the command. Importing this loads the SDK, which is slow."""

from threadkeep.clients.mcp import Endpoint as Endpoint
from threadkeep.clients.mcp import serve_stdio as serve_stdio
