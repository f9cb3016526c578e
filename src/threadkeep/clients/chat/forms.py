"""The fields of a question that is a form."""

from dataclasses import dataclass
from typing import Any

from threadkeep.core.answers import Schema, options_of, without_null

_KINDS = {"integer": "a whole number", "number": "a number", "date": "a date", "array": "a list with commas"}


@dataclass(frozen=True, slots=True)
class FormField:
    name: str
    label: str
    schema: Schema
    required: bool

    @property
    def options(self) -> list[tuple[str, Any]]:
        return options_of(self.schema)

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


def describe(schema: Schema) -> str:
    """How to fill in a form by typing; empty when the question is no form."""
    lines = []
    for field in fields_of(schema):
        notes = [field.schema.get("description"), field.expects, "" if field.required else "optional"]
        lines.append(f"{field.label}: {', '.join(filter(None, notes)) or '…'}")
    return "\n".join(["Reply with one field to a line:", *lines]) if lines else ""
