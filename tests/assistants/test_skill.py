import json
import re

import pytest
import yaml
from click.testing import CliRunner

from tests.assistants.desk import PARTS, REPLIES, REQUEST, execute, reply_to
from tests.support.clis import clean_env, cli
from tests.support.model_server import Call, ModelServer, Say
from threadkeep.cli import main
from threadkeep.cli.skill import SOURCE

RULE = "Never answer a confirmation yourself."


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "home"


def install(*arguments, status=0):
    result = CliRunner().invoke(main, ["skill", "install", *arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_the_skill_is_in_the_agent_skills_format():
    before, front, body = SOURCE.read_text().split("---\n", 2)
    fields = yaml.safe_load(front)
    assert before == ""
    assert set(fields) <= {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
    assert fields["name"] == SOURCE.parent.name
    assert re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", fields["name"])
    assert 0 < len(fields["description"]) <= 1024
    assert 0 < len(fields["compatibility"]) <= 500
    assert len(body.splitlines()) < 500


def test_install_goes_where_it_is_told_and_keeps_an_edited_copy(home, tmp_path, monkeypatch):
    def places():
        return {str(file.parents[1].relative_to(tmp_path)) for file in tmp_path.rglob("threadkeep/SKILL.md")}

    install("--here")
    install("--to", "mine")
    assert (before := places()) == {"work/.claude/skills", "work/.agents/skills", "work/mine"}
    install()
    install()
    assert places() - before == {"home/.claude/skills", "home/.agents/skills"}
    (edited := home / ".agents/skills/threadkeep/SKILL.md").write_text("Mine.")
    assert "--force" in install(status=1)
    assert edited.read_text() == "Mine."
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    install("--force")
    assert edited.read_text() == SOURCE.read_text()
    assert "claude/skills" in places()


class Assistant:
    """Stands in for the model. It follows the skill's steps, and knows ids and names only from the tools' results."""

    def __init__(self):
        self.parts, self.answers, self.conversation, self.question = list(PARTS), [], {}, None

    def __call__(self, request):
        if not request.tools:
            return "A trip"
        if RULE not in request.text:
            assert "Hands requests to the agents" in request.text, "The skill was not offered."
            assert not request.calls, "The skill did not load."
            return Say(calls=[Call("Skill", {"skill": "threadkeep"})])
        if request.calls[-1][0] == "Skill":
            return self.search()
        if question := self.question:
            self.question = None
            reply = next(reply for reply in REPLIES.values() if request.said[-1][1].endswith(reply))
            return self.call("answer", question_id=question["id"], answer=reply)
        result = json.JSONDecoder().raw_decode(request.results[-1])[0]
        if "matches" in result:
            agent = result["matches"][0]["agent"]
            return self.call("exec_agent", agent=agent, message=self.parts.pop(0), **self.conversation)
        self.conversation, self.question = {"conversation_id": result["conversation_id"]}, result["question"]
        if self.question:
            return self.question["text"]
        self.answers.append(result["answer"])
        return self.search() if self.parts else "All done. " + " ".join(self.answers)

    def search(self):
        return self.call("search", query=self.parts[0], **self.conversation)

    def call(self, tool, **arguments):
        return Say(calls=[Call(f"mcp__threadkeep__{tool}", arguments)])


async def test_claude_code_with_the_skill_runs_three_parts_on_one_conversation(demo, home):
    program, token = cli("claude-code"), await demo.token("claude")
    install()
    with ModelServer(key="dummy", default=Assistant()) as model:
        env = clean_env(home) | {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "dummy"}
        env |= {"ENABLE_TOOL_SEARCH": "false", "CLAUDE_CODE_MAX_RETRIES": "0"}
        server = ["threadkeep", f"{demo.url}/mcp", "--header", f"Authorization: Bearer {token}"]
        await execute(program, "mcp", "add", "--scope", "user", "--transport", "http", *server, cwd=".", env=env)
        command = [program, "--print", "--permission-mode=dontAsk", "--allowed-tools=Skill,mcp__threadkeep"]
        said, _ = await execute(*command, cwd=".", env=env, input=REQUEST)
        for start in REPLIES:
            assert said.startswith(start)
            assert len((await demo.app.list_questions(user="claude")).questions) == 1
            said, _ = await execute(*command, "--continue", cwd=".", env=env, input=reply_to(said))
    [only] = (await demo.app.list_conversations(user="claude")).conversations
    turns = (await demo.app.list_turns(only.id, user="claude")).turns
    named = [(turn.agent, turn.message) for turn in turns if turn.routed_by == "named"]
    assert named == list(zip(["flights", "hotels", "expenses"], PARTS, strict=True))
    assert re.match("All done. Booked: .* Booked: .* Filed claim", said)
