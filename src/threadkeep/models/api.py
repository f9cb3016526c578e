"""A model behind a provider's API."""

import asyncio
import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from threadkeep.core.errors import ContextOverflow, ModelError
from threadkeep.core.messages import Message, ModelRequest, ModelResponse
from threadkeep.core.settings.models import ModelSettings
from threadkeep.core.text import storable
from threadkeep.models.anthropic_messages import AnthropicMessages
from threadkeep.models.chat_completions import ChatCompletions
from threadkeep.models.faults import Refusal, explain_refusal, explain_silence
from threadkeep.models.wire import Completion, Extras, StreamCut

if TYPE_CHECKING:
    from threadkeep.models.connection import Connection

log = logging.getLogger(__name__)

CUT_NOTICE = "\n\n[The answer stops here: it reached the model's output limit.]"
_LEAST_OUTPUT_LIMIT = 256
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_ABOUT_SCHEMA = re.compile(r"response_format|output_config|output.format|mime.type|schema|grammar", re.IGNORECASE)
_ABOUT_REASONING = re.compile(r"signature|thinking|reasoning", re.IGNORECASE)
_ABOUT_MEDIA = re.compile(r"image|pdf|document|\bfile|multimodal|vision", re.IGNORECASE)


class ApiModel:
    def __init__(self, settings: ModelSettings, env: Mapping[str, str]) -> None:
        self._settings = settings
        self._env = env
        self._dialect = (AnthropicMessages if settings.provider == "anthropic" else ChatCompletions)(settings)
        self._extras = Extras(settings.media)
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()

    async def complete(self, request: ModelRequest) -> ModelResponse:
        connection = self._connection or await self._connect()
        extras, body = self._extras, self._dialect.body(request, self._extras)
        while True:
            try:
                answer = await self._call(connection, body, request.on_text)
                break
            except Refusal as refusal:
                error = explain_refusal(refusal, self._settings, self._settings.key(self._env))
                extras = _without_refused(extras, refusal)
                if (plainer := self._dialect.body(request, extras)) == body:
                    raise error from None
                log.warning("%s Sending the request again without the part that it refused.", error)
                body = plainer
        if not extras.reasoning:  # It would be refused again on each later step, and take their reasoning with it.
            for message in request.messages:
                (message.native or {}).clear()
        try:
            return ModelResponse(self._judge(answer, request), answer.usage)
        except ModelError as unusable:
            unusable.usage = answer.usage
            raise

    async def aclose(self) -> None:
        if connection := self._connection:
            self._connection = None
            await connection.aclose()

    async def _connect(self) -> "Connection":
        async with self._connecting:
            if self._connection is None:
                self._connection = await asyncio.to_thread(self._open, self._settings.key(self._env))
            return self._connection

    def _open(self, key: str | None) -> "Connection":
        from threadkeep.models.connection import Connection

        return Connection(self._settings, key, self._dialect.path)

    async def _call(self, connection: "Connection", body: bytes, on_text: Callable[[str], None] | None) -> Completion:
        sdk = connection.sdk
        try:
            if on_text is None:
                response = await connection.post(body)
                if response.get("error"):
                    raise Refusal.read(200, response)
            else:
                gather = partial(self._dialect.gather, on_text=lambda text: on_text(storable(text)))
                response = await connection.stream(body, gather)
            return self._dialect.read(response)
        except (sdk.APIConnectionError, StreamCut) as error:
            raise explain_silence(error, self._settings) from None
        except sdk.APIError as error:
            raise Refusal.read(getattr(error, "status_code", 200), error.body) from None
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            log.warning("The model %s sent an unreadable response: %s", self._settings.model, type(error).__name__)
            text = f"The model {self._settings.model} sent a response that is not in its provider's format."
            raise ModelError(f"{text} Check its provider and base_url.") from None

    def _had_no_room(self, answer: Completion) -> bool:
        """Local servers take a request that almost fills the context, and stop the answer after a few tokens."""
        options = self._settings.options
        limits = (self._settings.max_output_tokens, options.get("max_tokens"), options.get("max_completion_tokens"))
        least = min([_LEAST_OUTPUT_LIMIT, *(limit for limit in limits if isinstance(limit, int))])
        return 0 < answer.usage.output_tokens < least

    def _judge(self, answer: Completion, request: ModelRequest) -> Message:
        name, text = f"The model {self._settings.model}", storable(answer.text)
        if answer.stop == "refused":
            raise ModelError(f"{name} declined to answer. {text[:300]}".strip(), code="model_refused")
        if answer.stop == "malformed":
            raise ModelError(f"{name} could not put its answer in the required form. Try again.")
        if answer.stop == "length":
            if request.history and self._had_no_room(answer):
                if request.on_text and text:
                    request.on_text("\n\n")
                raise ContextOverflow(f"The request leaves the model {self._settings.model} no room to answer.")
            # Half a text is worth reading. Half a tool call or object must not be acted on.
            if answer.calls or request.output is not None or not text.strip():
                advice = "Ask for less, or raise its max_output_tokens."
                raise ModelError(
                    f"{name} reached its output limit before it was done. {advice}", code="model_truncated"
                )
            text += CUT_NOTICE
            if request.on_text:
                request.on_text(CUT_NOTICE)
        if request.output is not None and (fenced := _FENCED.fullmatch(text.strip())):
            text = fenced[1].strip()
        return Message("assistant", text, tuple(answer.calls), native=answer.native)


def _without_refused(extras: Extras, refusal: Refusal) -> Extras:
    """Models of one provider differ in what they take, and a file that one refuses must not block every later turn."""
    if refusal.status not in (400, 404, 415, 422, 500) or refusal.is_overflow:
        return extras
    return replace(
        extras,
        schema=extras.schema and not refusal.mentions(_ABOUT_SCHEMA),
        reasoning=extras.reasoning and not refusal.mentions(_ABOUT_REASONING),
        media=() if refusal.mentions(_ABOUT_MEDIA) else extras.media,
    )
