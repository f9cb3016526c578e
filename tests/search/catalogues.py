from benchmarks.routing.sets import OWN, DataSet
from threadkeep.search import AgentTexts

DESK = [
    AgentTexts("leave", "Answer questions about leave and holidays.", ("how many vacation days are left?",)),
    AgentTexts("it_support", "Help with passwords, VPN and laptops."),
    AgentTexts("flights", "Find and book a flight.", ("book me a flight to Paris", "I need to fly to Rome on Monday")),
    AgentTexts(
        "hotels", "Find and book a hotel for the trip.", ("I need a hotel in Rome", "find me a room for two nights")
    ),
    AgentTexts("expenses", "File the trip's costs as an expense claim.", ("file my expenses", "claim this back")),
    AgentTexts("office", "Tell the office's opening hours and address."),
]
COMPANY = DataSet.read(OWN / "company")
FOLLOW_UPS = (OWN / "follow_ups.txt").read_text(encoding="utf-8").splitlines()


def entries(data):
    return [AgentTexts(agent["name"], agent["description"], tuple(agent["examples"])) for agent in data.agents]


async def picked(router, message, last=None, among=None):
    decision = await router.route(message, among=among, last_agent=last)
    return decision.agent, decision.routed_by
