"""An OpenID provider as we see it: its endpoints, its keys, and the tokens that it signs.

This module is imported on first use.
"""

import asyncio
import logging
import math
import time
from typing import Any
from urllib.parse import quote

import httpx2
import jwt

from threadkeep.core.errors import Unauthorized, Unavailable
from threadkeep.core.network import is_loopback
from threadkeep.core.settings.sso import SsoSettings, check_private_url

log = logging.getLogger("threadkeep.sso")

Claims = dict[str, Any]

# Public-key signatures only. With a shared secret, whoever can check a token can also make one.
ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
CLOCK_SKEW_SECONDS = 30
CALL_SECONDS = 10
FRESH_SECONDS = 5 * 60
USABLE_SECONDS = 60 * 60
RETRY_SECONDS = 30
PAUSE_SECONDS = 1


class ProviderFault(Unavailable):
    code = "sso_unavailable"

    def __init__(self, problem: str) -> None:
        super().__init__(f"The sign-on provider {problem}.")


class Provider:
    def __init__(self, settings: SsoSettings) -> None:
        self._settings = settings
        self._metadata: dict[str, Any] = {}
        self._keys: list[dict[str, Any]] = []
        self._read_at = self._tried_at = -math.inf
        self._fault: ProviderFault | None = None
        self._reading = asyncio.Lock()

    async def authorization_url(self, parameters: dict[str, str]) -> str:
        await self._keep_fresh()
        scope = " ".join(dict.fromkeys(["openid", *self._settings.scopes]))
        fixed = {"response_type": "code", "client_id": self._settings.client_id, "scope": scope}
        return str(httpx2.URL(self._endpoint("authorization_endpoint")).copy_merge_params(fixed | parameters))

    async def redeem(self, code: str, *, redirect_uri: str, verifier: str, nonce: str) -> Claims:
        """The claims of the person who was given this code."""
        await self._keep_fresh()
        client_id = self._settings.client_id
        form = {"grant_type": "authorization_code", "code": code, "redirect_uri": redirect_uri}
        tokens = await self._ask_for_tokens(form | {"code_verifier": verifier})
        claims = await self._verify(str(tokens.get("id_token")), (client_id,))
        if claims.get("nonce") != nonce or claims.get("azp", client_id) != client_id:
            raise Unauthorized("The provider's token was made for another sign-in.")
        if self._settings.userinfo and self._metadata.get("userinfo_endpoint"):
            bearer = {"Authorization": f"Bearer {tokens.get('access_token')}"}
            more = await _call("user's details (sso.userinfo)", self._endpoint("userinfo_endpoint"), headers=bearer)
            if more.get("sub") != claims["sub"]:
                raise Unauthorized("The provider's details are those of another user.")
            if "email" in claims and more.get("email") != claims["email"]:
                more.pop("email_verified", None)
            claims = more | claims
        return claims

    async def read_access_token(self, token: str) -> Claims:
        claims = await self._verify(token, self._settings.audience)
        # Some providers give an API its client's id as audience, which ID tokens and logout tokens have too.
        audiences = [claims["aud"]] if isinstance(claims["aud"], str) else claims["aud"]
        if self._settings.client_id in audiences and claims.keys() & {"nonce", "events"}:
            raise Unauthorized("The token is not an access token.")
        return claims

    async def _ask_for_tokens(self, form: dict[str, str]) -> dict[str, Any]:
        url, client_id = self._endpoint("token_endpoint"), self._settings.client_id
        secret = self._settings.client_secret.get_secret_value().strip() if self._settings.client_secret else ""
        methods = self._metadata.get("token_endpoint_auth_methods_supported") or ["client_secret_basic"]
        if secret and "client_secret_basic" in methods:
            return await _call("tokens", url, data=form, auth=(quote(client_id, safe=""), quote(secret, safe="")))
        client = {"client_id": client_id} | ({"client_secret": secret} if secret else {})
        return await _call("tokens", url, data=form | client)

    async def _verify(self, token: str, audience: tuple[str, ...]) -> Claims:
        try:
            header = jwt.get_unverified_header(token)
            if header.get("alg") not in ALGORITHMS:
                raise Unauthorized("The token is not signed with a public-key algorithm.")
            began = time.monotonic()
            await self._keep_fresh()
            if (claims := self._decode(token, header, audience)) is None:
                await self._read(since=began)  # The provider may have a new key.
                claims = self._decode(token, header, audience)
        except (jwt.PyJWTError, UnicodeError) as error:
            raise Unauthorized(f"The token was refused: {str(error)[:200].rstrip('.')}.") from None
        if claims is None:
            raise Unauthorized("The token is not signed with a key of the provider.")
        return claims

    def _decode(self, token: str, header: dict[str, Any], audience: tuple[str, ...]) -> Claims | None:
        """None when no key that we know has signed it."""
        for key in self._keys:
            if header.get("kid") not in (None, key.get("kid")) or key.get("alg") not in (None, header["alg"]):
                continue
            try:
                return jwt.decode(
                    token,
                    jwt.PyJWK(key, header["alg"]),
                    ALGORITHMS,
                    issuer=self._settings.issuer,
                    audience=audience,
                    leeway=CLOCK_SKEW_SECONDS,
                    options={"require": ["exp", "iss", "aud", "sub"], "enforce_minimum_key_length": True},
                )
            except (jwt.InvalidSignatureError, jwt.InvalidKeyError):
                continue
        return None

    def _endpoint(self, name: str) -> str:
        return _endpoint(self._metadata, name)

    async def _keep_fresh(self) -> None:
        """Keys that the provider withdraws stop working, and a short outage of the provider stops nobody."""
        now = time.monotonic()
        if now - self._read_at > USABLE_SECONDS:
            await self._read(since=now - PAUSE_SECONDS)
        elif now - self._read_at > FRESH_SECONDS and now - self._tried_at > RETRY_SECONDS:
            try:
                await self._read(since=now - RETRY_SECONDS)
            except ProviderFault:
                return

    async def _read(self, since: float) -> None:
        """Callers share a reading, so that made-up tokens cannot turn us into a flood on the provider."""
        async with self._reading:
            if self._tried_at < since:
                await asyncio.sleep(max(0, self._tried_at + PAUSE_SECONDS - time.monotonic()))
                self._tried_at = time.monotonic()
                try:
                    self._metadata, self._keys = await self._discover()
                    self._read_at, self._fault = time.monotonic(), None
                except ProviderFault as fault:
                    log.warning("%s", fault.message)
                    self._fault = fault
            if self._fault:
                raise self._fault.with_traceback(None)

    async def _discover(self) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        issuer = self._settings.issuer
        metadata = await _call("configuration", f"{issuer.rstrip('/')}/.well-known/openid-configuration")
        if metadata.get("issuer") != issuer:
            raise ProviderFault(f"calls itself {str(metadata.get('issuer'))[:200]!r}; sso.issuer must be exactly that")
        keys = (await _call("keys", _endpoint(metadata, "jwks_uri"))).get("keys")
        if not isinstance(keys, list):
            raise ProviderFault("lists no keys")
        return metadata, [key for key in keys if isinstance(key, dict) and key.get("use", "sig") == "sig"]


def _endpoint(metadata: dict[str, Any], name: str) -> str:
    try:
        return check_private_url(str(metadata.get(name)))
    except ValueError:
        raise ProviderFault(f"has no {name} that starts with https://") from None


async def _call(what: str, url: str, **options: Any) -> dict[str, Any]:
    try:
        async with asyncio.timeout(CALL_SECONDS), httpx2.AsyncClient(trust_env=not is_loopback(url)) as client:
            response = await client.request("POST" if "data" in options else "GET", url, timeout=None, **options)
    except (httpx2.HTTPError, TimeoutError) as error:
        raise ProviderFault(f"cannot be reached for its {what} ({type(error).__name__})") from None
    try:
        body = response.json()
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise ProviderFault(f"answered a request for its {what} with HTTP {response.status_code} and no JSON object")
    if body.get("error") == "invalid_grant":
        raise Unauthorized("This sign-in has been used or has expired.")
    if response.status_code != 200:
        reason = str(body.get("error", response.status_code))[:100]
        hint = ". Check sso.client_id and sso.client_secret" if reason == "invalid_client" else ""
        raise ProviderFault(f"refused a request for its {what}: {reason}{hint}")
    return body
