from tests.support.chats import Chat

AGENT = '''
@agent(sets=["n"])
async def echo(run: Run[Shared]) -> Outcome:
    """Repeat a message, or fail."""
    if run.message == "fail":
        raise Failure("No.")
    run.conv.n += 1
    return run.message
'''


async def test_a_long_export_has_each_run_once_and_in_order(project):
    async with project.agents(AGENT).load() as app:
        chat = Chat(app)
        runs = [await chat.exec("echo", message) for message in ["go"] * 20 + ["fail"] * 40 + ["go"] * 35 + ["fail"]]
        document = await app.export_conversation(chat.id, user="ann")
    exported = document["runs"]
    assert sorted(run["id"] for run in exported) == sorted(run.id for run in runs)
    assert [run["turn"] for run in exported] == [run.turn for run in runs]
    assert [each["value"] for each in document["variables"]] == list(range(1, 56))
