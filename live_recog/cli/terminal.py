"""Messages and progress, on standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer

from live_recog.video.passwords import without_secrets


def say(message: str) -> None:
    print(one_line(without_secrets(message)), file=sys.stderr, flush=True)


def agrees(question: str) -> bool:
    """Whether the user says yes. With no terminal to ask at, they do not."""
    return sys.stdin.isatty() and typer.confirm(one_line(question), err=True)


def one_line(text: str) -> str:
    """A file's name may hold line breaks or a terminal's escape codes."""
    return "".join(c if c >= " " and not "\x7f" <= c <= "\x9f" else repr(c)[1:-1] for c in text)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


class SayHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def progress(what: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each step. The bar shows only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(what, total=total)
        yield lambda: bar.advance(task)
