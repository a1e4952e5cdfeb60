"""The commands, and the one place where errors become a line and an exit code."""

import gc
import io
import logging
import os
import shlex
import signal
import sys
from contextlib import suppress
from typing import NoReturn, TextIO

import typer

from cascades.errors import LiveRecogError
from live_recog.cli import people
from live_recog.cli.attendance import attendance
from live_recog.cli.cameras import cameras
from live_recog.cli.demo import demo
from live_recog.cli.enroll import enroll
from live_recog.cli.evaluate import evaluate
from live_recog.cli.identify import identify
from live_recog.cli.kiosk import kiosk
from live_recog.cli.report import report
from live_recog.cli.run import run
from live_recog.cli.terminal import SayHandler, say
from live_recog.cli.visits import visits

app = typer.Typer(
    help="Live eigenface recognition. With no command, it opens the webcam.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (run, demo, enroll, identify):
    app.command()(command)
app.add_typer(people.app, name="people")
for other in (evaluate, kiosk, attendance, visits, report, cameras):
    app.command()(other)
app.command("enrol", hidden=True)(enroll)


_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def _stop(number: int, _: object) -> NoReturn:
    for each in _STOPS:
        signal.signal(each, signal.SIG_IGN)  # a closing terminal sends two
    if number != signal.SIGTERM:
        for stream in (sys.stdout, sys.stderr):
            _discard(stream)
    sys.exit(128 + number)


def _discard(stream: TextIO) -> None:
    """For one whose reader has gone, so that writing to it cannot fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def main() -> NoReturn:
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        from importlib.metadata import version

        print("live-recog", version("live-recog"))
        sys.exit(0)
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments.insert(0, "run")
    # A stop from the system, or a closed terminal, unwinds as Ctrl-C does: the camera is released,
    # and the video and the visits are finished. A signal that nohup ignores stays ignored.
    for number in _STOPS:
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, _stop)
    logging.getLogger("live_recog").addHandler(SayHandler())
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has every letter
    status = _run(arguments)
    gc.freeze()  # spares the exit a last search for garbage, which takes a tenth of a second
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    try:
        status = int(app(arguments, prog_name="live-recog", standalone_mode=False) or 0)
        sys.stdout.flush()  # so that a failure to write the results is reported
        return status
    except LiveRecogError as error:
        say(str(error))
    except typer.TyperException as error:
        say(_usage_line(error.format_message().rstrip("."), arguments))
        return 2
    except KeyboardInterrupt, typer.Abort:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        _discard(sys.stdout)
    except OSError as error:
        with suppress(OSError):
            sys.stdout.flush()
        _discard(sys.stdout)
        say(
            f"Cannot use {error.filename or 'a file'}: {error.strerror}. "
            "Check the path and the disk."
        )
    except ImportError as error:
        say(_cure(error))
    return 1


def _usage_line(message: str, arguments: list[str]) -> str:
    if arguments[0] in ("run", "kiosk") and "extra argument" in message:
        return f"{message}. Put --source before a camera, video, folder or stream."
    if message.startswith("No such command") and os.path.exists(arguments[0]):
        return f"{message}. To play it, run: live-recog run --source {shlex.quote(arguments[0])}"
    return f"{message} (see live-recog {_help_for(arguments)}--help)"


def _help_for(arguments: list[str]) -> str:
    names = {command.callback.__name__ for command in app.registered_commands if command.callback}
    asked = arguments[0] in {*names, "people"} and arguments[0] in sys.argv
    return f"{arguments[0]} " if asked else ""


def _cure(error: ImportError) -> str:
    if ".so" in str(error):
        return f"OpenCV needs a system library ({error}). Run: sudo apt install libgl1 libglib2.0-0"
    if "cv2" in str(error):
        return (
            "OpenCV is missing or broken. Uninstall every opencv-* package, then run: "
            'pip install "opencv-python<5"'
        )
    return f"A package is missing ({error}). Install live-recog again."
