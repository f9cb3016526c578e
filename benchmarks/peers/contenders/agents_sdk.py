"""The OpenAI Agents SDK on its SQLite session. It has no variables."""

from contextlib import asynccontextmanager

import openai
from agents import Agent, OpenAIChatCompletionsModel, Runner, SQLiteSession, set_tracing_disabled

from benchmarks.peers.turn import INSTRUCTIONS


class Failing(OpenAIChatCompletionsModel):
    async def get_response(self, system_instructions, input, *args, **kwargs):
        assert input[-1]["content"] != "FAIL"
        return await super().get_response(system_instructions, input, *args, **kwargs)


class Contender:
    def __init__(self, agent, file):
        self.agent, self.file = agent, file

    async def turn(self, conversation, message):
        await Runner.run(self.agent, message, session=SQLiteSession(conversation, self.file))

    async def stored(self, conversation):
        return None, repr(await SQLiteSession(conversation, self.file).get_items())


@asynccontextmanager
async def start(folder, model_url):
    set_tracing_disabled(True)
    async with openai.AsyncOpenAI(base_url=model_url, api_key="none") as client:
        yield Contender(
            Agent("assistant", instructions=INSTRUCTIONS, model=Failing("stub", client)), folder / "agents.db"
        )
