"""The way to a provider's server: TLS, proxies, compression and untidy responses."""

import asyncio
import gzip
import json
import random
import shutil
import ssl
import subprocess
from contextlib import asynccontextmanager

import pytest
from aiohttp import web

from tests.models.asking import ask, entry_for
from threadkeep.core.errors import ModelError, ThreadkeepError
from threadkeep.core.outgoing import certificates, environment_proxy
from threadkeep.models.transport import EventParser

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
        certificates.cache_clear()


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs the openssl command")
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


async def test_a_socks_proxy_is_named_as_the_cause_and_is_sent_nothing(
    server, other_server, connect, provider, monkeypatch
):
    local = server.model(provider)
    monkeypatch.setenv("http_proxy", other_server.url.replace("http://", "socks5://ann:secret@"))
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(ThreadkeepError, match=r"a socks5 proxy for models\.invalid") as raised:
        await ask(connect(local | {"base_url": local["base_url"].replace("127.0.0.1", "models.invalid")}))
    assert "secret" not in raised.value.message
    assert not other_server.requests


@pytest.mark.parametrize(
    ("variables", "proxy"),
    [
        ({"HTTPS_PROXY": "proxy.invalid:3128"}, "http://proxy.invalid:3128"),
        ({"ALL_PROXY": "http://proxy.invalid"}, "http://proxy.invalid"),
        ({"HTTP_PROXY": "http://proxy.invalid"}, None),
        *(
            ({"HTTPS_PROXY": "p", "NO_PROXY": each}, None)
            for each in ("*", "localhost,*", "a, corp.test", ".corp.test", "*.corp.test", "https://llm.corp.test")
        ),
        ({"HTTPS_PROXY": "p", "NO_PROXY": "rp.test"}, "http://p"),
    ],
)
def test_the_proxy_variables_as_people_write_them(variables, proxy, monkeypatch):
    monkeypatch.setattr("os.environ", variables)
    assert environment_proxy("https://llm.corp.test/v1") == proxy


@pytest.mark.parametrize(("exception", "host"), [("192.0.2.0/24", "192.0.2.3"), ("2001:db8::1", "[2001:db8::1]:8443")])
def test_addresses_can_be_kept_from_the_proxy(exception, host, monkeypatch):
    monkeypatch.setattr("os.environ", {"HTTPS_PROXY": "p", "NO_PROXY": exception})
    assert environment_proxy(f"https://{host}/v1") is None
    assert environment_proxy("https://198.51.100.3/v1") == "http://p"


@asynccontextmanager
async def replying(status, headers, body, missing=0):
    """A server with one reply to everything. Yields a model's settings, and the requests that came."""
    requests = []

    async def reply(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        requests.append(await reader.readexactly(int(head.lower().split(b"content-length:")[1].split()[0])))
        lines = [f"HTTP/1.1 {status} X", *headers, f"Content-Length: {len(body) + missing}", "Connection: close"]
        writer.write("\r\n".join(lines).encode() + b"\r\n\r\n" + body)
        writer.close()

    async with await asyncio.start_server(reply, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        yield {"model": "m", "base_url": f"http://127.0.0.1:{port}/v1", "retries": 1}, requests


@pytest.mark.parametrize(("status", "headers"), [(200, []), (200, ["Content-Type: text/plain"]), (201, [])])
async def test_an_answer_is_read_however_it_is_labelled(status, headers, connect, streamed):
    text = json.dumps({"choices": [CHOICE]})
    body = text if streamed is None else f"data: {text}\n\ndata: [DONE]\n\n"
    async with replying(status, headers, body.encode()) as (model, _):
        assert (await ask(connect(model), streamed=streamed)).message.text == "Hello."


@pytest.mark.parametrize(
    ("reply", "said", "tries"),
    [
        ((401, [], b'{"e', 99), "key", 1),
        ((429, ["X-Retry-Hint: später", "Retry-After: 0.01"], b"{}"), "rate", 2),
        ((400, ["Content-Type: text/plain; charset=latin-1"], "modèle".encode("latin-1")), "modèle", 1),
        ((400, ["Content-Encoding: gzip"], gzip.compress(b"no such thing")), "no such thing", 1),
    ],
)
async def test_an_untidy_refusal_keeps_its_meaning(reply, said, tries, connect, provider, streamed):
    async with replying(*reply) as (model, requests):
        with pytest.raises(ModelError, match=said):
            await ask(connect(model | entry_for(provider)), streamed=streamed)
    assert len(requests) == tries


@pytest.mark.parametrize(
    ("entry", "headers"),
    [
        (
            {"provider": "anthropic", "base_url": "http://acme.services.ai.azure.com/anthropic"},
            {"x-api-key", "api-key"},
        ),
        ({"provider": "anthropic", "base_url": "http://gateway.invalid"}, {"x-api-key", "authorization"}),
        ({"base_url": "http://acme.openai.azure.com/openai/deployments/x?api-version=1"}, {"api-key", "authorization"}),
        ({"base_url": "http://acme.openai.azure.com", "api_key": "eyJ.KEY"}, {"authorization"}),
        ({"base_url": "http://gateway.invalid/v1"}, {"authorization"}),
    ],
)
async def test_the_key_goes_where_the_server_looks_for_it(server, connect, entry, headers, monkeypatch):
    """The fake is the proxy, so no request leaves this machine."""
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    await ask(connect({"model": "m", "api_key": "KEY", **entry}))
    assert {name for name, value in server.requests[0].headers.items() if "KEY" in value} == headers


async def test_broken_chunk_framing_ends_the_call_and_is_not_repeated(connect, provider, streamed):
    connections = []

    async def reply(reader, writer):
        connections.append(writer)
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\n:\n\n\r\n")
        await asyncio.sleep(0.1)
        writer.write(b"not a length\r\n")
        await reader.read()
        writer.close()

    async with await asyncio.start_server(reply, "127.0.0.1", 0) as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        with pytest.raises(ModelError, match="broke off"):
            await ask(connect({"model": "m", "base_url": url, **entry_for(provider)}), streamed=streamed)
    assert len(connections) == 1


def test_events_are_the_same_however_the_stream_is_cut():
    chance = random.Random(2)
    body = ': ping\r\n\r\nevent: a\r\ndata: {"a":\r\ndata: "é\u2028"}\r\n\r\ndata:\n\ndata:[DONE]\n\n'.encode()
    for _ in range(200):
        parser, cuts = EventParser(), sorted(chance.choices(range(len(body)), k=6))
        events = [data for a, b in zip([0, *cuts], [*cuts, None], strict=True) for data in parser.feed(body[a:b])]
        assert (json.loads(events[0]), *events[1:]) == ({"a": "é\u2028"}, b"[DONE]")


async def test_mistral_gets_no_field_that_it_refuses(server, connect, monkeypatch):
    """The fake is the proxy, so no request leaves this machine."""
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "")
    model = connect({"model": "mistral-large", "base_url": "http://fake.mistral.ai/v1", "max_output_tokens": 9})
    assert (await ask(model, streamed=[])).usage.input_tokens
    assert len(server.requests) == 1
