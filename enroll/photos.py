"""Reading photos as people save them, and listing the ones in a folder."""

import re
import threading
import warnings
from functools import cache
from pathlib import Path
from typing import IO, Literal

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from cascades.arrays import Array
from cascades.errors import LiveRecogError

MAX_PIXELS = 120_000_000
"""Above a 108-megapixel phone photo. Larger pictures are refused from their header alone."""

# Named one by one, because some of Pillow's other readers start outside programs.
_FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "GIF", "PPM", "TIFF", "BMP", "JPEG2000")
_LITTER_NAMES = {"thumbs.db", "desktop.ini", "ehthumbs.db", "__macosx", "@eadir", "icon\r"}
_NOTE_NAMES = {"readme", "notes", "license", "licence"}
_NOTE_SUFFIXES = {
    *(".txt", ".md", ".rtf", ".doc", ".docx", ".odt", ".pdf", ".csv", ".xlsx", ".html"),
    *(".json", ".xml", ".xmp", ".aae", ".ini", ".log", ".info"),
}
_FIRST_USE = threading.Lock()


class UnreadablePhoto(LiveRecogError):
    """The message gives the cause and remedy, and leaves naming the file to the caller."""


@cache
def _prepare_pillow() -> None:
    import pillow_heif

    pillow_heif.register_heif_opener()
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    # Pillow only warns at its limit. The refusal below is the one message.
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def read_photo(source: Path | IO[bytes], mode: Literal["L", "RGB"] = "L") -> Array:
    """The upright picture as uint8: (height, width) grey, or (height, width, 3) RGB."""
    with _FIRST_USE:
        _prepare_pillow()
    too_large = UnreadablePhoto(
        f"it has more than {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
    )
    try:
        with Image.open(source, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image.draft(mode, None)  # lets a JPEG skip decoding its colour
            ImageOps.exif_transpose(image, in_place=True)
            return np.asarray(_eight_bit_opaque(image).convert(mode))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise too_large from None
    except FileNotFoundError:
        raise UnreadablePhoto("there is no such file. Check the path.") from None
    except PermissionError:
        raise UnreadablePhoto("you may not read it. Check its permissions.") from None
    except UnidentifiedImageError:
        if isinstance(source, Path) and source.stat().st_size == 0:
            raise UnreadablePhoto("the file is empty. Copy it again.") from None
        raise UnreadablePhoto("it is not a picture. Use JPEG, PNG, HEIC or the like.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = " ".join(str(error).split())
        raise UnreadablePhoto(f"it is cut off or damaged ({cause}). Copy it again.") from None


def _eight_bit_opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these at 255. The sensor may have used any number of the bits.
        values = np.asarray(image, np.float32)
        return Image.fromarray((values * (255 / max(values.max(), 1e-6))).clip(0).astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image


def entries_in(folder: Path) -> list[Path]:
    """A folder's files and subfolders in counting order, without system litter and notes."""

    def wanted(path: Path) -> bool:
        name = path.name.casefold()
        if name.startswith(".") or name in _LITTER_NAMES:
            return False
        is_note = name in _NOTE_NAMES or path.suffix.casefold() in _NOTE_SUFFIXES
        return path.is_dir() or (path.is_file() and not is_note)

    def counting_order(path: Path) -> list[str | int]:
        parts = re.split(r"(\d+)", path.name.casefold())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)]

    try:
        return sorted(filter(wanted, folder.iterdir()), key=counting_order)
    except OSError as error:
        raise LiveRecogError(f"Cannot list {folder}: {error.strerror}. Check the path.") from None


def files_under(path: Path) -> list[Path]:
    """A file itself, or every file below a folder. Links to folders inside it are not followed."""
    if not path.is_dir():
        return [path]
    entries = [entry for entry in entries_in(path) if not (entry.is_symlink() and entry.is_dir())]
    return [file for entry in entries for file in files_under(entry)]
