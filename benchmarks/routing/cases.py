"""The catalogues and labelled messages that search's confidence is fitted to, made by varying a few data sets."""

import json
import random
import re
from dataclasses import dataclass, replace
from itertools import pairwise, product

from benchmarks.routing.sets import MIXED, OWN, SMALL, DataSet
from threadkeep.core.cues import MOST_EARLIER_AGENTS, NO_CUES, Cues

FITTED = ("clinc150", "banking77", "metatool")
"""The public sets whose licences allow shipping weights that were fitted to them. Share-alike sets are not."""

SIZES = (3, 4, 6, 10, 20, 60)
EXAMPLES = ((0,), (1,), (2, 3), (5,), (10,), MIXED)
REQUESTS, STRAYS, TURNS = 120, 40, 100
"""How many of each a catalogue is given. A whole set gets several times as many."""
GOES_BACK = 0.25
"""How often a change of agent is to an earlier one, where there is one."""
ASKED = {"a reply": (35, 30, 35), "a request": (7, 33, 60)}
"""How often the answer before a message has asked for a detail, has asked any other question, or has not asked."""

OPENERS = ("Also, ", "Now ", "And ", "Next, ", "Okay, ", "One more thing: ", "Thanks. ", "Great. ", "Actually, ")
FILLERS = re.compile(
    r"\b(?:i|i'm|i'd|me|my|you|your|we|a|an|the|to|of|for|on|in|at|is|are|am|be|was|do|does|did|can|could|would|will"
    r"|please|need|want|like|know|tell|let|it|that|this|there|have|has|and|if|so|with|about|what|what's|help)\b(?!')"
)
CYRILLIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "абцдефгхижклмнопчрстувшщыз")


@dataclass(frozen=True)
class Message:
    """`agent` should take it. `origin` is the set that it is from, and `last` the agent that answered before it."""

    text: str
    agent: str | None
    origin: str
    last: str | None = None
    is_request: bool = True
    cues: Cues = NO_CUES


@dataclass(frozen=True)
class Case:
    origin: str
    kind: str
    agents: list[dict]
    messages: list[Message]

    def with_cues(self, chance):
        """Gives each later message some earlier agents, and an answer before it that may have been a question."""

        def cued(message):
            others = [agent["name"] for agent in self.agents if agent["name"] not in (message.last, message.agent)]
            earlier = some(others, chance.randint(0, MOST_EARLIER_AGENTS), chance)
            by_chance = len(earlier) / (len(others) + 1)
            if earlier and message.agent != message.last and chance.random() < GOES_BACK + (1 - GOES_BACK) * by_chance:
                earlier[0] = message.agent
            is_reply = message.agent == message.last and not message.is_request
            [asked] = chance.choices(["detail", "question", None], ASKED["a reply" if is_reply else "a request"])
            return replace(message, cues=Cues(tuple(earlier), asked))

        return replace(self, messages=[cued(each) if each.last else each for each in self.messages])


@dataclass(frozen=True)
class Source:
    """A catalogue with its requests, requests that it should refuse, and replies to its agents (None: to any)."""

    name: str
    agents: list[dict]
    requests: list[Message]
    strays: list[Message]
    replies: dict[str | None, list[str]]

    @classmethod
    def of(cls, name, data, replies):
        firsts = [Message(first.text, first.agent, name) for [first] in data.requests]
        return cls(name, data.agents, [m for m in firsts if m.agent], [m for m in firsts if not m.agent], replies)

    def keeping(self, counts):
        return replace(self, agents=DataSet(self.name, self.agents, []).keeping(*counts).agents)

    def sample(self, size, chance):
        """Some of the agents. A few requests for the others, which are hard to tell from theirs, are to be refused."""
        weights = [6 if agent["name"] in self.replies else 1 for agent in self.agents]
        order = sorted(zip(weights, self.agents, strict=True), key=lambda pair: chance.expovariate(pair[0]))
        agents = [agent for _, agent in order[:size]]
        names = {agent["name"] for agent in agents}
        others = [replace(m, agent=None) for m in self.requests if m.agent not in names]
        strays = self.strays + some(others, len(self.strays) // 20, chance)
        return replace(self, agents=agents, requests=[m for m in self.requests if m.agent in names], strays=strays)

    def merged(self, count):
        """Broad agents, each with the tasks of several. Neighbours by name are often on one subject."""
        groups = [self.agents[start : start + count] for start in range(0, len(self.agents), count)]
        owner = {agent["name"]: group[0]["name"] for group in groups for agent in group}
        agents, replies = [], {None: self.replies[None]}
        for group in groups:
            examples = [text for texts in zip(*(agent["examples"] for agent in group), strict=False) for text in texts]
            description = " ".join(agent["description"].rstrip(".") + "." for agent in group)
            agents.append({"name": group[0]["name"], "description": description, "examples": examples})
            if own := [text for agent in group for text in self.replies.get(agent["name"], ())]:
                replies[group[0]["name"]] = own
        requests = [replace(m, agent=owner[m.agent]) for m in self.requests]
        return replace(self, agents=agents, requests=requests, replies=replies)

    def with_catch_all(self, chance):
        """One more agent, for general questions, whose examples have little in common."""
        general = some(
            [m for m in self.strays if m.origin == self.name], 10 + 2 * len(self.requests) // len(self.agents), chance
        )
        agent = {"name": "general", "description": "general questions", "examples": [m.text for m in general[:10]]}
        requests = self.requests + [replace(m, agent="general") for m in general[10:]]
        strays = [m for m in self.strays if m.origin != self.name]
        return replace(self, agents=[*self.agents, agent], requests=requests, strays=strays)

    def reworded(self, change, *, examples=True):
        def messages(given):
            return [replace(m, text=change(m.text)) for m in given]

        agents = [a | {"examples": list(map(change, a["examples"]))} for a in self.agents] if examples else self.agents
        return replace(self, agents=agents, requests=messages(self.requests), strays=messages(self.strays))

    def in_unknown_script(self):
        """In letters that the encoder cannot read, so that only shared words are left to go by."""

        def change(text):
            return " ".join(without_fillers(text)).translate(CYRILLIC)

        replies = {agent: list(map(change, texts)) for agent, texts in self.replies.items()}
        return replace(self.reworded(change), replies=replies)

    def grown(self, corrections):
        """With requests that went wrong added as examples."""
        agents = [
            agent | {"examples": agent["examples"] + [m.text for m in corrections if m.agent == agent["name"]]}
            for agent in self.agents
        ]
        learned = {m.text for m in corrections}
        return replace(self, agents=agents, requests=[m for m in self.requests if m.text not in learned])

    def case(self, kind, chance, times=1, *, turns=True):
        requests = some(self.requests, times * REQUESTS, chance)
        # Our own strays are worded like requests, and so the most telling. They are kept even beside few requests.
        most = STRAYS if self.name == "own" and kind != "sample" else min(times * STRAYS, len(requests) // 3 + 1)
        strays = some(self.strays, most, chance)
        later = [self.turn(chance) for _ in range(min(TURNS, 2 * len(requests)) if turns else 0)]
        return Case(self.name, kind, self.agents, [*requests, *strays, *later])

    def turn(self, chance):
        """A later message of a conversation: a reply, a request for the same agent or another, or a stray one."""
        names = [agent["name"] for agent in self.agents]
        last = chance.choice([name for name in names if name in self.replies] or names)
        general, own = self.replies[None], self.replies.get(last, self.replies[None])
        closer = chance.choice([text for text in (*general[:20], *own, *own) if text.endswith(".")])
        kind = chance.choices(["reply", "general", "again", "switch", "back", "stray"], [38, 18, 12, 25, 4, 3])[0]
        if kind == "back" and own is not general:  # To an earlier subject, or search had picked the wrong agent.
            return Message(chance.choice(own), last, self.name, chance.choice(names), is_request=False)
        if kind in ("reply", "general"):
            text = chance.choice(own if kind == "reply" else general)
            text = chance.choices([text, f"{closer} {text}", f"{text} {chance.choice(own)}"], [6, 2, 1])[0]
            return Message(text, last, self.name, last, is_request=False)
        if kind == "stray" and self.strays:
            return replace(chance.choice(self.strays), agent=last, last=last, is_request=False)
        request = chance.choice([m for m in self.requests if (m.agent == last) == (kind == "again")] or self.requests)
        text, detail = request.text, chance.choice(self.replies.get(request.agent, general))
        forms = [text, chance.choice(OPENERS) + text, f"{closer} {text}", f"{text.rstrip('.?')}. {detail}"]
        return replace(request, text=chance.choices(forms, [4, 2, 3, 1])[0], last=last)


def some(items, count, chance):
    return chance.sample(items, min(count, len(items)))


def as_command(text):
    """As people talk to a speaker or type in a search box."""
    return " ".join(without_fillers(text)[:4])


def without_fillers(text):
    """Its words, but for the little ones that many languages do without."""
    return FILLERS.sub("", text.lower()).split() or text.lower().split()


def make_cases(folder, mistakes, *, multilingual):
    """`mistakes(agents, requests)` gives those of the requests that search gets wrong."""
    chance = random.Random(0)
    lines = (OWN / "replies.jsonl").read_text(encoding="utf-8").splitlines()
    replies = {each["agent"]: each["replies"] for each in map(json.loads, lines)}
    clinc, banking, tools = (Source.of(name, DataSet.read(folder / name), replies) for name in FITTED)
    own = {name: DataSet.read(OWN / name) for name in ("company", "home", *SMALL)}
    company = Source.of("own", own["company"], replies)

    def as_strays(source, count):
        return [replace(m, agent=None) for m in some(source.requests, count, chance)]

    sources = (
        replace(clinc, strays=clinc.strays + as_strays(tools, 30)),
        replace(banking, strays=clinc.strays + company.strays + as_strays(tools, 100)),
        replace(tools, strays=clinc.strays + as_strays(banking, 100)),
    )
    if multilingual:
        # Such an encoder is mostly given other languages, in which only our own catalogues have requests.
        yield from _in_other_languages(chance)
        for size, counts in product(SIZES, EXAMPLES[1::2]):
            yield sources[0].sample(size, chance).keeping(counts).case("sample", chance)
    else:
        yield from _public(sources, folder, mistakes, chance)
    for name, data in own.items():
        source = Source.of("own", data, replies)
        written = [
            Message(turn.text, turn.agent, "own", before.agent, is_request=turn.agent != before.agent)
            for dialogue in data.conversations
            for before, turn in pairwise(dialogue)
        ]
        for counts in ((10,), (2,), (0,)):
            case = source.keeping(counts).case(name if counts == (10,) else f"{name}, examples {counts}", chance, 2)
            yield replace(case, messages=case.messages + written)
    for source in (company, Source.of("own", own["home"], replies)):
        for size in SIZES[:-1] * 2:
            yield source.sample(size, chance).keeping(chance.choice(EXAMPLES)).case("sample", chance)
        for size in () if multilingual else (2, 3, 5, 15):
            yield source.sample(size, chance).keeping((3,)).in_unknown_script().case("script", chance)


def _public(sources, folder, mistakes, chance):
    for source in sources:
        yield source.case("whole", chance, 13)
        for counts in ((0,), (3,), MIXED):
            yield source.keeping(counts).case(f"examples {counts}", chance, 3)
        for size in SIZES:
            for counts in EXAMPLES:
                yield source.sample(size, chance).keeping(counts).case("sample", chance)
        for size, count, counts in ((12, 3, (3,)), (30, 3, (10,)), (60, 3, (0,)), (60, 3, (10,)), (200, 5, (10,))):
            part = source.sample(size, chance)
            part = replace(part, agents=sorted(part.agents, key=lambda agent: agent["name"]))
            yield part.merged(count).keeping(counts).case("broad", chance, 2)
        yield source.grown(mistakes(source.agents, _traffic(folder, source, chance))).case("grown", chance, 4)
        yield source.reworded(as_command, examples=False).case("keywords", chance, turns=False)
    for size, counts in ((4, (3,)), (12, (5,)), (30, (10,)), (64, (5,)), (64, (10,)), (150, (10,))):
        part = sources[0].sample(size, chance).keeping(counts)
        yield part.reworded(as_command).case("commands", chance, 2, turns=False)
        yield part.with_catch_all(chance).case("catch-all", chance, 2)
        yield sources[0].sample(size // 2, chance).keeping(counts).in_unknown_script().case("script", chance)


def _in_other_languages(chance):
    """English catalogues, with messages that share no words with them."""
    replies = {None: (OWN / "replies-in-other-languages.txt").read_text(encoding="utf-8").splitlines()}
    for name in ("company", "home"):
        source = Source.of("own", DataSet.read(OWN / name, "other-languages.jsonl"), replies)
        for size in (*SIZES, *SIZES):
            yield source.sample(size, chance).keeping(chance.choice(EXAMPLES)).case("other languages", chance)
        yield source.case(f"{name}, other languages", chance)


def _traffic(folder, source, chance):
    """Requests to learn from: the set's own file of them, or else half of its requests."""
    if (file := folder / source.name / "traffic.jsonl").exists():
        lines = map(json.loads, file.read_text(encoding="utf-8").splitlines())
        return [Message(each["query"], each["agent"], source.name) for each in lines]
    return some(source.requests, len(source.requests) // 2, chance)
