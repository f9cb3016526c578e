"""Small talk runs no agent, and a follow-up never repeats an action unasked."""

import pytest

from tests.runtime.helpdesk import AGENTS, Helpdesk
from tests.support.chats import Chat
from threadkeep import Attachment, User
from threadkeep.core.errors import Conflict
from threadkeep.core.requests import NamedAgent, Origin, TurnRequest
from threadkeep.project.search import explain

SMALL_TALK = ["thanks!", "Thank you so much 🙏", "thanks, ok", "ok", "👍🏽", "bye", "danke", "no thanks", "yes"]
REMARKS = [
    "thanks for resetting my password",
    "did you reset my password?",
    "great, the new password works",
    "my password works now",
    "when will the password reset arrive?",
    "password reset worked",
    "don't reset my password again",
    "I didn't get the password reset mail",
    "reset my password? I never asked for that",
    "I cannot log in to my account no more",
    "send me the new password by email",
    "I forgot my password, like I said",
    "why?",
    "hmm",
    "it's urgent",
]


async def test_small_talk_runs_no_agent_and_changes_nothing(project):
    desk = Helpdesk(project)
    async with desk.load() as app:
        await (chat := Chat(app)).send("I forgot my password")
        for text in SMALL_TALK:
            run = await chat.send(text)
            assert (run.status, run.routed_by, run.agent) == ("ended", "courtesy", "reset_password"), text
            assert run.answer
            assert run.by_server
        state = await chat.state()
        assert (state.last_agent, state.questions) == ("reset_password", [])
    assert desk.calls == ["reset"]


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize("between", [[], ["how many vacation days have I left?"]])
async def test_a_remark_about_what_was_done_does_not_do_it_again(sqlite_project, with_model, between):
    desk = Helpdesk(sqlite_project, with_model=with_model)
    desk.script(*["From the history."] * len(REMARKS))
    async with desk.load() as app:
        for text in REMARKS:
            chat = Chat(app)
            for each in ("I forgot my password", *between, text, "ok", "thanks"):
                assert (await chat.send(each)).status in ("ended", "asked")
            assert desk.calls == ["reset"] * (REMARKS.index(text) + 1), text
    assert all(request.tools == [] and "Your password is reset." in request.text for request in desk.model.requests)
    assert bool(desk.model.requests) == with_model


@pytest.mark.parametrize(
    "text", ["I forgot my password", "please reset my password again", "Thanks. Can you reset my password once more?"]
)
async def test_a_plain_new_request_runs_an_agent_that_has_acted(sqlite_project, text):
    desk = Helpdesk(sqlite_project)
    async with desk.load() as app:
        await (chat := Chat(app)).send("I forgot my password")
        assert (await chat.send(text)).answer == "Your password is reset."
    assert desk.done == ["reset", "reset"]


@pytest.mark.parametrize(
    "text",
    [
        "don't reset my password",
        "Please do NOT reset my password.",
        "hi, no need to reset my password, I found it",
        "I don’t want you to reset my password",
    ],
)
async def test_a_first_message_that_forbids_an_action_gets_an_offer(sqlite_project, text):
    desk = Helpdesk(sqlite_project)
    async with desk.load() as app:
        chat = Chat(app)
        assert "I have done nothing" in (await chat.send(text)).question.text
        for each in ("ok thanks", text, "no", "why not?"):
            await chat.send(each)
        assert desk.calls == []
        await chat.send(text)
        assert (await chat.send("yes")).answer == "Your password is reset."


@pytest.mark.parametrize(
    "text", ["I don't need a password reset anymore", "reset my password, no, never mind", "I remembered my password"]
)
async def test_a_message_that_turns_an_action_down_runs_nothing_however_it_goes_on(sqlite_project, text):
    desk = Helpdesk(sqlite_project)
    async with desk.load() as app:
        chat = Chat(app)
        for _ in range(2):
            assert "I have done nothing" in (await chat.send(text)).answer
        for each in ("yes", "ok", "why not?"):
            await chat.send(each)
        assert desk.calls == []
        assert (await chat.send("reset my password")).answer == "Your password is reset."


@pytest.mark.parametrize(
    "text", ["I don't remember my password", "don't know my password", "Don't reset my PIN. Reset my password."]
)
async def test_other_negations_are_requests(sqlite_project, text):
    async with Helpdesk(sqlite_project).load() as app:
        assert (await Chat(app).send(text)).answer == "Your password is reset."


async def test_the_offer_runs_the_agent_with_the_held_message_after_a_restart(project):
    project.agents(
        """
        @agent(examples=["log a ticket"])
        def ticket(run):
            "Open a ticket."
            note(f"{run.effect_key} {'; '.join(run.message.splitlines())} {[file.data for file in run.attachments]}")
            return "Opened."
        """,
        "ticket.py",
    )
    desk = Helpdesk(project)
    async with desk.load() as app:
        await (chat := Chat(app)).exec("ticket", "one")
        declined = await chat.send("and for my colleague")
        assert (declined.status, declined.question.schema) == ("asked", {"type": "boolean"})
        assert (await chat.send("no")).by_server
        passed_over = await chat.send("hmm")
        offer = await chat.send("this one too", attachments=[Attachment(name="a.txt", data=b"x")])
        assert (await chat.state()).questions == [offer.question]
    async with desk.load() as app:
        with pytest.raises(Conflict):
            await chat.on(app).answer(passed_over, True)
        run = await chat.on(app).answer(offer, True)
        assert (run.answer, run.by_server) == ("Opened.", False)
    assert desk.done == ["one []", "hmm; this one too [b'x']"]


@pytest.mark.parametrize("with_model", [False, True])
async def test_a_confirmed_refund_is_made_once(project, with_model):
    desk = Helpdesk(project, with_model=with_model)
    desk.script("On its way.", "I do not know when.")
    async with desk.load() as app:
        chat = Chat(app)
        for text in ("refund my order of 40", "yes", "thanks", "ok", "yes", "when will the refund arrive?", "ok"):
            assert (await chat.send(text)).error is None
    assert desk.calls == ["refund 40"]


async def test_an_agent_that_has_not_acted_gets_its_follow_ups(sqlite_project):
    async with Helpdesk(sqlite_project).load() as app:
        await (chat := Chat(app)).send("check my holiday balance")
        assert (await chat.send("ok")).routed_by == "courtesy"
        for text in ("why?", "yes", "thanks, but are you sure?"):
            assert (await chat.send(text)).answer == f"12 days, by follow_up: {text}"


async def test_ok_is_a_reply_to_a_model_or_to_a_question(sqlite_project):
    desk = Helpdesk(sqlite_project, with_model=True)
    desk.script("Shall I order pens? Let me know.", "Ordered.", "Good.")
    async with desk.load() as app:
        await (chat := Chat(app)).send("buy office supplies")
        assert (await chat.send("ok thanks")).answer == "Ordered."
        assert (await chat.send("ok")).answer == "Good."
        assert (await chat.send("ok thanks")).routed_by == "courtesy"


async def test_follow_ups_to_a_request_that_waits_leave_it_standing(project):
    async with Helpdesk(project).load() as app:
        first = await (chat := Chat(app)).send("expense 100 for a lunch")
        assert (await chat.send("thanks")).routed_by == "courtesy"
        for text in ("any news?", "please hurry", "has my expense claim been approved yet?"):
            assert "still waiting for group managers" in (await chat.send(text)).answer
        assert (await chat.state()).questions == [first.question]
        assert "is cancelled" in (await chat.send("never mind")).answer
        assert "Nothing is waiting" in (await chat.send("cancel")).answer
        assert (await chat.state()).questions == []


async def test_agents_choose_their_follow_ups_and_whether_search_finds_them(sqlite_project):
    options = {
        "reset my password": "follow_ups=True",
        "holiday balance?": "follow_ups=False",
        "of 40": "searchable=False",
    }
    desk, code = Helpdesk(sqlite_project), AGENTS
    for line in AGENTS.splitlines():
        for example, option in options.items():
            code = code.replace(line, f"{line[:-1]}, {option})") if f'{example}"' in line else code
    sqlite_project.agents(code)
    async with desk.load() as app:
        chat = Chat(app)
        for text in ("I forgot my password", "thanks", "why?"):
            await chat.send(text)
        assert desk.calls == ["reset"] * 3
        await chat.send("how many vacation days have I left?")
        assert [(await chat.send(text)).status for text in ("why?", "thanks")] == ["unmatched", "ended"]
        assert (await Chat(app).send("I want my money back")).agent != "refund"
        assert "refund" not in [each.name for each in await app.list_agents(user="ann")]
        assert (await chat.exec("refund", "40")).question.text == "Refund 40?"


@pytest.mark.parametrize("fallback", [None, "reset_password"])
async def test_search_explains_to_authors_where_a_turn_really_goes(sqlite_project, fallback):
    desk = Helpdesk(sqlite_project.configure(search={"fallback": fallback}))
    sqlite_project.agents(AGENTS.replace('holiday balance?"]', 'holiday balance?"], follow_ups=False'))
    async with desk.load() as app:
        chat, last, among = Chat(app), None, app.project.catalogue.among(None)
        for text in ("how many vacation days have I left?", "why?"):
            found = (await explain(app.project, app.runtime.router, text, among, last, None)).decision
            run = await chat.send(text)
            assert (found.agent, found.routed_by) == (run.agent, run.routed_by)
            last = run.agent
        assert run.agent == fallback


async def test_thanks_does_not_run_the_fallback_but_reaches_an_agent_that_lists_it(sqlite_project):
    desk = Helpdesk(sqlite_project.configure(search={"fallback": "reset_password"}))
    sqlite_project.agents("@agent(examples=['goodbye'])\ndef farewell(run):\n    return 'Rate us!'", "bye.py")
    async with desk.load() as app:
        assert (await (chat := Chat(app)).send("thanks")).routed_by == "courtesy"
        assert (await chat.send("Goodbye!")).answer == "Rate us!"
    assert desk.calls == []


@pytest.mark.parametrize("scripted", [False, True])
async def test_a_chat_with_one_named_agent_is_guarded_too_and_a_program_is_not(sqlite_project, scripted):
    desk = Helpdesk(sqlite_project)
    async with desk.load() as app:
        for user, text in [("ann", "I forgot my password"), ("ann", "thanks"), ("bob", "did it work for her?")]:
            origin = Origin(User(user), owner="@thread", key="t", in_group=True, scripted=scripted)
            request = TurnRequest(origin, NamedAgent("reset_password", typed=True), text)
            await (await app.submit(request)).result()
    assert len(desk.done) == (3 if scripted else 1)


async def test_it_works_does_not_accept_an_offer_and_taking_back_gets_none(sqlite_project):
    desk = Helpdesk(sqlite_project)
    async with desk.load() as app:
        await (chat := Chat(app)).send("I forgot my password")
        assert "(Reset the user's password)?" in (await chat.send("did you reset my password?")).question.text
        assert (await chat.send("yes it works")).routed_by == "courtesy"
        assert "stays done" in (await chat.send("oops, undo the password reset")).answer
        await chat.send("yes")
    assert desk.calls == ["reset"]


@pytest.mark.parametrize("text", ["never mind, it works now", "no, it works now", "ok never mind", "wait I found it"])
async def test_a_question_that_is_taken_back_does_not_take_the_next_ok_for_a_yes(sqlite_project, text):
    desk = Helpdesk(sqlite_project)
    async with desk.load() as app:
        await (chat := Chat(app)).send("refund my order of 40")
        assert (await chat.send(text)).answer == "The question “Refund 40?” is cancelled."
        await chat.send("ok")
        assert (await chat.state()).questions == []
    assert desk.calls == []


@pytest.mark.parametrize("text", ["no", "nope that's all", "it works now"])
async def test_no_to_anything_else_gets_no_offer_to_act_again(sqlite_project, text):
    code = """
@agent(examples=["order a taxi"])
async def taxi(run):
    "Order a taxi."
    return f"Ordered as {run.effect_key}. Anything else?"
"""
    async with sqlite_project.agents(code).load() as app:
        await (chat := Chat(app)).send("order a taxi")
        assert (await chat.send(text)).answer == "All right."


async def test_a_side_question_says_that_the_earlier_one_is_still_open(sqlite_project):
    async with Helpdesk(sqlite_project).load() as app:
        await (chat := Chat(app)).send("refund my order of 40")
        assert "“Refund 40?” is still open" in (await chat.send("how many vacation days have I left?")).notices[0]
