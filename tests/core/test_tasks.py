import asyncio

from threadkeep.core.tasks import Tasks


async def test_stopping_waits_for_quick_tasks_and_cancels_the_rest_with_those_that_they_start():
    tasks, ended = Tasks(), []

    async def work(name, seconds, then=None):
        try:
            await asyncio.sleep(seconds)
            ended.append(name)
        finally:
            if then:
                tasks.start(work(then, 3600))

    tasks.start(work("quick", 0))
    tasks.start(work("slow", 3600, then="late"))
    await tasks.stop(after=0.05)
    assert (ended, len(tasks)) == (["quick"], 0)
