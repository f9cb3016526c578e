"""Reading a CSV file however a spreadsheet saved it."""

import csv
import io
import logging
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from threadkeep.core import encodings
from threadkeep.core.errors import ProjectError, explain

log = logging.getLogger(__name__)

Row = TypeVar("Row", bound=BaseModel)

_HEADER_ROWS = 20
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?|sum:?", re.IGNORECASE)
_AMOUNT = re.compile(r"[\W\d]*")


def read_table(file: Path | str, row: type[Row]) -> list[Row]:
    """The rows of a CSV file that has a column for each field of the model `row`.

    A row of totals is left out, and an empty cell takes its field's default. Raises `ProjectError`, with the line.
    """
    file, rows = Path(file), []
    fields = {_plain(field.alias or name): (field.alias or name, field) for name, field in row.model_fields.items()}
    required = [(column,) for column, (_, field) in fields.items() if field.is_required()]
    for line, cells in records(read_any_text(file), required or [tuple(fields)], file):
        label, *others = [cell for cell in cells.values() if cell] or [""]
        if _TOTAL.fullmatch(label) and all(_AMOUNT.fullmatch(cell) for cell in others):
            continue
        values = {
            name: cells[column]
            for column, (name, field) in fields.items()
            if column in cells and (cells[column] or field.is_required())
        }
        try:
            rows.append(row.model_validate(values))
        except ValidationError as error:
            raise ProjectError(f"{explain(error)}.", file=file, line=line) from None
    return rows


def read_any_text(file: Path, *, warn: bool = True) -> str:
    """A data file's text, in any usual encoding. One that had to be guessed is logged, without the file's words."""
    try:
        text, _, guess = encodings.identify(file.read_bytes())
    except OSError as error:
        raise ProjectError(f"cannot be read: {error.strerror}.", file=file) from None
    if text is None:
        raise ProjectError("is not text. In a spreadsheet, save it as CSV.", file=file)
    if guess and warn:
        log.warning(
            "%s does not say its encoding, and was read as %s. Accents and signs such as £ may be wrong. "
            'To be sure, save it as UTF-8 ("CSV UTF-8" in Excel).',
            *(file, guess),
        )
    return text


def records(text: str, columns: Sequence[Sequence[str]], file: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells by their columns' names in lower case.

    The header is the first line that has one name from each of `columns`. It may be under a title, and its separator
    is the file's. Empty rows and repeated headers are skipped.
    """
    lines = io.StringIO(text).readlines()
    skip, separator, header = _find_header(lines, columns, file)
    reader = csv.reader(lines[skip:], delimiter=separator, skipinitialspace=True)
    line = skip + 1
    try:
        for row in reader:
            cells = [cell.replace("\xa0", " ").strip() for cell in row]
            if any(cells) and list(map(_plain, cells)) != header:
                if any(cells[len(header) :]):
                    raise csv.Error("the row has more cells than the header. Put quotes around a text with commas")
                if cells[0].startswith("```"):
                    raise csv.Error("leave out the lines with ```")
                yield line, {name: cell for name, cell in zip(header, cells, strict=False) if name}
            line = skip + reader.line_num + 1
    except csv.Error as error:
        raise ProjectError(f"{error}.", file=file, line=line) from None


def _find_header(lines: list[str], columns: Sequence[Collection[str]], file: Path) -> tuple[int, str, list[str]]:
    for number, line in enumerate(lines[:_HEADER_ROWS], 1):
        for separator in sorted(",;\t|", key=line.count, reverse=True):
            header = list(map(_plain, next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))))
            if all(any(name in header for name in names) for names in columns):
                if twice := next((name for names in columns for name in names if header.count(name) > 1), None):
                    raise ProjectError(f'two columns are named "{twice}".', file=file, line=number)
                return number, separator, header
    *others, last = (f'"{next(iter(names))}"' for names in columns)
    wanted = f"columns {', '.join(others)} and {last}" if others else f"column {last}"
    raise ProjectError(f"it needs a header row with the {wanted}.", file=file)


def _plain(name: str) -> str:
    return "_".join(name.lower().split())
