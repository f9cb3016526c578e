"""How long the web page takes to open a long conversation, against a short one: `python -m benchmarks.ui`."""

import asyncio
import statistics
import tempfile
from pathlib import Path

from tests.support.projects import ProjectFolder
from tests.support.servers import serving
from tests.ui.browser import Visitor, chromium
from tests.ui.desk import REPORT

LENGTHS = (20, 5000)
ROUNDS = 15
AGENT = '''
@agent(sets=["n"])
async def echo(run: Run[Shared]) -> Outcome:
    """Repeat a message."""
    run.conv.n += 1
    return run.message
'''
# The time from the start of the page's load to the frame after the last turn's table is on it.
WATCH = """window.opened = new Promise((resolve) => {
    const look = () => document.querySelector(".run:last-child table")
        ? requestAnimationFrame(() => resolve(performance.now())) : requestAnimationFrame(look);
    look();
})"""


async def main():
    with tempfile.TemporaryDirectory() as folder:
        async with serving(ProjectFolder(Path(folder), "").agents(AGENT)) as served, chromium() as browser:
            ann = await Visitor.arrive(browser, served, "ann")
            await ann.page.add_init_script(WATCH)
            conversations = dict.fromkeys(LENGTHS)
            for length in LENGTHS:
                for _ in range(length):
                    run = await served.app.exec_agent("echo", REPORT, user="ann", conversation_id=conversations[length])
                    conversations[length] = run.conversation_id
            times = {length: [] for length in LENGTHS}
            for _ in range(ROUNDS):
                for length, conversation in conversations.items():
                    await ann.page.goto("about:blank")
                    await ann.go(f"c/{conversation}")
                    times[length].append(await ann.page.evaluate("window.opened"))
    short, long = medians = [statistics.median(times[length]) for length in LENGTHS]
    for length, median in zip(LENGTHS, medians, strict=True):
        print(f"{length:>5,} turns open in {median:.0f} ms")
    print(f"ratio {long / short:.2f}")


if __name__ == "__main__":
    asyncio.run(main())
