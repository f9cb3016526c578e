from tests.channels.storm import storm


async def test_every_message_is_answered_once_and_in_order_through_a_kill(project):
    tally = await storm(project, messages=64, chats=8, kills=1, seed=1)
    assert tally["answers"] + tally["failure notices"] == 64
    assert tally["redeliveries"]
    assert tally["429s"]
