import asyncio
import inspect
import time


async def until(condition, seconds=60):
    """Waits for a plain or async function to return something true, and returns that."""
    deadline = time.monotonic() + seconds
    while True:
        result = condition()
        if result := await result if inspect.isawaitable(result) else result:
            return result
        assert time.monotonic() < deadline, "the condition never held"
        await asyncio.sleep(0.01)
