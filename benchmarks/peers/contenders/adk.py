"""Google ADK on its database session service."""

from contextlib import asynccontextmanager

from google.adk.agents import BaseAgent
from google.adk.events import Event, EventActions
from google.adk.runners import Runner
from google.adk.sessions import DatabaseSessionService
from google.genai.types import Content, Part

from benchmarks.peers.contenders.sdk import Model


class Contender:
    def __init__(self, model, sessions):
        class Assistant(BaseAgent):
            async def _run_async_impl(self, context):
                said = {"author": self.name, "invocation_id": context.invocation_id}
                yield Event(**said, actions=EventActions(state_delta={"n": context.session.state.get("n", 0) + 1}))
                message = context.user_content.parts[0].text
                assert message != "FAIL"
                answer = await model.complete([{"role": "user", "content": message}])
                yield Event(**said, content=Content(role="model", parts=[Part(text=answer)]))

        self.sessions = sessions
        self.runner = Runner(
            app_name="bench", agent=Assistant(name="assistant"), session_service=sessions, auto_create_session=True
        )

    async def turn(self, conversation, message):
        content = Content(role="user", parts=[Part(text=message)])
        async for _ in self.runner.run_async(user_id="ann", session_id=conversation, new_message=content):
            pass

    async def stored(self, conversation):
        session = await self.sessions.get_session(app_name="bench", user_id="ann", session_id=conversation)
        return session.state["n"], repr(session.events)


@asynccontextmanager
async def start(folder, model_url):
    async with (
        DatabaseSessionService(f"sqlite+aiosqlite:///{folder}/adk.db") as sessions,
        Model(model_url, raw=False) as model,
    ):
        yield Contender(model, sessions)
