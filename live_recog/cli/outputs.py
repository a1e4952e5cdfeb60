"""Checks, made before anything is opened, that writing an output will lose nothing."""

from collections.abc import Callable
from pathlib import Path

from cascades.errors import LiveRecogError


def starts_with(prefix: bytes) -> Callable[[Path], bool]:
    def check(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(len(prefix)) == prefix

    return check


def check_output(
    target: str | Path | None, is_ours: Callable[[Path], bool], *others: str | Path | None
) -> None:
    """It may replace an earlier output of its kind, but no other file and none of `others`."""
    if target is None or str(target) == "-":
        return
    path = Path(target)
    in_use = any(other is not None and path.resolve() == Path(other).resolve() for other in others)
    if in_use or (path.is_file() and path.stat().st_size and not is_ours(path)):
        raise LiveRecogError(f"Writing {target} would destroy another file. Choose a new name.")
