"""Runs semantic-router, in its own environment, on the jobs in a JSON file. It imports only our encoder."""

import json
import logging
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np
from semantic_router import Route
from semantic_router.encoders import DenseEncoder
from semantic_router.routers import SemanticRouter

from threadkeep.search.encoder import load_encoder

SHIPPED_THRESHOLD = 0.5  # Of its HuggingFaceEncoder and FastEmbedEncoder, which both default to a small model.


def build(agents, encode, aggregation, threshold):
    class SameEncoder(DenseEncoder):
        def __call__(self, docs):
            return [encode(doc) for doc in docs]

    routes = [Route(name=agent["name"], utterances=[agent["description"], *agent["examples"]]) for agent in agents]
    router = SemanticRouter(encoder=SameEncoder(name="same", score_threshold=threshold), aggregation=aggregation)
    router.add(routes)
    return router


def picks(job, encode):
    """For each aggregation and text: the best route, and the route that passes the shipped threshold."""
    result = {}
    for aggregation in ("mean", "sum"):
        routers = [build(job["agents"], encode, aggregation, threshold) for threshold in (None, SHIPPED_THRESHOLD)]
        result[aggregation] = {text: [router(text).name for router in routers] for text in job["texts"]}
    return result


def timings(job, encoder):
    """Its speed does not depend on what the stored vectors are, so random ones save minutes of encoding."""
    random, size = np.random.default_rng(0), len(encoder.encode("size"))
    queries = set(job["texts"])

    def encode(text):
        return encoder.encode(text) if text in queries else random.standard_normal(size, dtype=np.float32)

    router = build(job["agents"], encode, "mean", None)
    seconds = []
    for text in job["texts"]:
        start = time.perf_counter()
        router(text)
        seconds.append(time.perf_counter() - start)
    return seconds


def main():
    logging.disable(logging.WARNING)
    file = Path(sys.argv[2])
    encoder = load_encoder(sys.argv[1], Path.cwd())
    encode = cache(encoder.encode)
    jobs = json.loads(file.read_text())
    file.write_text(json.dumps([timings(job, encoder) if job.get("timed") else picks(job, encode) for job in jobs]))


if __name__ == "__main__":
    main()
