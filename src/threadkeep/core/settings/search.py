"""The `search` section."""

from pydantic import PositiveInt

from threadkeep.core.settings.base import Section


class SearchSettings(Section):
    encoder: str = "Xenova/all-MiniLM-L6-v2"
    matches: PositiveInt = 3
    fallback: str | None = None
    follow_ups: bool = True
