"""Routes for single sign-on in a browser."""

from fastapi import FastAPI


def install(api: FastAPI) -> None:
    """Adds the routes. The app is `api.state.app`, and is opened later."""
