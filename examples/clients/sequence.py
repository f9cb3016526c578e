"""A fixed sequence: three agents of the demo, in order, on one conversation."""

from terminal import finish, start

STEPS = [("flights", "a flight to Lisbon on Friday"), ("hotels", "a hotel there"), ("expenses", "expense it")]


async def main(client):
    conversation_id = None
    for agent, message in STEPS:
        run = await finish(client, await client.exec_agent(agent, message, conversation_id=conversation_id))
        conversation_id = run.conversation_id


start(main)
