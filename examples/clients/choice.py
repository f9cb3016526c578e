"""A choice between the two best matches: when a request matches two agents, the person picks one."""

import sys

from terminal import ask, finish, start


async def main(client):
    message = " ".join(sys.argv[1:]) or input("What do you need? ")
    matches = (await client.search(message, limit=2)).matches
    if not matches:
        sys.exit("No agent handles that.")
    options, picked = [f"{match.agent}: {match.description}" for match in matches], "1"
    if len(matches) == 2:
        while (picked := ask("Which one, 1 or 2?", {"enum": options}).strip()) not in ("1", "2"):
            pass
    await finish(client, await client.exec_agent(matches[int(picked) - 1].agent, message))


start(main)
