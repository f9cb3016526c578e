import random
from dataclasses import replace

import pytest

from benchmarks.routing import fit
from benchmarks.routing.cases import Case, Message
from tests.search.catalogues import COMPANY, DESK, entries
from threadkeep.core.cues import NO_CUES, Cues
from threadkeep.search import AgentTexts, confidence, rule
from threadkeep.search.confidence import Crowd, Evidence, Ranking

KINDS = ["english", "multilingual"]
TWINS = [AgentTexts(f"{city}_rooms", f"Book a meeting room in {city}.") for city in ("Oslo", "Madrid")]


def ranking(scores, kind="english", text="I need a thing done"):
    candidates = [
        Evidence(agent, "", (), score=score, likeness=score, examples=5, familiarity=0.5)
        for agent, score in sorted(scores.items(), key=lambda pair: -pair[1])
    ]
    return Ranking(text, candidates, Crowd(agents=len(scores), chance=0.2), kind, follow_up=0.2, off_topic=0.3)


def decision(scores, kind, last=None, strictness=1, limit=3):
    return rule.judge([ranking(scores, kind)], confidence.shipped(kind), last, NO_CUES, strictness, limit).decision


@pytest.mark.parametrize("kind", KINDS)
def test_a_decision_is_consistent_whatever_the_scores(kind):
    chance = random.Random(3)
    for _ in range(500):
        scores = {name: chance.uniform(-0.1, 1) for name in "abcde"[: chance.randint(1, 5)]}
        last, limit = chance.choice([None, "a", "unranked"]), chance.randint(1, 4)
        made = decision(scores, kind, last, limit=limit)
        offered = [match.agent for match in made.matches]
        if made.routed_by == "search":
            assert offered[0] == made.agent
            assert 0 < made.confidence <= 1
        else:
            assert (made.agent, made.tied, made.confidence) == (last, False, None)
        if made.tied:
            assert 2 <= len(offered) <= limit
            assert last not in offered


@pytest.mark.parametrize("kind", KINDS)
def test_going_back_is_easier_than_going_on_and_leaving_is_harder_after_a_question(kind):
    def switches(cues):
        others = dict.fromkeys("cdefghij", 0)
        rankings = [replace(ranking({"a": 0.45, "b": n / 200} | others, kind), follow_up=0.8) for n in range(300)]
        made = [rule.judge([each], confidence.shipped(kind), "a", cues, 1, 3).decision for each in rankings]
        return sum(each.agent == "b" for each in made)

    assert switches(Cues(("b",))) > switches(NO_CUES) == switches(Cues(("c",))) > switches(Cues(asked="question"))
    assert switches(Cues(asked="question")) > switches(Cues(asked="detail")) > 0


@pytest.mark.parametrize("kind", KINDS)
def test_confidence_falls_as_a_rival_comes_closer(kind):
    made = [decision({"a": 0.7, "b": rival}, kind) for rival in (0.1, 0.4, 0.6, 0.69)]
    assert [each.confidence for each in made] == sorted((each.confidence for each in made), reverse=True)
    assert (made[0].tied, made[-1].tied) == (False, True)


@pytest.mark.parametrize("kind", KINDS)
def test_each_step_of_strictness_refuses_more(kind):
    def refused(strictness):
        return sum(decision({"a": n / 200}, kind, strictness=strictness).agent is None for n in range(200))

    counts = [refused(strictness) for strictness in (0, 0.9, 1, 1.1, 2)]
    assert counts[0] == 0
    assert counts == sorted(set(counts))


def test_a_sentence_without_spaces_is_not_taken_for_one_word():
    assert confidence.wording_features("我想预订明天去上海的机票")["shortness"] < 0.2


async def test_leaving_an_agent_for_one_of_two_is_tied(make_router):
    made = await make_router([*DESK, *TWINS]).route("I need to book a meeting room", among=None, last_agent="leave")
    assert made.tied
    assert {match.agent for match in made.matches[:2]} == {twin.name for twin in TWINS}


async def test_what_search_is_sure_of_is_more_often_right(make_router):
    router, right = make_router(entries(COMPANY)), {True: [], False: []}
    for [first] in COMPANY.requests:
        made = await router.route(first.text, among=None, last_agent=None)
        if made.agent:
            right[made.tied].append(made.agent == first.agent)
    assert sum(right[False]) > 0.92 * len(right[False])
    assert sum(right[True]) < 0.8 * len(right[True])
    assert len(right[True]) < 0.4 * len(right[False])


def test_the_fit_finds_the_probabilities_that_made_its_data():
    chance, case, rows = random.Random(5), Case("own", "", [], [None]), []
    true = confidence.Regression(bias=-1, lead_over_all=8, relative_lead=0)
    for _ in range(4000):
        ranked = ranking({"a": 0.8, "b": chance.uniform(0.3, 0.8)})
        best, *rivals = ranked.candidates
        agent = "a" if chance.random() < true(confidence.right_features(best, rivals)) else "b"
        message = Message("", agent, "own")
        rows += [fit.Row(case, each, [ranked]) for each in (message, replace(message, last="b"))]
    model = fit.fit(rows)
    for lead in (0.05, 0.2, 0.4):
        features = {"lead_over_all": lead, "relative_lead": lead / 0.8}
        assert model.right(features) == pytest.approx(true(features), abs=0.05)
    for name in ("in_scope", "right", "switch", "again"):
        for kind in KINDS:
            assert getattr(model, name).keys() == getattr(confidence.shipped(kind), name).keys()
