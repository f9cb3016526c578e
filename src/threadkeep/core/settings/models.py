"""An entry of the `models` section."""

from typing import Literal

from pydantic import PositiveInt, SecretStr

from threadkeep.core.settings.base import Section


class ModelSettings(Section):
    harness: Literal["builtin", "claude-code", "codex", "opencode"] = "builtin"
    provider: Literal["openai", "anthropic", "openrouter", "gemini", "ollama"] = "openai"
    model: str
    base_url: str | None = None
    api_key: SecretStr | None = None
    context_tokens: PositiveInt = 128_000
    max_output_tokens: PositiveInt | None = None

    @property
    def binding(self) -> str:
        """Equal for two models exactly when a thread carries on from one to the other."""
        return f"{self.harness} {self.provider} {(self.base_url or '').rstrip('/')}"
