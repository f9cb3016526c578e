"""A CLI or a provider that misbehaves fails the turn with its cause, and leaves no process behind."""

import asyncio
import socket
import sys
from pathlib import Path

import pytest

from tests.harness.thread import (
    KEY,
    LOOKUP,
    Thread,
    fake_cli,
    need_sandbox,
    processes_naming,
    shell,
    sleeper,
    tool,
    until,
)
from tests.support.model_server import Refuse, Say
from threadkeep.core.errors import Failure, ModelError


@pytest.fixture(params=["sandbox", "no sandbox"])
def confined(request):
    if request.param == "sandbox":
        need_sandbox()
    return request.param == "sandbox"


RESULT = '{"type": "result", "subtype": "success", "session_id": "%s", "is_error": %s, "result": "No luck"}'


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo /srv/private/path >&2; exit 3", "exited with status 3 before it finished the turn"),
        ("true", "exited with status 0 before it finished the turn"),
        ("""echo '{"type": "system"}'; printf '{"ty'; kill -9 $$""", "was killed by signal 9"),
        (f"echo '{RESULT % ('s', 'true')}'", "reported an error: No luck"),
        (f"echo '{RESULT % ('--help', 'false')}'", "printed something other than its events"),
        (r"printf 'Welcome!\n\377\n[1]\n'", "printed something other than its events"),
        ("yes", "printed something other than its events"),
        ("cat /dev/zero", "printed a line of more than 64 MB"),
    ],
)
async def test_a_broken_cli_fails_the_turn(tmp_path, provider, confined, script, cause):
    thread = Thread(tmp_path, provider, "claude-code", sandbox=confined, command=fake_cli(tmp_path, script))
    with pytest.raises(ModelError, match=f"^Claude Code {cause}") as raised:
        await thread.send("A message that is larger than a pipe. " * 10_000)
    assert "/srv/private" not in raised.value.message
    assert list((thread.attempt / "state").iterdir()) == []


async def test_stray_output_around_a_proper_turn_is_ignored(tmp_path, provider):
    script = f"echo 'Warning: old'; head -c 1000000 /dev/zero >&2; echo '{RESULT % ('s', 'false')}'"
    thread = Thread(tmp_path, provider, "claude-code", command=fake_cli(tmp_path, script))
    assert (await thread.send("Hello")).message.text == "No luck"


async def test_a_missing_cli_says_how_to_install_it(tmp_path, provider):
    thread = Thread(tmp_path, provider, "opencode", command=tmp_path / "nothing")
    with pytest.raises(ModelError, match=r"OpenCode is not installed.*npm install"):
        await thread.send("Hello")


async def test_a_cli_that_hangs_is_ended_with_its_children(tmp_path, provider, confined):
    sleep, mark = sleeper()
    command = fake_cli(tmp_path, f"trap '' TERM; {sleep} & {sleep}")
    thread = Thread(tmp_path, provider, "codex", sandbox=confined, command=command, timeout_seconds=1)
    with pytest.raises(ModelError, match="Codex hung"):
        await thread.send("Hello")
    await until(lambda: not processes_naming(mark))


async def test_a_cancel_returns_only_when_the_whole_tree_has_ended(thread, provider):
    sleep, mark = sleeper()
    provider.script(shell(thread.harness, f"setsid nohup {sleep} >/dev/null 2>&1 & {sleep}"))
    turn = asyncio.create_task(thread.send("Work."))
    await until(lambda: len(processes_naming(mark)) == 2)
    while not turn.done():
        turn.cancel()
        await asyncio.sleep(0)
    assert turn.cancelled()
    assert processes_naming(mark) == []


async def test_a_cancel_at_any_moment_of_the_start_leaves_nothing_open(tmp_path, provider, confined):
    sleep, mark = sleeper()
    thread = Thread(tmp_path, provider, "codex", sandbox=confined, command=fake_cli(tmp_path, f"exec {sleep}"))
    descriptors, tasks = len(list(Path("/proc/self/fd").iterdir())), asyncio.all_tasks()
    for delay in range(0, 100, 7):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(thread.send("Hello"), delay / 1000)
        assert processes_naming(mark) == []
    await until(lambda: len(list(Path("/proc/self/fd").iterdir())) <= descriptors and asyncio.all_tasks() <= tasks)


async def test_a_finished_turn_leaves_no_background_process(quick_thread, provider):
    sleep, mark = sleeper()
    provider.script(shell("codex", f"setsid nohup {sleep} >/dev/null 2>&1 & sleep 0.5"))
    provider.script(lambda _: f"{len(processes_naming(mark))} running")
    assert (await quick_thread.send("Work.")).message.text == "1 running"
    assert processes_naming(mark) == []


SERVER = """
import asyncio, pathlib, sys
from tests.harness.provider import Provider
from tests.harness.thread import Thread
with Provider() as provider:
    thread = Thread(pathlib.Path(sys.argv[1]), provider, "codex", sandbox=sys.argv[2] == "True", command=sys.argv[3])
    asyncio.run(thread.send("Hello"))
"""


async def test_a_killed_server_leaves_no_process(tmp_path, confined):
    sleep, mark = sleeper()
    arguments = map(str, (tmp_path, confined, fake_cli(tmp_path, f"{sleep} & {sleep}")))
    server = await asyncio.create_subprocess_exec(
        sys.executable, "-c", SERVER, *arguments, cwd=Path(__file__).parents[2]
    )
    try:
        await until(lambda: len(processes_naming(mark)) == 2)
    finally:
        server.kill()
        await server.wait()
    await until(lambda: not processes_naming(mark))


async def test_a_wrong_key_fails_at_once_and_is_not_repeated(thread, provider):
    with pytest.raises(ModelError, match="did not accept the key") as raised:
        await thread.send("Hello", api_key="sk-wrong-key")
    assert "sk-wrong" not in raised.value.message
    assert len(provider.requests) == 1


async def test_a_passing_fault_is_retried(thread, provider):
    provider.script(Refuse(500), "Recovered.")
    assert (await thread.send("Hello")).message.text == "Recovered."


async def test_half_an_answer_is_not_taken_for_a_whole_one(thread, provider):
    provider.default = Say("one two three four five six seven eight nine ten eleven twelve", cut="end")
    with pytest.raises(ModelError, match="broke off"):
        await thread.send("Count.", retries=1)


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (Refuse(503), "failed .HTTP 503"),
        (Refuse(429), "rate limit"),
        (Refuse(404), "was not found"),
        (Refuse(400, f"Bad request from {KEY}."), "refused the request .HTTP 400.. The provider said: Bad request"),
    ],
)
async def test_a_lasting_fault_ends_the_turn(quick_thread, provider, refusal, cause):
    provider.default = refusal
    with pytest.raises(ModelError, match=cause) as raised:
        await quick_thread.send("Hello")
    assert KEY not in raised.value.message
    assert len(provider.requests) <= 3


async def test_a_provider_that_is_down_is_named(quick_thread):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        with pytest.raises(ModelError, match="cannot be reached"):
            await quick_thread.send("Hello", base_url=f"http://127.0.0.1:{unserved.getsockname()[1]}/v1")


async def test_what_a_tool_raises_fails_the_turn_before_the_model_goes_on(quick_thread, provider):
    async def refuse(call):
        raise Failure("Out of stock.")

    quick_thread.call_tool = refuse
    provider.script(tool("codex", "lookup", id=7))
    with pytest.raises(Failure, match="Out of stock"):
        await quick_thread.send("Go.", tools=[LOOKUP])
    assert len(provider.requests) == 1


async def test_a_cancel_also_ends_a_running_tool(quick_thread, provider):
    steps = []

    async def slow(call):
        steps.append("began")
        try:
            await asyncio.Event().wait()
        finally:
            steps.append("ended")

    quick_thread.call_tool = slow
    provider.script(tool("codex", "lookup", id=7))
    turn = asyncio.create_task(quick_thread.send("Go.", tools=[LOOKUP]))
    await until(lambda: steps)
    turn.cancel()
    await asyncio.wait([turn])
    assert steps == ["began", "ended"]
