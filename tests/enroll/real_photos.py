"""One photo, saved in the ways that people really save photos."""

import struct
import zlib

import numpy as np
import pillow_heif
from PIL import Image

from tests.support import photo_of, room

# What a camera does to the pixels when it writes each EXIF orientation.
_STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def clean():
    return Image.fromarray(room(("Ben", 120, 90)))


def _oriented(number, kind):
    def save(path):
        exif = Image.Exif()
        exif[0x0112] = number
        stored = clean().transpose(_STORED_AS[number]) if number > 1 else clean()
        stored.save(path, kind, exif=exif.tobytes())

    return save


def _saved(kind, mode="RGB"):
    return lambda path: clean().convert(mode).save(path, kind)


def _deep(kind, bits):
    return lambda path: Image.fromarray(
        np.asarray(clean().convert("L"), np.uint16) << bits - 8
    ).save(path, kind)


def _cut_out(path):
    picture = np.array(clean().convert("RGBA"))
    picture[:, 300:] = np.array(Image.fromarray(room(("Ada", 400, 90))).convert("RGBA"))[:, 300:]
    picture[:, 300:, 3] = 0  # a face that nobody can see
    Image.fromarray(picture).save(path)


SAME_SIZE = {
    **{f"exif{number}.jpg": _oriented(number, "JPEG") for number in range(1, 9)},
    **{f"exif6.{kind}": _oriented(6, kind) for kind in ("heif", "png", "webp", "tiff")},
    "phone.heic": _saved("HEIF"),
    "heic-inside.jpg": _saved("HEIF"),
    "a.webp": _saved("WEBP"),
    "a.gif": _saved("GIF"),
    "a.pgm": _saved("PPM", "L"),
    "a.tif": _saved("TIFF"),
    "a.bmp": _saved("BMP"),
    "alpha.png": _cut_out,
    "grey-alpha.png": _saved("PNG", "LA"),
    "palette.png": lambda path: clean().quantize(128).save(path),
    "cmyk.jpg": _saved("JPEG", "CMYK"),
    "grey.jpg": _saved("JPEG", "L"),
    "16-bit.png": _deep("PNG", 16),
    "16-bit.pgm": _deep("PPM", 16),
    "12-bit.tif": _deep("TIFF", 12),
    "UPPER.JPG": _saved("JPEG"),
    "no extension": _saved("JPEG"),
    "照片 صورة é.jpg": _saved("JPEG"),
}
OTHER_SIZES = {
    "48 megapixels.jpg": lambda path: clean().resize((8000, 6000)).save(path),
    "fills the frame.png": lambda path: (
        Image.open(photo_of("Ben")).crop((4, 22, 88, 112)).resize((840, 900)).save(path)
    ),
}
VARIANTS = SAME_SIZE | OTHER_SIZES


def save_variant(folder, name):
    pillow_heif.register_heif_opener()
    VARIANTS[name](folder / name)
    return folder / name


def png_claiming(width, height):
    """A header with no pixels behind it, so decoding it would fail in another way."""

    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT")
