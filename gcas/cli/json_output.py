"""Keeping standard output for the JSON document, whatever a user's part or a library prints meanwhile."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from contextvars import ContextVar
from typing import TextIO

import typer

_reserved: ContextVar[TextIO] = ContextVar("reserved")


def reserve_for_json(context: typer.Context, as_json: bool) -> bool:
    """The callback of `--json`. Until the command ends, all else that is printed goes to standard error."""
    if as_json:
        context.with_resource(_reserving())
    return as_json


def json_stream() -> TextIO:
    return _reserved.get(sys.stdout)


@contextmanager
def _reserving() -> Iterator[None]:
    with ExitStack() as stack:
        stream = sys.stdout
        if stream is sys.__stdout__:  # Compiled code and child processes write to the descriptor itself.
            stream = stack.enter_context(os.fdopen(os.dup(1), "w", encoding="utf-8"))
            stack.callback(os.dup2, stream.fileno(), 1)
            stack.callback(sys.stdout.flush)
            os.dup2(2, 1)
        stack.callback(_reserved.reset, _reserved.set(stream))
        stack.enter_context(redirect_stdout(sys.stderr))
        yield
