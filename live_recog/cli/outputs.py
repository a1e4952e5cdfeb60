"""Files that commands write: private, whole or absent, and never in place of someone else's file.

No look at a file's content can show that it is ours and has not been edited since. So each finished
output leaves a receipt in the cache folder, and only a file that still matches one is replaced.
"""

import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

import platformdirs

from cascades.errors import LiveRecogError
from live_recog.cli.terminal import say

_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/dev/fd/\d+|/proc/self/fd/\d+")


class Output:
    """Making one checks it, so make it before the work. `in_use` are never replaced."""

    def __init__(
        self, target: str | Path, kind: str, force: bool, *in_use: str | Path | None
    ) -> None:
        self.shown, self._kind = Path(target), kind
        # A pipe or a device is written to as it is, and so is wherever /dev/stdout leads.
        is_special = self.shown.exists() and not (self.shown.is_file() or self.shown.is_dir())
        self._is_stream = is_special or bool(_DESCRIPTOR.fullmatch(str(target)))
        self.path = self.shown if self._is_stream else self.shown.resolve()
        if any(other is not None and _same_file(self.path, Path(other)) for other in in_use):
            raise LiveRecogError(
                f"Writing {target} would destroy a file in use. Choose a new name."
            )
        if self.path.is_dir() or not self.path.parent.is_dir():
            raise LiveRecogError(
                f"Cannot write {target}. Check the path: it must be a file in an existing folder."
            )
        if not self._is_stream and not os.access(self.path.parent, os.W_OK):
            raise LiveRecogError(f"You may not write in {self.path.parent}. Choose another place.")
        self._force = force
        if not self._may_replace():
            raise LiveRecogError(
                f"Writing {target} would destroy another file. Choose a new name, or add --force."
            )

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A private file to append to. It takes the output's place if the block succeeds."""
        with self._explained():
            if self._is_stream:
                yield self.path
                return
            handle, name = tempfile.mkstemp(self.shown.suffix, "unfinished-", self.path.parent)
            os.close(handle)
            try:
                yield Path(name)
                if not self._may_replace():
                    kept = Path(name).rename(
                        Path(name).with_name(Path(name).name.removeprefix("un"))
                    )
                    raise LiveRecogError(
                        f"{self.shown} was changed meanwhile, so the output is in {kept}"
                    )
                os.replace(name, self.path)
            finally:
                Path(name).unlink(missing_ok=True)
        self._leave_receipt()

    @contextmanager
    def growing(self) -> Iterator[TextIO]:
        """For lines that another program may follow while they are written."""
        with self.draft():
            pass  # an empty, private file takes its place
        try:
            with self._explained(), self.path.open("a", encoding="utf-8") as file:
                yield file
        finally:
            self._leave_receipt()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise LiveRecogError(
                f"Cannot write {self.shown}: {error.strerror}. Check the path and the disk space."
            ) from None

    def _may_replace(self) -> bool:
        if self._force or self._is_stream or not (self.path.is_file() and self.path.stat().st_size):
            return True
        with suppress(OSError):
            return self._receipt_file().read_bytes() == self._receipt()
        return False

    def _leave_receipt(self) -> None:
        """Without one, the next run only has to be told --force."""
        with suppress(OSError):
            self._receipt_file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._receipt_file().write_bytes(self._receipt())

    def _receipt_file(self) -> Path:
        name = hashlib.sha256(os.fsencode(self.path)).hexdigest()
        return platformdirs.user_cache_path("live-recog", appauthor=False) / "outputs" / name

    def _receipt(self) -> bytes:
        status = self.path.stat()
        return f"{self._kind} {status.st_size} {status.st_mtime_ns}".encode()


def write_sheet(
    target: Path, kind: str, force: bool, gallery: Path, write: Callable[[TextIO], None]
) -> None:
    """A `target` of - is standard output."""
    if str(target) == "-":
        write(sys.stdout)
        return
    with (
        Output(target, kind, force, gallery).draft() as draft,
        draft.open("a", encoding="utf-8-sig", newline="") as file,
    ):
        write(file)
    say(f"Wrote {target}.")


def _same_file(one: Path, other: Path) -> bool:
    return one == other.resolve() or (one.exists() and other.exists() and one.samefile(other))
