"""An entry of the `mcp_servers` section."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, PositiveFloat, SecretStr, model_validator

from threadkeep.core.settings.base import Section, Texts
from threadkeep.core.settings.http import HeaderValue, Url


def _as_typed(value: Any) -> Any:
    """YAML reads `DEBUG: true` and `PORT: 8080` as other types, but a variable is always text."""
    return str(value).lower() if isinstance(value, bool | int | float) else value


class McpServerSettings(Section):
    command: Annotated[str | None, Field(min_length=1)] = None
    args: Annotated[Texts, Field(repr=False)] = ()
    env: dict[str, Annotated[SecretStr, BeforeValidator(_as_typed)]] = Field(default_factory=dict)
    url: Annotated[Url | None, Field(repr=False)] = None
    headers: dict[str, HeaderValue] = Field(default_factory=dict)
    approve: bool | Texts = False
    """Whether a person approves each call: of every tool, or of the named ones."""
    timeout_seconds: PositiveFloat = 120

    @model_validator(mode="after")
    def _has_one_transport(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("needs either `command`, to start a program, or `url`, to reach a server")
        if self.url and (self.args or self.env):
            raise ValueError("`args` and `env` go with `command`; a server at a `url` takes `headers`")
        if self.command and self.headers:
            raise ValueError("`headers` go with `url`; a `command` takes `env`")
        return self

    def needs_approval(self, tool: str) -> bool:
        return self.approve if isinstance(self.approve, bool) else tool in self.approve
