"""Routes for single sign-on in a browser: OpenID Connect's code flow.

A sign-in under way is one secret in the browser's cookie, from which its state, nonce and PKCE verifier follow. Servers
keep nothing, so any of them can take the callback.
"""

import base64
import hashlib
import html
import math
import re
import secrets

from fastapi import Response
from fastapi.responses import HTMLResponse, RedirectResponse

from threadkeep.core.errors import ThreadkeepError, Unauthorized
from threadkeep.server import auth, sso
from threadkeep.server.calls import Call, open_router

ATTEMPT_SECONDS = 15 * 60

_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; frame-ancestors 'none'",
}
_REFUSAL = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>Sign in · Threadkeep</title>
<main><h1>You are not signed in</h1><p>{}</p><p><a href="../">Back to Threadkeep</a></p></main></html>"""

router = open_router("account")


@router.get("/sso/start", include_in_schema=False)
async def start_sign_on(call: Call, to: str = "") -> Response:
    """`to` is the place in the web page to come back to, such as `/c/ID`."""
    secret = secrets.token_urlsafe(32)
    parameters = {
        "redirect_uri": _callback_url(call),
        "state": _hash("state", secret),
        "nonce": _hash("nonce", secret),
        "code_challenge": _hash(_hash("verifier", secret)),
        "code_challenge_method": "S256",
    }
    try:
        response = RedirectResponse(await sso.provider_of(call.doors).authorization_url(parameters), 303, _HEADERS)
    except ThreadkeepError as error:
        return _refusal(error)
    name = _cookie_name(call, parameters["state"])
    response.set_cookie(name, f"{secret}.{_place(to)}", ATTEMPT_SECONDS, secure=_is_secure(name), httponly=True)
    return response


@router.get("/sso/callback", include_in_schema=False)
async def finish_sign_on(call: Call, state: str = "", code: str = "", error: str = "") -> Response:
    app, name = call.doors, _cookie_name(call, state)
    secret, _, to = call.cookies.get(name, "").partition(".")
    response: Response = RedirectResponse(f"{_home(call)}/#{_place(to)}", 303, _HEADERS)
    try:
        if not secret or not secrets.compare_digest(_hash("state", secret).encode(), state.encode()):
            raise Unauthorized(f"This sign-in took too long, or did not begin in this browser at {_home(call)}.")
        if error or not code:
            raise Unauthorized(f"The provider did not sign you in ({error[:100] or 'it sent no code'}).")
        claims = await sso.provider_of(app).redeem(
            code, redirect_uri=_callback_url(call), verifier=_hash("verifier", secret), nonce=_hash("nonce", secret)
        )
        user = await sso.admit(app, claims)
        await auth.sign_in(app, call, response, user, math.ceil(sso.settings_of(app).session_minutes * 60))
    except ThreadkeepError as refused:
        response = _refusal(refused)
    response.delete_cookie(name, secure=_is_secure(name), httponly=True)
    return response


def _hash(*parts: str) -> str:
    """Of one part, this is PKCE's S256."""
    digest = hashlib.sha256(" ".join(parts).encode(errors="replace")).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")


def _cookie_name(call: Call, state: str) -> str:
    """One for each sign-in, so that two tabs do not undo each other."""
    return f"{auth.cookie_name(call.doors, call)}-sso-{_hash(state)[:8]}"


def _is_secure(cookie_name: str) -> bool:
    return cookie_name.startswith("__Host-")


def _place(to: str) -> str:
    return to if re.fullmatch(r"/[A-Za-z0-9/_-]{0,200}", to) else "/"


def _home(call: Call) -> str:
    return (call.doors.project.settings.public_url or str(call.base_url)).rstrip("/")


def _callback_url(call: Call) -> str:
    return f"{_home(call)}/sso/callback"


def _refusal(error: ThreadkeepError) -> Response:
    """A person is reading this, in a browser."""
    return HTMLResponse(_REFUSAL.format(html.escape(error.message)), error.status, _HEADERS)
