"""The agent's tools as an MCP server: the part of streamable HTTP that needs no session."""

import re
from collections.abc import Awaitable, Callable, Sequence

from aiohttp import web

from threadkeep.core.messages import Message, ToolCall, ToolSpec
from threadkeep.models.harness.adapter import MCP_NAME
from threadkeep.models.wire import Json, dumps, new_call_id, portable, read_arguments

_PROTOCOL = "2025-06-18"
# Providers allow 64 characters, and the CLIs put up to ten in front.
_FITTING_NAME = re.compile(r"[A-Za-z0-9_-]{1,54}")


class ToolServer:
    def __init__(self, tools: Sequence[ToolSpec], call: Callable[[ToolCall], Awaitable[Message]]) -> None:
        self._tools = {portable(tool.name, _FITTING_NAME): tool for tool in tools}
        self._call = call

    async def handle(self, request: web.Request) -> web.Response:
        message = read_arguments((await request.read()).decode(errors="replace"))
        if not isinstance(message, dict):
            return web.Response(status=400, text="Send one JSON-RPC message.")
        if "id" not in message:
            return web.Response(status=202)
        reply = {"jsonrpc": "2.0", "id": message["id"], **await self._answer(message)}
        return web.Response(body=dumps(reply), content_type="application/json")

    async def _answer(self, message: Json) -> Json:
        match message:
            case {"method": "initialize"}:
                about = {"name": MCP_NAME, "version": "1"}
                return {"result": {"protocolVersion": _PROTOCOL, "capabilities": {"tools": {}}, "serverInfo": about}}
            case {"method": "ping"}:
                return {"result": {}}
            case {"method": "tools/list"}:
                listed = [
                    {"name": name, "description": tool.description, "inputSchema": tool.parameters}
                    for name, tool in self._tools.items()
                ]
                return {"result": {"tools": listed}}
            case {"method": "tools/call", "params": {"name": str(name)} as params} if name in self._tools:
                arguments = read_arguments(params.get("arguments"))
                result = await self._call(ToolCall(new_call_id(), self._tools[name].name, arguments))
                return {"result": {"content": [{"type": "text", "text": result.text}], "isError": result.is_error}}
            case {"method": "tools/call"}:
                return {"error": {"code": -32602, "message": "There is no such tool."}}
        return {"error": {"code": -32601, "message": "There is no such method."}}
