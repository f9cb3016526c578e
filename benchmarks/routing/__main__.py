"""python -m benchmarks.routing DATA_FOLDER"""

import argparse
import asyncio
from pathlib import Path

from benchmarks.routing import quality, speed
from threadkeep.core.settings import SearchSettings

parser = argparse.ArgumentParser(prog="python -m benchmarks.routing", description="Measure routing, in percent and ms.")
parser.add_argument("data", type=Path, help="a folder of sets, each NAME/agents.jsonl and NAME/dev.jsonl")
parser.add_argument("--only", choices=["quality", "speed"])
parser.add_argument("--encoder", default=SearchSettings().encoder)
parser.add_argument("--second-encoder", help="for quality: the one that gives a second opinion")
parser.add_argument("--no-peer", action="store_true", help="leave out semantic-router")
arguments = parser.parse_args()

data, encoder, with_peer = arguments.data, arguments.encoder, not arguments.no_peer
if arguments.only != "speed":
    asyncio.run(quality.report(data, encoder, arguments.second_encoder, with_peer=with_peer))
if arguments.only != "quality":
    asyncio.run(speed.report(data, encoder, with_peer=with_peer))
