import asyncio
import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.workflows.desk import rows, workflow
from threadkeep.core.errors import InvalidInput, NotFound
from threadkeep.workflows.values import fill_key

KEYED = """
    start: {type: manual}
    desk: {type: agent, after: start, agent: keep, key: "ticket-{{start.ticket.id}}"}
"""


async def say(app, ticket, text, user="ann"):
    return await app.run_workflow("flow", {"ticket": {"id": ticket}, "text": text}, user=user)


async def test_a_missing_null_or_empty_reference_fails_by_name_and_starts_no_conversation(project):
    async with workflow(project, KEYED).load() as app:
        for ticket in ({}, {"id": None}, {"id": ""}, {"id": " "}, {"id": []}, {"id": {"a": 1}}, {"id": 1e30}, "text"):
            run = await app.run_workflow("flow", {"ticket": ticket, "text": "hello"}, user="ann")
            assert (run.status, run.error.code) == ("failed", "missing_reference")
            assert "{{start.ticket.id}}" in run.steps["desk"].error.message
        assert [await rows(app, table) for table in ("conversations", "runs", "queue")] == [0, 0, 0]
    assert project.notes == []


async def test_first_messages_at_once_share_a_conversation_and_an_old_key_resumes(project):
    async with workflow(project, KEYED).load() as one, project.load() as other:
        first = await asyncio.gather(*(say(app, 42, "a") for app in (one, other, one, other)))
        assert sorted(run.answer for run in first) == ["a", "a,a", "a,a,a", "a,a,a,a"]
        assert (await say(one, 43, "b")).answer == "b"
        assert (await say(other, "42", "c")).answer == "a,a,a,a,c"
        assert await rows(one, "conversations") == 2


async def test_a_conversation_is_found_by_its_key_and_only_by_its_owner(project):
    async with workflow(project, KEYED).load() as app:
        run = await say(app, 42, "mine")
        found = await app.get_keyed_conversation("flow", "ticket-42", user="ann")
        assert (found.id, found.conv) == (run.nodes["desk"]["conversation_id"], {"notes": ["mine"]})
        for user, key in (("bob", "ticket-42"), ("ann", "ticket-43")):
            with pytest.raises(NotFound):
                await app.get_keyed_conversation("flow", key, user=user)
        assert (await say(app, 42, "his", user="bob")).answer == "his"


async def test_two_nodes_or_workflows_with_one_key_share_nothing(project):
    nodes = """
        start: {type: manual}
        one: {type: agent, after: start, agent: keep, key: same, message: one}
        two: {type: agent, after: start, agent: keep, key: same, message: two}
    """
    async with workflow(workflow(project, nodes), nodes, "other").load() as app:
        await app.run_workflow("flow", user="ann")
        assert (await app.run_workflow("flow", user="ann")).answer == "one,one\n\ntwo,two"
        assert (await app.run_workflow("other", user="ann")).answer == "one\n\ntwo"


async def test_without_a_key_each_run_and_each_chat_session_has_its_own(project):
    nodes = """
        start: {type: manual}
        chat: {type: chat}
        desk: {type: agent, after: [start, chat], agent: keep}
    """
    async with workflow(project, nodes).load() as app:
        assert [(await app.run_workflow("flow", "a", user="ann")).answer for _ in range(2)] == ["a", "a"]
        session = (await app.run_workflow("flow", "b", user="ann", trigger="chat")).session
        assert (await app.run_workflow("flow", "c", user="ann", trigger="chat")).answer == "c"
        assert (await app.run_workflow("flow", "d", user="bob", trigger="chat", session=session)).answer == "d"
        assert (await app.run_workflow("flow", "e", user="ann", trigger="chat", session=session)).answer == "b,e"
        assert (await app.get_keyed_conversation("flow", session=session, user="ann")).turns == 2
        with pytest.raises(InvalidInput, match="Only a chat trigger"):
            await app.run_workflow("flow", "f", user="ann", session=session)


@pytest.mark.parametrize(
    ("mode", "seen"), [("per_conversation_key", ["a", "b", "a,c"]), ("shared", ["a", "a,b", "a,b,c"])]
)
async def test_keys_see_each_others_files_only_in_a_shared_volume(project, mode, seen):
    nodes = """
        start: {type: manual}
        files: {type: filesystem, mode: MODE}
        desk: {type: agent, after: start, agent: write, key: "{{start.ticket.id}}", files: files}
    """
    async with workflow(project, nodes.replace("MODE", mode)).load() as app:
        assert [(await say(app, key, file)).answer for key, file in (("x", "a"), ("../x", "b"), ("x", "c"))] == seen


async def test_substituted_text_is_not_expanded_again(sqlite_project):
    nodes = """
        start: {type: manual}
        desk: {type: agent, after: start, agent: keep, key: "{{start.ids[1]}}", message: "<{{start.text}}>"}
    """
    async with workflow(sqlite_project, nodes).load() as app:
        given = {"ids": [0, "{{start.secret}}"], "text": "{{start.secret}} ${HOME}", "secret": "s"}
        step = (await app.run_workflow("flow", given, user="ann")).steps["desk"]
        assert step.input == {"message": "<{{start.secret}} ${HOME}>", "key": "{{start.secret}}"}


_VALUES = ["".join(letters) for length in (1, 2) for letters in itertools.product('a-"\\', repeat=length)]
_BETWEEN = st.text('a-"\\', max_size=2)


@settings(max_examples=25)
@given(_BETWEEN, _BETWEEN)
def test_different_values_never_make_the_same_key(first, second):
    template = "{{n[0]}}" + first + "{{n[1]}}" + second + "{{n[2]}}"
    keys = {fill_key(template, {"n": list(values)}) for values in itertools.product(_VALUES, repeat=3)}
    assert len(keys) == len(_VALUES) ** 3


def test_a_key_reads_as_it_is_written_unless_that_is_ambiguous():
    pairs = [("a", "b-c"), ("a-b", "c"), (42, 7.0), ("42", "7")]
    keys = [fill_key("{{n.a}}-{{n.b}}", {"n": {"a": a, "b": b}}) for a, b in pairs]
    assert keys == ["a-b-c", '"a-b"-c', "42-7", "42-7"]
