"""The demo reads what was said, and never books, cancels or files twice."""

import random
import re
from datetime import date, timedelta

import pytest

from threadkeep.cli.demo import SOURCE
from threadkeep.testing import Chat

FLIGHT = "book me a flight to Lisbon on Friday"
BOOKED = [FLIGHT, "1", "yes"]
HOTEL = "I need a hotel in Rome on Monday for 2 nights"
FORM = "purpose: Fair, cost centre: sales"


@pytest.fixture(scope="module")
def desk():
    with Chat(SOURCE) as chat:
        yield chat


def last_reply(desk, messages):
    desk.new()
    run = [desk.send(message) for message in messages][-1]
    return run.question.text if run.question else run.answer


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["cancel my flight"], "No flight is booked"),
        ([FLIGHT, "2", "no", "ok the first one then"], "^I did not follow that"),
        ([FLIGHT, "1", "cancel my flight"], "No flight is booked"),
        ([*BOOKED, "cancel my flight"], "^Cancel Heron 430"),
        ([*BOOKED, "cancel my flight", "cancel it", "what have I booked?"], "Flight: not booked"),
        ([*BOOKED, "cancel my flight", "don't cancel", "what have I booked?"], "Flight: Heron 430"),
        ([*BOOKED, "cancel the hotel"], "No hotel is booked"),
        (
            [*BOOKED, "and a hotel there", "2", "1", "cancel the hotel but keep the flight"],
            "^Cancel The Tiled[^?]*\\)\\?",
        ),
        ([*BOOKED, "expense the trip", FORM, "cancel my flight"], "expensed, so it cannot be cancelled"),
        (["a flight to New York"], "no flights to New York\\."),
        (["fly on friday to san francisco please"], "no flights to San Francisco\\."),
        ([FLIGHT, "to New York"], "not serve New York\\."),
        (["flight to madird on fri"], "to Madrid on Friday"),
        (["a flight to Rome, not Friday but Saturday"], "to Rome on Saturday"),
        (["a flight to Paris instead of Rome on Sunday, not Monday"], "to Paris on Sunday"),
        ([FLIGHT, "not Friday but Saturday"], "flight .* to Lisbon on Saturday"),
        ([FLIGHT, "1", "no, saturday"], "flight .* to Lisbon on Saturday"),
        ([FLIGHT, "actually Rome"], "flight .* to Rome on Friday"),
        ([HOTEL, "not Monday but Saturday"], "hotel .* 2 nights from Saturday .* in Rome"),
        ([HOTEL, "no hotel, just a flight"], "flight .* to Rome on Monday"),
        (["no hotel, just a flight"], "like to fly"),
        ([FLIGHT, "no flight, just a hotel"], "nights in Lisbon"),
        ([FLIGHT, "I don't need a hotel"], "I have done nothing"),
        ([FLIGHT, "a flight to Lisbon next week"], "Which day"),
        (["a hotel in Paris from Friday to Sunday"], "2 nights from Friday"),
        (["get me a flight to Berlin the day after tomorrow"], f"on {date.today() + timedelta(2):%A}"),
        (["a flight to Rome tomorrow for 2 people"], "one seat"),
        ([FLIGHT, "1", "yes, book the flight"], "^Booked: Heron 430"),
        ([FLIGHT, "1", "yes, book the hotel"], "nights in Lisbon"),
        ([*BOOKED, "move my flight from Friday to Monday"], "on Monday"),
        ([*BOOKED, "and on Monday instead", "1"], "in place of Heron 430"),
        ([*BOOKED, "when does my flight leave?"], "07:20"),
        ([*BOOKED, "thanks"], "You're welcome"),
        ([*BOOKED, "don't expense it"], "I have done nothing"),
    ],
    ids=lambda each: " / ".join(each) if isinstance(each, list) else "",
)
def test_it_does_what_was_said(desk, messages, expected):
    assert re.search(expected, last_reply(desk, messages))


def test_an_old_confirmation_does_not_replace_a_newer_booking(desk):
    last_reply(desk, [FLIGHT])
    old = desk.send("1").question
    for message in ("not Friday but Saturday", "1", "yes"):
        desk.send(message)
    assert "I booked nothing" in desk.call(desk.app.answer, old.id, True).answer
    assert "Saturday" in desk.conv["trip"]["flight"]["description"]


@pytest.mark.parametrize("seed", range(6))
def test_chatter_after_a_booking_and_a_claim_changes_neither(desk, seed):
    chatter = ["thanks", "ok", "yes", "👍", "book it", "do it again", "hmm", "1", "expense it", "did it work?", FLIGHT]
    chatter += ["thanks for booking my flight", "great, thanks for filing that", "yes please", FORM]
    last_reply(desk, [*BOOKED, "expense the trip", FORM] if seed % 2 else BOOKED)
    before = desk.conv["trip"]["flight"]
    for message in random.Random(seed).choices([each for each in chatter if seed % 2 or each != FORM], k=25):
        assert not (desk.send(message).answer or "").startswith(("Booked", "Filed", "Cancelled")), message
    assert desk.conv["trip"]["flight"] == before
