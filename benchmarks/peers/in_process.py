"""Contenders in their own processes, taking turns so that the machine's moods fall on all alike."""

import json
import subprocess
from collections import defaultdict
from contextlib import ExitStack
from statistics import median

from benchmarks.peers import rig

OURS, TUNED, RAW, BARE = (
    "Threadkeep",
    "LangGraph, tuned",
    "LangGraph, tuned, with our model call",
    "The model call alone",
)
DEPTHS = {1: (10, 30, 1), 20: (8, 4, 5), 200: (10, 1, 20), 1000: (4, 1, 60)}
"""By depth: rounds, conversations in a round, and timed turns of each."""


def _medians(model, contenders, method="turn", depths=DEPTHS):
    times = {name: defaultdict(list) for name in contenders}
    with ExitStack() as stack:
        workers = {
            name: stack.enter_context(rig.worker(module, model, **options))
            for name, (module, options) in contenders.items()
        }
        for ask in workers.values():
            ask("timed", ["warm-up"], 0, 100, method)
        for depth, (rounds, conversations, timed) in depths.items():
            first = max(1, depth - timed // 2)
            for round_number in range(rounds):
                names = [f"{depth}-{round_number}-{number}" for number in range(conversations)]
                for ask in workers.values():
                    ask("timed", names, 0, first, method)
                for start in range(first, first + timed, step := min(timed, 20)):
                    for name, ask in workers.items():
                        times[name][depth] += ask("timed", names, start, step, method)
                        model.check_history(start + step, name)
    return {name: {depth: median(each) for depth, each in by_depth.items()} for name, by_depth in times.items()}


def _show(title, medians):
    ours = medians[OURS]
    rows = [
        [
            name,
            *(
                f"{ms:.2f}" + (f" ({ms / ours[depth]:.1f}×)" if name not in (OURS, BARE) else "")
                for depth, ms in each.items()
            ),
        ]
        for name, each in medians.items()
    ]
    rig.table(title, ["Median ms, and as a multiple of ours", *(f"{depth:,} deep" for depth in ours)], rows)


def sqlite(model, options):
    medians = _medians(
        model, {OURS: ("ours", {}), TUNED: ("graph", {}), RAW: ("graph", {"raw": True}), BARE: ("sdk", {})}
    )
    _show("A turn on SQLite", medians)
    if options.chart:
        subprocess.run(
            [rig.PEERS, "-m", "benchmarks.peers.chart", options.chart, json.dumps(medians)], check=True, cwd=rig.ROOT
        )


def postgres(model, options):
    if not options.postgres:
        print("\nNo PostgreSQL: pass --postgres URL, or set THREADKEEP_TEST_POSTGRES.")
        return
    with rig.new_database(options.postgres) as ours, rig.new_database(options.postgres) as theirs:
        _show(
            "A turn on PostgreSQL",
            _medians(model, {OURS: ("ours", {"database": ours}), TUNED: ("graph", {"database": theirs})}),
        )


def first_token(model, options):
    contenders = {OURS: ("ours", {}), TUNED: ("graph", {}), BARE: ("sdk", {})}
    medians = _medians(model, contenders, "stream", {depth: DEPTHS[depth] for depth in (1, 20, 200)})
    bare = medians.pop(BARE)
    added = {name: {depth: ms - bare[depth] for depth, ms in each.items()} for name, each in medians.items()}
    _show("Delay added before the first streamed token", added)


def correctness(model, options):
    rows = []
    for name, (module, settings) in {
        OURS: ("ours", {}),
        "LangGraph": ("graph", {"tuned": False}),
        "Agno": ("agent_os", {}),
        "Google ADK": ("adk", {}),
        "OpenAI Agents": ("agents_sdk", {}),
    }.items():
        with rig.worker(module, model, **settings) as ask:
            found = ask("correctness")
        counter = "it has no variables" if found["counter"] is None else f"the counter is {found['counter']}"
        stays = " and ".join(f"the {what}" for what in ("variable", "message") if found[f"{what}_stays"])
        rows.append([name, f"{20 - found['errors']} report success; {counter}", stays or "nothing"])
    header = ["Library", "20 turns at once on one conversation, each adding 1", "What a failed run leaves in it"]
    rig.table("Correctness under default settings", header, rows)
