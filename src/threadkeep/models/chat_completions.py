"""OpenAI's Chat Completions format, which OpenRouter, Gemini, Ollama and most local servers also speak."""

from base64 import b64encode
from collections.abc import AsyncIterator, Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

from threadkeep.core.messages import Message, ModelRequest, ToolCall
from threadkeep.core.records import Attachment
from threadkeep.core.settings.models import ModelSettings
from threadkeep.core.text import Json
from threadkeep.models import attachments, wire
from threadkeep.models.wire import Completion, Dialect, Extras

# Gemini wants a signature on each step of the current turn, and documents this one for steps that it did not make.
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class ChatCompletions(Dialect):
    path = "/chat/completions"

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__(settings)
        self._fields: Json = {"model": settings.model}
        if settings.max_output_tokens:
            # OpenAI's reasoning models refuse the older name, and many other servers ignore the newer one.
            openai = (urlsplit(settings.endpoint).hostname or "").endswith((".openai.com", ".azure.com"))
            self._fields["max_completion_tokens" if openai else "max_tokens"] = settings.max_output_tokens

    def body(self, request: ModelRequest, extras: Extras) -> bytes:
        fields = dict(self._fields)
        if request.on_text:
            fields |= {"stream": True, "stream_options": {"include_usage": True}}
        if request.tools:
            fields["tools"] = [
                {
                    "type": "function",
                    "function": {"name": t.name, "description": t.description, "parameters": t.parameters},
                }
                for t in request.tools
            ]
        if request.output is not None and extras.schema:
            fields["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": request.output},
            }
        fields |= self.settings.options
        system = [{"role": "system", "content": text}] if (text := wire.instructions(request)) else []
        return self.assemble(
            fields, system, request.history, self.messages(request.messages, extras, current=True), extras
        )

    def messages(self, messages: Sequence[Message], extras: Extras, *, current: bool) -> list[Json]:
        return [self._message(message, extras, current) for message in messages]

    def _message(self, message: Message, extras: Extras, current: bool) -> Json:
        if message.role == "tool":
            text = f"Error: {message.text}" if message.is_error else wire.said(message.text)
            return {"role": "tool", "tool_call_id": wire.portable(message.call_id), "content": text}
        if message.calls:
            return self._calling(message, self.native(message, extras), current)
        text, files = attachments.split(message, extras.media, self.settings.context_tokens)
        content = [*map(_file_part, files), {"type": "text", "text": text}] if files else wire.said(text)
        return {"role": message.role, "content": content}

    def _calling(self, message: Message, native: Json, current: bool) -> Json:
        calls: list[Json] = [
            {
                "id": wire.portable(call.id),
                "type": "function",
                "function": {"name": wire.call_name(call), "arguments": wire.dumps(wire.call_arguments(call)).decode()},
            }
            for call in message.calls
        ]
        encoded: Json = {"role": "assistant", "content": message.text or None, "tool_calls": calls}
        if "reasoning_content" in native:
            encoded["reasoning_content"] = native["reasoning_content"]
        # A signature can cover all that came before it, which changes between turns. Only this turn's are needed.
        if current:
            if "reasoning_details" in native:
                encoded["reasoning_details"] = native["reasoning_details"]
            for call in calls:
                if signature := native.get("extra_content", {}).get(call["id"]):
                    call["extra_content"] = signature
            if self.settings.provider == "gemini":
                calls[0].setdefault("extra_content", _UNSIGNED)
        return encoded

    def read(self, response: Json) -> Completion:
        choice = response["choices"][0]
        message, reason = choice["message"], choice.get("finish_reason")
        answer = Completion(
            _text(message.get("content")), usage=wire.read_usage(response.get("usage") or {}, self.settings)
        )
        if message.get("tool_calls"):
            self._read_calls(message, answer)
        if message.get("refusal") or str(reason).startswith("content_filter"):
            answer.stop, answer.text = "refused", message.get("refusal") or ""
        elif reason == "length":
            answer.stop = "length"
        elif reason == "error" or "MALFORMED" in str(reason):
            answer.stop = "malformed"
        return answer

    def _read_calls(self, message: Json, answer: Completion) -> None:
        """Every call gets an id of ours: some servers send none, and some the same one on every turn."""
        native: Json = {}
        renamed = {}
        for sent in message["tool_calls"]:
            function = sent["function"]
            call = ToolCall(
                wire.new_call_id(), function.get("name") or "", wire.read_arguments(function.get("arguments"))
            )
            answer.calls.append(call)
            renamed[sent.get("id") or ""] = call.id
            if sent.get("extra_content"):
                native.setdefault("extra_content", {})[call.id] = sent["extra_content"]
        if message.get("reasoning_content"):
            native["reasoning_content"] = message["reasoning_content"]
        if details := message.get("reasoning_details"):
            native["reasoning_details"] = [
                {**detail, "id": renamed[detail["id"]]} if detail.get("id") in renamed else detail for detail in details
            ]
        answer.native = {"for": self.tag, **native} if native else None

    async def gather(self, events: AsyncIterator[Json], on_text: Callable[[str], None]) -> Json:
        texts: dict[str, list[str]] = {"content": [], "reasoning_content": [], "refusal": []}
        calls = _Calls()
        details: list[Json] = []
        reason = usage = None
        async for event in events:
            usage = event.get("usage") or usage
            for choice in event.get("choices") or ():
                reason = choice.get("finish_reason") or reason
                delta = choice.get("delta") or {}
                for name, pieces in texts.items():
                    if piece := _text(delta.get(name)):
                        pieces.append(piece)
                        if name == "content":
                            on_text(piece)
                for part in delta.get("tool_calls") or ():
                    calls.add(part)
                for part in delta.get("reasoning_details") or ():
                    _add_detail(details, part)
        if reason is None:
            raise wire.StreamCut
        message: Json = {name: "".join(pieces) for name, pieces in texts.items()}
        message |= {"tool_calls": calls.whole(), "reasoning_details": details}
        return {"choices": [{"message": message, "finish_reason": reason}], "usage": usage}


class _Calls:
    """Tool calls that arrive in parts. Gemini and Ollama send each call whole, with no index or always with 0."""

    def __init__(self) -> None:
        self._calls: list[Json] = []
        self._open: dict[int | None, Json] = {}

    def add(self, part: Json) -> None:
        function = part.get("function") or {}
        call = self._open.get(part.get("index"))
        if call is None or self._starts_another(call, part.get("id"), function.get("name")):
            call = self._open[part.get("index")] = {"pieces": []}
            self._calls.append(call)
        found = {"id": part.get("id"), "name": function.get("name"), "extra_content": part.get("extra_content")}
        call |= {key: value for key, value in found.items() if value}
        if arguments := function.get("arguments"):
            call["pieces"].append(arguments if isinstance(arguments, str) else wire.dumps(arguments).decode())

    @staticmethod
    def _starts_another(call: Json, id: str | None, name: str | None) -> bool:
        if not (name and call.get("name")):
            return False
        if id and id != call.get("id"):
            return True
        text = "".join(call["pieces"])
        return name != call["name"] or (not id and bool(text) and isinstance(wire.read_arguments(text), dict))

    def whole(self) -> list[Json]:
        return [{**c, "function": {"name": c.get("name"), "arguments": "".join(c["pieces"])}} for c in self._calls]


def _add_detail(details: list[Json], part: Json) -> None:
    """OpenRouter streams a block of reasoning in parts, and wants it back in one piece."""
    key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(part.get("type", ""))
    last = details[-1] if details else {}
    if key and (last.get("type"), last.get("index")) == (part["type"], part.get("index")):
        text = (last.get(key) or "") + (part.get(key) or "")
        last |= {name: value for name, value in part.items() if value} | {key: text}
    else:
        details.append(part)


def _text(content: Any) -> str:
    """Mistral's reasoning models send a list of parts where others send a text."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part.get("type") == "text")


def _file_part(file: Attachment) -> Json:
    url = f"data:{file.media_type};base64,{b64encode(file.data).decode()}"
    if attachments.MEDIA[file.media_type] == "image":
        return {"type": "image_url", "image_url": {"url": url}}
    return {"type": "file", "file": {"filename": file.name, "file_data": url}}
