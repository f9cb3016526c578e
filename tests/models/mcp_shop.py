"""An MCP server on the official SDK, for tests. With a port it serves streamable HTTP, and otherwise stdio."""

import os
import sys
import time
from pathlib import Path

import anyio
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

shop = MCPServer("shop", log_level="ERROR")


@shop.tool()
def lookup(id: int) -> str:
    """Find an order."""
    if id < 0:
        raise ToolError("There is no such order.")
    return f"Order {id} has shipped."


@shop.tool()
def refund(id: int) -> str:
    """Refund an order."""
    with Path("refunds.txt").open("a") as file:
        print(id, file=file)
    return "Refunded."


@shop.tool(name="debug.process")
def process() -> dict:
    return {"pid": os.getpid(), "env": dict(os.environ), "folder": os.getcwd()}


@shop.tool(structured_output=False)
def dump(megabytes: int) -> str:
    return "x" * (megabytes * 1024 * 1024)


@shop.tool()
def photo() -> Image:
    return Image(data=b"\x89PNG", format="png")


@shop.tool()
async def wait(seconds: float) -> str:
    await anyio.sleep(seconds)
    return "Waited."


@shop.tool()
async def freeze() -> str:
    time.sleep(600)
    return "Thawed."


@shop.tool()
def crash() -> str:
    os._exit(1)


def guarded(app):
    async def serve(scope, receive, send):
        if scope["type"] == "http" and (b"authorization", b"Bearer shop-token") not in scope["headers"]:
            await send({"type": "http.response.start", "status": 401, "headers": []})
            await send({"type": "http.response.body"})
        else:
            await app(scope, receive, send)

    return serve


if __name__ == "__main__":
    if len(sys.argv) > 1:
        import uvicorn

        uvicorn.run(guarded(shop.streamable_http_app()), port=int(sys.argv[1]), log_level="error")
    else:
        shop.run()
