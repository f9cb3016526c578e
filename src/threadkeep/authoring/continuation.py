"""Continuations: the functions that take the answer to a question."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, ParamSpec

import orjson
from pydantic import TypeAdapter, ValidationError

from threadkeep.authoring import functions
from threadkeep.authoring.outcomes import Ask
from threadkeep.authoring.values import decode, encode
from threadkeep.core.errors import AgentError
from threadkeep.core.text import storable, to_json

P = ParamSpec("P")
Choices = Mapping[str, Any] | Iterable[Any]


@dataclass(frozen=True)
class Then:
    """A continuation, and the arguments that it will get beside the answer, as JSON text."""

    continuation: "Continuation[...]"
    arguments: dict[str, str]


class Continuation(Generic[P]):
    """Calling it runs nothing: it makes the `then=` of `run.ask`."""

    def __init__(self, agent: str, function: Callable[..., Any]) -> None:
        self.agent = agent
        self.function = function
        self.name: str = function.__name__
        if len(inspect.signature(function).parameters) < 2:
            raise AgentError(f"{self.name} must take the run and then the answer: `(run, answer: bool, ...)`.")

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return functions.parameters(self.function)

    @cached_property
    def _adapters(self) -> dict[str, TypeAdapter[Any]]:
        return {each.name: TypeAdapter(each.annotation) for each in self._parameters[2:]}

    @cached_property
    def answer_type(self) -> TypeAdapter[Any]:
        annotation = self._parameters[1].annotation
        return TypeAdapter(str if annotation is Any else annotation)

    @cached_property
    def schema(self) -> dict[str, Any]:
        schema = functions.schema_of(self.answer_type)
        return {"enum": [schema.pop("const")], **schema} if "const" in schema else schema

    @cached_property
    def signature(self) -> list[Any]:
        """What must be the same when the answer comes. Fields may be added to a type, as long as the values fit."""
        return [self.schema.get("type"), self.schema.get("format"), sorted(self._adapters)]

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Then:
        try:
            given = inspect.Signature(self._parameters[2:]).bind(*args, **kwargs).arguments
        except TypeError as error:
            raise AgentError(f"{self.name}(...) takes the arguments after `answer`: {error}.") from None
        arguments = {
            name: encode(self._adapters[name], value, f"The argument {name!r} of {self.name}")
            for name, value in given.items()
        }
        return Then(self, arguments)

    def ask(self, text: str, arguments: dict[str, str], choices: Choices | None, to: str | None) -> Ask:
        stored = {"signature": self.signature, "given": arguments}
        if choices is None:
            return Ask(text, self.schema, self.name, stored, to=to)
        pairs = list(choices.items()) if isinstance(choices, Mapping) else [(None, choice) for choice in choices]
        values = [orjson.loads(encode(self.answer_type, value, f"A choice for {self.name}")) for _, value in pairs]
        labels = [_label(label, choice, value) for (label, choice), value in zip(pairs, values, strict=True)]
        if not labels or isinstance(choices, str) or len(set(labels)) < len(labels):
            raise AgentError("`choices` must be a list of one or more options that all read differently.")
        kind = "string" if all(isinstance(label, str) for label in labels) else "number"
        return Ask(text, {"type": kind, "enum": labels}, self.name, stored, values, to)

    def arguments_from(self, stored: dict[str, Any]) -> dict[str, Any] | None:
        """The stored arguments as the function takes them, or None when it has changed since the question was put."""
        if stored["signature"] != self.signature:
            return None
        try:
            arguments = {name: decode(self._adapters[name], data) for name, data in stored["given"].items()}
            inspect.Signature(self._parameters[2:]).bind(**arguments)
        except (ValidationError, TypeError):
            return None
        return arguments

    def check_answer(self, value: Any) -> Any:
        return self.answer_type.validate_json(to_json(value), strict=True, by_name=True)


def _label(label: str | None, choice: Any, value: Any) -> str | int | float:
    if label is None and type(value) in (str, int, float):
        plain: str | int | float = value
        return plain
    return storable(str(choice if label is None else label))
