"""A workflow behind a Telegram bot."""

from tests.channels.fake_telegram import TOKEN
from tests.workflows.desk import workflow

ANN, BOB, MIA, GROUP = 1, 2, 3, -50
DIRECT = "desk: {type: agent, after: tg, agent: AGENT, key: fixed, message: configured}"
THROUGH = """
between: {type: function, after: tg, function: "desk.steps:same"}
desk: {type: agent, after: between, agent: AGENT}
"""
IDENTIFY = """
from threadkeep import User
def identify(who):
    return User(who.name.lower(), who.name, groups=("managers",) if who.name == "Eve" else ())
"""


def bot(project, tg, nodes, agent="keep", allow="everyone"):
    trigger = f'tg: {{type: telegram, token: "{TOKEN}", api_url: "{tg.url}", allow: {allow}}}\n'
    return workflow(project, trigger + nodes.replace("AGENT", agent)).load(mode="server")


async def reply(tg, user, text, chat=None):
    count = len(tg.posts_in(chat or user))
    await tg.say(user, f"@desk_bot {text}" if chat else text, chat)
    return (await tg.texts(count + 1, chat or user))[count]
