"""LangGraph, tuned: one checkpoint a turn, plain dicts for messages, and the openai SDK called directly."""

import operator
import os
import time
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, TypedDict

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import StreamWriter
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from benchmarks.peers.contenders.sdk import Model


class State(TypedDict):
    messages: Annotated[list, operator.add]
    n: int


class Contender:
    def __init__(self, model, saver, tuned):
        async def count(state):
            return {"n": state.get("n", 0) + 1}

        async def reply(state, config, writer: StreamWriter):
            messages = state["messages"]
            assert messages[-1]["content"] != "FAIL"
            text = await (
                model.stream(messages, writer) if "stream" in config["configurable"] else model.complete(messages)
            )
            return {"messages": [{"role": "assistant", "content": text}]} | (await count(state) if tuned else {})

        # The tuned graph has one node. With defaults the variable is set in a step of its own, as a tool would do it.
        graph = StateGraph(State).add_sequence([reply] if tuned else [count, reply])
        self.graph = graph.add_edge(START, "reply" if tuned else "count").compile(saver)
        self.options = {"durability": "exit"} if tuned else {}

    async def turn(self, conversation, message):
        config = {"configurable": {"thread_id": conversation}}
        self.state = await self.graph.ainvoke(
            {"messages": [{"role": "user", "content": message}]}, config, **self.options
        )

    async def stream(self, conversation, message):
        config = {"configurable": {"thread_id": conversation, "stream": True}}
        given = {"messages": [{"role": "user", "content": message}]}
        times = [
            time.perf_counter() async for _ in self.graph.astream(given, config, stream_mode="custom", **self.options)
        ]
        return times[0]

    async def stored(self, conversation):
        values = (await self.graph.aget_state({"configurable": {"thread_id": conversation}})).values
        return values["n"], repr(values["messages"])


@asynccontextmanager
async def start(folder, model_url, database="", raw=False, tuned=True):
    saver_type = AsyncPostgresSaver if database else AsyncSqliteSaver
    async with saver_type.from_conn_string(database or str(folder / "graph.db")) as saver:
        await saver.setup()
        if not database:
            await saver.conn.execute("PRAGMA synchronous = FULL")
        async with Model(model_url, raw) as model:
            yield Contender(model, saver, tuned)


def server():
    @asynccontextmanager
    async def lifespan(app):
        async with start(Path(os.environ["BENCH_FOLDER"]), os.environ["BENCH_MODEL"]) as contender:
            yield {"contender": contender}

    async def turn(request):
        body, contender = await request.json(), request.state.contender
        await contender.turn(body["conversation_id"], body["message"])
        return JSONResponse({"answer": contender.state["messages"][-1]["content"]})

    return Starlette(routes=[Route("/turn", turn, methods=["POST"])], lifespan=lifespan)
