"""Finding a font for each letter of a name, among those on this machine."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

_LAST_LATIN = "\u024f"


@cache
def base_font() -> Path:
    """DejaVu Sans, from matplotlib's files: Latin, Greek, Cyrillic, Arabic and Hebrew.

    It is found without importing matplotlib, which would slow every start.
    """
    package = find_spec("matplotlib")
    assert package
    assert package.origin
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf" / "DejaVuSans.ttf"


@lru_cache(4096)
def font_for(letter: str) -> Path:
    if letter <= _LAST_LATIN or _has(base_font(), letter):
        return base_font()
    return next((font for font in _system_fonts() if _has(font, letter)), base_font())


@cache
def _system_fonts() -> list[Path]:
    """Plain faces first and, among those, the largest, which cover the most scripts."""
    from matplotlib.font_manager import findSystemFonts

    # Colour emoji fonts come in one size only, and LastResort draws boxes.
    fonts = [Path(each) for each in findSystemFonts() if not re.search("Emoji|LastResort", each)]
    styles = ("bold", "italic", "oblique", "light", "thin", "serif", "mono")
    return sorted(
        fonts, key=lambda p: (any(s in p.name.lower() for s in styles), -p.stat().st_size)
    )


def _has(font: Path, letter: str) -> bool:
    from matplotlib.ft2font import FT2Font

    with suppress(OSError, RuntimeError):
        return bool(FT2Font(str(font)).get_char_index(ord(letter)))
    return False
