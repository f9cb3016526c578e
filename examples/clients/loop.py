"""A loop until a condition holds: offer the demo's hotels again until the stay is within the budget."""

import sys

from terminal import finish, start

BUDGET_EUROS = 200
MOST_ROUNDS = 3


async def main(client):
    conversation_id = None
    for _ in range(MOST_ROUNDS):
        message = "a hotel in Lisbon from Friday for two nights"
        run = await finish(client, await client.exec_agent("hotels", message, conversation_id=conversation_id))
        conversation_id = run.conversation_id
        # The condition reads the conversation's variables, which have types, and not the wording of an answer.
        euros = (await client.get_conversation(conversation_id)).conv["trip"]["hotel"]["euros"]
        if euros <= BUDGET_EUROS:
            print(f"€{euros} is within the budget.")
            return
        print(f"€{euros} is over the budget of €{BUDGET_EUROS}.")
    sys.exit(f"Still over the budget after {MOST_ROUNDS} rounds.")


start(main)
