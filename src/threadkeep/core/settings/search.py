"""The `search` section."""

from pydantic import Field

from threadkeep.core.settings.base import Section

MOST_MATCHES = 10
"""Search weighs no more agents than this against each other."""


class SearchSettings(Section):
    encoder: str = Field(default="Xenova/all-MiniLM-L6-v2", min_length=1)
    """A name on the Hugging Face hub, or a folder."""
    strictness: float = Field(default=1, ge=0, le=2)
    """Scales how close a real match must be. At 0 the nearest agent always matches."""
    matches: int = Field(default=3, ge=1, le=MOST_MATCHES)
    fallback: str | None = None
    """The agent that takes a first message that matches nothing."""
    follow_ups: bool = True
    """Whether messages after the first are searched too. If not, they go to the agent that answered last."""
