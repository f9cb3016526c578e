"""Makes the Pydantic AI provider for a model's entry, with the entry's address, credentials, headers and timeout.

Each SDK's own retries are off, because `ApiModel` makes them.
"""

import asyncio
import os
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from pydantic_ai.providers import Provider, infer_provider_class

from threadkeep.core.errors import ModelError
from threadkeep.core.outgoing import certificates, environment_proxy, http_proxy
from threadkeep.core.settings.models import ModelSettings
from threadkeep.core.text import Json

BEDROCK_CALLS_AT_ONCE = 512
_CONNECT_SECONDS = 20
_HEADER_VARIABLES = ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS", "GROQ_CUSTOM_HEADERS")
_AZURE_SCOPE = "https://cognitiveservices.azure.com/.default"
_GOOGLE_FILE = "GOOGLE_APPLICATION_CREDENTIALS"
_GOOGLE_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]


@dataclass
class Connection:
    """A Pydantic AI provider, and what its requests and its closing need."""

    kind: str
    """Pydantic AI's name for the provider, by which it picks a model class."""
    provider: Provider[Any]
    aclose: Callable[[], Awaitable[None]]
    model_settings: Json = field(default_factory=dict)


def connect(settings: ModelSettings, key: str | None, env: Mapping[str, str]) -> Connection:
    """A provider with an SDK of its own has a function here. All others are reached through OpenAI's."""
    own = {"azure": _azure, "bedrock": _bedrock, "groq": _groq, "mistral": _mistral, "vertex": _vertex}
    return own.get(settings.provider, _openai_compatible)(settings, key, env)


def _headers(settings: ModelSettings, key: str | None) -> dict[str, str]:
    own = {name.lower(): value.get_secret_value() for name, value in settings.headers.items()}
    return ({"authorization": f"Bearer {key}"} if key else {}) | own


def _http_client(settings: ModelSettings, key: str | None, *, library: Any = None) -> Any:
    """An HTTP client that sends the entry's headers and query, and none that an SDK took from its own variables."""
    import httpx2

    http = library or httpx2
    headers, query = _headers(settings, key), parse_qsl(urlsplit(settings.base_url or "").query)
    lines = [line for name in _HEADER_VARIABLES for line in os.environ.get(name, "").splitlines()]
    foreign = ["openai-organization", "openai-project", *(line.partition(":")[0].strip() for line in lines)]
    if settings.provider == "azure":  # Its v1 API has no versions, and refuses the older APIs'.
        query = [(name, value) for name, value in query if name != "api-version"]

    async def address(request: Any) -> None:
        for name in foreign:
            request.headers.pop(name, None)
        request.headers.update(headers)
        if query:
            request.url = request.url.copy_merge_params(query)

    return http.AsyncClient(
        timeout=http.Timeout(settings.timeout_seconds, connect=min(_CONNECT_SECONDS, settings.timeout_seconds)),
        limits=http.Limits(max_connections=None),
        proxy=environment_proxy(settings.endpoint or "https://aiplatform.googleapis.com"),
        verify=certificates(),
        trust_env=False,
        event_hooks={"request": [address]},
    )


def _openai_client(settings: ModelSettings, key: str | None, token: Callable[[], Awaitable[str]] | None = None) -> Any:
    from openai import AsyncOpenAI

    http = _http_client(settings, key)
    return AsyncOpenAI(
        api_key=key or token or "none",
        base_url=settings.endpoint,
        http_client=http,
        timeout=http.timeout,
        max_retries=0,
    )


def _openai_compatible(settings: ModelSettings, key: str | None, env: Mapping[str, str]) -> Connection:
    client, kind = _openai_client(settings, key), settings.provider
    provider_class: Any = infer_provider_class(kind)
    return Connection(kind, provider_class(openai_client=client), client.close)


def _azure(settings: ModelSettings, key: str | None, env: Mapping[str, str]) -> Connection:
    from pydantic_ai.providers.azure import AzureProvider

    client = _openai_client(settings, key, None if key else _entra_token(env))
    return Connection("azure", AzureProvider(openai_client=client), client.close)


def _entra_token(env: Mapping[str, str]) -> Callable[[], Awaitable[str]]:
    """The token of a service principal that the variables name, or else of the managed identity or signed-in user."""
    from azure.identity import ClientSecretCredential, DefaultAzureCredential, get_bearer_token_provider

    tenant, client, secret = (env.get(f"AZURE_{name}") for name in ("TENANT_ID", "CLIENT_ID", "CLIENT_SECRET"))
    credential = (
        ClientSecretCredential(tenant, client, secret)
        if tenant and client and secret
        else DefaultAzureCredential(managed_identity_client_id=client)
    )
    token = get_bearer_token_provider(credential, _AZURE_SCOPE)
    return lambda: asyncio.to_thread(token)


def _mistral(settings: ModelSettings, key: str | None, env: Mapping[str, str]) -> Connection:
    from pydantic_ai.providers.mistral import MistralProvider

    http = _http_client(settings, key)
    provider = MistralProvider(api_key=key or "none", base_url=settings.endpoint, http_client=http)
    return Connection("mistral", provider, http.aclose)


def _groq(settings: ModelSettings, key: str | None, env: Mapping[str, str]) -> Connection:
    import httpx
    from groq import AsyncGroq
    from pydantic_ai.providers.groq import GroqProvider

    http = _http_client(settings, key, library=httpx)
    client = AsyncGroq(
        api_key=key or "none", base_url=settings.endpoint, http_client=http, timeout=http.timeout, max_retries=0
    )
    return Connection("groq", GroqProvider(groq_client=client), client.close)


def _bedrock(settings: ModelSettings, key: str | None, env: Mapping[str, str]) -> Connection:
    import boto3
    from botocore import UNSIGNED
    from botocore.config import Config
    from pydantic_ai.providers.bedrock import BedrockProvider

    session = boto3.Session(
        aws_access_key_id=env.get("AWS_ACCESS_KEY_ID") or None,
        aws_secret_access_key=env.get("AWS_SECRET_ACCESS_KEY") or None,
        aws_session_token=env.get("AWS_SESSION_TOKEN") or None,
        profile_name=env.get("AWS_PROFILE") or None,
        region_name=settings.region or env.get("AWS_REGION") or env.get("AWS_DEFAULT_REGION") or None,
    )
    if not session.region_name:
        raise ModelError(f"The model {settings.model} needs a region. Set its `region` in threadkeep.yaml.")
    proxy = http_proxy(settings.endpoint or f"https://bedrock-runtime.{session.region_name}.amazonaws.com")
    config = Config(
        signature_version=UNSIGNED if key else "v4",
        connect_timeout=min(_CONNECT_SECONDS, settings.timeout_seconds),
        read_timeout=settings.timeout_seconds,
        retries={"total_max_attempts": 1},
        max_pool_connections=BEDROCK_CALLS_AT_ONCE,
        proxies={"http": proxy, "https": proxy} if proxy else {},
    )
    client = session.client("bedrock-runtime", endpoint_url=settings.endpoint or None, config=config)
    provider = BedrockProvider(bedrock_client=client)
    return Connection(
        "bedrock", provider, lambda: asyncio.to_thread(client.close), {"extra_headers": _headers(settings, key)}
    )


def _vertex(settings: ModelSettings, key: str | None, env: Mapping[str, str]) -> Connection:
    import google.auth
    from google.oauth2.service_account import Credentials

    credentials: Any
    # Google's library reads the process's variable itself, and knows nothing of the project's `.env`.
    if (file := env.get(_GOOGLE_FILE)) and file != os.environ.get(_GOOGLE_FILE):
        try:
            credentials = Credentials.from_service_account_file(file, scopes=_GOOGLE_SCOPES)  # type: ignore[no-untyped-call]
        except (OSError, ValueError):
            raise ModelError(
                f"{_GOOGLE_FILE} in .env must name a service account's key file.", code="model_key"
            ) from None
        project = credentials.project_id
    else:
        credentials, project = google.auth.default(scopes=_GOOGLE_SCOPES)
    if not (project := settings.project or env.get("GOOGLE_CLOUD_PROJECT") or project):
        raise ModelError(f"The model {settings.model} needs a Google Cloud project. Set its `project`.")
    region = settings.region or env.get("GOOGLE_CLOUD_LOCATION") or "global"
    http, root = _http_client(settings, None), settings.endpoint.removesuffix("/v1")
    if settings.model.startswith("claude"):
        from anthropic import AsyncAnthropicVertex
        from pydantic_ai.providers.anthropic import AnthropicProvider

        client = AsyncAnthropicVertex(
            project_id=project,
            region=region,
            credentials=credentials,
            base_url=f"{root}/v1" if root else None,
            http_client=http,
            timeout=http.timeout,
            max_retries=0,
        )
        return Connection("anthropic", AnthropicProvider(anthropic_client=client), http.aclose)

    from pydantic_ai.providers.google_cloud import GoogleCloudProvider

    provider = GoogleCloudProvider(
        credentials=credentials, project=project, location=region, base_url=root or None, http_client=http
    )
    return Connection("google-cloud", provider, http.aclose)
