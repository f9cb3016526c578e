"""An entry of the `models` section."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import (
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    field_validator,
    model_validator,
)

from threadkeep.core.errors import ModelError
from threadkeep.core.records import Usage
from threadkeep.core.settings.base import Section, Texts
from threadkeep.core.settings.http import HeaderValue, Url, check_header

Media = Literal["image", "pdf"]


class Vendor(NamedTuple):
    base_url: str
    key_variable: str | None
    attachments: tuple[Media, ...]


PROVIDERS = {
    "openai": Vendor("https://api.openai.com/v1", "OPENAI_API_KEY", ("image", "pdf")),
    "anthropic": Vendor("https://api.anthropic.com", "ANTHROPIC_API_KEY", ("image", "pdf")),
    "openrouter": Vendor("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", ("image", "pdf")),
    "gemini": Vendor("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY", ("image",)),
    "ollama": Vendor("http://localhost:11434/v1", None, ()),
}

_OUR_FIELDS = ("model", "messages", "system", "tools", "stream", "response_format", "n")


class Prices(Section):
    """For a million tokens, in any one currency."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cached: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None


class ModelSettings(Section):
    harness: Literal["builtin", "claude-code", "codex", "opencode"] = "builtin"
    provider: Literal["openai", "anthropic", "openrouter", "gemini", "ollama"] = "openai"
    model: Annotated[str, Field(min_length=1)]
    base_url: Annotated[Url | None, Field(repr=False)] = None
    api_key: HeaderValue | None = None
    headers: dict[str, HeaderValue] = Field(default_factory=dict)
    context_tokens: PositiveInt = 128_000
    max_output_tokens: PositiveInt | None = None
    timeout_seconds: PositiveFloat = 300
    retries: NonNegativeInt = 2
    attachments: tuple[Media, ...] | None = None
    options: dict[str, JsonValue] = Field(default_factory=dict)
    prices: Prices | None = None
    command: str | None = None
    """The path of a harness's CLI, when it is not on PATH under its usual name."""
    allow_hosts: Texts = ()
    """The hosts that a harness's sandbox may reach."""

    @model_validator(mode="after")
    def _suits_the_harness(self) -> Self:
        if self.harness == "builtin" and (self.command or self.allow_hosts):
            raise ValueError("`command` and `allow_hosts` need a `harness`")
        if self.harness == "claude-code" and self.provider != "anthropic":
            raise ValueError("the harness claude-code needs `provider: anthropic`, with a `base_url` for other servers")
        if self.harness == "codex" and self.provider in ("anthropic", "gemini"):
            raise ValueError(f"the harness codex needs OpenAI's Responses API, which {self.provider} does not serve")
        return self

    @field_validator("options")
    @classmethod
    def _leaves_our_fields(cls, options: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := [name for name in _OUR_FIELDS if name in options]:
            raise ValueError(f"{taken[0]!r} is set by Threadkeep and cannot be an option")
        return options

    @cached_property
    def endpoint(self) -> str:
        """The base URL in one spelling, with no query: without `/v1` for Anthropic, as its SDK and CLI want it."""
        default = PROVIDERS[self.provider].base_url
        parts = urlsplit(self.base_url or default)
        host = parts.netloc.lower().removesuffix(":443" if parts.scheme == "https" else ":80")
        path = parts.path.rstrip("/")
        if self.provider == "anthropic":
            path = path.removesuffix("/v1/messages").removesuffix("/v1")
        else:
            path = path.removesuffix("/chat/completions")
            if not path and (self.provider == "ollama" or host == urlsplit(default).netloc):
                path = urlsplit(default).path
        return f"{parts.scheme}://{host}{path}"

    @property
    def at_vendor(self) -> bool:
        return self.endpoint == PROVIDERS[self.provider].base_url

    @cached_property
    def binding(self) -> str:
        """Equal for two models exactly when a thread carries on from one to the other. It holds no credentials."""
        return f"{self.harness} {self.provider} {self.endpoint}"

    @property
    def media(self) -> tuple[Media, ...]:
        """The kinds of attachment that the model gets as they are."""
        if self.attachments is not None:
            return self.attachments
        return PROVIDERS[self.provider].attachments if self.at_vendor else ()

    def key(self, env: Mapping[str, str]) -> str | None:
        """The key to send, or None when the endpoint needs none. A vendor's variable goes only to that vendor."""
        if self.api_key:
            return self.api_key.get_secret_value()
        variable = PROVIDERS[self.provider].key_variable
        if variable is None or not self.at_vendor:
            return None
        try:
            key = check_header(SecretStr(env.get(variable, ""))).get_secret_value()
        except ValueError as error:
            raise ModelError(f"{variable} {error}.", code="model_key") from None
        if not key:
            raise ModelError(
                f"The model {self.model} needs a key. Set {variable} in the environment or in .env.", code="model_key"
            )
        return key

    def usage(self, input_tokens: int, output_tokens: int, cached: int = 0, cache_written: int = 0) -> Usage:
        """The usage of one call, with its cost. `input_tokens` includes those read from and written to the cache."""
        cost = None
        if prices := self.prices:
            cost = (
                (input_tokens - cached - cache_written) * prices.input
                + cached * (prices.input if prices.cached is None else prices.cached)
                + cache_written * (prices.input if prices.cache_write is None else prices.cache_write)
                + output_tokens * prices.output
            ) / 1_000_000
        return Usage(input_tokens=input_tokens, output_tokens=output_tokens, cached_tokens=cached, cost=cost)
