"""Reading a YAML file into a model, with errors that name the file and line."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from threadkeep.core.errors import ProjectError, suggest

M = TypeVar("M", bound=BaseModel)
Place = Sequence[str | int]

_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_MERGE_KEY = "tag:yaml.org,2002:merge"


def read_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise ProjectError("is not UTF-8 text. Save it as UTF-8.", file=file) from None
    except OSError as error:
        raise ProjectError(f"cannot be read: {error.strerror}.", file=file) from None


class YamlFile:
    """A YAML mapping that remembers where each key stands."""

    def __init__(self, file: Path, text: str | None = None) -> None:
        self.file = file
        try:
            loader = yaml.SafeLoader(read_text(file) if text is None else text)
            self._root = loader.get_single_node()
            self._refuse_repeated_keys(self._root)
            data = loader.construct_document(self._root) if self._root else {}
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else None
            since = f" ({error.context} from line {error.context_mark.line + 1})" if error.context_mark else ""
            raise ProjectError(f"is not valid YAML: {error.problem}{since}.", file=file, line=line) from None
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            raise ProjectError(f"is not valid YAML: {error}", file=file) from None
        if not isinstance(data, dict):
            raise ProjectError("must hold lines of the form `key: value`.", file=file, line=1)
        self.data: dict[str, Any] = data

    def fill(self, env: Mapping[str, str]) -> None:
        """Replaces `${NAME}` and `${NAME:-default}` in every value."""
        self.data = self._fill(self.data, env, ())

    def parse(self, model: type[M], place: Place = ()) -> M:
        """The whole file, or the part at `place`, as a model."""
        data: Any = self.data
        for step in place:
            data = data[step]
        try:
            return model.model_validate(data)
        except ValidationError as error:
            # A misspelt key also shows as a missing one, so it is the one to report.
            problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            where = (*place, *problem["loc"])
            path = ".".join(map(str, where))
            if problem["type"] == "extra_forbidden":
                text = f"unknown key {path!r}.{_suggest_key(model, problem['loc'])}"
            elif problem["type"] == "missing":
                text = f"the key {path!r} is required."
            else:
                text = f"{path}: " * bool(path) + problem["msg"].removeprefix("Value error, ").rstrip(".") + "."
            raise self.error(text, where) from None

    def error(self, message: str, place: Place) -> ProjectError:
        """An error at the line of the key at `place`, or of as much of that path as exists."""
        node, line = self._root, 1
        for step in place:
            if isinstance(node, yaml.MappingNode):
                for key, value in node.value:
                    if key.value == str(step):
                        node, line = value, key.start_mark.line + 1
                        break
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                line = node.start_mark.line + 1
        return ProjectError(message, file=self.file, line=line)

    def _refuse_repeated_keys(self, node: yaml.Node | None) -> None:
        if isinstance(node, yaml.SequenceNode):
            for item in node.value:
                self._refuse_repeated_keys(item)
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if str(key.value) in seen and key.tag != _MERGE_KEY:
                    line = key.start_mark.line + 1
                    raise ProjectError(f"the key {key.value!r} is given twice.", file=self.file, line=line)
                seen.add(str(key.value))
                self._refuse_repeated_keys(value)

    def _fill(self, value: Any, env: Mapping[str, str], place: Place) -> Any:
        def variable(found: re.Match[str]) -> str:
            if (text := env.get(found[1]) or found[2]) is None:
                raise self.error(f"the environment variable {found[1]} is not set. Set it, or add it to .env.", place)
            return text

        if isinstance(value, dict):
            return {key: self._fill(item, env, (*place, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [self._fill(item, env, (*place, index)) for index, item in enumerate(value)]
        return _VARIABLE.sub(variable, value) if isinstance(value, str) else value


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _suggest_key(model: type[BaseModel], place: Place) -> str:
    for step in place[:-1]:
        if field := model.model_fields.get(str(step)):
            model = _model_in(field.annotation) or model
    key = str(place[-1])
    for name, field in model.model_fields.items():
        if (section := _model_in(field.annotation)) and key in section.model_fields:
            return f" It belongs under {name!r}."
    return suggest(key, model.model_fields) or f" The keys here are: {', '.join(model.model_fields)}."
