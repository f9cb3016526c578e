"""Small talk, and requests told from remarks. The cases are model-labelled."""

import pytest

from threadkeep.core.answers import is_cancel
from threadkeep.search import AgentTexts
from threadkeep.search.phrasing import forbids, phrasing, turns_down
from threadkeep.search.small_talk import SmallTalk, small_talk

TICKETS = AgentTexts(
    "open_ticket", "Open a ticket with IT.", ("my laptop is broken", "report a fault", "cancel a visit")
)


@pytest.mark.parametrize(
    "text",
    [
        "THANKS!!!",
        "thanksss",
        "Great, thank you very much for your help.",
        "ty :)",
        "Much appreciated, have a nice day!",
        "that's all I needed, cheers",
        "Vielen Dank",
        "merci beaucoup",
        "ありがとうございます",
        "Спасибо!",
        "🙏🙏",
        "thanks for booking my flight to Rome",
        "Perfect, that worked. Thanks again",
    ],
)
def test_thanks(text):
    assert SmallTalk.THANKS in small_talk(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "thanks, and a hotel",
        "thanks, Friday",
        "thanks for that whats the weather",
        "thanks for the flight now book a hotel",
        "thanks for resetting it but it does not work",
        "thanks for nothing. Get me a person",
        "ok?",
        "ok 2",
        "not ok",
        "👎",
        "please",
        "again",
        "thanks " * 100,
    ],
)
def test_anything_more_is_not_small_talk(text):
    assert not small_talk(text)


def test_only_a_bare_cancel_is_one():
    assert all(map(is_cancel, ["Cancel!", "cancel that, please", "nevermind", "I changed my mind"]))
    assert not any(map(is_cancel, ["cancel my flight", "cancel?", "don't cancel", "the stop button is broken"]))


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("request", ["My laptop is broken!", "my laptop is slow", "open another ticket", "cancel a visit on Monday"]),
        ("request", ["Could you report the printer too?", "It worked. Now I need a new mouse", "report the lift"]),
        ("question", ["did you open the ticket", "can you check the ticket's status?", "and when will they come?"]),
        ("unclear", ["my laptop is working now", "ticket received", "I need it today", "打开"]),
        ("unclear", ["can you add to the ticket that it is urgent", "my laptop is broken, like I said"]),
        ("undo", ["don't open a ticket", "never mind, it is fixed", "please withdraw the ticket"]),
    ],
)
def test_phrasing(kind, texts):
    assert [phrasing(text, TICKETS) for text in texts] == [kind] * len(texts)


TAXI = AgentTexts("taxi", "Order a taxi.", ("I need a cab to the airport", "get me a ride to the station"))


@pytest.mark.parametrize(
    "text",
    [
        "I dont need a taxi anymore",
        "never mind the taxi",
        "no taxi needed",
        "taxi not needed",
        "I already have a taxi",
        "order a taxi, actually no, never mind",
        "Hi, please cancel my cab. The meeting is off.",
        "I want to cancel the taxi",
        "Bitte kein Taxi bestellen",
        "Das Taxi bitte nicht bestellen",
        "No quiero un taxi",
        "plus besoin de taxi",
    ],
)
def test_turning_down_what_an_agent_provides(text):
    assert forbids(text, TAXI) or turns_down(text, TAXI)


@pytest.mark.parametrize(
    "text",
    [
        "I don't want to walk, so a taxi",
        "I don't need a big taxi, order a small one",
        "order a taxi, never mind the cost",
        "cancel my train and order a taxi",
        "kein Taxi in Sicht",
        "no tengo taxi",
    ],
)
def test_negations_that_turn_nothing_down(text):
    assert not forbids(text, TAXI)
    assert not turns_down(text, TAXI)


def test_a_wish_about_the_thing_that_was_provided_is_no_new_request():
    assert phrasing("I need the taxi at 5", TAXI) == "unclear"
    assert phrasing("I need a taxi at 5", TAXI) == "request"


@pytest.mark.parametrize("text", ["I found my laptop broken", "I don't want my laptop to sleep"])
def test_a_fault_that_is_put_as_a_negation_is_still_reported(text):
    assert not turns_down(text, AgentTexts("tickets", "Open a ticket for something broken.", ("my laptop is slow",)))


@pytest.mark.parametrize("text", ["never mind", "cancel my order, forget it"])
def test_an_agent_that_cancels_gets_a_second_thought(text):
    assert not turns_down(text, AgentTexts("cancel_order", "Cancel an order.", ("never mind",)))


@pytest.mark.parametrize("description", ["Order or cancel a taxi.", "Manage taxi bookings.", "Cancel a taxi."])
def test_an_agent_that_may_cancel_gets_a_cancellation(description):
    assert not turns_down("cancel my taxi", AgentTexts("taxi", description))
