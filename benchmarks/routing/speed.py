"""The time of a query as the catalogue grows, and what a warm start encodes."""

import random
import statistics
import time
from pathlib import Path
from unittest.mock import patch

from benchmarks.routing.sets import DataSet, router_for, run_peer
from threadkeep.search.encoder import load_encoder

SIZES = (150, 1000, 10_000)
QUERIES = 200


async def report(folder, encoder, *, with_peer):
    sets = [DataSet.read(file.parent) for file in sorted(folder.glob("*/agents.jsonl"))]
    seeds = [agent for data in sets for agent in data.agents]
    texts = sorted({first[0].text for data in sets for first in data.requests})
    queries = random.Random(0).sample(texts, min(QUERIES, len(texts)))
    print(
        "\n| Agents | Threadkeep p50 | p95, ms | semantic-router p50 | p95, ms | Ratio at p95 | Warm start, s", end=""
    )
    print(" | Texts encoded |\n" + "|---" * 8 + "|")
    for size in SIZES:
        # Copies under new names have the size of a large catalogue, without its minutes of encoding.
        agents = [seeds[n % len(seeds)] | {"name": f"agent_{n}"} for n in range(size)]
        cold = router_for(agents, encoder, "routing-speed-cache")
        await cold.start()
        await cold.aclose()

        router, loaded = router_for(agents, encoder, "routing-speed-cache"), load_encoder(encoder, Path.cwd())
        with patch.object(loaded, "encode_example", wraps=loaded.encode_example) as encode:
            warm = await _timed(router.start())
        ours = _percentiles([await _timed(router.search(query)) for query in queries])
        await router.aclose()

        job = {"agents": agents, "texts": queries, "timed": True}
        theirs = _percentiles(run_peer([job], encoder)[0]) if with_peer else (float("nan"),) * 2
        cells = [f"{number:.1f}" for number in (*ours, *theirs, theirs[1] / ours[1], warm)]
        print(f"| {size} |", " | ".join(cells), f"| {encode.call_count} |", flush=True)


async def _timed(work):
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


def _percentiles(seconds):
    return 1000 * statistics.median(seconds), 1000 * statistics.quantiles(seconds, n=20)[-1]
