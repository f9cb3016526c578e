"""An entry of the `mcp_servers` section."""

from threadkeep.core.settings.base import Section


class McpServerSettings(Section):
    command: str | None = None
    url: str | None = None
