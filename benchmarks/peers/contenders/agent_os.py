"""Agno, with its session cache on when it serves."""

import os
from contextlib import asynccontextmanager
from pathlib import Path

from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.models.openai.like import OpenAILike
from agno.os import AgentOS

from benchmarks.peers.turn import INSTRUCTIONS


class Failing(OpenAILike):
    async def ainvoke(self, messages, *args, **kwargs):
        assert messages[-1].content != "FAIL"
        return await super().ainvoke(messages, *args, **kwargs)


async def count(run_context):
    run_context.session_state["n"] = run_context.session_state.get("n", 0) + 1


def make_agent(folder, model_url, **options):
    return Agent(
        id="assistant",
        model=Failing(id="stub", base_url=model_url, api_key="none"),
        db=SqliteDb(db_file=str(folder / "agno.db")),
        system_message=INSTRUCTIONS,
        add_history_to_context=True,
        num_history_runs=100_000,
        pre_hooks=[count],
        telemetry=False,
        **options,
    )


class Contender:
    def __init__(self, agent):
        self.agent = agent

    async def turn(self, conversation, message):
        run = await self.agent.arun(message, session_id=conversation)
        assert run.status == "COMPLETED", run.content

    async def stored(self, conversation):
        session = self.agent.get_session(conversation)
        return self.agent.get_session_state(conversation).get("n"), repr(session.runs)


@asynccontextmanager
async def start(folder, model_url):
    yield Contender(make_agent(folder, model_url))


def server():
    agent = make_agent(Path(os.environ["BENCH_FOLDER"]), os.environ["BENCH_MODEL"], cache_session=True)
    return AgentOS(agents=[agent], telemetry=False).get_app()
