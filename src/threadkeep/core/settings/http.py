"""The types of settings that say where a service is and what is sent to it."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, SecretStr


def check_url(url: str) -> str:
    """The URL of a service. The errors never repeat it, because it may hold a password."""
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ValueError("must be a URL that starts with http:// or https://")
    if parts.username is not None:
        raise ValueError("must not hold a user name or password; send them in `headers`")
    return url.strip()


def check_header(secret: SecretStr) -> SecretStr:
    """A value that HTTP can carry, without the line break that a pasted key often ends in."""
    value = secret.get_secret_value().strip()
    if not (value.isascii() and value.isprintable()):
        raise ValueError("must be one line of ASCII characters")
    return SecretStr(value)


Url = Annotated[str, AfterValidator(check_url)]
HeaderValue = Annotated[SecretStr, AfterValidator(check_header)]
