import json

import pytest

from threadkeep.core.cues import Cues
from threadkeep.core.errors import ProjectError
from threadkeep.search import Decision
from threadkeep.search.evaluation import Labelled, evaluate, read_labels

AGENTS = ["leave", "flights"]
EXPECTED = [[("a day off, café", "leave")], [("sing", None)]]


def read(tmp_path, name, content):
    file = tmp_path / name
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [[(turn.text, turn.agent) for turn in dialogue] for dialogue in read_labels(file, AGENTS)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"query": "a day off, café", "agent": "leave"}\n{"query": "sing", "agent": null}\n'),
        ("a.txt", '\ufeff\r\n{"Message": "a day off, café", "Agent": "Leave"}\r\n\r\n{"text": "sing", "agent": ""}'),
        ("a.csv", 'query,agent\n"a day off, café",leave\nsing,\n'),
        (
            "a.CSV",
            '\ufeffOur tests,,\r\n,,\r\nAgent, Query ,Note\r\nLEAVE , "a day off, café",x\r\n,,\r\nnone,sing,\r\n',
        ),
        ("a.csv", "sep=;\nquery;agent;\na day off, café;leave;\nsing;;\n"),
        ("a.tsv", '"query"\t"agent"\ra day off, café\tleave\rsing\t\r'),
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, name, content):
    assert read(tmp_path, name, content) == EXPECTED


def test_dialogues_are_read_from_both_formats(tmp_path):
    turns = '{"turns": [{"user": "fly", "agent": "flights"}, {"user": "yes", "agent": "flights"}]}'
    table = "dialogue,query,agent\n1,fly,flights\n1,yes,flights\n"
    expected = [[("fly", "flights"), ("yes", "flights")]]
    assert read(tmp_path, "a.jsonl", turns) == read(tmp_path, "a.csv", table) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "```csv\nquery,agent\nfly,flights\n```\n", "leave out the lines"),
        ("a.jsonl", "\n", "no labelled requests"),
        ("a.jsonl", '{"query": "a", "agent": null}\n{"query"', ":2: each line must be one JSON object"),
        ("a.jsonl", "[" * 100_000, ":1: each line must be"),
        ("a.jsonl", "[1]", ":1: expected an object"),
        ("a.jsonl", '{"query": "a", "agnet": "leave"}', ':1: "agent" must be there'),
        ("a.jsonl", '{"turns": []}', ':1: "turns" must be a list'),
        ("a.csv", 'query,agent\n"a\nb",leave\nb,flihgts', ":4: there is no agent 'flihgts'. Did you mean 'flights'"),
        ("a.csv", "query,agent\nwell, a day off,leave", ":2: the row has more cells"),
        ("a.csv", 'query,agent\n"a,leave\nb,leave', ':2: "agent" must be there'),
        ("a.csv", "query,agent\n,leave", ':2: "query" must be a text'),
        ("a.csv", "a day off,leave", "needs a header row"),
        ("a.csv", "query,agent,agent\na,leave,flights", ':1: two columns are named "agent"'),
        ("a.csv", b"PK\x03\x04\x00\x00", "save it as CSV"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    with pytest.raises(ProjectError, match=message):
        read(tmp_path, name, content)


async def route(text, last, cues):
    return Decision(text, "search") if text in AGENTS else Decision(last, "follow_up" if last else None)


async def test_a_wrong_switch_also_costs_the_turns_after_it():
    turns = [("leave", "leave"), ("flights", "leave"), ("yes", "leave"), ("flights", "flights")]
    dialogue = [Labelled(text, agent, 1) for text, agent in turns]
    report = await evaluate([dialogue, [Labelled("?", "leave", 2)], [Labelled("?", None, 3)]], route)
    assert report.accuracy == 0.5
    shares = report.wrong_refusals, report.right_refusals, report.right_switches, report.right_stays
    assert [(share.count, share.of) for share in shares] == [(1, 5), (1, 1), (1, 1), (0, 2)]
    assert [(pair.expected, pair.got, pair.count) for pair in report.confused] == [("leave", "flights", 2)]
    assert [mistake.line for mistake in report.mistakes] == [1, 1, 2]


TURNS = [("leave", 1, "From when?"), ("flights", 1, "Done."), ("flights", 1, ""), ("leave", 2, "")]


@pytest.mark.parametrize(("dialogue", "reply"), [("dialogue", "Reply"), ("dialog", "response")])
@pytest.mark.parametrize("name", ["requests.csv", "requests.jsonl"])
async def test_search_is_told_a_dialogues_earlier_agents_and_what_its_replies_ask(tmp_path, name, dialogue, reply):
    given = []

    async def noting(text, last, cues):
        given.append(cues)
        return await route(text, last, cues)

    rows = [{"query": agent, "agent": agent, dialogue: number, reply: text} for agent, number, text in TURNS]
    table = [",".join(map(str, cells)) for cells in (rows[0], *(row.values() for row in rows))]
    (file := tmp_path / name).write_text("\n".join(table if "csv" in name else map(json.dumps, rows)))
    await evaluate(read_labels(file, AGENTS), noting)
    assert given == [Cues(), Cues(asked="detail"), Cues(("leave",)), Cues()]


async def test_the_fallback_agent_is_right_for_what_matches_nothing():
    async def fall_back(text, last, cues):
        return Decision("leave", "fallback")

    report = await evaluate([[Labelled("?", "leave", 1)], [Labelled("?", None, 2)]], fall_back)
    assert (report.accuracy, report.wrong_refusals.count) == (1, 0)
