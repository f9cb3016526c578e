"""The function node of workflows/support.yaml."""

import re

from threadkeep import Failure, Step


def read_ticket(step: Step) -> dict[str, object]:
    """The ticket is a field of the input, or stands in the text as #42. Without one it is the user's general ticket."""
    if not isinstance(step.input, dict) or not isinstance(text := step.input.get("text"), str):
        raise Failure('Send a text, or JSON such as {"ticket": 42, "text": "book me a flight to Lisbon"}.')
    if named := re.match(r"\s*#(\d+):?\s+", text):
        return {"id": named[1], "text": text[named.end() :]}
    return {"id": step.input.get("ticket", "general"), "text": text}
