import random

import pytest

from tests.search.catalogues import COMPANY, DESK, FOLLOW_UPS, entries, picked
from threadkeep.search import AgentTexts
from threadkeep.search.evaluation import evaluate

LOG = "\n".join(f"2026-05-01 10:00:{n:02} ERROR worker-{n} java.io.IOException: broken pipe" for n in range(60))


@pytest.mark.parametrize("last", [None, "office"])
@pytest.mark.parametrize(
    ("message", "agent"),
    [
        ("How much leave do I have?", "leave"),
        ("reset my VPN password", "it_support"),
        ("book me a flight to Lisbon on Friday", "flights"),
        ("BOOK A HOTEL", "hotels"),
        ("what are the office hours?", "office"),
        (f"My VPN fails on this laptop:\n{LOG}", "it_support"),
        (f"{LOG}\nwhy does my VPN do this?", "it_support"),
    ],
    ids=lambda value: value[:30],
)
async def test_a_plain_request_reaches_its_agent(make_router, message, agent, last):
    assert await picked(make_router(), message, last) == (agent, "search")


@pytest.mark.parametrize(
    ("last", "message", "agent"),
    [
        ("flights", "and a hotel there", "hotels"),
        ("hotels", "expense the trip", "expenses"),
        ("hotels", "No, I don't want a hotel room. Find me a flight.", "flights"),
    ],
)
async def test_a_new_subject_switches(make_router, last, message, agent):
    assert await picked(make_router(), message, last) == (agent, "search")


@pytest.mark.parametrize("message", ["yes", "the second one", "x", "maybe", "hmm", "why?", "Ann", "7", "👍", LOG, ""])
async def test_a_follow_up_stays_and_is_no_match(make_router, message):
    router = make_router()
    for entry in DESK:
        assert await picked(router, message, entry.name) == (entry.name, "follow_up")
    assert (await router.search(message, last_agent="flights")).matches == []


@pytest.mark.parametrize("count", [1, 2, len(DESK)])
@pytest.mark.parametrize("message", ["who won the cup in 1998?", "how do I cook risotto?", "yes", "qzxv kjhw"])
async def test_an_unrelated_request_is_refused_and_names_the_nearest(make_router, count, message):
    router = make_router(DESK[:count])
    decision = await router.route(message, among=None, last_agent=None)
    assert (decision.agent, decision.routed_by, len(decision.matches)) == (None, None, min(count, 3))
    assert (await router.search(message)).matches == []


@pytest.mark.parametrize("message", ["", " \n", "🙂🙂", "\x00", "\ud800", "?" * 1_000_000, "z" * 1_000_000], ids=len)
async def test_odd_input_matches_nothing(make_router, message):
    assert await picked(make_router(), message) == (None, None)


async def test_with_no_agents_nothing_matches(make_router):
    assert await picked(make_router([]), "book a flight") == (None, None)
    assert await picked(make_router(), "book a flight", among=frozenset()) == (None, None)
    assert await make_router([]).overlaps() == []


async def test_an_agent_is_found_by_its_name_alone(make_router):
    router = make_router([*DESK, AgentTexts("ParkingPermit", "", ("", " "))])
    assert await picked(router, "I need a parking permit") == ("ParkingPermit", "search")


async def test_an_agent_may_take_what_is_elsewhere_small_talk(make_router):
    router = make_router([*DESK, AgentTexts("greet", "Greet the user.", ("hello",)), AgentTexts("fun", "Tell a joke.")])
    assert await picked(router, "hello") == ("greet", "search")
    assert await picked(router, "tell me a joke") == ("fun", "search")


async def test_an_agent_with_hundreds_of_examples_is_found(make_router):
    examples = tuple(f"{verb} ticket {number}" for verb in ("close", "reopen") for number in range(100))
    router = make_router([*DESK, AgentTexts("tickets", "Manage support tickets.", examples)])
    assert await picked(router, "please reopen ticket 4711") == ("tickets", "search")


@pytest.mark.parametrize(
    ("leave", "password", "request_", "unrelated"),
    [
        ("сколько дней отпуска осталось", "сбросить пароль", "хочу узнать про дни отпуска", "какая завтра погода"),
        ("我还有多少天年假", "重置我的密码", "查询年假天数", "明天会下雨吗"),
        ("วันลาพักร้อนเหลือกี่วัน", "ลืมรหัสผ่าน", "ขอดูวันลาพักร้อน", "พรุ่งนี้ฝนตกไหม"),
        ("मेरी कितनी छुट्टियाँ बची हैं", "पासवर्ड भूल गया", "छुट्टियाँ दिखाओ", "कल मौसम कैसा रहेगा"),
        ("كم رصيد إجازتي", "نسيت كلمة المرور", "أريد رصيد إجازتي", "ما حالة الطقس غدا"),
        ("남은 휴가 일수 알려줘", "비밀번호 초기화", "휴가 며칠 남았어", "내일 날씨 어때"),
        ("wie viele Urlaubstage habe ich noch", "Passwort vergessen", "zeig meine Urlaubstage", "regnet es morgen"),
    ],
    ids=["Russian", "Chinese", "Thai", "Hindi", "Arabic", "Korean", "German"],
)
async def test_examples_in_any_script_match_on_their_words(make_router, leave, password, request_, unrelated):
    router = make_router(
        [AgentTexts("leave", "Leave balance.", (leave,)), AgentTexts("reset", "Passwords.", (password,))]
    )
    assert await picked(router, request_) == ("leave", "search")
    assert await picked(router, password, "leave") == ("reset", "search")
    assert await picked(router, unrelated) == (None, None)


async def test_a_near_tie_is_reported_on_a_first_message_only(make_router):
    twins = [AgentTexts(f"{city}_rooms", f"Book a meeting room in {city}.") for city in ("Oslo", "Madrid")]
    router = make_router([*DESK, *twins])
    result = await router.search("book a meeting room")
    assert result.tied
    assert {match.agent for match in result.matches[:2]} == {"Oslo_rooms", "Madrid_rooms"}
    assert not (await router.search("book a meeting room in Oslo")).tied
    for twin in twins:
        decision = await router.route("book a meeting room", among=None, last_agent=twin.name)
        assert (decision.agent, decision.tied) == (twin.name, False)


async def test_settings_change_what_is_searched_and_returned(make_router):
    assert (await picked(make_router(strictness=0), "how do I cook risotto?"))[1] == "search"
    assert await picked(make_router(), "somewhere to stay in Porto") == ("hotels", "search")
    assert await picked(make_router(strictness=2), "somewhere to stay in Porto") == (None, None)
    assert await picked(make_router(follow_ups=False), "book a hotel", "leave") == ("leave", "follow_up")
    both = "book a flight and a hotel"
    assert len((await make_router(matches=1).search(both)).matches) == 1
    assert len((await make_router(matches=1).search(both, limit=5)).matches) == 2


def numbers(explanation):
    return {(c.agent, key): getattr(c, key) for c in explanation.candidates for key in ("score", "closeness", "needed")}


async def test_hidden_agents_change_no_result(make_router):
    chance, everyone = random.Random(7), entries(COMPANY)
    whole = make_router(everyone)
    for size in (1, 4, 20):
        visible = chance.sample(everyone, size)
        alone, among = make_router(visible), frozenset(entry.name for entry in visible)
        for dialogue in chance.sample(COMPANY.dialogues, 25):
            text, last = dialogue[0].text, chance.choice([None, visible[0].name])
            got = await whole.explain(text, among=among, last_agent=last)
            expected = await alone.explain(text, last_agent=last)
            assert (got.decision.agent, got.reason) == (expected.decision.agent, expected.reason)
            assert numbers(got) == pytest.approx(numbers(expected), abs=0.002)


async def test_every_example_reaches_its_agent_with_scores_in_order(make_router):
    router = make_router(entries(COMPANY))
    for entry in entries(COMPANY):
        for example in entry.examples:
            matches = (await router.search(example)).matches
            scores = [match.score for match in matches]
            assert matches[0].agent == entry.name
            assert [1, *scores, 0] == sorted([1, *scores, 0], reverse=True)


async def test_quality_on_the_company_catalogue(make_router):
    router = make_router(entries(COMPANY))
    report = await evaluate(
        COMPANY.dialogues, lambda text, last, cues: router.route(text, among=None, last_agent=last, cues=cues)
    )
    assert report.accuracy > 0.82
    assert report.wrong_refusals.count < 0.05 * report.wrong_refusals.of
    assert report.right_refusals.count > 0.85 * report.right_refusals.of
    moved = [text for text in FOLLOW_UPS if (await picked(router, text, "rooms"))[0] != "rooms"]
    assert len(moved) <= 3, moved


async def test_an_agent_with_only_a_description_keeps_its_requests(make_router):
    bare = {agent["name"] for agent in COMPANY.agents[::2]}
    requests = [first for first in COMPANY.requests if first[0].agent in bare]

    async def accuracy(*counts):
        router = make_router(entries(COMPANY.keeping(*counts)))
        return (
            await evaluate(
                requests, lambda text, last, cues: router.route(text, among=None, last_agent=last, cues=cues)
            )
        ).accuracy

    assert await accuracy(0, 5) > await accuracy(0) - 0.05


async def test_overlapping_agents_are_named_with_their_texts(make_router):
    assert await make_router().overlaps() == []
    rival = AgentTexts("lodging", "Arrange corporate housing.", ("I need a hotel room", "long-term company flat"))
    overlaps = await make_router([*DESK, rival]).overlaps()
    assert ("lodging", "hotels", "I need a hotel room") in [(o.agent, o.other, o.texts[0]) for o in overlaps]
    assert "Add examples" in str(overlaps[0])
