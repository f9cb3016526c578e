"""The project that most of the page's tests use."""

AGENTS = '''
@tool
async def look_up(run: Run[Shared], topic: str) -> str:
    """Look a topic up in the handbook."""
    note(f"looked up {topic}")
    if topic == "slowly":
        await gate("handbook")
    return f"The handbook's page on {topic}."

@tool(approve=True)
async def publish(run: Run[Shared], text: str) -> str:
    """Publish a text."""
    note("published")
    return "It is out."

@agent(examples=["write a short report on our sales", "draft a Python script for me"], tools=[look_up, publish])
async def writer(run: Run[Shared]) -> Outcome:
    """Write reports, letters and code."""
    return run.reply("Write what is asked for.")

@agent(examples=["repeat after me", "say this back to me"], sets=["n"])
async def parrot(run: Run[Shared]) -> Outcome:
    """Repeat a message word for word."""
    run.conv.n += 1
    for file in run.attachments:
        (run.files / file.name).write_bytes(file.data)
    return run.message

@agent(examples=["print this document", "send my file to the printer"], sets=["n"])
async def printer(run: Run[Shared]) -> Outcome:
    """Print a document."""
    run.conv.n += 1
    if not Path(__file__).parents[2].joinpath("paper.open").exists():
        raise Failure("The printer is out of paper.")
    return f"Printed {[(file.name, file.data.decode()) for file in run.attachments]}."

@agent(examples=["reset my password", "I forgot my password"])
async def vpn_password(run: Run[Shared]) -> Outcome:
    """Reset a VPN password."""
    return "Your VPN password is reset."

@agent(examples=["reset my password", "I forgot my password"])
async def mail_password(run: Run[Shared]) -> Outcome:
    """Reset a mail password."""
    return "Your mail password is reset."

@agent(examples=["I need a new laptop", "order me a computer"])
async def laptops(run: Run[Shared]) -> Outcome:
    """Order a laptop, with a manager's approval."""
    return run.ask("May Ann have a **new laptop** for €1,400?", to="group:managers", then=approved())

@laptops.resume
async def approved(run: Run[Shared], answer: bool) -> Outcome:
    return "The laptop is ordered." if answer else "The order was declined."

class Host(BaseModel):
    name: str
    floor: int = 1

class Visit(BaseModel):
    visitor_name: str = Field(description="As on their passport")
    day: date
    people: int = Field(ge=1)
    entrance: Literal["North", "South"]
    needs: list[Literal["Wi-Fi", "Lunch"]]
    plates: list[str] = []
    parking: bool = False
    budget: float | None = None
    host: Host | None = None

@agent(examples=["register a visitor", "a guest is coming to the office"], sets=["anything"])
async def reception(run: Run[Shared]) -> Outcome:
    """Register a visitor."""
    return run.ask("Who is coming?", then=register())

@reception.resume
async def register(run: Run[Shared], answer: Visit) -> Outcome:
    run.conv.anything = answer.model_dump(mode="json")
    return f"{answer.visitor_name} is expected."

@agent(examples=["show the payroll figures"], groups=["finance"])
async def payroll(run: Run[Shared]) -> Outcome:
    """Report on salaries."""
    return "Salaries are up."
'''

REPORT = """\
## Sales in the third quarter

Revenue grew by **12%**, mostly in the south. See [the handbook](https://example.com/handbook) for `margin`.

| Region | Orders | Revenue |
|---|--:|--:|
| North | 1,204 | €310,000 |
| South | 1,877 | €455,000 |

1. Export the orders.
2. Run this:

```python
def revenue(orders):  # In euros
    return sum(order.total for order in orders if order.status == "paid") * 1.0
```
"""
