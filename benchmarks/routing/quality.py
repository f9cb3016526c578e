"""Accuracy, refusals and dialogues, with default settings for every row."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.routing.sets import MIXED, OWN, SMALL, DataSet, percent, route_by, router_for, run_peer
from threadkeep.core.cues import NO_CUES
from threadkeep.search.encoder import load_encoder
from threadkeep.search.evaluation import Share, evaluate

EXAMPLES = {"10": (10,), "3": (3,), "0": (0,), "mixed": MIXED}
COLUMNS = (
    *("Top-1", "With refusals", "Asked", "Wrong, unasked", "Valid refused", "Out of scope refused"),
    *("Dialogue turns", "Switches", "Follow-ups"),
)


async def report(folder, encoder, second_encoder, *, with_peer):
    public = [DataSet.read(file.parent) for file in sorted(folder.glob("*/agents.jsonl"))]
    if not public:
        raise SystemExit(f"{folder} has no data sets: expected NAME/agents.jsonl and NAME/dev.jsonl.")
    # Sets with nothing to refuse borrow the others' out-of-scope requests, for that column alone.
    strays = [first for data in public for first in data.requests if first[0].agent is None]
    follow_ups = (OWN / "follow_ups.txt").read_text(encoding="utf-8").splitlines()
    large = [*public, DataSet.read(OWN / "company"), DataSet.read(OWN / "home")]
    cases = [(label, data.keeping(*counts)) for data in large for label, counts in EXAMPLES.items()]
    cases += [("0 to 3", DataSet.read(OWN / name)) for name in SMALL]

    def texts(data):
        return sorted({turn.text for dialogue in data.dialogues + strays for turn in dialogue} | set(follow_ups))

    compared = [data for label, data in cases if with_peer and label in ("10", "0 to 3")]
    jobs = [{"agents": data.agents, "texts": texts(data)} for data in compared]
    peer = dict(zip(map(id, compared), run_peer(jobs, encoder) if jobs else [], strict=True))
    encode = cache(load_encoder(encoder, Path.cwd()).encode)

    print("| Set | Examples | Router |", " | ".join(COLUMNS), "|\n" + "|---" * (3 + len(COLUMNS)) + "|")
    for label, data in cases:
        router = router_for(data.agents, encoder, second_encoder=second_encoder)
        contenders = {"Threadkeep": _ours(router)}
        for aggregation, picks in peer.get(id(data), {}).items():
            best, passed = ({text: pair[n] for text, pair in picks.items()} for n in (0, 1))
            contenders[f"semantic-router, {aggregation}"] = route_by(best), route_by(passed)
        if label == "0":
            contenders["plain cosine"] = _cosine(data, encode), None
        for name, (nearest, route) in contenders.items():
            shares = await _measure(data, nearest, route, strays, follow_ups)
            print(f"| {data.name} | {label} | {name} |", " | ".join(map(percent, shares)), "|", flush=True)
        await router.aclose()


def _ours(router):
    explained = {}

    async def route(text, last, cues):
        if (text, last, cues) not in explained:
            explained[text, last, cues] = await router.explain(text, last_agent=last, cues=cues)
        return explained[text, last, cues].decision

    async def nearest(text, last, cues):
        decision = await route(text, None, NO_CUES)
        return replace(decision, agent=decision.matches[0].agent if decision.matches else None)

    return nearest, route


def _cosine(data, encode):
    descriptions = np.array([encode(agent["description"]) for agent in data.agents])
    texts = [first[0].text for first in data.requests]
    return route_by({text: data.agents[np.argmax(descriptions @ encode(text))]["name"] for text in texts})


async def _measure(data, nearest, route, strays, follow_ups):
    top = await evaluate([first for first in data.requests if first[0].agent], nearest)
    if route is None:
        return [top.right, *[Share()] * (len(COLUMNS) - 1)]
    firsts, dialogues = await evaluate(data.requests, route), await evaluate(data.conversations, route)
    refused = firsts if firsts.right_refusals.of else await evaluate(strays, route)
    stays = Share()
    for number, text in enumerate(follow_ups):
        last = data.agents[number % len(data.agents)]["name"]
        stays.add((await route(text, last, NO_CUES)).agent == last)
    outcomes = firsts.asked, firsts.wrong_unasked, firsts.wrong_refusals, refused.right_refusals
    return [top.right, firsts.right, *outcomes, dialogues.right, dialogues.right_switches, stays]
