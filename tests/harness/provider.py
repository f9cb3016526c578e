"""The fake model server, with OpenAI's Responses API added for Codex."""

import asyncio
import json
import uuid

from aiohttp import web

from tests.support import model_rules, model_wire
from tests.support.model_server import ModelServer, Refuse, Request, Say


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


class ResponsesRequest(Request):
    def _items(self, *kinds):
        return [item for item in self.body["input"] if item.get("type", "message") in kinds]

    @property
    def system(self):
        inline = [_text(m["content"]) for m in self._items("message") if m["role"] in ("system", "developer")]
        return "".join([self.body.get("instructions", ""), *inline])

    @property
    def said(self):
        return [(m["role"], _text(m["content"])) for m in self._items("message") if m["role"] in ("user", "assistant")]

    @property
    def tools(self):
        listed = [
            *(self.body.get("tools") or ()),
            *(t for item in self._items("additional_tools") for t in item["tools"]),
        ]
        return [tool.get("name", tool["type"]) for entry in listed for tool in entry.get("tools", [entry])]

    @property
    def calls(self):
        return [(item["name"], json.loads(item["arguments"])) for item in self._items("function_call")]

    @property
    def results(self):
        return [_text(item["output"]) for item in self._items("function_call_output", "custom_tool_call_output")]

    def check(self):
        need = model_rules.need
        need(self.body.get("model") and self.body.get("input"), "model and input are required.")
        need(all(map(model_rules.NAME.fullmatch, self.tools)), "A tool's name must match ^[a-zA-Z0-9_-]{1,64}$.")
        roles = {item["role"] for item in self._items("message")}
        need(roles <= {"system", "developer", "user", "assistant"}, f"Invalid role among {roles}.")
        calls = {item["call_id"] for item in self._items("function_call", "custom_tool_call")}
        outputs = {item["call_id"] for item in self._items("function_call_output", "custom_tool_call_output")}
        need(calls == outputs, "Each function call needs one output.")


class Provider(ModelServer):
    """A call's name may be `namespace.name`. A call whose arguments are text goes to a custom tool."""

    async def _start(self):
        self._runner.app.router.add_post("/v1/responses", self._respond)
        await super()._start()

    async def _respond(self, http):
        headers = {name.lower(): value for name, value in http.headers.items()}
        request = ResponsesRequest("openai", http.path_qs, headers, await http.json())
        self.requests.append(request)
        step = self._refuse_response(request) or (self._script.popleft() if self._script else self.default)
        step = step(request) if callable(step) else step
        if isinstance(step, Refuse):
            request.status = step.status
            body = model_wire.error("openai", step.status, step.message)
            return web.json_response(body, status=step.status, headers={"retry-after": str(step.retry_after)})
        say = Say(step) if isinstance(step, str) else step
        if say.hold:
            say.hold.waiting += 1
            while not say.hold.released:
                await asyncio.sleep(0.05)
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(http)
        events = list(_events(request, say))
        for number, event in enumerate(events[: len(events) // 2] if say.cut else events):
            data = json.dumps({**event, "sequence_number": number})
            await response.write(f"event: {event['type']}\ndata: {data}\n\n".encode())
        if say.cut == "hang":
            await asyncio.Event().wait()
        return response

    def _refuse_response(self, request):
        if self.key and (sent := request.headers.get("authorization", "")) != f"Bearer {self.key}":
            return Refuse(401, f"Incorrect API key provided: {sent}.")
        try:
            request.check()
        except model_rules.Invalid as error:
            self.invalid.append(str(error))
            return Refuse(400, str(error))
        if self.context_characters and len(request.text) > self.context_characters:
            return Refuse(400, "Your input exceeds the context window of this model.")
        return None


def _events(request, say):
    head = {"id": f"resp_{uuid.uuid4().hex}", "object": "response", "created_at": 0, "model": request.model}
    yield {"type": "response.created", "response": {**head, "status": "in_progress"}}
    items = []
    if say.text:
        content = [{"type": "output_text", "text": say.text, "annotations": []}]
        items.append({"type": "message", "id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "content": content})
    for call in say.calls:
        namespace, _, name = call.name.rpartition(".")
        item = {"id": f"fc_{uuid.uuid4().hex}", "call_id": f"call_{uuid.uuid4().hex}", "name": name}
        item |= {"status": "completed", **({"namespace": namespace} if namespace else {})}
        if isinstance(call.arguments, str):
            items.append({**item, "type": "custom_tool_call", "input": call.arguments})
        else:
            items.append({**item, "type": "function_call", "arguments": json.dumps(call.arguments)})
    for index, item in enumerate(items):
        is_text = item["type"] == "message"
        blank = {**item, "content": []} if is_text else item
        yield {"type": "response.output_item.added", "output_index": index, "item": blank}
        for start in range(0, len(say.text) if is_text else 0, 6):
            place = {"item_id": item["id"], "output_index": index, "content_index": 0}
            yield {"type": "response.output_text.delta", **place, "delta": say.text[start : start + 6]}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    sent, made = len(request.text) // 4, len(say.text) // 4 + 1
    usage = {"input_tokens": sent, "output_tokens": made, "total_tokens": sent + made}
    yield {"type": "response.completed", "response": {**head, "status": "completed", "output": items, "usage": usage}}
