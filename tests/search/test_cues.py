"""Search is told which agents answered earlier in a conversation, and whether the last answer was a question."""

import random

import pytest

from threadkeep import User
from threadkeep.core.cues import MOST_EARLIER_AGENTS, Cues, asked_in
from threadkeep.search import rule
from threadkeep.store.records import ConversationRow

AGENTS = '''
@agent(examples=["book me a flight to Paris"])
async def flights(run):
    """Find and book a flight."""
    return "From which airport? Any will do."

@agent(examples=["will it rain tomorrow?"])
async def weather(run):
    """Give the weather forecast."""
    return "Sunny."

@agent(examples=["run this month's payroll"], groups=["finance"])
async def payroll(run):
    """Pay salaries."""
    return "Paid."
'''


@pytest.fixture
def given(monkeypatch):
    """The cues of each search."""
    found, decide = [], rule.decide

    async def noting(*args, cues, **options):
        found.append(cues)
        return await decide(*args, cues=cues, **options)

    monkeypatch.setattr(rule, "decide", noting)
    return found


async def test_send_and_search_get_the_same_cues_after_a_restart(project, given):
    ann = User("ann", groups=("finance",))
    async with project.agents(AGENTS).load() as app:
        on = {"conversation_id": (await app.exec_agent("payroll", "go", user=ann)).conversation_id}
        for message in ("will it rain in Rome?", "thanks", "I need a flight to Rome"):
            await app.send(message, user=ann, **on)
    assert given == [Cues(), Cues(("payroll",))]
    given.clear()
    async with project.load() as app:
        await app.search("the nearest", user=ann, **on)
        await app.search("the nearest", user=User("ann"), **on)
        await app.send("the nearest", user=ann, **on)
    both = Cues(("weather", "payroll"), asked="detail")
    assert given == [both, Cues(("weather",), asked="detail"), both]


@pytest.mark.parametrize(
    ("message", "agent"),
    [
        *((each, "flights") for each in ("Rain", "the one with the better weather", "in the rain", "I'm in the rain")),
        *((each, "weather") for each in ("will it rain tomorrow?", "give me the weather forecast")),
    ],
)
async def test_a_bare_phrase_stays_with_the_agent_that_asked_for_a_detail(sqlite_project, message, agent):
    async with sqlite_project.agents(AGENTS).load() as app:
        assert (await app.send(message, user="ann")).agent == "weather"
        asked = await app.exec_agent("flights", "go", user="ann")
        assert (await app.send(message, user="ann", conversation_id=asked.conversation_id)).agent == agent


@pytest.mark.parametrize(
    ("answer", "asked"),
    [
        ("Sorry to hear that. Where is it?", "detail"),
        ("For how many people? Let me know.", "detail"),
        ("Wohin möchten Sie fliegen?", "detail"),
        ("That is what I found. Shall I book it?", "question"),
        ("Hello! What can I do for you?", "question"),
        ("Done. What else do you need?", "question"),
        ("¿En qué puedo ayudarte?", "question"),
        ("Where is it?\nI found it myself.\nDone.", None),
    ],
)
def test_what_an_answer_asks(answer, asked):
    assert asked_in(answer) == asked


def test_the_earlier_agents_are_the_latest_few_other_than_the_last():
    chance, row, answered = random.Random(1), ConversationRow(), []
    for _ in range(300):
        answered.insert(0, chance.choice("abcdef"))
        row.set_last_agent(answered[0])
        last, *earlier = dict.fromkeys(answered)
        assert (row.last_agent, row.cues.earlier_agents) == (last, tuple(earlier[:MOST_EARLIER_AGENTS]))
