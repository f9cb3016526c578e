"""An OpenAI-compatible model that answers at once, or after the seconds in its path. It keeps the last request."""

import asyncio
import json
import sys

import uvloop
from aiohttp import web

from benchmarks.peers.turn import ANSWER

COMMON = {"id": "stub", "created": 0, "model": "stub"}
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
CHOICE = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": ANSWER}}
WHOLE = json.dumps(COMMON | {"object": "chat.completion", "choices": [CHOICE], "usage": USAGE}).encode()


def chunk(text, finish=None):
    choice = {"index": 0, "delta": {"role": "assistant", "content": text}, "finish_reason": finish}
    return f"data: {json.dumps(COMMON | {'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n".encode()


CHUNKS = [*(chunk(ANSWER[at : at + 20]) for at in range(0, 400, 20)), chunk("", "stop") + b"data: [DONE]\n\n"]
last = b"{}"


async def complete(request):
    global last
    last = body = await request.read()
    if not any(b'"stream":true' in part for part in (body[:300], body[-300:])):
        return web.Response(body=WHOLE, content_type="application/json")
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    for each in CHUNKS:
        await response.write(each)
        await asyncio.sleep(float(request.match_info["seconds"]) / len(CHUNKS))
    return response


async def last_request(request):
    return web.Response(body=last)


if __name__ == "__main__":
    app = web.Application(client_max_size=2**30)
    app.add_routes([web.post("/{seconds}/chat/completions", complete), web.get("/last", last_request)])
    web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]), print=None, backlog=4096, loop=uvloop.new_event_loop())
