"""Reading photos as people save them, and listing the ones in a folder."""

import math
import re
import threading
import warnings
from functools import cache
from pathlib import Path
from typing import IO, Literal

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from cascades.arrays import Array
from cascades.errors import LiveRecogError

MAX_PIXELS = 120_000_000
"""Above a 108-megapixel phone photo. Larger pictures are refused from their header alone."""

_LONGEST_SIDE_PX = 65_535  # JPEG's own limit. Each row costs memory, however short it is.

MAX_DEPTH = 50
"""Of folders within a folder."""

# Named one by one, because some of Pillow's other readers start outside programs.
# Each has the most memory that reading one pixel of it was measured to take, in bytes.
# Pillow loads all of its readers on coming to one of the second row.
_FORMATS = {"JPEG": 2, "PNG": 5, "GIF": 5, "PPM": 9, "BMP": 5, "HEIF": 10}
_FORMATS |= {"AVIF": 20, "WEBP": 17, "TIFF": 13, "JPEG2000": 26}
_STRIP_PIXELS = 2_000_000
_LITTER_NAMES = {"thumbs.db", "desktop.ini", "ehthumbs.db", "__macosx", "@eadir", "icon\r"}
_NOTE_NAMES = {"readme", "notes", "license", "licence"}
_NOTE_SUFFIXES = {
    *(".txt", ".md", ".rtf", ".doc", ".docx", ".odt", ".pdf", ".csv", ".xlsx", ".xls", ".html"),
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


def read_photo(
    source: Path | IO[bytes], mode: Literal["L", "RGB"] = "L", most_bytes: float = math.inf
) -> Array:
    """The upright picture as uint8: (height, width) grey, or (height, width, 3) RGB.

    One that would take more memory than `most_bytes` to read is refused from its header.
    """
    with _FIRST_USE:
        _prepare_pillow()
    too_large = UnreadablePhoto(
        f"it has more than {MAX_PIXELS // 10**6} megapixels. Save a smaller copy."
    )
    try:
        with Image.open(source, formats=list(_FORMATS)) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            if max(image.size) > _LONGEST_SIDE_PX:
                raise UnreadablePhoto(f"a side is over {_LONGEST_SIDE_PX} pixels. Crop it.")
            if image.width * image.height > (most := most_bytes / _bytes_a_pixel(image)):
                raise UnreadablePhoto(
                    f"a picture of its kind may have {most / 10**6:.0f} megapixels here, and it "
                    "has more. Save it smaller, or as a plain JPEG."
                )
            image.draft(mode, None)  # lets a JPEG skip decoding its colour
            converted = _converted(image, mode)
            converted.info["exif"] = _orientation_only(image)
            image.close()
            ImageOps.exif_transpose(converted, in_place=True)
            return _as_array(converted)
    except Image.DecompressionBombError, Image.DecompressionBombWarning:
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


def _bytes_a_pixel(image: Image.Image) -> int:
    if image.info.get("progressive") or image.mode == "CMYK":
        return 13
    if image.format == "PNG" and image.mode in ("1", "L", "P"):
        return 2
    if image.format == "HEIF" and (image.mode, image.info.get("chroma")) != ("RGB", 420):
        return 25
    kind = "JPEG" if image.format == "MPO" else str(image.format)  # as phones save depth maps
    return _FORMATS[kind] * (2 if image.info.get("bit_depth", 8) > 8 else 1)


def _orientation_only(image: Image.Image) -> bytes:
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    return exif.tobytes()


def _pieces(image: Image.Image) -> list[tuple[int, int, int, int]]:
    """Boxes to work on one at a time, since each step of a conversion copies what it is given."""
    width, height = image.size
    tall = _STRIP_PIXELS // width
    return [(0, y, width, min(y + tall, height)) for y in range(0, height, tall)]


def _as_array(image: Image.Image) -> Array:
    pixels = np.empty((image.height, image.width, *(3,) * (image.mode == "RGB")), np.uint8)
    for left, top, right, bottom in _pieces(image):
        pixels[top:bottom, left:right] = np.asarray(image.crop((left, top, right, bottom)))
    return pixels


def _converted(image: Image.Image, mode: str) -> Image.Image:
    image.load()
    boxes = _pieces(image)
    is_deep = image.mode.startswith(("I", "F"))
    brightest = max(float(np.asarray(image.crop(box)).max()) for box in boxes) if is_deep else None
    converted = Image.new(mode, image.size)
    for box in boxes:
        converted.paste(_eight_bit_opaque(image.crop(box), brightest).convert(mode), box)
    return converted


def _eight_bit_opaque(image: Image.Image, brightest: float | None) -> Image.Image:
    if brightest is not None:
        # Pillow would clip these at 255. The sensor may have used any number of the bits.
        values = np.asarray(image, np.float32) * (255 / max(brightest, 1e-6))
        return Image.fromarray(values.clip(0).astype(np.uint8))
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


def files_under(path: Path, _depth: int = 0) -> list[Path]:
    """A file itself, or every file below a folder. Links to folders inside it are not followed."""
    if not path.is_dir():
        return [path]
    if _depth > MAX_DEPTH:
        raise LiveRecogError(
            f"{path.parents[MAX_DEPTH]} has folders more than {MAX_DEPTH} levels deep. "
            "Give the folder that the photos are in."
        )
    entries = [entry for entry in entries_in(path) if not (entry.is_symlink() and entry.is_dir())]
    return [file for entry in entries for file in files_under(entry, _depth + 1)]
