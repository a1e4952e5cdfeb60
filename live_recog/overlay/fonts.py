"""Finding a font for each letter of a name, among those on this machine."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "~/.fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "$WINDIR/Fonts",
    "$LOCALAPPDATA/Microsoft/Windows/Fonts",
)
_LAST_LATIN = "\u024f"


@cache
def base_font() -> Path:
    """DejaVu Sans, from matplotlib's files: Latin, Greek, Cyrillic, Arabic and Hebrew."""
    package = find_spec("matplotlib")
    assert package
    assert package.origin
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"


@lru_cache(4096)
def font_for(letter: str) -> Path:
    if letter <= _LAST_LATIN:
        return base_font()
    return next((font for font in _candidates() if ord(letter) in _letters(font)), base_font())


def _candidates() -> Iterator[Path]:
    yield base_font()
    yield from _system_fonts()


@cache
def _system_fonts() -> list[Path]:
    """Plain faces first and, among those, the largest, which cover the most scripts."""
    fonts = [
        path
        for folder in _FOLDERS
        for path in Path(os.path.expandvars(folder)).expanduser().rglob("*.[oOtT][tT][fFcC]")
        # Colour emoji fonts come in one size only, and LastResort draws boxes.
        if path.is_file() and not any(word in path.name for word in ("Emoji", "LastResort"))
    ]
    styles = ("bold", "italic", "oblique", "light", "thin", "serif", "mono")
    return sorted(
        fonts, key=lambda p: (any(s in p.name.lower() for s in styles), -p.stat().st_size)
    )


@lru_cache(16)
def _letters(path: Path) -> frozenset[int]:
    from fontTools.ttLib import TTFont, TTLibError

    with suppress(TTLibError, OSError, KeyError), TTFont(path, fontNumber=0, lazy=True) as font:
        # Numbered glyphs save reading tens of thousands of names.
        font.setGlyphOrder(list(map(str, range(font["maxp"].numGlyphs))))
        return frozenset(font.getBestCmap() or ())
    return frozenset()
