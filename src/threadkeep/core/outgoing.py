"""What the environment sets for outgoing connections: the proxy to go through, and the certificates to trust."""

from functools import cache
from ipaddress import ip_address, ip_network
from ssl import SSLContext
from urllib.parse import urlsplit
from urllib.request import getproxies

from threadkeep.core.errors import ThreadkeepError
from threadkeep.core.network import is_loopback


@cache
def certificates() -> SSLContext:
    """Those of the system, or of `SSL_CERT_FILE` or `SSL_CERT_DIR`. Reading them is slow."""
    import httpx2

    return httpx2.create_ssl_context()


def environment_proxy(url: str) -> str | None:
    """The proxy that `HTTPS_PROXY`, `HTTP_PROXY` or `ALL_PROXY` gives for a URL, unless `NO_PROXY` excepts it."""
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    host, port = parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    exceptions = (each.strip().lower().removeprefix(f"{parts.scheme}://") for each in proxies.get("no", "").split(","))
    if not proxy or is_loopback(url) or any(_excepts(each, host, port) for each in exceptions if each):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def http_proxy(url: str) -> str | None:
    """As `environment_proxy`, for aiohttp and botocore. They would send a SOCKS proxy plain HTTP, key included."""
    if (proxy := environment_proxy(url)) and urlsplit(proxy).scheme not in ("http", "https"):
        raise ThreadkeepError(
            f"The server's environment names a {urlsplit(proxy).scheme} proxy for {urlsplit(url).hostname}, and only "
            "an HTTP proxy can be used. Name one in HTTPS_PROXY and HTTP_PROXY, or list the host in NO_PROXY.",
            code="unusable_proxy",
        )
    return proxy


def _excepts(entry: str, host: str, port: int) -> bool:
    """An entry of `NO_PROXY` is `*`, an address range, or a name that covers its subdomains, with or without a port."""
    try:
        return ip_address(host) in ip_network(entry, strict=False)
    except ValueError:
        name = entry.rstrip("/").removesuffix(f":{port}").strip("[]").lstrip("*.")
        return entry == "*" or host == name or host.endswith(f".{name}")
