"""What the three example clients share: the server, and the person at the terminal."""

import asyncio
import os
import sys

from threadkeep import Client, ThreadkeepError


def start(main):
    """Runs `main(client)` against the server in THREADKEEP_URL, as the user of THREADKEEP_TOKEN."""
    url, token = os.environ.get("THREADKEEP_URL"), os.environ.get("THREADKEEP_TOKEN")
    if not (url and token):
        sys.exit("Set THREADKEEP_URL and THREADKEEP_TOKEN. `threadkeep users add NAME` prints a token.")

    async def connected():
        async with Client(url, token) as client:
            await main(client)

    try:
        asyncio.run(connected())
    except ThreadkeepError as error:
        sys.exit(error.message)


def ask(text, schema):
    """Returns what the person typed. The server reads "yes please" or "2" against the question's schema."""
    if "properties" in schema:
        print(text)
        return {name: ask(field.get("title", name), field) for name, field in schema["properties"].items()}
    print(text, *(f"  {number}. {option}" for number, option in enumerate(schema.get("enum", ()), 1)), sep="\n")
    return input("> ")


async def finish(client, run):
    """Puts the agent's questions to the person until it ends. A failure ends the program."""
    while question := run.question:
        try:
            run = await client.answer(question.id, ask(question.text, question.schema))
        except ThreadkeepError as error:
            if error.code != "invalid_answer":
                raise
            print(error.message)
    if run.error:
        sys.exit(f"{run.agent} failed: {run.error.message}")
    print(f"[{run.agent}] {run.answer}")
    return run
