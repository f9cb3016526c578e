"""The fields of a question that is a form."""

from dataclasses import dataclass
from typing import Any

from threadkeep.core.answers import Schema

_KINDS = {"integer": "a whole number", "number": "a number", "date": "a date", "array": "a list with commas"}


@dataclass(frozen=True, slots=True)
class FormField:
    name: str
    label: str
    schema: Schema
    required: bool

    @property
    def options(self) -> list[tuple[str, Any]]:
        if self.schema.get("type") == "boolean":
            return [("Yes", True), ("No", False)]
        return [(str(option), option) for option in self.schema.get("enum", ())]

    @property
    def expects(self) -> str:
        """What to type, in words; empty for plain text."""
        kind = _KINDS.get(self.schema.get("format") or str(self.schema.get("type")), "")
        return " / ".join(label for label, _ in self.options) or kind


def fields_of(schema: Schema) -> list[FormField]:
    required = schema.get("required", ())
    return [
        FormField(name, field.get("title", name), without_null(field), name in required)
        for name, field in schema.get("properties", {}).items()
    ]


def without_null(schema: Schema) -> Schema:
    kinds = [kind for kind in schema.get("anyOf", ()) if kind.get("type") != "null"]
    return kinds[0] | schema if len(kinds) == 1 else schema


def describe(schema: Schema) -> str:
    """How to fill in a form by typing; empty when the question is no form."""
    lines = []
    for field in fields_of(schema):
        notes = [field.schema.get("description"), field.expects, "" if field.required else "optional"]
        lines.append(f"{field.label}: {', '.join(filter(None, notes)) or '…'}")
    return "\n".join(["Reply with one field to a line:", *lines]) if lines else ""
