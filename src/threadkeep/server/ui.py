"""The web page and the routes for authors."""

from fastapi import FastAPI


def install(api: FastAPI) -> None:
    """Adds the routes. The app is `api.state.app`, and is opened later."""
