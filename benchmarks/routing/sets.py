"""The data sets, and the contenders that are run on them."""

import json
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks import environments
from threadkeep.core.settings import SearchSettings
from threadkeep.search import AgentTexts, Decision, Router
from threadkeep.search.evaluation import Labelled, read_labels

ROOT = Path(__file__).parents[2]
OWN = Path(__file__).parent / "data"
SCRATCH = ROOT / ".scratch"
MIXED = (0, 10, 3, 10)
SMALL = ("shop", "helpdesk", "trips", "writer", "single", "starter")


@dataclass(frozen=True)
class DataSet:
    name: str
    agents: list[dict]
    dialogues: list[list[Labelled]]

    @classmethod
    def read(cls, folder, labels="dev.jsonl"):
        agents = [json.loads(line) for line in (folder / "agents.jsonl").read_text(encoding="utf-8").splitlines()]
        return cls(folder.name, agents, read_labels(folder / labels, [agent["name"] for agent in agents]))

    def keeping(self, *counts):
        """The same set with fewer examples. Agents take the counts in turn."""
        cut = [a | {"examples": a["examples"][: counts[n % len(counts)]]} for n, a in enumerate(self.agents)]
        return replace(self, agents=cut)

    @property
    def requests(self):
        """The first turns."""
        return [dialogue[:1] for dialogue in self.dialogues]

    @property
    def conversations(self):
        return [dialogue for dialogue in self.dialogues if len(dialogue) > 1]


def percent(share):
    return f"{100 * share.count / share.of:.1f}" if share.of else ""


def router_for(agents, encoder, cache="routing-cache", **settings):
    entries = [AgentTexts(agent["name"], agent["description"], tuple(agent["examples"])) for agent in agents]
    return Router(entries, SearchSettings(encoder=encoder, **settings), root=Path.cwd(), cache=SCRATCH / cache)


def route_by(picks):
    """Routes by a table of texts. With no pick, the last agent stays, as in Threadkeep."""

    async def route(text, last, cues):
        return Decision(picks[text], "search") if picks[text] else Decision(last, "follow_up" if last else None)

    return route


def run_peer(jobs, encoder):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "jobs.json")
        file.write_text(json.dumps(jobs))
        environments.run(*environments.SEMANTIC_ROUTER, Path(__file__).with_name("peer.py"), encoder, file)
        return json.loads(file.read_text())
