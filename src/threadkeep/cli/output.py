"""Keeping standard output clean for the program that reads it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import TextIO

import click

from threadkeep.cli.printing import echo_json
from threadkeep.core.assistants import of_refusal
from threadkeep.core.errors import ThreadkeepError


@contextmanager
def prints_aside() -> Iterator[TextIO]:
    """Sends what the project's code and its child processes print to standard error. Yields the real output."""
    sys.stdout.flush()
    with open(os.dup(1), "w", encoding="utf-8", newline="\n") as real:
        os.dup2(2, 1)
        try:
            with redirect_stdout(sys.stderr):
                yield real
        finally:
            sys.stdout.flush()
            os.dup2(real.fileno(), 1)


@contextmanager
def refusals(as_json: bool) -> Iterator[None]:
    """Who asks for JSON gets a refusal as JSON too."""
    try:
        yield
    except ThreadkeepError as error:
        if not as_json:
            raise
        echo_json(of_refusal(error))
        raise click.exceptions.Exit(1) from None
