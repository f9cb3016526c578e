"""Single sign-on: bearer tokens from the organisation's provider."""

from threadkeep.app import App
from threadkeep.core.records import User


async def user_of(app: App, token: str) -> User | None:
    return None
