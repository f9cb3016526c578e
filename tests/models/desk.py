"""The agents of the project that the end-to-end tests talk to."""

from pydantic import BaseModel

from threadkeep import Run, agent, tool


@tool
async def lookup(id: int) -> str:
    """Find an order."""
    return f"Order {id} has shipped."


@tool(approve=True)
async def refund(id: int) -> str:
    """Refund an order."""
    return f"Order {id} is refunded."


@agent(tools=[lookup, refund])
async def orders(run: Run):
    """Orders and refunds."""
    return run.reply("Help with orders.")


@agent
async def talk(run: Run):
    """Small talk."""
    return run.reply("Chat.")


@agent(model="far")
async def pinned(run: Run):
    """Always uses one model."""
    return run.reply("Sum up.")


class Seat(BaseModel):
    row: int


@agent
async def seat(run: Run):
    """Pick a seat."""
    return f"Row {(await run.prompt(run.message, output=Seat)).row}."
