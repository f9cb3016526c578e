"""The way to a provider's server: TLS, proxies and compression."""

import gzip
import json
import ssl
import subprocess
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from tests.models.asking import ask
from threadkeep.core.errors import ModelError
from threadkeep.core.network import proxy_for
from threadkeep.models import provider as providers

CHOICE = {"finish_reason": "stop", "message": {"content": "Hello."}, "delta": {"content": "Hello."}}


async def compressed(request):
    text, kind = json.dumps({"choices": [CHOICE]}), "application/json"
    if (await request.json()).get("stream"):
        text, kind = f"data: {text}\n\ndata: [DONE]\n\n", "text/event-stream"
    return web.Response(body=gzip.compress(text.encode()), content_type=kind, headers={"Content-Encoding": "gzip"})


@asynccontextmanager
async def listening(tls):
    app = web.Application()
    app.router.add_post("/v1/chat/completions", compressed)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=tls).start()
    try:
        yield {"model": "m", "base_url": f"https://127.0.0.1:{runner.addresses[0][1]}/v1", "retries": 0}
    finally:
        await runner.cleanup()
        providers._certificates.cache_clear()


async def test_a_server_is_trusted_only_with_a_known_certificate(connect, streamed, tmp_path, monkeypatch):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test"
    files = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([*make.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    async with listening(tls) as model:
        with pytest.raises(ModelError, match="its TLS connection failed"):
            await ask(connect(model), streamed=streamed)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    async with listening(tls) as model:
        assert (await ask(connect(model), streamed=streamed)).message.text == "Hello."


async def test_only_another_host_is_reached_through_the_proxy(server, other_server, connect, provider, monkeypatch):
    local = server.model(provider)
    monkeypatch.setenv("http_proxy", other_server.url)
    monkeypatch.setenv("no_proxy", "")
    await ask(connect(local))
    await ask(connect(local | {"base_url": local["base_url"].replace("127.0.0.1", "models.invalid")}))
    assert (len(server.requests), len(other_server.requests)) == (1, 1)


@pytest.mark.parametrize(
    ("variables", "proxy"),
    [
        ({"HTTPS_PROXY": "proxy.invalid:3128"}, "http://proxy.invalid:3128"),
        ({"ALL_PROXY": "http://proxy.invalid"}, "http://proxy.invalid"),
        ({"HTTP_PROXY": "http://proxy.invalid"}, None),
        *(
            ({"HTTPS_PROXY": "p", "NO_PROXY": each}, None)
            for each in ("*", "a, corp.test", ".corp.test", "*.corp.test")
        ),
        ({"HTTPS_PROXY": "p", "NO_PROXY": "rp.test"}, "http://p"),
    ],
)
def test_the_proxy_variables_as_people_write_them(variables, proxy, monkeypatch):
    monkeypatch.setattr("os.environ", variables)
    assert proxy_for("https://llm.corp.test/v1") == proxy
