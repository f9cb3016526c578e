"""Routes for operators."""

from fastapi import FastAPI


def install(api: FastAPI) -> None:
    """Adds the routes. The app is `api.state.app`, and is opened later."""
