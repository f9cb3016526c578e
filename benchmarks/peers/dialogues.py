"""`send` on real dialogue turns, beside tuned LangGraph with semantic-router and the same encoder."""

import asyncio
import json
import time
import uuid
from collections import Counter
from contextlib import contextmanager

import aiohttp
import uvloop

from benchmarks import environments
from benchmarks.peers import rig, servers
from benchmarks.peers.turn import ANSWER
from benchmarks.routing.sets import DataSet
from tests.support.servers import worker_of

PEER = "LangGraph, tuned, with semantic-router"
ROUNDS, AT_ONCE, ALONE = 6, 32, 10
"""Each round plays half of the dialogues `AT_ONCE`, and the first `ALONE` of those one at a time."""


@contextmanager
def _ours(model, agents, *, follow_ups=None, **options):
    catalogue = {each["name"]: [each["description"], *each["examples"]] for each in agents}
    with rig.folder() as place:
        headers, ids = servers.project(place, model.url, catalogue=catalogue, follow_ups=follow_ups), {}
        with servers.serve(place) as (url, process):

            async def turn(http, conversation, text):
                body = {"message": text, "conversation_id": ids.get(conversation), **options}
                run = await (await http.post(f"{url}/v1/send", json=body, headers=headers)).json()
                assert run["status"] != "failed", run
                ids[conversation] = run["conversation_id"]
                return run

            yield turn, lambda: worker_of(process)


@contextmanager
def _peer(model, agents):
    environments.install(*environments.SEMANTIC_ROUTER)
    path = environments.search_path("peers", "semantic-router")
    with rig.folder() as place:
        (place / "agents.json").write_text(json.dumps(agents))
        with servers.serve_peer(model, "routed_graph", place, PYTHONPATH=path) as (url, process):

            async def turn(http, conversation, text):
                return await (
                    await http.post(f"{url}/turn", json={"message": text, "conversation_id": conversation})
                ).json()

            yield turn, lambda: process.pid


async def _play(turn, pid, dialogues, at_once):
    totals, waiting = Counter(), iter(dialogues)

    async def talk():
        for dialogue in waiting:
            conversation = uuid.uuid4().hex
            for said in dialogue:
                run = await turn(http, conversation, said.text)
                totals.update(turns=1, right=run["agent"] == said.agent, by_model=run["answer"] == ANSWER)

    async with aiohttp.ClientSession() as http:
        start, used = time.perf_counter(), rig.processor_seconds(pid())
        await asyncio.gather(*(talk() for _ in range(at_once)))
        totals.update(seconds=time.perf_counter() - start, processor=rig.processor_seconds(pid()) - used)
    return totals


def send(model, options):
    if not options.dialogues:
        print("\nNo dialogues: pass --dialogues FOLDER, with agents.jsonl and dev.jsonl.")
        return
    data = DataSet.read(options.dialogues)
    with (
        _ours(model, data.agents) as plain,
        _ours(model, data.agents, split=True) as split,
        _ours(model, data.agents, follow_ups=True) as always,
        _peer(model, data.agents) as peer,
    ):
        contenders = {
            "Threadkeep, `send`": plain,
            "The same, with `split`": split,
            "The same, when agents take thanks too": always,
            PEER: peer,
        }
        busy, alone = ({name: Counter() for name in contenders} for _ in range(2))
        for contender in contenders.values():
            uvloop.run(_play(*contender, data.dialogues[:4], 4))
        for number in range(ROUNDS):
            dialogues = data.dialogues[number % 2 :: 2]
            for name, contender in contenders.items():
                busy[name] += uvloop.run(_play(*contender, dialogues, AT_ONCE))
                alone[name] += uvloop.run(_play(*contender, dialogues[:ALONE], 1))

    def rate(totals, name):
        ours, theirs = (totals[each]["turns"] / totals[each]["seconds"] for each in (name, PEER))
        return f"{ours:.0f} ({ours / theirs:.1f}×)"

    rows = [
        [
            name,
            rate(busy, name),
            rate(alone, name),
            1000 * totals["processor"] / totals["turns"],
            *(f"{totals[key] / totals['turns']:.0%}" for key in ("by_model", "right")),
        ]
        for name, totals in busy.items()
    ]
    header = ["Server", f"Turns a second, {AT_ONCE} at once", "One at a time", "Processor ms a turn"]
    rig.table("Real dialogues over HTTP", [*header, "Answered by the model", "Right agent"], rows)
